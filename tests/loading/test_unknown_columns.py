"""A column with an unknown header is recognised by its values, or else asked about."""

import pytest

from insight_agents.loading.options import Unclear


def load(shop, header, lines, **options):
    rows = [f"2026-03-{13 + n},{line}" for n, line in enumerate(lines.split("|"))]
    return shop.load("\n".join([f"Date,{header}", *rows, ""]), **options).files[0]


def figures(shop, *names):
    return tuple(shop.total(name) if name in shop.source.measures else None for name in names)


@pytest.mark.parametrize(
    ("header", "lines", "expected"),
    [
        ("Type,Amount", "Order,30|Refund,-5|Ad fee,-2|Payout,-20|Shipping label,-3", (30, 5, 2)),
        ("Type,Amount", "Sale,30|Partial refund,5|Fee,2|Transfer,20", (30, 5, 2)),
        ("What,Amount", "Sale,30|Refund,5|Payout,25", (30, 5, None)),
        ("Buchungsart,Betrag", "Verkauf,30|Rückerstattung,5|Auszahlung,25", (30, 5, None)),
        ("Type,Amount", "Invoice,30|Payment,30|Purchase,11", (30, None, None)),
        ("Type,Amount,Fee", "charge,30,1|payout,-20,0|stripe_fee,-2,0", (30, None, 3)),
        ("Type,Gross,Net", "Web Payment,30,29|Payment,-9,-9|Withdrawal,-5,-5", (30, None, None)),
        ("Type,Amount", "DEBIT,30|TRANSFER,5|PAYMENT,2|CASH,1", (38, None, None)),
        ("Type,Amount", "Coffee,30|Label,5|Transfer,2", (37, None, None)),
        ("Sale Type,Amount", "Credit sale,30|Tax invoice,5|In-store purchase,2", (37, None, None)),
        ("Order Type,Amount", "Online,30|Phone,5|Return,2", (35, 2, None)),
    ],
)  # fmt: skip
def test_only_a_ledgers_sales_are_sales(shop, header, lines, expected):
    load(shop, header, lines)

    assert figures(shop, "sales", "refunds", "fees") == expected


@pytest.mark.parametrize(("role", "sales"), [("line_type", 30), ("dimension", 57)])
def test_an_unknown_type_of_income_in_a_ledger_is_asked_about(shop, role, sales):
    table = ("Type,Amount", "Order,30|Bonus,7|Payout,20")
    with pytest.raises(Unclear, match="bonus may or may not be"):
        load(shop, *table)

    load(shop, *table, columns={"Type": role})

    assert shop.total("sales") == sales


@pytest.mark.parametrize(
    ("header", "lines", "expected"),
    [
        ("Kpl,Price,Total", "2,10,20|3,1.5,4.5", (24.5, 5)),
        ("Hinta,Kpl,Total", "10,2,20|40,3,120", (140, 5)),
        ("Price,Kpl,Summa", "10,2,20|40,3,120", (140, 5)),
        ("Banyak,Harga,Jumlah", "2,1000,2000|3,4000,12000", (14000, 5)),
        ("Billed Qty,Stock Qty,Price", "2,50,10|3,47,10", (50, 5)),
        ("Age,Rating,Price", "31,4,10|45,5,10", (20, 2)),
        ("Hours,Rate", "2,10|3,10", (50, 5)),
        ("Number,Total", "2,20|3,45", (65, None)),
        ("Kpl,Total", "2,20|3,45", (65, None)),
        ("Price,Total", "10,20|15,45", (65, None)),
    ],
)
def test_the_quantity_is_found_or_units_are_not_counted(shop, header, lines, expected):
    load(shop, header, lines)

    assert figures(shop, "sales", "units") == expected


@pytest.mark.parametrize(("role", "sales"), [("units", 50), ("number", 20)])
def test_a_price_beside_what_may_be_a_quantity_is_asked_about(shop, role, sales):
    with pytest.raises(Unclear, match="Kpl may be the quantity"):
        load(shop, "Kpl,Price", "2,10|3,10")

    load(shop, "Kpl,Price", "2,10|3,10", columns={"Kpl": role})

    assert shop.total("sales") == sales


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("Outcome,Total", "Delivered,10|Cancelled,5"),
        ("State,Total", "complete,10|canceled,5"),
        ("Estado,Total", "Entregado,10|Cancelado,5"),
        ("Payment Status,Fulfilment Status,Total", "Paid,Sent,10|Paid,Cancelled,5"),
        ("Storniert,Total", "nein,10|ja,5"),
    ],
)
def test_cancelled_lines_are_found_under_any_header(shop, header, lines):
    load(shop, header, lines)

    assert shop.total("sales") == 10


@pytest.mark.parametrize(
    ("header", "lines", "is_product"),
    [
        ("cashier_name,cake_name,Total", "Jo,Torte,10", True),
        ("Book Title,Total", "Torte,10", True),
        ("Store Name,Total", "Torte,10", False),
        ("Products,Total", '"Torte, Bun",10', False),
        ("Item,Total", '"2 x Torte, 1 x Bun",10', False),
    ],
)
def test_a_things_name_is_the_product(shop, header, lines, is_product):
    load(shop, header, lines)

    assert ("product" in shop.source.dimensions) == is_product
    assert not is_product or shop.by("product") == {"Torte": 10}


@pytest.mark.parametrize(
    "header",
    [
        "Verkaufsdatum,Bestell-Nr.,Artikelbezeichnung,Stückzahl,Preis netto,Käufer,Land,Status",
        "Date de la vente,N° de commande,Désignation,Qté,Prix unitaire HT,Client,Pays,État",
        "Fecha de venta,Nº de pedido,Artículo,Cant.,Precio,Comprador,País,Estado",
        "Data ordine,Numero ordine,Articolo,Q.tà,Prezzo,Cliente,Paese,Stato",
        "Data da venda,Número do pedido,Produto,Qtd,Preço,Cliente,País,Situação",
        "Besteldatum,Bestelnummer,Productnaam,Aantal,Stukprijs,Klant,Land,Status",
        "Data sprzedaży,Nr zamówienia,Nazwa produktu,Ilość,Cena,Klient,Kraj,Status",
        "SİPARİŞ TARİHİ,Sipariş No,ÜRÜN ADI,Adet,Birim Fiyatı,Müşteri,Ülke,Durum",
        "Tanggal,No. Pesanan,Nama Barang,Jumlah,Harga,Pelanggan,Negara,Status Pesanan",
        "受注日,受注番号,品名,個数,単価,顧客名,国,ステータス",
        "下单时间,订单编号,产品名称,购买数量,单价,客户,国家,订单状态",
    ],
)
def test_headers_are_known_in_sellers_languages(shop, header):
    lines = "2026-03-13,A1,Jug,2,10,Jo,Peru,Paid\n2026-03-14,A2,Cup,1,5,Al,Peru,Cancelled\n"

    report = shop.load(f"{header}\n{lines}").files[0]

    roles = ["date", "order", "product", "units", "unit_price", "customer", "country", "status"]
    assert list(report.columns.values()) == roles
    assert shop.total("sales") == 20
