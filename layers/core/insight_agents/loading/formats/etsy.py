"""Etsy's sold order items, and its sold orders, which have totals and no products."""

from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.terms import first, product

_HEADERS = {
    "date": "Sale Date|Verkaufsdatum|Date de vente",
    "order": "Order ID|Bestellnummer|Numéro de commande",
    "listing": "Listing ID|Artikelnummer|Numéro de la fiche produit",
    "product": "Item Name|Artikelname|Nom de l'article",
    "sku": "SKU",
    "units": "Quantity|Anzahl|Quantité",
    "price": "Price|Preis|Prix",
    "sales": "Item Total",
    "items": "Number of Items",
    "value": "Order Value",
    "discounts": "Discount Amount|Rabattbetrag|Montant de la réduction",
    "coupon_code": "Coupon Code",
    "currency": "Currency|Währung|Devise",
    "customer": "Buyer|Full Name",
    "to": "Ship Name|Delivery Name",
    "country": "Ship Country|Delivery Country",
    "state": "Ship State|Delivery State",
    "city": "Ship City|Delivery City",
}


def _sold(c: Cells) -> dict[str, str | None]:
    return c.when() | {
        "order": c.identifier("order"),
        "customer": first(c.person("customer"), c.person("to")),
        **{name: c.text(name) for name in ("country", "state", "city", "coupon_code")},
        "channel": "'Etsy'",
        "currency": c.currency(),
        "discounts": f"abs({c.amount('discounts')})" if "discounts" in c else None,
    }


def _items(c: Cells) -> Shape:
    units, title = c.count("units"), c.text("product")
    columns = _sold(c) | {
        "product": title,
        "product_key": first(c.identifier("listing"), title),
        "sku": c.identifier("sku"),
        "sales": first(c.number("sales"), product(c.number("price"), units)),
        "units": units,
        "order_items": "1::BIGINT",
    }
    return Shape(columns, {"no amount": f"{columns['sales']} IS NULL"})


def _orders(c: Cells) -> Shape:
    return Shape(_sold(c) | {"sales": c.amount("value"), "units": c.count("items")})


FORMATS = tuple(
    Format(name, label, "etsy", rank, "orders", _HEADERS, needs, shape, date_order="mdy")
    for name, label, rank, needs, shape in (
        ("etsy_items", "Etsy sold order items", 10, "date order listing units price", _items),
        ("etsy_orders", "Etsy sold orders", 20, "date order items value", _orders),
    )
)
