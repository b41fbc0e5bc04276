"""Whether a figure is good: against a loaded sheet, other shops, or else the shop's own past."""

from dataclasses import dataclass

import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Grain, Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights import peers
from insight_agents.insights.story import Heading, Story, heading, is_good, name, was
from insight_agents.insights.study import Study, adds_over_days, too_thin

DEFAULTS = ("conversion", "margin", "aov", "refund_rate", "acos", "buy_box", "sales")
FEWEST = 4
TOLD = 5
_EARLIER = {"month": 12, "week": 26, "day": 28}


@dataclass(frozen=True)
class Standard:
    source: str
    middle: float
    low: float | None
    high: float | None
    history: "pd.Series[float] | None" = None


def analyse(study: Study) -> Story:
    period = study.period(study.metric())
    story = Story(study, period, study.metric() if study.plan.metrics else None)
    others = peers.published(study.objects, study.today)
    loaded = [benchmark.metric for benchmark in study.catalogue.benchmarks]
    refs = (
        study.plan.metrics or study.available(loaded, period) or study.available(DEFAULTS, period)
    )
    values = study.totals(refs, period) if refs else {}
    rows = []
    for ref, value in values.items():
        metric = study.metric(ref)
        standard = _loaded(study, ref) or _peers(others, ref) or _own(study, metric, period)
        rows += [(metric, value, standard)] if standard else []
    if not rows:
        raise too_thin(
            "There is nothing to compare with: no benchmark sheet is loaded, and the shop has "
            f"fewer than {FEWEST} earlier periods of its own. Load a sheet with metric and "
            "benchmark columns, or earlier files."
        )
    # The figure furthest from its benchmark is the answer, unless the question named its own.
    if not study.plan.metrics:
        rows.sort(key=lambda row: (row[0].ref == "sales", -abs(row[1] / (row[2].middle or 1) - 1)))
    sentences = [_sentence(story, *row) for row in rows[:TOLD]]
    story.say(*sentences[:1])
    story.items(sentences[1:])
    for kind in dict.fromkeys(metric.kind for metric, _, _ in rows):
        table = story.table(
            f"{calendar.name(period)} against its benchmarks",
            [
                ("metric", "Metric", "label"),
                ("value", "Yours", kind),
                ("benchmark", "Benchmark", kind),
                ("low", "Low", kind),
                ("high", "High", kind),
                ("source", "Compared with", "label"),
            ],
            [(m.label, v, s.middle, s.low, s.high, s.source) for m, v, s in rows if m.kind == kind],
        )
        story.charts = story.charts or [charts.bar(table, "metric", ["value", "benchmark"])]
    metric, _, standard = rows[0]
    if standard.history is not None and len(rows) == 1:
        title = f"{metric.label}{story.scope} before"
        time: Heading = ("period", "Period", "time")
        past = story.plotted(title, [time, heading(metric)], standard.history.items())
        story.charts = [charts.line(past, "period", [metric.ref])]
    if own := [name(m) for m, _, standard in rows if standard.history is not None]:
        which = "this" if len(own) == len(rows) else fmt.join(own)
        story.notes.append(
            f"No industry figure is loaded for {which}, so the comparison is with your own "
            "history. Load a benchmark sheet to compare with others."
        )
    story.ask(
        f"What is the trend in {name(metric)}{story.scope}?",
        f"Why did {name(metric)}{story.scope} change {story.when}?",
        "What should I do next?",
    )
    return story


def _loaded(study: Study, ref: str) -> Standard | None:
    """The sheet's row for the group that was asked about, or else its general one."""
    asked = {m.casefold() for f in study.plan.filters for m in getattr(f, "members", ())}
    rows = [row for row in study.catalogue.benchmarks if row.metric == ref]
    rows.sort(key=lambda row: ((row.group or "").casefold() not in asked, row.group is not None))
    for row in rows[:1]:
        source = "your loaded benchmark" + (f" for {row.group}" if row.group else "")
        return Standard(
            source + (f" ({row.source})" if row.source else ""), row.value, row.low, row.high
        )
    return None


def _peers(others: peers.Peers | None, ref: str) -> Standard | None:
    if others is None or ref not in others.metrics:
        return None
    found = others.metrics[ref]
    return Standard(
        f"the median of {found.shops} or more shops", found.median, found.low, found.high
    )


def _own(study: Study, metric: Formula, period: Period) -> Standard | None:
    """Earlier periods of the same kind. A total is scaled to this period's number of days."""
    grain: Grain = "month" if period.days > 14 else "week" if period.days > 2 else "day"
    loaded = study.loaded(metric)
    is_total = not metric.bottom and adds_over_days(metric)
    if (
        not metric.bottom
        and not is_total
        and calendar.whole(period.start, grain).days != period.days
    ):
        return None
    start = max(loaded.start, calendar.shift(period.start, grain, -_EARLIER[grain]))
    end = period.start - DAY if start < period.start else period.end
    values = study.whole_buckets([metric.ref], Period(start=start, end=end), grain)[
        metric.ref
    ].dropna()
    if len(values) < FEWEST:
        return None
    days = [calendar.whole(day.date(), grain).days for day in values.index]
    low, middle, high = (values * period.days / days if is_total else values).quantile(
        [0.25, 0.5, 0.75]
    )
    return Standard(
        f"your own median over {fmt.counted(len(values), grain)}", middle, low, high, values
    )


def _sentence(story: Story, metric: Formula, value: float, standard: Standard) -> str:
    def figure(label: str, amount: float) -> str:
        return story.figure(f"{label} {name(metric)}", amount, metric.kind)

    when = "" if story.facts else f" {story.when}"
    low, high, middle = standard.low, standard.high, standard.middle
    ranged = low is not None and high is not None
    lower, upper = (
        middle - 0.03 * abs(middle) if low is None else low,
        middle + 0.03 * abs(middle) if high is None else high,
    )
    if lower <= value <= upper:
        verdict = "in line with"
    else:
        verdict = f"{'better' if is_good(metric, value - middle) else 'worse'} than"
    usual = f"; usual range {figure('Low', lower)} to {figure('High', upper)}" if ranged else ""
    return (
        f"{metric.label}{story.scope} {was(metric)} {story.value(metric, value)}{when}, "
        f"{verdict} {standard.source} ({figure('Benchmark', middle)}{usual})."
    )
