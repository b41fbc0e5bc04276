"""Columns are recognised by their meaning."""

import duckdb
import pytest

from insight_agents.errors import InvalidInput
from insight_agents.loading.options import Unclear


def test_refunds_free_items_and_stock_corrections_are_told_apart(shop):
    report = shop.load("""
        InvoiceNo,InvoiceDate,Description,Quantity,UnitPrice,Status
        1,2026-03-02 09:30,Jug,3,0.10,Paid
        1,2026-03-02 09:30,Jug,3,0.10,Paid
        2,2026-03-03 10:00,Sample,1,0,Paid
        3,2026-03-04 11:00,Jug,-1,0.10,Paid
        4,2026-03-04 12:00,damaged,-9,0,Paid
        5,2026-03-05 13:00,Jug,50,0.10,Cancelled
    """)

    assert shop.total("sales", "units", "refunds", "refunded_units") == (0.6, 7, 0.1, 1)
    assert shop.by("hour", "units") == {9: 6, 10: 1}
    assert sum(report.files[0].left_out.values()) == 2
    assert shop.catalogue.dimension("product").examples == ["Jug", "Sample"]


def test_other_columns_become_dimensions_numbers_and_dates(shop):
    shop.load("""
        Row ID,Order Date,Ship Date,Item,Sales,Profit,Discount,Ship Mode,Rating,Freight,Zip,Year
        1,03/04/2026,19/04/2026,Jug,10,-2,0.2,Fast,4,1.5,02134,2026
        2,05/04/2026,06/04/2026,Cup,30,9,0,Slow,5,2.5,10001,2026
    """)

    columns = {c.name: (c.unit, c.aggregate) for c in shop.catalogue.columns if c.unit != "date"}
    assert columns == {
        "discount": ("rate", "avg"),
        "rating": ("number", "avg"),
        "freight": ("money", "sum"),
    }
    assert set(shop.source.dimensions) == {"product", "ship_mode", "zip"}
    assert "refunds" not in shop.source.measures
    assert shop.rows("SELECT date, ship_date, zip, units, own_profit FROM orders LIMIT 1") == [
        ("2026-04-03", "2026-04-19", "02134", 1, -2)
    ]


@pytest.mark.parametrize(
    ("header", "lines", "expected"),
    [
        ("Qty,Price,Discount", ["2,10,3", "1,10,0"], {"sales": 30, "discounts": 3}),
        ("Qty,Price,Discount,Total", ["2,10,3,17", "1,10,0,10"], {"sales": 27, "discounts": None}),
        ("Qty,Price,Discount,Total", ["2,10,10,18", "1,10,0,10"], {"discount": 0.1}),
        ("Qty,Price,Order Total", ["2,10,25", "1,5,25"], {"sales": 25}),
        ("Qty,Price,Total", ["2,10,19", "3,5,"], {"sales": 34}),
        ("ASIN,Quantity,item_price", ["B1,2,20", "B2,1,5"], {"sales": 25}),
        ("Amount,Price", ["2,10", "1,50"], {"sales": 70, "units": 3}),
        ("Qty,Price,Cost", ["1,10,4", "5,10,4"], {"cogs": 24}),
        ("Qty,Price,Cost", ["1,10,4", "5,10,20"], {"cogs": 24}),
        ("Type,Total", ["Sale,10", "Refund,4"], {"sales": 10, "refunds": 4}),
        ("Total,Refund Amount,Fees", ["10,4,-1", "20,,-2"], {"refunds": 4, "fees": 3, "units": 2}),
    ],
)
def test_a_loose_word_is_read_by_its_neighbours(shop, header, lines, expected):
    rows = [f"7,2026-03-02,Item {n},{line}" for n, line in enumerate(lines)]
    shop.load("\n".join([f"Order,Date,Product,{header}", *rows, ""]))

    measures = shop.source.measures
    assert {m: shop.total(m) if m in measures else None for m in expected} == expected


def test_a_price_that_grows_with_the_quantity_is_the_lines(shop):
    lines = "".join(f"2026-03-02,Jug,{n},{n * 7.5}\n" for n in (1, 2, 3, 4))
    shop.load("Date,Product,Qty,Price (R$)\n" + lines)

    assert shop.by("currency") == {"BRL": 75}


