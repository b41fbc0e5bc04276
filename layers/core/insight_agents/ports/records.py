"""Small JSON records, partitioned by shop: SQLite on a laptop, DynamoDB when deployed."""

import json
import sqlite3
import threading
import time
from pathlib import Path
from typing import Any, Protocol

Record = dict[str, Any]
LAST = "\U0010ffff"


class Records(Protocol):
    """A record is under 400 KB. One with a `ttl`, in seconds, is gone after that long."""

    def get(self, shop: str, key: str) -> Record | None: ...

    def put(self, shop: str, key: str, record: Record, ttl: float | None = None) -> None: ...

    def claim(self, shop: str, key: str, record: Record, ttl: float | None = None) -> bool:
        """Writes only if the key is free, and says whether it did."""

    def add(self, shop: str, key: str, amount: float, ttl: float | None = None) -> float:
        """Adds to a counter atomically and returns its total. `get` gives it as `total`."""

    def scan(
        self, shop: str, prefix: str = "", *, last: int | None = None
    ) -> list[tuple[str, Record]]:
        """The records under a prefix, or only the last few, in key order."""

    def delete(self, shop: str, key: str) -> None: ...

    def delete_all(self, shop: str, prefix: str = "") -> None: ...


def expiry(ttl: float | None) -> float | None:
    return None if ttl is None else time.time() + ttl


class SqliteRecords:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        self._db.executescript("""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA secure_delete = ON;
            CREATE TABLE IF NOT EXISTS records (
                shop TEXT, key TEXT, body TEXT NOT NULL, expires REAL, PRIMARY KEY (shop, key));
            CREATE INDEX IF NOT EXISTS expiring ON records (expires) WHERE expires IS NOT NULL;
        """)

    def _run(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            self._db.execute("DELETE FROM records WHERE expires <= ?", (time.time(),))
            return self._db.execute(sql, values).fetchall()

    def get(self, shop: str, key: str) -> Record | None:
        rows = self._run("SELECT body FROM records WHERE shop = ? AND key = ?", shop, key)
        return json.loads(rows[0][0]) if rows else None

    def put(self, shop: str, key: str, record: Record, ttl: float | None = None) -> None:
        sql = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)"
        self._run(sql, shop, key, json.dumps(record), expiry(ttl))

    def claim(self, shop: str, key: str, record: Record, ttl: float | None = None) -> bool:
        sql = "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?) RETURNING 1"
        return bool(self._run(sql, shop, key, json.dumps(record), expiry(ttl)))

    def add(self, shop: str, key: str, amount: float, ttl: float | None = None) -> float:
        sql = """
            INSERT INTO records VALUES (?1, ?2, json_object('total', ?3), ?4)
            ON CONFLICT DO UPDATE
            SET body = json_object('total', json_extract(body, '$.total') + ?3)
            RETURNING json_extract(body, '$.total')"""
        return float(self._run(sql, shop, key, amount, expiry(ttl))[0][0])

    def scan(
        self, shop: str, prefix: str = "", *, last: int | None = None
    ) -> list[tuple[str, Record]]:
        sql = """SELECT key, body FROM records WHERE shop = ? AND key BETWEEN ? AND ?
                 ORDER BY key DESC LIMIT ?"""
        rows = self._run(sql, shop, prefix, prefix + LAST, last or -1)
        return [(key, json.loads(body)) for key, body in reversed(rows)]

    def delete(self, shop: str, key: str) -> None:
        self._run("DELETE FROM records WHERE shop = ? AND key = ?", shop, key)

    def delete_all(self, shop: str, prefix: str = "") -> None:
        sql = "DELETE FROM records WHERE shop = ? AND key BETWEEN ? AND ?"
        self._run(sql, shop, prefix, prefix + LAST)
