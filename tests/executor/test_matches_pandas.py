"""Seeded random plans give the figures that plain pandas gives."""

import statistics
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insight_agents.domain.plan import Condition, Order, Period, Plan, Summary, TextFilter
from insight_agents.executor.frames import frame
from tests.executor import oracle
from tests.executor.oracle import close, metric
from tests.executor.shops import COUNTRIES, FIRST, TODAY, big_shop, only

AMOUNTS = ["sales", "units", "orders", "customers", "profit", "net_sales", "refunds"]
OTHERS = ["aov", "margin", "refund_rate", "avg:discount", "median:sales", "count:product"]
METRICS = [*AMOUNTS, *OTHERS, "repeat_customers"]
MEMBERS = ["product", "category", "country", "customer"]

periods = st.builds(
    lambda start, days: Period(start=start, end=start + timedelta(days)),
    st.dates(date(2022, 12, 20), date(2023, 12, 1)),
    st.integers(20, 120),
)
filters = st.lists(
    st.one_of(
        st.builds(only, st.just("country"), st.sampled_from(COUNTRIES), exclude=st.booleans()),
        st.just(only("weekday", "Saturday", "Sunday", exclude=True)),
        st.just(only("category", "Kitchen", "Home")),
        st.builds(
            TextFilter, dimension=st.just("product"), text=st.just("U"), exclude=st.booleans()
        ),
    ),
    max_size=2,
)
few = settings(max_examples=40)


def run(plan):
    """The rows by their keys, in order."""
    found = frame(plan, big_shop(), TODAY)
    df = found.df.assign(period=found.df.period.dt.strftime("%Y-%m-%d")) if plan.grain else found.df
    names = ["period"] * bool(plan.grain) + plan.dimensions
    keys = ["customer_key" if name == "customer" else name for name in names]
    return found, {tuple(row[key] for key in keys): row for row in df.to_dict("records")}


@given(
    st.lists(st.sampled_from([*METRICS, "new_customers"]), min_size=1, max_size=3, unique=True),
    st.lists(st.sampled_from([*MEMBERS[:3], "weekday"]), max_size=2, unique=True),
    st.none() | periods,
    filters,
)
def test_breakdowns_and_their_totals(metrics, dimensions, period, kept):
    if "weekday" in [*dimensions, *(item.dimension for item in kept)]:
        metrics = [name for name in metrics if name != "new_customers"] or ["sales"]
    found, rows = run(Plan(metrics=metrics, dimensions=dimensions, period=period, filters=kept))
    lines, since = oracle.selected(period, kept), period.start if period else FIRST
    expected = oracle.groups(oracle.active(lines, metrics), dimensions)
    if "repeat_customers" not in metrics:
        assert rows.keys() == expected.keys()
    for name in metrics:
        for key, part in expected.items():
            value = metric(name, part, since)
            assert close(rows[key][name], value) if key in rows else not value
        assert not rows or close(found.total(name), metric(name, lines, since))


@few
@given(
    st.sampled_from([*METRICS, "new_customers"]),
    st.sampled_from(["day", "week", "month", "quarter", "year"]),
    periods,
    filters,
)
def test_a_series_has_every_covered_bucket(name, grain, period, kept):
    kept = [item for item in kept if item.dimension != "weekday" or name != "new_customers"]
    _, rows = run(Plan(metrics=[name], grain=grain, period=period, filters=kept))
    lines = oracle.selected(period, kept, grain)
    assert [key for (key,) in rows] == list(oracle.calendar(period, kept, grain).period.unique())
    for (key,), row in rows.items():
        since = max(period.start, date.fromisoformat(key))
        assert close(row[name], metric(name, lines[lines.period == key], since))


@few
@given(
    st.sampled_from(METRICS[:-1]),
    st.sampled_from(MEMBERS),
    st.sampled_from([[], ["weekday"]]),
    st.integers(1, 4),
    st.integers(0, 2),
    st.booleans(),
    periods,
)
def test_rankings_overall_and_in_each_group(name, dimension, per, limit, offset, down, period):
    order = Order(by=name, descending=down)
    shape = {"dimensions": [*per, dimension], "per": per, "limit": limit, "offset": offset}
    _, rows = run(Plan(metrics=[name], period=period, order=order, **shape))
    for key, part in oracle.groups(oracle.active(oracle.selected(period), [name]), per).items():
        values = [metric(name, lines) for lines in oracle.groups(part, [dimension]).values()]
        ranked = sorted((value for value in values if value is not None), reverse=down)
        got = [row[name] for full, row in rows.items() if full[: len(per)] == key]
        assert got == pytest.approx(ranked[offset : offset + limit])


