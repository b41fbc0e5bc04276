"""Whatever a planner sends is answered or declined: no crash, bad chart or hole in the text."""

import json
import re
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st
from plotly.graph_objects import Figure

from insight_agents.domain.metrics import METRICS
from insight_agents.domain.plan import (
    Band,
    Condition,
    DaysBetween,
    NumberFilter,
    Order,
    Plan,
    Scope,
    SubsetFilter,
    Summary,
    TextFilter,
)
from insight_agents.executor.execute import execute
from insight_agents.generator.presenter import present
from tests.executor.shops import (
    FEBRUARY,
    MARCH,
    TODAY,
    Shop,
    big_shop,
    only,
    order_lines,
    period,
)

REFS = [*METRICS, "avg:discount", "max:units", "count:product", "units/orders", "wait", "discount"]
DIMENSIONS = ["product", "customer", "order", "country", "weekday", "hour", "currency", "size"]
DIMENSIONS += ["discount", "month_of_year", "ship_date"]
DERIVED = [Band(name="size", column="units"), DaysBetween(name="wait", end="ship_date")]
PERIODS = [MARCH, FEBRUARY, period("2024-04-01", "2024-04-10", "month"), period("2024-04-07")]
PERIODS += [period("2023-10-01", "2024-12-31"), period("1900-01-01", "2023-02-10")]
BEST = Plan(metrics=["sales"], dimensions=["customer"], grain="month", limit=30)
FILTERS = [
    only("country", "Spain", "Italy"),
    only("product", "Rug", exclude=True),
    only("day_type", "Weekend"),
    only("currency", "USD"),
    TextFilter(dimension="product", text="o"),
    NumberFilter(column="units", op=">", value=2),
    NumberFilter(column="day_of_month", op="<", value=9),
    SubsetFilter(dimension="customer", plan=BEST),
    SubsetFilter(dimension="period", plan=BEST),
]
ASPECTS = ["value", "value", "previous", "change", "growth", "share", "cumulative_share"]
SUMMARIES = ["count", "sum", "avg", "median", "min", "max", "share", "count_share"]


@cache
def mixed_shop():
    """Two platforms and currencies, with costs, a weekly report, ads and stock."""
    lines = order_lines().drop(columns="own_profit")
    lines = lines.assign(cogs=(lines.sales * 0.4).where(lines["product"] != "Hose"))
    shop = Shop().add("All Orders", lines[::2], platform="amazon")
    shop.add(
        "Etsy", lines[1::2][lambda df: df.date > "2024-02-10"], platform="etsy", currency="EUR"
    )
    week = {"date": "2024-02-05", "end_date": "2024-02-11", "sales": 9, "sessions": 70}
    shop.add("Business Report", [week], platform="amazon", rank=2, grain="week")
    ads = [{"date": "2024-03-05", "product": "Mug", "ad_spend": 4, "ad_sales": 9, "clicks": 3}]
    shop.add("ads.csv", ads, covered=[MARCH], platform="sheets")
    stock = [{"date": "2024-03-31", "product": name, "stock": 5} for name in ("Mug", "Rug")]
    return shop.add("Inventory", stock, platform="amazon", grain="snapshot", currency=None)


def random_plan(rng):
    def maybe(chance, options):
        return rng.choice(options) if rng.random() < chance else None

    def some(options, most):
        return rng.sample(options, min(len(options), rng.randint(0, most)))

    metrics = [maybe(0.5, REFS) or rng.choice(["sales", "orders", "profit", "aov", "customers"])]
    metrics = list(dict.fromkeys(metrics + some(["units", "margin"], 1)))
    dimensions, grain = some(DIMENSIONS, 2), maybe(0.35, ["day", "week", "month", "year"])
    groups, ref = dimensions + ["period"] * bool(grain), rng.choice([*metrics, "units"])
    condition = Condition(
        metric=ref,
        op=rng.choice([">", "<=", "="]),
        value=rng.choice([0, 0.5, 40, "average"]),
        of=rng.choice(ASPECTS),
    )
    order = Order(
        by=rng.choice([ref, ref, *groups]), of=rng.choice(ASPECTS), descending=rng.random() < 0.6
    )
    summary = Summary(
        fn=rng.choice(SUMMARIES),
        by=some(groups[1:], 1),
        band=maybe(0.2, [Band(name="band", column=ref), Band(name="band", column=ref, width=5)]),
        limit=maybe(0.1, [1]),
    )
    transforms = ["share", "cumulative_share", "growth", "running_total", "per_day"]
    days = maybe(0.7, PERIODS)
    return Plan(
        metrics=metrics,
        dimensions=dimensions,
        grain=grain,
        period=days,
        compare=maybe(0.3 * bool(days), PERIODS),
        filters=some(FILTERS, rng.choice([0, 2])),
        derived=DERIVED if {"size", "wait"} & {*dimensions, *metrics} else [],
        transforms=some(transforms, rng.choice([0, 2])),
        share_of=maybe(0.1, [Scope(), Scope(period=MARCH), Scope(filters=FILTERS[:1])]),
        having=[condition] if groups and rng.random() < 0.25 else [],
        order=maybe(0.3, [order]),
        limit=maybe(0.3, [1, 3, 10]),
        limit_share=maybe(0.03, [0.1]),
        offset=maybe(0.1 * bool(groups), [1, 500]) or 0,
        per=some(groups, rng.choice([0, 0, 1])),
        summary=maybe(0.2 * bool(groups), [summary]),
    )


@settings(max_examples=250)
@given(st.randoms(use_true_random=True), st.sampled_from([big_shop, mixed_shop]))
def test_every_plan_ends_in_sentences_and_valid_charts(rng, make):
    check(random_plan(rng), make())


def check(plan, shop):
    answer = present(execute(plan, shop, TODAY), shop.catalogue)
    assert re.fullmatch(r"\S.*[.?]", answer.text)
    assert not re.search(r"None|\bnan\b|  | [,.]|\(\)", answer.text)
    json.dumps(answer.model_dump(), default=str, allow_nan=False)
    for table in answer.tables:
        assert len({column.name for column in table.columns}) == len(table.columns)
        assert {len(row) for row in table.rows} <= {len(table.columns)}
    for chart in answer.charts:
        Figure(chart)
    return answer
