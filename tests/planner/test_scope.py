import pytest

from insight_agents.domain.question import Brief
from tests.planner.shop import ask, said


@pytest.mark.parametrize(
    ("analysis", "turns", "plan"),
    [
        ("performance", ["how is my business doing?"], "performance"),
        (
            "why",
            ["why did profit drop in Germany in May?"],
            "why down profit 250501-250531 country=Germany",
        ),
        (
            "why",
            ["why were April's sales higher than March's?"],
            "why up sales 250401-250430 vs 250301-250331",
        ),
        ("why", ["I worry about the Buy Box. Why did it fall?"], "why down buy_box"),
        (
            "trend",
            ["what's the trend in units outside the UK?"],
            "trend units country!=United Kingdom",
        ),
        ("forecast", ["forecast sales for August"], "forecast sales 250801-250831"),
        ("why", ["Kitchen profit in May", "why?"], "why profit 250501-250531 category=Kitchen"),
        ("performance", ["Kitchen profit in May", "how is my business doing?"], "performance"),
    ],
)
def test_a_judgement_keeps_the_scope_of_its_question(analysis, turns, plan):
    assert said(ask(*turns, brief=Brief(route="insight", analyses=[analysis]))) == plan


def test_an_analysis_does_not_add_up_two_things_that_are_compared():
    brief = Brief(route="insight", analyses=["performance"])
    assert not ask("how did we do on Kitchen vs Lighting this year", brief=brief).plans


def test_the_top_things_to_do_are_advice_and_no_ranking():
    brief = Brief(route="insight", analyses=["recommendations"])
    planning = ask("what are the top 3 things I should focus on?", brief=brief)
    assert [plan.analysis for plan in planning.plans] == ["recommendations"]


def test_each_branch_plans_its_own_half_of_a_double_question():
    text = "show sales by month in 2024 and tell me why they fell"
    numbers = ask(text, brief=Brief(route="presenter", both=True))
    cause = ask(text, brief=Brief(route="insight", analyses=["why"], both=True))
    assert said(numbers) == "sales by month 240101-241231"
    assert [(plan.analysis, plan.period.days) for plan in cause.plans] == [("why", 366)]
