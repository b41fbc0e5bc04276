"""eBay's transaction report, in which `--` is an empty cell."""

import re

from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.terms import first, line_key, matches, only

_FEE = r"(?i)\bfees?\b|gebühr|provision"
_ADS = r"\bad fee|promoted|anzeige"


def _fee_columns(rows: list[list[str]]) -> dict[str, int]:
    return {f"fee {at}": at for at, header in enumerate(rows[0]) if re.search(_FEE, header[:200])}


def _shape(c: Cells) -> Shape:
    def filled(role: str) -> str | None:
        return f"nullif({c.text(role)}, '--')" if role in c else None

    kind, order, subtotal = c.word("type"), filled("order"), c.number("sales")
    is_order, is_refund = matches(kind, "^(?:order|bestellung)$"), matches(kind, "refund|erstatt")
    is_goods, is_fee = f"({is_order} OR {is_refund})", matches(kind, _FEE)
    is_ad = f"({is_fee} AND {matches(c.word('description'), _ADS)})"
    is_sale = f"({is_order} AND {subtotal} IS NOT NULL)"
    whole = f"coalesce({first(c.number('gross'), c.number('net')) or 'NULL'}, 0)"
    charged = c.amount(*(role for role in c.at if role.startswith("fee ")))
    title, sku, listing = filled("product"), filled("sku"), filled("listing")
    name, username = c.person("customer"), c.person("username")
    columns = c.when() | {
        "order": only(is_goods, order),
        "product": only(is_goods, title),
        "product_key": only(is_goods, first(sku, listing, title)),
        "sku": only(is_goods, sku),
        "customer": only(is_goods, first(name, username)),
        "customer_key": only(is_goods, first(username, name)),
        **{place: filled(place) for place in ("country", "state", "city")},
        "channel": "'eBay'",
        "currency": c.currency("sales"),
        "sales": only(is_sale, subtotal),
        "units": only(is_sale, c.count("units")),
        "order_items": only(is_sale, "1::BIGINT"),
        "refunds": only(is_refund, f"abs(coalesce({subtotal}, {whole}))"),
        "fees": only(f"NOT {is_ad}", f"-if({is_goods}, {charged}, {whole})"),
        "ad_spend": only(is_ad, f"-{whole}"),
        "_key": line_key(c.stamp("date"), kind, order, listing, filled("reference"), whole),
    }
    if "currency" in c:
        c.usual_order = lambda days: "mdy" if c.commonest("currency") == "USD" else None
    has_items = (
        f"bool_or({listing} IS NOT NULL) OVER (PARTITION BY {order}, {kind}, {c.raw('date')})"
    )
    left_out = {
        "a payout, label or other movement of money": f"NOT ({is_goods} OR {is_fee})",
        "the summary of an order of several items": (
            f"{is_goods} AND {listing} IS NULL AND {has_items}"
        ),
    }
    return Shape(columns, left_out)


FORMAT = Format(
    name="ebay_transactions",
    label="eBay transaction report",
    platform="ebay",
    rank=40,
    replacing="keys",
    headers={
        "date": "Transaction creation date|Transaction date|Datum der Transaktionserstellung",
        "type": "Type|Typ",
        "order": "Order number|Bestellnummer|Bestellnr.",
        "listing": "Item ID|Item number|Artikelnr.|Artikelnummer",
        "product": "Item title|Angebotstitel",
        "sku": "Custom label|Bestandseinheit",
        "units": "Quantity|Stückzahl|Anzahl",
        "sales": "Item subtotal|Zwischensumme Artikel",
        "gross": "Gross transaction amount|Transaktionsbetrag (inkl. Kosten)",
        "net": "Net amount|Betrag abzügl. Kosten|Nettobetrag",
        "currency": "Transaction currency|Transaktionswährung|Payout currency",
        "username": "Buyer username|Nutzername des Käufers",
        "customer": "Buyer name|Name des Käufers",
        "country": "Ship to country|Post to country|Zielland",
        "state": "Ship to province/region/state|Post to province/region/state",
        "city": "Ship to city|Post to city",
        "reference": "Reference ID|Referenznummer",
        "description": "Description|Beschreibung",
    },
    needs="date type order listing sales",
    shape=_shape,
    locate=_fee_columns,
)
