import json
from datetime import date

import pytest
from click.testing import CliRunner

from insight_agents import wiring
from insight_agents.domain.question import Planning
from insight_agents.errors import InvalidInput, NotFound
from insight_agents.evaluation.cases import read_cases
from insight_agents.feedback.store import MAX_COMMENT, record, unanswered
from insight_agents.workflow import plan
from insight_local.app import local_service
from insight_local.cli.main import main
from tests.llm import shop
from tests.llm.shop import sales
from tests.scripted import ScriptedLlm, call, outcome, plans

JUNE = date(2024, 6, 10)
ASKED = "What was the haul last month?"
HAUL = {"metrics": ["sales"], "period": "last month"}


@pytest.fixture
def ask(deps, tmp_path, monkeypatch):
    """A shop whose local planner understands nothing, with a model only where one is scripted."""
    shop.load(deps, tmp_path)
    shop.route_to(monkeypatch)
    monkeypatch.setattr(plan, "plan_locally", lambda *_: Planning(outcome="not_understood"))

    def ask(question, *replies, today=JUNE, name="shop", after=None):
        deps.llm = ScriptedLlm(*replies) if replies else None
        conversation = after and after.conversation
        return local_service(deps).ask(name, question, today=today, conversation=conversation)

    return ask


@pytest.fixture
def confirmed(ask, deps):
    answer = ask(ASKED, plans(HAUL))
    assert record(deps, "shop", answer.id, True).learned
    return answer


def insight(deps, *arguments):
    with wiring.using(deps):
        return CliRunner().invoke(main, arguments)


def test_a_confirmed_question_is_answered_again_with_no_model_and_fresh_dates(ask, confirmed):
    later = ask("what was the haul last month", today=date(2024, 10, 2))

    assert (later.trace.planner, later.trace.llm_calls) == ("example", 0)
    assert later.tables[0].rows == [[sales("2024-09")]]


def test_the_same_words_may_name_another_period(ask, confirmed):
    assert ask("What was the haul March 2024?").tables[0].rows == [[sales("2024-03")]]


def test_a_comparisons_baseline_moves_with_its_period(ask, deps):
    first = ask("Haul last month, on the one before", plans(HAUL | {"compare": "previous period"}))
    record(deps, "shop", first.id, True)
    later = ask("Haul last month, on the one before", today=date(2024, 10, 2))

    assert later.tables[0].rows[0][:2] == [sales("2024-09"), sales("2024-08")]


def test_anything_else_in_the_question_needs_a_model_which_sees_the_example(ask, confirmed, deps):
    question = "What was the haul last month in Norway?"
    assert ask(question).status == "unsupported"

    ask(question, outcome("out_of_scope"))
    assert f'confirmed: "{ASKED}" [{{"metrics":["sales"],"period":"last month"}}]' in (
        deps.llm.prompts[0].user
    )


def test_dates_that_a_model_worked_out_itself_are_not_replayed(ask, deps):
    first = ask("The haul since my holiday", plans(HAUL | {"period": "2024-05-20 to 2024-06-10"}))
    record(deps, "shop", first.id, True)
    assert ask("The haul since my holiday", today=date(2024, 10, 2)).status == "unsupported"


def test_a_follow_ups_plan_is_not_replayed_out_of_its_conversation(ask, confirmed, deps):
    second = ask("Units", plans(HAUL | {"metrics": ["units"]}), after=confirmed)
    record(deps, "shop", second.id, True)
    assert ask("Units").status == "unsupported"


def test_another_shop_learns_nothing(ask, confirmed, deps, tmp_path):
    shop.load(deps, tmp_path, "rival")
    assert ask(ASKED, name="rival").status == "unsupported"
    with pytest.raises(NotFound):
        record(deps, "rival", confirmed.id, False)


def test_a_thumbs_down_on_an_answer_from_the_example_removes_it(ask, confirmed, deps):
    record(deps, "shop", ask("What was the haul March 2024?").id, False)
    assert ask(ASKED).status == "unsupported"


def test_an_ad_hoc_answer_is_not_learned(ask, deps):
    done = call("finish", answer=f"Sales were ${sales('2024-05'):,}.", results=["r1"])
    answer = ask(ASKED, outcome("beyond"), call("plan", plan=HAUL), done)
    assert answer.ad_hoc
    assert not record(deps, "shop", answer.id, True).learned


def test_a_long_comment_is_refused(confirmed, deps):
    with pytest.raises(InvalidInput, match="2,000"):
        record(deps, "shop", confirmed.id, False, "x" * (MAX_COMMENT + 1))


def test_a_question_is_owed_until_it_is_answered(ask, deps):
    ask(ASKED)
    assert [entry.turns for entry in unanswered(deps, "shop")] == [[ASKED]]
    ask(ASKED, plans(HAUL))
    assert unanswered(deps, "shop") == []


def test_the_commands_take_a_verdict_and_export_cases_for_eval(ask, deps, tmp_path):
    assert "not been asked anything" in insight(deps, "feedback", "up").output
    first = ask(ASKED, plans(HAUL))
    assert "now an example" in insight(deps, "feedback", "up").output
    ask("And the loot?", after=first)
    insight(deps, "feedback", "down", "I meant net sales", "--answer", first.id)

    listed = insight(deps, "unanswered").output
    assert "marked as wrong: I meant net sales" in listed
    (path := tmp_path / "owed.jsonl").write_text(insight(deps, "unanswered", "--cases").stdout)
    assert [(case.turns, case.today) for case in read_cases(path)] == [
        ([ASKED, "And the loot?"], JUNE),
        ([ASKED], JUNE),
    ]
    deps.llm = None
    assert json.loads(insight(deps, "eval", str(path), "--json").stdout)
