"""Which way a metric is heading, where it turned, and which members are rising or fading."""

from functools import partial

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Grain, Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.stats.arrays import Floats
from insight_agents.insights.stats.series import seasonal_trend, trend, turning_points
from insight_agents.insights.story import Story, change_kind, growth, heading, is_, name, was
from insight_agents.insights.study import Study, adds_over_days, parts_of, too_thin

FEWEST = 5
SURE = 1.96
_LONGEST = 36
"""Months looked at when the question gives no period."""


def analyse(study: Study) -> Story:
    metric = study.metric()
    loaded = study.loaded(metric)
    start = calendar.shift(calendar.start_of(loaded.end + DAY, "month"), "month", -_LONGEST)
    period = study.period(metric, Period(start=max(loaded.start, start), end=loaded.end))
    grain: Grain = "month" if period.days >= 270 else "week" if period.days >= 49 else "day"
    grains = {source.grain for source in study.holders(metric.terms[0].measure)}
    grain = grain if "day" in grains else "week" if "week" in grains else "month"
    grain = study.plan.grain or grain
    values = study.whole_buckets([metric.ref], period, grain)[metric.ref].dropna()
    if len(values) < FEWEST or not values.any():
        raise too_thin(
            f"A trend takes at least {FEWEST} whole {grain}s of {name(metric)}, and "
            f"{fmt.span(period.start, period.end)} has {np.count_nonzero(values)}."
        )
    first, last = (_bucket(values, at, grain) for at in (0, -1))
    story = Story(study, Period(start=first.start, end=min(last.end, period.end)), metric)
    levels = values.to_numpy(float)
    if grain == "month" and adds_over_days(metric) and not metric.bottom:
        levels = levels * 30.4 / pd.DatetimeIndex(values.index).days_in_month.to_numpy()
    has_years = grain == "month" and len(values) >= 22
    recent, earlier = _halves(story, values, grain, yearly=has_years)
    _direction(story, metric, levels, grain, yearly=has_years)
    _then_and_now(story, metric, recent, earlier)
    _turns(story, metric, values, levels, grain, yearly=has_years)
    table = story.table(
        f"{metric.label}{story.scope} by {grain}",
        [("period", fmt.upper(grain), "time"), heading(metric)],
        values.items(),
        most=None,
    )
    story.chart(charts.line, table, "period", metric.ref)
    _movers(story, metric, recent, earlier)
    story.summary(study.totals([metric.ref], story.period))
    if not has_years and period.days > 120:
        story.notes.append("With under two years in view, some of this may be the season.")
    story.ask(
        f"Forecast {name(metric)}{story.scope} for next month" if adds_over_days(metric) else None,
        f"{fmt.upper(is_(metric))} {name(metric)}{story.scope} seasonal?",
        f"Why did {name(metric)}{story.scope} change?",
    )
    return story


def _bucket(values: "pd.Series[float]", at: int, grain: Grain) -> Period:
    start = values.index[at].date()
    return calendar.whole(start, grain, start.weekday())


