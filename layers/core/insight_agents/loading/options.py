"""What a user can say about the files of a load, when the files themselves do not."""

from datetime import date
from typing import Any, Literal

from pydantic import Field, field_validator

from insight_agents.domain.base import Model
from insight_agents.errors import InvalidInput

Option = Literal[
    "period", "date_order", "decimal", "columns", "currency", "timezone", "skip_unreadable"
]
DateOrder = Literal["dmy", "mdy", "ymd"]
Decimal = Literal[".", ","]

ROLES = {
    "date": "Date",
    "time": "Time of day",
    "order": "Order number",
    "product": "Product name",
    "sku": "SKU or product code",
    "asin": "ASIN",
    "units": "Quantity",
    "unit_price": "Price of one unit",
    "sales": "Line total",
    "discounts": "Discount amount",
    "discount": "Discount rate",
    "refunds": "Refunded amount",
    "fees": "Fees",
    "profit": "Profit",
    "unit_cost": "Cost of one unit",
    "cogs": "Cost of the whole line",
    "currency": "Currency",
    "status": "Order status",
    "line_type": "Type of row: sale, refund, fee or payout",
    "customer": "Customer name",
    "customer_id": "Customer ID",
    "category": "Category",
    "sub_category": "Sub-category",
    "brand": "Brand",
    "country": "Country",
    "state": "State or province",
    "city": "City",
    "region": "Region",
    "channel": "Sales channel",
    "campaign": "Ad campaign",
    "ad_spend": "Ad spend",
    "ad_sales": "Sales from ads",
    "clicks": "Ad clicks",
    "impressions": "Ad impressions",
    "sessions": "Sessions",
    "page_views": "Page views",
    "stock": "Units in stock",
    "dimension": "Something else to group by",
    "number": "Another number",
    "other_date": "Another date",
    "ignore": "Do not load",
}
"""The meanings that a plain table's column can be given."""


class Unclear(InvalidInput):
    """A file that cannot be read safely until the user settles something with an option."""

    def __init__(self, message: str, option: Option, headers: list[str] | None = None) -> None:
        super().__init__(message)
        self.option, self.headers = option, headers or []


class Reading(Model):
    """The options that are remembered for the next file with the same columns."""

    columns: dict[str, str] = Field(default={}, description="A role for each header to correct.")
    date_order: DateOrder | None = None
    decimal: Decimal | None = None

    @field_validator("columns")
    @classmethod
    def _has_known_roles(cls, columns: dict[str, str]) -> dict[str, str]:
        for role in columns.values():
            if role not in ROLES:
                raise ValueError(f"{role[:40]!r} is not a role. Choose from: {', '.join(ROLES)}.")
        return columns


class LoadOptions(Reading):
    currency: str | None = Field(default=None, description="For amounts that name none.")
    timezone: str | None = Field(default=None, description="The shop's, for UTC stamps.")
    period: tuple[date, date] | None = Field(
        default=None, description="The first and last day of a report that has no dates."
    )
    channel: str | None = Field(
        default=None, max_length=60, description="Keeps these sales apart from others like them."
    )
    skip_unreadable: bool = Field(
        default=False, description="Leave out rows that cannot be read, instead of refusing."
    )
    demo: bool = False

    @field_validator("currency", "timezone", "channel")
    @classmethod
    def _is_known(cls, value: str | None, info: Any) -> str | None:
        from insight_agents.shops.settings import currency_code, zone_name

        checks = {"currency": currency_code, "timezone": zone_name}
        value = " ".join((value or "").split())
        return checks.get(info.field_name, str)(value) if value else None

    @field_validator("period", mode="before")
    @classmethod
    def _from_text(cls, period: object) -> object:
        if not isinstance(period, str):
            return period
        try:
            first, last = map(date.fromisoformat, map(str.strip, period.split("..")))
        except ValueError:
            raise ValueError("Write the period as 2026-03-01..2026-03-31.") from None
        return first, last

    @field_validator("period")
    @classmethod
    def _is_in_order(cls, period: tuple[date, date] | None) -> tuple[date, date] | None:
        if period and period[0] > period[1]:
            raise ValueError("The period ends before it starts.")
        if period and not (period[0].year >= 1900 and period[1].year < 2200):
            raise ValueError("The period must be between the years 1900 and 2199.")
        return period
