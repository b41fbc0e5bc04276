"""Each platform's export, with the traps of its layout."""

import json

import pytest

from insight_agents.loading.options import Unclear


def tabs(*lines):
    return "".join(line.replace("|", "\t") + "\r\n" for line in lines)


def all_orders(*lines):
    header = (
        "amazon-order-id|purchase-date|last-updated-date|order-status|sales-channel|product-name|"
        "sku|asin|quantity|currency|item-price|item-promotion-discount|ship-state|ship-country "
    )
    return tabs(header, *lines)


def order(number, bought, updated, rest):
    return f"{number}|2026-{bought}:00:00+00:00|2026-{updated}:00:00+00:00|{rest}"


def test_all_orders_counts_marketplace_days_and_leaves_out_what_was_not_sold(shop):
    lines = all_orders(
        order(1, "06-01T03", "06-02T00", 'Shipped|Amazon.com|"Big Lid|L|B1|2|USD|18.00|1.50|tx|US'),
        order(2, "06-01T09", "06-02T00", "Pending|Amazon.ca|Lid|L|B1|1||||ON|CA"),
        *[order(3, "06-01T10", "06-02T00", 'Shipped|Amazon.com|Pan 9"|P|B2|1|USD|30||Texas|US')]
        * 2,
        order(4, "06-01T11", "06-02T00", 'Cancelled|Amazon.com|Pan 9"|P|B2|1|USD|30||TX|US'),
        order(5, "06-01T12", "06-02T00", "Shipped|Non-Amazon|Lid|L|B1|7||||TX|US"),
        order(6, "05-31T23", "06-02T00", "Shipped|Amazon.de|Lid|L|B1|1|EUR|8.00|||DE"),
    )

    shop.load(lines, "report.txt")

    assert shop.by("date", "units") == {"2026-05-31": 2, "2026-06-01": 4}
    assert shop.by("currency") == {"USD": 78, "CAD": 0, "EUR": 8}
    assert shop.by("product", "units") == {"Lid": 4, 'Pan 9"': 2}
    assert shop.by("state", "discounts") == {"Texas": 1.5, "Ontario": 0, None: 0}


@pytest.mark.parametrize("step", [1, -1])
def test_the_latest_update_of_an_amazon_order_wins_in_any_order_of_loading(shop, step):
    line = "Amazon.com|Lid|L|B1|1|USD|{}||TX|US"
    older = all_orders(
        order(1, "06-03T20", "06-03T21", "Pending|" + line.format(5)),
        order(2, "06-03T20", "06-03T21", "Pending|" + line.format(20)),
    )
    newer = all_orders(order(1, "06-03T20", "06-05T10", "Cancelled|" + line.format(5)))
    for number, content in enumerate([older, newer][::step]):
        shop.load(content, f"{number}.txt")

    assert shop.by("order") == {"2": 20}


BUSINESS = "Date,Ordered Product Sales,Ordered Product Sales - B2B,Units Ordered,Sessions - Total"


@pytest.mark.parametrize(
    ("days", "sign", "grain", "covered"),
    [
        (["6/1/26", "6/2/26", "6/3/26"], "$", "day", ("2026-06-01", "2026-06-03")),
        (["01/06/2026", "02/06/2026", "03/06/2026"], "£", "day", ("2026-06-01", "2026-06-03")),
        (["05/03/2026", "05/10/2026", "05/17/2026"], "$", "week", ("2026-05-03", "2026-05-23")),
        (["1/1/26", "2/1/26", "3/1/26"], "$", "month", ("2026-01-01", "2026-03-31")),
    ],
)
def test_a_business_reports_rows_are_days_weeks_or_months(shop, days, sign, grain, covered):
    rows = [f'{day},"{sign}1,000.50",{sign}9.00,4,"1,200"' for day in days]

    shop.load("\n".join([BUSINESS, *rows]))

    assert (shop.source.grain, shop.covered()) == (grain, [covered])
    assert shop.total("sales", "sessions") == (3001.5, 3600)


