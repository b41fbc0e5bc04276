"""What a shop's data can answer. Small enough to read on every question, without DuckDB.

Each `Source` is one DuckDB view with these columns, as far as it has them:
    date DATE             the shop's local day; for coarser data, the first day of the row's span
    end_date DATE         the last day of that span, only where the grain is not `day`
    hour TINYINT          only where the file has times
    currency VARCHAR      an ISO code, or NULL when unknown
    its `dimensions`      VARCHAR, with the `key` column of each that has one
    its `measures`        from `MEASURES`, or a `Column` of the file's own
    its `dates`           DATE, such as ship_date

A measure is NULL on a row that does not carry it. So a sale is a row with `sales IS NOT NULL`,
and a refund is a row with only `refunds` and `refunded_units`, both positive. Replaced orders,
undone loads, cancelled lines and left-out codes never appear in a view.
"""

from datetime import date
from typing import Literal

from insight_agents.domain.base import Model

MEASURES = {
    "sales": "money",
    "units": "count",
    "order_items": "count",  # 1 on each sale line, or a report's own count
    "discounts": "money",
    "refunds": "money",
    "refunded_units": "count",
    "own_profit": "money",  # the file's own profit column
    "cogs": "money",  # units × unit cost; NULL on a sale whose cost is not known
    "fees": "money",
    "ad_spend": "money",
    "ad_sales": "money",
    "clicks": "count",
    "impressions": "count",
    "sessions": "count",
    "page_views": "count",
    "buy_box_views": "count",  # Buy Box share × page views
    "stock": "count",  # a level on its date, never added across days
}
"""The additive quantities from which metrics are made. Money is DECIMAL(18, 6)."""

MARKETPLACES = ("amazon", "shopify", "etsy", "ebay", "woocommerce")
"""The platforms whose own exports are recognised."""

Span = tuple[date, date]


class ShopSettings(Model):
    currency: str | None = None
    timezone: str | None = None
    week_start: int = 0
    """0 is Monday."""
    rates: dict[str, float] = {}
    """What one unit of each other currency is worth in the shop's. The views apply them."""
    leave_out: list[str] = []
    """Product codes or names, such as postage, that are not sales."""
    lead_time_days: int = 14
    share_benchmarks: bool = False
    report_emails: list[str] = []


class Dimension(Model):
    """Recognised meanings have fixed names: product, sku, asin, category, sub_category, brand,
    order, customer, customer_id, country, state, city, region, channel, campaign. Any other column
    is named after its header, in snake case.
    """

    name: str
    label: str
    count: int
    key: str | None = None
    """The column that tells members apart where two may be shown by the same name."""
    synonyms: list[str] = []
    """Other names for the column, such as the file's own header."""
    examples: list[str] = []
    """Its largest members: all of them, when there are twelve or fewer."""


class Column(Model):
    """A numeric or date column of the file's own, including unit_price and a discount rate."""

    name: str
    label: str
    unit: Literal["money", "rate", "number", "date"]
    aggregate: Literal["sum", "avg"] = "sum"
    """What its bare name means as a metric."""
    synonyms: list[str] = []


class Source(Model):
    view: str
    label: str
    """As the seller knows it: "Amazon All Orders", or a plain table's file name."""
    platform: str
    """Sources of one platform describe the same sales; different platforms add up."""
    rank: int
    """For a measure, platform and date, the lowest rank that can serve the plan is used."""
    ranks: dict[str, int] = {}
    """Exceptions to `rank`, by measure."""
    grain: Literal["day", "week", "month", "range", "snapshot"] = "day"
    covered: list[Span]
    """Sorted and disjoint. A day inside without rows is a zero; a day outside is a gap."""
    measures: list[str]
    dimensions: list[str] = []
    dates: list[str] = []
    has_hours: bool = False
    currencies: list[str] = []
    rows: int = 0


class Benchmark(Model):
    """A figure from a benchmark sheet that the seller loaded."""

    metric: str
    value: float
    low: float | None = None
    high: float | None = None
    group: str | None = None
    source: str = ""


class Catalogue(Model):
    shop: str
    version: str
    """Changes with every load, undo or setting, so it is the key for any cache."""
    demo: bool = False
    settings: ShopSettings = ShopSettings()
    sources: list[Source] = []
    dimensions: list[Dimension] = []
    columns: list[Column] = []
    benchmarks: list[Benchmark] = []

    def dimension(self, name: str) -> Dimension | None:
        return next((d for d in self.dimensions if d.name == name), None)

    def column(self, name: str) -> Column | None:
        return next((c for c in self.columns if c.name == name), None)

    @property
    def measures(self) -> set[str]:
        return {measure for source in self.sources for measure in source.measures}

    def span(self, measure: str = "sales") -> Span | None:
        """The first and last loaded day of a measure."""
        spans = [span for s in self.sources if measure in s.measures for span in s.covered]
        return (min(s[0] for s in spans), max(s[1] for s in spans)) if spans else None
