"""WooCommerce Analytics' orders. Products are packed into one cell, so it has no sales by them."""

import re

from insight_agents.loading import dates, numbers
from insight_agents.loading.cells import Cells, matches, sale_or_refund
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.plain.vocabulary import CANCELLED

_IN_ORDER = "date order shown status customer customer_type products units coupons sales".split()


def _translated(header: list[str], row: list[str]) -> dict[str, int]:
    """In any language the columns come in one order, and products read `2× Soap`."""
    if len(header) < 9 or len(row) < 9 or not dates.is_date(row[0]) or dates.is_date(header[0]):
        return {}
    for roles in (_IN_ORDER, [role for role in _IN_ORDER if role != "shown"]):
        cells = dict(zip(roles, row, strict=False))
        is_packed = re.match(r"'?-?\d+ ?×", cells["products"]) and numbers.marks(cells["units"])
        if is_packed and numbers.marks(cells.get("sales", "")):
            return {role: at for at, role in enumerate(roles)}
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
