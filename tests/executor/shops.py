"""Shops held in memory, so that the executor is tested apart from the loader."""

import random
from datetime import date, timedelta
from functools import cache
from uuid import uuid4

import duckdb
import pandas as pd

from insight_agents.domain.catalogue import (
    MEASURES,
    Catalogue,
    Column,
    Dimension,
    ShopSettings,
    Source,
)
from insight_agents.domain.plan import MemberFilter, Period, Plan
from insight_agents.executor.execute import execute
from insight_agents.generator.presenter import present

TODAY = date(2024, 4, 10)
OWN = {
    "discount": Column(name="discount", label="Discount", unit="rate", aggregate="avg"),
    "ship_date": Column(name="ship_date", label="Ship date", unit="date"),
}
_TYPES = {"date": "DATE", "end_date": "DATE", "ship_date": "DATE", "hour": "TINYINT"}


def period(start, end=None, unit=None):
    return Period(start=start, end=end or start, unit=unit)


def only(dimension, *members, exclude=False):
    return MemberFilter(dimension=dimension, members=list(members), exclude=exclude)


JANUARY = period("2024-01-01", "2024-01-31", "month")
FEBRUARY = period("2024-02-01", "2024-02-29", "month")
MARCH = period("2024-03-01", "2024-03-31", "month")


class Shop:
    def __init__(self, **settings):
        self.database = duckdb.connect(config={"threads": 1})
        self.catalogue = Catalogue(shop="test", version="", settings=ShopSettings(**settings))

    def cursor(self):
        return self.database.cursor()

    def add(self, label, rows, *, covered=None, currency="USD", platform="shop", rank=1, **source):
        """`rows` is a list of dicts or a data frame."""
        view = f"source{len(self.catalogue.sources)}"
        given = pd.DataFrame(rows)
        self.database.register("given", given)
        names = list(given.columns)
        measures = [name for name in names if name in MEASURES or name == "discount"]
        types = {n: "DECIMAL(18, 6)" if n in measures else _TYPES.get(n, "VARCHAR") for n in names}
        typed = [f'"{name}"::{kind} AS "{name}"' for name, kind in types.items()]
        typed += [] if "currency" in names else ["$currency::VARCHAR AS currency"]
        self.database.execute(
            f"CREATE TABLE {view} AS SELECT {', '.join(typed)} FROM given",
            None if "currency" in names else {"currency": currency},
        )
        last = "end_date" if "end_date" in names else "date"
        first, end, codes = self.database.execute(
            f"SELECT min(date), max({last}), list(DISTINCT currency) FROM {view}"
        ).fetchall()[0]
        texts = [n for n in names if types[n] == "VARCHAR" and n != "currency"]
        dimensions = [name for name in texts if not name.endswith("_key")]
        self.catalogue.sources.append(
            Source(
                view=view,
                label=label,
                platform=platform,
                rank=rank,
                covered=[(p.start, p.end) for p in covered] if covered else [(first, end)],
                measures=measures,
                dimensions=dimensions,
                dates=[name for name in names if name == "ship_date"],
                has_hours="hour" in names,
                currencies=sorted(filter(None, codes)),
                **source,
            )
        )
        for name in dimensions:
            if not self.catalogue.dimension(name):
                key = f"{name}_key" if f"{name}_key" in names else None
                count = given[key or name].nunique()
                dimension = Dimension(name=name, label=name.title(), count=count, key=key)
                self.catalogue.dimensions.append(dimension)
        self.catalogue.columns += [OWN[name] for name in names if name in OWN]
        self.catalogue.version = uuid4().hex
        return self

    def run(self, *metrics, today=TODAY, **plan):
        return execute(Plan(metrics=list(metrics), **plan), self, today)

    def rows(self, *metrics, **plan):
        result = self.run(*metrics, **plan)
        assert result.status == "answered", result.text
        return result.tables[0].rows

    def say(self, *metrics, **plan):
        return present(self.run(*metrics, **plan), self.catalogue)


def fact(result, name, subject=None):
    return next(f.value for f in result.facts if (f.name, f.subject) == (name, subject))


PRODUCTS = {
    "Mug": ("Kitchen", 8.5),
    "Teapot": ("Kitchen", 31.99),
    "Whisk": ("Kitchen", 4.1),
    "Lamp": ("Home", 54.0),
    "Rug": ("Home", 119.95),
    "Trowel": ("Garden", 12.3),
    "Hose": ("Garden", 24.49),
}
COUNTRIES = ["France", "Germany", "Spain", "Italy"]
FIRST, LAST = date(2023, 1, 1), date(2024, 4, 9)


@cache
def order_lines():
    """Orders of several lines, with refunds, quiet days, unknown and namesake customers."""
    rng, rows = random.Random(7), []
    for number in range(420):
        day = FIRST + timedelta(rng.randrange((LAST - FIRST).days + 1))
        key = rng.choice([None, *range(40)]) if number % 9 else None
        order = {
            "date": day,
            "hour": rng.randrange(8, 20),
            "order": f"A{number}",
            "customer": None if key is None else f"Buyer {key % 37}",
            "customer_key": None if key is None else f"c{key}",
            "country": rng.choice(COUNTRIES) if number % 25 else None,
        }
        for product in rng.choices(list(PRODUCTS), k=rng.randint(1, 4)):
            (category, price), units = PRODUCTS[product], rng.randint(1, 5)
            line = order | {"product": product, "category": category}
            sale = {"sales": round(price * units, 2), "units": units, "order_items": 1}
            sale |= {"discount": rng.choice([0, 0.1, 0.3]), "ship_date": day + timedelta(units)}
            rows.append(line | sale | {"own_profit": round(rng.uniform(-20, 40), 2)})
            if rng.random() < 0.1:
                back = min(LAST, day + timedelta(9))
                rows.append(line | {"date": back, "refunds": price, "refunded_units": 1})
    frame = pd.DataFrame(rows)
    return frame.assign(date=pd.to_datetime(frame.date), ship_date=pd.to_datetime(frame.ship_date))


@cache
def big_shop():
    return Shop().add("orders.csv", order_lines(), covered=[period(FIRST, LAST)])
