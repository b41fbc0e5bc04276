"""WooCommerce Analytics' orders. Products are packed into one cell, so it has no sales by them."""

import re

from insight_agents.loading import dates, numbers
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.plain.vocabulary import CANCELLED
from insight_agents.loading.terms import matches, sale_or_refund

_PACKED = re.compile(r"'?-?\d+ ?×")
_PRODUCTS = re.compile(r"(?i)(?:prod|ürün)\w* ?\(\w+\)")


def _translated(rows: list[list[str]]) -> dict[str, int]:
    """In any language the columns come in one order, and products read `2× Soap`."""
    headed = next((at for at, cell in enumerate(rows[0][:7]) if _PRODUCTS.fullmatch(cell)), 0)
    for row in rows[1:]:
        at = next((at for at, cell in enumerate(row[:7]) if _PACKED.match(cell)), headed)
        if at < 4 or len(row) < at + 4 or len(rows[0]) != len(row) or dates.is_date(rows[0][0]):
            continue
        before = ["date", "order", "shown", "status", "customer", "customer_type"]
        if not re.search(r"\d", row[2]):
            before.remove("shown")
        has_coupons = "(" in rows[0][at + 2] and not numbers.marks(row[at + 2])
        is_laid_out = _PACKED.match(row[at]) or (at == len(before) and has_coupons)
        if (
            is_laid_out
            and dates.is_date(row[0])
            and numbers.marks(row[at + 1])
            and numbers.marks(row[at + 3])
        ):
            roles = dict(zip(before, range(at), strict=False))
            return roles | {"products": at, "units": at + 1, "coupons": at + 2, "sales": at + 3}
    return {}


def _shape(c: Cells) -> Shape:
    amount = c.number("sales") or ""
    columns = c.when() | sale_or_refund(amount, c.count("units"))
    columns |= {
        "order": c.identifier("order"),
        "customer": c.person("customer"),
        **{name: c.text(name) for name in ("status", "customer_type", "coupons", "attribution")},
        "channel": "'WooCommerce'",
        "currency": c.currency("shown", "sales"),
    }
    left_out = {
        "cancelled or failed": matches(c.word("status"), CANCELLED),
        "no amount": f"{amount} IS NULL",
    }
    return Shape(columns, left_out)


FORMAT = Format(
    name="woocommerce_orders",
    label="WooCommerce orders",
    platform="woocommerce",
    rank=10,
    replacing="lines",
    headers={
        "date": "Date",
        "order": "Order #|Order Number",
        "shown": "N. Revenue (formatted)",
        "status": "Status",
        "customer": "Customer",
        "customer_type": "Customer type",
        "products": "Product(s)",
        "units": "Items sold",
        "coupons": "Coupon(s)",
        "sales": "Net Sales|N. Revenue|Net Revenue",
        "attribution": "Attribution",
    },
    needs="date order status products units sales",
    shape=_shape,
    locate=_translated,
)
