import json
from datetime import date

import pytest

from insight_agents.domain.answer import Answer
from insight_agents.errors import Unavailable
from insight_agents.evaluation.cases import Case
from insight_agents.evaluation.run import run_case
from insight_agents.planner.llm.planner import ATTEMPTS, GAVE_UP
from insight_agents.ports.llm import Reply
from insight_agents.settings import Settings
from insight_agents.wiring import Deps
from insight_local.app import local_service
from tests.llm import shop
from tests.llm.servers import completion, serving
from tests.llm.shop import TODAY, sales
from tests.scripted import MODEL, ScriptedLlm, call, outcome, plans

SALES = {"metrics": ["sales"]}


def only(dimension, *members):
    return SALES | {"filters": [{"dimension": dimension, "members": list(members)}]}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planner")
    shop.load(Deps(Settings(home=folder, _env_file=None)), folder)
    return folder


class Wordless(ScriptedLlm):
    """Leaves the wording to the templates, so that a script holds only the planning."""

    def complete(self, prompt):
        if prompt.purpose == "write":
            raise Unavailable("No wording is scripted.")
        return super().complete(prompt)


@pytest.fixture
def ask(loaded, monkeypatch):
    shop.route_to(monkeypatch)
    deps = Deps(Settings(home=loaded, llm=MODEL, planner="llm", _env_file=None))

    def ask(question, *replies, after: Answer | None = None):
        deps.llm = Wordless(*replies)
        conversation = after and after.conversation
        answer = local_service(deps).ask("shop", question, today=TODAY, conversation=conversation)
        assert len(deps.llm.prompts) == len(replies), answer.text
        ask.prompts = deps.llm.prompts
        return answer

    return ask


def test_code_resolves_the_models_dates_and_names(ask):
    answer = ask("UK takings last month", plans(only("country", "UK") | {"period": "last month"}))

    assert answer.tables[0].rows[0][-1] == sales("2024-12", country="United Kingdom")
    assert answer.trace.plans[0].period.start == date(2024, 12, 1)
    assert (answer.trace.planner, answer.trace.llm_calls, answer.ad_hoc) == ("llm", 1, False)
    assert '{"UK":"country"}' in ask.prompts[0].user


def test_a_question_may_become_several_plans(ask):
    answer = ask("Sales, and orders by country", plans(SALES, SALES | {"dimensions": ["country"]}))
    assert [len(table.rows) for table in answer.tables] == [1, 3]


def test_a_call_written_as_text_counts(ask):
    text = f"Sure:\n```json\n{json.dumps({'outcome': 'planned', 'plans': [SALES]})}\n```"
    assert ask("Sales", text).tables[0].rows == [[sales()]]


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (plans({"metrics": ["happiness"]}), "happiness"),
        (plans(SALES | {"period": "when it rained"}), "was not understood"),
        (plans(SALES | {"limit": 0}), "limit"),
        (plans(SALES | {"where": "1=1"}), "where"),
        (plans(only("product", "Norway")), "is in country"),
        (plans(only("country", "Atlantis")), "no country called"),
        (plans("sales"), "JSON object"),
        (plans(), "from 1 to 4 plans"),
        (outcome("not_mine"), "whole question"),
        (outcome("no_data", missing="revenue"), "has the metric sales"),
        (outcome("no_data", missing="Country"), "has the column country"),
        (outcome("clarify", choices=["Sales were $9,999?", "Units?"]), "9999"),
        (outcome("clarify", choices=["Sales?", "See https://example.com"]), "link"),
        (Reply(calls=plans(SALES).calls, cut_off=True), "cut off"),
        ("Your sales were $5.", "one tool call"),
    ],
)
def test_a_mistake_is_shown_back_and_put_right(ask, reply, error):
    answer = ask("Sales", reply, plans(SALES))

    assert error in ask.prompts[1].user.partition("Error:")[2]
    assert ask.prompts[1].system == ask.prompts[0].system
    assert answer.tables[0].rows == [[sales()]]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Sales in Norway", "Norway"),
        ("Sales of cork mats", "cork mats"),
        ("Sales in March 2024", "March 2024"),
        ("Sales on lines over $50", "$50"),
    ],
)
def test_a_plan_that_drops_part_of_the_question_never_runs(ask, question, words):
    answer = ask(question, *[plans(SALES)] * ATTEMPTS)

    assert words in ask.prompts[1].user.partition("Error:")[2]
    assert (answer.status, answer.text, answer.tables) == ("unsupported", GAVE_UP, [])


def test_plain_words_that_could_be_a_code_or_a_date_cost_no_retry(ask):
    answer = ask("Give me a second: sales may not fall, nor rise. What are they?", plans(SALES))
    assert answer.tables[0].rows == [[sales()]]


