"""Turns what a tool found into a table, and keeps large tables by reference."""

import math
import re
from dataclasses import dataclass
from typing import Any

from insight_agents.conversations.ids import answer_prefix
from insight_agents.domain.answer import Cell, Result, Table, TableColumn
from insight_agents.domain.catalogue import Catalogue
from insight_agents.generator.format import upper
from insight_agents.llm.calls import Mistake
from insight_agents.loop import limits, literals
from insight_agents.loop.state import LoopState, Move
from insight_agents.loop.tools import Tabled
from insight_agents.ports.objects import Objects

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_CALENDAR = re.compile(r"(?:\w+_)?(?:year|yr|month|quarter|week|weekday|hour|rank)")
MAX_CELL = 1000


@dataclass(frozen=True)
class Found:
    columns: list[str]
    rows: list[list[Any]]


class Results:
    def __init__(self, state: LoopState, shop: str, answer_id: str, objects: Objects) -> None:
        self._state, self._objects = state, objects
        self._prefix = answer_prefix(shop, answer_id)

    def keep(self, move: Move, result: Result) -> None:
        move.name, move.result = f"r{len(self._state.results) + 1}", result
        for index, table in enumerate(result.tables):
            if len(table.rows) > limits.INLINE_ROWS:
                key = f"{self._prefix}loop-{self._state.started}-{move.name}-{index}.json"
                self._objects.put(key, table.model_dump_json().encode(), "application/json")
                table.total_rows, table.artifact = len(table.rows), key
                table.rows = table.rows[: limits.INLINE_ROWS]

    def mentioned(self, source: str) -> dict[str, Table]:
        """The whole of each earlier table that this query or code names."""
        names = set(re.findall(r"\br\d+\b", source.lower()))
        tables = {n: result.tables[0] for n, result in self._state.results.items() if n in names}
        return {
            name: Table.model_validate_json(self._objects.get(t.artifact)) if t.artifact else t
            for name, t in tables.items()
        }


def records(table: Table) -> list[dict[str, Cell]]:
    names = [column.name for column in table.columns]
    return [dict(zip(names, row, strict=True)) for row in table.rows]


def table_of(found: Found, call: Tabled, catalogue: Catalogue, question: str, source: str) -> Table:
    rows = [[_cell(value) for value in row] for row in found.rows]
    if all(cell is None for row in rows for cell in row):
        raise Mistake("It found nothing. Check the members' spelling and the dates, or decline.")
    names = found.columns
    if len(set(map(str.lower, names))) < len(names) or len(names) > limits.COLUMNS:
        raise Mistake(f"Give each column its own name, and keep to {limits.COLUMNS}.")
    if unknown := {*call.money, *call.rates} - set(names):
        raise Mistake(f"{', '.join(sorted(unknown))} is not among its columns: {names}.")
    literals.require_plain(call.title, question, source)
    currency = _currency(catalogue, source)
    columns = []
    for index, name in enumerate(names):
        if not re.fullmatch(r"p\d\d", name):  # a percentile
            literals.require_plain(name, question, source.replace(name, ""))
        column = _column(name, [row[index] for row in rows], call, currency)
        columns.append(column)
        for row in rows if column.kind == "label" else []:
            row[index] = _label(row[index])
    return Table(title=upper(call.title) or "Result", columns=columns, rows=rows)


def _currency(catalogue: Catalogue, source: str) -> str | None:
    """The shop's one currency, or the one of several that the query picked."""
    codes = {code for each in catalogue.sources for code in each.currencies}
    if len(codes) < 2:
        return next(iter(codes), catalogue.settings.currency)
    picked = [code for code in codes if code in source]
    return picked[0] if len(picked) == 1 else None


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, int | float):
        return value if abs(value) < 1e30 and math.isfinite(value) else None
    if value is None or (isinstance(value, str) and len(value) <= MAX_CELL):
        return value
    raise Mistake("Each cell must be a number, a date or short text.")


def _label(cell: Cell) -> Cell:
    return cell if cell is None or isinstance(cell, str) else f"{cell:.12g}"


def _column(name: str, cells: list[Cell], call: Tabled, currency: str | None) -> TableColumn:
    column = TableColumn(name=name, label=upper(name.replace("_", " ").strip()))
    values = [cell for cell in cells if cell is not None]
    numbers = [value for value in values if not isinstance(value, str)]
    if len(numbers) < len(values):
        if all(_ISO_DAY.fullmatch(str(value)) for value in values):
            column.kind = "time"
    elif name in call.money:
        column.kind, column.unit = "money", currency
    elif name in call.rates:
        column.kind, column.unit = "rate", "%"
    elif not all(number == int(number) for number in numbers):
        column.kind = "ratio"
    elif not _CALENDAR.fullmatch(name.lower()) or "per_" in name.lower():
        column.kind = "count"
    return column
