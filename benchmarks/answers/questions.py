"""Questions that differ from one another, so that no cache helps, each with its SQL."""

import random
from datetime import date
from itertools import product
from typing import NamedTuple

from insight_agents.augmenter.calendar import DAY, shift, start_of


class Question(NamedTuple):
    text: str
    sql: str = ""


def _months(first: date, last: date) -> list[date]:
    """The whole months between two days."""
    months = [shift(start_of(first - DAY, "month"), "month", 1)]
    while shift(months[-1], "month", 2) <= last + DAY:
        months.append(shift(months[-1], "month", 1))
    return months


def everyday(first: date, last: date, count: int) -> list[Question]:
    """Equal parts of rankings, breakdowns, daily series, totals and order counts."""
    months = _months(first, last)
    spans = [(a, b) for a, b in product(months, months) if a <= b < shift(a, "month", 6)]
    found = []
    for start, end in spans:
        when = f"in {start:%B %Y}" if start == end else f"from {start:%B %Y} to {end:%B %Y}"
        lines = f"FROM lines WHERE date >= '{start}' AND date < '{shift(end, 'month', 1)}'"
        found += [
            Question(
                f"What were my top 10 products {when}?",
                f"SELECT product, sum(sales) {lines} GROUP BY 1 ORDER BY 2 DESC LIMIT 10",
            ),
            Question(
                f"Sales by country {when}",
                f"SELECT country, sum(sales) {lines} GROUP BY 1 ORDER BY 2 DESC",
            ),
            Question(
                f"Daily sales {when}", f"SELECT date, sum(sales) {lines} GROUP BY 1 ORDER BY 1"
            ),
            Question(f"How many units did I sell {when}?", f"SELECT sum(units) {lines}"),
            Question(f"How many orders {when}?", f"SELECT count(DISTINCT order_id) {lines}"),
        ]
    return random.Random(8).sample(found, min(count, len(found)))


def insights(first: date, last: date, count: int) -> list[Question]:
    asked = (
        "Why did sales change in {:%B %Y}?",
        "How did my business do in {:%B %Y}?",
        "Was there anything unusual in {:%B %Y}?",
    )
    found = [Question(text.format(month)) for text in asked for month in _months(first, last)[3:]]
    return random.Random(8).sample(found, min(count, len(found)))
