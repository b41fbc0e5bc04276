"""The one path by which any recognised table becomes a piece."""

import secrets
from dataclasses import dataclass
from pathlib import Path

import duckdb

from insight_agents.domain.catalogue import MEASURES
from insight_agents.errors import InvalidInput
from insight_agents.generator import format as fmt
from insight_agents.loading import numbers, summary
from insight_agents.loading.cells import Cells, Check, Context
from insight_agents.loading.files import NotATable, printable
from insight_agents.loading.format import Shape
from insight_agents.loading.options import Unclear
from insight_agents.loading.plain import benchmarks
from insight_agents.loading.plain.vocabulary import NUMBERS
from insight_agents.loading.recognise import Match
from insight_agents.loading.report import FileReport
from insight_agents.loading.tables import TOTAL
from insight_agents.loading.tally import copy
from insight_agents.loading.terms import first, matches
from insight_agents.shops.manifest import Piece
from insight_agents.shops.sql import MONEY, quoted, text
from insight_agents.shops.warehouse import parquet

_NOT_DATA = "a heading, a total or a footer"
_NO_DATE = "no date"
_UNREADABLE = "unreadable"


class _Undated(Unclear, NotATable):
    """Beside other tables, a plain one without dates is most likely their summary."""


@dataclass
class Staged:
    piece: Piece
    report: FileReport
    match: Match
    path: Path | None = None
    tally: Path | None = None
    is_undated: bool = False


def stage(match: Match, context: Context) -> Staged:
    table = match.table
    if not table.sample:
        raise NotATable(f"{table.name}: it has no rows under its header.")
    if direct := table.as_it_is():
        try:
            return _staged(match, context, direct)
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            if isinstance(table.source, Path):
                raise InvalidInput(f"{table.name} is a damaged Parquet file.") from error
    return _staged(match, context, table.tidied(context.scratch, context.options.skip_unreadable))


def _staged(match: Match, context: Context, relation: str) -> Staged:
    table, format = match.table, match.format
    piece = Piece(
        id=secrets.randbits(62),
        name=table.name,
        format=format.name,
        label=table.name if match.roles else format.label,
        platform=format.platform,
        rank=format.rank,
        ranks=format.ranks,
        replacing=format.replacing,
        naming=format.naming,
    )
    report = FileReport(name=table.name, format=format.label, headers=table.headers)
    if format is benchmarks.FORMAT:
        cells = Cells(table, match.at, context, match.reading, relation, is_thorough=True)
        piece.benchmarks = benchmarks.read(cells)
        report.rows, report.notes = len(piece.benchmarks), cells.notes
        return Staged(piece, report, match)
    path, relation = context.scratch.path(".parquet"), _filled(match, relation)
    for is_thorough in (False, True):
        cells = Cells(table, dict(match.at), context, match.reading, relation, is_thorough)
        cells.usual_order = lambda days: format.date_order
        query = _Query(cells, format.shape(cells), piece)
        try:
            copy(context.db, query.rows(), path)
        except (duckdb.ConversionException, duckdb.OutOfRangeException) as error:
            raise InvalidInput(f"{table.name} has an amount of more than 12 digits.") from error
        counts = context.db.execute(f"SELECT _out, count(*) FROM {parquet([path])} GROUP BY ALL")
        left_out = {
            query.reasons[code]: n
            for code, n in sorted(r for r in counts.fetchall() if r[0] is not None)
        }
        if _UNREADABLE not in left_out:
            break
    piece.columns, piece.has_dead = [*query.columns, "_out", "_piece"], bool(left_out)
    report.left_out = left_out | table.malformed
    if _UNREADABLE in left_out and not context.options.skip_unreadable:
        raise query.first_unreadable(left_out[_UNREADABLE])
    staged = Staged(piece, report, match, path, is_undated=query.is_undated)
    piece.digest = table.digest() + (str(context.today) if query.shape.grain == "snapshot" else "")
    summary.fill(staged, cells, query.shape)
    undated = left_out.get(_NO_DATE, 0)
    if undated > max(2, piece.rows / 50) and not context.options.skip_unreadable:
        message = f"{table.name}: {undated:,} rows have an amount and no date."
        raise Unclear(message, "skip_unreadable", table.headers)
    return staged


def _filled(match: Match, relation: str) -> str:
    """Where only an order's first line has its date, the others take its date and its names."""
    later = match.table.later_lines(match.at.get("order"), match.at.get("date"))
    if not (later and match.roles):
        return relation
    whole = f"OVER (PARTITION BY c{match.at['order']})"
    filled = [
        f"coalesce(c{at}, if(c{match.at['order']} IS NULL, NULL, max(c{at}) {whole})) AS c{at}"
        for at, role in ((at, role.partition(":")[0]) for role, at in match.at.items())
        if role not in (*NUMBERS, "number", "product", "sku", "asin")
        and not any(row[at] for row in later)
    ]
    return f"(SELECT * REPLACE ({', '.join(filled)}) FROM {relation})"


