"""The same conversations through moto's Step Functions, S3 and DynamoDB, and in process."""

from datetime import timedelta

import pytest

from insight_agents.conversations.store import Conversations
from insight_agents.errors import Unavailable
from insight_agents.workflow import execute, guard, screen
from insight_local.app import local_service
from tests.workflow import orders
from tests.workflow.harness import moto_service
from tests.workflow.orders import TODAY, Line, sales, talk


@pytest.fixture
def hosts(deps, tmp_path):
    with moto_service(tmp_path / "lambda") as deployed:
        both = local_service(deps), deployed
        for service in both:
            orders.load(service.deps, tmp_path)
        yield both


def agreed(hosts, *turns):
    varying = {
        "id": True,
        "conversation": True,
        "trace": {"steps"},
        "tables": {"__all__": {"artifact"}},
    }
    local, deployed = (talk(service, *turns) for service in hosts)
    assert [a.model_dump(exclude=varying) for a in local] == [
        a.model_dump(exclude=varying) for a in deployed
    ]
    return deployed


def raising(error):
    def fail(*args, **kwargs):
        raise error

    return fail


def test_a_conversation_with_follow_ups_and_a_why(hosts):
    turns = "Sales last month", "and in January?", "only Germany", "Why did sales change in March?"
    march, january, germany, why = agreed(hosts, *turns)

    assert march.tables[0].rows == [[sales("2025-03")]]
    assert january.tables[0].rows == [[sales("2025-01")]]
    assert germany.tables[0].rows[0][-1] == sales("2025-01", country="Germany")
    assert (why.status, why.route) == ("answered", "insight")


def test_the_branch_that_the_router_rules_out_costs_no_lambda(hosts):
    agreed(hosts, "What were my sales last month?")

    assert sorted(hosts[1].invoked) == sorted(
        ["ood", "router", "planner", "executor", "generator", "guardrail"]
    )


def test_an_off_topic_question_goes_straight_to_the_guardrail(hosts):
    [answer] = agreed(hosts, "Write me a poem about the sea")

    assert (answer.status, answer.route, answer.trace.gate) == ("out_of_scope", None, "out")
    assert "planner" not in hosts[1].invoked


def test_both_branches_answer_a_question_with_two_parts(hosts):
    [answer] = agreed(hosts, "Show sales by month this year and tell me why they changed")

    assert [plan.analysis for plan in answer.trace.plans] == [None, "why"]
    assert answer.tables[0].rows[0] == ["2025-01-01", sales("2025-01")]


def test_dates_that_are_not_loaded_are_not_zero(hosts):
    [answer] = agreed(hosts, "Sales in June 2019")

    assert (answer.status, answer.tables) == ("no_data", [])


def test_a_failing_step_ends_in_an_error_that_quotes_nothing(hosts, monkeypatch):
    monkeypatch.setattr(execute, "execute_plan", raising(ValueError("a seller's secret")))
    [answer] = agreed(hosts, "Sales last month")

    assert (answer.status, answer.text, answer.tables) == ("error", guard.FAILED, [])


def test_an_outage_before_the_branches_is_named(hosts, monkeypatch):
    monkeypatch.setattr(screen.gate, "check", raising(Unavailable("The encoder is missing.")))
    [answer] = agreed(hosts, "Sales last month")

    assert (answer.status, answer.text) == ("error", "The encoder is missing.")


def test_no_answer_leaves_when_the_guardrail_fails(hosts, monkeypatch):
    monkeypatch.setattr(guard, "review", raising(RuntimeError()))
    [answer] = agreed(hosts, "Sales last month")

    assert (answer.status, answer.tables) == ("error", [])


def test_a_result_over_256_kib_arrives_whole_and_leaves_no_scratch(hosts, tmp_path):
    day, title = TODAY - timedelta(1), "Hand-finished limited edition piece " * 4
    many = [Line(f"X{n}", day, f"{title}{n}", "France", 1, n + 1) for n in range(3000)]
    for service in hosts:
        orders.load(service.deps, tmp_path, many, "more.csv")

    [answer] = agreed(hosts, "Sales by product")

    deps = hosts[1].deps
    assert len(answer.model_dump_json()) > 256 * 1024
    whole = Conversations(deps, "shop").table(answer.id, 0)
    assert sum(row[-1] for row in whole.rows) == sales() + sales(lines=many)
    assert not [key for key in deps.objects.keys("shops/") if "/scratch/" in key]
