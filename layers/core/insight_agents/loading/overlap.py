"""Finds the rows that newer rows replace, within one view."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from duckdb import DuckDBPyConnection

from insight_agents.executor import spans
from insight_agents.executor.sql import on_days
from insight_agents.shops.manifest import Part, Piece

_MOVED = timedelta(days=31)
"""How far an order's date may be from that of its other version."""
_KEYS = {
    "orders": "coalesce(\"order\", '@' || date)",
    # A refund that comes in a later file does not replace its sale.
    "lines": 'CASE WHEN "order" IS NULL OR refunds IS NOT NULL AND sales IS NULL '
    "THEN coalesce(\"order\", '') || '@' || date ELSE \"order\" END",
    "keys": "_key",
}


class Losses:
    """`pieces` are a view's, in order. Only pairs with a `fresh` one among them are compared."""

    def __init__(
        self,
        db: DuckDBPyConnection,
        pieces: list[Piece],
        fresh: set[int],
        parts: list[Part],
        rows: Callable[[Part], str],
    ) -> None:
        self.db, self.rows, self.rule = db, rows, pieces[-1].replacing
        self.name = f"lost_{pieces[-1].view}"
        pairs = list(self._rivals(pieces, fresh))
        self.involved = {piece.id for pair in pairs for piece in pair}
        if not pairs:
            return
        if self.rule == "dates":
            self._by_dates(pairs)
        else:
            self._by_keys(pairs, [part for part in parts if self.involved & set(part.pieces)])

    def _reach(self, piece: Piece) -> spans.Days:
        if self.rule in ("dates", "keys"):
            return ((piece.span[0] - timedelta(1), piece.span[1] + timedelta(1)),)
        return ((piece.span[0] - _MOVED, piece.span[1] + _MOVED),)

    def _rivals(self, pieces: list[Piece], fresh: set[int]) -> Iterator[tuple[Piece, Piece]]:
        """Each pair, the earlier first, of which one may have rows of the other."""
        for at, later in enumerate(pieces):
            if self.rule == "nothing" or later.id not in fresh:
                continue
            ((first, last),) = self._reach(later)
            for earlier in pieces[:at]:
                is_near = earlier.span[0] <= last and earlier.span[1] >= first
                if is_near and earlier.id not in later.apart and share_scope(earlier, later):
                    yield earlier, later

    def _by_dates(self, pairs: list[tuple[Piece, Piece]]) -> None:
        lost = [
            f"({earlier.id}, {later.id}, DATE '{first}', DATE '{last}')"
            for earlier, later in pairs
            for first, last in spans.shared(tuple(earlier.covered), tuple(later.covered))
        ]
        if not lost:
            self.involved = set()
            return
        self.db.execute(
            f"CREATE OR REPLACE TEMP TABLE {self.name} AS "
            f"FROM (VALUES {', '.join(lost)}) t(_loser, _winner, _first, _last)"
        )

    def _by_keys(self, pairs: list[tuple[Piece, Piece]], parts: list[Part]) -> None:
        near = spans.union(*(spans.shared(self._reach(a), self._reach(b)) for a, b in pairs))
        versions = " UNION ALL ".join(
            f"SELECT _piece, {_KEYS[self.rule]} AS key, date, "
            f"{'_updated' if '_updated' in part.columns else 'NULL::TIMESTAMP'} AS updated, "
            f"{'product' if 'product' in part.columns else 'NULL'} AS item "
            f"FROM {self.rows(part)} WHERE {on_days(near)}"
            for part in parts
        )
        listed = ", ".join(
            f"({a.id}, {b.id}, DATE '{b.span[0]}', DATE '{b.span[1]}', {b.rows})" for a, b in pairs
        )
        # In steps, so that the versions meet by their keys before anything else is joined.
        self.db.execute(f"""
            CREATE OR REPLACE TEMP TABLE versions AS
            SELECT _piece, md5_number(key) AS key, min(date) AS date, max(updated) AS updated,
                   min(hash(item)) AS item
            FROM ({versions}) GROUP BY ALL;
            CREATE OR REPLACE TEMP TABLE met AS
            SELECT a._piece AS earlier, b._piece AS later, key, a.date,
                   a.item = b.item AS is_alike, a.updated > b.updated AS is_stale
            FROM versions a JOIN versions b USING (key) WHERE a._piece <> b._piece;
            DROP TABLE versions
        """)
        # Plain tables may number their orders afresh in each file. So an order outside the newer
        # file's dates is taken to have moved only if it is of the same goods, and one of few.
        self.db.execute(f"""
            CREATE OR REPLACE TEMP TABLE {self.name} AS
            WITH pairs(earlier, later, first, last, lines) AS (VALUES {listed}), judged AS (
                SELECT pairs.*, count(*) FILTER (date NOT BETWEEN first AND last) AS outside
                FROM met JOIN pairs USING (earlier, later) GROUP BY ALL
            )
            SELECT if(is_stale, later, earlier) AS _loser, if(is_stale, earlier, later) AS _winner,
                   key AS _lost
            FROM met JOIN judged USING (earlier, later)
            WHERE {self.rule != "lines"} OR date BETWEEN first AND last
                OR (is_alike AND outside <= 1 + lines / 40);
            DROP TABLE met
        """)

    def _is_lost(self, part: Part) -> str:
        if self.rule != "dates":
            return f"_piece = _loser AND md5_number({_KEYS[self.rule]}) = lost._lost"
        end = "end_date" if "end_date" in part.columns else "date"
        return f"_piece = _loser AND date <= lost._last AND {end} >= lost._first"

    def of(self, part: Part) -> dict[int, int]:
        """For each of a part's pieces that loses rows, how many of those counted."""
        if not self.involved & set(part.pieces):
            return {}
        found = self.db.execute(
            f"SELECT _piece, count(*) FILTER (_out IS NULL) FROM {self.rows(part)} "
            f"SEMI JOIN {self.name} lost ON {self._is_lost(part)} GROUP BY ALL"
        )
        return dict(found.fetchall())

    def winners(self, loser: int) -> set[int]:
        found = self.db.execute(f"SELECT DISTINCT _winner FROM {self.name} WHERE _loser = {loser}")
        return {row[0] for row in found.fetchall()}

    def kept(self, part: Part) -> str:
        join = f"ANTI JOIN {self.name} lost ON {self._is_lost(part)}"
        return f"(SELECT kept.* FROM {self.rows(part)} kept {join})"


def share_scope(one: Piece, other: Piece) -> bool:
    return all(other.scope.get(name, value) == value for name, value in one.scope.items())