def test_later_lines_take_the_date_and_names_on_their_orders_first(shop):
    shop.load("""
        Order ID,Created at,Country,Subtotal,Cancelled at,Item,Quantity,Unit Price
        1,2026-03-02,Spain,25,,Jug,2,10
        1,,,,,Cup,1,5
        2,2026-03-03,Peru,40,2026-03-04,Jug,1,10
        2,,,,,Cup,6,5
    """)

    assert shop.by("product") == {"Jug": 20, "Cup": 5}
    assert shop.by("country") == {"Spain": 25}


def test_an_orders_total_on_each_line_is_not_added_up(shop):
    with pytest.raises(Unclear, match="looks like the order's total"):
        shop.load("Order,Date,Product,Order Total\n1,2026-03-02,Jug,25\n1,2026-03-02,Cup,25\n")


def test_a_correction_is_remembered_for_the_same_columns(shop):
    columns = {"Got": "sales", "what": "product", "Rep": "ignore"}
    shop.load("When,What,Got,Rep\n03/04/2026,Jug,5,Jo\n", columns=columns, date_order="dmy")

    report = shop.load("When,What,Got,Rep\n04/04/2026,Cup,7,Jo\n", "next.csv")

    assert shop.by("date") == {"2026-04-03": 5, "2026-04-04": 7}
    assert report.files[0].columns == {
        "When": "date",
        "What": "product",
        "Got": "sales",
        "Rep": "ignore",
    }


def test_a_correction_for_a_column_that_is_not_there_is_refused(shop):
    with pytest.raises(Unclear, match="Payd"):
        shop.load("Date,Sales\n2026-03-02,5\n", columns={"Payd": "sales"})


def test_spellings_of_one_member_are_one(shop):
    shop.load("""
        Date,Product,State,Country,Customer ID,Customer Name,Sales
        2026-03-02,Blue Jug,CA,US,1,Sam Ray,1
        2026-03-02,Blue Jug,ca,USA,1,Sam Ray,2
        2026-03-02,BLUE JUG,California,United States,1,S. Ray,4
        2026-03-02,Cup,WA,AU,2,Sam Ray,8
    """)

    assert shop.by("product") == {"Blue Jug": 7, "Cup": 8}
    assert shop.by("state") == {"California": 7, "Western Australia": 8}
    assert shop.by("country") == {"United States": 7, "Australia": 8}
    assert shop.by("customer") == {"Sam Ray": 15}
    assert shop.by(shop.catalogue.dimension("customer").key) == {"1": 7, "2": 8}


def test_contact_details_are_in_no_stored_file(shop, home):
    shop.load("""
        Date,Product,Sales,Email,Tel,Ship To,Reach,Notes,Tag
        2026-03-02,Jug kit@example.com,5,ann@example.com,5550100111,1 Quince Ln,555-010-0222,x,a
        2026-03-03,Cup,7,ANN@example.com,5550100111,9 Quince Road,555-010-0333,Quince Way,b
    """ + "".join(f"    2026-03-04,Cup,1,,,,,,t{n}\n    " for n in range(9))
        + "    2026-03-05,Cup,1,,,,,,ring +44 7700 900123\n")  # fmt: skip

    stored = ""
    for path in home.rglob("*.*"):
        is_table = path.suffix == ".parquet"
        stored += str(duckdb.execute(f"FROM '{path}'").fetchall()) if is_table else path.read_text()
    assert "Cup" in stored
    for secret in ("example.com", "5550100111", "555-010", "Quince", "900123"):
        assert secret not in stored
    assert [sales for name, sales in shop.by("customer").items() if name] == [12]


def test_utc_stamps_follow_the_shops_time_zone_even_when_it_is_set_later(shop):
    shop.load("Order,Created At,Total\n1,2026-03-01T02:00:00Z,5\n")
    assert shop.by("date") == {"2026-03-01": 5}

    shop.store.configure(shop.name, timezone="america/new_york")

    assert shop.rows("SELECT date, hour FROM orders") == [("2026-02-28", 21)]
    assert shop.covered() == [("2026-02-28", "2026-02-28")]


