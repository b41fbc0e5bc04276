"""The weekly and yearly rhythm of a metric."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from insight_agents.augmenter.calendar import MONTHS, WEEKDAYS
from insight_agents.domain.plan import Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.stats.arrays import Floats, Ints, divide
from insight_agents.insights.stats.series import group_effect, seasonal_trend, smooth
from insight_agents.insights.story import Story, is_, name
from insight_agents.insights.study import Study, adds_over_days, parts_of, too_thin

SURE = 2.3
NOTABLE = 0.1
_WEEKLY = {"weekday", "day_type", "hour"}


@dataclass(frozen=True)
class Rhythm:
    names: list[str]
    typical: Floats
    index: Floats
    """Against the average, with growth taken out: 0.2 is a fifth above it."""
    z: float

    @property
    def is_clear(self) -> bool:
        return self.z > SURE and float(np.nanmax(np.abs(self.index))) >= NOTABLE / 2


def analyse(study: Study) -> Story:
    metric = study.metric()
    period = study.period(metric, study.recent(metric, 5 * 366))
    story = Story(study, period, metric)
    months = study.whole_buckets([metric.ref], period, "month")[metric.ref].dropna()
    yearly = _by_month(metric, months)
    weekly = _by_weekday(study, metric, period)
    if yearly is None and weekly is None:
        raise too_thin(
            f"A weekly pattern takes 3 weeks of daily {name(metric)} and a yearly one takes a "
            f"year. This covers {fmt.span(period.start, period.end)}."
        )
    _tell_year(story, metric, yearly, len(months))
    story.paragraph()
    if weekly:
        _tell_week(story, metric, weekly)
    _tell_hours(story, metric)
    if _WEEKLY & set(study.plan.dimensions) or study.plan.grain == "day" or yearly is None:
        for told in (story.paragraphs, story.tables, story.charts):
            told.reverse()
    if study.split and yearly and adds_over_days(metric) and not metric.bottom:
        _by_member(story, metric, study.split, months)
    story.ask(
        f"Forecast {name(metric)}{story.scope} for next quarter"
        if adds_over_days(metric)
        else None,
        f"What is the trend in {name(metric)}{story.scope}?",
        f"Show {name(metric)}{story.scope} by month",
    )
    return story


def _rhythm(names: list[str], values: Floats, level: Floats, groups: Ints) -> Rhythm:
    def sums(of: Floats) -> Floats:
        return np.bincount(groups, of, len(names)).astype(float)

    typical = divide(sums(values), sums(np.ones(len(values))), np.nan)
    index = divide(sums(values - level), sums(np.abs(level)), np.nan)
    relative = divide(values - level, np.abs(level))
    return Rhythm(names, typical, index - np.nanmean(index), group_effect(relative, groups))


def _by_month(metric: Formula, months: "pd.Series[float]") -> Rhythm | None:
    dates, values = pd.DatetimeIndex(months.index), np.asarray(months, float)
    if dates.month.nunique() < 12 or not values.any():
        return None
    is_total = adds_over_days(metric) and not metric.bottom
    levels = values * 30.4 / dates.days_in_month.to_numpy() if is_total else values
    places = np.arange(len(values))
    slope = seasonal_trend(levels, 12).slope if len(values) >= 18 else 0.0
    level = levels.mean() + slope * (places - places.mean())
    level = np.maximum(level, 0.2 * levels.mean()) if levels.mean() > 0 else level
    groups = dates.month.to_numpy(np.int64) - 1
    found = _rhythm(list(MONTHS), levels, level, groups)
    return Rhythm(
        found.names, np.asarray(months.groupby(groups).mean(), float), found.index, found.z
    )


def _by_weekday(study: Study, metric: Formula, period: Period) -> Rhythm | None:
    if not study.is_daily(metric) or period.days < 21:
        return None
    daily = study.series([metric.ref], period, "day")[metric.ref]
    values = np.asarray(daily, float)
    level = smooth(values, 14)
    known = ~np.isnan(values) & (level != 0)
    if known.sum() < 15:
        return None
    weekdays = pd.DatetimeIndex(daily.index).day_of_week.to_numpy(np.int64)
    return _rhythm(WEEKDAYS, values[known], level[known], weekdays[known])


def _extremes(story: Story, rhythm: Rhythm, most: int, skip: list[str]) -> tuple[str, str]:
    """The strongest and the weakest, each with its distance from the average."""

    def told(places: list[int]) -> str:
        far = [at for at in places[1:most] if abs(rhythm.index[at]) >= NOTABLE]
        clauses: list[str] = []
        for at in [
            places[0],
            *(at for at in far if rhythm.index[at] * rhythm.index[places[0]] > 0),
        ]:
            index, member = float(rhythm.index[at]), rhythm.names[at]
            size = story.figure("Against the average", round(index, 2), "rate", member, change=True)
            clauses.append(
                f"{member} ({size} {'above' if index > 0 else 'below'}{' average' * (not clauses)})"
            )
        return fmt.join(clauses)

    order = [int(at) for at in np.argsort(rhythm.index) if not np.isnan(rhythm.index[at])]
    order = [at for at in order if rhythm.names[at] not in skip]
    return told(order[::-1]), told(order)


def _show(story: Story, metric: Formula, rhythm: Rhythm, column: str, label: str) -> None:
    table = story.table(
        f"{metric.label}{story.scope} by {label.lower()}",
        [
            (column, label, "label"),
            (metric.ref, f"Average {name(metric).removeprefix('average ')}", metric.kind),
            ("index", "Against the average", "rate"),
        ],
        zip(rhythm.names, rhythm.typical, rhythm.index, strict=True),
    )
    story.chart(charts.bar, table, column, metric.ref)


def _tell_year(story: Story, metric: Formula, rhythm: Rhythm | None, months: int) -> None:
    subject = f"{metric.label}{story.scope}"
    if rhythm is None:
        story.say(
            "A yearly pattern takes a full year to see, and this covers "
            f"{story.count(months, 'whole month')}."
        )
        return
    high, low = _extremes(story, rhythm, 3, [])
    if months < 20:
        story.say(
            f"{subject} ran highest in {high}, and lowest in {low}.",
            "That is a single year, so it may be growth or chance as much as season.",
        )
    elif rhythm.is_clear:
        story.say(f"{subject} {is_(metric)} seasonal: highest in {high}, and lowest in {low}.")
    else:
        story.say(
            f"{subject} {is_(metric)} not clearly seasonal: the same months were not strong from "
            f"one year to the next. On average the highest were {high}."
        )
    _show(story, metric, rhythm, "month_of_year", "Month")


def _tell_week(story: Story, metric: Formula, rhythm: Rhythm) -> None:
    closed = [day for day, value in zip(WEEKDAYS, rhythm.typical, strict=True) if value == 0]
    subject = f"{name(metric)}{story.scope}"
    if rhythm.is_clear:
        high, low = _extremes(story, rhythm, 2, closed)
        story.say(
            f"Within the week, {subject} {is_(metric)} highest on {high}, and lowest on {low}."
        )
        story.say(f"There are none at all on {fmt.join(closed)}." if closed else None)
    else:
        story.say(f"No day of the week is reliably higher or lower for {subject}.")
    _show(story, metric, rhythm, "weekday", "Weekday")


def _tell_hours(story: Story, metric: Formula) -> None:
    study = story.study
    sources = study.holders(metric.terms[0].measure)
    if parts_of(metric) not in (["sales"], ["units"], ["orders"]):
        return
    if not all(source.has_hours for source in sources):
        return
    rows = study.frame([metric.ref], story.period, dimensions=["hour"]).df
    hours = np.bincount(rows["hour"].astype(int), rows[metric.ref].fillna(0), 24)
    windows = np.convolve(hours, np.ones(3), "valid")
    start = int(np.argmax(windows))
    if np.count_nonzero(hours) > 3:
        share = story.share("Share in the busiest hours", round(windows[start] / hours.sum(), 2))
        story.say(
            f"The busiest hours are {start:02}:00 to {start + 3:02}:00, with {share} of "
            f"{name(metric)}."
        )


def _by_member(story: Story, metric: Formula, dimension: str, months: "pd.Series[float]") -> None:
    study, ref = story.study, metric.ref
    largest = study.by(dimension, [ref], story.period).nlargest(30, ref)["name"]
    rows = (
        study.only(dimension, *largest)
        .frame([ref], story.period, dimensions=[dimension], grain="month")
        .df
    )
    grid = rows.pivot_table(ref, "period", dimension, "sum").reindex(months.index).fillna(0)
    found = [(str(member), _by_month(metric, grid[member])) for member in grid]
    peaks = [
        (
            member,
            MONTHS[int(np.nanargmax(r.index))],
            float(np.nanmax(r.index)),
            MONTHS[int(np.nanargmin(r.index))],
        )
        for member, r in found
        if r and (r.is_clear or len(months) < 20)
    ]
    peaks.sort(key=lambda row: -row[2])
    nouns = fmt.plural(study.noun(dimension))
    story.table(
        f"The most seasonal {nouns}",
        [
            story.members(dimension),
            ("peak", "Peak", "label"),
            ("index", "Above average", "rate"),
            ("low", "Low", "label"),
        ],
        peaks,
    )
    listed = [
        f"{member} ({story.share('Above average', round(index, 2), member)} above average in "
        f"{peak})"
        for member, peak, index, _ in peaks[:3]
    ]
    told = f"the most seasonal: {fmt.join(listed)}" if listed else "none is clearly seasonal"
    story.paragraphs.insert(0, [f"Among your largest {nouns}, {told}."])