def _halves(
    story: Story, values: "pd.Series[float]", grain: Grain, *, yearly: bool
) -> tuple[Period, Period]:
    """The latest stretch, and the one that it is fairly compared with."""
    size = min(len(values) - 12, 12) if yearly else max(len(values) // 3, 2)
    size = 7 if grain == "day" and len(values) >= 14 else size
    recent = Period(start=_bucket(values, -size, grain).start, end=story.period.end)
    if yearly:
        return recent, calendar.year_earlier(recent)
    return recent, Period(start=story.period.start, end=_bucket(values, size - 1, grain).end)


def _direction(
    story: Story, metric: Formula, levels: Floats, grain: Grain, *, yearly: bool
) -> None:
    line = seasonal_trend(levels, 12) if yearly else trend(levels)
    subject, over = f"{metric.label}{story.scope}", calendar.name(story.period)
    if abs(line.z) < SURE or not line.slope:
        shows = "show" if is_(metric) == "are" else "shows"
        story.say(f"{subject} {shows} no steady rise or fall over {over}.")
        return
    step, unit = line.slope * (12 if yearly else 1), "year" if yearly else grain
    label, typical = f"Trend in {name(metric)}", float(levels.mean())
    if metric.kind == "rate" or levels.min() < 0:
        pace = story.figure(label, step, change_kind(metric), change=True)
    else:
        pace = story.figure(label, float(f"{step / typical:.2g}"), "rate", change=True)
    way = "rising" if line.slope > 0 else "falling"
    story.say(f"{subject} {is_(metric)} {way}, by about {pace} a {unit} over {over}.")


def _then_and_now(story: Story, metric: Formula, recent: Period, earlier: Period) -> None:
    study = story.study
    now, then = (study.totals([metric.ref], p).get(metric.ref) for p in (recent, earlier))
    if now is not None and then is not None:
        story.say(
            f"For {calendar.name(recent)}, {name(metric)} {was(metric)} "
            f"{story.value(metric, now, when=recent)}, "
            f"{story.moved(metric, now, then, recent, earlier)} on "
            f"{calendar.name(earlier)} ({story.value(metric, then, when=earlier)})."
        )


def _turns(
    story: Story,
    metric: Formula,
    values: "pd.Series[float]",
    levels: Floats,
    grain: Grain,
    *,
    yearly: bool,
) -> None:
    def at(place: int) -> str:
        bucket = _bucket(values, place, grain)
        figure = story.value(metric, values.iloc[place], when=bucket)
        return f"{fmt.bucket(bucket.start, grain)} ({figure})"

    has_turned = not yearly and grain != "day"
    if yearly:
        latest = Period(start=_bucket(values, -3, grain).start, end=story.period.end)
        periods = (latest, calendar.year_earlier(latest))
        now, then = (story.study.totals([metric.ref], p).get(metric.ref) for p in periods)
        if now is not None and then is not None:
            moved = story.moved(metric, now, then, *periods)
            story.say(f"Most recently, {calendar.name(latest)} was {moved} on a year earlier.")
            # A turn that comes every year is only the season.
            has_turned = (
                abs(now - then) > 0.15 * abs(then) and abs(seasonal_trend(levels, 12).z) < SURE
            )
    if has_turned and (turns := turning_points(levels)):
        way = "up from a low" if levels[-1] > levels[turns[-1]] else "down from a peak"
        story.say(f"The latest turn was {way} {'on' if grain == 'day' else 'in'} {at(turns[-1])}.")
        return
    high, low = int(np.argmax(values)), int(np.argmin(values))
    if high != low:
        story.say(f"The high was {at(high)} and the low was {at(low)}.")


def _movers(story: Story, metric: Formula, recent: Period, earlier: Period) -> None:
    study, ref = story.study, metric.ref
    fixed = {getattr(item, "dimension", None) for item in study.plan.filters}
    choices = [study.split] if study.split else ["category", study.product]
    usable = (d for d in choices if d not in fixed and study.has(ref, d, within=[recent, earlier]))
    dimension = next(usable, None)
    if dimension is None or (metric.bottom and not study.split):
        return
    size = parts_of(metric)[-1]
    counted = ref in ("sales", "units") and study.has("order_items", dimension)
    size = "order_items" if counted else size
    rows = study.versus(dimension, list(dict.fromkeys([ref, size])), recent, earlier)
    old = f"{ref}_previous"
    if metric.bottom:  # the rate of a sliver of the business swings without meaning
        rows = rows[rows[size] >= 0.01 * rows[size].sum()]
    rows = rows.assign(move=rows[ref] - rows[old]).sort_values("move", ascending=False)
    if counted and len(rows) > 30:  # in a long list, the extremes are otherwise single bulk orders
        rows = rows[rows["move"] * (rows[size] - rows[f"{size}_previous"]) > 0]
    rising, fading = rows[rows["move"] > 0].head(5), rows[rows["move"] < 0].tail(5)
    story.table(
        f"Rising and fading {fmt.plural(study.noun(dimension))}",
        [
            story.members(dimension),
            (old, calendar.name(earlier), metric.kind),
            (ref, calendar.name(recent), metric.kind),
            (f"{ref}_change", "Change", change_kind(metric)),
            (f"{ref}_growth", "Growth", "rate"),
        ],
        [
            (member, before, now, move, None if metric.kind == "rate" else growth(now, before))
            for member, before, now, move in pd.concat([rising, fading])[
                ["name", old, ref, "move"]
            ].values
        ],
    )
    label, kind = f"Change in {name(metric)}", change_kind(metric)
    told = partial(story.figure, label, kind=kind, when=recent, change=True, against=earlier)
    story.paragraph()
    for word, way, found in (("Rising", "up", rising), ("Fading", "down", fading.iloc[::-1])):
        listed = [
            f"{member} ({way} {told(move, subject=member)})"
            for member, move in found[["name", "move"]].values[: 3 if study.split else 2]
        ]
        story.say(f"{word} most: {fmt.join(listed)}." if listed else None)
    if study.split:
        story.paragraphs.reverse()