def test_currencies_stay_apart_until_there_is_a_rate(shop):
    shop.load("Date,Product,Sales\n2026-03-02,Jug,£10.00\n2026-03-02,Jug,€20.00\n")
    assert shop.by("currency") == {"GBP": 10, "EUR": 20}

    shop.store.configure(shop.name, currency="gbp", rates={"eur": 0.85})

    assert shop.by("currency") == {"GBP": 27}
    assert shop.source.currencies == ["GBP"]


def test_left_out_codes_are_not_sales(shop):
    shop.load("Date,SKU,Product,Sales\n2026-03-02,J1,Jug,10\n2026-03-02,POST,Postage,3\n")

    shop.store.configure(shop.name, leave_out=["post"])

    assert shop.by("product") == {"Jug": 10}


ORDERS = """
    Date,SKU,Product,Category,Qty,Price
    2026-03-02,J1,Jug,Table,2,10
    2026-04-02,J1,Jug,Table,1,10
    2026-04-02,C1,Cup,Table,1,4
"""


@pytest.mark.parametrize("step", [1, -1])
def test_sheets_find_their_products_in_any_order_of_loading(shop, step):
    files = [
        ("orders.csv", ORDERS),
        ("costs.csv", "SKU,Cost\nj1,3\n"),
        ("traffic.csv", "Date,SKU,Sessions\n2026-03-02,J1,40\n"),
        ("ads.csv", "Day,Campaign,Clicks,Cost,Sales\n2026-03-02,Spring,9,2.5,20\n"),
        ("stock.csv", "Product,Quantity\njug,7\n"),
    ]
    for name, content in files[::step]:
        shop.load(content, name)

    assert shop.by("product", "cogs", "orders") == {"Jug": 9}
    assert shop.by("category", "sessions", "traffic") == {"Table": 40}
    assert shop.by("product", "stock", "stock") == {"Jug": 7}
    assert shop.total("ad_spend", "ad_sales", view="ads") == (2.5, 20)
    assert {source.platform for source in shop.catalogue.sources} == {"own"}


def test_costs_hold_from_their_dates_and_a_later_sheet_restates_them(shop):
    shop.load(ORDERS)
    report = shop.load("Date,SKU,Unit Cost\n2026-03-15,J1,3\n2026-04-01,J1,5\n", "costs.csv")
    assert shop.by("date", "cogs") == {"2026-03-02": 6, "2026-04-02": 5}
    assert "There is no cost for Cup." in report.describe()

    later = shop.load("SKU,Unit Cost\nJ1,1\n", "new.csv")
    assert shop.total("cogs") == 3

    shop.undo(later)
    assert shop.total("cogs") == 11


def test_two_costs_for_one_product_are_refused(shop):
    with pytest.raises(InvalidInput, match="J1 has two costs"):
        shop.load("SKU,Unit Cost\nJ1,3\nJ1,4\n")


def test_a_cost_is_not_set_against_sales_in_another_currency(shop):
    shop.load("Date,SKU,Sales,Currency\n2026-03-02,J1,10,USD\n2026-03-02,J1,14,CAD\n")
    shop.load("SKU,Unit Cost (USD)\nJ1,3\n", "costs.csv")

    assert shop.by("currency", "cogs") == {"USD": 3}


def test_monthly_rows_are_months(shop):
    shop.load("Month,Product,Revenue\nJan 2026,Jug,5\nFeb 2026,Jug,6\n")

    assert shop.source.grain == "month"
    assert shop.by("end_date") == {"2026-01-31": 5, "2026-02-28": 6}


def test_a_benchmark_sheet_gives_fractions(shop):
    shop.load("Metric,Median,Low,High\nConversion rate,9%,6%,14%\nROAS,4,3,6\nLuck,1,1,1\n")

    found = [(b.metric, b.value, b.low) for b in shop.catalogue.benchmarks]
    assert found == [("conversion", 0.09, 0.06), ("roas", 4, 3)]
