"""What matching names adds to planning, in shops with few and with very many products.

Times are the CPU time of one warm `plan_locally`, on questions that no cache has seen.
"""

import argparse
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from insight_agents.domain.question import Brief, Question
from insight_agents.loading.load import load_files
from insight_agents.loading.options import LoadOptions
from insight_agents.planner.local.planner import plan_locally
from insight_agents.settings import Settings
from insight_agents.wiring import Deps

SIZES = (100, 100_000)
RUNS = 40
GOODS = ("mug", "lamp", "candle", "blanket", "kettle", "notebook", "planter", "basket")
COLOURS = ("red", "blue", "green", "black", "ivory", "amber")
WORDINGS: dict[str, Callable[[list[str]], str]] = {
    "no name": lambda _: "top 5 products",
    "whole name": lambda words: f"sales of {' '.join(words)}",
    "part of a name": lambda words: f"sales of the {words[0]} {words[2]}",
    "misspelt name": lambda words: f"sales of {words[0][:3]}{words[0][4:]} {words[1]} {words[2]}",
    "a kind of product": lambda words: f"sales of {words[1]} {words[2]}s",
    "not in the shop": lambda words: f"sales of the {words[0][::-1]}q trombone",
}


def product_names(count: int, rng: Random) -> list[str]:
    """A made-up brand, a colour and a kind of goods."""
    names: set[str] = set()
    while len(names) < count:
        brand = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))
        names.add(f"{brand} {rng.choice(COLOURS)} {rng.choice(GOODS)}")
    return sorted(names)


def measure(count: int, folder: Path) -> tuple[float, dict[str, list[float]]]:
    """Milliseconds for the first question, which builds the index, and for each wording."""
    rng, shop = Random(0), f"shop{count}"
    names = product_names(count, rng)
    file = folder / f"{shop}.csv"
    file.write_text("date,product,sales\n" + "".join(f"2025-03-01,{name},5\n" for name in names))
    deps = Deps(Settings(home=folder / "home"))
    load_files(deps.shops, shop, [file], LoadOptions())
    catalogue = deps.shops.catalogue(shop)

    def timed(text: str) -> float:
        question = Question(shop=shop, text=text, today=date(2025, 4, 2))
        began = time.thread_time()
        plan_locally(question, Brief(route="presenter"), catalogue, deps)
        return (time.thread_time() - began) * 1000

    first = timed("sales last month")
    return first, {
        kind: [timed(f"{word(name.split())} last month") for name in rng.sample(names, RUNS)]
        for kind, word in WORDINGS.items()
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with TemporaryDirectory() as folder:
        (_, few), (first, many) = (measure(count, Path(folder)) for count in SIZES)
    print(f"| question | {SIZES[0]} products, ms | {SIZES[1]:,} products, ms | p90 | added |")
    print("|---|---:|---:|---:|---:|")
    for kind in WORDINGS:
        small, large, slow = median(few[kind]), median(many[kind]), quantiles(many[kind], n=10)[-1]
        print(f"| {kind} | {small:.1f} | {large:.1f} | {slow:.1f} | {large - small:.1f} |")
    print(f"\nThe first question after a load indexes the {SIZES[1]:,} names in {first:.0f} ms.")


if __name__ == "__main__":
    main()
