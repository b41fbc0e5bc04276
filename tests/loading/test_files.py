"""A file as people save it gives the clean file's result, or a message that names the cause."""

import gzip
import json
import zipfile
from datetime import datetime

import duckdb
import openpyxl
import pytest

from insight_agents.errors import InvalidInput
from insight_agents.loading import limits
from insight_agents.loading.options import Unclear

HEADER = ["Order ID", "Order Date", "Product", "Qty", "Unit Price"]
LINES = [
    ["A1", "2026-03-02", "Café Jug", "2", "1250.50"],
    ["A1", "2026-03-02", 'Tray, 14"', "1", "8.25"],
    ["A2", "2026-03-19", "Baker’s Peel", "3", "20.00"],
]
SALES = {"Café Jug": 2501.0, 'Tray, 14"': 8.25, "Baker’s Peel": 60.0}


def with_column(at, values):
    return [HEADER, *([*r[:at], v, *r[at + 1 :]] for r, v in zip(LINES, values, strict=True))]


@pytest.mark.parametrize(
    ("rows", "how"),
    [
        ([HEADER, *LINES], {"encoding": "utf-8-sig"}),
        ([HEADER, *LINES], {"encoding": "cp1252"}),
        ([HEADER, *LINES], {"encoding": "utf-16", "delimiter": "\t"}),
        (with_column(4, ["1.250,50 €", "8,25 €", "20,00 €"]), {"delimiter": ";"}),
        (with_column(1, ["3/2/26 1:05 PM", "3/2/26 1:05 PM", "3/19/26 9:00 AM"]), {}),
        (with_column(1, ["46083.354166666664", "46083.5", "46100"]), {}),
        (with_column(1, ["02.03.2026", "02.03.2026", "19.03.2026"]), {"delimiter": "|"}),
        (with_column(2, [" Café Jug ", 'Tray,\n14"', "Baker’s\u00a0Peel"]), {}),
        ([["Sales report"], [], [h.upper() + " " for h in HEADER], *LINES], {}),
        ([HEADER, LINES[0], [], [""] * 5, HEADER, *LINES[1:], ["Total", "", "", "6", "9"]], {}),
    ],
)
def test_other_ways_of_saving_give_the_same_sales(shop, rows, how):
    shop.load_paths(shop.write(rows, **how))

    assert shop.by("product") == SALES
    assert shop.covered() == [("2026-03-02", "2026-03-19")]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("竹の箸 ①号", "cp932"),
        ("Größe M", "cp1252"),
        ("Mug – £5 range", "cp1252"),
        ("Crème", "cp1252"),
    ],
)
def test_titles_survive_the_encodings_that_exports_come_in(shop, title, encoding):
    rows = [["Date", "Product", "Sales", "Currency"], ["2026-03-02", title, "5", "JPY"]]
    rows[1][3] = "JPY" if encoding == "cp932" else "EUR"

    shop.load_paths(shop.write(rows, encoding=encoding))

    assert title in shop.by("product")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late_in_a_file(shop, encoding):
    plain = [["2026-03-02", "Mug", "5"]] * 20_000
    rows = [["Date", "Product", "Sales"], *plain, ["2026-03-03", "Crème", "7"]]

    shop.load_paths(shop.write(rows, encoding=encoding))

    assert "Crème" in shop.by("product")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    path.parent.mkdir(exist_ok=True)
    book.save(path)
    return path


def test_a_workbook_loads_the_sheets_it_knows_and_counts_a_summary_once(shop):
    typed = [[o, datetime.fromisoformat(d), p, int(q), float(u)] for o, d, p, q, u in LINES]
    path = workbook(
        shop.folder / "shop.xlsx",
        Staff=[["Person", "Desk"], ["Ann", "4"]],
        Best=[["Product", "Sales"], ["Café Jug", 2501]],
        Orders=[HEADER, *typed],
        Months=[["Month", "Sales"], ["Mar 2026", 2569.25]],
    )

    report = shop.load_paths(path)

    assert shop.by("product", view=shop.catalogue.sources[0].view) == SALES
    assert {source.platform for source in shop.catalogue.sources} == {"own"}
    assert [line.split(":")[0] for line in report.skipped] == [
        "shop.xlsx (Staff)",
        "shop.xlsx (Best)",
    ]


