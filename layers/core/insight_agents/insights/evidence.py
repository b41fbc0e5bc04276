"""What else happened while a metric changed. It is evidence of a cause, and worded as such."""

from dataclasses import dataclass

import numpy as np

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Period
from insight_agents.executor.sql import on_days, quoted
from insight_agents.executor.terms import Formula
from insight_agents.generator import format as fmt
from insight_agents.insights.causes import Inquiry
from insight_agents.insights.drivers import Change
from insight_agents.insights.stats.arrays import Floats
from insight_agents.insights.stats.attribution import LINES
from insight_agents.insights.stats.series import CLEAR, difference, episode, weekday_factors
from insight_agents.insights.story import Story, during, is_level, name, verb, was
from insight_agents.insights.study import Study, adds_over_days

LEVERS = ("buy_box", "asp", "units", "ad_spend", "discount")
"""What a seller sets or can lose, each read with the change so that `levers` can speak of it."""
_NOTICEABLE = {"buy_box": 0.1, "asp": 0.05, "ad_spend": 0.25, "discount": 0.15}
_MOVED_BY_LEVERS = ("sales", "units", "orders", "sessions", "conversion", "profit", "margin", "asp")
NOISE = 2.0
EVENT = 50


@dataclass(frozen=True)
class Order:
    id: str
    day: Period
    amount: float
    product: str | None


def levers(story: Story, change: Change, subject: str | None, *, one_product: bool) -> list[str]:
    """Clauses on each lever that moved noticeably and is not already the main driver."""
    if change.metric.ref not in _MOVED_BY_LEVERS:
        return []
    clauses = []
    for ref, least in _NOTICEABLE.items():
        pair = change.pair(ref)
        told = {change.metric.ref, change.main.metric.ref if change.main else None}
        told |= set() if subject else {driver.metric.ref for driver in change.drivers}
        if not pair or ref in told or (ref == "asp" and not one_product):
            continue
        if ref == "ad_spend" and change.metric.ref in ("profit", "margin", "asp"):
            continue
        if ref == "discount" and change.metric.ref not in ("profit", "margin", "asp"):
            continue
        if abs(pair[0] - pair[1]) > least * abs(pair[1]):
            clauses.append(story.went(story.study.metric(ref), *pair, subject))
    return clauses


def stock_out(story: Story, study: Study, subject: str) -> str | None:
    """For a study of one product: its days without stock, in the period or else the baseline."""
    for period in filter(None, (story.period, story.baseline)):
        if not study.has("stock", within=[period]):
            continue
        rows = (
            study.lines(period, [], "stock")
            .run("SELECT date FROM lines GROUP BY date HAVING sum(stock) <= 0 ORDER BY date")
            .fetchall()
        )
        if rows:
            days = story.figure("Days out of stock", len(rows), "days", subject, period)
            return f"it was out of stock for {days} ({fmt.span(rows[0][0], rows[-1][0])})"
    return None


def largest_orders(study: Study, metric: Formula, period: Period) -> list[Order]:
    """The two orders that hold most of a plain total, such as sales or refunds."""
    term, *more = study.recipe(metric.top, "order", within=[period]) or (None,)
    if term is None or more or term.fn != "sum":
        return []
    column, product = quoted(term.column), study.product
    named = bool(study.holders(term.measure, "order", product))
    read = study.lines(period, ["order", *[product] * named], term.measure)
    rows = read.run(
        f'SELECT "order", min(date), sum({column})::DOUBLE AS amount FROM lines '
        'WHERE "order" IS NOT NULL GROUP BY 1 ORDER BY abs(amount) DESC, 1 LIMIT 2'
    ).fetchall()
    if not rows:
        return []
    main = None
    if named:
        main = read.run(
            f'SELECT {quoted(product)} FROM lines WHERE "order" = $largest '
            f"AND {on_days(((rows[0][1], period.end),))} GROUP BY 1 "
            f"HAVING abs(sum({column})) > {0.6 * abs(rows[0][2])}",
            {"largest": rows[0][0]},
        ).fetchall()
    products = [main[0][0] if main else None, None]
    return [
        Order(order, Period(start=day, end=day), amount, product)
        for (order, day, amount), product in zip(rows, products, strict=False)
    ]


