"""Which members are responsible for a change, across every dimension at once.

Each member is tested against the broad change, with one budget for false alarms. The strongest is
then widened or narrowed to the level at which things really moved, and the others must still
stand out without its lines.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from insight_agents.insights.stats.arrays import Floats, Mask, divide
from insight_agents.insights.stats.shifts import Shifts, Timeline, rate_shifts, share_shifts

FALSE_ALARMS = 0.05
"""The chance of naming any cause when there is none. Tests overlap, so the true rate is lower."""
SMALLEST_SHARE = 0.004
SMALLEST_MOVE = 0.12
SMALLEST_PRICE_MOVE = 0.03
"""Demand wanders by a few percent for no reason, however sure the figures are. A price does not."""
MOST_SUSPECTS = 10
MOST_CAUSES = 3
LINES = "lines"


@dataclass(frozen=True)
class Probe:
    """One way to have moved: in the share of `top`, or in the ratio of `top` to `bottom`."""

    top: str
    bottom: str | None = None
    least: float = SMALLEST_MOVE


@dataclass(frozen=True)
class Panel:
    """Quantities by member and date. The last row holds every member that is not listed."""

    dimension: str
    members: list[str]
    values: dict[str, Floats]

    def has(self, probe: Probe) -> bool:
        return all(name in self.values for name in (probe.top, probe.bottom or probe.top))


@dataclass(frozen=True)
class Suspect:
    dimension: str
    member: str
    probe: Probe
    contrast: int
    z: float
    margin: float = field(compare=False)
    """Evidence beyond what the budget for false alarms asks: it stands out if this is positive."""
    share: float


@dataclass(frozen=True)
class Overlap:
    """Quantities by date for each combination of suspects that some lines belong to."""

    belongs: Mask
    values: dict[str, Floats]


Matters = Callable[[Panel, Probe, Shifts], Mask]
"""Which members moved the metric itself by enough, and the way that the probe says."""


def responsible(
    panels: Sequence[Panel],
    probes: Sequence[Probe],
    timeline: Timeline,
    matters: Matters,
    overlap: Callable[[Sequence[Suspect]], Overlap],
) -> list[Suspect]:
    """Panels come most specific first. `overlap` is called only when several members stand out."""
    suspects = _shortlist([_suspects(p, probes, timeline, matters, len(panels)) for p in panels])
    if not any(suspect.margin > 0 for suspect in suspects):
        return []
    if len(suspects) == 1:
        return suspects
    jury = _Jury(suspects, overlap(suspects), probes, timeline)
    found: list[Suspect] = []
    while len(found) < MOST_CAUSES and (strongest := jury.strongest(found)):
        found.append(jury.at_the_right_level(strongest, found))
    return found


def measure(values: dict[str, Floats], probe: Probe, timeline: Timeline) -> Shifts:
    top = values[probe.top]
    if probe.bottom:
        bottom = values[probe.bottom]
        return rate_shifts(np.where(bottom.any(axis=0), top, 0), bottom, timeline)
    count = values.get("units", values.get(LINES, top))
    lump = np.maximum(divide(top.sum(axis=1), count.sum(axis=1)), 1)
    return share_shifts(top, top.sum(axis=0), timeline, lump)


def _suspects(
    panel: Panel, probes: Sequence[Probe], timeline: Timeline, matters: Matters, dimensions: int
) -> list[Suspect]:
    usable = [probe for probe in probes if panel.has(probe)]
    best: dict[int, Suspect] = {}
    for probe in usable:
        weight = np.abs(panel.values[probe.bottom or probe.top])
        before, now = weight @ timeline.before, weight @ timeline.now
        if not before.any() or not now.any():
            continue
        share = np.maximum(before / before.sum(), now / now.sum())
        tested = (share >= SMALLEST_SHARE)[:-1]
        if np.count_nonzero(share) < 2 or not tested.any():
            continue
        shifts = measure(panel.values, probe, timeline)
        # Half of the risk is shared equally and half by size: big members are likelier causes.
        # The probes mostly see the same orders, so they count as fewer than they are.
        risk = FALSE_ALARMS / dimensions / len(usable) ** 0.5 * (1 / tested.sum() + share) / 2
        enough = np.abs(shifts.size) >= probe.least
        kept = tested & (enough & (np.abs(shifts.z) > 2.5) & matters(panel, probe, shifts))[:-1]
        for row in map(int, np.flatnonzero(kept)):
            margin = float(shifts.evidence[row] + math.log(risk[row]))
            if row not in best or margin > best[row].margin:
                best[row] = Suspect(
                    panel.dimension,
                    panel.members[row],
                    probe,
                    int(shifts.contrast[row]),
                    float(shifts.z[row]),
                    margin,
                    float(share[row]),
                )
    return _without_mirrors(sorted(best.values(), key=lambda s: -s.margin), panel, timeline)


def _days(timeline: Timeline) -> float:
    return float(timeline.before.sum() / timeline.now.sum())


def _without_mirrors(ranked: list[Suspect], panel: Panel, timeline: Timeline) -> list[Suspect]:
    """One large member's loss of share is the others' gain. Only the one that moved is kept."""
    index = {member: row for row, member in enumerate(panel.members)}

    def mirrors(suspect: Suspect, mover: Suspect) -> bool:
        if (
            suspect.z * mover.z > 0
            or suspect.probe.bottom
            or mover.probe.bottom
            or mover.margin < -2
        ):
            return False
        top = panel.values[suspect.probe.top]
        pair = top[[index[suspect.member], index[mover.member]]]
        rows = np.vstack([pair, top.sum(axis=0) - pair.sum(axis=0)])
        before, now = rows @ timeline.before, rows @ timeline.now
        growth = np.log(np.clip(divide(now, before, 100.0) * _days(timeline), 0.01, 100))
        # The rest shows the broad change. With no rest to speak of, the one that moved more did it.
        if before[2] < 0.03 * before.sum():
            return bool(abs(growth[0]) < abs(growth[1]))
        return bool(
            abs(growth[0] - growth[2]) < 0.4 * abs(growth[1] - growth[2]) and mover.share > 0.1
        )

    return [s for s in ranked if not any(mirrors(s, mover) for mover in ranked[:MOST_SUSPECTS])]


def _shortlist(by_dimension: list[list[Suspect]]) -> list[Suspect]:
    """The best of each dimension, then the strongest of the rest, in the dimensions' order."""
    leaders = [ranked[0] for ranked in by_dimension if ranked]
    others = [s for ranked in by_dimension for s in ranked[1:] if s.margin > 0]
    others.sort(key=lambda suspect: -suspect.margin)
    kept = (sorted(leaders, key=lambda s: -s.margin) + others)[:MOST_SUSPECTS]
    return [suspect for ranked in by_dimension for suspect in ranked if suspect in kept]


