"""eBay's orders report. An order of several items has a summary row, with the buyer's details."""

from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.terms import first, only, product


def _shape(c: Cells) -> Shape:
    order = first(c.identifier("order"), c.identifier("record"))

    def of_order(value: str | None) -> str | None:
        return value and f"max({value}) OVER (PARTITION BY {order})"

    units, sku, title = c.count("units"), c.identifier("sku"), c.text("product")
    sales = product(c.number("price"), units)
    name, username = of_order(c.person("customer")), of_order(c.person("username"))
    columns = c.when() | {
        "order": order,
        "product": title,
        "product_key": first(sku, c.identifier("listing"), title),
        "sku": sku,
        "customer": first(name, username),
        "customer_key": first(username, name),
        **{place: of_order(c.text(place)) for place in ("country", "state", "city")},
        "channel": "'eBay'",
        "currency": c.currency("price"),
        "sales": sales,
        "units": units,
        "order_items": "1::BIGINT",
    }
    has_items = of_order(only(f"{c.text('listing')} IS NOT NULL", "true"))
    left_out = {
        "the summary of an order of several items": f"{c.text('listing')} IS NULL AND {has_items}",
        "no amount": f"{sales} IS NULL",
    }
    return Shape(columns, left_out)


FORMAT = Format(
    name="ebay_orders",
    label="eBay orders",
    platform="ebay",
    rank=10,
    replacing="orders",
    headers={
        "record": "Sales Record Number|Verkaufsprotokollnummer",
        "order": "Order Number|Bestellnummer",
        "date": "Sale Date|Verkauft am",
        "listing": "Item Number|Item ID|Artikelnummer",
        "product": "Item Title|Angebotstitel",
        "sku": "Custom Label|Custom Label (SKU)|Bestandseinheit",
        "units": "Quantity|Anzahl",
        "price": "Sold For|Sale Price|Verkauft für",
        "username": "Buyer Username|User Id|Nutzername des Käufers",
        "customer": "Buyer Name|Buyer Fullname|Name des Käufers",
        "country": "Ship To Country|Post to country|Buyer Country",
        "state": "Ship To State|Post to county|Post to state|Buyer State",
        "city": "Ship To City|Post to city|Buyer City",
    },
    needs="record date listing units price",
    shape=_shape,
)
