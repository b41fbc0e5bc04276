"""Decides which earlier files a new one continues, and which it only stands beside."""

from collections.abc import Callable
from itertools import count

from duckdb import DuckDBPyConnection

from insight_agents.domain.catalogue import MARKETPLACES
from insight_agents.errors import InvalidInput
from insight_agents.executor import spans
from insight_agents.loading.overlap import share_scope
from insight_agents.loading.plain.shapes import ORDERS, OWN
from insight_agents.shops.manifest import SHEETS, Piece
from insight_agents.shops.sql import quoted
from insight_agents.shops.views import COSTS

Rows = Callable[[Piece], str]
"""SQL for the rows of a piece."""
_COMPARED = 5


def place(
    db: DuckDBPyConnection, piece: Piece, others: list[Piece], channel: str | None, rows: Rows
) -> str | None:
    """Sets a new piece's platform, series and view. Gives a note where that may be a surprise."""
    note = None
    if channel:
        piece.channel = channel
        piece.platform = _platform_of(piece, channel.lower())
    elif piece.format == ORDERS.name and piece.platform == OWN:
        note = _join_platform(db, piece, others, rows)
    series = [piece.format, piece.platform, piece.replacing, piece.grain]
    if piece.replacing == "dates":
        # Coverage is a view's, so reports that could not stand in for each other get one each.
        series += sorted(piece.currencies)
        if piece.format != ORDERS.name:
            series += sorted({*piece.measures, *piece.dimensions} - {"channel"})
    if piece.grain == "range":
        series.append(str(_layer(piece, others, "|".join(series))))
        piece.rank += sum(spans.count(tuple(piece.covered)) < days for days in (300, 80, 27, 7))
    if piece.format == ORDERS.name and not {"order", "product"} & set(piece.dimensions):
        piece.rank += 1
    piece.rank += {"week": 1, "month": 2}.get(piece.grain, 0)
    piece.series = "|".join(series)
    same = [other for other in others if other.series == piece.series]
    if piece.format == COSTS:
        piece.view = COSTS
    else:
        taken = {other.view for other in others}
        names = (f"{piece.format}_{n}" if n > 1 else piece.format for n in count(1))
        piece.view = same[0].view if same else next(name for name in names if name not in taken)
    _keep_kinds(piece, others)
    if piece.format == ORDERS.name:
        fellows = (other for other in same if other.load == piece.load and _shared(piece, other))
        rivals = [other for other in fellows if share_scope(piece, other)]
        piece.apart = [other.id for other in rivals if not _has_lines_of(db, piece, other, rows)]
    return note


def _platform_of(piece: Piece, channel: str) -> str:
    """Amazon's reports for one marketplace still overlap those for all of them."""
    if piece.platform in ("amazon", channel):
        return piece.platform
    if piece.platform in (OWN, SHEETS):
        named = channel.partition(".")[0]
        return named if named in MARKETPLACES else f"{OWN}:{channel}"
    return f"{piece.platform}:{channel}"


def _join_platform(
    db: DuckDBPyConnection, piece: Piece, others: list[Piece], rows: Rows
) -> str | None:
    """A plain table continues one with much the same columns, or with the same sales."""
    selling = [other for other in reversed(others) if "sales" in other.measures]
    for other in selling:
        shared = len(set(piece.headers) & set(other.headers))
        is_alike = shared >= 0.75 * max(len(piece.headers), len(other.headers))
        if other.format == ORDERS.name and not other.channel and is_alike:
            piece.platform = other.platform
            return None
    beside = [other for other in selling if _shared(piece, other)]
    for other in beside[:_COMPARED]:
        if _has_sales_of(db, piece, other, rows):
            piece.platform = other.platform
            return f"It has the same sales as {other.name}, so they are counted once."
    taken = {other.platform for other in selling}
    names = (f"{OWN}{n}" if n > 1 else OWN for n in count(1))
    piece.platform = next(name for name in names if name not in taken)
    return f"Its sales are added to those in {beside[0].name}." if beside else None