def test_a_report_without_traffic_does_not_take_away_an_earlier_ones(shop):
    shop.load(f"{BUSINESS}\n6/20/26,$10.00,$0.00,1,50\n")
    shop.load("Date,Ordered Product Sales,Units Ordered\n6/20/26,$12.00,1\n", "sales.csv")

    newer, older = shop.catalogue.sources
    assert newer.rank < older.rank
    assert (shop.total("sales", view=newer.view), shop.total("sessions", view=older.view)) == (
        12,
        50,
    )


BY_PRODUCT = """
    (Parent) ASIN,(Child) ASIN,Title,SKU,Page views – Total,Buy Box Percentage,Ordered Product Sales
    BP,B1,Lid,L,200,50.00%,£30.00
    BP,B1,Lid,L-FBM,200,50.00%,£5.00
    BQ,B1,Lid,L,40,100.00%,£1.00
"""


def test_a_report_by_product_needs_a_period_and_counts_an_asins_traffic_once(shop):
    with pytest.raises(Unclear) as raised:
        shop.load(BY_PRODUCT)
    assert raised.value.option == "period"

    shop.load(BY_PRODUCT, period="2026-06-01..2026-06-30")

    assert shop.total("sales", "page_views", "buy_box_views") == (36, 240, 140)
    assert shop.by("end_date") == {"2026-06-30": 36}


def test_undated_reports_for_a_month_and_its_quarter_are_both_kept(shop):
    shop.load(BY_PRODUCT, period="2026-06-01..2026-06-30")
    shop.load(BY_PRODUCT.replace("£30", "£90"), period="2026-04-01..2026-06-30")

    assert [shop.total("sales", view=s.view) for s in shop.catalogue.sources] == [96, 36]


def test_sp_api_json_gives_days_first_and_products_by_their_known_titles(shop):
    sales = {"orderedProductSales": {"amount": 21.5, "currencyCode": "USD"}, "unitsOrdered": 2}
    traffic = {"pageViews": 200, "sessions": 90, "buyBoxPercentage": 0.5}
    document = {
        "reportSpecification": {"dataStartTime": "2026-06-01", "dataEndTime": "2026-06-02"},
        "salesAndTrafficByDate": [
            {"date": "2026-06-01", "salesByDate": sales, "trafficByDate": traffic}
        ],
        "salesAndTrafficByAsin": [
            {"childAsin": "B1", "salesByAsin": sales, "trafficByAsin": traffic}
        ],
    }
    shop.load(json.dumps(document), "report.json")
    shop.load(
        all_orders(order(1, "06-01T20", "06-02T00", "Shipped|Amazon.com|Lid|L|B1|1|USD|9|||"))
    )

    views = [source.view for source in shop.catalogue.sources]
    assert views == ["amazon_orders", "amazon_business", "amazon_products"]
    assert shop.total("sales", "buy_box_views", view="amazon_business") == (21.5, 1)
    assert shop.rows("SELECT product, product_key, end_date FROM amazon_products") == [
        ("Lid", "L", "2026-06-02")
    ]


LEDGER = (
    "date/time|type|order id|sku|description|quantity|marketplace|product sales|"
    "promotional rebates|selling fees|fba fees|other transaction fees|other|total"
)
SOLD = "Jun 2, 2026 11:10:00 PM PDT|Order|1|L|Lid|2|amazon.com|1,020.00|-2|-3|-4|0|0|1,011.00"


def ledger(*lines):
    return [line.split("|") for line in ("All figures in USD", LEDGER, *lines)]


def test_the_ledger_sorts_sales_refunds_fees_and_ads_from_payouts(shop):
    on = "Jun 5, 2026 1:00:00 AM PDT"
    lines = ledger(
        SOLD,
        SOLD,
        f"{on}|Refund|1|L|Lid|1|amazon.com|-510|1|1.20|0|0|0|-507.80",
        f"{on}|Service Fee|||Cost of Advertising|||0|0|0|0|-50|0|-50",
        f"{on}|Service Fee|||Subscription|||0|0|0|0|0|-40|-40",
        f"{on}||x||Save 5% on lids|1||0|0|0|0|-0.60|0|-0.60",
        f"{on}|Adjustment||L|FBA Inventory Reimbursement|1||0|0|0|0|0|9|9",
        f"{on}|Transfer|||To account 1|||0|0|0|0|0|-900|-900",
    )

    shop.load(lines, "2026Jun1-2026Jun30CustomTransaction.csv")

    assert shop.total("sales", "units", "discounts", "refunds") == (2040, 4, 4, 510)
    assert shop.total("fees", "ad_spend", "refunded_units") == (53.4, 50, 1)
    assert shop.covered() == [("2026-06-01", "2026-06-30")]


