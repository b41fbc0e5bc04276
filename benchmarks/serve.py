"""`insight serve` on loopback: what each door adds to an answer, and a minute under load.

python -m benchmarks.serve [--lines 100000] [--seconds 60]
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.lines import write_lines
from insight_local.notebook import Shop

SHOPS = ["north", "south", "east", "west"]
CLIENTS = 16
QUESTIONS = ["What are my total sales?", "Top 5 products by sales", "Sales by month"]
ROUNDS = 150
INSIGHT = [sys.executable, "-c", "from insight_local.cli.main import main; main()"]

Expected = dict[tuple[str, str], list[list[Any]]]


class Http:
    """One kept-alive connection, with as little of the client's own time as can be."""

    def __init__(self, port: int, shop: str) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"X-Insight-Shop": shop, "Content-Type": "application/json"}

    def __call__(self, method: str, path: str, body: object = None) -> Any:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        self._connection.request(method, path, data, self._headers)
        response = self._connection.getresponse()
        reply = response.read()
        if response.status >= 400:
            raise OSError(f"{response.status} {reply!r}")
        return json.loads(reply) if reply else None

    def ask(self, question: str) -> Any:
        return self("POST", "/v1/ask", {"question": question})


@contextmanager
def server() -> Iterator[tuple[int, psutil.Process]]:
    command = [*INSIGHT, "serve", "--port", "0", "--shop", SHOPS[0], "--no-open"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            port = int(process.stdout.readline().split(":")[2].split("/")[0])
            http = Http(port, SHOPS[0])
            http("GET", "/config.json")
            ready = time.perf_counter() - began
            http.ask(QUESTIONS[0])
            print(
                f"Serving after {ready:.2f} s; first answer at {time.perf_counter() - began:.2f} s."
            )
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


async def doors(port: int, shop: Shop) -> None:
    """The doors take turns, so that whatever else the machine does falls on all alike."""
    http, times = Http(port, shop.name), defaultdict(list)
    turns = Random(0)
    stdio = StdioServerParameters(
        command=INSIGHT[0], args=[*INSIGHT[1:], "mcp", "--shop", shop.name], env=dict(os.environ)
    )
    async with Client(stdio) as piped, Client(f"http://127.0.0.1:{port}/v1/mcp") as served:
        ways: dict[str, Callable[[str], Any]] = {
            "In process": shop.ask,
            "HTTP": http.ask,
            "MCP on stdio": lambda text: piped.call_tool("ask", {"question": text}),
            "MCP over HTTP": lambda text: served.call_tool("ask", {"question": text}),
        }
        for _ in range(ROUNDS):
            for name, ask in turns.sample(list(ways.items()), len(ways)):
                began = time.perf_counter()
                if asyncio.iscoroutine(reply := ask(QUESTIONS[1])):
                    assert (await reply).structured_content["status"] == "answered"
                times[name].append((time.perf_counter() - began) * 1000)
    bare = times["In process"]
    print(
        "\n| Door | Warm answer, median ms | Added ms | Ratio | Fastest ms |\n|---|---|---|---|---|"
    )
    for name in ways:
        taken = times[name]
        ms, added = median(taken), median(a - b for a, b in zip(taken, bare, strict=True))
        print(f"| {name} | {ms:.1f} | {added:.1f} | {ms / median(bare):.2f} | {min(taken):.1f} |")


def keep_asking(port: int, shop: str, expected: Expected, until: float) -> list[tuple[str, float]]:
    http, outcomes = Http(port, shop), []
    for question in cycle(QUESTIONS):
        if (began := time.perf_counter()) > until:
            break
        try:
            answer = http.ask(question)
            is_right = answer["tables"][0]["rows"] == expected[shop, question]
            outcome = "right" if is_right else "crossed"
        except (OSError, IndexError):
            outcome = "error"
        outcomes.append((outcome, (time.perf_counter() - began) * 1000))
    return outcomes


def keep_loading(port: int, file: Path, until: float) -> Counter[str]:
    """Uploads to a fifth shop, which is erased each time so that every load is a whole one."""
    http, data, states = Http(port, "loading"), file.read_bytes(), Counter[str]()
    while time.perf_counter() < until:
        upload = http("POST", "/v1/uploads", {"files": [{"name": file.name, "size": len(data)}]})
        http("PUT", upload["targets"][0]["url"], data)
        while (state := http("GET", f"/v1/uploads/{upload['id']}")["state"]) == "loading":
            time.sleep(0.2)
        states[state] += 1
        http("DELETE", "/v1/shop?confirm=loading")
    return states


def crowd(port: int, process: psutil.Process, expected: Expected, file: Path, seconds: int) -> bool:
    until, memory = time.perf_counter() + seconds, []
    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        loading = pool.submit(keep_loading, port, file, until)
        clients = [
            pool.submit(keep_asking, port, SHOPS[n % len(SHOPS)], expected, until)
            for n in range(CLIENTS)
        ]
        while time.perf_counter() < until:
            memory.append(process.memory_info().rss / 2**20)
            time.sleep(0.25)
    outcomes = [outcome for client in clients for outcome in client.result()]
    counts, loads = Counter(kind for kind, _ in outcomes), loading.result()
    cuts, quarter = quantiles((ms for _, ms in outcomes), n=100), len(memory) // 4
    by_quarter = (median(memory[n * quarter : (n + 1) * quarter]) for n in range(4))
    rows = {
        "Answers": f"{len(outcomes):,} ({len(outcomes) / seconds:.0f} a second)",
        "Errors": counts["error"],
        "Wrong or crossed": counts["crossed"],
        "Median, 95th percentile ms": f"{cuts[49]:.0f}, {cuts[94]:.0f}",
        "Loads meanwhile, failed": f"{loads.total()}, {loads.total() - loads['loaded']}",
        "Memory by quarter, median MB": ", ".join(f"{mb:.0f}" for mb in by_quarter),
    }
    print(f"\n| {CLIENTS} clients, {len(SHOPS)} shops, {seconds} s | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))
    return set(counts) == {"right"} and set(loads) == {"loaded"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000, help="order lines in each shop")
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ.update(INSIGHT_HOME=folder, INSIGHT_LLM="none")
        file, expected = Path(folder, "lines.csv"), Expected()
        for seed, name in enumerate(SHOPS):
            write_lines(file, options.lines, seed=seed)
            shop = Shop(name)
            shop.load(file)
            expected |= {(name, q): shop.ask(q).answer.tables[0].rows for q in QUESTIONS}
        assert len(set(map(str, expected.values()))) == len(expected), "the shops must differ"
        with server() as (port, process):
            asyncio.run(doors(port, Shop(SHOPS[0])))
            is_sound = crowd(port, process, expected, file, options.seconds)
    sys.exit(not is_sound)


if __name__ == "__main__":
    main()
