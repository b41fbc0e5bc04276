"""Times answers through each door, beside bare DuckDB and any peers, on the same questions."""

import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import date
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks import lines
from benchmarks.answers import doors, questions
from benchmarks.answers.doors import INSIGHT, Door, Rows
from benchmarks.answers.questions import Question
from insight_agents.settings import Settings
from insight_agents.shops.sql import quoted, text
from insight_agents.shops.warehouse import open_warehouse
from insight_agents.wiring import Deps

WARM_UP, EVERYDAY, INSIGHTS, COLD = 5, 100, 20, 5
COMPARED_ROWS = 50
"""MCP gives only the start of a long table."""
Opener = Callable[[], AbstractContextManager[Door]]


def prepare(file: Path, folder: Path) -> tuple[date, date]:
    """Loads the file, and gives the others its sales, already cleaned, as one Parquet file."""
    run(folder, INSIGHT, "load", str(file.absolute()), "--shop", "default")
    warehouse = open_warehouse(Deps(Settings(home=folder / "home")).shops, "default")
    [source] = warehouse.catalogue.sources
    warehouse.cursor().execute(
        f"""COPY (SELECT date, "order" AS order_id, product, country, sales::DOUBLE AS sales,
                         units::DOUBLE AS units
                  FROM {quoted(source.view)} WHERE sales IS NOT NULL ORDER BY date)
            TO {text(str(folder / "lines.parquet"))}"""
    )
    return source.covered[0][0], source.covered[-1][1]


def run(folder: Path, *call: str, given: str = "") -> float:
    """Seconds from start to exit."""
    started, env = time.perf_counter(), doors.environment(folder)
    subprocess.run(call, cwd=folder, env=env, input=given.encode(), capture_output=True, check=True)
    return time.perf_counter() - started


def timed(opener: Opener, asked: Sequence[Question]) -> tuple[list[float], list[Rows], float]:
    """Milliseconds and rows of each warm answer, and the process's peak memory in MB (Linux)."""
    times, answers = [], []
    with opener() as door:
        for question in asked:
            started = time.perf_counter()
            answers.append(door.ask(question))
            times.append((time.perf_counter() - started) * 1000)
        status = Path(f"/proc/{door.pid}/status").read_text()
    return times[WARM_UP:], answers, int(status.split("VmHWM:")[1].split()[0]) / 1024


def check(name: str, asked: Sequence[Question], given: list[Rows], right: list[Rows]) -> None:
    """A fast wrong answer is no result."""
    for question, *both in zip(asked, given, right, strict=True):
        # A series has a zero for a day without sales, where the bare query has no row.
        figures = ([float(row[-1]) for row in rows if row[-1]] for rows in both)
        totals = (sum(some[:COMPARED_ROWS]) for some in figures)
        if not math.isclose(*totals, rel_tol=1e-6):
            sys.exit(f"{name} and DuckDB disagree on {question.text!r}.")


def measure(title: str, file: Path, peers: dict[str, str]) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        span = prepare(file, folder)
        asked = questions.everyday(*span, WARM_UP + EVERYDAY)
        openers: dict[str, Opener] = {
            **{name: partial(doors.peer, folder, name, python) for name, python in peers.items()},
            "insight chat": partial(doors.chat, folder),
            "insight serve (HTTP)": partial(doors.http, folder),
            "insight mcp": partial(doors.mcp, folder),
        }
        cold: dict[str, Callable[[Question], float]] = {
            **{name: partial(cold_peer, folder, name, python) for name, python in peers.items()},
            "insight chat": lambda question: run(folder, INSIGHT, "ask", question.text),
        }
        print(f"\n{title}\n\n| | median ms | × DuckDB | p90 ms | peak MB | cold s |")
        print("|---|--:|--:|--:|--:|--:|")
        results = {name: timed(opener, asked) for name, opener in openers.items()}
        bare, right, _ = results["duckdb"]
        for name, (times, answers, peak) in results.items():
            check(name, asked, answers, right)
            first = f"{median(map(cold[name], asked[:COLD])):.2f}" if name in cold else ""
            show(name, times, f"{median(times) / median(bare):.1f}", peak, first)
        insights = questions.insights(*span, WARM_UP + INSIGHTS)
        times, _, peak = timed(openers["insight chat"], insights)
        show("insight chat: why, performance, anomalies", times, "", peak, "")


def cold_peer(folder: Path, name: str, python: str, question: Question) -> float:
    return run(folder, python, doors.PEER, name, "lines.parquet", given=json.dumps(question))


def show(name: str, times: list[float], ratio: str, peak: float, cold: str) -> None:
    p90 = quantiles(times, n=10)[-1]
    print(
        f"| {name} | {median(times):.1f} | {ratio} | {p90:.1f} | {peak:.0f} | {cold} |", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.answers", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="order tables with a country column")
    parser.add_argument("--lines", nargs="*", type=int, default=[10_000, 500_000], metavar="N")
    for name in ("vanna", "pandasai"):
        parser.add_argument(f"--{name}", metavar="PYTHON", help=f"an interpreter that has {name}")
    args = parser.parse_args()
    pythons = {"duckdb": sys.executable, "vanna": args.vanna, "pandasai": args.pandasai}
    peers = {name: str(Path(python).absolute()) for name, python in pythons.items() if python}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(
            f"insight --help: {median(run(folder, INSIGHT, '--help') for _ in range(COLD)):.2f} s"
        )
        for file in args.files:
            measure(file.name, file, peers)
        for count in args.lines:
            lines.write_lines(folder / "lines.csv", count)
            measure(f"{count:,} seeded lines", folder / "lines.csv", peers)


if __name__ == "__main__":
    main()
