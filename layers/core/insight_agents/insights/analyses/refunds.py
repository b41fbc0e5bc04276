"""Whether refunds are rising or concentrated, and in which products."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Period
from insight_agents.executor.sql import quoted
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.generator.presenter import is_charge
from insight_agents.insights import evidence
from insight_agents.insights.actions import MONTH, Action
from insight_agents.insights.analyses.performance import history
from insight_agents.insights.stats.arrays import Floats, divide
from insight_agents.insights.story import Story, during, name, was
from insight_agents.insights.study import Study

FALSE_ALARMS = 0.05
WINDOW = 90
"""Refunds lag their sales, so products are judged over at least this many days."""
TOLD = 3


def analyse(study: Study) -> Story:
    metric = _metric(study)
    period = study.period(metric)
    story = Story(study, period, metric)
    refs = [metric.ref, *study.available(("refund_rate", "sales"), period)]
    totals = study.totals(refs, period)
    total = totals.get(metric.ref, 0)
    story.baseline = baseline = study.baseline(metric, period, study.plan.compare)
    then = (
        study.totals([metric.ref, *study.available(refs[1:], baseline)], baseline)
        if baseline
        else {}
    )
    opening = f"{metric.label}{story.scope} {was(metric)} {story.value(metric, total)} {story.when}"
    if metric.kind == "money" and totals.get("sales"):
        opening += (
            f" ({story.share('Refunds as a share of sales', total / totals['sales'])} of sales)"
        )
    if baseline and metric.ref in then:
        opening += f", {story.moved(metric, total, then[metric.ref])} on {calendar.name(baseline)}"
    story.say(f"{opening}.")
    story.summary(totals, then)
    if "refund_rate" in totals and "refund_rate" in then:
        rates = totals["refund_rate"], then["refund_rate"]
        story.say(f"By units, the {story.went(study.metric('refund_rate'), *rates)}.")
    for order in evidence.largest_orders(study, metric, period)[:1]:
        if 0.2 * total <= order.amount < total and not study.plan.filters:
            story.say(f"The largest by far was {evidence.describe_order(story, metric, order)}.")
    if study.is_filtered and "refund_rate" in totals:
        _against_the_shop(story, totals["refund_rate"])
    story.say(_reasons(story))
    dimension = study.split or study.product
    if study.has(metric.ref, dimension, within=[period]):
        longer = _longer(study, metric, period)
        _members(story, metric, dimension, longer, _rates(study, metric, dimension, longer))
    history(story, study.metric("refund_rate") if "refund_rate" in refs else metric)
    story.ask(
        f"Why did {name(metric)}{story.scope} change {story.when}?" if baseline else None,
        "What is the trend in refund rate?" if "refund_rate" in refs else None,
        "What should I do next?",
    )
    return story


def _against_the_shop(story: Story, rate: float) -> None:
    usual = story.study.whole_shop().totals(["refund_rate"], story.period).get("refund_rate", 0)
    story.say(f"Across the whole shop it was {story.share('Total refund rate', usual)}.")
    if rate > 2 * usual:
        story.say(
            "Read its reviews and return comments, and check the latest batch and the listing."
        )


def _reasons(story: Story) -> str | None:
    """What buyers gave as the reason, where a returns report records it."""
    study = story.study
    names = (d.name for d in study.catalogue.dimensions if "reason" in d.name)
    for dimension in (n for n in names if study.has("refunded_units", n, within=[story.period])):
        rows = study.by(dimension, ["refunded_units"], story.period).nlargest(
            TOLD, "refunded_units"
        )
        listed = [
            f"{reason} ({story.count(units, 'unit', reason)})"
            for reason, units in rows[["name", "refunded_units"]].values
        ]
        return f"The reasons given most: {fmt.join(listed)}." if listed else None
    return None


def _metric(study: Study) -> Formula:
    only_units = study.has("refunded_units") and not study.has("refunds")
    return study.metric("refunded_units" if only_units else "refunds")


def _longer(study: Study, metric: Formula, period: Period) -> Period:
    if study.plan.period and period.days >= 28:
        return period
    start = max(study.loaded(metric).start, min(period.start, period.end - (WINDOW - 1) * DAY))
    return Period(start=start, end=period.end)


def _rates(study: Study, metric: Formula, dimension: str, period: Period) -> pd.DataFrame:
    """By member, the most refunded first. `high` marks those that come back too often.

    That is judged on the number of refunds, so that one large cancelled order is not a fault.
    """
    has_units = study.has("refund_rate", dimension, within=[period])
    top, bottom = ("refunded_units", "units") if has_units else (metric.ref, "sales")
    measures = [m for m in dict.fromkeys([metric.ref, top, bottom]) if study.holders(m, dimension)]
    sold = (
        f"sum({bottom})::DOUBLE AS sold, count({bottom}) AS sales"
        if bottom in measures
        else "0.0::DOUBLE AS sold, 0 AS sales"
    )
    rows = (
        study.lines(period, [dimension], *measures)
        .run(
            f"SELECT any_value({quoted(dimension)}) AS name, sum({metric.ref})::DOUBLE AS amount, "
            f"sum({top})::DOUBLE AS back, count({top}) AS times, {sold} FROM lines "
            f"WHERE {quoted(dimension)} IS NOT NULL GROUP BY {quoted(dimension + '_key')} ORDER BY "
            "amount DESC NULLS LAST, name"
        )
        .df()
        .fillna(0)
    )
    rows["charge"] = rows["name"].map(is_charge).astype(bool)
    goods = rows[~rows["charge"]]

    def usual(part: str, whole: str) -> Floats:
        return divide(goods[part].sum() - rows[part], goods[whole].sum() - rows[whole], np.nan)

    expected = usual("times", "sales") * rows["sales"]
    z = 2 * (np.sqrt(rows["times"] + 0.375) - np.sqrt(expected + 0.375))
    bar = -NormalDist().inv_cdf(FALSE_ALARMS / max(int((rows["sales"] > 0).sum()), 1))
    rows = rows.assign(
        rate=rows["back"] / rows["sold"].where(rows["sold"] > 0), usual=usual("back", "sold")
    )
    is_often = (z > bar) & (rows["times"] > 2 * expected)
    rows["high"] = is_often & rows["rate"].between(1.3 * rows["usual"], 1) & ~rows["charge"]
    return rows[rows["amount"] > 0]


def _too_often(story: Story, row: "pd.Series[float]", period: Period) -> str:
    member = str(row["name"])
    rate = story.figure("Refund rate", row["rate"], "rate", member, period)
    return (
        f"{rate} came back against "
        f"{story.figure('Refund rate of the rest', row['usual'], 'rate', when=period)} of the rest"
    )


def _members(
    story: Story, metric: Formula, dimension: str, period: Period, rows: pd.DataFrame
) -> None:
    if rows.empty:
        return
    noun, high, charges = story.study.noun(dimension), rows[rows["high"]], rows[rows["charge"]]
    story.paragraph()
    if len(high):
        story.say(
            f"{fmt.upper(during(period))}, {story.count(len(high), noun)} came back far too often. "
            "Check the quality, the packing and the listing."
        )
        story.items(
            [
                f"{row['name']}: {_too_often(story, row, period)}, "
                f"{story.value(metric, row['amount'], row['name'], period)} in all."
                for _, row in high.head(TOLD).iterrows()
            ]
        )
        story.paragraph()
    elif len(rows) > 1 and len(charges) < len(rows):
        top = rows[~rows["charge"]].iloc[0]
        judged = f"no {noun} came back clearly more often than the rest, and " * bool(
            rows["rate"].notna().any()
        )
        story.say(
            f"{fmt.upper(during(period))}, {judged}the most refunded was {top['name']} "
            f"({story.value(metric, top['amount'], top['name'], period)})."
        )
    if charges["amount"].sum() >= 0.1 * rows["amount"].sum():
        share = story.figure(
            "Share that is fees",
            charges["amount"].sum() / rows["amount"].sum(),
            "rate",
            when=period,
        )
        story.say(
            f"Lines such as {fmt.join(list(charges['name'][:2]))} make up {share} of the amount, "
            "and look like fees or adjustments, not returns."
        )
    table = story.table(
        f"Refunds by {noun}, {calendar.name(period)}",
        [
            story.members(dimension),
            (metric.ref, metric.label, metric.kind),
            ("times", "Times refunded", "count"),
            ("refund_rate", "Refund rate", "rate"),
        ],
        pd.concat([high, rows[~rows["high"]]])[["name", "amount", "times", "rate"]].values,
        most=15,
    )
    story.chart(charts.bar, table, dimension, metric.ref)


def actions(story: Story) -> list[Action]:
    study, metric = story.study, story.study.metric("refunds")
    period = study.recent(metric, WINDOW)
    rows = _rates(study, metric, study.require(study.product), period)
    return [
        Action(
            f"Find out why {row['name']} comes back",
            f"{_too_often(story, row, period)} {during(period)}",
            row["amount"] * (1 - row["usual"] / row["rate"]) * MONTH / period.days,
            "refunds",
            "its refund rate falls to that of the rest",
            "Are refunds a problem?",
        )
        for _, row in rows[rows["high"]].head(1).iterrows()
    ]
