"""How often `why` finds a planted cause, and how often it and `anomalies` raise a false alarm.

python -m benchmarks.causes [--shops 210] [--seed 0] [--misses]

Each shop is written to CSV and goes through the real loader.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import planted
from insight_agents.domain.answer import Result
from insight_agents.domain.plan import Plan
from insight_agents.insights.run import analyse
from insight_agents.loading.load import load_files
from insight_agents.loading.options import LoadOptions
from insight_agents.ports.objects import FolderObjects
from insight_agents.shops.store import ShopStore
from insight_agents.shops.warehouse import Warehouse, open_warehouse


@contextmanager
def loaded(files: list[Path], currency: str | None) -> Iterator[tuple[Warehouse, FolderObjects]]:
    """A shop of these files, in a folder that is removed afterwards."""
    with TemporaryDirectory() as home:
        objects = FolderObjects(Path(home))
        store = ShopStore(objects)
        load_files(store, "shop", files, LoadOptions(currency=currency))
        yield open_warehouse(store, "shop"), objects


def is_found(shop: planted.Shop, why: Result) -> bool:
    if shop.member is None:
        return why.causes == []
    first = [(cause.dimension, cause.member) for cause in why.causes or []][:1]
    return first == [(shop.dimension, shop.member)] and shop.member in why.text


def trial(seed: int, kind: str) -> Iterator[tuple[str, bool, str]]:
    """Each check on one shop: its name, whether it passed, and what to show if it did not."""
    shop = planted.make(seed, kind)
    with TemporaryDirectory() as folder, loaded(shop.write(Path(folder)), "EUR") as (data, objects):
        why = analyse(Plan(analysis="why"), data, shop.today, objects)
        check = "first in causes and named" if shop.member else "no cause"
        yield f"{kind}: {check}", is_found(shop, why), f"{shop.member} {shop.traits} {why.causes}"
        if kind == "steady":
            odd = analyse(Plan(analysis="anomalies"), data, shop.today, objects)
            yield "steady: no anomaly", odd.text.startswith("Nothing unusual"), odd.text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shops", type=int, default=210, help="how many have a planted cause")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    args = parser.parse_args()
    counts = dict.fromkeys(planted.KINDS, args.shops // len(planted.KINDS))
    counts |= dict.fromkeys(("broad", "steady"), args.shops // 3)
    passed: dict[str, list[bool]] = defaultdict(list)
    for kind, count in counts.items():
        for seed in range(args.seed, args.seed + count):
            for check, ok, detail in trial(seed, kind):
                passed[check].append(ok)
                if args.misses and not ok:
                    print(f"seed {seed}, {check}: {detail}", flush=True)
    passed["**all planted**"] = [ok for c, oks in passed.items() if "first" in c for ok in oks]
    print("| check | shops | passed |\n|---|--:|--:|")
    for check, oks in passed.items():
        print(f"| {check} | {len(oks)} | {sum(oks) / len(oks):.1%} |")


if __name__ == "__main__":
    main()
