"""The scorecard against the period before and the year before, and what matters most in it."""

import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Grain, Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights import evidence
from insight_agents.insights.blame import beyond, is_explained, likely_reason, tell_culprit
from insight_agents.insights.causes import Inquiry
from insight_agents.insights.drivers import Change, measure_change, measure_range, tell_drivers
from insight_agents.insights.story import (
    Heading,
    Story,
    growth,
    heading,
    is_good,
    is_level,
    name,
    was,
)
from insight_agents.insights.study import Study, Totals, too_thin

SCORECARD = (
    *("sales", "units", "orders", "aov", "asp", "sessions", "conversion", "buy_box", "customers"),
    *("profit", "margin", "refunds", "refund_rate", "ad_spend", "acos"),
)
_TOLD = ("units", "asp", "sessions", "conversion", "orders", "profit")
_WATCHED = {"margin": 0.02, "buy_box": 0.01, "conversion": 0, "acos": 0.03, "refund_rate": 0.01}
"""Ratios do not move with the size of the business, so a move of this much in one may be news."""
_TITLES = {"count": "volumes", "rate": "rates", "ratio": "ratios"}
_CHART_BUCKETS = 13


def analyse(study: Study) -> Story:
    metric = study.metric()
    period = study.period(metric)
    story = Story(study, period, metric)
    previous = study.baseline(metric, period, study.plan.compare)
    last_year = study.baseline(metric, period, calendar.year_earlier(period))
    others = [p for p in (previous, last_year) if p]
    if len(others) == 2 and others[0].start == others[1].start:
        others.pop()
    story.baseline = others[0] if others else None

    refs = [metric.ref, *study.plan.metrics, *study.available(SCORECARD, period)]
    refs = list(dict.fromkeys(refs))
    now = study.totals(refs, period)
    if metric.ref not in now:
        raise too_thin(f"There is no {name(metric)} figure{story.scope} {story.when}.")
    earlier = [
        (other, study.totals([metric.ref, *study.available(refs[1:], other)], other))
        for other in others
    ]
    _open(story, metric, now, earlier)
    _scorecard(story, refs, now, earlier)
    if study.split:
        _members(story, metric, study.split)
    story.paragraph()
    if earlier and metric.ref in earlier[0][1]:
        _highlights(story, metric, now, *earlier[0])
    history(story, metric, now[metric.ref])
    story.ask(
        f"Why did {name(metric)} change{story.scope} {story.when}?" if others else None,
        "What should I do next?",
        f"Top 10 products {story.when}" if study.has("sales", study.product) else None,
        f"What is the trend in {name(metric)}{story.scope}?",
    )
    return story


def _open(story: Story, metric: Formula, now: Totals, earlier: list[tuple[Period, Totals]]) -> None:
    value = now[metric.ref]
    changes = [
        f"{story.moved(metric, value, then[metric.ref], story.period, period)} on "
        f"{calendar.name(period)} "
        f"({story.value(metric, then[metric.ref], when=period)})"
        for period, then in earlier
        if metric.ref in then
    ]
    opening = f"{metric.label}{story.scope} {was(metric)} {story.value(metric, value)} {story.when}"
    story.say(", ".join([opening, *filter(None, [fmt.join(changes)])]) + ".")
    if not changes:
        story.say("No earlier period is loaded to compare that with.")
    if calendar.is_unfinished(story.period) and changes:
        story.notes.append("The period is unfinished, so it is compared with the same days.")
    asked = story.study.plan.metrics[1:]
    refs = asked or [ref for ref in _TOLD if metric.ref == "sales" and ref in now]
    # A month is told against last year's, which takes the season out; a week against the last.
    period, then = earlier[-1 if story.period.days >= 28 else 0] if earlier else (None, {})
    clauses = []
    for ref in (ref for ref in refs[:5] if ref in now):
        other = story.study.metric(ref)
        moved = (
            f" ({story.moved(other, now[ref], then[ref], story.period, period)})"
            if period and ref in then
            else ""
        )
        clauses.append(f"{name(other)} {was(other)} {story.value(other, now[ref])}{moved}")
    if clauses:
        against = f"Against {calendar.name(period)}, " if period and len(earlier) > 1 else ""
        story.say(fmt.upper(f"{against}{fmt.join(clauses)}."))


def _scorecard(
    story: Story, refs: list[str], now: Totals, earlier: list[tuple[Period, Totals]]
) -> None:
    """A table for each kind of figure, because a column has one way of showing its cells."""
    metrics = [story.study.metric(ref) for ref in refs if ref in now]
    for kind in dict.fromkeys(metric.kind for metric in metrics):
        headings: list[Heading] = [("metric", "Metric", "label")]
        headings.append(("value", calendar.name(story.period), kind))
        for key, (period, _) in zip(("previous", "last_year"), earlier, strict=False):
            headings.append((key, calendar.name(period), kind))
            headings.append((f"{key}_change", "Change", "points" if kind == "rate" else "rate"))
        rows = []
        for metric in (metric for metric in metrics if metric.kind == kind):
            row: list[str | float | None] = [metric.label, now[metric.ref]]
            for _, totals in earlier:
                new, old = now[metric.ref], totals.get(metric.ref)
                row += [old, new - old if kind == "rate" and old is not None else growth(new, old)]
            rows.append(row)
        story.table(f"Scorecard: {_TITLES.get(kind, kind)}", headings, rows)


