"""Times loading against DuckDB's bare copy of the same CSV to Parquet, and then adding one day.

Each step runs in a process of its own, so that its peak memory is its own. Imports are not timed.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

from benchmarks.lines import DAYS, LAST_DAY, write_lines
from insight_agents.loading.load import load_files, undo
from insight_agents.ports.objects import FolderObjects
from insight_agents.shops.sql import text
from insight_agents.shops.store import ShopStore
from insight_agents.shops.warehouse import open_warehouse

MOST_TIMES, MOST_MEGABYTES = 4, 1536
Step = Callable[[Path, Path], None]


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def copy(file: Path, home: Path) -> None:
    source = f"read_csv({text(file)})"
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(f"COPY (FROM {source}) TO {text(home / 'bare.parquet')}")


def load(file: Path, home: Path) -> None:
    load_files(ShopStore(FolderObjects(home)), "shop", [file])


def take_back(file: Path, home: Path) -> None:
    store = ShopStore(FolderObjects(home))
    undo(store, "shop", store.loads("shop")[-1].id)


def _timed(step: Step, file: Path, home: Path) -> Cost:
    started, cpu = time.perf_counter(), time.process_time()
    step(file, home)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 2 ** (20 if sys.platform == "darwin" else 10)
    return Cost(time.perf_counter() - started, time.process_time() - cpu, megabytes)


def measure(name: str, step: Step, file: Path, home: Path, bare: Cost | None = None) -> Cost:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        cost = pool.submit(_timed, step, file, home).result()
    bare = bare or cost
    print(
        f"| {name} | {cost.seconds:.2f} | {cost.seconds / bare.seconds:.2f} | {cost.cpu:.2f} | "
        f"{cost.cpu / bare.cpu:.2f} | {cost.megabytes:,.0f} |",
        flush=True,
    )
    return cost


def run(lines: int, home: Path) -> bool:
    """Gives whether the load met its targets."""
    a_day = max(lines // DAYS, 3)
    whole = write_lines(home / "lines.csv", lines)
    day = write_lines(home / "day.csv", a_day, seed=1, last_day=LAST_DAY + timedelta(1), days=1)
    bare = measure(f"Bare copy of {lines:,} lines", copy, whole, home)
    loaded = measure(f"Load {lines:,} lines", load, whole, home, bare)
    measure(f"Add a day of {a_day:,} lines", load, day, home, bare)
    measure("Load that day again", load, day, home, bare)
    measure("Undo that", take_back, day, home, bare)
    measure("The same day into an empty shop", load, day, home / "empty", bare)
    warehouse = open_warehouse(ShopStore(FolderObjects(home)), "shop")
    stored = warehouse.cursor().execute("SELECT count(*) FROM orders").fetchall()[0][0]
    if stored != lines + a_day:
        raise SystemExit(f"The shop has {stored:,} lines, not {lines + a_day:,}.")
    return loaded.seconds <= MOST_TIMES * bare.seconds and loaded.megabytes < MOST_MEGABYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="real files to time as well")
    parser.add_argument("--lines", type=int, default=5_000_000)
    given = parser.parse_args()
    print("| step | seconds | × bare | CPU seconds | × bare | peak MB |\n|---|--:|--:|--:|--:|--:|")
    for file in given.files:
        with TemporaryDirectory() as home:
            bare = measure(f"Bare copy of {file.name}", copy, file, Path(home))
            measure(f"Load {file.name}", load, file, Path(home), bare)
    with TemporaryDirectory() as home:
        is_met = run(given.lines, Path(home))
    print(
        f"\nAt most {MOST_TIMES}× and under {MOST_MEGABYTES} MB: {'met' if is_met else 'missed'}."
    )


if __name__ == "__main__":
    main()
