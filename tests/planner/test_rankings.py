"""Rankings, shares, and members picked by a ranking or by what they bought."""

import pytest

from tests.planner.shop import ask, said

Y23, Y24 = "230101-231231", "240101-241231"
TOP_TEN = "product=(sales by product desc sales limit 10)"


@pytest.mark.parametrize(
    ("question", "plan"),
    [
        (
            "in each category, the product with the most units",
            "units by category,product desc units limit 1 per category",
        ),
        (
            "top 3 products in Germany and in France",
            "sales by country,product country=Germany+France desc sales limit 3 per country",
        ),
        (
            "best country in 2023 and in 2024",
            "sales by year,country 230101-241231 desc sales limit 1 per period",
        ),
        (
            "top 5 products by sales and top 5 by profit",
            "sales,profit by product desc sales limit 5"
            " | sales,profit by product desc profit limit 5",
        ),
        ("the 2nd and 3rd best countries", "sales by country desc sales limit 2 skip 1"),
        ("is Germany our best country?", "sales by country desc sales limit 1"),
        (
            "top 10 customers with negative profit",
            "profit by customer having profit<0 asc profit limit 10",
        ),
        (
            "top 3 fastest growing countries in 2024",
            f"sales by country {Y24} vs {Y23} desc sales.growth limit 3",
        ),
        (
            "top 10 products with their yoy growth in 2024",
            f"sales by product {Y24} vs {Y23} desc sales limit 10",
        ),
        ("largest month on month drop in sales", "sales by month growth asc sales.change limit 1"),
    ],
)
def test_a_ranking_has_its_rows_measure_and_groups(question, plan):
    assert said(ask(question)) == plan


@pytest.mark.parametrize(
    ("question", "plan"),
    [
        ("which of the top 10 products lose money", f"profit by product {TOP_TEN} having profit<0"),
        (
            "among the top 10 products, which has the lowest margin",
            f"margin by product {TOP_TEN} asc margin limit 1",
        ),
        (
            "which of our top 10 products are Kitchen",
            f"sales by product category=Kitchen {TOP_TEN}",
        ),
        (
            "what did our biggest customer buy most",
            "sales by product customer=(sales by customer desc sales limit 1) desc sales limit 1",
        ),
    ],
)
def test_a_ranking_can_pick_the_members_of_another_question(question, plan):
    assert said(ask(question)) == plan


@pytest.mark.parametrize(
    ("question", "plan"),
    [
        (
            "customers who bought Kitchen but never Pantry",
            "sales by customer customer!=(sales by customer category=Pantry) category=Kitchen",
        ),
        (
            "customers who bought Kitchen in 2023 but not in 2024",
            f"sales by customer {Y23} customer!=(sales by customer {Y24} category=Kitchen)"
            " category=Kitchen",
        ),
        (
            "sales in 2024 from customers who did not buy in 2023",
            f"sales {Y24} customer!=(sales by customer {Y23})",
        ),
        (
            "customers who only bought Kitchen",
            "sales by customer customer!=(sales by customer category!=Kitchen) category=Kitchen",
        ),
        (
            "which countries had no Lighting sales",
            "sales by country country!=(sales by country category=Lighting)",
        ),
        (
            "which customers have bought in all four categories",
            "sales by customer customer=(sales by customer having count:category>=4)",
        ),
        (
            "how many of our 2023 customers came back in 2024",
            f"customers {Y24} customer=(sales by customer {Y23})",
        ),
    ],
)
def test_members_are_picked_by_what_they_did(question, plan):
    assert said(ask(question)) == plan


@pytest.mark.parametrize(
    ("question", "plan"),
    [
        ("Kitchen sales by country, in percent", "sales by country category=Kitchen share"),
        (
            "which country has the highest percentage of Online orders",
            "orders by country channel=Online share of() desc orders.share limit 1",
        ),
        (
            "how did Germany's share of sales change from 2023 to 2024",
            f"sales {Y23} country=Germany share of() | sales {Y24} country=Germany share of()",
        ),
        (
            "what share of customers who bought Kitchen also bought Pantry",
            "customers customer=(sales by customer category=Pantry) category=Kitchen"
            " share of(category=Kitchen)",
        ),
    ],
)
def test_a_share_is_of_the_right_whole(question, plan):
    assert said(ask(question)) == plan


@pytest.mark.parametrize(
    "question",
    [
        "where does Germany rank in sales",
        "which countries have more orders than France",
        "which country gained the most share in 2024",
        "what is the gap between the best and worst country",
        "which products were in the top 10 in both 2023 and 2024",
        "what share of total losses comes from Kitchen",
    ],
)
def test_what_a_plan_cannot_say_is_declined(question):
    assert not ask(question).plans
