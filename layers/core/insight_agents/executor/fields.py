"""What a plan can group and filter by, beyond the catalogue's own dimensions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from insight_agents.augmenter.calendar import MONTHS, WEEKDAYS, shift
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.metrics import METRICS
from insight_agents.domain.plan import TIME, Band, DaysBetween, Grain, Plan
from insight_agents.generator import format as fmt

CURRENCY = "currency"


@dataclass(frozen=True)
class CalendarField:
    """Its members are numbered from zero, in SQL and in Python alike."""

    label: str
    members: Sequence[str | int]
    sql: str
    of_day: Callable[[date], int] | None = None

    def number(self, member: str) -> int | None:
        names = [str(name).casefold() for name in self.members]
        wanted = member.strip().casefold()
        return names.index(wanted) if wanted in names else None


CALENDAR_FIELDS = {
    "weekday": CalendarField("Weekday", WEEKDAYS, "(isodow(date) - 1)", date.weekday),
    "day_type": CalendarField(
        "Day type", ["Weekday", "Weekend"], "(isodow(date) // 6)", lambda d: d.isoweekday() // 6
    ),
    "hour": CalendarField("Hour", range(24), "hour"),
    "day_of_month": CalendarField(
        "Day of month", range(1, 32), "(day(date) - 1)", lambda d: d.day - 1
    ),
    "month_of_year": CalendarField(
        "Month of the year", MONTHS, "(month(date) - 1)", lambda d: d.month - 1
    ),
    "quarter_of_year": CalendarField(
        "Quarter of the year",
        ["Q1", "Q2", "Q3", "Q4"],
        "(quarter(date) - 1)",
        lambda d: (d.month - 1) // 3,
    ),
}
NUMBERED = ("hour", "day_of_month")
"""The calendar fields that a number filter or a band can use."""


def derived(name: str, plan: Plan) -> Band | DaysBetween | None:
    return next((column for column in plan.derived if column.name == name), None)


def stored_name(column: str) -> str:
    """On a single line, profit can only be the file's own."""
    return "own_profit" if column == "profit" else column


def is_member_field(name: str, plan: Plan, catalogue: Catalogue) -> bool:
    """Whether its members are names, with no order of their own."""
    return name != CURRENCY and not derived(name, plan) and bool(catalogue.dimension(name))


def sole_currency(catalogue: Catalogue) -> str | None:
    """The shop's currency, unless its files have several."""
    known = {code for source in catalogue.sources for code in source.currencies}
    return None if len(known) > 1 else next(iter(known), catalogue.settings.currency)


def has_name(name: str, catalogue: Catalogue) -> bool:
    """Whether its members are told apart by something other than their names."""
    # Two platforms may both have an order 1001.
    if name == "order" and len({s.platform for s in catalogue.sources if name in s.dimensions}) > 1:
        return True
    dimension = catalogue.dimension(name)
    return bool(dimension and dimension.key not in (None, name))


def is_of_date(name: str, plan: Plan) -> bool:
    """Whether a line's date alone decides it."""
    return name != CURRENCY and not stored_columns(name, plan)


def buckets(first: date, last: date, grain: Grain) -> Iterator[date]:
    while first <= last:
        yield first
        first = shift(first, grain, 1)


def noun(name: str, plan: Plan, catalogue: Catalogue) -> str:
    """What one of its members is, inside a sentence: "product", not "Product Name"."""
    return fmt.lower(label(name, plan, catalogue)).removesuffix(" name")


def label(name: str, plan: Plan, catalogue: Catalogue) -> str:
    """The heading of a dimension or a numeric column."""
    if name == TIME:
        return fmt.upper(plan.grain or TIME)
    if name in CALENDAR_FIELDS:
        return CALENDAR_FIELDS[name].label
    match derived(name, plan):
        case Band(column=column):
            return f"{label(column, plan, catalogue)} band"
        case DaysBetween(start=start, end=end):
            first, second = (fmt.lower(label(day, plan, catalogue)) for day in (start, end))
            return f"Days from {first} to {second}"
    known = catalogue.dimension(name) or catalogue.column(name) or METRICS.get(name)
    plain = {"date": "Order date", "own_profit": "Profit", "sku": "SKU", "asin": "ASIN"}
    return known.label if known else plain.get(name, fmt.upper(name.replace("_", " ")))


def stored_columns(name: str, plan: Plan) -> set[str]:
    """The columns that a source must have for this field to be worked out."""
    match derived(name, plan):
        case Band(column=column):
            return stored_columns(column, plan)
        case DaysBetween(start=start, end=end):
            return {start, end} - {"date"}
    if name in (TIME, CURRENCY) or (name in CALENDAR_FIELDS and name != "hour"):
        return set()
    return {stored_name(name)}
