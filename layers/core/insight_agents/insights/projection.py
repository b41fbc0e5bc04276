"""A metric's likely value over a period: what is already in, plus a forecast of the rest."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.answer import Figure
from insight_agents.domain.plan import Period
from insight_agents.executor.declined import Declined
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.stats.arrays import divide
from insight_agents.insights.stats.forecasting import (
    COVERAGE,
    SHORTEST,
    SHORTEST_YEAR,
    TESTED_YEAR,
    YEAR,
    Forecast,
    forecast,
)
from insight_agents.insights.story import Story, heading, name, rough
from insight_agents.insights.study import Study, adds_over_days, parts_of, too_thin

FURTHEST = 550
"""Days past the last loaded one."""
_HISTORY = 4 * YEAR + 183


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Projection:
    metric: Formula
    history: pd.DataFrame
    """By day: the metric, or a ratio's two sides."""
    forecasts: list[Forecast]

    @property
    def last(self) -> date:
        last: date = self.history.index[-1].date()
        return last

    def so_far(self, period: Period) -> list[float]:
        return list(self.history[str(period.start) : str(period.end)].sum())

    def over(self, period: Period) -> Estimate:
        first, last = max((period.start - self.last).days - 1, 0), (period.end - self.last).days
        known = self.so_far(period)
        ahead = [f.total(first, last) if last > 0 else (0.0, 0.0, 0.0) for f in self.forecasts]
        if not self.metric.bottom:
            return Estimate(*(known[0] + value for value in ahead[0]))
        top, bottom = (done + coming[0] for done, coming in zip(known, ahead, strict=True))
        value = float(divide(top, bottom))
        width = self._swing(last - first) * float(divide(ahead[1][0], bottom)) if last > 0 else 0
        floor = -np.inf if (self.history.to_numpy() < 0).any() else 0
        return Estimate(value, max(value - width, floor), value + width)

    def _swing(self, days: int) -> float:
        """How far a ratio over this many days has strayed from the weeks before them."""
        days = min(days, len(self.history) // 3)
        top, bottom = self.history.fillna(0).tail(2 * YEAR).to_numpy().T
        sums = pd.DataFrame({"top": top, "bottom": bottom})
        after, before = sums.rolling(days).sum(), sums.rolling(42, 7).sum().shift(days)
        misses = (after["top"] / after["bottom"] - before["top"] / before["bottom"]).abs()
        return float(np.nan_to_num(misses[np.isfinite(misses)].quantile(COVERAGE)))


def last_whole_day(study: Study, metric: Formula) -> date:
    """Today is still going on, and would read as a slow day."""
    return min(study.loaded(metric).end, study.today - DAY)


def project(study: Study, metric: Formula, until: date) -> Projection:
    """Raises Declined when the metric cannot be forecast, or not that far."""
    if not adds_over_days(metric):
        reason = f"I can't forecast {name(metric)}, because it does not add up from day to day."
        raise Declined("unsupported", f"{reason} I can forecast sales, units or orders.")
    loaded, last = study.loaded(metric), last_whole_day(study, metric)
    if (until - last).days > FURTHEST:
        raise too_thin(
            f"The data ends on {fmt.day(last)}, and {fmt.day(until)} is too far beyond that to "
            "forecast. Load newer files, or ask about a nearer period."
        )
    start = max(loaded.start, last - _HISTORY * DAY)
    history = pd.DataFrame()
    if start <= last:
        history = _daily(study, metric, Period(start=start, end=last))
        # The time before a product's first sale says nothing about its demand.
        history = history[history.iloc[:, -1].fillna(0).ne(0).cummax()]
    days = len(history.dropna())
    if days < SHORTEST or (history.iloc[:, -1].fillna(0) != 0).sum() < SHORTEST // 2:
        raise too_thin(
            f"There is too little to forecast from: it takes {SHORTEST} days of history, with "
            f"{name(metric)} on at least {SHORTEST // 2} of them."
        )
    horizon = max((until - last).days, 1)
    forecasts = [forecast(history[column].to_numpy(), horizon) for column in history]
    return Projection(metric, history, forecasts)


def _daily(study: Study, metric: Formula, period: Period) -> pd.DataFrame:
    refs = parts_of(metric)
    if study.is_daily(metric):
        return study.series(refs, period, "day")
    if all(source.grain != "week" for source in study.holders(metric.terms[0].measure)):
        raise too_thin("A forecast needs figures by day or by week. Load a report by date.")
    weeks = study.series(refs, period, "week") / 7
    return weeks.reindex(pd.date_range(period.start, period.end), method="ffill", limit=6)


def tell(story: Story, metric: Formula, estimate: Estimate, subject: str | None = None) -> str:
    """ "about £1,200 (80% range £900 to £1,500)"."""
    value, low, high = (
        story.figure(f"{label} {name(metric)}", rough(figure), metric.kind, subject)
        for label, figure in zip(
            ("Expected", "Lowest likely", "Highest likely"), vars(estimate).values(), strict=True
        )
    )
    return (
        f"about {value} ({story.share('Coverage of the range', COVERAGE)} range: {low} to {high})"
    )


def against(
    story: Story, projection: Projection, estimate: Estimate, *others: Period
) -> str | None:
    """How the estimate compares with earlier periods, where the data holds the whole of them."""
    metric, clauses = projection.metric, []
    first = projection.history.index[0].date()
    for other in {(p.start, p.end): p for p in others}.values():
        if other.start < first or other.end > projection.last:
            continue
        then = projection.over(other).value
        moved = story.moved(
            metric, rough(estimate.value), then, story.period, other, of="expected {}"
        )
        shown = story.value(metric, then, when=other)
        clauses.append(f"{moved} on {calendar.name(other)} ({shown})")
    return f"That would be {fmt.join(clauses)}." if clauses else None


def caveats(story: Story, projection: Projection) -> None:
    if (story.study.today - projection.last).days > 7:
        story.notes.append(f"The data ends on {fmt.day(projection.last)}, so it starts from there.")
    if len(projection.history) < SHORTEST_YEAR:
        story.notes.append(
            "There is too little history to allow for the time of year, so a holiday or a change "
            "of season would put this out."
        )
    elif len(projection.history) < TESTED_YEAR:
        story.notes.append("The time of year is judged from a single year, so treat it with care.")


def chart(story: Story, projection: Projection, period: Period) -> Figure:
    """The recent past, then the forecast inside its band."""
    metric, ahead = projection.metric, projection.forecasts
    past = projection.history.tail(max(56, 2 * period.days)).to_numpy().T
    actual = divide(past[0], past[1], np.nan) if metric.bottom else past[0]
    expected = divide(ahead[0].daily, ahead[1].daily, np.nan) if metric.bottom else ahead[0].daily
    days = pd.date_range(
        projection.last - (len(actual) - 1) * DAY, periods=len(actual) + len(expected)
    )
    blank = np.full(len(actual), np.nan)
    columns = [np.r_[actual, expected * np.nan], np.r_[blank, expected]]
    headings = [heading(metric), ("expected", "Forecast", metric.kind)]
    if not metric.bottom and story.study.is_daily(metric):
        columns += [np.r_[blank, ahead[0].low], np.r_[blank, ahead[0].high]]
        headings += [("low", "Low", metric.kind), ("high", "High", metric.kind)]
    table = story.plotted(
        f"{metric.label}{story.scope} by day, with the forecast",
        [("period", "Day", "time"), *headings],
        zip(days, *columns, strict=True),
    )
    figure = charts.line(table, "period", [column.name for column in table.columns[1:]])
    for edge, fill in zip(figure["data"][2:], ("none", "tonexty"), strict=False):
        edge |= {"mode": "lines", "line": {"width": 0}, "fill": fill, "showlegend": False}
        edge["fillcolor"] = "rgba(120, 120, 120, 0.2)"
    return figure
