"""Turns a statement's rows into a table and facts, with a heading and a unit for each column."""

from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from insight_agents.domain.answer import Cell, Fact, Table, TableColumn
from insight_agents.domain.plan import TIME, Band
from insight_agents.executor import bands, fields, terms, validate
from insight_agents.executor.fields import CALENDAR_FIELDS, CURRENCY
from insight_agents.executor.probe import Row
from insight_agents.executor.query import MAX_ROWS, Output, Query
from insight_agents.executor.relation import NO_CURRENCY
from insight_agents.generator import format as fmt

_SUMMARIES = {"avg": "Average", "median": "Median", "min": "Lowest", "max": "Highest"}


class Tabulation:
    def __init__(self, query: Query, rows: list[Row]) -> None:
        self.query = query
        self.scene = query.scene
        self.plan = query.plan
        self.catalogue = query.catalogue
        most = query.most
        self.rows, self.next_row = rows[:most], rows[most] if len(rows) > most else None
        self._currency_at = self._position("name", CURRENCY) if query.currency else None
        codes = self.scene.currencies or {fields.sole_currency(self.catalogue)}
        if self._currency_at is not None:
            codes = {row[self._currency_at] for row in self.rows}
        self.is_split = len(codes) > 1
        self.currency = None if self.is_split else _code(next(iter(codes), None))

    def table(self) -> Table:
        columns: list[TableColumn] = []
        cells: list[list[Cell]] = []
        for at, output in enumerate(self.query.outputs):
            if output.role == "name" and self._is_shown(output.ref):
                column, shown = self._group(output.ref)
                cells.append([shown(row[at]) for row in self.rows])
            elif output.role == "cell":
                column = self._column(output)
                cells.append([_number(row[at], column.kind) for row in self.rows])
            else:
                continue
            columns.append(column)
        table = Table(title="", columns=columns, rows=[])
        table.rows = [list(row) for row in zip(*cells, strict=True)]
        if self.next_row and len(self.rows) == MAX_ROWS:
            counted = None if self.plan.summary else self._position("extra", "", "rows")
            counts = [] if counted is None else self._by_currency(counted)
            matched = int(sum(count for _, count in counts)) - self.plan.offset
            table.total_rows = max(min(matched, self.plan.limit or matched), MAX_ROWS + 1)
        return table

    def keys(self, name: str) -> list[Any]:
        at = self._position("key", name)
        assert at is not None
        return [row[at] for row in self.rows]

    def facts(self) -> Iterator[Fact]:
        for at, output in enumerate(self.query.outputs):
            if output.role == "total" or (output.role == "extra" and self._is_fact(output)):
                column = self._column(output)
                assert column.kind not in ("label", "time")
                is_total = output.role == "total" and output.aspect == "value"
                for code, value in self._by_currency(at):
                    yield Fact(
                        label=f"{column.label}{' in all' * is_total}",
                        value=value,
                        kind=column.kind,
                        unit=_code(code) if code and column.kind == "money" else column.unit,
                        subject=code if self.is_split else None,
                        is_change=output.aspect in ("change", "growth"),
                        name=column.name,
                    )

    def notes(self) -> Iterator[str]:
        if self.is_split:
            yield "Amounts in different currencies are not added together."
        elif self.catalogue.settings.rates and self.currency and self.scene.currencies:
            yield f"Other currencies are converted to {self.currency} at the rates that you set."
        for at, output in enumerate(self.query.outputs):
            kind, _, name = output.aspect.partition(":")
            if kind in ("unlisted", "uncosted"):
                formula = self.scene.formulas[output.ref]
                unit = "money" if kind == "uncosted" else formula.kind
                amounts = [
                    fmt.show(value, unit, _code(code) or self.currency)
                    for code, value in self._by_currency(at)
                    if value
                ]
                if amounts and kind == "uncosted":
                    yield (
                        f"Sales of {fmt.join(amounts)} have no unit cost, so costs are too low "
                        "and profit too high until you load them."
                    )
                elif amounts:
                    noun = fmt.lower(fields.label(name, self.plan, self.catalogue))
                    yield (
                        f"The total includes {fmt.lower(formula.label)} of {fmt.join(amounts)} "
                        f"with no known {noun}, which the list leaves out."
                    )
        yield from self._tie()

    def _tie(self) -> Iterator[str]:
        order, beyond = self.query.order, self.next_row
        at = self._position("cell", order.by, order.of) if order else None
        if at and beyond and len(self.rows) < MAX_ROWS and beyond[at] == self.rows[-1][at]:
            place = "the last place shown" if len(self.rows) > 1 else "that place"
            yield f"At least one more ties for {place}; ties are listed by name or date."

    def _is_fact(self, output: Output) -> bool:
        summary = self.plan.summary
        is_grouped = summary and (summary.by or summary.band)
        return not is_grouped and output.aspect in ("rows", "groups", "whole", "average")

    def _is_shown(self, name: str) -> bool:
        return name != CURRENCY or self.is_split or name in self.plan.dimensions

    def _position(self, role: str, ref: str, aspect: str = "") -> int | None:
        outputs = enumerate(self.query.outputs)
        return next(
            (i for i, o in outputs if (o.role, o.ref, o.aspect) == (role, ref, aspect)), None
        )

    def _by_currency(self, at: int) -> list[tuple[str | None, float]]:
        """A figure that is the same on every row of a currency."""
        where = self._currency_at
        if where is None:
            return [(None, row[at]) for row in self.rows[:1] if row[at] is not None]
        values = {row[where]: row[at] for row in self.rows}
        return [(code, value) for code, value in values.items() if value is not None]

    def _group(self, name: str) -> tuple[TableColumn, Callable[[Any], Cell]]:
        label = fields.label(name, self.plan, self.catalogue)
        column = TableColumn(name=name, label=label)
        if name in CALENDAR_FIELDS:
            return column, CALENDAR_FIELDS[name].members.__getitem__
        if isinstance(band := fields.derived(name, self.plan), Band):
            kind = terms.numeric_kind(band.column, self.plan, self.catalogue)
            return column, self._bands(band, kind, not self.catalogue.column(band.column))
        if self.plan.summary and (band := self.plan.summary.band) and band.name == name:
            formula = self.scene.formulas[band.column]
            column.label = f"{formula.label} per {self._summarised()}"
            return column, self._bands(band, formula.kind, formula.is_amount)
        if name == CURRENCY or fields.is_member_field(name, self.plan, self.catalogue):
            return column, lambda member: member
        if name == TIME or any(name in source.dates for source in self.catalogue.sources):
            return TableColumn(name=name, label=label, kind="time"), date.isoformat
        kind = terms.numeric_kind(name, self.plan, self.catalogue)
        return self._typed(name, label, kind), lambda value: _number(value, kind)

    def _bands(self, band: Band, kind: str, counted: bool) -> Callable[[Any], Cell]:
        whole = counted and kind in ("count", "days")
        return lambda key: bands.member(band, int(key), kind, self.currency, whole)

    def _column(self, output: Output) -> TableColumn:
        plan, ref, aspect = self.plan, output.ref, output.aspect
        if not ref:
            noun = fmt.upper(fmt.plural(self._summarised()))
            if aspect == "count_share":
                return self._typed(aspect, f"Share of {fmt.lower(noun)}", "rate")
            return self._typed(aspect, f"{noun}{' in all' * (aspect == 'groups')}", "count")
        formula = self.scene.formulas[ref]
        label, kind, noun = self._label(ref), formula.kind, fmt.lower(self._label(ref))
        if aspect in _SUMMARIES:
            label = f"{_SUMMARIES[aspect]} {noun.removeprefix('average ')} per {self._summarised()}"
            if (ref, self._summarised()) == ("sales", "order"):
                label = f"{_SUMMARIES[aspect]} order value"
            return self._typed(ref, label, "ratio" if kind == "count" else kind)
        if "per_day" in plan.transforms and formula.is_flow and kind == "count":
            kind = "ratio"
        then = f"the {plan.grain} before"
        if plan.compare:
            then = fmt.period(plan.compare.start, plan.compare.end)
        suffixed: dict[str, tuple[str, str]] = {
            "previous": (f"{label}, {then}", kind),
            "change": (f"Change in {noun}", "points" if kind == "rate" else kind),
            "growth": (f"Growth in {noun}", "rate"),
            "share": (f"Share of {noun}", "rate"),
            "cumulative_share": (f"Cumulative share of {noun}", "rate"),
            "running": (f"{formula.label}, running total", formula.kind),
            "whole": (f"{label} in all", kind),
            "average": (f"Average {noun}", kind),
        }
        if aspect in suffixed:
            return self._typed(f"{ref}_{aspect}", *suffixed[aspect])
        if plan.compare and plan.period and output.role == "cell":
            label += f", {fmt.period(plan.period.start, plan.period.end)}"
        return self._typed(ref, label, kind)

    def _label(self, ref: str) -> str:
        formula = self.scene.formulas[ref]
        label = formula.label
        if ref == "orders" and all(r.term.fn == "sum" for r in self.scene.now.readings[ref].top):
            label = "Order items"
        return (
            f"{label} per day" if "per_day" in self.plan.transforms and formula.is_flow else label
        )

    def _summarised(self) -> str:
        """What a row of the first stage is."""
        kept = self.plan.summary.by if self.plan.summary else []
        names = [name for name in validate.groupings(self.plan) if name not in kept]
        nouns = [fields.noun(name, self.plan, self.catalogue) for name in names]
        return f"combination of {fmt.join(nouns)}" if len(nouns) > 1 else "".join(nouns) or "row"

    def _typed(self, name: str, label: str, kind: str) -> TableColumn:
        unit = {"money": self.currency, "rate": "%", "points": "%", "days": "days"}.get(kind)
        return TableColumn(name=name, label=label, kind=kind, unit=unit)


def _code(currency: str | None) -> str | None:
    return None if currency == NO_CURRENCY else currency


def _number(value: float | Decimal | None, kind: str) -> Cell:
    if value is None:
        return None
    # Adding zero turns a negative zero into a plain one.
    number = float(value) + 0.0
    return int(number) if kind in ("count", "days") and number.is_integer() else number
