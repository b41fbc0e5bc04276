"""Looks at a piece once it is written: its dates, totals, currencies and members."""

import re
from datetime import date
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from insight_agents.augmenter.calendar import DAY, end_of
from insight_agents.domain.catalogue import MEASURES, Span
from insight_agents.errors import InvalidInput
from insight_agents.executor import spans
from insight_agents.generator import format as fmt
from insight_agents.loading import tally, updates
from insight_agents.loading.cells import Cells
from insight_agents.loading.files import printable
from insight_agents.loading.format import Shape
from insight_agents.loading.report import Total
from insight_agents.loading.tables import plain
from insight_agents.shops.manifest import Grain, Piece
from insight_agents.shops.sql import quoted
from insight_agents.shops.warehouse import parquet

if TYPE_CHECKING:
    from insight_agents.loading.stage import Staged

_TOTALS = ("sales", "units", "discounts", "refunds", "fees", "ad_spend", "sessions")
_OUTLETS = r"^(?:channel|region|country|campaign)$|store|shop|branch|outlet|location|warehouse"


def fill(staged: "Staged", cells: Cells, shape: Shape) -> None:
    piece, report, db = staged.piece, staged.report, cells.context.db
    assert staged.path
    rows = parquet([staged.path])
    piece.measures = [name for name in piece.columns if name in MEASURES]
    piece.own = [column for column in shape.own if column.name in piece.columns]
    piece.replacing = shape.replacing or piece.replacing
    piece.platform = shape.platform or piece.platform
    piece.headers = sorted({plain(header) for header in cells.table.headers})
    found = db.execute(f"SELECT DISTINCT date FROM {rows} WHERE date IS NOT NULL ORDER BY ALL")
    days = [row[0] for row in found.fetchall()]
    _add_totals(staged, db.execute(_totals(piece, rows)).fetchall(), shape)
    if not days or not (piece.rows or "order" in piece.columns):
        reasons = "; ".join(f"{why} ({count:,})" for why, count in report.left_out.items())
        raise InvalidInput(f"{piece.name}: none of its rows can be used: {reasons}.")
    piece.grain = _grain(days, cells) if shape.grain == "spaced" else shape.grain
    piece.covered = _covered(days, piece.grain, shape)
    period = cells.context.options.period
    may_be_partial = "_updated" in piece.columns and not (period and period[0] <= days[0])
    if may_be_partial and (start := updates.whole_from(db, rows, cells.zone)):
        piece.earliest, piece.covered = days[0], [(start, days[-1])]
    if piece.grain in ("week", "month", "range"):
        _add_ends(staged, cells, shape.period or period)
    if "_utc" in piece.columns:
        first, last = db.execute(f"SELECT min(_utc), max(_utc) FROM {rows}").fetchall()[0]
        piece.zone, piece.utc = cells.zone, (first, last) if first else None
    _add_members(staged, cells, shape)
    _describe(staged, cells)


def _totals(piece: Piece, rows: str) -> str:
    sums = "".join(f", sum({quoted(name)})" for name in piece.measures)
    return f"SELECT currency, count(*){sums} FROM {rows} WHERE _out IS NULL GROUP BY 1 ORDER BY 1"


def _add_totals(staged: "Staged", groups: list[Any], shape: Shape) -> None:
    piece = staged.piece
    piece.rows = sum(group[1] for group in groups)
    if "unit_cost" in piece.columns or any(MEASURES[m] == "money" for m in piece.measures):
        piece.currencies = {group[0] or "": group[1] for group in groups}
    for at, name in enumerate(piece.measures, 2):
        sums = {group[0]: float(group[at]) for group in groups if group[at] is not None}
        if not sums and staged.match.roles and not (name == "refunds" and shape.refund):
            piece.unseen.append(name)
        if MEASURES[name] == "count":
            sums = {None: sum(sums.values())}
        if name in _TOTALS:
            totals = [Total(measure=name, value=v, currency=code) for code, v in sums.items() if v]
            staged.report.totals += totals
    # An empty column is a measure that was not recorded, unless the file has only refunds.
    if "sales" not in piece.unseen:
        piece.measures = [m for m in piece.measures if m not in piece.unseen or m in shape.unseen]


def _grain(days: list[date], cells: Cells) -> Grain:
    """A period's first row may start late, where the report's range did."""
    steps = [(later - earlier).days for earlier, later in pairwise(days)]
    header = plain(cells.header("date"))
    if all(day.day == 1 for day in days[1:]) and steps and (steps[1:] or steps[0] >= 28):
        return "month"
    regular = steps[1:] if len(steps) > 2 and steps[0] < 7 else steps
    if regular and all(step % 7 == 0 for step in regular) and 7 in regular:
        return "week"
    if not steps and (period := cells.context.options.period) and period[0] == days[0] < period[1]:
        return "range"
    if not steps and re.search("week|month", header):
        return "week" if "week" in header else "month"
    return "day"


def _ends(days: list[date], grain: Grain) -> list[Span]:
    """The days that each row stands for."""
    if grain == "month":
        return [(day, end_of(day, "month")) for day in days]
    following = [*days[1:], date.max]
    return [(d, min(d + 6 * DAY, then - DAY)) for d, then in zip(days, following, strict=True)]


