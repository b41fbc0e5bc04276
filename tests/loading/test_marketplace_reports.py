"""Ledgers, returns and translated reports, and orders that were downloaded by last update."""

from datetime import date, timedelta

import pytest


def test_ebays_transactions_are_sales_refunds_and_fees_without_payouts(shop):
    content = """
        Transaction creation date,Type,Order number,Net amount,Item ID,Item title,Quantity,Item subtotal,Final Value Fee - fixed,Gross transaction amount,Transaction currency,Description
        "Jun 2, 2026",Order,1,40,--,--,--,--,--,45,USD,--
        "Jun 2, 2026",Order,1,--,11,Lid,2,30,-3,--,USD,--
        "Jun 2, 2026",Order,1,--,12,Pan,1,10,-2,--,USD,--
        "Jun 3, 2026",Refund,1,-9,12,Pan,--,--,1,-10,USD,--
        "Jun 3, 2026",Other fee,1,-2,11,--,--,--,--,-2,USD,Ad Fee Standard
        "Jun 4, 2026",Other fee,--,-7,--,--,--,--,--,-7,USD,Store subscription
        "Jun 4, 2026",Shipping label,1,-4,--,--,--,--,--,-4,USD,--
        "Jun 5, 2026",Transfer,--,6,--,--,--,--,--,6,USD,--
    """  # noqa: E501
    shop.load(content)
    shop.load(content + "\n", "again.csv")

    assert shop.total("sales", "units", "refunds", "fees", "ad_spend") == (40, 3, 10, 11, 2)
    assert shop.by("product") == {"Lid": 30, "Pan": 10}


def test_amazons_transaction_view_has_sales_and_no_units(shop):
    shop.load("""
        Date,Transaction type,Order ID,Product Details,Total product charges,Total promotional rebates,Amazon fees,Other,Total (GBP)
        02/06/2026,Order Payment,1,Lid,30,-2,-5,3,26
        03/06/2026,Refund,1,Lid,-10,0,1,0,-9
        03/06/2026,Service Fees,---,Subscription,0,0,-25,0,-25
        04/06/2026,Service Fees,---,Cost of Advertising,-8,0,0,0,-8
        04/06/2026,Shipping services purchased through Amazon,1,Billing,0,0,0,-4,-4
        05/06/2026,Unavailable balance,---,Reserve,0,0,0,50,50
    """)  # noqa: E501

    assert shop.total("sales", "discounts", "refunds", "fees", "ad_spend") == (30, 2, 10, 29, 8)
    assert (shop.by("currency"), shop.by("date")) == ({"GBP": 30}, {"2026-06-02": 30})
    assert "units" not in shop.source.measures


@pytest.mark.parametrize(
    ("header", "day", "site", "kinds"),
    [
        (
            "date/heure;type;numéro de la commande;sku;description;quantité;Marketplace;"
            "ventes de produits;frais de vente;autres frais de transaction;autre;total",
            "3 févr. 2026 23:30:00 UTC",
            "fr",
            "Commande;Remboursement;Frais de service;Prix de la publicité;"
            "Frais de stock Expédié par Amazon;Transfert",
        ),
        (
            "Data/Ora:;Tipo;Numero ordine;SKU;Descrizione;Quantità;Marketplace;Vendite;"
            "Commissioni di vendita;Altri costi relativi alle transazioni;Altro;totale",
            "3 feb 2026 23:30:00 UTC",
            "it",
            "Ordine;Rimborso;Commissione di servizio;Costo della pubblicità;"
            "Costo di stoccaggio Logistica di Amazon;Trasferimento",
        ),
        (
            "datum/tijd;type;bestelnummer;sku;beschrijving;aantal;marketplace;"
            "verkoop van producten;verkoopkosten;overige transactiekosten;overige;totaal",
            "3 feb. 2026 23:30:00 UTC",
            "nl",
            "Bestelling;Terugbetaling;Servicekosten;Advertentiekosten;Opslagkosten;Overboeking",
        ),
    ],
)
def test_a_ledger_is_read_in_its_marketplaces_language(shop, header, day, site, kinds):
    order, refund, service, ads, storage, payout = kinds.split(";")
    rows = [
        f"{order};1;L;Lid;2;amazon.{site};1 020,50;-3,00;0;0;1 017,50",
        f"{refund};1;L;Lid;1;amazon.{site};-10,00;1,00;0;0;-9,00",
        f"{service};;;{ads};;;0;0;-8,00;0;-8,00",
        f"{storage};;;;;;0;0;0;-4,00;-4,00",
        f"{payout};;;;;;0;0;0;-900,00;-900,00",
    ]

    shop.load("\n".join([header, *(f"{day};{row}" for row in rows), ""]))

    assert shop.total("units", "refunds", "fees", "ad_spend") == (2, 10, 6, 8)
    assert (shop.by("currency"), shop.by("date")) == ({"EUR": 1020.5}, {"2026-02-04": 1020.5})