def test_ledgers_that_overlap_repeat_no_row_and_lose_none(shop):
    shop.load(ledger(SOLD, SOLD, SOLD.replace("11:10", "11:50")), "a.csv")
    shop.load(ledger(SOLD, SOLD), "b.csv")

    assert shop.total("units") == 6


def test_german_and_japanese_ledgers_are_read_in_their_own_ways(shop):
    german = """
        "Alle Beträge in Euro"
        Datum/Uhrzeit,Typ,SKU,Beschreibung,Menge,Umsätze,Verkaufsgebühren,Andere
        31.05.2026 22:30:00 UTC,Bestellung,T,Topf,1,"1.100,50","-10,50",0
        02.06.2026 08:00:00 UTC,Übertrag,,Auszahlung,,0,0,"-900,00"
    """
    japanese = (
        "単位は円\n日付/時間,トランザクションの種類,SKU,説明,数量,商品売上,手数料,その他\n"
        '2026/06/01 0:10:00 JST,注文,N,鍋 ②号,1,"2,400",-240,0\n'
        "2026/06/02 9:00:00 JST,注文外料金,,月額登録料,,0,0,-4900\n"
    )
    shop.load_paths(shop.write(german, "de.csv"), shop.write(japanese, "jp.csv", "cp932"))

    assert shop.by("date") == {"2026-06-01": 3500.5}
    assert shop.by("product") == {"Topf": 1100.5, "鍋 ②号": 2400}
    assert shop.by("currency", "fees") == {"EUR": 10.5, "JPY": 5140}


SETTLEMENT = "settlement-id|currency|transaction-type|order-id|posted-date|sku|quantity-purchased|"


@pytest.mark.parametrize(
    "content",
    [
        tabs(
            SETTLEMENT + "amount-type|amount-description|amount",
            "9|EUR||||||||",
            "9||Order|1|04.06.2026|T|2|ItemPrice|Principal|1040,00",
            "9||Order|1|04.06.2026|T|2|ItemPrice|Tax|7,60",
            "9||Order|1|04.06.2026|T|2|ItemFees|Commission|-6,00",
            "9||Refund|1|05.06.2026|T||ItemPrice|Principal|-20,00",
            "9||other-transaction||05.06.2026|||other-transaction|StorageRenewalBilling|-1,50",
            "9||other-transaction||05.06.2026|||other-transaction|Current Reserve Amount|-70,00",
        ),
        tabs(
            SETTLEMENT + "price-type|price-amount|item-related-fee-amount|other-amount",
            "9|EUR|||||||||",
            "9||Order|1|2026-06-04T10:00:00+00:00|T|2||||",
            "9||Order|1|2026-06-04T10:00:00+00:00|T||Principal|1040.00||",
            "9||Order|1|2026-06-04T10:00:00+00:00|T||Tax|7.60||",
            "9||Order|1|2026-06-04T10:00:00+00:00|T||||-6.00|",
            "9||Refund|1|2026-06-05T10:00:00+00:00|T||Principal|-20.00||",
            "9||Storage Fee||2026-06-05T10:00:00+00:00||||||-1.50",
            "9||Current Reserve Amount||2026-06-05T10:00:00+00:00||||||-70.00",
        ),
    ],
    ids=["v2", "wide"],
)
def test_both_settlement_layouts_give_the_same_figures_however_often_loaded(shop, content):
    shop.load(content, "a.txt")
    shop.load(content + "\r\n", "b.txt")

    assert shop.total("sales", "units", "refunds", "fees") == (1040, 2, 20, 7.5)
    assert shop.source.currencies == ["EUR"]


