"""One currency's rows of a result, with the words for their names and figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from insight_agents.domain.answer import Cell, Result, TableColumn
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import TIME, MemberFilter, Plan
from insight_agents.executor import fields, terms, validate
from insight_agents.executor.fields import CURRENCY
from insight_agents.executor.relation import NO_CURRENCY
from insight_agents.generator import format as fmt
from insight_agents.generator import scope

Row = list[Cell]


@dataclass
class View:
    result: Result
    plan: Plan
    catalogue: Catalogue
    rows: list[Row]
    code: str | None = None
    """Set when the result has several currencies."""

    @cached_property
    def columns(self) -> dict[str, tuple[int, TableColumn]]:
        return {c.name: (at, c) for at, c in enumerate(self.result.tables[0].columns)}

    @cached_property
    def groups(self) -> list[str]:
        names, summary = validate.groupings(self.plan), self.plan.summary
        names += [summary.band.name] if summary and summary.band else []
        return [n for n in names if n in self.columns and not (n == CURRENCY and self.code)]

    @cached_property
    def currency(self) -> str | None:
        if self.code:
            return None if self.code == NO_CURRENCY else self.code
        units = (column.unit for _, column in self.columns.values() if column.kind == "money")
        return next(units, None)

    @cached_property
    def where(self) -> str:
        """The filters, with a space before them. Members that are rows speak for themselves."""
        filters = [
            item
            for item in self.plan.filters
            if not isinstance(item, MemberFilter) or item.exclude or not self._are_rows(item)
        ]
        words = scope.filters_words(self.plan, self.catalogue, self.result.chosen, filters)
        return f" {words}" if words else ""

    @cached_property
    def when(self) -> str:
        covered = self.result.covered
        if covered and not self.plan.grain and self.formula(self.plan.metrics[0]).is_level:
            return f" on {fmt.day(covered.end)}"
        return f" {scope.when(self.plan.period, covered)}"

    @property
    def scope(self) -> str:
        return self.where + self.when

    @property
    def then(self) -> str:
        """The baseline, with a space before it."""
        compare = self.plan.compare
        return f" {scope.when(compare, None)}" if compare else f" the {self.plan.grain} before"

    def formula(self, ref: str) -> terms.Formula:
        return terms.formula(ref, self.plan, self.catalogue)

    def noun(self, ref: str) -> str:
        """A metric inside a sentence, as its column names it but without the dates."""
        label, period = self.columns[ref][1].label, self.plan.period
        if period and self.plan.compare:
            label = label.removesuffix(f", {fmt.period(period.start, period.end)}")
        return fmt.lower(label)

    def was(self, ref: str) -> str:
        head = re.split(r" (?:per|of|as) ", self.noun(ref))[0]
        return "were" if re.search(r"[a-rt-z]s\b", head) else "was"

    def is_counted(self, ref: str) -> bool:
        """Whether it reads as "12 orders", and not as "a margin of 12%"."""
        is_own = self.catalogue.column(ref) or (":" in ref and not ref.startswith("count:"))
        return self.columns[ref][1].kind == "count" and self.was(ref) == "were" and not is_own

    def partial(self) -> Iterator[str]:
        """The sentence on the time buckets, among those that count, that are not whole."""
        grain, days = self.plan.grain, self.result.partial
        if days and TIME in self.columns:
            listed = {row[self.columns[TIME][0]] for row in self.rows}
            days = [day for day in days if day in listed]
        told = " ".join(self.result.notes)
        names = [fmt.bucket(day, grain) for day in days if grain]
        if names := [name for name in names if f"{name} is co" not in told]:
            yield f"{fmt.some(names)} {'is' if len(names) == 1 else 'are'} covered only in part."

    def kind_of(self, names: list[str] | None = None) -> str:
        """What a row is: "product", "combination of region and category"."""
        nouns = [fields.noun(n, self.plan, self.catalogue) for n in names or self.groups]
        return nouns[0] if len(nouns) == 1 else f"combination of {fmt.join(nouns)}"

    def number(self, row: Row, name: str) -> float | None:
        value = row[self.columns[name][0]] if name in self.columns else None
        return None if isinstance(value, str) else value

    def show(self, value: float | None, name: str) -> str:
        return fmt.show(value, self.columns[name][1].kind, self.currency)

    def cell(self, row: Row, name: str) -> str:
        return self.show(self.number(row, name), name)

    def fact(self, name: str) -> float | None:
        facts = self.result.facts
        return next((f.value for f in facts if f.name == name and f.subject == self.code), None)

    def name(self, row: Row, names: list[str] | None = None) -> str:
        """What a row is called: "Chairs in November 2022"."""
        names = names or self.groups
        members = " / ".join(self._member(row, name) for name in names if name != TIME)
        if TIME not in names or not self.plan.grain:
            return members
        bucket = fmt.bucket(str(row[self.columns[TIME][0]]), self.plan.grain)
        return (
            f"{members} {'on' if self.plan.grain == 'day' else 'in'} {bucket}"
            if members
            else bucket
        )

    def moved(self, ref: str, figures: dict[str, float | None]) -> str:
        """ "up $20.00 (25%) from $80.00", from a metric's previous, change and growth."""
        previous, change, growth = (figures[key] for key in ("previous", "change", "growth"))
        if previous is None or change is None:
            return "with nothing to set against it"
        if round(change, 9) == 0:
            return f"unchanged from {self.show(previous, ref)}"
        size = self.show(abs(change), f"{ref}_change")
        percent = f" ({fmt.percent(abs(growth))})" if growth is not None and previous > 0 else ""
        return f"{'up' if change > 0 else 'down'} {size}{percent} from {self.show(previous, ref)}"

    def row_moved(self, row: Row, ref: str) -> str:
        return self.moved(ref, {key: self.number(row, f"{ref}_{key}") for key in validate.MOVES})

    def _member(self, row: Row, name: str) -> str:
        at, column = self.columns[name]
        value = row[at]
        if name == "hour":
            return f"{value:02}:00"
        if column.kind == "time":
            return fmt.day(date.fromisoformat(str(value)))
        shown = fmt.show(value, column.kind, self.currency)
        summary = self.plan.summary
        if summary and summary.band and summary.band.name == name:
            noun = fmt.lower(self.formula(summary.band.column).label)
            return f"{noun} of {shown[:1].lower()}{shown[1:]}"
        is_bare = column.kind != "label" or shown.isdigit()
        return f"{fields.noun(name, self.plan, self.catalogue)} {shown}" if is_bare else shown

    def _are_rows(self, item: MemberFilter) -> bool:
        plan = self.plan
        whole = not (plan.limit or plan.offset or plan.having or plan.summary)
        return whole and self.groups == [item.dimension] and len(self.rows) <= 5


def views(result: Result, catalogue: Catalogue) -> Iterator[View]:
    assert result.plan
    table = result.tables[0]
    names = [column.name for column in table.columns]
    asked = CURRENCY in result.plan.dimensions
    mixed = any(column.kind == "money" and not column.unit for column in table.columns)
    if CURRENCY not in names or (asked and not mixed):
        yield View(result, result.plan, catalogue, table.rows)
        return
    by_code: dict[str, list[Row]] = {}
    at = names.index(CURRENCY)
    for row in table.rows:
        by_code.setdefault(str(row[at]), []).append(row)
    for code, rows in by_code.items():
        yield View(result, result.plan, catalogue, rows, code)
    if not by_code:
        yield View(result, result.plan, catalogue, [])
