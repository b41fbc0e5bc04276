"""Several files in one shop: each figure has one source, and nothing is counted twice."""

import pytest

from insight_agents.domain.plan import Order
from tests.executor.shops import FEBRUARY, MARCH, Shop, fact, only, period

BOTH = period("2024-02-01", "2024-03-31")


def line(day, product, sales, units, cogs=None, order="1"):
    sale = {"sales": sales, "units": units, "cogs": cogs}
    return {"date": f"2024-03-{day:02}", "order": order, "product": product, **sale}


@pytest.fixture
def amazon():
    shop = Shop()
    orders = [line(4, "Tray", 60, 2, 20), line(4, "Jar", 30, 3, 9), line(9, "Tray", 30, 1, 10, "2")]
    shop.add("All Orders", orders, covered=[MARCH], platform="amazon")
    report = [
        {"date": "2024-02-10", "sales": 500, "units": 20, "sessions": 100},
        {"date": "2024-03-04", "sales": 121, "units": 7, "sessions": 60},
    ]
    shop.add("Business Report", report, covered=[BOTH], platform="amazon", rank=2)
    ledger = [
        {"date": "2024-03-06", "product": "Tray", "sales": 60, "fees": 8},
        {"date": "2024-03-07", "product": "Tray", "fees": 1, "refunds": 30},
        {"date": "2024-03-20", "ad_spend": 15, "fees": 4},
    ]
    return shop.add("Transactions", ledger, covered=[MARCH], platform="amazon", rank=3)


def with_ads(shop):
    ads = [
        {"date": f"2024-03-0{n}", "product": "Tray", "ad_spend": 7, "ad_sales": 28} for n in "45"
    ]
    return shop.add("Sponsored Products", ads, covered=[MARCH], platform="amazon")


def test_the_best_source_is_used_for_each_date_and_named(amazon):
    answer = amazon.say("sales", period=MARCH)
    assert answer.tables[0].rows == [[120]]
    assert answer.text.endswith("Source: All Orders.")
    result = amazon.run("sales", period=BOTH)
    assert result.tables[0].rows == [[620]]
    assert result.sources == ["All Orders", "Business Report"]


def test_dates_that_only_a_source_without_products_has_are_said_to_be_left_out(amazon):
    result = amazon.run("sales", dimensions=["product"], period=BOTH)
    assert result.tables[0].rows == [["Tray", 90], ["Jar", 30]]
    assert any("Business Report has no product column" in note for note in result.notes)


def test_a_filter_that_no_source_can_apply_is_declined_and_not_dropped(amazon):
    result = amazon.run("sessions", filters=[only("product", "Tray")])
    assert result.status == "no_data"
    assert "Load a report that gives sessions by product" in result.text


def test_ad_spend_in_two_reports_is_subtracted_once(amazon):
    assert amazon.rows("profit", period=MARCH) == [[120 - 30 - 39 - 13 - 15]]
    assert with_ads(amazon).rows("profit", "acos", period=MARCH) == [
        [120 - 30 - 39 - 13 - 14, 0.25]
    ]


def test_many_rows_on_both_sides_do_not_multiply(amazon):
    rows = with_ads(amazon).rows("sales", "aov", "fees", "ad_spend", dimensions=["product"])
    assert rows == [["Tray", 90, 45, 9, 14], ["Jar", 30, 30, 0, 0]]


def test_costs_with_no_product_stay_in_the_total_of_profit_by_product(amazon):
    result = with_ads(amazon).run("profit", dimensions=["product"], period=MARCH)
    assert result.tables[0].rows == [["Jar", 21], ["Tray", 7]]
    assert fact(result, "profit") == 24
    assert any("-$4.00 with no known product" in note for note in result.notes)


def test_a_rate_takes_both_sides_from_the_same_days(amazon):
    result = with_ads(amazon).run("tacos", period=BOTH)
    assert result.tables[0].rows == [[14 / 120]]
    assert "starts on 1 March 2024" in result.notes[0]


def test_a_metric_is_blank_in_the_buckets_that_its_own_source_does_not_reach(amazon):
    rows = amazon.rows("sales", "fees", grain="month")
    assert rows == [["2024-02-01", 500, None], ["2024-03-01", 120, 13]]


def test_channels_add_up_and_keep_their_order_numbers_apart(amazon):
    amazon.add("Shopify orders", [line(5, "Tray", 40, 1)], covered=[MARCH], platform="shopify")
    assert amazon.rows("sales", "orders", period=MARCH) == [[160, 3]]
    result = amazon.run("conversion", period=MARCH)
    assert result.tables[0].rows == [[6 / 60]]
    assert "Shopify orders gives no conversion rate" in result.notes[0]