def test_an_order_that_amazon_only_shipped_has_fees_and_no_units(shop):
    header = SETTLEMENT + "marketplace-name|amount-type|amount-description|amount"
    line = "9|USD|Order|{}|2026-06-04|T|1|{}|{}"
    shop.load(
        tabs(
            header,
            line.format(1, "Amazon.com", "ItemPrice|Principal|12.00"),
            line.format(2, "Non-Amazon US", "ItemPrice|Principal|0.00"),
            line.format(2, "Non-Amazon US", "ItemFees|FBAPerUnitFulfillmentFee|-4.00"),
        )
    )

    assert shop.total("units", "fees") == (1, 4)


def test_fba_and_ad_reports_give_stock_returned_units_and_spend(shop):
    shop.write(
        "sku,product-name,afn-fulfillable-quantity,afn-total-quantity\nL,Lid,8,99\n", "i.csv"
    )
    shop.write(
        "return-date,order-id,sku,quantity,detailed-disposition,reason,customer-comments\n"
        "2026-06-02T02:00:00+00:00,1,L,2,SELLABLE,TOO_SMALL,ring me\n",
        "r.csv",
    )
    ads = "Campaign Name,{}Spend,14 Day Total Sales \n"
    shop.write(
        "Date,"
        + ads.format("Advertised SKU,Advertised ASIN,")
        + '"Jun 01, 2026",A,L,B1,$4.00,$9.00\n',
        "products.csv",
    )
    shop.write("Start Date,End Date," + ads.format("") + "2026-06-01,2026-06-30,A,$4,$9\n", "c.csv")

    shop.load_paths(shop.folder)

    assert shop.by("product", "stock", "amazon_inventory") == {"Lid": 8}
    assert shop.by("date", "refunded_units", "amazon_returns") == {"2026-06-01": 2}
    assert shop.by("product", "ad_spend", "amazon_ads") == {"Lid": 4}
    assert shop.by("end_date", "ad_sales", "amazon_campaigns") == {"2026-06-30": 9}
    assert {source.platform for source in shop.catalogue.sources} == {"amazon"}


SHOPIFY = """
    Name,Email,Currency,Discount Amount,Refunded Amount,Cancelled at,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem discount
    #1,a@example.com,GBP,11.00,4.00,,2026-01-31 23:30:00 +0000,1,Scarf,10.00,S,1.00
    #1,a@example.com,,,,,2026-01-31 23:30:00 +0000,2,Hat,10.00,,0.00
    #1,a@example.com,,,,,2026-01-31 23:30:00 +0000,1,Tip,2.00,,0.00
    #2,b@example.com,GBP,0.00,30.00,2026-02-02 10:00:00 +0000,2026-02-01 10:00:00 +0000,1,Scarf,10.00,S,0.00
    #2,b@example.com,,,,,2026-02-01 10:00:00 +0000,1,Hat,20.00,,0.00
    #3,a@example.com,GBP,0.00,7.00,,2026-02-03 10:00:00 +0000,1,Mitts,7.00,,0.00
"""  # noqa: E501


def test_shopify_takes_an_orders_fields_from_its_first_row_once(shop):
    shop.load(SHOPIFY, timezone="Asia/Tokyo")

    assert shop.by("date") == {"2026-01-31": 30, "2026-02-03": 7}
    assert shop.by("product", "discounts") == {"Scarf": 4.333333, "Hat": 6.666667, "Mitts": 0}
    assert shop.by("product", "refunds") == {None: 4, "Mitts": 7}
    assert list(shop.by("customer").values()) == [37]
    assert shop.rows("SELECT count(*) FROM shopify_orders WHERE sales > 0 AND refunds > 0") == [
        (0,)
    ]


def test_a_products_title_is_its_commonest_across_loads(shop):
    shop.load(SHOPIFY)
    header = SHOPIFY.split("\n")[1].strip()
    line = "#{},,GBP,0,0,,2026-03-01 10:00:00 +0000,1,Wool Scarf,1,S,0\n"
    shop.load(f"{header}\n{line.format(8)}{line.format(9)}", "march.csv")

    assert shop.by("product") == {"Wool Scarf": 12, "Hat": 20, "Mitts": 7}


