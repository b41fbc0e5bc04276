"""Every metric, declared once: its formula, unit, synonyms and the source that it needs."""

from dataclasses import dataclass
from typing import Literal

from insight_agents.domain.catalogue import Catalogue

Unit = Literal["money", "count", "rate", "ratio", "days"]

ORDERS = "an orders export with one row for each order line"
CUSTOMERS = "an orders export with a customer column"
TRAFFIC = "Amazon's Business Report or a traffic sheet"
ADS = "a Sponsored Products report or an ad spend sheet"
LEDGER = "Amazon's date-range transaction report or a settlement"
COSTS = "a sheet of unit costs, or orders with a cost or profit column"
STOCK = "the FBA inventory report or a stock sheet"


@dataclass(frozen=True)
class Metric:
    """`formula` is one metric over another, or a sum of measures and of distinct counts.

    A part in brackets counts when it is loaded. Formulas that begin with `=` have a rule of
    their own in the executor, and list what that rule reads.
    """

    name: str
    label: str
    unit: Unit
    formula: str
    needs: str
    synonyms: str = ""
    """Separated by commas."""
    good: Literal["up", "down"] = "up"


# fmt: off
METRICS = {metric.name: metric for metric in (
    Metric("sales", "Sales", "money", "sales", ORDERS,
           "revenue, turnover, gross sales, takings, rev, gmv, ordered product sales"),
    Metric("units", "Units", "count", "units", ORDERS,
           "units sold, items sold, quantity, qty, pieces, volume, units ordered"),
    Metric("orders", "Orders", "count", "count:order", ORDERS,
           "order count, invoices, transactions, purchases"),
    Metric("order_items", "Order items", "count", "order_items", ORDERS,
           "order lines, line items, lines"),
    Metric("customers", "Customers", "count", "count:customer", CUSTOMERS,
           "buyers, clients, shoppers, active customers"),
    Metric("new_customers", "New customers", "count", "= count:customer", CUSTOMERS,
           "first-time buyers, first-time customers"),
    Metric("returning_customers", "Returning customers", "count", "= count:customer", CUSTOMERS,
           "existing customers"),
    Metric("repeat_customers", "Repeat customers", "count", "= count:customer count:order",
           CUSTOMERS, "repeat buyers"),
    Metric("repeat_rate", "Repeat rate", "rate", "repeat_customers / customers", CUSTOMERS,
           "repeat purchase rate, repeat customer rate"),
    Metric("aov", "Average order value", "money", "sales / orders", ORDERS,
           "average order, average basket, basket value, order value"),
    Metric("asp", "Average selling price", "money", "sales / units", ORDERS,
           "average price, selling price"),
    Metric("discounts", "Discounts", "money", "discounts", "an orders export with discount amounts",
           "promotions, coupons", "down"),
    Metric("refunds", "Refunds", "money", "refunds", f"{LEDGER}, or orders with refunds",
           "returns, refunded, money back", "down"),
    Metric("refunded_units", "Units refunded", "count", "refunded_units",
           "the FBA returns report, or orders with refunds", "units returned", "down"),
    Metric("refund_rate", "Refund rate", "rate", "refunded_units / units",
           "the FBA returns report, or orders with refunds", "return rate", "down"),
    Metric("net_sales", "Net sales", "money", "sales - [discounts] - [refunds]", ORDERS,
           "net revenue"),
    Metric("cogs", "Cost of goods", "money", "cogs", COSTS, "cost of goods sold, product cost",
           "down"),
    Metric("fees", "Fees", "money", "fees", LEDGER, "selling fees, fba fees, commission", "down"),
    # A file's own profit column takes the place of this formula.
    Metric("profit", "Profit", "money",
           "sales - [discounts] - [refunds] - cogs - [fees] - [ad_spend]", COSTS,
           "net profit, earnings, bottom line"),
    Metric("margin", "Margin", "rate", "profit / sales", COSTS, "profit margin, profit ratio"),
    Metric("sessions", "Sessions", "count", "sessions", TRAFFIC, "traffic, visits, visitors"),
    Metric("page_views", "Page views", "count", "page_views", TRAFFIC, "pageviews, views"),
    Metric("conversion", "Conversion rate", "rate", "units / sessions", TRAFFIC,
           "conversion, cvr, unit session percentage"),
    Metric("buy_box", "Buy Box share", "rate", "buy_box_views / page_views",
           "Amazon's Business Report", "buy box, buybox, featured offer"),
    Metric("ad_spend", "Ad spend", "money", "ad_spend", ADS, "advertising, ad cost, ppc spend",
           "down"),
    Metric("ad_sales", "Attributed sales", "money", "ad_sales", ADS, "ad sales, ppc sales"),
    Metric("acos", "ACOS", "rate", "ad_spend / ad_sales", ADS, "advertising cost of sales", "down"),
    Metric("roas", "ROAS", "ratio", "ad_sales / ad_spend", ADS, "return on ad spend"),
    Metric("tacos", "TACOS", "rate", "ad_spend / sales", ADS, "total acos", "down"),
    Metric("clicks", "Clicks", "count", "clicks", ADS, "ad clicks"),
    Metric("impressions", "Impressions", "count", "impressions", ADS, "ad impressions"),
    Metric("ctr", "Click-through rate", "rate", "clicks / impressions", ADS),
    Metric("cpc", "Cost per click", "money", "ad_spend / clicks", ADS, good="down"),
    Metric("stock", "Stock", "count", "= stock", STOCK, "inventory, units in stock, on hand"),
    Metric("days_of_cover", "Days of cover", "days", "= stock units", STOCK,
           "days of stock, days of supply, days of inventory"),
)}
# fmt: on


def is_offered(name: str, catalogue: Catalogue) -> bool:
    """Whether the shop has loaded everything that this metric's formula requires."""
    if name == "profit" and "own_profit" in catalogue.measures:
        return True
    terms = [word for word in METRICS[name].formula.split() if word[0].isalpha()]
    return all(_is_loaded(term, name, catalogue) for term in terms)


def offered(catalogue: Catalogue) -> list[Metric]:
    return [metric for name, metric in METRICS.items() if is_offered(name, catalogue)]


def _is_loaded(term: str, within: str, catalogue: Catalogue) -> bool:
    if term.startswith("count:"):
        return catalogue.dimension(term.removeprefix("count:")) is not None
    if term != within and term in METRICS:
        return is_offered(term, catalogue)
    return term in catalogue.measures