@few
@given(st.sampled_from(METRICS[:-1]), st.sampled_from([[], ["product"]]), periods, periods, filters)
def test_comparisons_hold_both_values_and_the_change(name, dimensions, period, compare, kept):
    shape = {"dimensions": dimensions, "period": period, "compare": compare, "filters": kept}
    _, rows = run(Plan(metrics=[name], **shape))
    sides = [oracle.active(oracle.selected(days, kept), [name]) for days in (period, compare)]
    now, before = (oracle.groups(lines, dimensions) for lines in sides)
    assert rows.keys() == now.keys() | before.keys()
    for key, row in rows.items():
        value, previous = (metric(name, side.get(key, sides[0][:0])) for side in (now, before))
        change = None if None in (value, previous) else value - previous
        assert close(row[name], value)
        assert close(row[f"{name}_previous"], previous)
        assert close(row[f"{name}_change"], change)
        if f"{name}_growth" in row and change is not None:
            assert close(row[f"{name}_growth"], oracle.ratio(change, abs(previous)))


@few
@given(
    st.sampled_from(AMOUNTS), st.sampled_from(MEMBERS), st.sampled_from([[], ["weekday"]]), periods
)
def test_shares_are_of_everything_in_their_group(name, dimension, per, period):
    shape = {"dimensions": [*per, dimension], "per": per, "transforms": ["share"]}
    _, rows = run(Plan(metrics=[name], period=period, **shape))
    wholes = oracle.groups(oracle.selected(period), per)
    for key, row in rows.items():
        assert close(row[f"{name}_share"], oracle.ratio(row[name], metric(name, wholes[key[:-1]])))


@few
@given(st.sampled_from([*AMOUNTS, "aov"]), st.sampled_from([[], ["category"]]), periods)
def test_running_totals_count_each_customer_and_order_once(name, dimensions, period):
    shape = {"dimensions": dimensions, "grain": "month", "transforms": ["running_total"]}
    _, rows = run(Plan(metrics=[name], period=period, **shape))
    parts = oracle.groups(oracle.selected(period, grain="month"), dimensions)
    for (month, *key), row in rows.items():
        lines = parts[tuple(key)]
        assert close(row[f"{name}_running"], metric(name, lines[lines.period <= month]))


@few
@given(
    st.sampled_from(["sales", "orders"]),
    st.sampled_from([None, "week"]),
    st.booleans(),
    periods,
    filters,
)
def test_daily_averages_divide_by_the_covered_days(name, grain, by_weekday, period, kept):
    names = ["period"] * bool(grain) + ["weekday"] * by_weekday
    shape = {"dimensions": ["weekday"] * by_weekday, "grain": grain, "transforms": ["per_day"]}
    _, rows = run(Plan(metrics=[name], period=period, filters=kept, **shape))
    lines = oracle.selected(period, kept, grain)
    parts = oracle.groups(lines, names)
    days = oracle.groups(oracle.calendar(period, kept, grain), names)
    for key, row in rows.items():
        assert close(row[name], metric(name, parts.get(key, lines[:0])) / len(days[key]))


@few
@given(
    st.sampled_from(["count", "sum", "avg", "median", "min", "max", "share", "count_share"]),
    st.sampled_from(["order", "customer", "product"]),
    st.sampled_from([0, 100]),
    st.none() | st.integers(1, 5),
    periods,
)
def test_summaries_are_over_all_the_kept_rows(fn, dimension, floor, limit, period):
    having = [Condition(metric="sales", op=">", value=floor)]
    shape = {"dimensions": [dimension], "having": having, "limit": limit, "period": period}
    cells = big_shop().rows("sales", summary=Summary(fn=fn), **shape)[0]
    lines = oracle.active(oracle.selected(period), ["sales"])
    values = [metric("sales", part) for part in oracle.groups(lines, [dimension]).values()]
    kept = sorted((value for value in values if value > floor), reverse=True)[:limit]
    expected = {
        "count": len(kept),
        "count_share": oracle.ratio(len(kept), len(values)),
        "sum": sum(kept),
        "share": oracle.ratio(sum(kept), lines.sales.sum()),
        "avg": oracle.ratio(sum(kept), len(kept)),
        "median": statistics.median(kept) if kept else None,
        "min": min(kept, default=None),
        "max": max(kept, default=None),
    }
    assert close(cells[-1], expected[fn])
