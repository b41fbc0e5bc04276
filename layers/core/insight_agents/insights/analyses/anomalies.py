"""Days and members that were far from what was to be expected, ranked by the money in them."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights import evidence
from insight_agents.insights.causes import Inquiry
from insight_agents.insights.stats.arrays import Floats, Mask, divide
from insight_agents.insights.stats.attribution import LINES, Panel
from insight_agents.insights.stats.outliers import (
    FEWEST_DATES,
    count_deviations,
    expectation,
    outliers,
    share_expectation,
)
from insight_agents.insights.story import (
    Story,
    change_kind,
    during,
    heading,
    is_good,
    name,
    rough,
    was,
)
from insight_agents.insights.study import Study, too_thin

TITLE = "What was unusual"
HISTORY = 112
YEAR = 364
TOLD = 4
LASTING = 2.5
"""A shift must clear the bar of `why` by this much, to leave room for the other tests' risk."""
_WATCHED = 40


@dataclass(frozen=True)
class Anomaly:
    when: Period
    value: float
    expected: float
    dimension: str | None = None
    member: str | None = None
    yearly: bool = False

    @property
    def gap(self) -> float:
        return self.value - self.expected


def analyse(study: Study) -> Story:
    metric = study.metric()
    period, loaded = study.period(metric), study.loaded(metric)
    if not study.is_daily(metric):
        raise too_thin(f"Finding unusual days takes {name(metric)} by day. Load a daily report.")
    story = Story(study, period, metric)
    # Today is unfinished, and would look like a slump.
    end = min(loaded.end, period.end + 21 * DAY, max(study.today - DAY, loaded.start))
    start = max(loaded.start, min(period.start, end) - (YEAR + 28) * DAY)
    daily = study.series([metric.ref], Period(start=start, end=end), "day")[metric.ref]
    if (
        daily.count() < FEWEST_DATES
        or np.count_nonzero(daily.fillna(0)) < FEWEST_DATES / 2
        or period.start > end
    ):
        raise too_thin(
            f"There is too little to tell what is unusual: it takes {FEWEST_DATES} finished days, "
            f"half of them with {name(metric)}. The data covers "
            f"{fmt.span(loaded.start, loaded.end)}."
        )
    period = period.model_copy(update={"end": min(period.end, end)})
    earlier = Period(start=period.start - max(period.days, 28) * DAY, end=period.start - DAY)
    has_earlier = earlier.end - 6 * DAY >= loaded.start
    earlier = (
        Period(start=max(earlier.start, loaded.start), end=earlier.end) if has_earlier else period
    )
    inquiry = Inquiry(study, metric, period, earlier)
    expected = pd.Series(expectation(daily.to_numpy(float)), daily.index)
    found = _days(daily, expected, period, inquiry)
    if not metric.bottom:
        found += _huge_order(study, metric, period, daily, expected, found)
        members = _members(inquiry, found)
        # Nobody needs warning that one product had fewer refunds than usual.
        found += [a for a in members if a.gap > 0 or is_good(metric, 1)]
    found.sort(key=lambda anomaly: -abs(anomaly.gap))
    _tell(story, metric, found)
    story.tables.reverse()
    shown = daily[str(min(period.start, period.end - 27 * DAY)) : str(period.end)]
    table = story.plotted(
        f"{metric.label}{story.scope} by day",
        [("period", "Day", "time"), heading(metric), ("expected", "Expected", metric.kind)],
        zip(shown.index, shown, expected[shown.index], strict=True),
    )
    story.chart(charts.line, table, "period")
    story.ask(
        *(
            f"Top 5 products {during(a.when)}"
            for a in found[:1]
            if study.has("sales", study.product)
        ),
        f"Why did {name(metric)}{story.scope} change {story.when}?",
        "Was anything unusual this month?"
        if period.end < calendar.start_of(study.today, "month") <= end
        else None,
    )
    return story


def _between(dates: pd.Index, first: date, last: date) -> Mask:
    return np.asarray((dates >= pd.Timestamp(first)) & (dates <= pd.Timestamp(last)))