def describe_order(story: Story, metric: Formula, order: Order) -> str:
    """ "order 581483 on 9 December 2011 (£168,470, mostly PAPER CRAFT)"."""
    amount = story.value(metric, order.amount, order.id, order.day)
    mostly = f", mostly {order.product}" if order.product else ""
    return f"order {order.id} {during(order.day)} ({amount}{mostly})"


def huge_order(story: Story, change: Change, baseline: Period) -> tuple[Order, str] | None:
    """One order that is half of the change or more, and unlike any in the other period."""
    metric = change.metric
    if metric.ref == "aov":
        metric = story.study.metric("sales")
    elif metric.bottom:
        return None
    high, low = (story.period, baseline) if change.amount > 0 else (baseline, story.period)
    orders = largest_orders(story.study, metric, high)
    per = (change.now if change.amount > 0 else change.before).get("orders", 1)
    effect = orders[0].amount / (per if change.metric.bottom else 1) if orders else 0
    if not orders or effect < 0.4 * abs(change.amount) or effect < 0.03 * abs(change.old):
        return None
    rivals = largest_orders(story.study, metric, low)
    if rivals and orders[0].amount < 2 * rivals[0].amount:
        return None
    now, before = change.new, change.old
    now, before = (now - effect, before) if change.amount > 0 else (now, before - effect)
    described = describe_order(story, metric, orders[0])
    if effect < 0.75 * abs(change.amount):
        part = story.share(
            "Share of the change", round(effect / abs(change.amount), 2), orders[0].id
        )
        return orders[0], f"One unusually large order is {part} of the change: {described}."
    moved = story.moved(change.metric, now, before, of="{} without the largest order")
    return orders[0], (
        f"One unusually large order explains it: {described}. "
        f"Without it, {name(change.metric)} {was(change.metric)} {moved}."
    )


def calendar_effect(story: Story, change: Change, inquiry: Inquiry) -> tuple[bool, str | None]:
    """Whether the number of days explains the change, and a sentence if it plays any part."""
    metric, baseline = change.metric, inquiry.baseline
    if metric.bottom or not adds_over_days(metric) or min(change.old, change.new) <= 0:
        return False, None
    days, before, noun = story.period.days, baseline.days, "day"
    if inquiry.is_possible and story.study.is_daily(metric):
        lines = inquiry.reader.total[LINES]
        # In a busy shop a day with no line at all is a day that it was closed.
        if np.percentile(lines, 25) >= 15:
            open_days = int(inquiry.timeline.now.sum()), int(inquiry.timeline.before.sum())
            if open_days != (days, before):
                (days, before), noun = open_days, "trading day"
    daily, daily_before = change.new / days, change.old / before
    part = np.log(days / before) / (np.log(change.new / change.old) or np.inf)
    if part < 0.25:
        return False, None
    moved = story.moved(metric, daily, daily_before, of=f"{{}} per {noun}")
    opening = "The calendar explains it" if part >= 0.7 else "Part of it is the calendar"
    return bool(part >= 0.7), (
        f"{opening}: {story.count(days, noun)} against {story.figure('Days', before, 'count')}. "
        f"Per {noun}, {name(metric)} {was(metric)} {moved}."
    )


def daily_values(
    inquiry: Inquiry, quantity: str = "top"
) -> tuple[Floats, Floats, list[Period]] | None:
    """Both periods' days, the baseline's first: each one's amount, its weight and its date."""
    if not inquiry.is_possible or not inquiry.study.is_daily(inquiry.metric):
        return None
    reader = inquiry.reader
    offsets = np.asarray((reader.dates - reader.dates[0]).days)
    origin = reader.dates[0].date()
    wanted = [
        (period.start - origin).days + n
        for period in (inquiry.baseline, inquiry.period)
        for n in range(period.days)
    ]
    shift = max(-min(wanted), 0)
    full = np.zeros((2, max(*wanted, offsets[-1]) + shift + 1))
    full[0, offsets + shift] = reader.total[quantity]
    if "bottom" in reader.total:
        full[1, offsets + shift] = reader.total["bottom"]
    else:
        full[1] = weekday_factors(full[0])[np.arange(full.shape[1]) % 7]
    days = [calendar.whole(origin + n * calendar.DAY, "day") for n in wanted]
    top, weight = full[:, np.array(wanted) + shift]
    return top, weight, days


