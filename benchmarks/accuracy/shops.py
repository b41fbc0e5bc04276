"""Writes the three seeded shops that the accuracy questions are asked of.

The expected answers in the case files depend on every draw made here, so any change to the
data needs new answers.
"""

import csv
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import count
from pathlib import Path
from random import Random
from typing import TypeVar

T = TypeVar("T")
Line = dict[str, object]

FOLDER = Path(__file__).parent / "shops"

GARMENTS = (
    ("Slim Jeans", "Trousers", 69.9),
    ("Linen Shirt", "Tops", 49.5),
    ("Breton Tee", "Tops", 24.9),
    ("Wrap Dress", "Dresses", 89.0),
    ("Merino Jumper", "Knitwear", 79.0),
    ("Rain Parka", "Outerwear", 139.0),
    ("Cargo Pants", "Trousers", 59.9),
    ("Silk Blouse", "Tops", 94.5),
    ("Summer Maxi Dress", "Dresses", 74.9),
    ("Cable Cardigan", "Knitwear", 84.0),
    ("Denim Jacket", "Outerwear", 99.9),
    ("Weekend Hoodie", "Tops", 54.0),
    ("Leather Belt", "Accessories", 34.5),
    ("Wool Coat", "Outerwear", 219.0),
    ("Cashmere Scarf", "Accessories", 64.9),
    ("Ribbed Beanie", "Accessories", 19.9),
)
PARTS = (
    ("Ball Bearing 6204", "Bearings", 6.85),
    ("Hex Bolt M8 x 40", "Fasteners", 0.92),
    ("Ball Bearing 6305", "Bearings", 11.4),
    ("Hydraulic Hose 2000 PSI", "Hydraulics", 27.3),
    ("Relay 24V", "Electrical", 8.15),
    ("V-Belt A42", "Drives", 9.7),
    ("Hex Bolt M12 x 60", "Fasteners", 1.74),
    ("Gear Pump GP-300", "Hydraulics", 148.0),
    ("Aluminium Profile 2020", "Framing", 12.6),
    ("Roller Chain 08B", "Drives", 31.5),
    ("Contactor 32A", "Electrical", 42.9),
    ("Lock Nut M10", "Fasteners", 0.48),
    ("Aluminium Profile 4040", "Framing", 24.2),
    ("Pillow Block UCP205", "Bearings", 18.35),
    ("Solenoid Valve 12V", "Hydraulics", 56.4),
    ("Stepper Motor NEMA 23", "Drives", 63.0),
    ("Proximity Sensor PX18", "Electrical", 21.75),
    ("Corner Bracket 90", "Framing", 2.3),
)
FOODS = (
    ("May Blossom Honey 250g", "Spreads", 7.9),
    ("Espresso Beans 1kg", "Coffee", 23.5),
    ("Dark Chocolate 85%", "Sweets", 4.2),
    ("Earl Grey 50 Bags", "Tea", 5.6),
    ("Olive Oil 750ml", "Pantry", 14.9),
    ("May Blossom Honey 500g", "Spreads", 13.9),
    ("October Harvest Chutney", "Spreads", 6.4),
    ("House Blend No. 5", "Coffee", 9.8),
    ("Sunday Morning Granola", "Pantry", 6.95),
    ("First Flush Darjeeling", "Tea", 12.3),
    ("12 Days Truffle Box", "Sweets", 26.0),
    ("Balsamic Reserve 2019", "Pantry", 19.5),
    ("June Berry Jam", "Spreads", 5.3),
    ("Sea Salt Fudge", "Sweets", 4.85),
    ("Matcha Tin 30g", "Tea", 17.4),
    ("7 Spice Mix", "Pantry", 3.75),
)


def pick(rng: Random, options: Sequence[T], skew: float = 0.7) -> T:
    """Draws one option, earlier ones more often."""
    return rng.choices(options, [1 / (rank + 1) ** skew for rank in range(len(options))])[0]


def order_days(rng: Random, first: date, last: date, daily: float, peak: int) -> Iterator[date]:
    """Yields a day once per order, with steady growth and one busy month a year."""
    for offset in range((last - first).days + 1):
        day = first + timedelta(offset)
        level = daily * (1 + offset / 2000) * (1.6 if day.month == peak else 1)
        yield from [day] * max(1, round(level * rng.uniform(0.4, 1.6)))


