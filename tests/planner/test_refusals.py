import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insight_agents.domain.question import Brief
from insight_agents.errors import InvalidInput
from insight_agents.planner.local.vocabulary import general
from tests.planner.shop import MEMBERS, ask, said


def test_a_refusal_quotes_the_strange_word_and_offers_the_rest():
    planning = ask("sales by weather last month")
    assert planning.outcome == "not_understood"
    assert "“weather”" in planning.message
    assert planning.suggestions == ["sales last month"]


def test_a_missing_member_is_declined_with_the_nearest_names():
    planning = ask("sales in Mexico last month")
    assert planning.outcome == "no_data"
    assert planning.suggestions == ["sales in New Mexico last month"]


def test_every_choice_that_is_offered_can_be_answered():
    planning = ask("how much did the mug make in May?")
    assert planning.outcome == "clarify"
    assert [said(ask(choice)).split()[-1] for choice in planning.suggestions] == [
        "Mug",
        "Mug",
        "product~mug",
    ]


@pytest.mark.parametrize("reply", ["2", "the second one", "the red one", "red please"])
def test_a_short_reply_picks_a_choice(reply):
    assert said(ask("units of the mug", reply)) == "units product=Red Enamel Mug"


@pytest.mark.parametrize(
    "text",
    [
        "what's the weather in Germany",
        "how do I create a coupon",
        "delete all my orders",
        "who is the best football player",
        "how many calories in chilli jam",
        "how many orders were cancelled",
        "7 day moving average of sales",
        "Germany",
        "sales " * 200,
    ],
)
def test_what_plans_cannot_say_gets_no_figures(text):
    assert not ask(text).plans


def test_amounts_are_not_passed_off_as_another_currency():
    assert ask("sales last month in euros").outcome == "no_data"
    assert ask("sales last month in dollars").outcome == "planned"


def test_a_date_that_reads_two_ways_is_not_guessed():
    with pytest.raises(InvalidInput, match="3 April or March 4"):
        ask("sales on 03/04/2025")


def test_a_request_for_a_cause_belongs_to_the_other_branch():
    assert ask("why did sales drop in May?").outcome == "not_mine"


def test_a_judgement_is_never_given_without_its_filter():
    brief = Brief(route="insight", analyses=["why"])
    assert ask("why did sales drop in Mexico?", brief=brief).outcome == "no_data"


WORDS = sorted({" ".join(words) for words in general().senses})
WORDS += [name for names in MEMBERS.values() for name in names] * 20
WORDS += ["3", "20%", "$50", "2024", "last month", ",", "-", '"', "by", "of", "and"] * 80


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), st.booleans())
def test_any_jumble_gets_a_plan_or_a_reason(words, follows):
    try:
        planning = ask(*["top 5 products in May"] * follows, " ".join(words))
    except InvalidInput:
        return
    assert planning.plans or planning.message or planning.outcome == "not_mine"