def _members(story: Story, metric: Formula, dimension: str) -> None:
    study, ref, baseline = story.study, metric.ref, story.baseline
    title = f"{metric.label} by {study.noun(dimension)}"
    if baseline is None:
        rows = study.by(dimension, [ref], story.period)
        story.table(title, [story.members(dimension), heading(metric)], rows[["name", ref]].values)
        return
    rows = study.versus(dimension, [ref], story.period, baseline)
    old = f"{ref}_previous"
    story.table(
        title,
        [
            story.members(dimension),
            heading(metric),
            (old, calendar.name(baseline), metric.kind),
            (f"{ref}_growth", "Growth", "rate"),
        ],
        [(n, a, b, growth(a, b)) for n, a, b in rows[["name", ref, old]].values],
    )
    moves = rows.assign(move=rows[ref] - rows[old]).dropna(subset="move").sort_values("move")
    ends = [("rise", moves[moves["move"] > 0].tail(1)), ("fall", moves[moves["move"] < 0].head(1))]
    for word, found in ends:
        for member, new, before in found[["name", ref, old]].values:
            went = story.went(metric, new, before, member)
            story.say(f"The largest {word} was {member}, whose {went}.")


def _highlights(story: Story, metric: Formula, now: Totals, baseline: Period, then: Totals) -> None:
    study = story.study
    change = measure_change(study, metric, story.period, baseline, evidence.LEVERS)
    inquiry = Inquiry(study, metric, story.period, baseline)
    is_flat, since = is_level(change.new, change.old), f"Compared with {calendar.name(baseline)}"
    order, one_order = evidence.huge_order(story, change, baseline) or (None, None)
    by_calendar, days = evidence.calendar_effect(story, change, inquiry)
    story.say(None if is_flat else one_order or (days if by_calendar else None))
    reason = likely_reason(story, change, study)
    for culprit in beyond(inquiry, order)[:1]:
        story.say(*tell_culprit(story, change, culprit, inquiry))
    if not (is_flat or one_order or by_calendar or is_explained(story, change)):
        if not (story.causes or reason) and evidence.is_noise(inquiry, change.amount):
            story.say("The change is within normal day-to-day variation.")
        else:
            by_price = change.main and change.main.metric.ref == "asp"
            sold = measure_range(study, change, story.period, baseline) if by_price else None
            story.say(tell_drivers(story, change, sold))
    for first in story.paragraphs[-1][:1]:
        story.paragraphs[-1][0] = f"{since}, {first[0].lower()}{first[1:]}"
    story.say(reason if reason not in story.paragraphs[-1] else None)
    story.causes = None
    if metric.ref == "sales":
        story.say(_worry(story, change, now, then))


def _worry(story: Story, change: Change, now: Totals, then: Totals) -> str | None:
    """The ratio that went furthest the wrong way, unless it has been told as a driver."""
    told = {
        d.metric.ref
        for d in change.drivers
        if any(f.label.startswith(f"Effect of {d.word}") for f in story.facts)
    }
    worse = {
        ref: abs(now[ref] / then[ref] - 1)
        for ref in _WATCHED
        if ref in now and then.get(ref) and ref not in told
        if abs(now[ref] - then[ref]) >= _WATCHED[ref]
        if not is_good(story.study.metric(ref), now[ref] - then[ref])
    }
    ref = max(worse, key=lambda ref: worse[ref], default=None)
    if ref is None or worse[ref] < 0.15:
        return None
    metric = story.study.metric(ref)
    story.ask(f"Why did {name(metric)} change{story.scope} {story.when}?")
    return f"One to watch: {story.went(metric, now[ref], then[ref])}."


def history(story: Story, metric: Formula, value: float | None = None) -> None:
    """Charts the buckets that lead up to the period, and says so if it set a record."""
    study, period = story.study, story.period
    grain: Grain = "month" if period.days > 14 else "week" if period.days > 2 else "day"
    loaded, week_start = study.loaded(metric), study.catalogue.settings.week_start
    if (period.end - loaded.start).days < 80 and study.is_daily(metric):
        grain = "day"
    start = calendar.shift(calendar.start_of(period.end, grain, week_start), grain, -_CHART_BUCKETS)
    shown = Period(start=max(min(start, period.start), loaded.start), end=period.end)
    if all(source.grain == "range" for source in study.holders(metric.terms[0].measure)):
        return
    values = study.series([metric.ref], shown, grain)[metric.ref]
    table = story.plotted(
        f"{metric.label}{story.scope} by {grain}",
        [("period", fmt.upper(grain), "time"), heading(metric)],
        values.items(),
    )
    story.chart(charts.line if metric.bottom else charts.bar, table, "period")
    others = values[values.index >= pd.Timestamp(shown.start)].dropna().iloc[:-1]
    whole = calendar.whole(period.start, grain, week_start)
    if (
        value is not None
        and whole.days == period.days
        and whole.end == period.end
        and len(others) >= 5
    ):
        for word, is_record in (
            ("highest", value > others.max()),
            ("lowest", value < others.min()),
        ):
            if is_record:
                span = story.count(len(others) + 1, grain)
                story.paragraphs[0].insert(1, f"That is the {word} of the last {span}.")