def _covered(days: list[date], grain: Grain, shape: Shape) -> list[Span]:
    if grain in ("week", "month"):
        return list(spans.union(_ends(days, grain)))
    # A shop has visitors every day, so a week without rows is files that were pasted together.
    lull = 7 if shape.columns.get("sessions") else (days[-1] - days[0]).days
    runs = [(a, b) for a, b in pairwise(days) if (b - a).days <= lull]
    stated = [shape.period] if shape.period else []
    return list(spans.union(runs, [(day, day) for day in days], stated))


def _add_ends(staged: "Staged", cells: Cells, period: Span | None) -> None:
    piece, context = staged.piece, cells.context
    assert staged.path
    rows = parquet([staged.path])
    if piece.grain == "range":
        if period and piece.span[0] == piece.span[1]:
            piece.covered = [period]
        end = f"DATE '{piece.span[1]}'"
    else:
        if period and 0 < (piece.span[1] - period[1]).days < (7 if piece.grain == "week" else 28):
            piece.covered = list(spans.shared(tuple(piece.covered), ((date.min, period[1]),)))
        week = "date + 6 - ((date - max(date) OVER ())::INT % 7 + 7) % 7"
        end = (
            f"least({week if piece.grain == 'week' else 'last_day(date)'}, DATE '{piece.span[1]}')"
        )
    staged.path = context.scratch.path(".parquet")
    tally.copy(context.db, f"SELECT *, ({end})::DATE AS end_date FROM {rows}", staged.path)
    piece.columns.append("end_date")


def _add_members(staged: "Staged", cells: Cells, shape: Shape) -> None:
    piece, db = staged.piece, cells.context.db
    assert staged.path
    others = {*MEASURES, *(column.name for column in piece.own), *tally.NOT_DIMENSIONS}
    names = [name for name in piece.columns if name not in others and not name.startswith("_")]
    staged.tally = cells.context.scratch.path(".parquet")
    piece.distinct = tally.write(db, parquet([staged.path]), piece.columns, names, staged.tally)
    piece.kinds = tally.kinds(db, staged.path)
    if "unit_cost" in piece.columns:
        _check_costs(piece, cells, parquet([staged.tally]))
    found = db.execute(
        f"SELECT dimension, count(DISTINCT folded), min(folded), sum(lines) "
        f"FROM {parquet([staged.tally])} WHERE name IS NOT NULL GROUP BY ALL"
    )
    members = {row[0]: row[1:] for row in found.fetchall()}
    for name in names:
        if name in members or piece.distinct.get(name):
            at = cells.used.get(name)
            piece.dimensions[name] = "" if at is None else cells.table.headers[at]
    piece.scope = dict(shape.scope)
    if staged.match.roles:
        pattern = _OUTLETS + ("|^(?:sku|asin|product)$" if piece.naming == "sheet" else "")
        for name, (count, member, lines) in members.items():
            is_telling = name == "channel" or lines >= 5
            if count == 1 and lines == piece.rows and is_telling and re.search(pattern, name):
                piece.scope[name] = member
    if channel := cells.context.options.channel:
        piece.scope["channel"] = channel.lower()


def _check_costs(piece: Piece, cells: Cells, counted: str) -> None:
    found = cells.context.db.execute(
        f"SELECT coalesce(sku, asin, name) AS item, min(cost), max(cost) FROM {counted} "
        "WHERE dimension = 'product' GROUP BY item, since HAVING min(cost) < max(cost) ORDER BY 1"
    )
    for item, low, high in found.fetchmany(1):
        raise InvalidInput(
            f"{piece.name}: {printable(item[:80])} has two costs, {float(low):g} and "
            f"{float(high):g}. Keep one, or add a Date column with the day that each began."
        )


def _describe(staged: "Staged", cells: Cells) -> None:
    piece, report, match = staged.piece, staged.report, staged.match
    headers = cells.table.headers
    report.rows, report.correctable = piece.rows, bool(match.roles)
    if piece.replacing != "nothing":
        report.first, report.last = piece.span
    if match.roles:
        used = {cells.at[role]: role.partition(":")[0] for role in cells.used if role in cells}
        report.columns = {h: used.get(at, "ignore") for at, h in enumerate(headers) if h}
    else:
        report.columns = {
            headers[at]: role for role, at in sorted(cells.used.items(), key=lambda u: u[1])
        }
    match.reading.date_order = cells.date_order or match.reading.date_order
    report.notes += dict.fromkeys(cells.notes)
    if piece.grain in ("week", "month"):
        report.notes.append(f"Each row is a {piece.grain}.")
    if piece.utc:
        report.notes.append(f"Its UTC times are counted in {piece.zone} days.")
    if cells.date_order:
        part = {"d": "day", "m": "month", "y": "year"}[cells.date_order[0]]
        report.notes.append(f"Its dates are read {part} first.")
    if piece.earliest:
        report.notes.append(
            "It looks to have been downloaded by last update, so it covers only "
            f"{spans.words(tuple(piece.covered))}. Its older orders update those in other files. "
            "If it does have every order, load it again with its period."
        )
    if len(piece.covered) > 1:
        gaps = spans.without([piece.span], piece.covered)
        report.notes.append(f"It has no rows for {spans.words(gaps)}.")
    stated, named = cells.context.options.currency, sorted(filter(None, piece.currencies))
    if stated and named and stated not in named:
        report.notes.append(f"Its amounts are marked as {fmt.join(named)}, not {stated}.")
