"""The SQL for a job's lines: their fields, and the tests that keep them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from insight_agents.domain.catalogue import Source
from insight_agents.domain.plan import TIME, Band, DaysBetween
from insight_agents.executor import fields
from insight_agents.executor.fields import CALENDAR_FIELDS, CURRENCY
from insight_agents.executor.job import Job
from insight_agents.executor.selection import Keep
from insight_agents.executor.sources import Pick
from insight_agents.executor.sql import (
    Parameters,
    any_of,
    literal,
    literals,
    on_days,
    quoted,
    where,
)

NO_CURRENCY = "No currency"


class Relation:
    """Writes fields and filters for one source. Without a source, only those of the calendar."""

    def __init__(self, job: Job, params: Parameters, source: Source | None = None) -> None:
        self.job = job
        self.params = params
        self.source = source

    def select(self, columns: Iterable[str], pick: Pick, measures: Iterable[str]) -> str:
        """The picked rows that pass the filters and carry any of these measures."""
        tests = [on_days(pick.days)]
        if pick.currencies:
            tests.append(self.params.among(CURRENCY, pick.currencies))
        tests.append(any_of(f"{quoted(measure)} IS NOT NULL" for measure in measures))
        tests += self.tests(self.job.selection.keeps)
        return f"SELECT {', '.join(columns)} FROM {quoted(pick.view)}{where(tests)}"

    def tests(self, keeps: Iterable[Keep]) -> Iterator[str]:
        for keep in keeps:
            column = quoted(keep.field)
            match keep.test:
                case "names":
                    test = self.params.among(column, keep.values)
                case "keys":
                    test = self.params.among(self.key(keep.field), keep.values)
                case "contains":
                    test = f"contains(lower({column}), lower({self.params(keep.values[0])}))"
                case operator:
                    test = f"{self.number(keep.field)} {operator} {self.params(keep.values[0])}"
            # A line with no country is not in the country that is left out.
            yield f"({test}) IS NOT TRUE" if keep.exclude else test

    def key(self, name: str) -> str:
        """What tells a field's members apart, and sorts those that have an order."""
        if name == TIME:
            return self.bucket()
        if name == CURRENCY:
            return self._currency()
        if name in CALENDAR_FIELDS:
            return CALENDAR_FIELDS[name].sql
        if isinstance(band := fields.derived(name, self.job.plan), Band):
            return band_key(band, self.number(band.column), self.params)
        dimension = self.job.catalogue.dimension(name)
        if dimension is None or band:
            return self.number(name)
        key = quoted(dimension.key or name)
        if self.source and name == "order" and fields.has_name(name, self.job.catalogue):
            return f"({self.params(self.source.platform + ' ')} || {key})"
        return key

    def number(self, name: str) -> str:
        days = fields.derived(name, self.job.plan)
        if isinstance(days, DaysBetween):
            return f"({quoted(days.end)} - {quoted(days.start)})"
        return "day(date)" if name == "day_of_month" else quoted(fields.stored_name(name))

    def bucket(self) -> str:
        grain, start = self.job.plan.grain, self.job.selection.week_start
        if grain == "week":
            return f"(date - ((isodow(date) + {6 - start}) % 7)::INT)"
        return "date" if grain == "day" else f"date_trunc('{grain}', date)::DATE"

    def paired_bucket(self, buckets: dict[date, date]) -> str:
        """A baseline's bucket, as the bucket that it is set against."""
        if not buckets:
            return "NULL::DATE"
        grain, first = self.job.plan.grain, min(buckets)
        order = [buckets.get(b) for b in fields.buckets(first, max(buckets), grain or "day")]
        position = f"date_diff('{grain}', {literal(first)}, date)"
        if grain == "week":
            position = f"(date - {literal(first)}) // 7"
        return f"CASE WHEN date >= {literal(first)} THEN {literals(order)}[{position} + 1] END"

    def _currency(self) -> str:
        if self.source and self.source.currencies:
            return f"coalesce(currency, '{NO_CURRENCY}')"
        return self.params(currencies_of(self.source, (), self.job)[0] or NO_CURRENCY)


def band_key(band: Band, number: str, params: Parameters) -> str:
    """How many edges a number has reached, or how many widths."""
    if band.edges:
        tests = (f"{'>' if edge in band.up_to else '>='} {params(edge)}" for edge in band.edges)
        return f"({' + '.join(f'({number}::DOUBLE {test})::INT' for test in tests)})"
    # Rounded first, because 0.3 / 0.1 is just under 3.
    return f"floor(round({number}::DOUBLE / {params(band.width)}, 9))"


def currencies_of(source: Source | None, picked: Sequence[str], job: Job) -> Sequence[str | None]:
    """A source that names no currency is in the shop's, if the shop has only one."""
    if source and source.currencies:
        return picked or source.currencies
    return [fields.sole_currency(job.catalogue)]


def source_of(pick: Pick, job: Job) -> Source:
    return next(source for source in job.catalogue.sources if source.view == pick.view)
