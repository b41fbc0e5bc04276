"""A seeded order table, and the same lines as plain tuples to work answers out from."""

import csv
import random
from datetime import date, timedelta
from typing import NamedTuple

from insight_agents.loading.load import load_files
from insight_agents.loading.options import LoadOptions

TODAY = date(2025, 4, 10)
PRICES = {"Oak Shelf": 40, "Tin Mug": 6, "Wool Scarf": 25, "Glass Vase": 18, "Jute Rug": 70}
COUNTRIES = ["France", "Germany", "Spain"]


class Line(NamedTuple):
    order: str
    date: date
    product: str
    country: str
    quantity: int
    price: int


def _lines():
    rng = random.Random(3)
    for offset in range(1, 466):
        for number in range(3):
            day, country = TODAY - timedelta(offset), rng.choice(COUNTRIES)
            for product in rng.sample(list(PRICES), rng.randint(1, 3)):
                quantity = rng.randint(1, 4)
                yield Line(f"N{offset}-{number}", day, product, country, quantity, PRICES[product])


LINES = list(_lines())


def write(path, lines=LINES):
    with path.open("w", newline="", encoding="utf-8") as file:
        header = ["Order ID", "Order Date", "Product", "Country", "Quantity", "Unit Price"]
        csv.writer(file).writerows([header, *lines])
    return path


def load(deps, folder, lines=LINES, name="orders.csv"):
    load_files(deps.shops, "shop", [write(folder / name, lines)], LoadOptions(currency="EUR"))


def sales(month="", lines=LINES, **members):
    """`month` is the start of an ISO date."""
    return sum(
        line.quantity * line.price
        for line in lines
        if str(line.date).startswith(month)
        and all(getattr(line, name) == member for name, member in members.items())
    )


def talk(service, *turns, today=TODAY):
    """Every answer of one conversation."""
    answers = []
    for turn in turns:
        conversation = answers[0].conversation if answers else None
        answers.append(service.ask("shop", turn, conversation=conversation, today=today))
    return answers
