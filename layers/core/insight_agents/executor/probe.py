"""The few things that planning a query must ask of the data. Replies are kept for each version."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from threading import Lock
from typing import TYPE_CHECKING, Any, Protocol

from insight_agents.domain.catalogue import Catalogue, Source, Span
from insight_agents.executor.sql import quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = tuple[Any, ...]
_KEPT = 256
_replies: OrderedDict[tuple[str, ...], list[Row]] = OrderedDict()
_lock = Lock()


class Warehouse(Protocol):
    @property
    def catalogue(self) -> Catalogue: ...

    def cursor(self) -> "DuckDBPyConnection": ...


class Probe:
    def __init__(self, warehouse: Warehouse) -> None:
        self.catalogue = warehouse.catalogue
        self.cursor = warehouse.cursor()

    def fetch(self, sql: str, params: Mapping[str, object] | None = None) -> list[Row]:
        return self.cursor.execute(sql, params or None).fetchall()

    def row_spans(self, source: Source, measure: str) -> list[Span]:
        """The days that each row stands for, where a row is not simply one day's activity."""
        end = "date" if source.grain in ("day", "snapshot") else "end_date"
        rows = self._remembered(
            f"SELECT DISTINCT date, {end} FROM {quoted(source.view)} "
            f"WHERE {quoted(measure)} IS NOT NULL ORDER BY ALL"
        )
        return [(row[0], row[1]) for row in rows]

    def holds(self, source: Source, dimension: str, members: Sequence[str]) -> bool:
        """Whether a source has any of these members, for a dimension that has only a few."""
        rows = self._remembered(f"SELECT DISTINCT {quoted(dimension)} FROM {quoted(source.view)}")
        return any(row[0] in members for row in rows)

    def never_has(self, source: Source, measure: str, column: str) -> bool:
        """Whether a source has rows of this measure, and none of them fills this column."""
        rows = f"SELECT 1 FROM {quoted(source.view)} WHERE {quoted(measure)} IS NOT NULL"
        filled = self._remembered(f"{rows} AND {quoted(column)} IS NOT NULL LIMIT 1")
        return not filled and bool(self._remembered(f"{rows} LIMIT 1"))

    def find(self, dimension: str, test: str, value: str) -> str | None:
        """A member that passes a test on `name` and `$value`. The scan stops at the first."""
        sql = f"SELECT name FROM ({self._names(dimension)}) WHERE {test} LIMIT 1"
        rows = self._remembered(sql, value)
        return rows[0][0] if rows else None

    def nearest(self, dimension: str, text: str) -> list[str]:
        likeness = (
            "jaro_winkler_similarity(lower(name), lower($value))"
            " + contains(lower(name), lower($value))::INT"
        )
        rows = self.fetch(
            f"SELECT name, {likeness} AS likeness "
            f"FROM (SELECT DISTINCT name FROM ({self._names(dimension)})) "
            "WHERE likeness > 0.6 ORDER BY likeness DESC, name LIMIT 3",
            {"value": text[:200]},
        )
        return [row[0] for row in rows]

    def _names(self, dimension: str) -> str:
        return " UNION ALL ".join(
            f"SELECT {quoted(dimension)} AS name FROM {quoted(source.view)}"
            for source in self.catalogue.sources
            if dimension in source.dimensions
        )

    def _remembered(self, sql: str, value: str | None = None) -> list[Row]:
        key = (self.catalogue.shop, self.catalogue.version, sql, value or "")
        rows = _replies.get(key)
        if rows is None:
            rows = self.fetch(sql, None if value is None else {"value": value})
            with _lock:
                _replies[key] = rows
                if len(_replies) > _KEPT:
                    _replies.popitem(last=False)
        return rows
