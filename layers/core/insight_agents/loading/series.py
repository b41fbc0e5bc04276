"""Decides which earlier files a new one continues, and which it only stands beside."""

import re
from collections.abc import Callable
from itertools import count

from duckdb import DuckDBPyConnection

from insight_agents.domain.catalogue import MEASURES
from insight_agents.executor import spans
from insight_agents.loading.plain.shapes import ORDERS, OWN
from insight_agents.shops.manifest import SHEETS, Piece
from insight_agents.shops.sql import quoted
from insight_agents.shops.views import COSTS

Rows = Callable[[Piece], str]
"""SQL for the rows of a piece."""
_MARKETPLACES = ("amazon", "shopify", "etsy", "ebay", "woocommerce")
_COMPARED = 5


def place(
    db: DuckDBPyConnection, piece: Piece, others: list[Piece], channel: str | None, rows: Rows
) -> str | None:
    """Sets a new piece's platform, series and view. Gives a note where that may be a surprise."""
    note = None
    if channel:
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
        piece.apart = [other.id for other in fellows if not _has_lines_of(db, piece, other, rows)]
    return note


def _platform_of(piece: Piece, channel: str) -> str:
    """Amazon's reports for one marketplace still overlap those for all of them."""
    if piece.platform.startswith("amazon"):
        return piece.platform
    if piece.platform == SHEETS:
        return next(
            (name for name in _MARKETPLACES if channel.startswith(name)), f"{OWN}:{channel}"
        )
    return piece.platform if piece.platform == channel else f"{piece.platform}:{channel}"


def _join_platform(
    db: DuckDBPyConnection, piece: Piece, others: list[Piece], rows: Rows
) -> str | None:
    selling = [other for other in reversed(others) if "sales" in other.measures]
    plain = [other for other in selling if re.fullmatch(rf"{OWN}\d*", other.platform)]
    for other in selling:
        shared = len(set(piece.headers) & set(other.headers))
        is_alike = shared >= 0.75 * max(len(piece.headers), len(other.headers))
        if other.format == ORDERS.name and ":" not in other.platform and is_alike:
            piece.platform = other.platform
            return None
    for other in [other for other in selling if _shared(piece, other)][:_COMPARED]:
        columns = ["order"] if "order" in piece.dimensions and other not in plain else ["sales"]
        if set(columns) <= set(other.columns) and _overlap(db, piece, other, columns, rows) >= 0.5:
            piece.platform = other.platform
            return f"It has the same sales as {other.name}, so they are counted once."
    taken = {other.platform for other in plain}
    piece.platform = next(
        name for n in count(1) if (name := f"{OWN}{n if n > 1 else ''}") not in taken
    )
    if not plain:
        return None
    return f"Its columns are unlike those of {plain[0].name}, so its sales are added to them."


def _shared(piece: Piece, other: Piece) -> spans.Days:
    return spans.shared(tuple(piece.covered), tuple(other.covered))


def _overlap(
    db: DuckDBPyConnection, piece: Piece, other: Piece, columns: list[str], rows: Rows
) -> float:
    """On the days that both cover, the share of a piece's rows that the other has too."""
    days, key = _shared(piece, other), f"hash(date, {', '.join(map(quoted, columns))})"
    within = f"date BETWEEN '{days[0][0]}' AND '{days[-1][1]}'"
    found = db.execute(
        f"SELECT avg(({key} IN (SELECT {key} FROM {rows(other)} WHERE {within}))::INT) "
        f"FROM {rows(piece)} WHERE {within}"
    )
    return float(found.fetchall()[0][0] or 0)


def _has_lines_of(db: DuckDBPyConnection, piece: Piece, other: Piece, rows: Rows) -> bool:
    """Tells overlapping downloads from one file for each store, or one file cut in two."""
    both = set(piece.columns) & set(other.columns)
    if not both & {"order", "product", "sku"}:
        return True
    names = ["order"] if piece.replacing == "lines" else ["sales", *piece.dimensions, "hour"]
    columns = [name for name in dict.fromkeys([*names, "product", "sku"]) if name in both]
    return _overlap(db, piece, other, columns, rows) > (0 if piece.replacing == "lines" else 0.3)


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
    clashing = {name for name, kind in own.items() if kinds.get(name, kind) != kind} - set(MEASURES)
    piece.own = [column for column in piece.own if column.name not in clashing]
    piece.dimensions = {k: v for k, v in piece.dimensions.items() if k not in clashing}
    piece.columns = [name for name in piece.columns if name not in clashing]