def is_noise(inquiry: Inquiry, amount: float) -> bool:
    """Whether the periods differ by no more than their own days do.

    Large orders can hide a real change in money, which the number of lines still shows.
    """
    if (
        LINES in inquiry.reader.quantities
        and _deviate(inquiry, LINES) * np.sign(amount) > NOISE + 1
    ):
        return False
    if min(inquiry.period.days, inquiry.baseline.days) < 5:
        return inquiry.is_possible and _is_usual_day(inquiry)
    # A few extraordinary days in a row are an event, though they inflate the noise as well.
    return abs(_deviate(inquiry, "top")) < NOISE and not _run(inquiry, amount, EVENT)


def _deviate(inquiry: Inquiry, quantity: str) -> float:
    """NaN where there are no days to tell by."""
    found = daily_values(inquiry, quantity)
    if found is None:
        return np.nan
    top, weight, _ = found
    is_now = np.arange(len(top)) >= inquiry.baseline.days
    if not weight[is_now].sum() or not weight[~is_now].sum():
        return np.nan
    sides = []
    for side in (~is_now & (weight > 0), is_now & (weight > 0)):
        level = top[side].sum() / weight[side].sum()
        sides.append(level + (top[side] - level * weight[side]) / weight[side].mean())
    return difference(*sides)


def _is_usual_day(inquiry: Inquiry) -> bool:
    """For a period of a few days: whether it lies among the days before it."""
    total, now = inquiry.reader.total, inquiry.timeline.now
    weight = total.get("bottom", np.ones(len(now)))
    earlier = ~now & (weight > 0)
    if earlier.sum() < 14:
        return False
    low, high = np.percentile((total["top"][earlier] / weight[earlier])[-56:], [5, 95])
    levels = (total["top"] @ side / (weight @ side) for side in (now, inquiry.timeline.before))
    return all(low <= level <= high for level in levels)


def _run(inquiry: Inquiry, amount: float, least: float) -> Period | None:
    """The days on which the whole ran clearly above, or below, the rest of both periods."""
    found = daily_values(inquiry)
    if found is None or (inquiry.period.start - inquiry.baseline.end).days != 1:
        return None
    top, weight, days = found
    kept = weight > 0
    run = episode(top[kept], weight[kept], float(np.sign(amount)), least)
    dated = [day.start for day, keep in zip(days, kept, strict=True) if keep]
    if run is None or dated[run[1]] < inquiry.period.start:
        return None
    return Period(
        start=dated[run[0]], end=dated[run[1]] if run[1] < len(dated) - 1 else inquiry.period.end
    )


def onset(inquiry: Inquiry, change: Change) -> str | None:
    """When a shop-wide change began, if it came as a step."""
    run, word = _run(inquiry, change.amount, CLEAR), "rise" if change.amount > 0 else "fall"
    if run and run.end < inquiry.period.end:
        return f"The {word} was sharpest from {fmt.span(run.start, run.end)}."
    return f"The {word} began around {fmt.day(run.start)}." if run else None


def season(story: Story, change: Change, baseline: Period, *, noise: bool) -> str | None:
    """What happened between the same two periods a year earlier. Noise is not called a season."""
    study, metric = story.study, change.metric
    earlier = [calendar.year_earlier(period) for period in (story.period, baseline)]
    loaded = [study.baseline(metric, story.period, period) for period in earlier]
    if loaded[0] is None or baseline.start <= earlier[0].start or not change.amount:
        return None
    then = study.totals([metric.ref], loaded[0]).get(metric.ref)
    if not then:
        return None
    moved = story.moved(metric, change.new, then, story.period, loaded[0])
    yearly = f"{fmt.upper(name(metric))} {was(metric)} {moved} on {calendar.name(loaded[0])}."
    if noise or metric.bottom or abs(change.amount) < 0.1 * abs(change.old):
        return yearly
    before = loaded[1] and study.totals([metric.ref], loaded[1]).get(metric.ref)
    if not before or min(before, then, change.old) <= 0 or is_level(then, before):
        return yearly
    if not 0.5 <= (then / before - 1) / (change.new / change.old - 1) <= 3:
        return yearly
    gap = story.gap(metric, then, before, loaded[0], loaded[1])
    return (
        f"It looks seasonal: a year earlier {name(metric)} {verb(then - before)} {gap} "
        f"between the same dates. {yearly}"
    )
