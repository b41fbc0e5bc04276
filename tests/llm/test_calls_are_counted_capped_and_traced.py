import json
from base64 import b64decode

import pytest

from insight_agents.errors import Unavailable
from insight_agents.llm.meter import Meter
from insight_agents.ports.llm import Prompt, Reply, Tokens
from insight_agents.settings import Settings
from insight_agents.wiring import Deps
from tests.llm.servers import refusing, serving
from tests.scripted import COST, MODEL, ScriptedLlm

PROMPT = Prompt("plan", ("Rules.",), "Question.")


@pytest.fixture
def with_model(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*replies, **settings):
        deps = Deps(Settings(home=home, llm=MODEL, **settings))
        deps.llm = ScriptedLlm(*replies)
        return deps

    return make


def attributes(request):
    (span,) = request.body["resourceSpans"][0]["scopeSpans"][0]["spans"]
    return span | {item["key"]: item["value"]["stringValue"] for item in span["attributes"]}


def test_calls_tokens_and_cost_add_up(with_model):
    cached = Reply(tokens=Tokens(500, 20, cache_read=400), cost_usd=0.5)
    meter = Meter(with_model("One", cached), "lamps", "a1")
    meter.complete(PROMPT)
    meter.complete(PROMPT)
    assert meter.usage.model_dump() == {
        "llm_calls": 2,
        "input_tokens": 1500,
        "cached_tokens": 400,
        "output_tokens": 120,
        "cost_usd": 0.5 + COST,
    }


def test_a_shop_that_has_spent_its_budget_does_not_stop_another(with_model):
    deps = with_model("One", "Two", llm_daily_budget=COST)
    Meter(deps, "lamps", "a1").complete(PROMPT)
    with pytest.raises(Unavailable, match="budget"):
        Meter(deps, "lamps", "a2").complete(PROMPT)
    assert Meter(deps, "rugs", "a3").complete(PROMPT).text == "Two"


def test_the_budget_binds_a_model_of_unknown_price_too(with_model):
    meter = Meter(with_model(Reply(tokens=Tokens(300_000)), llm_daily_budget=1), "lamps", "a1")
    meter.complete(PROMPT)
    assert meter.usage.cost_usd == 0
    with pytest.raises(Unavailable, match="budget"):
        meter.complete(PROMPT)


def test_one_answers_calls_reach_langfuse_as_one_trace(with_model, tmp_path):
    with serving({}) as langfuse:
        keys = "LANGFUSE_PUBLIC_KEY=public\nLANGFUSE_SECRET_KEY=secret\n"
        (tmp_path / ".env").write_text(f"LANGFUSE_HOST={langfuse.url}/\n{keys}")
        meter = Meter(with_model("One", Unavailable("It is down.")), "lamps", "a1")
        meter.complete(PROMPT)
        with pytest.raises(Unavailable):
            meter.complete(PROMPT)

    first, second = map(attributes, langfuse.requests)
    request = langfuse.requests[0]
    assert request.path == "/api/public/otel/v1/traces"
    assert b64decode(request.headers["Authorization"].removeprefix("Basic ")) == b"public:secret"
    assert first["traceId"] == second["traceId"]
    assert first["spanId"] != second["spanId"]
    assert json.loads(first["langfuse.observation.usage_details"])["input"] == 1000
    assert json.loads(first["langfuse.observation.cost_details"]) == {"total": COST}
    assert second["langfuse.observation.level"] == "ERROR"


def test_nothing_leaves_without_a_langfuse_host(with_model, monkeypatch):
    monkeypatch.setenv("LANGFUSE_PUBLIC_KEY", "public")
    monkeypatch.setenv("LANGFUSE_SECRET_KEY", "secret")
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("a connection was made"))
    monkeypatch.setattr("socket.getaddrinfo", lambda *_: pytest.fail("a host was looked up"))
    assert Meter(with_model("One"), "lamps", "a1").complete(PROMPT).text == "One"


def test_an_answer_does_not_fail_with_langfuse(with_model, monkeypatch, caplog):
    with refusing() as url:
        monkeypatch.setenv("LANGFUSE_HOST", url)
        assert Meter(with_model("One"), "lamps", "a1").complete(PROMPT).text == "One"
    assert "not sent to Langfuse" in caplog.text
