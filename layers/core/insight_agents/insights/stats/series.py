"""What one series does over time: its weekly rhythm, level, direction and breaks."""

from dataclasses import dataclass

import numpy as np

from insight_agents.insights.stats.arrays import Floats, Ints, divide, normal_score, spread

CLEAR = 12
"""The squared deviate from which a run of days is more than the best that chance offers."""


def smooth(values: Floats, reach: int) -> Floats:
    """A triangular moving average over `reach` places each side, which skips NaN."""
    kernel = reach - np.abs(np.arange(1 - reach, reach))
    known = ~np.isnan(values)
    middle = slice(reach - 1, reach - 1 + len(values))
    total = np.convolve(np.where(known, values, 0), kernel)[middle]
    return divide(total, np.convolve(known, kernel)[middle], np.nan)


def weekday_factors(daily: Floats, start: int = 0) -> Floats:
    """Seven factors with a mean of one, by position modulo seven, the first day being `start`.

    Differences that noise could explain are shrunk away; a day that never sells stays at zero.
    """
    level = smooth(daily, 7)
    usable = ~np.isnan(daily) & (level > 0)
    day = ((np.arange(len(daily)) + start) % 7)[usable]
    counts = np.bincount(day, minlength=7)
    if counts.min() < 2 or daily[usable].min() < 0:
        return np.ones(7)
    relative = daily[usable] / level[usable]
    means = np.bincount(day, relative, 7) / counts
    trading = means > 0 if (relative > 0).mean() > 0.5 else np.ones(7, bool)
    if trading.sum() < 2 or not means.any():
        return np.ones(7)
    chance = np.var((relative - means[day])[trading[day]]) / counts.mean()
    kept = max(1 - float(divide(chance, np.var(means[trading], ddof=1), 1.0)), 0)
    centre = means[trading].mean()
    factors = np.where(trading, centre + kept * (means - centre), 0)
    return np.asarray(factors / factors.mean())


def group_effect(values: Floats, groups: Ints) -> float:
    """How sure it is that the groups' means differ: one-way ANOVA's F as a normal deviate."""
    _, index, counts = np.unique(groups, return_inverse=True, return_counts=True)
    between, within = len(counts) - 1, len(values) - len(counts)
    if between < 1 or within < 2:
        return 0.0
    means = np.bincount(index, values) / counts
    explained = counts @ (means - values.mean()) ** 2 / between
    left = ((values - means[index]) ** 2).sum() / within
    root = float(divide(explained, left, 1e9 if explained > 1e-18 else 0.0)) ** (1 / 3)
    a, b = 2 / (9 * between), 2 / (9 * within)  # Paulson's approximation
    return float(((1 - b) * root - (1 - a)) / np.sqrt(b * root**2 + a))


def difference(before: Floats, after: Floats) -> float:
    """The gap between two means as a normal deviate, by Student's test."""
    freedom = len(before) + len(after) - 2
    if freedom < 2 or not len(before) or not len(after):
        return 0.0
    variance = (len(before) * before.var() + len(after) * after.var()) / freedom
    gap = after.mean() - before.mean()
    error = np.sqrt(variance * (1 / len(before) + 1 / len(after)))
    return float(normal_score(divide(gap, max(error, 1e-6 * abs(gap))), freedom))


def episode(
    top: Floats, weight: Floats, way: float, least: float = CLEAR
) -> tuple[int, int] | None:
    """The first and last place of the run in which `top / weight` was higher (`way` 1) or lower.

    None when no run stands out. One that ends early must fit clearly better than one that lasts.
    """
    n = len(top)
    if n < 10:
        return None
    off = top - weight * top.sum() / weight.sum()
    sums, weights = (np.concatenate([[0], np.cumsum(values)]) for values in (off, weight))
    first, stop = np.triu_indices(n + 1, 2)
    first, stop = first[first >= 3], stop[first >= 3]
    inside, moved = weights[stop] - weights[first], sums[stop] - sums[first]
    gains = np.where(moved * way > 0, divide(moved**2, inside * (1 - inside / weights[-1])), 0)
    noise = max(float((off**2 / weight).sum() - gains.max()) / (n - 3), 1e-9 * gains.max())
    best = int(np.argmax(gains - np.where(stop < n, 9 * noise, 0)))
    return (int(first[best]), int(stop[best]) - 1) if gains[best] > least * noise else None


@dataclass(frozen=True)
class Trend:
    slope: float
    z: float


def trend(values: Floats) -> Trend:
    """The Theil-Sen slope, with the Mann-Kendall test of whether there is a direction at all."""
    return seasonal_trend(values, 1)


def seasonal_trend(values: Floats, cycle: int) -> Trend:
    """The same, comparing only places a whole number of cycles apart: May with May."""
    first, second = np.triu_indices(len(values), 1)
    alike = (second - first) % cycle == 0
    rises = (values[second] - values[first])[alike]
    variance = 0.0
    for season in (values[start::cycle] for start in range(cycle)):
        n, ties = len(season), np.unique(season, return_counts=True)[1]
        variance += (n * (n - 1) * (2 * n + 5) - (ties * (ties - 1) * (2 * ties + 5)).sum()) / 18
    slope = float(np.median(rises / (second - first)[alike]))
    return Trend(slope, float(divide(np.sign(rises).sum(), np.sqrt(variance))))


def turning_points(values: Floats) -> list[int]:
    """The peaks and troughs from which the series went on to move well beyond its noise."""
    swing = max(2.5 * spread(np.diff(values)), 0.15 * float(np.abs(values).mean()))
    turns: list[int] = []
    high = low = direction = 0
    for place, value in enumerate(values):
        high = place if value > values[high] else high
        low = place if value < values[low] else low
        if direction >= 0 and values[high] - value > swing:
            turns += [high] if direction else []
            direction, low = -1, place
        elif direction <= 0 and value - values[low] > swing:
            turns += [low] if direction else []
            direction, high = 1, place
    return turns