def _days(
    daily: "pd.Series[float]", expected: "pd.Series[float]", period: Period, inquiry: Inquiry
) -> list[Anomaly]:
    """Unusual days of the whole, with neighbours joined."""
    near = np.asarray(daily.index >= pd.Timestamp(period.start - HISTORY * DAY))
    dates = daily.index[near]
    values, usual = (np.asarray(series, float)[near] for series in (daily, expected))
    counted = None
    if LINES in inquiry.reader.quantities and len(inquiry.reader.dates):
        read = inquiry.reader.dates
        lines = np.asarray(pd.Series(inquiry.reader.total[LINES], read).reindex(dates), float)
        lines = np.where(_between(dates, read[0], period.end), np.nan_to_num(lines), np.nan)
        lines[np.isnan(values)] = np.nan
        counted = count_deviations(lines[None], expectation(lines)[None])
    within = _between(dates, period.start, period.end)
    found: list[Anomaly] = []
    for outlier in outliers(values[None], usual[None], within, counted):
        day = dates[outlier.place]
        before = (daily / expected)[day - (YEAR + 2) * DAY : day - (YEAR - 2) * DAY]
        ratio = float(divide(outlier.value, outlier.expected, 2.0))
        echoes = bool((divide(before.to_numpy() - 1, ratio - 1) > 0.6).any())
        anomaly = Anomaly(calendar.whole(day.date(), "day"), outlier.value, outlier.expected)
        # In a lumpy series some day of any week is far out, so only a calm one can show a habit.
        is_calm = float((daily / expected - 1).abs().median()) < 0.15 * abs(ratio - 1) / 0.6
        found.append(replace(anomaly, yearly=echoes and is_calm))
    return found if inquiry.metric.bottom else _joined(found)


def _huge_order(
    study: Study,
    metric: Formula,
    period: Period,
    daily: "pd.Series[float]",
    expected: "pd.Series[float]",
    days: list[Anomaly],
) -> list[Anomaly]:
    """In a lumpy shop a day's total can hide an order unlike any before it."""
    start = max(daily.index[0].date(), period.start - HISTORY * DAY)
    if (period.start - start).days < 28:
        return []
    for order in evidence.largest_orders(study, metric, period)[:1]:
        day = pd.Timestamp(order.day.start)
        if order.amount < 1.5 * expected[day] or any(
            a.when.start <= order.day.start <= a.when.end for a in days
        ):
            break
        earlier = evidence.largest_orders(
            study, metric, Period(start=start, end=period.start - DAY)
        )
        if earlier and order.amount > 3 * earlier[0].amount:
            return [Anomaly(order.day, daily[day], expected[day])]
    return []


def _joined(found: list[Anomaly]) -> list[Anomaly]:
    runs: list[Anomaly] = []
    for anomaly in found:
        last = runs[-1] if runs else None
        if (
            last
            and (last.member, last.when.end + DAY) == (anomaly.member, anomaly.when.start)
            and last.gap * anomaly.gap > 0
        ):
            when = Period(start=last.when.start, end=anomaly.when.end)
            value, expected = last.value + anomaly.value, last.expected + anomaly.expected
            runs[-1] = replace(last, when=when, value=value, expected=expected)
        else:
            runs.append(anomaly)
    return runs


def _members(inquiry: Inquiry, days: list[Anomaly]) -> list[Anomaly]:
    """Lasting shifts, then single days that neither those nor the shop's own days account for."""
    dates, found = inquiry.reader.dates, []
    lasting = inquiry.culprits if inquiry.period.days <= 92 else []
    for culprit in (c for c in lasting if c.margin > LASTING):
        period, panel = inquiry.period, inquiry.panels[culprit.dimension]
        when = Period(
            start=max(culprit.start or period.start, period.start),
            end=max(culprit.end or period.end, period.start),
        )
        own = panel.values["top"][panel.members.index(culprit.member)]
        others = panel.values["top"].sum(axis=0) - own
        now, before = _between(dates, when.start, when.end), inquiry.timeline.before
        expected = float(divide(own @ before, others @ before)) * float(others @ now)
        shift = Anomaly(when, float(own @ now), expected, culprit.dimension, culprit.member)
        if not any(
            _accounts_for(day, shift) and abs(day.gap) > 0.5 * abs(shift.gap) for day in days
        ):
            found.append(shift)
    spikes = _member_days(inquiry, [p for p in inquiry.panels.values() if _is_watched(inquiry, p)])
    for spike in sorted(spikes, key=lambda anomaly: -abs(anomaly.gap)):
        if not any(_accounts_for(known, spike) for known in days + found):
            found.append(spike)
    return found


