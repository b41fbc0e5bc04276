"""The words, charts and follow-ups that a seller gets."""

import json

import pytest
from plotly.graph_objects import Figure

from insight_agents.domain.plan import Condition, Order, Summary
from tests.executor.shops import FEBRUARY, JANUARY, MARCH, Shop, only, period

QUARTER = period("2024-01-01", "2024-03-31", "quarter")
LINES = [
    ("2024-01-09", "A", "iPad stand", "Spain", 1500, 30, 300),
    ("2024-02-05", "B", "iPad stand", "Italy", 400, 8, 100),
    ("2024-02-20", "C", "Mug", "Spain", 100, 20, 20),
    ("2024-03-04", "D", "iPad stand", "Italy", 250, 5, 10),
    ("2024-03-05", "E", "Mug", "Spain", 120, 24, -40),
    ("2024-03-05", "E", "POSTAGE", "Spain", 30, 1, 0),
]


def shop_of(lines=LINES, covered=(QUARTER,), currency="GBP"):
    names = ("date", "order", "product", "country", "sales", "units", "own_profit")
    rows = [dict(zip(names, line, strict=True)) for line in lines]
    return Shop().add("orders.csv", rows, covered=covered, currency=currency)


@pytest.fixture(scope="module")
def shop():
    return shop_of()


PRODUCTS = {"dimensions": ["product"]}
LOSING = [Condition(metric="profit", op="<", value=0)]
FELL = Order(by="sales", of="change", descending=False)
OPENINGS = [
    ("sales", {"period": MARCH}, "Your sales in March 2024 were £400.00."),
    ("units", {}, "You sold 88 units in Q1 2024."),
    ("orders", {"period": JANUARY}, "You had 1 order in January 2024."),
    ("profit", {"period": MARCH}, "Your profit in March 2024 was -£30.00, a loss."),
    (
        "sales",
        {"period": MARCH, "compare": FEBRUARY},
        "Your sales were £400.00 in March 2024, down £100.00 (20%) from £500.00 in February 2024.",
    ),
    (
        "margin",
        {"period": FEBRUARY, "compare": JANUARY},
        "Your margin was 24% in February 2024, up 4 points from 20% in January 2024.",
    ),
    (
        "sales",
        {"period": MARCH, "filters": [only("product", "Mug")], "transforms": ["share"]},
        "Sales for Mug made up 30% of all your sales in March 2024: £120.00 out of £400.00.",
    ),
    (
        "sales",
        {"filters": [only("country", "Spain"), only("product", "Mug", exclude=True)]},
        "Your sales in Spain excluding Mug in Q1 2024 were £1,530.00.",
    ),
    (
        "sales",
        {**PRODUCTS, "limit": 2, "period": MARCH},
        "Your top 2 of 3 products by sales in March 2024 were iPad stand (£250.00) and Mug",
    ),
    (
        "units",
        {**PRODUCTS, "limit": 1, "offset": 1},
        "The product with the second most units in Q1 2024 was iPad stand, with 43 units.",
    ),
    (
        "sales",
        {**PRODUCTS, "limit": 1, "period": MARCH, "order": FELL},
        "The product with the biggest fall in sales in March 2024 was iPad stand",
    ),
    ("sales", PRODUCTS, "iPad stand (£2,150.00) had the highest sales in Q1 2024, followed by Mug"),
    (
        "profit",
        {**PRODUCTS, "having": LOSING},
        "You had 1 product with profit below £0 in Q1 2024: Mug (-£20.00).",
    ),
    (
        "profit",
        {**PRODUCTS, "having": LOSING, "period": JANUARY},
        "You had no products with profit below £0 in January 2024.",
    ),
    ("sales", {"grain": "month"}, "Your sales in Q1 2024 came to £2,400.00."),
    (
        "sales",
        {"dimensions": ["order"], "summary": Summary(fn="median")},
        "Your median order value in Q1 2024 was £250.00.",
    ),
]


@pytest.mark.parametrize(("metric", "plan", "opening"), OPENINGS)
def test_the_text_leads_with_the_answer(shop, metric, plan, opening):
    assert shop.say(metric, **plan).text.startswith(opening)


def test_a_ranking_by_one_metric_states_the_others_too(shop):
    text = shop.say("sales", **PRODUCTS, order=Order(by="units"), limit=2).text
    assert "Mug (44 units, sales of £220.00)" in text


