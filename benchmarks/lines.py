"""Writes a seeded file of order lines: `python -m benchmarks.lines FILE LINES`."""

import argparse
from datetime import date
from pathlib import Path

import duckdb

from insight_agents.shops.sql import text

LAST_DAY = date(2025, 12, 31)
DAYS = 3 * 365
_COUNTRIES = [
    "United Kingdom",
    "Germany",
    "France",
    "Netherlands",
    "Spain",
    "Ireland",
    "Italy",
    "Sweden",
]
_CATEGORIES = ["Kitchen", "Garden", "Office", "Lighting", "Toys", "Bath", "Storage", "Textiles"]
_THINGS = ["Bowl", "Planter", "Notebook", "Lamp", "Puzzle", "Towel", "Basket", "Cushion"]


def write_lines(
    path: Path,
    lines: int,
    *,
    seed: int = 0,
    products: int = 5000,
    last_day: date = LAST_DAY,
    days: int = DAYS,
) -> Path:
    """In date order, three lines to an order. Big sellers and regular customers are favoured."""

    def draw(of: str, purpose: int) -> str:
        return f"(hash({of}, {seed}, {purpose}) % 1000003 / 1000003)"

    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(f"""
            COPY (
                SELECT 'W{seed}-' || (1000000 + sale) AS "Order ID",
                       TIMESTAMP '{last_day}' - to_days({days - 1})
                           + to_seconds(sale * 3 * {days * 86400} // {lines}) AS "Order Date",
                       'C' || (100000 + customer) AS "Customer ID",
                       {_COUNTRIES}[1 + floor(8 * (hash(customer) % 97 / 97) ** 2)::INT] AS Country,
                       'P' || (100000 + item) AS SKU,
                       {_THINGS}[1 + item % 8] || ' Model ' || (1000 + item) AS Product,
                       {_CATEGORIES}[1 + item % 8] AS Category,
                       1 + floor(5 * {draw("line", 1)} ** 3)::INT AS Quantity,
                       (2 + hash(item) % 6000 / 100)::DECIMAL(9, 2) AS "Unit Price"
                FROM (
                    SELECT line, line // 3 AS sale,
                           floor({lines // 50 + 50} * {draw("sale", 2)} ** 2)::INT AS customer,
                           floor({products} * {draw("line", 3)} ** 3)::INT AS item
                    FROM range({lines}) t(line)
                )
            ) TO {text(path)} (HEADER)
        """)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("lines", type=int)
    parser.add_argument("--products", type=int, default=5000)
    given = parser.parse_args()
    write_lines(given.file, given.lines, products=given.products)
