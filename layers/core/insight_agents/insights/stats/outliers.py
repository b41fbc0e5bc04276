"""Days that are far from what the season and the weekday lead one to expect."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from insight_agents.insights.stats.arrays import Floats, Ints, Mask, divide, normal_score
from insight_agents.insights.stats.series import smooth, weekday_factors

FALSE_ALARMS = 0.015
"""The chance that one call flags anything in steady series, however many it is given."""
FEWEST_DATES = 12
UNCONFIRMED = 2.0
"""How much further out a spike must be when it rests on large orders, not on more of them."""


@dataclass(frozen=True)
class Outlier:
    row: int
    place: int
    value: float
    expected: float


def expectation(values: Floats, *, daily: bool = True) -> Floats:
    """The local level times the weekday's factor, with freak days kept out of both."""
    week = np.ones(len(values))
    if daily:
        known = values[~np.isnan(values)]
        ceiling = 3 * np.percentile(known, 90) if len(known) else 0
        tamed = np.minimum(values, ceiling) if ceiling > 0 else values
        week = weekday_factors(tamed)[np.arange(len(values)) % 7]
    level = divide(values, week, np.nan)
    if np.isnan(level).all():
        return np.zeros(len(values))
    reach = 21 if daily else 6
    rough = smooth(level, reach)
    limit = 2 * np.nanpercentile(np.abs(level - rough), 80)
    for _ in range(2):
        rough = smooth(np.clip(level, rough - limit, rough + limit), reach)
    return np.asarray(np.nan_to_num(rough) * week)


def share_expectation(values: Floats, rows: Ints) -> Floats:
    """For some rows of members by dates: each one's usual share, times what the others did."""
    others = values.sum(axis=0) - values[rows]
    odds = divide(values[rows], others)
    ceiling = 3 * np.percentile(odds, 95, axis=1, keepdims=True)
    tamed = np.where(ceiling > 0, np.minimum(odds, ceiling), odds) * others
    usual = [divide(smooth(a, 28), smooth(b, 28)) for a, b in zip(tamed, others, strict=True)]
    # A member that is most of the whole has too little to be measured against, and is left to it.
    own = values[rows].sum(axis=1) > 2 * others.sum(axis=1)
    return np.where(own[:, None], values[rows], np.array(usual) * others)


def deviations(values: Floats, expected: Floats) -> Floats:
    """Normal deviates for rows of series, each side measured by its own usual reach.

    Rises are on a logarithmic scale and falls on a square-root one, because sales have a long
    upper tail and a floor at zero.
    """
    usable = ~np.isnan(values) & ((expected != 0) | (values != 0))
    values = np.where(usable, values, 0)
    cushion = 0.5 * divide(np.abs(values).sum(axis=1), (values != 0).sum(axis=1))[:, None]
    if values.min(initial=0) < 0:
        gaps = np.arcsinh(divide(values - expected, 4 * cushion))
    else:
        expected = np.maximum(expected, 0)
        rise = np.log(np.maximum(divide(values + cushion, expected + cushion), 1))
        fall = divide(np.sqrt(values) - np.sqrt(expected), np.sqrt(cushion))
        gaps = np.where(values > expected, rise, fall)
    scores = np.zeros_like(gaps)
    for side in (usable & (gaps > 0), usable & (gaps < 0)):
        sizes, count = np.where(side, np.abs(gaps), 0), side.sum(axis=1, keepdims=True)
        typical = divide(sizes.sum(axis=1, keepdims=True), count)
        for _ in range(3):
            capped = np.minimum(sizes, 3 * typical)
            typical = np.sqrt(divide((capped**2).sum(axis=1, keepdims=True), count))
        # Each day pulls its own expectation a little towards itself, hence the 5%.
        t = divide(gaps, np.maximum(1.05 * typical, 0.02))
        scores = np.where(side, normal_score(t, 2 * count), scores)
    return scores


def outliers(
    values: Floats, expected: Floats, within: Mask, counted: Floats | None = None
) -> list[Outlier]:
    """`counted` holds the deviates of the number of lines, where that varies enough to tell."""
    if (~np.isnan(values)).any(axis=0).sum() < FEWEST_DATES or not within.any():
        return []
    bar = -NormalDist().inv_cdf(FALSE_ALARMS / 2 / len(values) / within.sum())
    scores = deviations(values, expected)
    odd = np.abs(scores) > bar
    if counted is not None:
        confirmed = np.isnan(counted) | (counted > 2.5) | (scores > bar + UNCONFIRMED)
        odd &= (scores < 0) | confirmed
        odd |= (np.abs(counted) > bar + 0.5) & (scores * np.sign(counted) > 2.5)
    odd &= within & (np.abs(values - expected) > 0.2 * np.abs(expected))
    return [
        Outlier(int(row), int(place), float(values[row, place]), float(expected[row, place]))
        for row, place in zip(*np.nonzero(odd), strict=True)
    ]


def count_deviations(lines: Floats, expected: Floats) -> Floats:
    """NaN for a series whose lines come like clockwork, as in a report with a row a day."""
    scatter = divide(np.nansum((lines - expected) ** 2, axis=1), expected.sum(axis=1))
    return np.where(scatter[:, None] > 0.3, deviations(lines, expected), np.nan)
