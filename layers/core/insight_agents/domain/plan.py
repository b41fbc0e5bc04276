"""The plan algebra, shared by both planners, the compiler and follow-ups.

A plan is evaluated in this order: derived columns, period and filters, grouping, comparison,
transforms, conditions, order, offset and limit, summary.

A *metric* is written as one of:
    sales               a name from `metrics.METRICS`, or a file's own numeric column
    avg:discount        sum, avg, median, min or max over the lines of a numeric or derived column
    count:product       the distinct members of a dimension
    units/orders        a ratio of two of the above

A *dimension* is one from the catalogue, one of `CALENDAR`, `currency`, a derived column or a
file's own numeric column.
"""

from datetime import date, timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from insight_agents.domain.base import Model

Grain = Literal["day", "week", "month", "quarter", "year"]
Operator = Literal[">", ">=", "<", "<=", "=", "!="]
Transform = Literal["share", "cumulative_share", "growth", "running_total", "per_day"]
Aspect = Literal["value", "previous", "change", "growth", "share", "cumulative_share"]
Analysis = Literal[
    "performance",
    "why",
    "trend",
    "seasonality",
    "anomalies",
    "benchmark",
    "forecast",
    "pace",
    "stock",
    "profit",
    "discounts",
    "ads",
    "refunds",
    "customers",
    "cohorts",
    "lapsed",
    "concentration",
    "basket",
    "recommendations",
]

TIME = "period"
"""The name of the column that a plan's grain adds."""

ANY_DAYS = -36_500
"""Every count of days is at least this, so the test keeps the lines that have both dates."""

CALENDAR = {
    "weekday": "Monday to Sunday",
    "day_type": "Weekday or Weekend",
    "hour": "0 to 23",
    "day_of_month": "1 to 31",
    "month_of_year": "January to December",
    "quarter_of_year": "Q1 to Q4",
}
"""Dimensions worked out from each line's date, with their members."""


class Period(Model):
    """Calendar days, both ends included."""

    start: date
    end: date
    unit: Grain | None = None
    """Set when the period starts on this calendar unit and runs whole units or up to today."""
    words: str = ""
    """What the seller wrote, such as "last month", so that it can be resolved afresh."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.end < self.start:
            raise ValueError("the period ends before it starts")
        return self

    @property
    def days(self) -> int:
        return (self.end - self.start + timedelta(days=1)).days


class MemberFilter(Model):
    """Keeps, or with `exclude` drops, lines whose dimension is one of these exact members."""

    kind: Literal["members"] = "members"
    dimension: str
    members: list[str] = Field(min_length=1)
    exclude: bool = False


class TextFilter(Model):
    """Keeps lines whose dimension contains this text, in any case."""

    kind: Literal["contains"] = "contains"
    dimension: str
    text: str = Field(min_length=1)
    exclude: bool = False


class NumberFilter(Model):
    """A condition on each line's numeric column, derived day count, hour or day of month."""

    kind: Literal["number"] = "number"
    column: str
    op: Operator
    value: float


class SubsetFilter(Model):
    """Keeps lines whose dimension is among the rows of another plan: last year's best product.

    With `period` as the dimension it keeps the other plan's time buckets: the best day.
    """

    kind: Literal["subset"] = "subset"
    dimension: str
    plan: "Plan"
    exclude: bool = False


Filter = Annotated[
    MemberFilter | TextFilter | NumberFilter | SubsetFilter, Field(discriminator="kind")
]


class Band(Model):
    """A dimension that cuts a numeric column at `edges`, or every `width`, or at round numbers.

    A band includes its lower edge and not its upper one, unless that edge is in `up_to`.
    """

    kind: Literal["band"] = "band"
    name: str
    column: str
    edges: list[float] = []
    up_to: list[float] = []
    width: float | None = Field(default=None, gt=0)


class DaysBetween(Model):
    """A numeric column: days from one date column to another. `date` is the order date."""

    kind: Literal["days"] = "days"
    name: str
    start: str = "date"
    end: str


Derived = Annotated[Band | DaysBetween, Field(discriminator="kind")]


class Condition(Model):
    """A condition on result rows. Its metric need not be among those shown."""

    metric: str
    op: Operator
    value: float | Literal["average"]
    """Rates are fractions. `average` is the mean over all the rows; for a rate, the overall one."""
    of: Aspect = "value"
    """`cumulative_share` at most 0.8 keeps the rows that it takes to reach 80%."""


class Order(Model):
    """Sorts by a metric, which need not be among those shown, by a dimension or by `period`."""

    by: str
    of: Aspect = "value"
    descending: bool = True


class Scope(Model):
    """The whole of which a share is a part."""

    period: Period | None = None
    """None: the plan's own, or all the data if the whole would otherwise be the part itself."""
    filters: list[Filter] = []


class Summary(Model):
    """A second stage over the first one's rows, after conditions and limit.

    The median order is `sales` by `order` with `median`; customers with two or more orders is
    `orders` by `customer` with a condition and `count`. `share` is the kept rows' part of the
    metric's total and `count_share` their part of all rows.
    """

    fn: Literal["count", "sum", "avg", "median", "min", "max", "share", "count_share"]
    by: list[str] = []
    """First-stage dimensions, or `period`, that stay as groups."""
    band: Band | None = None
    """One more group, which cuts the rows by a metric: orders by their value."""
    descending: bool = True
    limit: int | None = Field(default=None, ge=1)
    """These two rank the summary's own groups: the region with the lowest median order."""


class Plan(Model):
    metrics: list[str] = []
    """Empty only for an analysis, which then chooses its own."""
    dimensions: list[str] = []
    grain: Grain | None = None
    period: Period | None = None
    """None is all the data, or an analysis's own default."""
    compare: Period | None = None
    """The baseline: rows then hold both values, the change and the growth."""
    filters: list[Filter] = []
    derived: list[Derived] = []
    transforms: list[Transform] = []
    """`growth` is against the previous time bucket; `per_day` divides by covered days."""
    share_of: Scope | None = None
    """None: the total of the rows (within `per`), or with no grouping the unfiltered period."""
    having: list[Condition] = []
    order: Order | None = None
    """None: by time or the calendar's own order, else by the first metric, largest first."""
    limit: int | None = Field(default=None, ge=1)
    limit_share: float | None = Field(default=None, gt=0, le=1)
    """Sets the limit to this part of the rows, rounded up: the top 10% of customers."""
    offset: int = Field(default=0, ge=0)
    per: list[str] = []
    """Dimensions, or `period`, within which limit, offset and shares apply."""
    summary: Summary | None = None
    analysis: Analysis | None = None
    """A named analysis of this scope. A forecast's period is the one to predict."""
    premise: Literal["up", "down"] | None = None
    """The direction that the question takes for granted, which the answer may correct."""