def test_a_comparison_says_when_a_channel_is_loaded_for_only_one_period(amazon):
    amazon.add("Shopify orders", [line(5, "Tray", 40, 1)], covered=[MARCH], platform="shopify")
    text = amazon.say("sales", period=MARCH, compare=FEBRUARY).text
    assert "Shopify orders gives no figures for 1 to 29 February 2024" in text
    assert "not covered alike" in text


def test_one_channels_gap_is_not_a_zero_because_another_covers_it():
    shop = Shop()
    for name, days in (("Etsy", FEBRUARY), ("eBay", MARCH)):
        rows = [{"date": days.start, "channel": name, "sales": 5}]
        shop.add(name, rows, covered=[days], platform=name.lower())
    assert shop.run("sales", period=MARCH, filters=[only("channel", "Etsy")]).status == "no_data"
    assert len(shop.rows("sales", grain="month", dimensions=["channel"])) == 2


@pytest.mark.parametrize(
    ("metric", "report"),
    [("roas", "Sponsored Products"), ("stock", "FBA inventory"), ("customers", "customer column")],
)
def test_a_missing_source_names_the_report_to_load(amazon, metric, report):
    result = amazon.run(metric)
    assert result.status == "no_data"
    assert report in result.text


def test_profit_names_what_is_not_loaded_and_the_sales_with_no_cost():
    shop = Shop().add("orders.csv", [line(1, "Tray", 60, 2, 20), line(1, "Jar", 30, 3)])
    answer = shop.say("profit", dimensions=["product"])
    assert answer.tables[0].rows == [["Tray", 40], ["Jar", None]]
    assert "Sales of $30.00 have no unit cost" in answer.text
    assert "discounts, refunds, fees or ad spend" in answer.text
    assert shop.run("profit", filters=[only("product", "Jar")]).status == "no_data"


def test_refunds_of_whole_orders_are_not_zero_for_each_product():
    shop = Shop().add("Shopify", [line(1, "Tray", 60, 2), {"date": "2024-03-01", "refunds": 9}])
    assert shop.rows("refunds") == [[9]]
    assert shop.run("refunds", filters=[only("product", "Tray")]).status == "no_data"


def test_a_report_with_only_order_items_says_so():
    shop = Shop().add("Business Report", [{"date": "2024-03-01", "sales": 50, "order_items": 4}])
    assert shop.say("orders").text.startswith("You had 4 order items")
    assert "counts order items" in shop.say("aov").text


class TestStock:
    @pytest.fixture
    def shop(self, amazon):
        counts = [("2024-03-15", "Tray", 50), ("2024-03-31", "Tray", 12), ("2024-03-31", "Jar", 4)]
        rows = [{"date": day, "product": name, "stock": n} for day, name, n in counts]
        days = [period("2024-03-15"), period("2024-03-31")]
        return amazon.add("Inventory", rows, covered=days, platform="amazon", grain="snapshot")

    def test_is_the_latest_count_and_never_a_sum_of_days(self, shop):
        assert shop.rows("stock") == shop.rows("stock", period=period("2024-04-10")) == [[16]]
        assert shop.rows("stock", grain="month") == [["2024-03-01", 16]]
        assert shop.rows("stock", period=period("2024-03-01", "2024-03-20")) == [[50]]

    def test_cover_divides_by_recent_units_a_day(self, shop):
        lowest = Order(by="days_of_cover", descending=False)
        rows = shop.rows("days_of_cover", dimensions=["product"], order=lowest)
        assert rows == [["Jar", 4 / (3 / 30)], ["Tray", 12 / (3 / 30)]]


class TestCurrencies:
    @pytest.fixture
    def shop(self):
        sales = [("Tray", 70, "USD"), ("Jar", 20, "USD"), ("Jar", 45, "CAD"), ("Lid", 5, "CAD")]
        return Shop().add("All Orders", [line(1, p, n, 1) | {"currency": c} for p, n, c in sales])

    def test_are_never_added_together(self, shop):
        answer = shop.say("sales")
        assert answer.tables[0].rows == [["CAD", 50], ["USD", 90]]
        assert "CA$50.00" in answer.text
        assert "140" not in answer.model_dump_json(exclude={"sql"})

    def test_each_has_its_own_ranking_and_shares(self, shop):
        rows = shop.rows("sales", dimensions=["product"], limit=1, transforms=["share"])
        assert rows == [["Jar", "CAD", 45, 0.9], ["Tray", "USD", 70, 70 / 90]]

    def test_units_add_across_them(self, shop):
        assert shop.rows("units") == [[4]]

    @pytest.mark.parametrize("kept", [only("currency", "cad"), only("product", "Lid")])
    def test_one_that_is_left_becomes_the_unit(self, shop, kept):
        columns = shop.run("sales", filters=[kept]).tables[0].columns
        assert [(column.name, column.unit) for column in columns] == [("sales", "CAD")]
