import csv
import io
from textwrap import dedent

import pytest

from insight_agents.loading.load import load_files, undo
from insight_agents.loading.options import LoadOptions
from insight_agents.shops.warehouse import open_warehouse


class Shop:
    """Writes files, loads them, and reads the views."""

    def __init__(self, store, folder):
        self.store, self.folder, self.name = store, folder, "mine"

    def write(self, content, name="orders.csv", encoding="utf-8", delimiter=","):
        if isinstance(content, list):
            out = io.StringIO()
            csv.writer(out, delimiter=delimiter).writerows(content)
            content = out.getvalue()
        elif isinstance(content, str):
            content = dedent(content).lstrip("\n")
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    def load(self, content, name="orders.csv", **options):
        return self.load_paths(self.write(content, name), **options)

    def load_paths(self, *paths, **options):
        return load_files(self.store, self.name, paths, LoadOptions(**options))

    def undo(self, report):
        undo(self.store, self.name, report.id)

    @property
    def catalogue(self):
        return self.store.catalogue(self.name)

    @property
    def source(self):
        (source,) = self.catalogue.sources
        return source

    def rows(self, sql):
        found = open_warehouse(self.store, self.name).cursor().execute(sql).fetchall()
        return [tuple(_plain(cell) for cell in row) for row in found]

    def total(self, *measures, view=None):
        sums = ", ".join(f"sum({measure})" for measure in measures)
        (row,) = self.rows(f"SELECT {sums} FROM {view or self.source.view}")
        return row if len(row) > 1 else row[0]

    def by(self, dimension, measure="sales", view=None):
        sql = f'SELECT "{dimension}", sum({measure}) FROM {view or self.source.view} GROUP BY 1'
        return {name: value for name, value in self.rows(sql) if value is not None}

    def covered(self):
        return [(str(first), str(last)) for first, last in self.source.covered]


def _plain(cell):
    if hasattr(cell, "isoformat"):
        return cell.isoformat()
    return float(cell) if hasattr(cell, "quantize") else cell


@pytest.fixture
def shop(deps, tmp_path):
    return Shop(deps.shops, tmp_path / "files")
