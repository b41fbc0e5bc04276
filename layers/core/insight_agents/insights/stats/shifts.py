"""Whether a member moved more than the broad change and its own noise explain.

Arrays are members by dates. Noise is measured, not assumed: from day to day within stretches of
time, and from one earlier period to the next, which is how far members drift in ordinary times.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from insight_agents.insights.stats.arrays import Floats, Ints, Mask, divide, normal_score, rarity

PIECES = 6
"""The period is cut into this many, to find a shift that held for only part of it."""
FEW_DATES = 8
_WINDOW = 7
SMALLEST_RATE_NOISE = 0.008
"""A fixed price has no noise at all, and would make a rounding difference look certain."""


@dataclass(frozen=True)
class Timeline:
    """What each date is: in the period, in the baseline, or else earlier history."""

    now: Mask
    before: Mask

    @cached_property
    def blocks(self) -> list[Ints]:
        """The dates outside the period, in runs as long as it, oldest first."""
        past = np.flatnonzero(~self.now)
        size = max(min(int(self.now.sum()), int(self.before.sum())), 1)
        count = min(round(len(past) / size), 12)
        return np.array_split(past[-count * size :], count) if count else []

    @cached_property
    def stretches(self) -> Floats:
        """Groups of dates, each short enough for a member's level to be steady within it."""
        past, now = np.flatnonzero(~self.now), np.flatnonzero(self.now)
        groups = np.array_split(past, max(round(len(past) / 30), 1))
        return self._rows(groups + np.array_split(now, min(max(len(now) // 7, 1), 4)))

    @cached_property
    def contrasts(self) -> tuple[Floats, Floats, Floats]:
        """The dates to test, those to test them against, and each test's share of the risk."""
        now, past = np.flatnonzero(self.now), np.flatnonzero(~self.now)
        tests = [(now, np.flatnonzero(self.before), 0.2), (now, past, 0.4)]
        if len(now) >= PIECES:
            edges = np.linspace(0, len(now), PIECES + 1).round().astype(int)
            for first, last in combinations(edges, 2):
                if last - first < len(now):
                    others = np.concatenate([past, now[:first]])
                    tests.append((now[first:last], others, 0.06 if last == len(now) else 0.007))
        tested, against, shares = zip(*tests, strict=True)
        return self._rows(list(tested)), self._rows(list(against)), np.array(shares) / sum(shares)

    @cached_property
    def rehearsals(self) -> tuple[Floats, Floats]:
        """The same test on earlier periods: each against the one before, and against all before."""
        later = self.blocks[1:]
        previous = [earlier for earlier, _ in pairwise(self.blocks)]
        all_before = [np.concatenate(self.blocks[: n + 1]) for n in range(len(later))]
        return self._rows(later + later), self._rows(previous + all_before)

    def _rows(self, groups: list[Ints]) -> Floats:
        rows = np.zeros((len(groups), len(self.now)))
        for row, group in zip(rows, groups, strict=True):
            row[group] = 1
        return rows


@dataclass(frozen=True)
class Shifts:
    """For each member, its strongest contrast."""

    z: Floats
    evidence: Floats
    """Minus the logarithm of the p-value, after paying for the choice of contrast."""
    size: Floats
    """How far it moved against the others, as a fraction of its own level."""
    contrast: Ints
    scores: Floats
    sizes: Floats
    """`z` and `size` for every contrast."""


Test = Callable[[Floats, Floats], tuple[Floats, Floats]]


def share_shifts(values: Floats, total: Floats, timeline: Timeline, lump: Floats) -> Shifts:
    """Tests each member's share of a total that cannot be negative.

    The statistic is the quasi-binomial deviance: Adtributor's surprise (the Jensen-Shannon
    divergence of the two shares) in units of the member's noise. `lump` is the size of one sale,
    which stands in for the noise where there are too few dates to measure it.
    """
    values = np.maximum(values, 0)
    total = np.maximum(total, values.max(axis=0, initial=0))
    stretches = timeline.stretches
    share = _levels(values, np.broadcast_to(total, values.shape), timeline)
    noise, freedom = _noise(values - share * total, share * (1 - share) * total, total, timeline)
    if np.count_nonzero(total) - len(stretches) < FEW_DATES:
        noise, freedom = np.maximum(noise, 2 * lump), np.full(len(values), 30.0)
    # Perfectly regular figures still differ by rounding.
    noise = np.maximum(noise, 1e-4 * values.mean(axis=1))

    def test(tested: Floats, against: Floats) -> tuple[Floats, Floats]:
        a, b, n, m = values @ tested.T, values @ against.T, tested @ total, against @ total
        pooled = divide(a + b, n + m)
        deviance = 2 * (_divergence(a, n, pooled) + _divergence(b, m, pooled))
        t = np.sign(a * m - b * n) * np.sqrt(divide(np.maximum(deviance, 0), noise[:, None]))
        return t, divide(a * (m - b), b * (n - a), otherwise=2.0) - 1

    return _strongest(test, freedom, timeline)


def rate_shifts(top: Floats, bottom: Floats, timeline: Timeline) -> Shifts:
    """Tests each member's own ratio, such as a price, after taking out how the others' moved."""
    usual = divide(top.sum(axis=1), bottom.sum(axis=1))[:, None]
    # Prices and conversion move in proportion; margins, which may be negative, move in points.
    scale = usual if (top >= 0).all() else np.ones_like(usual)
    off, weight = top - usual * bottom, scale * bottom
    broad = divide(off.sum(axis=0) - off, weight.sum(axis=0) - weight)
    own = top - weight * broad
    stretches = timeline.stretches
    level = _levels(own, bottom, timeline)
    noise, freedom = _noise(own - level * bottom, bottom, bottom, timeline)
    if len(timeline.now) - len(stretches) < FEW_DATES:
        noise, freedom = np.maximum(noise, usual[:, 0] ** 2 + np.abs(usual[:, 0])), freedom + 30

    # The floor is known exactly, so the more of the variance it is, the surer (Satterthwaite).
    measured = divide(noise, bottom @ timeline.now)
    floor = (SMALLEST_RATE_NOISE * usual) ** 2
    freedom = (
        np.maximum(freedom, 1) * (1 + np.minimum(divide(floor[:, 0], measured, 30.0), 30)) ** 2
    )

    def test(tested: Floats, against: Floats) -> tuple[Floats, Floats]:
        n, m = bottom @ tested.T, bottom @ against.T
        moved = divide(own @ tested.T, n) - divide(own @ against.T, m)
        unadjusted = divide(top @ tested.T, n) - divide(top @ against.T, m)
        # A member whose ratio stood still has not moved because the others did.
        moved = np.clip(moved, np.minimum(unadjusted, 0), np.maximum(unadjusted, 0))
        moved = np.where((n > 0) & (m > 0), moved, 0)
        variance = noise[:, None] * divide(n + m, n * m) + floor
        size = divide(moved, np.abs(usual))
        # Chance reaches further up than down, since a few large orders are enough.
        variance *= 1 + np.clip(size, 0, 3) / 2
        return divide(moved, np.sqrt(np.abs(variance))), size

    return _strongest(test, freedom, timeline)


def _levels(top: Floats, bottom: Floats, timeline: Timeline) -> Floats:
    """Each member's ratio by date: its stretch's, or a running median if that fits far better.

    The median follows a step and ignores a spike. Without it, a stock-out or the very shift that is
    being looked for would be counted as noise.
    """
    stretches = timeline.stretches
    steady = divide(top @ stretches.T, bottom @ stretches.T) @ stretches
    if top.shape[1] < 4 * _WINDOW:
        return steady
    padded = np.pad(divide(top, bottom, np.nan), ((0, 0), (_WINDOW // 2,) * 2), "reflect")
    windows = np.sort(sliding_window_view(padded, _WINDOW, axis=1))
    known = (~np.isnan(windows)).sum(axis=2, keepdims=True)
    median = np.take_along_axis(windows, known // 2, axis=2)[:, :, 0]
    median = np.where(known[:, :, 0] > _WINDOW // 2, median, steady)
    errors = [((top - level * bottom) ** 2).sum(axis=1) for level in (median, steady)]
    return np.where((errors[0] < 0.6 * errors[1])[:, None], median, steady)


def _divergence(part: Floats, whole: Floats, share: Floats) -> Floats:
    def term(seen: Floats, expected: Floats) -> Floats:
        return seen * np.log(np.maximum(divide(seen, expected, otherwise=1.0), 1e-300))

    return term(part, whole * share) + term(np.maximum(whole - part, 0), whole * (1 - share))


def _noise(
    residuals: Floats, exposure: Floats, active: Floats, timeline: Timeline
) -> tuple[Floats, Floats]:
    """Variance for each unit of exposure, and its degrees of freedom.

    These come from the residuals' kurtosis, so a variance that rests on one huge order is
    trusted as little as one from two observations.
    """
    seen = np.broadcast_to(active != 0, residuals.shape)
    dates = seen.sum(axis=1)
    spare = np.maximum(dates - ((seen @ timeline.stretches.T) > 0).sum(axis=1), 0)
    squares = residuals**2
    noise = divide(squares.sum(axis=1), exposure.sum(axis=1)) * divide(dates, spare)
    peaked = divide((squares**2).sum(axis=1), squares.sum(axis=1) ** 2) - divide(1, dates)
    return np.abs(noise), np.minimum(divide(3, np.maximum(peaked, 0), np.inf), spare)


def _strongest(test: Test, freedom: Floats, timeline: Timeline) -> Shifts:
    tested, against, shares = timeline.contrasts
    t, sizes = test(tested, against)
    drift = _drift(test(*timeline.rehearsals)[0], t[:, 0])
    scores = normal_score(t / np.sqrt(drift)[:, None], freedom[:, None])
    best = np.argmax(scores**2 + 2 * np.log(shares), axis=1)
    rows = np.arange(len(best))
    z = scores[rows, best]
    evidence = np.array([rarity(score) for score in z]) + np.log(shares[best])
    return Shifts(z, evidence, sizes[rows, best], best, scores, sizes)


def _drift(rehearsed: Floats, present: Floats) -> Floats:
    """How many times more each member varies between periods than daily noise accounts for."""
    if not rehearsed.size:
        # With no history, the ordinary member of a long list shows what ordinary drift is.
        # One large mover pushes all the others the opposite way, so the calmer side counts.
        sides = (present[present > 0], present[present < 0])
        typical = min(np.median(side**2) / 0.455 if len(side) >= 4 else 1.0 for side in sides)
        return np.full(len(present), max(typical, 1.0))
    periods = rehearsed.shape[1] / 2
    squares = rehearsed**2
    moving = squares[squares > 0]
    if not len(moving):
        return np.ones(len(present))
    # One real event in the past must not hide the next.
    ceiling = 12 * max(float(np.median(moving)) / 0.455, 1.0)
    own, pooled = np.minimum(squares, ceiling).mean(axis=1), np.minimum(moving, ceiling).mean()
    # Where members do drift, each one's own record counts for more, and so does the doubt in it.
    drifting = float(np.clip(pooled - 1 - np.sqrt(4 / len(moving)), 0, 1))
    borrowed = 12 - 9 * drifting
    blended = (own * periods + pooled * borrowed) / (periods + borrowed)
    return np.asarray(np.maximum(blended * (1 + 0.3 * drifting), 1.0))
