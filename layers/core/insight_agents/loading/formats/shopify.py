"""Shopify's orders export. An order's own fields are on its first row only."""

from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.terms import first, matches, only, product
from insight_agents.shops.sql import MONEY


def _shape(c: Cells) -> Shape:
    order = c.text("order")
    whole = f"OVER (PARTITION BY {order})"

    def of_order(value: str | None) -> str | None:
        return value and f"max({value}) {whole}"

    is_tip = f"({matches(c.word('product'), '^tip$')} AND {c.word('sku')} = '')"
    units = c.count("units")
    sales = product(c.number("price"), units)
    weight = f"if({is_tip}, 0, coalesce({sales}, 0))"
    goods = f"sum({weight}) {whole}"
    running = f"OVER (PARTITION BY {order} ORDER BY {is_tip}, {c.position()})"
    is_first = f"row_number() {running} = 1"

    def shared(amount: str) -> str:
        """A line's share, by its value. Rounding the running total keeps the sum exact."""
        upto = f"sum({weight}) {running}"
        so_far, before = (
            f"({amount} * ({part}) / {goods})::{MONEY}" for part in (upto, f"{upto} - {weight}")
        )
        return (
            f"CASE WHEN {goods} > 0 THEN {so_far} - {before} ELSE if({is_first}, {amount}, 0) END"
        )

    total, own = f"coalesce({of_order(c.number('discounts')) or 0}, 0)", c.amount("line_discount")
    # The order's discount includes its lines' own.
    is_within = f"sum(if({is_tip}, 0, {own})) {whole} <= {total}"
    rest = f"({total} - sum(if({is_tip}, 0, {own})) {whole})"
    discounts = f"if({is_within}, {own} + {shared(rest)}, {shared(total)})"
    email, name = c.person("email", always_hidden=True), first(c.person("name"), c.person("to"))
    columns = c.when(is_local=True) | {
        "order": order,
        "product": c.text("product"),
        "sku": c.identifier("sku"),
        "brand": c.text("brand"),
        "customer": of_order(first(name, email)),
        "customer_key": of_order(first(email, name)),
        **{
            place: of_order(first(c.text(place), c.text(f"billing_{place}")))
            for place in ("country", "state", "city")
        },
        **{name: of_order(c.text(name)) for name in _OF_THE_ORDER},
        "channel": "'Shopify'",
        "currency": first(of_order(c.text("currency")), c.currency("price")),
        "sales": sales,
        "units": units,
        "order_items": "1::BIGINT",
        "discounts": discounts if "discounts" in c else None,
    }
    shape = Shape(columns)
    if "cancelled" in c:
        shape.left_out["cancelled"] = f"{of_order(c.text('cancelled'))} IS NOT NULL"
    shape.left_out |= {"a tip": is_tip, "no amount": f"{sales} IS NULL"}
    if refunded := of_order(c.number("refunds")):
        # The file does not say which of an order's lines a part refund was for.
        is_clear = (
            f"({refunded} >= {goods} - {total} OR count(*) FILTER (NOT {is_tip}) {whole} = 1)"
        )
        amount = f"if({is_clear}, {shared(refunded)}, if({is_first}, {refunded}, 0))"
        columns["refunds"] = "NULL"
        shape.refund = {"refunds": f"nullif({amount}, 0)::{MONEY}"}
        columns["product_key"] = first(columns["sku"], columns["product"])
        for name in ("product", "product_key", "sku", "brand"):
            if value := only(is_clear, columns[name]):
                shape.refund[name] = value
    return shape


_OF_THE_ORDER = (
    "financial_status",
    "fulfillment_status",
    "discount_code",
    "payment_method",
    "source",
)
FORMAT = Format(
    name="shopify_orders",
    label="Shopify orders",
    platform="shopify",
    rank=10,
    replacing="orders",
    headers={
        "order": "Name",
        "date": "Created at",
        "cancelled": "Cancelled at",
        "currency": "Currency",
        "units": "Lineitem quantity",
        "price": "Lineitem price",
        "product": "Lineitem name",
        "sku": "Lineitem sku",
        "brand": "Vendor",
        "discounts": "Discount Amount",
        "line_discount": "Lineitem discount",
        "refunds": "Refunded Amount",
        "email": "Email",
        "name": "Billing Name",
        "to": "Shipping Name",
        "country": "Shipping Country",
        "state": "Shipping Province Name|Shipping Province",
        "city": "Shipping City",
        "billing_country": "Billing Country",
        "billing_state": "Billing Province Name|Billing Province",
        "billing_city": "Billing City",
        **{name: name for name in _OF_THE_ORDER},
    },
    needs="order date units price",
    shape=_shape,
)
