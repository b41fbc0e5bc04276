"""Forecasts of a daily series: level × weekday × time of year, chosen by backtest."""

from dataclasses import dataclass

import numpy as np

from insight_agents.insights.stats.arrays import Floats, divide
from insight_agents.insights.stats.series import smooth, weekday_factors

HALF_LIVES = (7, 21, 63)
"""Days after which a day counts half as much towards the level."""
YEAR = 364
SHORTEST = 14
SHORTEST_YEAR = YEAR + 7
"""A year, and enough more to compare today's level with last year's."""
TESTED_YEAR = YEAR + 84
COVERAGE = 0.8
ORIGINS = 52


@dataclass(frozen=True)
class Forecast:
    daily: Floats
    low: Floats
    high: Floats
    yearly: bool
    """Whether last year's pattern went into it."""
    misses: Floats
    """Origins by days ahead: past errors, rescaled to today's level; NaN where not yet known."""

    def total(self, first: int, last: int) -> tuple[float, float, float]:
        """The sum over days ahead `first` to `last` (excluded), with its 80% interval."""
        point = float(self.daily[first:last].sum())
        known = (~np.isnan(self.misses)).sum(axis=1)
        # Beyond the reach of the backtests, the longest ones stand in, at the same daily error.
        reach = min(last, int(np.sort(known)[-min(len(known), 8)]))
        start = max(reach - (last - first), 0)
        window = self.misses[known >= reach, start:reach]
        typical = float(np.sqrt(np.mean(window.mean(axis=1) ** 2))) * (last - first)
        # Overlapping backtests are worth fewer than their number, so this is Student's t, roughly.
        width = typical * (1.28 + 2 / len(window)) * (last / reach) ** 0.25
        floor = 0.0 if self.low.min() >= 0 else -np.inf
        return point, max(point - width, floor), point + width


def forecast(history: Floats, horizon: int) -> Forecast:
    """The next `horizon` days after at least `SHORTEST` days of history, which may hold NaN."""
    step = 7 if len(history) >= 70 else 2
    origins = list(range(len(history) - step, SHORTEST // 2 - 1, -step))[:ORIGINS]
    reach = max(horizon, 28)
    padded = np.concatenate([history, np.full(reach, np.nan)])
    actual = np.array([padded[origin : origin + reach] for origin in origins])
    tried = np.array([_candidates(history[:origin], reach) for origin in origins])
    errors = np.nansum(np.abs(tried - actual[:, None, :]), axis=(0, 2))
    # Flat months cannot show the worth of the yearly pattern, so it wins when they are close.
    # Just past the first year no backtest can show it at all, and it is taken on trust.
    favour = 0.97 if len(history) >= TESTED_YEAR else 0.7
    errors[len(HALF_LIVES) :] = favour * errors[len(HALF_LIVES) :] if _has_year(history) else np.inf
    # The mean of the better half is steadier than the single winner of a noisy contest.
    chosen = np.argsort(errors, kind="stable")[: len(HALF_LIVES)]
    daily = _candidates(history, reach)[chosen].mean(axis=0)
    past = tried[:, chosen].mean(axis=1)

    scale, past_scale = _scale(daily, history), _scale(past, history)
    relative = divide(actual - past, past_scale)
    open_days = relative[~np.isnan(actual) & ((past != 0) | (actual != 0))]
    tail = (1 - COVERAGE) / 2
    below, above = np.quantile(open_days, [tail, 1 - tail]) if len(open_days) else (0.0, 0.0)
    scale = np.where(daily != 0, scale, 0)
    low, high = daily + min(below, 0) * scale, daily + max(above, 0) * scale
    if np.nanmin(history) >= 0:
        low = np.maximum(low, 0)
    misses = np.nan_to_num(relative) * _scale(daily, history).mean()
    misses[np.add.outer(origins, np.arange(reach)) >= len(history)] = np.nan
    yearly = bool((chosen >= len(HALF_LIVES)).any())
    return Forecast(daily[:horizon], low[:horizon], high[:horizon], yearly, misses)


def _scale(expected: Floats, history: Floats) -> Floats:
    """What errors are in proportion to: the forecast, but not so as to vanish on a slow day."""
    return np.abs(expected) + 0.25 * float(np.nanmean(np.abs(history[-YEAR:])))


def _candidates(history: Floats, horizon: int) -> Floats:
    """A forecast for each half-life, first without the yearly pattern and then with it."""
    n = len(history)
    week = weekday_factors(history[-182:], start=max(n - 182, 0))[np.arange(n + horizon) % 7]
    recent = slice(max(n - 252, 0), n)
    values = _tamed(history[recent])
    decay = 0.5 ** (np.arange(len(values))[::-1] / np.array(HALF_LIVES)[:, None])
    forecasts = []
    for shape in (week, week * _time_of_year(history, horizon)):
        known = ~np.isnan(values + shape[recent])
        weights = decay[:, known]
        level = divide(weights @ values[known], weights @ shape[recent][known])
        forecasts.append(level[:, None] * shape[n:])
    return np.concatenate(forecasts)


def _tamed(values: Floats) -> Floats:
    """One freak day says little about next month."""
    known = values[~np.isnan(values) & (values != 0)]
    if len(known) < SHORTEST:
        return values
    low, high = np.percentile(known, [10, 90])
    return np.asarray(np.clip(values, min(low - 1.5 * (high - low), 0), high + 1.5 * (high - low)))


def _has_year(history: Floats) -> bool:
    return len(history) >= SHORTEST_YEAR


def _time_of_year(history: Floats, horizon: int) -> Floats:
    """For each past and coming day, how that time of year ran in the years before it.

    NaN where there is no earlier year. Each year is measured from its own average, so that
    growth is left to the level.
    """
    n = len(history)
    if not _has_year(history):
        return np.ones(n + horizon)
    smoothed = smooth(_tamed(history), 14)
    ahead = np.arange(-n, horizon)
    ahead = np.where(ahead < 0, ahead, ahead % YEAR)
    years = []
    for anchor in range(n - YEAR, 0, -YEAR)[:4]:
        around = smoothed[max(anchor - YEAR // 2, 0) : anchor + YEAR // 2]
        around = around[~np.isnan(around)]
        if len(around) and around.min() >= 0 and around.mean() > 0:
            places = anchor + ahead
            years.append(np.where(places >= 0, smoothed[places.clip(0)], np.nan) / around.mean())
    if not years:
        return np.ones(n + horizon)
    counts = (~np.isnan(years)).sum(axis=0)
    # A single year is partly accident, so it is pulled towards no pattern.
    index = (np.nansum(years, axis=0) + 0.3) / (counts + 0.3)
    return np.where((counts > 0) | (ahead >= 0), index, np.nan)
