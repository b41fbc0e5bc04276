"""Plays out the demo shop's trading, and writes the exports that its owner would have."""

import csv
import math
from collections import defaultdict
from datetime import date
from pathlib import Path

from numpy.random import RandomState  # frozen, so a seed gives the same shop on every version

from insight_agents.augmenter.calendar import DAY, shift, start_of
from insight_agents.augmenter.occasions import OCCASIONS
from insight_agents.demo import range as shop
from insight_agents.demo.range import PRODUCTS, Product

SEED = 20
MONTHS = 26
HEADERS = {
    "orders": "Order ID,Order Date,Customer ID,Country,Channel,SKU,Product,Category,"
    "Quantity,Unit Price,Discount Amount,Fees",
    "traffic": "Date,SKU,Sessions,Page Views",
    "ads": "Date,Campaign,SKU,Impressions,Clicks,Ad Spend,Attributed Sales",
    "stock": "Date,SKU,Stock",
    "unit_costs": "SKU,Unit Cost",
}
_BY_SKU = {product.sku: product for product in PRODUCTS}


def write_exports(folder: Path, today: date) -> list[Path]:
    """Every day from the start of the month 26 months back to yesterday."""
    trading = _Trading(today)
    for offset in range((today - trading.opened).days):
        trading.play(trading.opened + offset * DAY)
    for name, header in HEADERS.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *trading.rows[name]])
    return [folder / f"{name}.csv" for name in HEADERS]


class _Trading:
    def __init__(self, today: date) -> None:
        self.today, self.random = today, RandomState(SEED)
        self.opened = self._month(-MONTHS)
        self.rows: dict[str, list[list[object]]] = defaultdict(list)
        self.rows["unit_costs"] = [[p.sku, p.cost] for p in PRODUCTS]
        self.stock = {p.sku: self._top_up(p) for p in PRODUCTS}
        self.customers: list[tuple[str, str, str]] = []
        self.orders = 0
        self.no_stock = self._month(-1).replace(day=6), self._month(-1).replace(day=26)
        self.price_rise, self.bad_batch = self._month(-3), self._month(-2)
        self.hours = [hour for hour, weight in enumerate(shop.BY_HOUR) for _ in range(weight)]

    def _month(self, away: int) -> date:
        return shift(start_of(self.today, "month"), "month", away)

    def _pick(self, shares: dict[str, float]) -> str:
        return list(shares)[self.random.multinomial(1, list(shares.values())).argmax()]

    def _price(self, product: Product, day: date) -> float:
        has_risen = product.sku == shop.PRICE_RISES and day >= self.price_rise
        return round(product.price * (1.25 if has_risen else 1), 2)

    def _is_out(self, product: Product, day: date) -> bool:
        return product.sku == shop.RUNS_OUT and self.no_stock[0] <= day <= self.no_stock[1]

    def play(self, day: date) -> None:
        sale = OCCASIONS["bfcm"](day.year)
        is_sale = sale.start <= day <= sale.end
        lift = shop.BY_WEEKDAY[day.weekday()] * self.random.lognormal(0, 0.05)
        lift *= 1.14 ** ((day - self.today).days / 365)
        lift *= 1 + 0.12 * math.exp(-(((day.timetuple().tm_yday - 338) / 22) ** 2)) + 0.7 * is_sale
        wanted = [p for p in PRODUCTS for _ in range(self._visit(p, day, lift))]
        self.random.shuffle(wanted)
        while wanted:
            basket = [wanted.pop() for _ in range(min(self.random.geometric(0.7), len(wanted)))]
            companion = shop.COMPANIONS.get(basket[0].sku)
            if companion and self.random.rand() < 0.3:
                basket.append(_BY_SKU[companion])
            self._order(day, basket, is_sale)
        for product in PRODUCTS:
            self._count_stock(product, day)

    def _visit(self, product: Product, day: date, lift: float) -> int:
        """Records a product's traffic and ads, and returns how many visitors buy it."""
        months_from_peak = day.month + day.day / 31 - product.peak - 0.5
        season = 1 + 0.45 * math.cos(months_from_peak * math.pi / 6) if product.peak else 1
        sessions = self.random.poisson(product.sessions * season * lift)
        views = sessions + self.random.poisson(sessions * 0.4)
        self.rows["traffic"].append([day, product.sku, sessions, views])
        price = self._price(product, day)
        is_dead = product.sku == shop.STOPS_SELLING and (self.today - day).days < 150
        chance = product.conversion * (product.price / price) ** 2.4
        buyers = (
            0 if is_dead or self._is_out(product, day) else self.random.binomial(sessions, chance)
        )
        if product.sku in shop.CAMPAIGNS and not self._is_out(product, day):
            campaign, per_click = shop.CAMPAIGNS[product.sku]
            clicks, won = self.random.binomial([sessions, buyers], 0.25)
            spend = round(clicks * per_click * self.random.uniform(0.9, 1.1), 2)
            shown = self.random.poisson(clicks * 140)
            row = [day, campaign, product.sku, shown, clicks, spend, round(won * price, 2)]
            self.rows["ads"].append(row)
        return int(buyers)

    def _customer(self) -> tuple[str, str, str]:
        known = len(self.customers)
        if known > 50 and self.random.rand() < 0.34:  # recent customers come back most
            return self.customers[-1 - int(known * self.random.rand() ** 3)]
        country, channel = self._pick(shop.COUNTRIES), self._pick(shop.CHANNELS)
        self.customers.append((f"C{10001 + known}", country, channel))
        return self.customers[-1]

    def _order(self, day: date, basket: list[Product], is_sale: bool) -> None:
        self.orders += 1
        order, customer = f"W{100000 + self.orders}", self._customer()
        time = f"{self.hours[self.random.randint(len(self.hours))]:02}:{self.random.randint(60):02}"
        off = 0.2 if is_sale else 0.1 * (self.random.rand() < 0.12)
        for product in basket:
            quantity = self.random.geometric(0.7 if product.price < 25 else 0.93)
            price, about = self._price(product, day), [*customer, *product[:3]]
            discount = round(price * quantity * off, 2)
            fees = round((price * quantity - discount) * shop.FEE_RATES[customer[2]], 2)
            line = [order, f"{day} {time}", *about, quantity, price, discount, fees]
            self.rows["orders"].append(line)
            self.stock[product.sku] -= quantity
            is_faulty = product.sku == shop.GETS_RETURNED and day >= self.bad_batch
            if self.random.rand() < (0.3 if is_faulty else 0.03):
                returned = day + DAY * self.random.randint(4, 18)
                if returned < self.today:
                    paid = round(price * (1 - off), 2)
                    refund = [order, f"{returned} 10:00", *about, -quantity, paid, 0, 0]
                    self.rows["orders"].append(refund)

    def _top_up(self, product: Product) -> int:
        return round(product.sessions * product.conversion * 90) + 60

    def _count_stock(self, product: Product, day: date) -> None:
        sku, full = product.sku, self._top_up(product)
        left = self.stock[sku]
        if left < full / 2:
            self.stock[sku] = left = left + full
        # These two are on their last delivery, so their stock runs down towards a date.
        if sku == shop.RUNS_OUT and day <= self.no_stock[1]:
            left = min(left, max((self.no_stock[0] - day).days, 0) * 13)
        if sku == shop.RUNS_LOW:
            left = min(left, ((self.today - day).days + 7) * 12)
        self.rows["stock"].append([day, sku, left])