@pytest.mark.parametrize(
    "header",
    [
        "Datum;Umsatz durch bestellte Produkte – B2B;Umsatz durch bestellte Produkte;"
        "Bestellte Einheiten;Sitzungen – Summe",
        "Date;Ventes de produits commandés - B2B;Ventes de produits commandés;Unités commandées;"
        "Sessions - Total",
        "Data;Vendite prodotti ordinati - B2B;Vendite prodotti ordinati;Unità ordinate;"
        "Sessioni - Totale",
        "Fecha;Ventas de productos pedidos - B2B;Ventas de productos pedidos;Unidades pedidas;"
        "Sesiones: total",
    ],
)
def test_a_business_report_is_read_in_translation(shop, header):
    rows = "".join(f"0{day}/06/2026;9,00 €;1.000,50 €;4;1.200\n" for day in (1, 2))

    shop.load(f"{header}\n{rows}")

    assert shop.source.view == "amazon_business"
    assert shop.total("sales", "units", "sessions") == (2001, 8, 2400)


@pytest.mark.parametrize(
    "content",
    [
        "return-date,sku,quantity\n2026-06-02T20:00:00+00:00,L,2\n",
        "Order ID,Order date,Return request date,Amazon RMA ID,ASIN,Item Name,Return quantity,"
        "Order Amount,Order quantity\n1,20-May-2026,02-Jun-2026,R1,B1,Lid,2,50,5\n",
    ],
)
def test_a_returns_report_gives_returned_units_and_no_sales(shop, content):
    shop.load(content)

    assert shop.source.measures == ["refunded_units"]
    assert shop.by("date", "refunded_units") == {"2026-06-02": 2}


def test_sales_with_a_return_date_are_not_a_returns_report(shop):
    shop.load("Order Date,Return Date,ASIN,Quantity,Price\n2026-06-02,2026-06-09,B1,2,5\n")

    assert shop.total("sales") == 10


def test_translated_woocommerce_orders_are_known_by_their_layout(shop):
    shop.load("""
        Fecha,Pedido #,Estado,Cliente,Tipo de cliente,Producto(s),Artículos vendidos,Cupón(es),Neto
        2026-06-02,1,Completado,Jo,nuevo,"Lid x 2, Pan x 1",3,,40
        2026-06-03,2,Cancelado,Al,nuevo,Lid x 1,1,,10
    """)

    assert (shop.source.view, shop.total("sales", "units")) == ("woocommerce_orders", (40, 3))


def orders(*groups):
    """Each group is the days of June on which orders were placed and changed, and how many."""
    lines = ["amazon-order-id,purchase-date,last-updated-date,order-status,sku,quantity,item-price"]
    for placed, changed, count in groups:
        stamps = [f"{date(2026, 5, 31) + timedelta(day)}T20:00:00Z" for day in (placed, changed)]
        lines += [f"{placed}-{n},{','.join(stamps)},Shipped,L,1,10" for n in range(count)]
    return "\n".join([*lines, ""])


BY_UPDATE = orders((-50, 12, 1), (3, 11, 1), (9, 10, 3), *((day, day, 5) for day in range(10, 15)))


def test_orders_by_last_update_cover_only_the_days_of_the_updates(shop):
    shop.load(BY_UPDATE)
    assert shop.covered() == [("2026-06-10", "2026-06-14")]

    shop.load(orders((-50, -49, 4)), "april.csv")

    assert shop.covered() == [("2026-04-11", "2026-04-11"), ("2026-06-10", "2026-06-14")]
    assert shop.by("date")["2026-04-11"] == 40


def test_a_period_says_that_a_report_has_every_order(shop):
    shop.load(BY_UPDATE, period="2026-04-01..2026-06-14")

    assert shop.covered() == [("2026-04-01", "2026-06-14")]


def test_orders_that_are_slow_to_ship_cover_all_their_days(shop):
    shop.load(orders(*((day, day + 8, 5) for day in range(1, 20))))

    assert shop.covered() == [("2026-06-01", "2026-06-19")]
