"""Amazon's FBA inventory and customer returns reports."""

from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.formats import amazon

_PRODUCT = {"sku": "sku|seller-sku|merchant sku", "asin": "asin", "product": "product-name"}


def _product(c: Cells) -> dict[str, str | None]:
    return {"product": c.text("product"), "sku": c.identifier("sku"), "asin": c.text("asin")}


def _inventory(c: Cells) -> Shape:
    """Only fulfillable units are stock: the total includes inbound and unsellable ones."""
    stock = f"coalesce({c.count('stock')}, 0)"
    return Shape(c.when() | _product(c) | {"stock": stock}, grain="snapshot")


def _returns(c: Cells) -> Shape:
    line = [c.stamp("date"), *map(c.text, ("order", "sku", "plate"))]
    columns = amazon.when(c, None) | _product(c)
    columns |= {name: c.text(name) for name in ("order", "return_reason", "disposition")}
    columns["refunded_units"] = c.count("units")
    columns["_key"] = f"md5(concat_ws('|', {', '.join(filter(None, line))}))"
    return Shape(columns)


FORMATS = (
    Format(
        name="amazon_inventory",
        label="Amazon FBA inventory",
        platform="amazon",
        rank=10,
        replacing="dates",
        headers={
            **_PRODUCT,
            "date": "snapshot-date",
            "stock": "afn-fulfillable-quantity|available",
            "mark": "afn-fulfillable-quantity|fnsku",
        },
        needs="sku stock mark",
        shape=_inventory,
    ),
    Format(
        name="amazon_returns",
        label="Amazon FBA returns",
        platform="amazon",
        rank=10,
        replacing="keys",
        headers={
            **_PRODUCT,
            "date": "return-date",
            "order": "order-id",
            "units": "quantity",
            "return_reason": "reason",
            "disposition": "detailed-disposition",
            "plate": "license-plate-number",
        },
        needs="date sku units disposition",
        shape=_returns,
    ),
)
