"""Finds the members behind a metric's change between two periods, and when each one moved."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Period
from insight_agents.executor import spans
from insight_agents.executor.terms import Formula, Recipe, Term
from insight_agents.insights.panels import Reader
from insight_agents.insights.stats.arrays import Floats, Mask, divide
from insight_agents.insights.stats.attribution import (
    LINES,
    SMALLEST_PRICE_MOVE,
    Panel,
    Probe,
    Suspect,
    measure,
    responsible,
)
from insight_agents.insights.stats.decompose import mix_and_rate
from insight_agents.insights.stats.series import episode
from insight_agents.insights.stats.shifts import Shifts, Timeline
from insight_agents.insights.study import Study

HISTORY = 6
"""Earlier periods that show how far members drift in ordinary times."""
PRODUCTS = ("product", "sku", "asin", "product_id")
PRODUCT_LEVELS = (*PRODUCTS, "category", "sub_category", "brand")
REGULAR = 12
"""Dates on which a member must have been seen for a shift in it to be more than an accident."""
SMALLEST_EFFECT = 0.003
CROWDED = 0.01
"""The least part of the whole that a cause must move: in a quiet shop, and among many movers."""
SUMMED = 100
"""The sales that a row of totals is taken to stand for, when it gives no quantity."""
CERTAIN = 15
LESSER = 0.2
"""A further cause must be at least this part of the largest."""
_PRICE = Probe("top", "units", SMALLEST_PRICE_MOVE)
_TESTABLE = ("sum", "lines", "distinct")


@dataclass(frozen=True)
class Culprit:
    dimension: str
    member: str
    amount: float
    """Its part in the change, in the metric's unit."""
    excess: float
    """How much of that is beyond moving with everything else."""
    margin: float
    by_price: bool
    start: date | None
    end: date | None
    """The last day of a shift that was over before the period was."""


