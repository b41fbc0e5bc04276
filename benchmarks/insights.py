"""Warm time of each analysis, beside a bare query on the same data.

python -m benchmarks.insights FILE... [--runs 5]
python -m benchmarks.insights --lines 10000000
"""

import argparse
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np

from benchmarks.causes import loaded
from benchmarks.lines import write_lines
from insight_agents.domain.plan import Analysis, Plan
from insight_agents.executor.sql import quoted
from insight_agents.insights.run import analyse


def timed(job: Callable[[], object], runs: int) -> list[tuple[float, float]]:
    """Milliseconds on the clock and on all processors, for each run."""
    times = []
    for _ in range(runs):
        clock, cpu = time.perf_counter(), time.process_time()
        job()
        times.append((1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)))
    return times


def report(files: list[Path], runs: int) -> None:
    with loaded(files, None) as (warehouse, objects):
        span, source = warehouse.catalogue.span(), warehouse.catalogue.sources[0]
        assert span, "the files hold no sales"
        today = span[1] + timedelta(days=1)
        bare = f"SELECT date, sum(sales) FROM {quoted(source.view)} GROUP BY date"
        query = np.median(timed(lambda: warehouse.cursor().execute(bare).fetchall(), runs + 1), 0)
        times = {}
        for analysis in get_args(Analysis):
            job = partial(analyse, Plan(analysis=analysis), warehouse, today, objects)
            if job().status == "answered":
                times[analysis] = timed(job, runs)
    rows = {name: np.median(taken, axis=0) for name, taken in times.items()}
    rows["**p90 of all runs**"] = np.percentile(np.concatenate(list(times.values())), 90, axis=0)
    print(f"{source.rows:,} lines; a bare query of sales by day takes {query[0]:.0f} ms.\n")
    print("| analysis | ms | CPU ms | × the bare query |\n|---|--:|--:|--:|")
    for name, (clock, cpu) in rows.items():
        print(f"| {name} | {clock:.0f} | {cpu:.0f} | {clock / query[0]:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--lines", type=int, default=500_000, help="to generate, with no file")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        generated = Path(folder, "lines.csv")
        if not args.files:
            write_lines(generated, args.lines)
        report(args.files or [generated], args.runs)


if __name__ == "__main__":
    main()