def test_etsy_products_are_listings_and_its_two_reports_are_one_platform(shop):
    items = """
        Sale Date,Item Name,Quantity,Price,Discount Amount,Item Total,Currency,Listing ID,Order ID,SKU
        06/02/26,fox pin,2,4.00,1.00,8,GBP,11,1,
        06/02/26,owl pin,1,5.00,0.00,5,GBP,12,1,
    """  # noqa: E501
    shop.load(items)
    shop.load("Sale Date,Order ID,Number of Items,Order Value\n06/02/26,1,3,13\n", "totals.csv")

    assert shop.by("product_key", view="etsy_items") == {"11": 8, "12": 5}
    assert shop.by("date", "discounts", "etsy_items") == {"2026-06-02": 1}
    assert [source.platform for source in shop.catalogue.sources] == ["etsy", "etsy"]


def test_ebay_leaves_out_summary_rows_and_the_footer(shop):
    shop.load("""
        ,,,
        Sales Record Number,Order Number,Ship To State,Item Number,Item Title,Quantity,Sold For,Sale Date
        ,,,,,,,
        7,1-1,OH,,,3,"$1,210.00",Jun-02-26
        7,1-1,,501,Reel,2,$5.00,Jun-02-26
        7,1-1,,502,Rod,1,"$1,200.00",Jun-02-26

        1,record(s) downloaded,
        Seller ID : someone
    """)  # noqa: E501

    assert shop.by("product") == {"Reel": 10, "Rod": 1200}
    assert shop.by("state") == {"Ohio": 1210}


@pytest.mark.parametrize(
    "header",
    [
        "Date,Order #,N. Revenue (formatted),Status,Customer,Customer type,Product(s),Items sold,"
        "Coupon(s),Net Sales",
        "Fecha,Pedido,Ingresos,Estado,Cliente,Tipo,Producto(s),Vendidos,Cupones,Ventas netas",
    ],
)
def test_woocommerce_is_known_in_any_language(shop, header):
    rows = [
        '2026-06-02 10:00:00,5,"20,50 €",ready,Al,new,"2× Tea, 1× Tin",3,,20.5',
        '2026-06-03 10:00:00,5,"-8,00 €",completed,Al,new,-1× Tea,-1,,-8',
        '2026-06-04 10:00:00,6,"9,00 €",failed,Bo,new,1× Tea,1,,9',
    ]
    shop.load("\n".join([header, *rows]))

    assert shop.total("sales", "units", "refunds") == (20.5, 3, 8)
    assert (shop.source.platform, shop.source.currencies) == ("woocommerce", ["EUR"])
    assert "product" not in shop.source.dimensions


def test_order_numbers_that_a_spreadsheet_rounded_are_not_counted(shop):
    report = shop.load("Order ID,Date,Sales\n1.23457E+12,2026-06-02,5\n1.23457E+12,2026-06-02,6\n")

    assert "order" not in shop.source.dimensions
    assert "rounded" in report.describe()


def test_an_amazon_order_reports_item_price_is_the_whole_lines(shop):
    header = "order-id|order-item-id|purchase-date|sku|quantity-purchased|currency|item-price"

    shop.load(tabs(header, "1|11|2026-06-02T10:00:00-07:00|L|3|USD|27.00"), "orders.txt")

    assert (shop.source.platform, shop.total("sales")) == ("amazon", 27)


def test_business_reports_pasted_together_repeat_no_day_and_keep_their_gap(shop):
    days = ["6/20/26", "6/21/26", "6/21/26", "6/22/26", "8/1/26"]

    shop.load("\n".join([BUSINESS, *(f"{day},$10.00,$0.00,1,50" for day in days)]))

    assert shop.total("sales") == 40
    assert shop.covered() == [("2026-06-20", "2026-06-22"), ("2026-08-01", "2026-08-01")]