def fashion() -> Iterator[Line]:
    """A clothes shop with time stamps, variants, delivery dates and profit."""
    rng = Random(11)
    countries = ("Germany", "France", "Netherlands", "Austria", "Spain", "Italy", "Denmark")
    homes = {f"K{number}": pick(rng, countries) for number in range(10001, 12201)}
    customers = list(homes)
    days = order_days(rng, date(2023, 10, 1), date(2026, 3, 17), 5.5, peak=11)
    for number, day in zip(count(50001), days):
        hour = pick(rng, (20, 21, 19, 12, 13, 18, 22, 10, 11, 17, 16, 15, 14, 9, 8, 7, 23))
        customer = pick(rng, customers, 0.45)
        carrier, transit = pick(rng, (("DHL", 2), ("GLS", 3), ("UPS", 1), ("PostNL", 4)))
        order: Line = {
            "Order Number": f"F{number}",
            "Ordered At": datetime.combine(day, time(hour, int(rng.random() * 60))),
            "Delivered Date": day + timedelta(transit + pick(rng, range(6))),
            "Customer ID": customer,
            "Country": homes[customer],
            "Sales Channel": pick(rng, ("Webshop", "Instagram", "Zalando", "Mobile App")),
            "Payment Method": pick(rng, ("Credit Card", "PayPal", "Klarna", "Apple Pay")),
            "Carrier": carrier,
        }
        for _ in range(pick(rng, (1, 2, 3, 4), 1.3)):
            name, category, price = pick(rng, GARMENTS)
            quantity = pick(rng, (1, 2, 3), 2.5)
            price = round(price * (0.7 if day.month in (1, 7) else 1), 2)
            yield order | {
                "Item Name": name,
                "Category": category,
                "Size": pick(rng, ("M", "L", "S", "XL", "XS")),
                "Colour": pick(rng, ("Black", "Navy", "White", "Olive", "Beige", "Red")),
                "Qty": quantity,
                "Unit Price": price,
                "Shipping Cost": round(rng.uniform(1.5, 6.5), 2),
                "Profit": round(quantity * price * rng.uniform(-0.05, 0.6), 2),
            }


def parts() -> Iterator[Line]:
    """A wholesaler's weekday invoices, with line totals and payment dates."""
    rng = Random(23)
    last = date(2025, 6, 27)
    places = ("Northgate", "Riverside", "Ironbridge", "Summit", "Harbour", "Oakfield", "Delta")
    trades = ("Engineering", "Robotics", "Marine", "Packaging", "Agritech", "Conveyors", "Tooling")
    accounts = [
        (
            f"{place} {trade}",
            pick(rng, ("Bronze", "Silver", "Gold", "Platinum"), 0.4),
            pick(rng, ("Rep-01", "Rep-02", "Rep-03", "Rep-04", "Rep-05"), 0.3),
        )
        for trade in trades
        for place in places
    ]
    days = (day for day in order_days(rng, date(2023, 1, 2), last, 4, peak=3) if day.weekday() < 5)
    for number, day in zip(count(7001), days):
        customer, tier, rep = pick(rng, accounts)
        terms = pick(rng, (30, 14, 60))
        paid = day + timedelta(int(terms * rng.uniform(0.3, 1.7)))
        invoice: Line = {
            "Invoice No": f"INV-{number}",
            "Invoice Date": f"{day:%d/%m/%Y}",
            "Due Date": f"{day + timedelta(terms):%d/%m/%Y}",
            "Paid Date": f"{paid:%d/%m/%Y}" if paid <= last else "",
            "Customer": customer,
            "Customer Tier": tier,
            "Sales Rep": rep,
            "Warehouse": pick(rng, ("Rotterdam", "Hamburg", "Lyon", "Gdansk")),
        }
        for _ in range(pick(rng, (2, 3, 1, 4, 5))):
            name, group, price = pick(rng, PARTS)
            quantity = pick(rng, (10, 5, 20, 2, 25, 50, 100, 200), 1.0)
            price = round(price * 1.04 ** (day.year - 2023) * rng.uniform(0.9, 1.05), 2)
            yield invoice | {
                "Part Description": name,
                "Product Group": group,
                "Quantity": quantity,
                "Price Each": price,
                "Line Total": round(quantity * price, 2),
            }


def food() -> Iterator[Line]:
    """A delicatessen with guests, coupons, ratings and refunds as negative lines."""
    rng = Random(37)
    last = date(2025, 11, 19)
    cities = ("Dublin", "Cork", "Galway", "Limerick", "Waterford", "Kilkenny", "Sligo")
    customers = [f"C-{number:04}" for number in range(1, 1501)]
    for number, day in zip(count(1001), order_days(rng, date(2023, 6, 1), last, 6, peak=12)):
        order: Line = {
            "order_id": f"D{number}",
            "purchase_date": day,
            "customer_id": pick(rng, customers, 0.5) if rng.random() < 0.9 else "",
            "city": pick(rng, cities, 1.0),
            "delivery_method": pick(rng, ("Courier", "Pickup", "Locker")),
            "coupon_code": pick(rng, ("", "WELCOME10", "FREESHIP", "SPRING15", "VIP20"), 1.6),
        }
        for _ in range(pick(rng, (2, 1, 3, 4))):
            name, category, price = pick(rng, FOODS)
            quantity = pick(rng, (1, 2, 3, 4, 6), 1.4)
            line = order | {
                "product": name,
                "category": category,
                "units": quantity,
                "price": price,
                "rating": pick(rng, (5, 4, 3, 2, 1), 1.3),
            }
            yield line
            refunded = day + timedelta(pick(rng, range(2, 12)))
            if rng.random() < 0.035 and refunded <= last:
                yield line | {"purchase_date": refunded, "units": -quantity, "rating": ""}


def write(shop: Callable[[], Iterator[Line]]) -> None:
    """Saves one shop as a CSV file named after it."""
    lines = list(shop())
    path = FOLDER / f"{shop.__name__}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]))
        writer.writeheader()
        writer.writerows(lines)
    print(f"{path.name}: {len(lines):,} lines")


def main() -> None:
    """Writes every shop."""
    FOLDER.mkdir(exist_ok=True)
    for shop in (fashion, parts, food):
        write(shop)


if __name__ == "__main__":
    main()
