"""The first stage of a query: each group's metrics, beside the totals that they are set against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from insight_agents.augmenter.calendar import end_of
from insight_agents.domain.plan import TIME
from insight_agents.executor import fields, spans
from insight_agents.executor.job import Job
from insight_agents.executor.readings import Read, Reading
from insight_agents.executor.relation import Relation
from insight_agents.executor.scans import Scans, Slot
from insight_agents.executor.spans import Days
from insight_agents.executor.sql import Parameters, clause, literal, literals, on_days, where
from insight_agents.executor.terms import ADDITIVE, COUNTS_MEMBERS

Column = Callable[[Read], str]


@dataclass
class Sheet:
    """The readings of one slot, by metric."""

    slot: Slot
    readings: dict[str, Reading]

    def buckets(self, days: Days) -> list[date]:
        """The plan's time buckets that these days of the slot fall in."""
        job, paired = self.slot.job, self.slot.buckets
        pieces = spans.pieces(days, job.plan.grain or "day", job.selection.week_start)
        if job.selection.has_calendar_filter:
            pieces = (piece for piece in pieces if job.selection.count_days((piece[1],)))
        own = dict.fromkeys(bucket for bucket, _ in pieces)
        return list(own) if paired is None else [paired[b] for b in own if b in paired]


class Figures:
    """Each method adds a column to the stage and gives its name."""

    def __init__(self, job: Job, groups: list[str], buckets: list[date]) -> None:
        self.job = job
        self.groups = groups
        self.buckets = buckets
        self.params = Parameters()
        self.keys = {name: i for i, name in enumerate(groups)}
        self.scans = Scans(self.keys, self.params, named=True)
        self._columns: dict[str, str] = {}
        self._values: dict[tuple[Slot, str], str] = {}
        self._totals: dict[tuple[str, ...], tuple[str, Scans]] = {}
        self._calendars: dict[str, tuple[str, tuple[str, ...]]] = {}

    def key(self, name: str) -> str:
        return f"k{self.keys[name]}"

    def name(self, name: str) -> str:
        """What a group is shown and sorted by."""
        return f"{'n' if fields.has_name(name, self.job.catalogue) else 'k'}{self.keys[name]}"

    def value(self, sheet: Sheet, ref: str) -> str:
        if (sheet.slot, ref) not in self._values:
            self._values[sheet.slot, ref] = self._value(sheet, ref)
        return self._values[sheet.slot, ref]

    def _value(self, sheet: Sheet, ref: str) -> str:
        reading = self._per_day_terms(sheet.readings[ref])
        value = _arithmetic(reading, lambda read: self._own(sheet, read))
        return self._add(
            self._if_covered(self._per_day(value, sheet, ref, self.groups), sheet, ref)
        )

    def total(self, sheet: Sheet, ref: str, by: Sequence[str], own: bool = True) -> str:
        """The metric over all groups that share `by`. Unless `own`, the sheet has other lines."""
        reading = self._per_day_terms(sheet.readings[ref])
        value = _arithmetic(reading, lambda read: self._over(sheet, read, by, own))
        return self._add(self._per_day(value, sheet, ref, by))

    def running(self, sheet: Sheet, ref: str) -> str:
        others = [f"g.{self.key(name)}" for name in self.groups if name != TIME]
        window = f"{clause('PARTITION BY', others)} ORDER BY g.{self.key(TIME)}".strip()
        reading = sheet.readings[ref].with_terms("distinct", "first_seen")
        return self._add(
            _arithmetic(reading, lambda r: f"sum({self._own(sheet, r)}) OVER ({window})")
        )

    def unlisted(self, sheet: Sheet, ref: str, by: Sequence[str], name: str) -> str:
        """The part of an additive metric that is on lines with no member."""
        window = f"FILTER (g.{self.key(name)} IS NULL) OVER ({self._partition(by)})"
        reading = sheet.readings[ref]
        return self._add(
            _arithmetic(reading, lambda r: f"sum({self._own(sheet, r)}) {window}", False)
        )

    def uncosted(self, sheet: Sheet, ref: str, by: Sequence[str]) -> str:
        return self._add(self._over(sheet, sheet.readings[ref].uncosted[0], by, True))

    def pooled(self, sheet: Sheet, ref: str, kept: str) -> str:
        """For the next stage: a rate over the kept rows, as a ratio of their sums."""
        reading = sheet.readings[ref]
        return _arithmetic(
            reading, lambda r: f"sum({self._add(self._own(sheet, r))}) FILTER ({kept})"
        )

    def sql(self, fill: Sequence[str] | None) -> str:
        """`fill` names the groups whose every member gets a row in every time bucket."""
        spine = None
        if fill is not None:
            spine = f"SELECT unnest({literals(self.buckets)}) AS {self.key(TIME)}"
        groups = self.scans.sql(spine, [self.keys[name] for name in fill or ()])
        joins = [(scans.sql(), alias, by) for by, (alias, scans) in self._totals.items()]
        joins += [(sql, alias, by) for sql, (alias, by) in self._calendars.items()]
        joined = ""
        for sql, alias, by in joins:
            same = (f"g.{self.key(n)} IS NOT DISTINCT FROM {alias}.{self.key(n)}" for n in by)
            joined += f"\n  LEFT JOIN ({sql}) {alias} ON {' AND '.join(same) or 'true'}"
        carried = dict.fromkeys(f"g.{c}" for n in self.groups for c in (self.key(n), self.name(n)))
        columns = [*carried, *(f"{sql} AS {name}" for sql, name in self._columns.items())]
        return f"SELECT {', '.join(columns)}\n  FROM ({groups}) g{joined}"

    def _add(self, sql: str) -> str:
        return self._columns.setdefault(sql, f"f{len(self._columns)}")

    def _own(self, sheet: Sheet, read: Read) -> str:
        return f"g.{self.scans.column(sheet.slot, read)}"

    def _partition(self, by: Sequence[str]) -> str:
        return clause("PARTITION BY", [f"g.{self.key(name)}" for name in by]).strip()

    def _over(self, sheet: Sheet, read: Read, by: Sequence[str], own: bool) -> str:
        if own and set(by) == set(self.groups):
            return self._own(sheet, read)
        if own and read.term.fn in ADDITIVE:
            return f"sum({self._own(sheet, read)}) OVER ({self._partition(by)})"
        # A distinct count or a median can't be had from the groups, so the lines are read again.
        fresh = (f"w{len(self._totals)}", Scans({n: self.keys[n] for n in by}, self.params))
        alias, scans = self._totals.setdefault(tuple(by), fresh)
        return f"{alias}.{scans.column(sheet.slot, read)}"

    def _if_covered(self, value: str, sheet: Sheet, ref: str) -> str:
        """A bucket that this metric's own sources do not reach is a gap and not a zero."""
        grain = self.job.plan.grain
        if not grain:
            return value
        covered = sheet.buckets(sheet.readings[ref].days)
        if set(covered) >= set(self.buckets):
            return value
        days = spans.union((bucket, end_of(bucket, grain, bucket.weekday())) for bucket in covered)
        return f"CASE WHEN {on_days(days, 'g.' + self.key(TIME))} THEN {value} END"

    def _per_day_terms(self, reading: Reading) -> Reading:
        """A customer who buys on two days is one of each day's customers."""
        once = all(r.term.column in ("order", "date") for r in reading.top)
        return (
            reading.with_terms("distinct", "daily")
            if self._is_daily(reading) and not once
            else reading
        )

    def _is_daily(self, reading: Reading) -> bool:
        return "per_day" in self.job.plan.transforms and reading.formula.is_flow

    def _per_day(self, value: str, sheet: Sheet, ref: str, by: Sequence[str]) -> str:
        reading, job = sheet.readings[ref], sheet.slot.job
        if not self._is_daily(reading) or not reading.days:
            return value
        dated = [name for name in by if fields.is_of_date(name, job.plan)]
        if not dated:
            return f"({value})::DOUBLE / nullif({job.selection.count_days(reading.days)}, 0)"
        relation, paired = Relation(job, self.params), sheet.slot.buckets
        keys = {name: relation.key(name) for name in dated}
        if TIME in keys and paired is not None:
            keys[TIME] = relation.paired_bucket(paired)
        first, last = literal(reading.days[0][0]), literal(reading.days[-1][1])
        keeps = [keep for keep in job.selection.keeps if fields.is_of_date(keep.field, job.plan)]
        calendar = (
            f"SELECT {', '.join(f'{sql} AS {self.key(n)}' for n, sql in keys.items())}, "
            f"count(*) AS days FROM (SELECT {first} + range::INT AS date "
            f"FROM range({last} - {first} + 1))"
            f"{where([on_days(reading.days), *relation.tests(keeps)])} GROUP BY ALL"
        )
        alias = self._calendars.setdefault(calendar, (f"d{len(self._calendars)}", tuple(dated)))[0]
        return f"({value})::DOUBLE / {alias}.days"


def _arithmetic(reading: Reading, column: Column, needs_costs: bool = True) -> str:
    """A metric from its terms. Money stays a decimal until it is divided."""

    def added(reads: list[Read]) -> str:
        parts = []
        for read in reads:
            fn = read.term.fn
            is_zero = fn in (*ADDITIVE, *COUNTS_MEMBERS) and fn != "level"
            value = f"coalesce({column(read)}, 0)" if is_zero else column(read)
            parts.append(f"{'-' if read.term.sign < 0 else '+'} {value}")
        return " ".join(parts).removeprefix("+ ")

    if not reading.cover:
        return "NULL::DOUBLE"
    value = added(reading.top)
    if reading.formula.bottom:
        pace = f" * {spans.count(reading.pace)}" if reading.pace else ""
        value = f"({value})::DOUBLE{pace} / nullif({added(reading.bottom)}, 0)"
    if needs_costs and reading.uncosted:
        costs = next(read for read in reading.reads if read.term.column == "cogs")
        known = f"{column(costs)} IS NOT NULL OR coalesce({column(reading.uncosted[0])}, 0) = 0"
        value = f"CASE WHEN {known} THEN {value} END"
    return value