def _is_watched(inquiry: Inquiry, panel: Panel) -> bool:
    return panel.dimension != inquiry.study.customer and panel.values["top"].min() >= 0


def _member_days(inquiry: Inquiry, panels: list[Panel]) -> list[Anomaly]:
    labels: list[tuple[str, str]] = []
    arrays: list[list[Floats]] = []
    for panel in panels:
        top, lines = panel.values["top"], panel.values[LINES]
        # A member that seldom sells has no usual day to depart from.
        steady = np.flatnonzero(((top > 0).mean(axis=1) >= 0.5)[:-1])
        rows = steady[np.argsort(-top[steady].sum(axis=1))[:_WATCHED]]
        labels += [(panel.dimension, panel.members[row]) for row in rows]
        if len(rows):
            arrays.append(
                [
                    top[rows],
                    share_expectation(top, rows),
                    lines[rows],
                    share_expectation(lines, rows),
                ]
            )
    if not labels:
        return []
    top, expected, lines, usual = (np.concatenate(parts) for parts in zip(*arrays, strict=True))
    typical = float(np.median(inquiry.reader.total["top"]))
    found = [
        Anomaly(
            calendar.whole(inquiry.reader.dates[o.place].date(), "day"),
            o.value,
            o.expected,
            *labels[o.row],
        )
        for o in outliers(top, expected, inquiry.timeline.now, count_deviations(lines, usual))
        if abs(o.value - o.expected) >= 0.05 * typical
    ]
    return _joined(found)


def _accounts_for(known: Anomaly, spike: Anomaly) -> bool:
    overlaps = known.when.start <= spike.when.end and spike.when.start <= known.when.end
    if known.member == spike.member or not overlaps:
        return overlaps
    # One event shows in every dimension, and as its opposite in the members beside it.
    is_part = spike.gap / known.gap > 0.3 or spike.gap * known.gap < 0
    return known.when.days <= 3 and (known.member is not None or is_part)


def _tell(story: Story, metric: Formula, found: list[Anomaly]) -> None:
    study = story.study
    total = study.totals([metric.ref], story.period).get(metric.ref, 0)
    story.summary({metric.ref: total})
    overall = f"{name(metric)}{story.scope} {was(metric)} {story.value(metric, total)}"
    if not found:
        story.say(
            f"Nothing unusual {story.when}: {overall}, and every day was within its normal range "
            "for the weekday and the time of year."
        )
        return
    things = story.count(len(found), "thing") if len(found) > 1 else "One thing"
    story.say(f"{things} stood out {story.when}, when {overall} in all.")
    story.items([_sentence(story, metric, anomaly) for anomaly in found[:TOLD]])
    story.table(
        TITLE,
        [
            ("period", "From", "time"),
            ("days", "Days", "count"),
            ("member", "Where", "label"),
            heading(metric),
            ("expected", "Expected", metric.kind),
            ("difference", "Difference", change_kind(metric)),
        ],
        [
            (a.when.start, a.when.days, a.member or "Overall", a.value, a.expected, a.gap)
            for a in found
        ],
    )


def _sentence(story: Story, metric: Formula, anomaly: Anomaly) -> str:
    study, member, when = story.study, anomaly.member, anomaly.when
    value = story.value(metric, anomaly.value, member, when)
    expected = story.figure(
        f"Expected {name(metric)}", rough(anomaly.expected), metric.kind, member, when
    )
    whose = f" for {member}" if member else ""
    text = (
        f"{fmt.upper(during(when))}, {name(metric)}{whose} {was(metric)} {value} against about "
        f"{expected} expected."
    )
    if anomaly.dimension and member:
        study = study.only(anomaly.dimension, member)
    if anomaly.yearly:
        return f"{text} The same happened a year earlier."
    if anomaly.gap > 0:
        for order in evidence.largest_orders(study, metric, when)[:1]:
            if order.amount >= 0.5 * anomaly.gap:
                return (
                    f"{text} Most of the excess was "
                    f"{evidence.describe_order(story, metric, order)}."
                )
    elif member and anomaly.dimension == study.product:
        if out := evidence.stock_out(story, study, member):
            return f"{text} The likely reason is that {out}."
    elif not anomaly.value and not member:
        return f"{text} That may be a closure, an outage or a gap in the export."
    return text