class Inquiry:
    def __init__(self, study: Study, metric: Formula, period: Period, baseline: Period) -> None:
        self.study, self.metric, self.period, self.baseline = study, metric, period, baseline
        self.periods = [period, baseline]
        earliest = min(period.start, baseline.start)
        # A month's total shows no noise within itself, so coarse data needs more periods.
        periods = HISTORY if study.is_daily(metric) else 2 * HISTORY
        reach = min(max(periods * period.days, 84), 366) * DAY
        history = (study.row_start(metric, earliest - reach), earliest)
        days = spans.union(*map(spans.of, self.periods), [history])
        self.reader = Reader(study, self._quantities(), days, self.periods)

    @cached_property
    def timeline(self) -> Timeline:
        now = self.reader.within(self.period)
        return Timeline(now, self.reader.within(self.baseline) & ~now)

    @cached_property
    def is_possible(self) -> bool:
        if "top" not in self.reader.quantities:
            return False
        return bool(self.timeline.now.any() and self.timeline.before.any())

    @cached_property
    def panels(self) -> dict[str, Panel]:
        names = self.reader.dimensions if self.is_possible else []
        if any(term.fn == "distinct" for recipe in self.metric.bottom for term in recipe):
            # An order holds several products, so their ratios do not make up the shop's.
            names = [name for name in names if name not in PRODUCT_LEVELS]
        return {name: self.reader.panel(name) for name in names}

    @property
    def varied(self) -> list[str]:
        """The dimensions that the filters leave more than one member of."""
        return [name for name, p in self.panels.items() if p.values["top"].any(axis=1).sum() > 1]

    @cached_property
    def culprits(self) -> list[Culprit]:
        """The largest first."""
        if not self.panels:
            return []
        panels, overlap = list(self.panels.values()), self.reader.overlap
        found = responsible(panels, self._probes(), self.timeline, self._matters, overlap)
        change = self._effects(panels[0])[0].sum()
        # What went against the change is told only if it is sure, which a few days cannot make it.
        bar = 2 if self.period.days >= 7 else np.inf
        # A fall that the seller has noticed counts too, though the total may hide it.
        ways = {np.sign(change), {"up": 1, "down": -1, None: 0}[self.study.plan.premise]} - {0}
        culprits = [
            c for c in map(self._culprit, found) if np.sign(c.excess) in ways or c.margin > bar
        ]
        # Money ranks them, except that a doubtful cause never outranks a certain one.
        sure = min(CERTAIN, 0.3 * max((culprit.margin for culprit in culprits), default=0))
        culprits.sort(key=lambda culprit: (culprit.margin < sure, -abs(culprit.excess)))
        return culprits[:1] + [
            culprit
            for culprit in culprits[1:]
            if abs(culprit.excess) >= max(LESSER * abs(culprits[0].excess), 0.1 * abs(change))
        ]

    def sums(self, panel: Panel, quantity: str) -> tuple[Floats, Floats]:
        """Each member's total in the baseline and in the period."""
        values = panel.values[quantity]
        return values @ self.timeline.before, values @ self.timeline.now

    def mix_and_rate(self, panel: Panel) -> tuple[Floats, Floats]:
        (top0, top1), (bottom0, bottom1) = self.sums(panel, "top"), self.sums(panel, "bottom")
        return mix_and_rate(top0, bottom0, top1, bottom1)

    def _quantities(self) -> dict[str, Recipe]:
        study, metric = self.study, self.metric

        def recipe(formula: Formula) -> Recipe | None:
            return study.recipe(formula.top, within=self.periods)

        top = recipe(metric)
        if not top or any(term.fn not in _TESTABLE for term in metric.terms):
            return {}
        if metric.bottom:
            bottom = study.recipe(metric.bottom, within=self.periods)
            return {"bottom": bottom, "top": top} if bottom else {}
        is_signed = len(top) > 1 or top[0].column == "own_profit"
        wanted = {"sales": recipe(study.metric("sales"))} if is_signed else {}
        wanted["top"] = top
        counted = "sales" if is_signed else top[0].measure
        wanted[LINES] = (Term("lines", counted, counted, SUMMED if study.is_summary else 1),)
        if metric.ref in ("sales", "units"):
            for ref in study.available(("units", "sessions"), *self.periods):
                wanted[ref] = recipe(study.metric(ref))
        return {name: found for name, found in wanted.items() if found}

    def _probes(self) -> list[Probe]:
        have = self.reader.quantities
        if "bottom" in have:
            return [Probe("top", "bottom", SMALLEST_PRICE_MOVE), Probe("bottom")]
        if "sales" in have:
            return [Probe("sales"), Probe(LINES), Probe("top", "sales")]
        probes = [Probe("top"), Probe(LINES)]
        probes += [_PRICE] if self.metric.ref == "sales" and "units" in have else []
        if "sessions" in have and "units" in have:
            probes += [Probe("sessions"), Probe(LINES, "sessions"), Probe("units", "sessions")]
        return probes

    def _effects(self, panel: Panel) -> tuple[Floats, Floats, float]:
        """Each member's part in the change, its excess, and the size of the whole."""
        before, now = self.sums(panel, "top")
        if "bottom" in panel.values:
            mix, rate = self.mix_and_rate(panel)
            weight0, weight1 = self.sums(panel, "bottom")
            others = divide(now.sum() - now, weight1.sum() - weight1)
            others -= divide(before.sum() - before, weight0.sum() - weight0)
            excess = mix + rate - others * divide(weight1, weight1.sum())
            return mix + rate, excess, abs(float(divide(before.sum(), weight0.sum())))
        size0, size1 = self.sums(panel, "sales" if "sales" in panel.values else "top")
        others = divide(size1.sum() - size1, size0.sum() - size0, 1.0)
        whole = (np.abs(before).sum() + np.abs(now).sum()) / 2
        return now - before, now - before * others, float(whole)

    def _matters(self, panel: Panel, probe: Probe, shifts: Shifts) -> Mask:
        amount, excess, whole = self._effects(panel)
        way, change = np.sign(shifts.z), amount.sum()
        # What moved before the baseline began is no cause of this change.
        fresh = (shifts.scores[:, 0] * way > 1.5) & (divide(shifts.sizes[:, 0], shifts.size) > 0.2)
        # A shift over the whole period should show against the baseline nearly as well.
        fresh &= (shifts.contrast != 1) | (shifts.scores[:, 0] * way > 2.2)
        # A member that is seldom seen matters only as a large part of the change.
        seen = (panel.values[probe.bottom or probe.top] != 0).sum(axis=1)
        regular = seen >= min(REGULAR, len(self.timeline.now) / 2)
        fresh &= regular | (np.minimum(divide(amount, change), divide(excess, change)) >= 0.25)
        # Where members come and go all the time, it takes more to be news.
        movers = (fresh & (np.abs(shifts.z) > 4) & (np.abs(shifts.size) > probe.least)).sum()
        least = (CROWDED if movers > 3 else SMALLEST_EFFECT) * whole
        if probe == _PRICE:
            effect = np.abs(shifts.sizes[:, 0]) * self.sums(panel, "top")[1]
            return np.asarray(fresh & (effect >= least / 3) & self._has_prices(panel))
        moved = np.abs(excess) if probe == Probe("bottom") else excess * way
        moved = np.minimum(moved, np.abs(amount)) if "bottom" in panel.values else moved
        return np.asarray(fresh & (moved >= least))

    def _has_prices(self, panel: Panel) -> bool:
        """A group's average price moves with its mix, so it counts only if real prices moved."""
        products = next((self.panels[name] for name in PRODUCTS if name in self.panels), None)
        if panel.dimension not in PRODUCT_LEVELS or products is None or panel.dimension in PRODUCTS:
            return panel.dimension in PRODUCT_LEVELS
        return bool(
            (np.abs(measure(products.values, _PRICE, self.timeline).scores[:, 0]) > 4).sum() > 1
        )

    def _culprit(self, suspect: Suspect) -> Culprit:
        panel = self.panels[suspect.dimension]
        row = panel.members.index(suspect.member)
        amount, excess, _ = self._effects(panel)
        if suspect.probe == _PRICE:  # the price's own effect, where buying more or less hides it
            (sales0, sales1), (units0, units1) = self.sums(panel, "top"), self.sums(panel, "units")
            priced = sales1 - units1 * divide(sales0, units0)
            excess = np.where(np.abs(priced) > np.abs(excess), priced, excess)
        return Culprit(
            suspect.dimension,
            suspect.member,
            float(amount[row]),
            float(excess[row]),
            suspect.margin,
            suspect.probe == _PRICE,
            *self._dates(panel, row, suspect),
        )

    def _dates(self, panel: Panel, row: int, suspect: Suspect) -> tuple[date | None, date | None]:
        probe = suspect.probe if panel.has(suspect.probe) else self._probes()[0]
        top = panel.values[probe.top]
        weight = panel.values[probe.bottom][row] if probe.bottom else top.sum(axis=0)
        kept = (self.timeline.now | self.timeline.before) & (weight > 0)
        found = episode(top[row][kept], weight[kept], float(np.sign(suspect.z)))
        if found is None or not self.study.is_daily(self.metric):
            return None, None
        days = self.reader.dates[kept].date
        first, last = found
        if (days[first] - days[first - 1]).days > 7:
            return None, None
        return days[first], days[last] if last < len(days) - 1 else None