def test_a_rise_is_never_called_a_fall(shop):
    mugs = {"filters": [only("product", "Mug")], "period": MARCH, "order": FELL, "limit": 1}
    assert "smallest rise in sales" in shop.say("sales", **PRODUCTS, **mugs).text


def test_the_interpretation_has_the_metric_filters_and_exact_dates(shop):
    answer = shop.say(
        "sales", **PRODUCTS, period=MARCH, limit=2, filters=[only("country", "spain")]
    )
    assert answer.interpretation == "sales by product, in Spain, 2024-03-01 to 2024-03-31, top 2"


def test_amounts_have_no_symbol_without_a_currency():
    assert "were 2,400.00." in shop_of(currency=None).say("sales").text


def test_postage_in_a_ranking_is_pointed_out(shop):
    assert "POSTAGE looks like a charge" in shop.say("sales", **PRODUCTS, limit=3).text
    assert "charge" not in shop.say("sales", **PRODUCTS, limit=2).text


def test_a_member_that_was_asked_for_and_had_nothing_is_named(shop):
    both = {"dimensions": ["country"], "filters": [only("country", "Spain", "Italy")]}
    assert "nothing for Italy" in shop.say("sales", period=JANUARY, **both).text


@pytest.mark.parametrize(
    ("plan", "types"),
    [
        ({}, []),
        ({"period": MARCH, "compare": FEBRUARY}, ["bar"]),
        (PRODUCTS, ["bar"]),
        ({"grain": "week"}, ["scatter"]),
        ({"grain": "week", "dimensions": ["country"]}, ["scatter", "scatter"]),
        ({"grain": "day", "period": MARCH, "compare": JANUARY}, ["scatter", "scatter"]),
        ({"dimensions": ["product", "country"]}, ["bar", "bar"]),
    ],
)
def test_the_chart_fits_the_table(shop, plan, types):
    charts = shop.say("sales", **plan).charts
    assert [trace.type for chart in charts for trace in Figure(chart).data] == types


def test_a_chart_plots_the_tables_own_figures(shop):
    answer = shop.say("sales", dimensions=["country"])
    trace = answer.charts[0]["data"][0]
    assert [list(pair) for pair in zip(trace["x"], trace["y"], strict=True)] == answer.tables[
        0
    ].rows


@pytest.mark.parametrize("dimensions", [[], ["country"]])
def test_a_line_breaks_at_a_gap(dimensions):
    shop = shop_of([line for line in LINES if "-02-" not in line[0]], [JANUARY, MARCH])
    trace = shop.say("sales", grain="day", dimensions=dimensions).charts[0]["data"][0]
    assert trace["y"][trace["x"].index("2024-02-01")] is None


def test_an_unfinished_bucket_is_drawn_apart():
    shop = shop_of(covered=[period("2024-01-01", "2024-03-05")])
    line, bars = (Figure(shop.say("sales", grain=grain).charts[0]) for grain in ("week", "month"))
    assert line.data[0].marker.symbol[-2:] == ("circle", "circle-open")
    assert bars.data[0].marker.opacity == (1, 1, 0.4)


def test_a_sellers_text_stays_text_in_a_chart():
    name = '<a href="x">Mug</a> %{y}'
    shop = shop_of(
        [(*line[:2], name if line[2] == "Mug" else line[2], *line[3:]) for line in LINES]
    )
    for plan in (PRODUCTS, {"grain": "week", "filters": [only("product", name)]}):
        drawn = json.dumps(shop.say("sales", **plan).charts)
        assert "&lt;a href" in drawn
        assert "<a" not in drawn
        assert "%{y}" not in drawn
    assert [name, 220] in shop.say("sales", **PRODUCTS).tables[0].rows


def test_follow_ups_keep_the_scope_and_offer_only_what_is_loaded(shop):
    assert shop.say("sales", period=MARCH, filters=[only("country", "Spain")]).follow_ups == [
        "Show sales by product for Spain in March 2024",
        "Show sales by day for Spain in March 2024",
        "Compare sales for Spain in March 2024 with February 2024",
    ]
    assert not any("December" in text for text in shop.say("sales", period=JANUARY).follow_ups)


def test_a_monthly_report_is_not_offered_by_day_or_by_product():
    rows = [{"date": "2024-03-01", "end_date": "2024-03-31", "sales": 5, "units": 1}]
    shop = Shop().add("Business Report", rows, grain="month")
    assert shop.say("sales", period=MARCH).follow_ups == ["Show units in March 2024"]
