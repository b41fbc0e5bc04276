import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight_agents.generator.format import money
from insight_agents.guardrail.check import faults
from tests.guardrail.results import QUESTION, change, daily, outlook, ranking, series, spread

TRUE = {
    ranking: [
        "North led with sales of $5,200.50 in May 2024, followed by South with $3,100.",
        "North sold about $5.2k, ahead of South at $3,100 and East at $940.",
        "Total sales were $9,241 in May. South sold the most units, with 155.",
        "Your top 3 regions were North ($5,200.50), South ($3,100.00) and East ($940.25).",
        "You made $5,200.50 in North and $3,100 in South last month.",
        "East was the weakest region. It sold 12 units for $940.25.",
        "North brought in $5,200.50 of the $9,240.75 total.",
        "North: $5,200.50\nSouth: $3,100.00",
    ],
    change: [
        "Sales fell 8.9% to $8,200 in May 2024, from $9,000 in April 2024.",
        "Sales were down $800 on April. Most of that came from Arc Lamp 40W, which fell $1,500.",
        "Arc Lamp 40W dropped 37.5% to $2,500, while Desk Fan grew 14% to $5,700.",
        "Conversion rate slipped 0.6 points to 3.1%. Check the listing for Arc Lamp 40W first.",
        "Overall sales went from $9,000 to $8,200. Desk Fan added $700.",
        "Sales of $8,200 were 8.9% lower than in April 2024.",
        "Arc Lamp 40W lost $1,500 in sales. Desk Fan partly offset it, rising $700.",
        "Sales were $8,200 in May, down $800 (8.9%) on April 2024 ($9,000).",
        "Sales fell by $800. Arc Lamp 40W was the main cause, with sales down $1,500 (-37.5%).",
        "Sales in May 2024 were $8,200, compared with $9,000 in April 2024.",
        "Your sales dropped $800 in May. Conversion fell too, by 60 basis points.",
    ],
    series: [
        "Profit peaked at $1,800 in April 2024 and fell to $1,200 in May.",
        "You made a loss of $250 in March, then a profit of $1,800 in April.",
        "Profit was -$250 in March 2024.",
    ],
    outlook: [
        "Sales should be about $9,500 (range: $8,000 to $11,000).",
        "Sales were $7,000 in May 2024.",
    ],
    spread: ["The median gap is 28 days, and 45.6 on average. The maximum was 366."],
    daily: ["North averaged $170 a day, followed by South with $100."],
}
FALSE = {
    ranking: [
        "North led with sales of $5,300.",
        "South led with sales of $5,200.50.",
        "North sold $3,100 and South sold $5,200.50.",
        "North sold £5,200.50.",
        "North made a profit of $5,200.50.",
        "North had 130 orders.",
        "North sold $5,200.50 in April 2024.",
        "North sold $9,240.75.",
        "Total sales were $5,200.50.",
        "North sold $5,200.50, and West was close behind.",
        "South was your best region, with $3,100.",
        "South outsold North, with $3,100.",
        "North sold $5,200.50, about half of everything.",
        "North sold $5,200.50, or 56% of sales.",
        "North's sales rose to $5,200.50.",
        "North's sales rose by $5,200.50.",
        "North did not sell $5,200.50.",
        "North and South sold $3,100 and $5,200.50 respectively.",
        "North and South sold $3,100.",
        "North and South together sold $9,240.75.",
        "North sold $5,200.50 a day.",
        "North sold $5,200.50 on average.",
        "North sold $5,200.50 last year.",
        "It was a fine month.",
        "",
    ],
    change: [
        "Sales rose 8.9% to $8,200.",
        "Sales rose to $8,200.",
        "Sales fell to $800.",
        "Sales fell by $8,200.",
        "Sales were $9,000 in May 2024.",
        "Sales were $9,000.",
        "Sales fell from $8,200 to $9,000.",
        "Sales fell 8.9% year over year.",
        "Sales fell 37.5%.",
        "Sales fell from $8,200 to $8,200.",
        "Sales in May were down 8.9% on April 2024 ($8,200).",
        "Desk Fan fell $1,500.",
        "Desk Fan fell $700.",
        "Sales fell $800, and Desk Fan declined too.",
        "Conversion rate fell 0.6% to 3.1%.",
        "Conversion rate improved 0.6 points.",
        "Sales fell $800 because of Black Friday.",
        "Sales fell $800. Arc Lamp 60W was the cause.",
        "Sales fell $800 because of [[7]].",
        "Sales fell $800. The fall was caused by Desk Fan.",
        "Sales fell $800 because you ran out of stock.",
        "Sales fell $800 because traffic dropped.",
    ],
    series: [
        "Profit was $250 in March 2024.",
        "Profit was $1,800 in May 2024.",
        "Profit was $1,800.",
        "Profit peaked in May 2024 at $1,200.",
        "Profit rose to $1,200 in May 2024.",
        "You lost $1,200 in May 2024.",
    ],
    outlook: [
        "Sales were $9,500.",
        "Sales should be about $9,500 (range: $11,000 to $8,000).",
        "Sales were $7,000 in April 2024.",
        "Sales should be about $11,000.",
        "Sales should be about $9,500 (range: $9,500 to $11,000).",
    ],
    spread: [
        "The median gap is 45.6 days.",
        "The minimum gap is 366 days.",
        "The gap is 366 days.",
    ],
    daily: ["North sold $170 in May 2024."],
}


def cases(sentences):
    return [pytest.param(make, s, id=s) for make, some in sentences.items() for s in some]


@pytest.mark.parametrize(("make", "prose"), cases(TRUE))
def test_true_prose_passes(make, prose):
    assert faults(QUESTION, make(), prose) == []


@pytest.mark.parametrize(("make", "prose"), cases(FALSE))
def test_false_prose_is_refused(make, prose):
    assert faults(QUESTION, make(), prose)


@given(st.integers(100, 10**10), st.integers(100, 10**10))
def test_an_amount_passes_exactly_when_it_is_the_members_own(cents, stated):
    result = ranking(["North", cents / 100, 1])
    result.facts, result.text = [], ""
    assert not faults(QUESTION, result, f"North sold {money(cents / 100, 'USD')}.")
    refused = faults(QUESTION, result, f"North sold {money(stated / 100, 'USD')}.")
    assert bool(refused) == (stated != cents)


WORDS = " ".join(sentence for some in (*TRUE.values(), *FALSE.values()) for sentence in some)


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=25))
def test_no_reply_breaks_the_check(words):
    for make in TRUE:
        assert faults(QUESTION, make(), " ".join([*words, ". North sold $77."]))
