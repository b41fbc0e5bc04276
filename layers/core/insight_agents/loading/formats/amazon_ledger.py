"""Amazon's date-range transaction report, in its marketplaces' languages."""

import re

from insight_agents.domain.catalogue import Span
from insight_agents.loading import currencies, dates
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.formats import amazon
from insight_agents.loading.terms import line_key, matches, only
from insight_agents.shops.sql import text

_ORDER = (
    "^(?:order|bestellung|注文|commande|pedido|ordine|bestelling|zamówienie|beställning|sipariş)$"
)
_REFUND = f"^(?:{amazon.REFUND})$"
_DAY = r"(\d{4}[A-Za-z]{3}\d\d?)"


def _period(name: str) -> Span | None:
    """A download is named like 2026Mar1-2026Mar31CustomTransaction.csv."""
    found = re.search(f"{_DAY}-{_DAY}", name)
    first, last = (dates.read_day(day, "ymd") for day in (found.groups() if found else ("", "")))
    return (first, last) if first and last and first <= last else None


def _shape(c: Cells) -> Shape:
    stated = currencies.named_in(c.table.preamble, c.context.currency)
    market = amazon.marketplace(c, stated)
    currency = stated or (market.currency if market else c.context.options.currency)
    c.usual_order = lambda days: amazon.date_order(currency)
    kind, sku = c.word("type"), c.identifier("sku")
    is_sale, is_refund = matches(kind, _ORDER), matches(kind, _REFUND)
    is_goods = f"({is_sale} OR {is_refund})"
    about = f"{kind} || ' ' || {c.word('product')}"
    is_ad = f"(NOT {is_goods} AND {sku or 'NULL'} IS NULL AND {matches(about, amazon.ADVERTISING)})"
    # Storage and subscriptions share the `other` column with payouts and reimbursements.
    is_exempt = f"{matches(kind, amazon.NOT_A_FEE)} OR {matches(about, 'reimburs|reserve')}"
    named = f"coalesce(nullif({kind}, ''), {about})"
    is_fee = f"NOT {is_goods} AND {matches(named, amazon.FEE)}"
    charged = c.amount("selling_fees", "fba_fees", "other_fees")
    other, sales, units = c.amount("other"), c.amount("sales"), c.count("units")
    fees = f"-{charged} - if({is_fee} AND NOT ({is_exempt}), {other}, 0)"
    columns = amazon.when(c, market) | {
        "order": only(is_goods, c.text("order")),
        "product": only(is_goods, c.text("product")),
        "sku": sku,
        "channel": amazon.channel(c, market),
        **{name: c.text(name) for name in ("fulfillment", "state", "city")},
        # A unified account's report has each marketplace in its own currency.
        "currency": text(stated) if stated else amazon.by_marketplace(c, "currency", currency),
        "sales": only(is_sale, sales),
        "units": only(is_sale, units),
        "order_items": only(is_sale, "1::BIGINT"),
        "discounts": only(is_sale, f"-{c.amount('discounts')}"),
        "refunds": only(is_refund, f"-{sales}"),
        "refunded_units": only(f"{is_refund} AND {sales} <> 0", units and f"abs({units})"),
        "fees": only(f"NOT {is_ad}", fees),
        "ad_spend": only(is_ad, f"-({charged} + {other})"),
    }
    line = [c.stamp("date"), kind, c.text("order"), sku, c.amount("total"), sales]
    columns["_key"] = line_key(*line)
    left_out = {amazon.MOVEMENT: f"NOT {is_goods} AND NOT {is_ad} AND {fees} = 0"}
    # Such an order has fees and no sale.
    is_shipped_only = f"{sales} = 0 AND {amazon.is_elsewhere(c)}"
    for name in ("sales", "units", "order_items"):
        columns[name] = only(f"NOT ({is_shipped_only})", columns[name])
    return Shape(columns, left_out, period=_period(c.table.name))


FORMAT = Format(
    name="amazon_transactions",
    label="Amazon transaction report",
    platform="amazon",
    rank=40,
    ranks={"refunded_units": 5},
    replacing="keys",
    headers={
        "date": "date/time|Datum/Uhrzeit|日付/時間|date/heure|fecha y hora|fecha/hora|Data/Ora|"
        "datum/tijd|data/godzina|datum/tid|data/hora",
        "type": "type|Typ|トランザクションの種類|トランザクション種類|tipo",
        "order": "order id|Bestellnummer|注文番号|numéro de la commande|número de pedido|"
        "Id. del pedido|Numero ordine|bestelnummer|identyfikator zamówienia|beställnings-id|"
        "id do pedido",
        "sku": "sku",
        "product": "description|Beschreibung|説明|descripción|Descrizione|beschrijving|opis|"
        "beskrivning|descrição",
        "units": "quantity|Menge|数量|quantité|cantidad|Quantità|aantal|ilość|antal|quantidade",
        "marketplace": "marketplace|Amazon 出品サービス|site de vente|web de Amazon|rynek|"
        "marknadsplats",
        "fulfillment": "fulfillment|fulfilment|Versand|フルフィルメント|traitement|Gestione",
        "city": "order city|Ort der Bestellung|市町村|ville d'où provient la commande|"
        "ville de la commande|città di provenienza dell'ordine|ciudad del pedido",
        "state": "order state|Bundesland|都道府県|Région d'où provient la commande|"
        "provincia di provenienza dell'ordine|estado del pedido",
        "sales": "product sales|Umsätze|商品売上|ventes de produits|ventas de productos|Vendite|"
        "verkoop van producten|sprzedaż produktów|försäljning av produkter|vendas do produto",
        "discounts": "promotional rebates|Rabatte aus Werbeaktionen|プロモーション割引額|"
        "Rabais promotionnels|devoluciones promocionales|descuentos promocionales|"
        "Sconti promozionali|Total des réductions|promotiekortingen|rabaty promocyjne|"
        "kampanjrabatter|descontos promocionais",
        "selling_fees": "selling fees|Verkaufsgebühren|手数料|frais de vente|tarifas de venta|"
        "Commissioni di vendita|verkoopkosten|opłaty za sprzedaż|försäljningsavgifter",
        "fba_fees": "fba fees|fulfilment by amazon fees|Gebühren zu Versand durch Amazon|"
        "FBA 手数料|Frais Expédié par Amazon|tarifas de Logística de Amazon|tarifas fba|"
        "Costi del servizio Logistica di Amazon|Frais pour le service Expédié par Amazon|"
        "fba-vergoedingen|opłaty za fba|fba-avgifter|taxas fba",
        "other_fees": "other transaction fees|Andere Transaktionsgebühren|"
        "トランザクションに関するその他の手数料|autres frais de transaction|"
        "tarifas de otras transacciones|Altri costi relativi alle transazioni|"
        "tarifas de otra transacción|overige transactiekosten|inne opłaty transakcyjne|"
        "övriga transaktionsavgifter|taxas de outras transações",
        "other": "other|Andere|その他|autre|autres|otro|Altro|overige|inne|övrigt|outro",
        "total": "total|Gesamt|合計|totale|totaal|suma|totalt",
    },
    needs="date type sales selling_fees",
    shape=_shape,
)