class _Query:
    def __init__(self, cells: Cells, shape: Shape, piece: Piece) -> None:
        self.cells, self.shape, self.piece = cells, shape, piece
        self.columns = {name: sql for name, sql in shape.columns.items() if sql}
        self.is_undated = "date" not in self.columns and shape.grain != "snapshot"
        if "date" not in self.columns:
            self.columns["date"] = f"DATE '{self._period_start()}'"
        self.columns["currency"] = self.columns.get("currency", text(None))
        for name, sql in self.columns.items():
            if MEASURES.get(name) == "money":
                self.columns[name] = f"({sql})::{MONEY}"
        keys = [self.columns.get(name) for name in ("product_key", "sku", "asin", "product")]
        if piece.naming == "platform" and (key := first(*keys)):
            self.columns["product_key"] = key
        if channel := cells.context.options.channel:
            self.columns["channel"] = text(channel)
        self.tests = self._tests()
        self.reasons = [reason for reason, _ in self.tests]

    def _period_start(self) -> object:
        context, shape, table = self.cells.context, self.shape, self.cells.table
        shape.period = shape.period or context.options.period
        if shape.grain == "snapshot":
            day = min(shape.period[1], context.today) if shape.period else context.today
            shape.period = (day, day)
        elif shape.period:
            shape.grain = "day" if shape.period[0] == shape.period[1] else "range"
        else:
            fault = Unclear if self.piece.naming == "platform" else _Undated
            message = f"{table.name}: it has no column of dates. Say which days it covers."
            raise fault(message, "period", table.headers)
        return shape.period[0]

    def _is_unreadable(self, check: Check) -> str:
        filled = f"NOT {numbers.blank(f'c{check.column}')}"
        return f"CASE WHEN ({check.value}) IS NULL THEN {filled} ELSE false END"

    def _tests(self) -> list[tuple[str, str]]:
        """Why a row may not count. The first test that it passes gives the reason."""
        cells, dated = self.cells, self.cells.dated
        no_numbers = " AND ".join(f"({check.value}) IS NULL" for check in cells.checks) or "true"
        edge = [f"c{at}" for at in range(min(3, len(cells.table.headers)))]
        edge += [f"c{dated.column}"] if dated else []
        # With no date to miss, a total is a row that says so and nothing more.
        total = TOTAL + (r"(?:\W|$)" if dated else r"\W*$")
        is_total = " OR ".join(matches(cell, total) for cell in edge)
        unreadable = [(_UNREADABLE, self._is_unreadable(check)) for check in cells.checks]
        if dated:
            no_date = f"({dated.value}) IS NULL"
            tests = [
                (_NOT_DATA, f"CASE WHEN {no_date} THEN ({no_numbers}) OR {is_total} END"),
                (_UNREADABLE, self._is_unreadable(dated)),
                (_NO_DATE, no_date),
            ]
        else:
            names = [self.columns.get(name) for name in ("sku", "asin", "product")]
            nameless = f" OR {first(*names)} IS NULL" if any(names) else ""
            tests = [(_NOT_DATA, is_total + nameless)]
        is_faulty = " OR ".join(test for _, test in unreadable) or "false"
        return [*tests, (_UNREADABLE, is_faulty), *self.shape.left_out.items()]

    def _out(self) -> str:
        cases = (f"WHEN {test} THEN {self.reasons.index(why)}" for why, test in self.tests)
        return f"(CASE {' '.join(cases)} END)::TINYINT"

    def rows(self) -> str:
        refund = self.shape.refund
        columns = [f"{sql} AS {quoted(name)}" for name, sql in self.columns.items()]
        columns += [f"{sql} AS {quoted(f'refund {name}')}" for name, sql in refund.items()]
        rows = (
            f"SELECT {', '.join(columns)}, {self._out()} AS _out, "
            f"{self.piece.id}::BIGINT AS _piece FROM {self.cells.rows()}"
        )
        if refund:
            own = {column.name for column in self.shape.own if column.unit != "date"}
            names = [*self.columns, "_out", "_piece"]
            second = [
                quoted(f"refund {name}") if name in refund
                else "NULL" if name in MEASURES or name in own
                else quoted(name)
                for name in names
            ]  # fmt: skip
            rows = (
                f"WITH shaped AS MATERIALIZED ({rows}) "
                f"SELECT {', '.join(map(quoted, names))} FROM shaped UNION ALL "
                f"SELECT {', '.join(second)} FROM shaped "
                'WHERE "refund refunds" IS NOT NULL AND _out IS NULL'
            )
        # Queries skip the row groups outside their dates, so a file's order is worth keeping.
        return f"FROM ({rows}) ORDER BY date" if refund or "PARTITION BY" in rows else rows

    def first_unreadable(self, count: int) -> Unclear:
        cells, table = self.cells, self.cells.table
        checks = [*filter(None, [cells.dated]), *cells.checks]
        which = " ".join(f"WHEN {self._is_unreadable(c)} THEN {n}" for n, c in enumerate(checks))
        number = "" if "line: " in cells.relation else ", row_number() OVER () + 1 AS line"
        found = cells.context.db.execute(
            f"SELECT line::BIGINT AS place, CASE {which} END, "
            f"[{', '.join(f'c{check.column}' for check in checks)}], {self._out()} AS _out "
            f"FROM {self.cells.rows(number)} QUALIFY _out = {self.reasons.index(_UNREADABLE)} "
            "AND count(*) OVER () > 0 ORDER BY place LIMIT 1"
        )
        line, at, values, _ = found.fetchall()[0]
        check, shown = checks[at], printable(values[at][:40])
        shown = "something that" if "@" in shown else f"“{shown}”, which"
        others = (
            f" {fmt.counted(count - 1, 'other row')} cannot be read either." if count > 1 else ""
        )
        return Unclear(
            f"{table.name}: {table.headers[check.column]} on line {line:,} has {shown} is not "
            f"{check.what}.{others}",
            "skip_unreadable",
            table.headers,
        )