class _Jury:
    """Settles which of several overlapping suspects moved, and which only share lines with it."""

    def __init__(
        self, suspects: list[Suspect], overlap: Overlap, probes: Sequence[Probe], timeline: Timeline
    ) -> None:
        self.suspects = suspects
        self.lines = dict(zip(suspects, overlap.belongs.T, strict=True))
        self.values = overlap.values
        self.timeline = timeline
        self.fallback = probes[0]
        self.weight = np.abs(self.values[probes[0].bottom or probes[0].top]).sum(axis=1)

    def strongest(self, found: list[Suspect]) -> Suspect | None:
        ranked = sorted((s for s in self.suspects if s.margin > 0), key=lambda s: -s.margin)
        if not found:
            return ranked[0]
        left = self._left(found)
        for suspect in ranked:
            # A further cause gets a twentieth of the risk, so that it is seldom chance.
            if suspect in found or suspect.margin < 3:
                continue
            lines = self.lines[suspect]
            if self.weight[lines & left].sum() < 0.5 * self.weight[lines].sum():
                continue
            z, _ = self._test(lines & left, left & ~lines, suspect)
            rest = self.weight[left & ~lines].sum() / self.weight[left].sum()
            if rest > 0.2 and z * np.sign(suspect.z) > max(0.7 * abs(suspect.z), 4):
                return suspect
        return None

    def at_the_right_level(self, suspect: Suspect, found: list[Suspect]) -> Suspect:
        """The product rather than its category, unless the rest of the category moved too."""
        left, evidence = self._left(found), suspect
        others = [s for s in self.suspects if s not in found and s.z * suspect.z > 0]
        others.sort(key=lambda s: float(self.weight[self.lines[s]].sum()))
        for outer in others:
            if self._inside(suspect, outer) and self._moved(outer, suspect, evidence, left):
                suspect = outer
        for inner in reversed(others):
            if self._inside(inner, suspect) and not self._moved(suspect, inner, evidence, left):
                suspect = inner
        twins = (s for s in self.suspects if (self.lines[s] == self.lines[suspect]).all())
        return replace(next(twins), margin=evidence.margin)

    def _left(self, found: list[Suspect]) -> Mask:
        left = np.ones(len(self.weight), bool)
        for suspect in found:
            left &= ~self.lines[suspect]
        return left

    def _inside(self, inner: Suspect, outer: Suspect) -> bool:
        a, b = self.lines[inner], self.lines[outer]
        nested = self.weight[a & ~b].sum() <= 0.02 * self.weight[a].sum()
        return bool(nested and self.weight[b].sum() > self.weight[a].sum())

    def _moved(self, outer: Suspect, inner: Suspect, evidence: Suspect, left: Mask) -> bool:
        """Whether the rest of `outer` more likely moved as `inner` did than not at all."""
        outside = left & ~self.lines[outer]
        z, rest = self._test(left & self.lines[outer] & ~self.lines[inner], outside, evidence)
        _, size = self._test(left & self.lines[inner], outside, evidence)
        ratio = rest / size if size else 1.0
        if ratio <= 0:
            return False
        # Far beyond its noise, the rest has moved even if by less.
        return z**2 * (2 * ratio - 1) / (2 * ratio**2) > 0.5 or (abs(z) > 3.5 and ratio > 0.3)

    def _test(self, part: Mask, others: Mask, like: Suspect) -> tuple[float, float]:
        """The deviate and log size of the shift in some lines, tested as this suspect was."""
        rows = np.array([part, others], float)
        values = {name: rows @ value for name, value in self.values.items()}
        probe = like.probe if Panel("", [], values).has(like.probe) else self.fallback
        shifts = measure(values, probe, self.timeline)
        size = max(float(shifts.sizes[0, like.contrast]), -0.9)
        return float(shifts.scores[0, like.contrast]), math.log1p(size)
