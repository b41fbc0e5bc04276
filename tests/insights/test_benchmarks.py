from datetime import timedelta

import pandas as pd

from insight_agents.insights import peers
from tests.insights.shops import TODAY, Shop, flat, rows


def seller(home, name, margin, **more):
    table = flat("2024-11-01", Mug=1).assign(profit=10 * margin)
    return Shop(home, name, orders=table, **more)


def test_with_nothing_else_the_comparison_is_the_shops_own_past_and_says_so(home):
    result = seller(home, "alone", 0.3).ask("benchmark", metrics=["margin"])
    assert "in line with your own median over 6 months" in result.text
    assert "No industry figure" in result.notes[0]


def test_a_loaded_benchmark_comes_first(home):
    sheet = pd.DataFrame({"metric": ["margin"], "benchmark": ["45%"]})
    result = seller(home, "sheet", 0.3, benchmarks=sheet).ask("benchmark")
    assert "worse than your loaded benchmark" in result.text
    assert rows(result, "benchmarks")[0]["benchmark"] == 0.45


def test_quartiles_exist_only_while_twenty_shops_have_opted_in(home):
    private = seller(home, "private", 0.9)
    store, objects = private.store, private.objects
    for n in range(20):
        seller(home, f"sharer{n}", 0.1011 + n / 100)
        store.configure(f"sharer{n}", share_benchmarks=True)
    peers.publish(store, objects, TODAY)

    (row,) = rows(private.ask("benchmark", metrics=["margin"]), "benchmarks")
    assert (row["low"], row["benchmark"], row["high"]) == (0.15, 0.2, 0.24)
    assert b"sharer" not in objects.get(peers.KEY)
    assert peers.published(objects, TODAY + timedelta(days=60)) is None

    store.configure("sharer0", share_benchmarks=False)
    peers.publish(store, objects, TODAY)
    assert "your own median" in private.ask("benchmark", metrics=["margin"]).text
