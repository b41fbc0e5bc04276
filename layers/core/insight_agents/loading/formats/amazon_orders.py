"""Amazon's All Orders report, and the reports that hold a part of it."""

from dataclasses import replace

from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.formats import amazon
from insight_agents.loading.terms import first, matches


def _shape(c: Cells) -> Shape:
    market = amazon.marketplace(c, c.commonest("currency"))
    order, updated = c.text("order"), c.stamp("updated")
    # A pending order has no price or currency yet.
    currency = amazon.by_marketplace(c, "currency", market.currency if market else None)
    columns = amazon.when(c, market) | {
        **{name: c.text(name) for name in ("product", "asin", "country", "state", "city")},
        "order": order,
        "sku": c.identifier("sku"),
        "channel": amazon.channel(c, market),
        "fulfillment": c.text("fulfillment"),
        "status": c.text("status"),
        "currency": first(f"upper({c.text('currency') or 'NULL'})", currency),
        "sales": c.amount("sales"),
        "units": c.count("units"),
        "order_items": "1::BIGINT",
        "discounts": f"abs({c.amount('discounts')})" if "discounts" in c else None,
        "_updated": updated,
    }
    statuses = f"{c.word('status')} || ' ' || {c.word('item_status')}"
    is_emptied = f"{columns['units']} = 0 AND {columns['sales']} = 0"
    left_out = {
        "cancelled": f"{matches(statuses, 'cancel')} OR {is_emptied}",
        "not sold on Amazon": amazon.is_elsewhere(c),
    }
    if updated:
        latest = f"max({updated}) OVER (PARTITION BY {order}, {columns['sku'] or 'NULL'})"
        left_out["an older version of a line in the same file"] = f"{updated} < {latest}"
    return Shape(columns, left_out)


_ALL = Format(
    name="amazon_orders",
    label="Amazon All Orders",
    platform="amazon",
    rank=10,
    replacing="orders",
    headers={
        "order": "amazon-order-id",
        "date": "purchase-date",
        "updated": "last-updated-date",
        "status": "order-status",
        "item_status": "item-status",
        "fulfillment": "fulfillment-channel",
        "marketplace": "sales-channel",
        "product": "product-name",
        "sku": "sku",
        "asin": "asin",
        "units": "quantity",
        "currency": "currency",
        "sales": "item-price",
        "discounts": "item-promotion-discount",
        "city": "ship-city",
        "state": "ship-state",
        "country": "ship-country",
    },
    needs="order date units sales",
    shape=_shape,
)
# Seller-fulfilled orders and FBA shipments. Their item price is the whole line's too.
_SOME = replace(
    _ALL,
    name="amazon_shipments",
    label="Amazon order or shipment report",
    rank=35,
    headers=_ALL.headers
    | {
        "order": "amazon-order-id|order-id",
        "item": "order-item-id|amazon-order-item-id",
        "units": "quantity-purchased|quantity-shipped|Shipped Quantity",
        "sku": "sku|Merchant SKU",
        "product": "product-name|Title",
    },
    needs="order item date units sales",
)
FORMATS = (_ALL, _SOME)
