"""The English headers that people give to each meaning, the surest first."""

from insight_agents.domain.catalogue import MEASURES

# fmt: off
HEADERS = {
    "date": "order date, date of order, sale date, sales date, date of sale, purchase date, "
    "date of purchase, invoice date, transaction date, date, ordered at, ordered on, order time, "
    "order datetime, order timestamp, order purchase timestamp, order created, order placed, "
    "date ordered, date sold, sold at, sold on, sold date, created at, created, date created, "
    "created date, placed at, datetime, timestamp, transaction time, snapshot date, as of, day, "
    "reporting starts, week starting, week start, week commencing, week of, week, month, period, "
    "time",
    "time": "time, order time, time of day, transaction time, sale time",
    "order": "order id, order number, order no, order nr, order num, order ref, order reference, "
    "amazon order id, order, order name, order code, invoice no, invoice number, invoice id, "
    "invoice, sales order, sales order number, receipt number, receipt no, receipt id, receipt, "
    "transaction id, transaction no, transaction number, sale id, bill no, ticket number",
    "product": "product name, item name, product title, item title, product, item, "
    "product description, item description, part description, part name, lineitem name, title, "
    "article name, article, description, product detail, listing, menu item, service, products, "
    "items, goods, dish",
    "sku": "sku, seller sku, merchant sku, msku, product sku, item sku, variant sku, sku code, "
    "sku id, stock code, product code, product id, item code, item id, item number, item no, "
    "product number, product no, part number, part no, article number, lineitem sku, "
    "advertised sku, product key, barcode, ean, upc",
    "asin": "asin, child asin, advertised asin",
    "units": "quantity, qty, units, units sold, quantity ordered, quantity sold, qty sold, "
    "qty ordered, order quantity, order qty, units ordered, items sold, quantity purchased, "
    "item quantity, product quantity, transaction qty, sales quantity, sold, pieces, pcs, "
    "number of units, no of units, number of items, total units, total quantity, net quantity, "
    "lineitem quantity, unit sold, item count, qnty",
    "unit_price": "unit price, price each, price per unit, unit selling price, selling price, "
    "sale price, sales price, price per item, item price, product price, price, retail price, "
    "lineitem price, rate",
    "sales": "line total, sales, revenue, gross sales, sales amount, sale amount, line amount, "
    "line revenue, item total, item subtotal, line subtotal, product sales, sales value, "
    "sales revenue, gross revenue, extended price, subtotal, total sales, total revenue, "
    "total price, net sales, net revenue, gross, total amount, amount, total, gross amount, "
    "gross transaction amount, net amount, turnover, takings, gmv, sale, purchase amount, "
    "transaction amount, total spent, total value, order total, order value, order amount, "
    "order total amount, invoice total, invoice amount, grand total, amount paid, total sale, "
    "sales total, total sales amount",
    "discounts": "discount amount, discounts, discount value, total discount, line discount, "
    "discount total, promotion discount, coupon amount, rabattbetrag",
    "discount": "discount, discount rate, discount percent, discount pct, discount percentage, "
    "discount applied",
    "refunds": "refunds, refund amount, refunded amount, amount refunded, refund, returns",
    "fees": "fees, fee, total fees, selling fees, marketplace fees, marketplace fee, "
    "platform fees, platform fee, transaction fees, transaction fee, commission",
    "profit": "profit, net profit, total profit, gross profit, line profit, profit amount",
    "unit_cost": "unit cost, cost per unit, cost per item, cost each, landed cost, cost price, "
    "unit cogs, cogs per unit, purchase price, buy price, buying price, wholesale price",
    "cogs": "total cost, line cost, cogs, cost of goods sold, cost of goods, cost of sales, "
    "total cogs, product cost, item cost, cost, costs",
    "currency": "currency, currency code, order currency, ccy",
    "status": "order status, status, item status, financial status, payment status, order state",
    "customer": "customer name, customer, client name, client, buyer name, buyer, account name, "
    "billing name, company name, company",
    "customer_id": "customer id, customer number, customer no, customer code, customer key, "
    "cust id, client id, buyer id, user id, account id, account number, member id, "
    "customer email, buyer email, email, email address",
    "category": "category, product category, item category, category name, product group, "
    "product line, product type, department",
    "sub_category": "sub category, product sub category, sub category name",
    "brand": "brand, brand name, vendor, manufacturer",
    "country": "country, country region, ship country, shipping country, ship to country, "
    "customer country, delivery country, billing country, country code, country name",
    "state": "state, state province, province, ship state, shipping state, ship to state, "
    "customer state, shipping province, billing state, state code",
    "city": "city, ship city, shipping city, ship to city, customer city, billing city, town",
    "region": "region, sales region, territory",
    "channel": "channel, sales channel, marketplace, platform, order channel",
    "campaign": "campaign, campaign name, ad campaign",
    "ad_spend": "ad spend, advertising spend, advertising cost, ad cost, ads spend, ppc spend, "
    "marketing spend, spend, amount spent, advertising",
    "ad_sales": "attributed sales, ad sales, ppc sales, attributed revenue, ad revenue, "
    "sales 7d, sales 14d, sales 30d, sales 1d, conversion value, conv value, "
    "purchases conversion value",
    "clicks": "clicks, ad clicks, link clicks, clicks all",
    "impressions": "impressions, ad impressions, impr",
    "sessions": "sessions, sessions total, total sessions, online store sessions, visits, "
    "traffic, visitors",
    "page_views": "page views, page views total, views",
    "stock": "stock, units in stock, in stock, stock level, stock on hand, quantity on hand, "
    "qty on hand, on hand, available, available quantity, quantity available, stock quantity, "
    "fba available, fulfillable quantity, sellable quantity, stock qty, current stock, inventory, "
    "inventory quantity, inventory level",
}
# fmt: on
NUMBERS = {*MEASURES, "unit_price", "discount", "profit", "unit_cost"}
CANCELLED_ON = (
    "^(?:is|was|order)?(?:cancell?(?:ed|ation)?|void(?:ed)?)(?:at|on|date|flag)?$|^datecancell?ed$|"
    "^(?:storniert|storno|annulee?|cancelad[oa]|anulad[oa]|annullato|geannuleerd|anulowane|iptal|"
    "dibatalkan|キャンセル|是否取消)$"
)
YES = r"^(?:yes|y|true|1|x|ja|oui|s[iíì]|sim|tak|evet|ya|はい|是)$|^cancel|\d{4}|\d/\d"
NOT_THE_SALE_DATE = (
    "ship|deliver|due|paid|pay|updat|modif|return|refund|cancel|expir|birth|sign|join|^open|listed"
)
"""In the header of a date that cannot stand in for the day of the sale."""
FROM_THE_DATE = (
    "^(?:order|sale|sales|invoice)?(?:year|quarter|qtr|month|week|day|weekday|dayofweek|hour|"
    "yearmonth|monthyear)(?:id|name|number|num|no)?$"
)
ROW_NUMBER = r"^(?:rowid|row|rownumber|index|unnamed\d*|sno|srno|no|id|lineid|linenumber|)$"
CODE = r"(?:id|code|zip|number|no|nr|key|ref|size|tier|plz|year)$|postal|postcode|^is"
"""In the header of digits that are names, not amounts."""
MONEY = "price|cost|amount|fee|tax|vat|shipping|freight|postage|total|revenue|sales|value|tip|paid"
AVERAGED = (
    r"rating|score|stars|^age$|customerage|price|unit|^avg|average|ratio|rate$|days|time$|lead|rank"
)
RATE = "percent|pct$|rate$|ratio$|margin$|share$"
_OF_ORDER = "^(?:order |wc-|auto-|checkout-|pedido |commande |ordine |pesanan |注文|订单)?"
CALLED_OFF = (
    f"{_OF_ORDER}(?:cancel|void|storn|annul|anul|geannuleerd|zrušen|avbruten|отмен|i.?ptal|đã hủy|"
    "batal|dibatalkan|キャンセル|已?取消|交易关闭|已关闭)"
)
CANCELLED = (
    f"{CALLED_OFF}|{_OF_ORDER}(?:fail|declin|abandon|draft|trash|fehlgeschlagen|abgebrochen|échou|"
    "fallid|fallit|falh|malsucedido|mislukt|selhal|nieudan|misslyck|gagal|başarısız|失敗)"
)
UNDER_WAY = (
    "^(?:complet|ship|deliver|paid|pending|process|fulfil|confirm|closed|done|ok$|success|sold|"
    "versendet|versandt|geliefert|bezahlt|abgeschlossen|livre|expedie|paye|termine|entreg|enviad|"
    "pag[ao]|conclu|aprova|consegnat|spedit|verzonden|geleverd|betaald|voltooid|wyslan|zrealiz|"
    "dostarcz|teslim|tamamlan|selesai|dikirim|lunas|完了|発送|已完成|已发货|交易成功)"
)
STATUS = (
    "^(?:order|item|line|lineitem|fulfill?ment|delivery|shipping|shipment|sale|transaction|invoice)"
    "status$|^(?:estado|etat|stato|stan)$"
)

