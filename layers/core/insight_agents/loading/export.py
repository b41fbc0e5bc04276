"""Writes a shop's data back out, one CSV file for each view."""

from pathlib import Path

from insight_agents.shops.sql import quoted, text
from insight_agents.shops.store import ShopStore
from insight_agents.shops.views import COSTS
from insight_agents.shops.warehouse import open_warehouse, parquet


def export_shop(store: ShopStore, shop: str, folder: Path) -> list[Path]:
    warehouse = open_warehouse(store, shop)
    queries = {source.view: f"FROM {quoted(source.view)}" for source in warehouse.catalogue.sources}
    if costs := [piece.file for piece in store.history(shop).pieces if piece.view == COSTS]:
        rows = parquet(list(map(store.objects.local_path, costs)), ", union_by_name = true")
        queries["unit_costs"] = f"SELECT COLUMNS('^[^_]|^_from$') FROM {rows} WHERE _out IS NULL"
    folder.mkdir(parents=True, exist_ok=True)
    with warehouse.cursor() as cursor:
        for name, query in queries.items():
            kinds = cursor.execute(f"DESCRIBE {query}").fetchall()
            columns = ", ".join(f"{_cell(quoted(k[0]), k[1])} AS {quoted(k[0])}" for k in kinds)
            path = text(folder / f"{name}.csv")
            cursor.execute(f"COPY (SELECT {columns} FROM ({query})) TO {path} (FORMAT csv, HEADER)")
    return [folder / f"{name}.csv" for name in queries]


def _cell(column: str, kind: str) -> str:
    if kind == "VARCHAR":  # a spreadsheet would run text that starts like a formula
        return rf"regexp_replace({column}, '^([-=+@\t\r])', '''\1')"
    return f"rtrim(rtrim({column}::VARCHAR, '0'), '.')" if kind.startswith("DECIMAL") else column
