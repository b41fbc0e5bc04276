"""The headers that people give to each meaning, the surest first."""

from insight_agents.domain.catalogue import MEASURES

# fmt: off
HEADERS = {
    "date": "order date, date of order, sale date, sales date, date of sale, purchase date, "
    "date of purchase, invoice date, transaction date, date, ordered at, ordered on, order time, "
    "order datetime, order timestamp, order purchase timestamp, order created, order placed, "
    "date ordered, date sold, sold at, sold on, sold date, created at, created, date created, "
    "created date, placed at, datetime, timestamp, transaction time, bestelldatum, "
    "rechnungsdatum, datum, date de commande, fecha de pedido, fecha, data, 注文日, 日付, 日期, "
    "snapshot date, as of, day, reporting starts, week starting, week start, week commencing, "
    "week of, week, month, period, time",
    "time": "time, order time, time of day, transaction time, sale time, uhrzeit, heure, hora",
    "order": "order id, order number, order no, order nr, order num, order ref, order reference, "
    "amazon order id, order, order name, order code, invoice no, invoice number, invoice id, "
    "invoice, sales order, sales order number, receipt number, receipt no, receipt id, receipt, "
    "transaction id, transaction no, transaction number, sale id, bill no, ticket number, "
    "bestellnummer, bestellnr, rechnungsnummer, auftragsnummer, numero de commande, commande, "
    "bestell id, id pedido, pedido id, id commande, numero ordine, id venta, "
    "numero de pedido, pedido, 注文番号, 订单号",
    "product": "product name, item name, product title, item title, product, item, "
    "product description, item description, part description, part name, lineitem name, title, "
    "article name, article, description, product detail, artikelname, produktname, produkt, "
    "artikel, bezeichnung, produit, designation, producto, prodotto, produto, 商品名, 商品名称, "
    "listing, menu item, service",
    "sku": "sku, seller sku, merchant sku, msku, product sku, item sku, variant sku, sku code, "
    "sku id, stock code, product code, product id, item code, item id, item number, item no, "
    "product number, product no, part number, part no, article number, artikelnummer, "
    "lineitem sku, advertised sku, id producto, codigo, reference produit, "
    "artikelnr, product key, barcode, ean, upc",
    "asin": "asin, child asin, advertised asin",
    "units": "quantity, qty, units, units sold, quantity ordered, quantity sold, qty sold, "
    "qty ordered, order quantity, order qty, units ordered, items sold, quantity purchased, "
    "item quantity, product quantity, transaction qty, sales quantity, sold, pieces, pcs, "
    "number of units, no of units, number of items, total units, total quantity, net quantity, "
    "lineitem quantity, "
    "menge, anzahl, stuck, quantite, cantidad, unidades, quantita, quantidade, aantal, 数量",
    "unit_price": "unit price, price each, price per unit, unit selling price, selling price, "
    "sale price, sales price, price per item, item price, product price, price, retail price, "
    "lineitem price, preco unitario, valor unitario, prezzo unitario, "
    "einzelpreis, stuckpreis, preis, prix unitaire, prix, precio unitario, precio, prezzo, preco, "
    "prijs, rate, 単価, 单价",
    "sales": "line total, sales, revenue, gross sales, sales amount, sale amount, line amount, "
    "line revenue, item total, product sales, sales value, sales revenue, gross revenue, "
    "extended price, subtotal, total sales, total revenue, total price, net sales, net revenue, "
    "total amount, amount, total, net amount, gross amount, turnover, takings, gmv, sale, "
    "purchase amount, transaction amount, total spent, total value, order total, order value, "
    "order amount, order total amount, invoice total, invoice amount, grand total, amount paid, "
    "umsatz, gesamtpreis, betrag, summe, gesamt, montant, importe, ventas, totale, valor, omzet, "
    "monto, valor total, importo, chiffre d affaires, 売上, 金額, 销售额",
    "discounts": "discount amount, discounts, discount value, total discount, line discount, "
    "discount total, promotion discount, coupon amount, rabattbetrag",
    "discount": "discount, discount rate, discount percent, discount pct, discount percentage, "
    "discount applied, rabatt, remise, descuento, desconto, sconto",
    "refunds": "refunds, refund amount, refunded amount, amount refunded, refund, returns",
    "fees": "fees, fee, total fees, selling fees, marketplace fees, marketplace fee, "
    "platform fees, platform fee, transaction fees, transaction fee, commission, gebuhren",
    "profit": "profit, net profit, total profit, gross profit, line profit, profit amount, gewinn",
    "unit_cost": "unit cost, cost per unit, cost per item, cost each, landed cost, cost price, "
    "unit cogs, cogs per unit, purchase price, buy price, buying price, wholesale price, "
    "einkaufspreis, 原価",
    "cogs": "total cost, line cost, cogs, cost of goods sold, cost of goods, cost of sales, "
    "total cogs, product cost, item cost, cost, costs, kosten",
    "currency": "currency, currency code, order currency, ccy, wahrung, devise, moneda",
    "status": "order status, status, item status, situacao, "
    " financial status, payment status, bestellstatus, statut",
    "customer": "customer name, customer, client name, client, buyer name, buyer, account name, "
    "billing name, company name, company, kunde, kundenname, cliente",
    "customer_id": "customer id, customer number, customer no, customer code, customer key, "
    "cust id, client id, buyer id, user id, account id, account number, member id, kundennummer, "
    "id cliente, customer email, buyer email, email, email address",
    "category": "category, product category, item category, category name, product group, "
    "product line, product type, department, kategorie, categorie, categoria, warengruppe",
    "sub_category": "sub category, product sub category, sub category name",
    "brand": "brand, brand name, vendor, manufacturer, marke, marque, marca",
    "country": "country, country region, ship country, shipping country, ship to country, "
    "customer country, delivery country, billing country, country code, country name, land, pays, "
    "pais",
    "state": "state, state province, province, ship state, shipping state, ship to state, "
    "customer state, shipping province, billing state, state code, bundesland, uf",
    "city": "city, ship city, shipping city, ship to city, customer city, billing city, town, "
    "stadt, ort, ville, ciudad, cidade",
    "region": "region, sales region, territory",
    "channel": "channel, sales channel, marketplace, platform, order channel, kanal, canal",
    "campaign": "campaign, campaign name, ad campaign, kampagne",
    "ad_spend": "ad spend, advertising spend, advertising cost, ad cost, ads spend, ppc spend, "
    "marketing spend, spend, amount spent, advertising, werbekosten",
    "ad_sales": "attributed sales, ad sales, ppc sales, attributed revenue, ad revenue, "
    "sales 7d, sales 14d, sales 30d, sales 1d, "
    "conversion value, conv value, purchases conversion value",
    "clicks": "clicks, ad clicks, link clicks, clicks all, klicks",
    "impressions": "impressions, ad impressions, impr",
    "sessions": "sessions, sessions total, total sessions, online store sessions, visits, traffic, "
    "visitors, sitzungen",
    "page_views": "page views, page views total, views",
    "stock": "stock, units in stock, in stock, stock level, stock on hand, quantity on hand, "
    "qty on hand, on hand, available, available quantity, quantity available, stock quantity, "
    "fba available, fulfillable quantity, sellable quantity, "
    "stock qty, current stock, inventory, inventory quantity, inventory level, bestand, 在庫",
}
# fmt: on
NUMBERS = {*MEASURES, "unit_price", "discount", "profit", "unit_cost"}
CANCELLED_ON = "^(?:is|order)?cancell?(?:ed|ation)(?:at|on|date)?$|^datecancell?ed$"
KIND_OF_LINE = "^(?:transaction|order|line|document|record|sale)?(?:type|kind)$"
REFUND = "^(?:refund|return|credit note|credit memo|gutschrift)s?$"
NOT_THE_SALE_DATE = (
    "ship|deliver|due|paid|pay|updat|modif|return|refund|cancel|expir|birth|sign|join"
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
CANCELLED = (
    "^(?:order |wc-|auto-|checkout-)?(?:cancel|void|fail|declin|abandon|draft|trash|storn|annul|"
    "anul|fehlgeschlagen|abgebrochen|échou|fallid|fallit|falh|malsucedido|geannuleerd|mislukt|"
    "zrušen|selhal|nieudan|avbruten|misslyck|отмен|iptal|đã hủy|キャンセル|失敗|已取消)"
)
