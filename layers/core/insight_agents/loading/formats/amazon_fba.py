"""Amazon's FBA inventory report, and its reports of FBA and seller-fulfilled returns."""

from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.formats import amazon
from insight_agents.loading.plain import meanings
from insight_agents.loading.terms import line_key

_PRODUCT = {
    "sku": "sku|seller-sku|merchant sku",
    "asin": "asin",
    "product": "product-name|item name",
}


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
    columns["_key"] = line_key(*line)
    return Shape(columns)


def _only_returns(rows: list[list[str]]) -> dict[str, int]:
    """A table of sales may have a return date too, beside its own date and its amounts."""
    if not any("return" in header.lower() for header in rows[0]):
        return {}
    roles = {role for header in rows[0] for _, role in meanings.candidates(header)}
    is_amazons = "asin" in roles or "return-date" in rows[0]
    return {"mark": 0} if is_amazons and not roles & {"date", "sales", "unit_price"} else {}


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
        label="Amazon returns",
        platform="amazon",
        rank=10,
        replacing="keys",
        headers={
            **_PRODUCT,
            "date": "return-date|Return request date",
            "order": "order-id",
            "units": "Return quantity|quantity",
            "return_reason": "reason|Return reason",
            "disposition": "detailed-disposition",
            "plate": "license-plate-number",
            "mark": "detailed-disposition|Amazon RMA ID",
        },
        needs="date units mark",
        locate=_only_returns,
        shape=_returns,
    ),
)
