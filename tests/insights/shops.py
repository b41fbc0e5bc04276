"""Small shops for the analyses, written as CSV and loaded by the real loader."""

from datetime import date

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import MemberFilter, Plan
from insight_agents.insights.run import analyse
from insight_agents.loading.load import load_files
from insight_agents.loading.options import LoadOptions
from insight_agents.ports.objects import FolderObjects
from insight_agents.shops.store import ShopStore
from insight_agents.shops.warehouse import open_warehouse

TODAY = date(2025, 6, 1)
PRICES = {"Kettle": 40.0, "Mug": 10.0, "Teapot": 25.0, "Tray": 15.0, "Spoon": 5.0}
COUNTRIES = ["Germany", "France", "Denmark"]


def month(number, year=2025):
    return calendar.whole(date(year, number, 1), "month")


def orders(start="2025-01-01", end="2025-05-31", a_day=60, seed=1):
    """One line an order, with random days, products and countries of very different sizes."""
    rng = np.random.default_rng(seed)
    days = pd.date_range(start, end)
    dates = days.repeat(rng.poisson(a_day, len(days)))
    product = rng.choice(list(PRICES), len(dates), p=[0.45, 0.2, 0.15, 0.12, 0.08])
    return pd.DataFrame(
        {
            "order_id": np.arange(len(dates)) + 1000,
            "date": dates,
            "product": product,
            "country": rng.choice(COUNTRIES, len(dates), p=[0.65, 0.25, 0.1]),
            "quantity": 1,
            "unit_price": [PRICES[name] for name in product],
        }
    )


def flat(start="2025-03-01", end="2025-05-31", **sold):
    """The same lines every day: by default, two of each product."""
    lines = [
        (day, name, quantity, PRICES[name])
        for day in pd.date_range(start, end)
        for name, quantity in (sold or dict.fromkeys(PRICES, 2)).items()
    ]
    table = pd.DataFrame(lines, columns=["date", "product", "quantity", "unit_price"])
    return table.assign(order_id=table.index + 1000)


def thinned(table, where, keep, seed=2):
    """Drops all but a part of the rows that match."""
    return table[~where | (np.random.default_rng(seed).random(len(table)) < keep)]


class Shop:
    def __init__(self, home, name="shop", currency="USD", **tables):
        self.objects = FolderObjects(home)
        self.store, self.name = ShopStore(self.objects), name
        home.mkdir(exist_ok=True)
        paths = [home / f"{file}.csv" for file in tables]
        for path, table in zip(paths, tables.values(), strict=True):
            table.to_csv(path, index=False)
        load_files(self.store, name, paths, LoadOptions(currency=currency))

    def ask(self, analysis, today=TODAY, only=None, **parts):
        filters = [MemberFilter(dimension=d, members=[m]) for d, m in (only or {}).items()]
        plan = Plan(analysis=analysis, filters=filters, **parts)
        return analyse(plan, open_warehouse(self.store, self.name), today, self.objects)


def rows(result, title):
    """The rows, as dictionaries, of the first table whose title holds these words."""
    table = next(table for table in result.tables if title in table.title)
    return [dict(zip((c.name for c in table.columns), row, strict=True)) for row in table.rows]


def named(result):
    return [(cause.dimension, cause.member) for cause in result.causes]