def _has_sales_of(db: DuckDBPyConnection, piece: Piece, other: Piece, rows: Rows) -> bool:
    """The same orders, the same lines, or a summary with the same total."""
    has_orders = "order" in piece.dimensions and "order" in other.dimensions
    columns = ["order"] * has_orders + ["sales"] * (other.format == ORDERS.name or not has_orders)
    both, smaller, larger = _compared(db, piece, other, columns, rows)
    if both > (smaller / 2 if has_orders else max(larger * 0.9, 2)):
        return True
    if all({"order", "product"} <= set(each.dimensions) for each in (piece, other)) or larger < 3:
        return False
    days = _shared(piece, other)
    first = days[0][0].replace(day=1) if "month" in (piece.grain, other.grain) else days[0][0]
    within = f"_out IS NULL AND date BETWEEN '{first}' AND '{days[-1][1]}'"
    totals = (f"(SELECT sum(sales) FROM {rows(each)} WHERE {within})" for each in (piece, other))
    one, another = db.execute(f"SELECT {', '.join(totals)}").fetchall()[0]
    return bool(one and another) and abs(one - another) <= one / 2000


def _shared(piece: Piece, other: Piece) -> spans.Days:
    return spans.shared(tuple(piece.covered), tuple(other.covered))


def _compared(
    db: DuckDBPyConnection, piece: Piece, other: Piece, columns: list[str], rows: Rows
) -> tuple[int, int, int]:
    """On the days that both cover: the rows in both, and the rows in the smaller and the larger."""
    days, key = _shared(piece, other), ", ".join(["date", *map(quoted, columns)])
    within = f"_out IS NULL AND date BETWEEN '{days[0][0]}' AND '{days[-1][1]}'"
    sides = " UNION ALL ".join(
        f"SELECT hash({key}) AS line, {side} AS side FROM {rows(each)} WHERE {within}"
        for side, each in enumerate((piece, other))
    )
    found = db.execute(
        "SELECT sum(least(a, b)), least(sum(a), sum(b)), greatest(sum(a), sum(b)) "
        f"FROM (SELECT sum(side) AS a, sum(1 - side) AS b FROM ({sides}) GROUP BY line)"
    )
    both, smaller, larger = (int(count or 0) for count in found.fetchall()[0])
    return both, smaller, larger


def _has_lines_of(db: DuckDBPyConnection, piece: Piece, other: Piece, rows: Rows) -> bool:
    """Tells overlapping downloads from one file for each store, or one file cut in two."""
    stored = set(piece.columns) & set(other.columns)
    if not stored & {"order", "product", "sku"}:
        return True
    names = ["order"] if piece.replacing == "lines" else ["sales", *piece.dimensions, "hour"]
    columns = [name for name in dict.fromkeys([*names, "product", "sku"]) if name in stored]
    both, smaller, larger = _compared(db, piece, other, columns, rows)
    if piece.replacing == "lines" or both <= smaller / 4:
        return both > 0 and piece.replacing == "lines"
    if both == smaller or both >= larger * 0.9:
        return True
    raise InvalidInput(
        f"{other.name} and {piece.name} share dates and only some of their lines, and have no "
        "order numbers. Load them in turn: the later replaces those dates, unless you name a "
        "channel for it."
    )


def _layer(piece: Piece, others: list[Piece], series: str) -> int:
    """Undated reports for a month and for its quarter are both kept, in different views."""
    clashing = {o.series for o in others if _shared(piece, o) and o.covered != piece.covered}
    return next(n for n in count() if f"{series}|{n}" not in clashing)


def _keep_kinds(piece: Piece, others: list[Piece]) -> None:
    """A column that was a number in one file and a name in another is offered only as the first."""
    kinds = {name: "name" for other in others for name in other.dimensions}
    kinds |= {c.name: "date" if c.unit == "date" else "number" for o in others for c in o.own}
    own = {c.name: "date" if c.unit == "date" else "number" for c in piece.own}
    own |= dict.fromkeys(piece.dimensions, "name")
    clashing = {name for name, kind in own.items() if kinds.get(name, kind) != kind}
    piece.own = [column for column in piece.own if column.name not in clashing]
    piece.dimensions = {k: v for k, v in piece.dimensions.items() if k not in clashing}
    piece.columns = [name for name in piece.columns if name not in clashing]
