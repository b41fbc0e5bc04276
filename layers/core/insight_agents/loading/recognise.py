"""Finds a table's header, and the format that it belongs to."""

from dataclasses import dataclass
from hashlib import blake2b

from insight_agents.generator import format as fmt
from insight_agents.loading.cells import Context
from insight_agents.loading.files import NotATable
from insight_agents.loading.format import Format
from insight_agents.loading.formats import FORMATS
from insight_agents.loading.options import Reading, Unclear
from insight_agents.loading.plain import benchmarks, meanings, shapes
from insight_agents.loading.tables import Table, plain

_HEADER_WITHIN = 50


class Unrecognised(Unclear, NotATable):
    """A table whose columns mean nothing to us, until the user says what they are."""


@dataclass
class Match:
    table: Table
    format: Format
    at: dict[str, int]
    layout: str
    reading: Reading
    roles: list[str]
    """Each column's, in a plain table."""


def recognise(table: Table, context: Context) -> list[Match]:
    top = table.start[:_HEADER_WITHIN]
    for number in range(len(top)):
        for format in (*FORMATS, benchmarks.FORMAT):
            if at := format.roles(table.start[number : number + 10]):
                table.header_at = number
                return [Match(table, format, at, *_reading(table, context, {}), roles=[])]
    corrected = {plain(header) for header in context.options.columns}
    corrected |= {plain(h) for reading in context.readings.values() for h in reading.columns}

    def likeness(number: int) -> tuple[int, int, int]:
        row = [cell for cell in top[number] if cell.strip()]
        known = sum(bool(meanings.candidates(cell)) or plain(cell) in corrected for cell in row)
        words = sum(not any(map(str.isdigit, cell)) for cell in row)
        return known if known > 1 else 0, words if known < 2 else 0, -number

    table.header_at = max(range(len(top)), key=likeness)
    layout, reading = _reading(table, context, context.options.columns)
    roles = meanings.assign(table, reading.columns)
    at = {
        f"{role}:{place}" if role in meanings.OTHERS else role: place
        for place, role in enumerate(roles)
        if role != "ignore"
    }
    formats = shapes.formats_for(set(roles))
    if not table.sample:
        raise NotATable(f"{table.name}: it has no rows under its header.")
    if not formats:
        raise Unrecognised(_why_not(table, roles), "columns", table.headers)
    return [Match(table, format, dict(at), layout, reading, roles) for format in formats]


def _reading(table: Table, context: Context, corrections: dict[str, str]) -> tuple[str, Reading]:
    """What was settled before for these columns, with what the user says now."""
    names = {plain(header) or header: header for header in table.headers}
    layout = blake2b("|".join(sorted(names)).encode(), digest_size=8).hexdigest()
    before = context.readings.get(layout, Reading())
    now = {names[key]: r for h, r in corrections.items() if (key := plain(h) or h) in names}
    taken = set(now.values()) - set(meanings.OTHERS)
    if len(taken) < sum(role in taken for role in now.values()):
        raise Unclear(f"{table.name}: two columns have the same role.", "columns", table.headers)
    kept = {header: role for header, role in before.columns.items() if role not in taken}
    decimal = context.options.decimal or before.decimal
    return layout, Reading(columns=kept | now, date_order=before.date_order, decimal=decimal)


def _why_not(table: Table, roles: list[str]) -> str:
    lacking = [] if "date" in roles else ["the date"]
    lacking += [] if {"sales", "unit_price"} & set(roles) else ["the line's total or its price"]
    return (
        f"{table.name}: it is not a known export, and no column was recognised as "
        f"{fmt.join(lacking, 'or')}. Its columns are {fmt.some(table.headers, 25, 'other')}."
    )
