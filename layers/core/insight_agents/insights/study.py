"""One plan's scope, and the figures that analyses ask for within it.

Everything is read through the executor, so a metric means here what it means in any other answer.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.catalogue import Catalogue, Source
from insight_agents.domain.metrics import METRICS
from insight_agents.domain.plan import TIME, Filter, Grain, MemberFilter, NumberFilter, Period, Plan
from insight_agents.executor import fields, spans, terms
from insight_agents.executor.declined import Declined
from insight_agents.executor.frames import Frame, frame
from insight_agents.executor.lines import Lines, lines
from insight_agents.executor.probe import Warehouse
from insight_agents.executor.terms import Formula, Recipe, Side
from insight_agents.generator import format as fmt
from insight_agents.ports.objects import Objects

Totals = dict[str, float]
"""By metric. One that has no value in the period is absent."""
SLACK = 3
"""Days at the edge of a period that a small shop may simply have had no order on."""


@dataclass
class Trail:
    """What was read, for the answer's trace."""

    frames: list[Frame] = field(default_factory=list)
    lines: list[Lines] = field(default_factory=list)
    formulas: dict[str, Formula] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    plan: Plan
    warehouse: Warehouse
    today: date
    objects: Objects
    currency: str | None
    trail: Trail = field(default_factory=Trail)

    @property
    def catalogue(self) -> Catalogue:
        return self.warehouse.catalogue

    def filtered(self, filters: list[Filter]) -> "Study":
        return replace(self, plan=self.plan.model_copy(update={"filters": filters}))

    def whole_shop(self) -> "Study":
        """Without the filters, but in the same currency."""
        kept = [f for f in self.plan.filters if getattr(f, "dimension", None) == fields.CURRENCY]
        return self.filtered(kept)

    @property
    def is_filtered(self) -> bool:
        return len(self.whole_shop().plan.filters) < len(self.plan.filters)

    def only(self, dimension: str, *members: str) -> "Study":
        kept = MemberFilter(dimension=dimension, members=list(members))
        return self.filtered([*self.plan.filters, kept])

    def in_one_currency(self) -> tuple["Study", list[str]]:
        """Amounts in different currencies are never added, so the busiest one is kept."""
        codes = sorted({code for source in self.catalogue.sources for code in source.currencies})
        for item in self.plan.filters:
            if isinstance(item, MemberFilter) and item.dimension == fields.CURRENCY:
                named = {member.upper() for member in item.members}
                codes = [code for code in codes if (code in named) != item.exclude]
        if len(codes) > 1 and self.has("sales"):
            rows = self.lines(self.loaded(self.metric("sales")), []).run(
                "SELECT currency FROM lines WHERE currency IS NOT NULL "
                "GROUP BY currency ORDER BY count(*) DESC, currency"
            )
            codes = [row[0] for row in rows.fetchall()] or codes
            if len(codes) == 1:
                return replace(self, currency=codes[0]), []
        if len(codes) < 2:
            return replace(self, currency=next(iter(codes), None)), []
        main, *others = codes
        note = f"This covers {main} only; ask again for {fmt.join(others, 'or')} to see the rest."
        return replace(self.only(fields.CURRENCY, main), currency=main), [note]

    def metric(self, ref: str | None = None) -> Formula:
        """By default the one that was asked about, or else sales."""
        ref, known = ref or (self.plan.metrics or ["sales"])[0], self.trail.formulas
        if ref not in known:
            known[ref] = terms.formula(ref, self.plan, self.catalogue)
        return known[ref]

    def label(self, dimension: str) -> str:
        return fields.label(dimension, self.plan, self.catalogue)

    def noun(self, dimension: str) -> str:
        return "customer" if dimension == self.customer else fmt.lower(self.label(dimension))

    @property
    def customer(self) -> str:
        return terms.customer_dimension(self.catalogue)

    @property
    def product(self) -> str:
        return next(filter(self.catalogue.dimension, ("product", "sku", "asin")), "product")

    @property
    def split(self) -> str | None:
        """The dimension that the question asks about, if it names one."""
        return next(filter(self.catalogue.dimension, self.plan.dimensions), None)

    # What is loaded

    def holders(self, measure: str, *columns: str) -> list[Source]:
        """The sources that have a measure together with these columns and the filters' own."""
        used = [f.column if isinstance(f, NumberFilter) else f.dimension for f in self.plan.filters]
        needed = {measure, *columns}.union(*(fields.stored_columns(n, self.plan) for n in used))
        return [
            source
            for source in self.catalogue.sources
            if needed <= {*source.measures, *source.dimensions, *source.dates, "date", "hour"}
        ]

    def recipe(self, side: Side, *columns: str, within: Sequence[Period] = ()) -> Recipe | None:
        """The first way to work out a quantity that reaches most of each period."""

        def reaches(term: terms.Term) -> bool:
            sources = self.holders(term.measure, term.column, *columns)
            days = spans.union(*(source.covered for source in sources))
            return bool(days) and all(
                spans.count(spans.shared(days, spans.of(period))) >= 0.7 * period.days
                for period in within
            )

        for recipe in side:
            if all(reaches(term) for term in recipe if not term.optional):
                return tuple(filter(reaches, recipe))
        return None

    def has(self, ref: str, *columns: str, within: Sequence[Period] = ()) -> bool:
        try:
            metric = self.metric(ref)
        except Declined:
            return False
        sides = filter(None, (metric.top, metric.bottom))
        return all(self.recipe(side, *columns, within=within) for side in sides)

    def available(self, refs: Iterable[str], *within: Period) -> list[str]:
        """Those that these periods have, leaving out order items that only stand in for orders."""
        counted = bool(self.recipe(((terms.Term("distinct", "order", "sales"),),), within=within))
        unknown = ["orders", "aov"] * (not counted) + ["units", "asp"] * self.is_summary
        return [r for r in dict.fromkeys(refs) if r not in unknown and self.has(r, within=within)]

    @cached_property
    def is_summary(self) -> bool:
        """Whether sales are weekly or monthly totals with no quantity: each row is one "unit"."""
        shop = self.whole_shop()
        if not shop.has("units") or shop.is_daily(units := self.metric("units")):
            return False
        read = shop.lines(shop.loaded(units), [], "units")
        return bool(read.run("SELECT bool_and(units = 1) FROM lines").fetchall()[0][0])

    def require(self, dimension: str) -> str:
        if not self.catalogue.dimension(dimension):
            raise terms.missing_dimension(dimension, self.plan, self.catalogue)
        return dimension

    def is_daily(self, metric: Formula) -> bool:
        return any(s.grain == "day" for s in self.holders(metric.terms[0].measure))

    # Periods

    def loaded(self, metric: Formula) -> Period:
        """From the first to the last day, up to today, on which a metric can be worked out."""
        edges = []
        for side in filter(None, (metric.top, metric.bottom)):
            for term in self.recipe(side) or side[0]:
                sources = self.holders(term.measure)
                days = spans.union(*(source.covered for source in sources))
                edge = (days[0][0], days[-1][1]) if days else self.catalogue.span(term.measure)
                edges += [edge] if edge and not term.optional else []
        start, end = max(e[0] for e in edges), min(self.today, *(e[1] for e in edges))
        if end < start:
            name = fmt.lower(metric.label)
            raise Declined("no_data", f"No day up to {fmt.day(self.today)} has data for {name}.")
        return Period(start=start, end=end)

    def latest(self, metric: Formula, grain: Grain) -> Period | None:
        """The latest whole week, month or longer unit that is loaded."""
        loaded, week_start = self.loaded(metric), self.catalogue.settings.week_start
        slack = DAY * (0 if grain in ("day", "week") else SLACK)
        after = calendar.start_of(
            min(loaded.end + DAY + min(slack, 2 * DAY), self.today), grain, week_start
        )
        whole = calendar.whole(after - DAY, grain, week_start)
        return whole if whole.start + slack >= loaded.start else None

    def period(self, metric: Formula, default: Period | None = None) -> Period:
        """The one asked for, or the default, or the latest whole month; cut at the last day."""
        loaded = self.loaded(metric)
        period = self.plan.period or default or self.latest(metric, "month") or loaded
        if period.start > loaded.end or period.end < loaded.start:
            asked, have = calendar.name(period), fmt.span(loaded.start, loaded.end)
            name = fmt.lower(metric.label)
            raise Declined("no_data", f"No {name} data is loaded for {asked}. It covers {have}.")
        if period.start + SLACK * DAY < loaded.start:
            period = Period(start=loaded.start, end=period.end)
        return period.model_copy(update={"end": min(period.end, loaded.end)})

    def recent(self, metric: Formula, days: int) -> Period:
        """The latest days that are loaded, or as many as there are."""
        loaded = self.loaded(metric)
        start = self.row_start(metric, loaded.end - (days - 1) * DAY)
        return Period(start=max(loaded.start, start), end=loaded.end)

    def row_start(self, metric: Formula, day: date) -> date:
        """Where to begin so as to take in this day: monthly figures cannot be cut."""
        sources = self.holders(metric.terms[0].measure)
        monthly = (span for s in sources if s.grain == "month" for span in s.covered)
        return day.replace(day=1) if any(first <= day <= last for first, last in monthly) else day

    def days_holding(self, lines: int) -> int:
        """Roughly how many days hold this many lines, to bound the work on a very large shop."""
        rows = max(source.rows for source in self.catalogue.sources)
        return lines * self.loaded(self.metric("sales")).days // max(rows, 1)

    def baseline(self, metric: Formula, period: Period, other: Period | None) -> Period | None:
        """As much of another period as has passed of this one, or None if it is not loaded."""
        loaded = self.loaded(metric)
        _, other = calendar.align(period, other or calendar.previous(period), loaded.end)
        slack = min(SLACK, other.days // 8) * DAY
        if other.start + slack < loaded.start or other.start > loaded.end:
            return None
        other = other.model_copy(update={"end": min(other.end, loaded.end)})
        return other if self.has(metric.ref, within=[other]) else None

    # Figures

    def frame(self, metrics: Sequence[str], period: Period, **parts: Any) -> Frame:
        found = frame(self._plan(period, metrics=metrics, **parts), self.warehouse, self.today)
        self.trail.frames.append(found)
        return found

    def lines(self, period: Period, columns: Sequence[str], *measures: str) -> Lines:
        """For SQL of our own, on `sales` unless other measures are named."""
        plan = self._plan(period)
        found = lines(plan, self.warehouse, self.today, columns, measures or ("sales",))
        self.trail.lines.append(found)
        return found

    def totals(self, metrics: Sequence[str], period: Period) -> Totals:
        found = self.frame(metrics, period)
        values = {name: found.total(name) for name in metrics}
        return {name: v for name, v in values.items() if v is not None and math.isfinite(v)}

    def by(self, dimension: str, metrics: Sequence[str], period: Period) -> pd.DataFrame:
        """A row for each member, indexed by its key, with its `name`."""
        rows = self.frame(metrics, period, dimensions=[dimension]).df
        return rows.set_index(f"{dimension}_key").rename(columns={dimension: "name"})

    def versus(
        self, dimension: str, metrics: Sequence[str], period: Period, baseline: Period
    ) -> pd.DataFrame:
        """Like `by`, with each metric's value in the baseline as `<metric>_previous`."""
        rows = self.frame(metrics, period, dimensions=[dimension], compare=_plain(baseline)).df
        return rows.set_index(f"{dimension}_key").rename(columns={dimension: "name"})

    def series(self, metrics: Sequence[str], period: Period, grain: Grain) -> pd.DataFrame:
        """Indexed by each bucket's first day. Daily rows include gaps, as NaN."""
        found = self.frame(metrics, period, grain=grain)
        rows = found.df.set_index(TIME)[list(metrics)].astype(float)
        if grain == "day":
            return rows.reindex(pd.date_range(period.start, period.end))
        return rows

    def whole_buckets(self, metrics: Sequence[str], period: Period, grain: Grain) -> pd.DataFrame:
        """Like `series`, without the weeks or months that are only partly there."""
        found = self.frame(metrics, period, grain=grain)
        rows = found.df.set_index(TIME)[list(metrics)].astype(float)
        days = spans.union(*(source.covered for source in self.catalogue.sources))
        days = spans.shared(spans.shared(days, spans.of(period)), ((date.min, self.today - DAY),))

        def is_whole(start: date) -> bool:
            if start.isoformat() not in found.result.partial:
                return calendar.end_of(start, grain, start.weekday()) < self.today
            missing = spans.without(spans.of(calendar.whole(start, grain, start.weekday())), days)
            return grain not in ("day", "week") and 0 < spans.count(missing) <= SLACK

        return rows[[is_whole(start.date()) for start in rows.index]]

    def _plan(self, period: Period, **parts: Any) -> Plan:
        plan = self.plan
        return Plan(period=_plain(period), filters=plan.filters, derived=plan.derived, **parts)


def _plain(period: Period) -> Period:
    """Without its unit, so that the executor takes the dates as they are."""
    return Period(start=period.start, end=period.end)


def parts_of(metric: Formula) -> list[str]:
    """A ratio's two sides as metrics of their own, or else the metric itself."""
    if not metric.bottom:
        return [metric.ref]
    refs = []
    for side in (metric.top, metric.bottom):
        term = side[0][0]
        named = {"own_profit": "profit", "order": "orders"}.get(term.column)
        if named or len(side[0]) > 1:
            refs.append(named or "profit")
        elif term.fn == "lines":
            refs.append("order_items")
        else:
            refs.append(f"{'sum' if term.fn == 'sum' else 'count'}:{term.column}")
    return [ref.removeprefix("sum:") if ref[4:] in METRICS else ref for ref in refs]


def adds_over_days(metric: Formula) -> bool:
    """Whether a period's figure comes from adding up days. An order falls on one day only."""
    return all(t.fn in ("sum", "lines") or t.column == "order" for t in metric.terms)


def too_thin(reason: str) -> Declined:
    return Declined("no_data", reason)
