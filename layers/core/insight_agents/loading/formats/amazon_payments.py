"""The download from Transaction View on Amazon's Payments page. It has titles and no SKUs."""

from insight_agents.loading import currencies
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.formats import amazon
from insight_agents.loading.terms import line_key, matches, only

_ORDER = "order|bestell|注文|订单|commande|pedido|ordine|zamówien|beställning|sipariş"


def _shape(c: Cells) -> Shape:
    named = (currencies.named_in(h, c.context.currency) for h in reversed(c.table.headers))
    currency = next(filter(None, named), None) or c.currency_shown("sales")
    market = currencies.marketplace_for(currency)
    c.usual_order = lambda days: amazon.date_order(currency)
    kind = c.word("type")
    about = f"{kind} || ' ' || {c.word('product')}"
    is_charge = matches(kind, f"{amazon.FEE}|retrocharge")
    is_refund = f"({matches(kind, f'^(?:{amazon.REFUND})$')})"
    is_sale = (
        f"({matches(kind, _ORDER)} AND NOT {is_charge} AND NOT {matches(kind, amazon.REFUND)})"
    )
    is_goods = f"({is_sale} OR {is_refund})"
    is_ad = f"(NOT {is_goods} AND {matches(about, amazon.ADVERTISING)})"
    is_fee = f"{matches(kind, amazon.FEE)} AND NOT {matches(kind, amazon.NOT_A_FEE)}"
    sales, units = c.amount("sales"), c.count("units")
    total = c.amount("sales", "discounts", "fees", "other")
    columns = amazon.when(c, market) | {
        "order": only(is_goods, c.text("order")),
        "product": only(is_goods, c.text("product")),
        "channel": amazon.channel(c, market),
        "currency": c.currency("sales", otherwise=currency),
        "sales": only(is_sale, sales),
        "units": only(is_sale, units),
        "discounts": only(is_sale, f"-{c.amount('discounts')}") if "discounts" in c else None,
        "refunds": only(is_refund, f"-{sales}"),
        "refunded_units": only(is_refund, units and f"abs({units})"),
        "fees": only(f"NOT {is_ad}", f"-if({is_goods}, {c.amount('fees')}, {total})"),
        "ad_spend": only(is_ad, f"-{total}"),
        "_key": line_key(c.stamp("date"), kind, c.text("order"), total),
    }
    return Shape(columns, {amazon.MOVEMENT: f"NOT ({is_goods} OR {is_ad} OR ({is_fee}))"})


FORMAT = Format(
    name="amazon_payments",
    label="Amazon Transaction View",
    platform="amazon",
    rank=55,
    replacing="keys",
    headers={
        "date": "Date|Datum|Data|Fecha|日付|日期",
        "type": "Transaction type|Transaktionstyp|Type de transaction|Tipo di transazione|"
        "Tipo de transacción|Transactietype|Typ transakcji|トランザクションの種類|交易类型",
        "order": "Order ID|Bestellnummer|Transaktionsnummer|Numéro de commande|"
        "Numéro de la commande|Numero ordine|ID ordine|Número de pedido|Id. de pedido|"
        "Bestelnummer|Numer zamówienia|注文番号|订单编号",
        "product": "Product Details|Produktdetails|Détails du produit|Dettagli prodotto|"
        "Detalles del producto|Productgegevens|Szczegóły produktu|商品の詳細|商品详情",
        "units": "Quantity|Menge|Quantité|Quantità|Cantidad|数量",
        "sales": "Total product charges|Artikelpreise gesamt|Total des frais produit|"
        "Totale addebiti prodotto|Total de cargos del producto|Totale productkosten|"
        "Łączne opłaty za produkt|商品価格合計|商品价格总额",
        "discounts": "Total promotional rebates|Gesamtsumme der Aktionsrabatte|"
        "Total des remises promotionnelles|Total des réductions|Totale sconti promozionali|"
        "Total de descuentos promocionales|Totale promotiekortingen|Łączne rabaty promocyjne|"
        "プロモーション割引合計|促销返点总额",
        "fees": "Amazon fees|Amazon-Gebühren|Frais Amazon|Commissioni Amazon|Tarifas de Amazon|"
        "Amazon-kosten|Opłaty Amazon|Amazon手数料|亚马逊所收费用",
        "other": "Other|Andere|Sonstiges|Autre|Autres|Altro|Otro|Otros|Overige|Inne|その他|其他",
    },
    needs="date type sales fees",
    shape=_shape,
)