def test_the_model_may_say_that_a_word_is_no_filter(ask):
    reply = call("submit", outcome="planned", plans=[SALES], unused=["Norway"])
    assert ask("Back from Norway: how much have I sold?", reply).status == "answered"


def test_an_unknown_member_is_declined_and_an_ambiguous_one_asked_about(ask):
    unknown = ask("Sales in Peru", plans(only("country", "Peru")))
    ambiguous = ask("Sales of the lamp", plans(only("product", "lamp")))

    assert (unknown.status, unknown.tables) == ("no_data", [])
    assert ambiguous.status == "clarify"
    assert ambiguous.follow_ups == ["Sales of the Brass Lamp", "Sales of the Paper Lamp"]


@pytest.mark.parametrize(
    ("reply", "status", "said"),
    [
        (outcome("out_of_scope"), "out_of_scope", "own shop's figures"),
        (outcome("no_data", missing="traffic"), "no_data", "Business Report"),
        (outcome("no_data", missing="ratings"), "no_data", "“ratings”"),
        (outcome("no_data", missing="you owe $500"), "no_data", "what that question needs"),
        (outcome("clarify", choices=["Traffic?", "Ratings?"]), "clarify", "Which do you mean"),
    ],
)
def test_a_refusal_is_in_our_words(ask, reply, status, said):
    answer = ask("Traffic or ratings", reply)
    assert answer.status == status
    assert said in answer.text


def test_the_model_chooses_the_analysis_from_examples_of_each(ask):
    why = SALES | {"analysis": "why", "period": "August 2024", "premise": "down"}
    answer = ask("What went wrong in August 2024?", plans(why))

    assert (answer.route, answer.causes[0].member) == ("insight", "Brass Lamp")
    assert "What made April weaker than March?" in ask.prompts[0].system[0]


def test_a_follow_up_sees_the_last_plan_and_aliases_for_its_rows(ask):
    first = ask("Products in 2024", plans(SALES | {"dimensions": ["product"], "period": "2024"}))
    second = ask("Just the second one", plans(only("product", "[[2]]")), after=first)

    sent = "".join([*ask.prompts[0].system, ask.prompts[0].user])
    assert '"period":"2024"' in sent
    assert not [name for name in (*shop.PRICES, *shop.CUSTOMERS) if name in sent]
    assert second.tables[0].rows[0][-1] == first.tables[0].rows[1][-1]


def test_each_branch_keeps_its_own_part_of_a_double_question(ask, monkeypatch):
    shop.route_to(monkeypatch, both=True)
    whole = plans(SALES | {"grain": "month"}, SALES | {"analysis": "trend"})
    answer = ask("Sales by month, and what is the trend?", whole, whole)

    assert [plan.analysis for plan in answer.trace.plans] == [None, "trend"]


def test_an_unsure_router_costs_one_planning_call_and_gives_one_answer(ask, monkeypatch):
    shop.route_to(monkeypatch, "insight", confidence=0.6)
    assert len(ask("Sales", plans(SALES)).tables) == 1


def test_a_question_that_the_local_planner_understands_makes_no_call(loaded):
    deps = Deps(Settings(home=loaded, llm=MODEL, _env_file=None))
    deps.llm = ScriptedLlm()
    answer = local_service(deps).ask("shop", "What were my sales last month?", today=TODAY)

    assert answer.tables[0].rows == [[sales("2024-12")]]
    assert (answer.trace.planner, deps.llm.prompts) == ("local", [])


def test_local_answers_go_on_when_the_provider_is_down(ask):
    answer = ask("What were my sales last month?", Unavailable("It is down."))
    assert (answer.trace.planner, answer.tables[0].rows) == ("local", [[sales("2024-12")]])


def test_eval_scores_a_model_behind_litellm(loaded, monkeypatch):
    shop.route_to(monkeypatch)
    submitted = json.dumps({"outcome": "planned", "plans": [SALES]})
    said = completion(f"Total sales were ${sales():,}.")
    with serving(completion(tool="submit", arguments=submitted), said) as server:
        options = {"llm": "openai/small", "llm_base_url": server.url, "planner": "llm"}
        service = local_service(Deps(Settings(home=loaded, _env_file=None, **options)))
        scored = run_case(service, "shop", Case(text="Sales", rows=[[sales()]], today=TODAY))

    trace = scored.answer.trace
    assert (scored.verdict, trace.writer) == ("right", "llm")
    assert (trace.llm_calls, trace.input_tokens, trace.cached_tokens) == (2, 2400, 2048)
