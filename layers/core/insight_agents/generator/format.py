"""Figures, dates and lists as a seller reads them."""

import math
import re
from calendar import month_name
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

from insight_agents.domain.answer import Cell, TableColumn
from insight_agents.domain.plan import Grain

SYMBOLS = {
    "USD": "$",
    "GBP": "£",
    "EUR": "€",
    "JPY": "¥",
    "INR": "₹",
    "CAD": "CA$",
    "AUD": "A$",
    "MXN": "MX$",
    "BRL": "R$",
}
MISSING = "n/a"

_WHOLE_CURRENCIES = {"JPY", "KRW"}
_PROPER_NAMES = ("Buy Box", "Amazon", "Shopify", "Etsy")
# Wide enough for any float, and rounding halves up as an invoice does.
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def show(value: Cell, kind: str, unit: str | None = None, *, signed: bool = False) -> str:
    """A table cell or a fact, by its column's kind. `signed` puts a plus before a rise."""
    if value is None:
        return MISSING
    if isinstance(value, str) or kind in ("label", "time"):
        return str(value)
    match kind:
        case "money":
            text = money(value, unit)
        case "rate":
            text = percent(value)
        case "points":
            text = points(value)
        case "days":
            figure = number(value, 1)
            text = f"{figure} {'day' if figure == '1' else 'days'}"
        case _:
            text = number(value)
    return f"+{text}" if signed and value > 0 else text


def cell(value: Cell, column: TableColumn) -> str:
    return show(value, column.kind, column.unit)


def symbol(currency: str | None) -> str:
    """What stands before an amount: "£", "AED ", or nothing when the currency is unknown."""
    return SYMBOLS.get(currency, f"{currency} ") if currency else ""


def money(value: float, currency: str | None = None) -> str:
    whole = currency in _WHOLE_CURRENCIES and (abs(value) >= 100 or value == int(value))
    digits = _digits(value, 0 if whole else 2)
    return ("-" if digits[0] == "-" else "") + symbol(currency) + digits.lstrip("-")


def percent(fraction: float) -> str:
    """0.1287 is 12.9% and 0.003811 is 0.38%."""
    return _hundredths(fraction) + "%"


def points(difference: float) -> str:
    """The difference between two rates: 0.012 is 1.2 points."""
    return _hundredths(difference) + " points"


def number(value: float, decimals: int = 2) -> str:
    """With thousands separators, and decimals only where it has them."""
    text = _digits(value, decimals)
    return text.rstrip("0").rstrip(".") if "." in text else text


def _hundredths(fraction: float) -> str:
    value = round(fraction * 100, 10)
    # 99.96% must not read as the whole.
    return number(value, 2 if abs(value) < 10 or 99.9 < abs(value) < 100 else 1)


def _digits(value: float, decimals: int) -> str:
    if not math.isfinite(value):
        return MISSING
    if 1e-6 <= abs(value) < 1 and round(value, decimals) != value:
        # Two significant digits, so that a small figure is never 0.00.
        decimals = max(decimals, 1 - math.floor(math.log10(abs(value))))
    rounded = _ROUNDING.quantize(Decimal(str(value)), Decimal(1).scaleb(-decimals))
    return f"{rounded or abs(rounded):,}"


def join(items: Sequence[str], word: str = "and") -> str:
    """A, B and C."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {word} {items[-1]}"


def some(items: Sequence[str], most: int = 3, noun: str = "other") -> str:
    """A, B, C and 12 others."""
    if len(items) <= most + 1:
        return join(items)
    return join([*items[:most], counted(len(items) - most, noun)])


def lower(label: str) -> str:
    """A label inside a sentence: "Ship Mode" is "ship mode", while ACOS and Buy Box stay."""
    text = re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), label)
    for name in _PROPER_NAMES:
        if name in label:
            text = text.replace(name.lower(), name)
    return text


def upper(text: str) -> str:
    """The start of a sentence."""
    return text[:1].upper() + text[1:]


def plural(noun: str, count: float = 2) -> str:
    head, of, tail = noun.partition(" of ")
    if count == 1 or (head.endswith("s") and not head.endswith(("ss", "us"))):
        return noun
    if re.search(r"[^aeiou]y$", head):
        return f"{head[:-1]}ies{of}{tail}"
    return head + ("es" if head.endswith(("s", "x", "ch", "sh")) else "s") + of + tail


def counted(count: float, noun: str) -> str:
    """1 order, 2,500 orders."""
    return f"{number(count)} {plural(noun, count)}"


def ordinal(position: int) -> str:
    names = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
    if 1 <= position <= len(names):
        return names[position - 1]
    ending = {1: "st", 2: "nd", 3: "rd"}.get(position % 10, "th")
    return f"{position}{'th' if 10 < position % 100 < 14 else ending}"


def day(when: date) -> str:
    return f"{when.day} {month_name[when.month]} {when.year}"


def span(start: date, end: date) -> str:
    """Exact dates without repeats: "1 to 9 December 2011"."""
    if start == end:
        return day(start)
    if start.year != end.year:
        return f"{day(start)} to {day(end)}"
    month = "" if start.month == end.month else f" {month_name[start.month]}"
    return f"{start.day}{month} to {day(end)}"


def bucket(start: date | str, grain: Grain) -> str:
    """The name of a time bucket, from its first day."""
    first = date.fromisoformat(start) if isinstance(start, str) else start
    match grain:
        case "day":
            return day(first)
        case "week":
            return f"the week of {day(first)}"
        case "month":
            return f"{month_name[first.month]} {first.year}"
        case "quarter":
            return f"Q{(first.month + 2) // 3} {first.year}"
        case "year":
            return str(first.year)


def period(start: date, end: date) -> str:
    """A whole month, quarter or year by its name, and anything else by its dates."""
    if (
        start.day == 1
        and start.year == end.year
        and (end == date.max or (end + timedelta(1)).day == 1)
    ):
        months = end.month - start.month + 1
        grains: dict[int, Grain] = {1: "month", 3: "quarter", 12: "year"}
        if months in grains and (start.month - 1) % months == 0:
            return bucket(start, grains[months])
    return span(start, end)


def during(start: date, end: date) -> str:
    """A period after a verb: "in November 2022", "on 9 May 2024", "from 1 to 9 May 2024"."""
    name = period(start, end)
    return f"{'on' if start == end else 'from' if ' to ' in name else 'in'} {name}"
