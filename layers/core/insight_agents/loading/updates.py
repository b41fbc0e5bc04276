"""Tells a report of the orders that changed in a period from one of the orders placed in it."""

from datetime import UTC, date, timedelta
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

_LEAST_DAYS = 3
"""Any report's first orders may wait this long for their last change."""
_LEAST_EXPECTED = 6
_WEEK = timedelta(7)


def whole_from(db: DuckDBPyConnection, rows: str, zone: str | None) -> date | None:
    """The day of the first change, if the orders from before it thin out as stragglers do."""
    days = db.execute(
        f'SELECT date, count(DISTINCT "order"), min(_updated) FROM {rows} '
        "WHERE date IS NOT NULL AND _updated IS NOT NULL GROUP BY 1 ORDER BY 1"
    ).fetchall()
    if not days:
        return None
    changed = min(updated for *_, updated in days)
    start: date = changed.replace(tzinfo=UTC).astimezone(ZoneInfo(zone or "UTC")).date()
    first, last = days[0][0], min(days[-1][0], start + _WEEK - timedelta(1))
    if (start - first).days < _LEAST_DAYS or last < start:
        return None
    daily = sum(n for day, n, _ in days if start <= day <= last) / ((last - start).days + 1)
    older = ((start - first).days + 1) // 2
    found = sum(n for day, n, _ in days if (day - first).days < older)
    expected = daily * older
    return start if expected >= _LEAST_EXPECTED and found < expected / 3 else None
