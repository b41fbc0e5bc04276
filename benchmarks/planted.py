"""Seeded shops of varied shape, each with one planted cause or none."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

KINDS = ("product", "category", "place", "channel", "price", "traffic", "conversion")
COUNTRIES = (
    *("Germany", "France", "Spain", "Italy", "Denmark", "Sweden"),
    *("Poland", "Austria", "Belgium", "Portugal", "Norway", "Finland"),
)
REGIONS = ("North", "South", "West")
CHANNELS = ("Web", "Marketplace", "App", "Wholesale")
CATEGORIES = ("Kitchen", "Garden", "Office", "Outdoor", "Bath", "Toys")
WOODS = (
    *("Oak", "Pine", "Birch", "Maple", "Cedar", "Walnut"),
    *("Ash", "Elm", "Teak", "Beech", "Larch", "Alder"),
)
THINGS = ("Tray", "Stool", "Lamp", "Shelf", "Bowl", "Frame", "Crate", "Rack", "Bench", "Clock")
LAYOUTS = ("lines", "baskets", "sheet")
"""An order a line; orders of several lines, with customers and regions; totals by day."""


@dataclass
class Shop:
    orders: pd.DataFrame
    traffic: pd.DataFrame | None
    today: date
    """The first day after the month in which anything was planted."""
    dimension: str | None = None
    member: str | None = None
    traits: dict[str, float] = field(default_factory=dict)

    def write(self, folder: Path) -> list[Path]:
        tables = {folder / "orders.csv": self.orders, folder / "traffic.csv": self.traffic}
        for path, table in tables.items():
            if table is not None:
                table.to_csv(path, index=False)
        return [path for path in tables if path.exists()]


def _sizes(rng: np.random.Generator, count: int) -> np.ndarray:
    weights = 1 / np.arange(1, count + 1) ** rng.uniform(0.5, 1.4)
    return np.asarray(weights / weights.sum())


def make(seed: int, kind: str) -> Shop:
    """`kind` is one of `KINDS`, `broad` for a shop-wide decline alone, or `steady`."""
    rng = np.random.default_rng([seed, sum(kind.encode())])
    month = pd.Period("2025-01", "M") + int(rng.integers(12))
    first = (month - int(rng.choice([1, 2, 3, 5, 8, 13]))).start_time
    days = pd.date_range(first, month.end_time.normalize())
    products = int(rng.choice([8, 15, 30, 60, 120]))
    names = rng.permutation([f"{wood} {thing}" for wood in WOODS for thing in THINGS])[:products]
    category = rng.permutation(products) % rng.integers(3, 7)
    price = np.round(rng.lognormal(3.2, rng.uniform(0.3, 0.8), products), 2)
    shares = {
        "product": _sizes(rng, products),
        "country": _sizes(rng, int(rng.integers(4, 13))),
        "channel": _sizes(rng, int(rng.integers(2, 5))),
    }
    orders_a_day = float(rng.choice([25, 50, 100, 200]))
    heavy = rng.random() < 0.4
    layout = int(rng.integers(len(LAYOUTS)))
    basket = 2 if LAYOUTS[layout] == "baskets" else 1

    week = 1 + rng.uniform(0, 0.3) * np.sin(2 * np.pi * days.day_of_week.to_numpy() / 7)
    level = week * rng.lognormal(0, rng.choice([0, 0.05, 0.12]), len(days))
    level *= np.exp(rng.uniform(-0.1, 0.3) * np.arange(len(days)) / 365)
    in_month = days >= month.start_time
    broad = kind == "broad" or (kind != "steady" and rng.random() < 0.5)
    if broad:
        level[in_month] *= rng.uniform(0.72, 0.92)
    # Each member has good and bad days of its own, and in some shops good and bad months too.
    jitter, drift = rng.choice([0, 0.1, 0.25]), rng.choice([0, 0, 0.03])
    months = (days.year * 12 + days.month).to_numpy()
    months = months - months[0]
    demand = {
        name: share
        * rng.lognormal(0, jitter, (len(days), len(share)))
        * rng.lognormal(0, drift, (months[-1] + 1, len(share)))[months]
        for name, share in shares.items()
    }

    start = int(rng.choice([1, 1, int(rng.integers(8, 19))]))
    active = in_month & (days.day >= start)
    prices = np.tile(price, (len(days), 1))
    converting = np.ones_like(prices)
    factor = rng.uniform(0, 0.55) if rng.random() < 0.7 else rng.uniform(1.7, 2.8)
    dimension = member = None
    share = 0.0
    if kind in KINDS:
        dimension = {"place": "country", "channel": kind, "category": kind}.get(kind, "product")
        sizes = shares.get(dimension, np.bincount(category, shares["product"]))
        if kind == "category":  # a category of one product is that product
            sizes = sizes * (np.bincount(category) > 1)
        # A cause must touch enough orders to be one: here, 3% of them and 100 while it lasts.
        least = max(0.03, 100 / (orders_a_day * active.sum()))
        target = rng.choice(np.flatnonzero(sizes >= min(least, sizes.max())))
        share = sizes[target]
        labels = {"country": COUNTRIES, "channel": CHANNELS, "category": CATEGORIES}
        member = str(labels.get(dimension, names)[target])
        if kind == "price":
            factor = rng.uniform(0.6, 0.85) if factor < 1 else rng.uniform(1.15, 1.5)
            prices[active, target] = round(price[target] * factor, 2)
        elif kind == "conversion":
            converting[active, target] = factor
        elif kind == "category":
            demand["product"][np.ix_(active, category == target)] *= factor
        else:
            demand[dimension][active, target] *= factor

    markets = demand["country"].sum(axis=1) * demand["channel"].sum(axis=1)
    interest = basket * orders_a_day * (level * markets)[:, None] * demand["product"]
    counts = rng.poisson(interest * converting)
    day, product = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), products)
    quantity = 1 + rng.poisson(0.5, len(day))
    if heavy:
        quantity = np.ceil(rng.lognormal(0.3, 1.0, len(day))).astype(int)

    shuffled = np.lexsort((rng.random(len(day)), day))
    day, product = day[shuffled], product[shuffled]
    opens = (rng.random(len(day)) < 1 / basket) | (np.diff(day, prepend=-1) > 0)
    order = np.cumsum(opens) - 1

    def draw(name: str) -> np.ndarray:
        edges = np.cumsum(demand[name], axis=1)[day[opens]]
        drawn = (rng.random(len(edges))[:, None] * edges[:, -1:] > edges).sum(axis=1)
        return np.asarray(drawn[order])

    country = draw("country")
    orders = pd.DataFrame(
        {
            "order_id": order + 100_000,
            "date": days[day],
            "product": names[product],
            "category": np.array(CATEGORIES)[category[product]],
            "country": np.array(COUNTRIES)[country],
            "channel": np.array(CHANNELS)[draw("channel")],
            "quantity": quantity,
            "unit_price": prices[day, product],
        }
    )
    if LAYOUTS[layout] == "baskets":
        buyer = (300 * rng.random(order[-1] + 1) ** 1.5).astype(int)[order]
        orders["customer_id"] = 1000 * (country + 1) + buyer
        if len(shares["country"]) >= 2 * len(REGIONS):
            orders["region"] = np.array(REGIONS)[country % len(REGIONS)]
    elif LAYOUTS[layout] == "sheet":
        keys = [name for name in orders if name not in ("order_id", "quantity")]
        orders = orders.groupby(keys, as_index=False)[["quantity"]].sum()
    traffic = None
    if kind in ("traffic", "conversion") or rng.random() < 0.25:
        sessions = rng.poisson(interest / rng.uniform(0.02, 0.1, products))
        traffic = pd.DataFrame(
            {
                "date": days.repeat(products),
                "product": np.tile(names, len(days)),
                "sessions": sessions.ravel(),
            }
        )
    traits = {
        "months": months[-1] + 1,
        "orders_a_day": orders_a_day,
        "share": share,
        "factor": factor,
        "start": start,
        "broad": broad,
        "heavy": heavy,
        "layout": layout,
        "jitter": jitter,
        "drift": drift,
        "channels": len(shares["channel"]),
    }
    today = (month + 1).start_time.date()
    return Shop(orders, traffic, today, dimension, member, {k: float(v) for k, v in traits.items()})
