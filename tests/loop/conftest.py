from contextlib import ExitStack

import pytest

from insight_agents.settings import Settings
from insight_agents.wiring import Deps
from insight_local.app import local_service
from tests.llm import shop
from tests.scripted import MODEL, FakeBedrock, outcome
from tests.workflow.harness import moto_service


@pytest.fixture(scope="module", params=["laptop", "step_functions"])
def service(request, tmp_path_factory):
    folder, settings = (
        tmp_path_factory.mktemp("loop") / "a [odd] name",
        {"llm": MODEL, "planner": "llm"},
    )
    with ExitStack() as stack:
        if request.param == "laptop":
            service = local_service(Deps(Settings(home=folder, _env_file=None, **settings)))
        else:
            service = stack.enter_context(moto_service(folder, **settings))
        shop.load(service.deps, folder)
        shop.load(service.deps, folder, "rival", [shop.LINES[0]._replace(price=987654)])
        yield service


@pytest.fixture
def analyse(service, monkeypatch):
    """Asks a question that the planner finds beyond plans. Gives the answer and the prompts."""
    shop.route_to(monkeypatch)

    def ask(*replies, question="Look into my sales"):
        vars(service.deps).pop("llm", None)  # a client keeps the fake that it was made with
        with FakeBedrock(outcome("beyond"), *replies) as bedrock:
            answer = service.ask("shop", question, today=shop.TODAY)
        assert not bedrock.replies, answer.text
        assert len(bedrock.prompts) == len(replies) + 1
        return answer, [prompt.user for prompt in bedrock.prompts[1:]]

    return ask
