import pytest

from tests.planner.shop import ask, said

PLANS = {
    "products that were never discounted": (
        "sales by product product!=(sales by product discount>0)"
    ),
    "how many orders had no discount": ("orders order!=(sales by order discount>0)"),
    "customers who never spent over 100 on an order": (
        "sales by customer customer!=(sales by customer order=(sales by order having sales>100))"
    ),
    "countries that didn't reach 1000 in sales": ("sales by country having sales<1000"),
    "which customers lost us more than $300": ("profit by customer having profit<-300"),
    "how many products lost money despite sales over 1000": (
        "profit,sales by product having profit<0 having sales>1000 count()"
    ),
    "how many customers have at least 2 orders over 100": (
        "orders by customer order=(sales by order having sales>100) having orders>=2 count()"
    ),
    "customers with at least 3 discounted orders": (
        "orders by customer discount>0 having orders>=3"
    ),
    "how many customers bought Chilli Jam and spent over 200": (
        "sales by customer customer=(sales by customer product=Chilli Jam) having sales>200 count()"
    ),
    "2024 sales from customers who spent over 500 in 2023": (
        "sales 240101-241231 customer=(sales by customer 230101-231231 having sales>500)"
    ),
    "which countries had sales >= 1000 and orders > 20": (
        "sales,orders by country having sales>=1000 having orders>20"
    ),
    "for each country, what share of orders are over 50": (
        "sales by country,order having sales>50 count_share(country)"
    ),
    "sales of orders over 5 vs orders under 5": (
        "sales order=(sales by order having sales>5) | sales order=(sales by order having sales<5)"
    ),
    "average order value excluding loss-making orders": (
        "aov order=(profit by order having profit>=0)"
    ),
    "orders over 200, how many?": ("sales by order having sales>200 count()"),
    "number of one-time buyers": ("orders by customer having orders=1 count()"),
    "how many times did daily revenue exceed 2000": ("sales by day having sales>2000 count()"),
    "in how many weeks did we sell fewer than 50 mugs": (
        "units by week product~mug having units<50 count()"
    ),
    "how many customers spent more than the average customer": (
        "sales by customer having sales>average count()"
    ),
    "sales between 6pm and midnight": ("sales hour>=18 hour<24"),
    "profit by discount band: 0, 1-20%, over 20%": (
        "profit by discount_band bands[0.0, 0.2]<=[0.0, 0.2]"
    ),
    "customers with 1 order, 2-5 orders and 6+ orders": (
        "orders by customer count(orders[1.0, 5.0]<=[1.0, 5.0])"
    ),
    "which channel ships fastest": (
        "days_taken by channel days_taken=date>ship_date asc days_taken limit 1"
    ),
    "how many orders took more than a week to ship": (
        "orders days_taken>7 days_taken=date>ship_date"
    ),
    "average number of customers per country": ("customers by country avg()"),
    "highest profit on a single line": ("max:profit"),
    "median order value by country >> and the average?": ("sales by country,order avg(country)"),
    "profit on lines with discount over 20% >> and over 50%?": ("profit discount>0.5"),
    "customers with sales over 100 and under 500": (
        "sales by customer having sales>100 having sales<500"
    ),
}
DECLINED = [
    "products with sales over 1000 or margin over 50%",
    "customers whose spend is more than twice the average",
    "customers who spent over 100 on Kitchen and under 50 on Pantry",
    "countries where more than half of the orders lose money",
    "countries whose median order value is above 150",
    "which categories never made a loss",
    "revenue shipped in January",
]


@pytest.mark.parametrize(("question", "plan"), PLANS.items())
def test_a_condition_applies_to_what_the_question_says(question, plan):
    assert said(ask(*question.split(" >> "))) == plan


@pytest.mark.parametrize("question", DECLINED)
def test_a_condition_that_no_plan_can_say_is_declined(question):
    assert said(ask(question)) in ("beyond", "not_understood")
