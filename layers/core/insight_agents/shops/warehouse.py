"""A shop's views in DuckDB, kept open for as long as the shop is unchanged."""

import glob
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING
from uuid import uuid4

from insight_agents.domain.catalogue import Catalogue
from insight_agents.shops.manifest import Manifest, Scan
from insight_agents.shops.sql import quoted, text
from insight_agents.shops.store import ShopStore

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_KEPT = 8
_open: dict[tuple[str, str], "Warehouse"] = {}


@dataclass(frozen=True)
class Warehouse:
    catalogue: Catalogue
    files: list[Path]
    view_sql: list[str]
    """Statements that make the views in any DuckDB that may read `files`."""
    _database: "DuckDBPyConnection"

    def cursor(self) -> "DuckDBPyConnection":
        """A connection for one thread."""
        return self._database.cursor()


def open_warehouse(store: ShopStore, shop: str) -> Warehouse:
    manifest = store.manifest(shop)
    key = (shop, manifest.catalogue.version)
    warehouse = _open.pop(key, None)
    # A warm Lambda drops its copies of other shops' files when its disk fills.
    if warehouse is None or not all(path.exists() for path in warehouse.files):
        warehouse = _opened(store, manifest)
    others = list(_open)
    for other in others[: -_KEPT + 1] + [other for other in others if other[0] == shop]:
        _open.pop(other, None)
    _open[key] = warehouse
    return warehouse


def connect(spill: Path | None = None, **config: str) -> "DuckDBPyConnection":
    """A database in memory that never goes to the network for an extension."""
    import duckdb

    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(spill or Path(gettempdir(), f"insight-{uuid4().hex}")),
            **config,
        }
    )
    database.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return database


def parquet(paths: list[Path], options: str = "") -> str:
    """Reads exactly these files, whatever characters their folders' names have."""
    names = ", ".join(text(unglobbed(path)) for path in paths)
    return f"read_parquet([{names}], hive_partitioning = false{options})"


def unglobbed(path: Path) -> str:
    return glob.escape(str(path))


def _opened(store: ShopStore, manifest: Manifest) -> Warehouse:
    keys = {key for scans in manifest.views.values() for scan in scans for key in scan.files}
    paths = {key: store.objects.local_path(key).absolute() for key in sorted(keys)}

    def select(scan: Scan) -> str:
        where = f" WHERE {scan.where}" if scan.where else ""
        return f"SELECT {scan.select} FROM {parquet([paths[key] for key in scan.files])}{where}"

    statements = [
        f"CREATE VIEW {quoted(view)} AS {' UNION ALL '.join(map(select, scans))}"
        for view, scans in manifest.views.items()
    ]
    database = connect()
    # The files never change, so their footers are read once.
    database.execute("SET GLOBAL parquet_metadata_cache = true")
    for statement in statements:
        database.execute(statement)
    return Warehouse(manifest.catalogue, list(paths.values()), statements, database)