@pytest.mark.parametrize("kind", ["gzip", "zip", "parquet", "json", "folder"])
def test_containers_give_the_same_sales(shop, kind):
    plain = shop.write([HEADER, *LINES], "in [1]/orders.csv")
    path = shop.folder / f"orders.{kind}"
    if kind == "gzip":
        path.write_bytes(gzip.compress(plain.read_bytes()))
    elif kind == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("../up/orders.csv", plain.read_bytes())
            archive.writestr("__MACOSX/._orders.csv", b"\0\5")
            archive.writestr("readme.pdf", b"%PDF")
    elif kind == "parquet":
        duckdb.execute(f"COPY (FROM '{shop.write([HEADER, *LINES])}') TO '{path}'")
    elif kind == "json":
        path.write_text(json.dumps([dict(zip(HEADER, line, strict=True)) for line in LINES]))
    else:
        path = shop.write("Ring the printer", "in [1]/todo.txt").parent

    shop.load_paths(path)

    assert shop.by("product") == SALES


def large(extra=()):
    lines = [f"N{n},2026-03-{1 + n % 28:02},Widget {n % 7},1,2.50," for n in range(40_000)]
    return "\n".join([",".join([*HEADER, "Refund Amount"]), *lines, *extra]) + "\n"


def test_a_large_file_is_not_judged_by_its_first_rows(shop):
    shop.load(large(['X1,30 March 2026,Flour,0.5,"$1,000.00",4', "Total,,,9"]))

    assert shop.total("sales", "units", "refunds") == (100_500, 40_000.5, 4)


def test_a_fault_deep_in_a_large_file_is_named_by_its_line(shop):
    with pytest.raises(Unclear, match="Unit Price on line 40,002 has “2,5”"):
        shop.load(large(['X1,2026-03-30,Flour,1,"2,5",']))


@pytest.mark.parametrize(
    ("content", "option", "words"),
    [
        (with_column(1, ["03/04/2026"] * 3), "date_order", "4 March 2026 or 3 April 2026"),
        (with_column(1, ["26-03-01", "26-03-09", "26-03-12"]), "date_order", "could be"),
        ("Date;Product;Sales\n2026-03-02;Jug;1.250\n", "decimal", "1.250 in Sales"),
        (with_column(4, ["1", "ask Jo", "2"]), "skip_unreadable", "line 3 has “ask Jo”"),
        (with_column(1, ["2026-03-02", "soon", "2026-03-02"]), "skip_unreadable", "not a date"),
        ([HEADER, [*LINES[0], "spill"]], "skip_unreadable", "line 2 has more cells"),
        ("Date,Product,Qty,Price\n2026-03-02,Jug,1,5\n2026-03-03,Jug,1", "skip_unreadable", "cut"),
        ("Product,Sales\nJug,5\n", "period", "no column of dates"),
        ("When,What,Got\n2026-03-02,Jug,5\n", "columns", "When, What and Got"),
    ],
)
def test_an_unclear_file_names_the_cause_and_changes_nothing(shop, content, option, words):
    shop.load([HEADER[1:], ["2026-01-05", "Jug", "1", "3"]], "first.csv")
    before = shop.catalogue.version

    with pytest.raises(Unclear, match=words) as raised:
        shop.load(content)

    assert raised.value.option == option
    assert shop.catalogue.version == before


def test_unreadable_rows_can_be_left_out_and_are_counted(shop):
    report = shop.load(with_column(4, ["1", "ask Jo", "2"]), skip_unreadable=True)

    assert shop.total("sales") == 8
    assert report.files[0].left_out == {"unreadable": 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        ([HEADER], "no rows"),
        (gzip.compress(b"Date,Sales\n" * 999)[:-20], "cut short"),
        (b"PK\x03\x04 no archive", "damaged"),
        (b"PAR1 no table", "damaged"),
        (b"\xd0\xcf\x11\xe0 no book", "workbook"),
        (b'{"a": [', "not valid JSON"),
        (b"<html><body>Sign in</body></html>", "web page"),
        ('Date,Product,Qty,Price\n2026-03-02,"Jug,1,5\n2026-03-03,Cup,1,5\n', "never closed"),
        ([[f"c{n}" for n in range(501)], ["1"] * 501], "more than 500 columns"),
        (with_column(2, ["x" * 100_001, "a", "b"]), "100,000 characters"),
        (with_column(4, ["999999999999", "1", "1"]), "12 digits"),
    ],
)
def test_a_broken_file_is_refused_and_makes_no_shop(shop, content, words):
    with pytest.raises(InvalidInput, match=words):
        shop.load(content)

    assert shop.store.objects.keys("shops/") == []


def test_sizes_past_the_limits_are_refused(shop, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InvalidInput, match="unpacks to more than"):
        shop.load(gzip.compress(b"0" * 5000))

    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(InvalidInput, match="larger than"):
        shop.load([HEADER, *LINES])


def test_a_sheet_with_one_far_off_cell_is_refused_before_it_is_read(shop):
    path = workbook(shop.folder / "far.xlsx", Orders=[HEADER])
    book = openpyxl.load_workbook(path)
    book.active["ZZ900000"] = 1
    book.save(path)

    with pytest.raises(InvalidInput, match="cells"):
        shop.load_paths(path)