# These are looked for among a header's words.
QUANTITY = (
    r"\b(?:qty|quantity|quantities|units|pcs|pieces|sold$|menge|quantite|cantidad|quantita|"
    r"quantidade|qtde?|ilosc|adedi?)\b|^(?:num|number|no|total)(?: of)? (?:items|products)\b|数量$"
    "|^(?:items|count|hours|nights)$"
)
NOT_SOLD = (
    r"stock|invent|hand|avail|left|remain|return|refund|cancel|reorder|\bper\b|pack|price|cost|"
    r"amount|value|rating|score|star|review|satisf|\bage\b|\b(?:alter|edad|idade|usia|umur)\b|"
    r"\b(?:id|no|nr|code|line|table|store|shop|zone|floor|size|weight|rank|priority|level|points)$|"
    r"day|week|month|year|hour$|minute|time|duration|tenure|previous|visit|view|line number|库存"
)
A_CHARGE = r"\b(?:tax|vat|gst|mwst|tva|iva|fee|fees|discount|shipping|tip|percent|pct|rate|cost)\b"
GOODS = r"^\w+(?: \w+)? (?:name|title)$|^(?:product|item) .*\b(?:name|desc|description|details?)$"
NOT_GOODS = (
    r"\b(?:first|last|middle|full|given|family|sur|nick|user|login|contact|person|people|staff|rep|"
    r"sales\w*|agent|client|patient|student|guest|member|merchant|recipient|employee|payee|owner|"
    r"customer|cust|buyer|seller|supplier|vendor|cashier|manager|driver|rider|waiter|server|author|"
    r"artist|courier|carrier|shipper|partner|retailer|dealer|distributor|doctor|operator|company|"
    r"business|account|bank|card|store|shop|branch|outlet|restaurant|mall|site|location|warehouse|"
    r"city|state|country|region|area|zone|district|territory|market|street|ship\w*|bill\w*|payment|"
    r"method|channel|platform|source|campaign|promo\w*|coupon|discount|tax|category|subcategory|"
    r"brand|type|group|class|segment|department|team|day|weekday|month|season|file|sheet|device|"
    r"status|currency|color|colour|size|option|variant|point|job|order|event)\b"
)
