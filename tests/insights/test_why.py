from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import causes, planted
from insight_agents.domain.plan import Period
from tests.insights.shops import PRICES, Shop, flat, month, named, orders, rows, thinned

ORDERS = orders()
MAY = ORDERS.date >= "2025-05-01"


def test_a_small_country_that_collapsed_is_blamed_and_not_the_big_one_that_fell_with_the_rest(home):
    table = thinned(ORDERS, MAY, 0.8)
    table = thinned(table, (table.date >= "2025-05-01") & (table.country == "Denmark"), 0.15, 3)
    why = Shop(home, orders=table).ask("why")
    danish = table[table.country == "Denmark"]
    by_month = danish.groupby(danish.date.dt.month).unit_price.sum()
    assert named(why) == [("country", "Denmark")]
    assert why.causes[0].amount == pytest.approx(by_month[5] - by_month[4])
    assert "Denmark" in why.text and "Germany" not in why.text


def test_when_the_biggest_member_falls_the_others_are_not_said_to_have_risen(home):
    table = thinned(ORDERS, MAY & (ORDERS.country == "Germany"), 0.3)
    assert named(Shop(home, orders=table).ask("why")) == [("country", "Germany")]


def test_a_broad_decline_has_no_cause(home):
    why = Shop(home, orders=thinned(ORDERS, MAY, 0.6)).ask("why")
    assert why.causes == []
    assert "broad" in why.text and "driver was orders" in why.text


def test_noise_is_called_noise(home):
    why = Shop(home, orders=ORDERS).ask("why", period=month(3), compare=month(1))
    assert why.causes == []
    assert "noise" in why.text


def test_a_short_month_is_explained_by_its_days(home):
    why = Shop(home, orders=flat("2025-01-01")).ask("why", period=month(2), premise="down")
    assert "28 days against 31" in why.text
    assert why.causes == []


def test_a_false_premise_is_corrected_first(home):
    why = Shop(home, orders=flat()).ask("why", premise="down")
    assert why.text.startswith("Sales did not fall: they rose 3.33% to $5,890 in May 2025")


def test_periods_that_are_exactly_equal_are_answered(home):
    why = Shop(home, orders=flat()).ask("why", period=month(5), compare=month(3))
    assert why.text.startswith("Sales hardly changed")


def test_one_huge_order_is_called_that_and_its_product_is_not_blamed(home):
    table = ORDERS.copy()
    huge = table.index[table.date == "2025-04-10"][0]
    table.loc[huge, ["product", "quantity", "unit_price"]] = ["Tray", 3000, 15.0]
    why = Shop(home, orders=table).ask("why")
    assert f"explains it: order {table.order_id[huge]} on 10 April 2025 ($45,000" in why.text
    assert why.causes == []


def test_a_price_cut_in_mid_month_is_named_with_its_day(home):
    table = ORDERS.copy()
    table.loc[(table.date >= "2025-05-14") & (table["product"] == "Teapot"), "unit_price"] = 18.0
    why = Shop(home, orders=table).ask("why")
    assert named(why) == [("product", "Teapot")]
    assert "came through price" in why.text and "14 May 2025" in why.text


def test_a_price_that_changed_months_ago_is_no_cause_now(home):
    table = ORDERS.copy()
    table.loc[(table.date >= "2025-03-01") & (table["product"] == "Teapot"), "unit_price"] = 35.0
    assert Shop(home, orders=table).ask("why").causes == []


def test_a_stock_out_is_given_as_the_likely_reason_and_so_is_its_end(home):
    def is_out(table):
        return (table["product"] == "Kettle") & table.date.between("2025-05-05", "2025-05-24")

    stock = flat("2025-01-01")[["date", "product"]]
    stock["stock"] = 500 * ~is_out(stock)
    shop = Shop(home, orders=ORDERS[~is_out(ORDERS)], stock=stock)
    assert "out of stock for 20 days (5 to 24 May 2025)" in shop.ask("why").text
    week_after = shop.ask("why", period=Period(start=date(2025, 5, 25), end=date(2025, 5, 31)))
    assert named(week_after) == [("product", "Kettle")]


def test_a_business_report_is_split_into_traffic_conversion_and_price(home):
    days = pd.date_range("2025-03-01", "2025-05-31")
    sessions = [500 if day >= pd.Timestamp("2025-05-01") else 1000 for day in days]
    report = pd.DataFrame({"Date": days, "Sessions - Total": sessions})
    report["Units Ordered"] = report["Total Order Items"] = report["Sessions - Total"] // 20
    report["Ordered Product Sales"] = report["Units Ordered"] * 10
    why = Shop(home, report=report).ask("why")
    effects = {row["driver"]: row["effect"] for row in rows(why, "by driver")}
    expected = {"Sessions": 7750 - 15000, "Conversion rate": 0, "Average selling price": 0}
    assert effects == pytest.approx(expected)
    assert "driver was traffic" in why.text and "began around 1 May 2025" in why.text


def test_a_rate_that_fell_only_through_mix_is_told_so(home):
    table = pd.concat(
        [flat(end="2025-04-30", Kettle=5, Mug=5), flat("2025-05-01", Kettle=5, Mug=15)]
    )
    why = Shop(home, orders=table.drop(columns="order_id")).ask("why", metrics=["asp"])
    parts = rows(why, "by product")
    assert sum(row["mix"] for row in parts) == pytest.approx(17.5 - 25)
    assert [row["rate"] for row in parts] == pytest.approx([0, 0])
    assert "Mix took off $7.50" in why.text


def test_an_unfinished_month_is_compared_with_the_same_days(home):
    shop = Shop(home, orders=flat(end="2025-05-09"))
    why = shop.ask("why", today=date(2025, 5, 10), period=month(5))
    assert "hardly changed" in why.text
    assert (why.plan.compare.start, why.plan.compare.end) == (date(2025, 4, 1), date(2025, 4, 9))


def test_without_an_earlier_period_it_says_what_to_load(home):
    why = Shop(home, orders=flat("2025-05-01")).ask("why", period=month(5))
    assert why.status == "no_data"
    assert "April 2025" in why.text


line = st.tuples(
    st.sampled_from(["2025-04-01", "2025-04-20", "2025-05-11", "2025-05-31"]),
    st.sampled_from([*PRICES, *"ABCDEFG"]),
    st.integers(1, 500),
    st.integers(0, 99_999).map(lambda cents: cents / 100),
)


@settings(max_examples=12)
@given(st.lists(line, min_size=4, max_size=40))
def test_every_split_adds_up_to_the_change(tmp_path_factory, lines):
    lines = [("2025-04-01", "Mug", 1, 9.99), *lines, ("2025-05-31", "Tray", 2, 0.35)]
    table = pd.DataFrame(lines, columns=["date", "product", "quantity", "unit_price"])
    shop = Shop(tmp_path_factory.mktemp("shop"), orders=table.assign(order_id=table.index + 1))
    sums = table.assign(sales=table.quantity * table.unit_price).groupby(table.date.str[:7])
    sums = sums[["sales", "quantity"]].sum()
    for metric, values in (("sales", sums.sales), ("asp", sums.sales / sums.quantity)):
        why = shop.ask("why", metrics=[metric])
        splits = [t.title for t in why.tables if t.title.startswith("The change")]
        assert len(splits) == (3 if metric == "sales" else 1)
        for title in splits:
            total = sum(row["effect"] for row in rows(why, title))
            assert total == pytest.approx(values.iloc[1] - values.iloc[0], abs=1e-6)


@pytest.mark.parametrize("kind", [*planted.KINDS, "broad", "steady"])
def test_a_planted_cause_comes_first_and_none_is_made_up(kind):
    assert [detail for _, passed, detail in causes.trial(1, kind) if not passed] == []


def test_a_question_about_a_products_price_finds_the_last_change_and_what_it_did(home):
    dearer = flat("2025-03-01", Mug=6, Tray=5).assign(unit_price=15.0)
    table = pd.concat([flat("2025-01-01", "2025-02-28", Mug=10, Tray=5), dearer])
    why = Shop(home, orders=table.drop(columns="order_id")).ask(
        "why", only={"product": "Mug"}, metrics=["asp"]
    )
    assert "in March 2025" in why.text
    assert "price rose from $10 to $15, and units fell from 280 to 186" in why.text


def test_a_price_rise_that_stopped_the_buying_in_mid_month_is_named(home):
    late = (ORDERS.date >= "2025-05-12") & (ORDERS["product"] == "Kettle")
    table = thinned(ORDERS.assign(unit_price=ORDERS.unit_price.mask(late, 50.0)), late, 0.06)
    why = Shop(home, orders=table).ask("why")
    assert named(why) == [("product", "Kettle")]
    assert "its price: $50 on average over those days, against $40 before" in why.text


@pytest.mark.parametrize("first", ["2024-01-01", "2025-03-01"])
@pytest.mark.parametrize(("kept", "blamed"), [(0.3, [("product", "Teapot")]), (1, [])])
def test_monthly_totals_are_explained_without_inventing_a_price(home, first, kept, blamed):
    table = orders(first)
    table = thinned(table, (table.date >= "2025-05-01") & (table["product"] == "Teapot"), kept)
    sums = table.groupby([table.date.dt.strftime("%Y-%m"), "product"]).unit_price.sum()
    shop = Shop(home, monthly=sums.reset_index().set_axis(["Month", "Product", "Sales"], axis=1))
    why, performance = shop.ask("why"), shop.ask("performance")
    assert named(why) == blamed
    assert [row["metric"] for row in rows(performance, "Scorecard")] == ["Sales"]
    assert "price" not in why.text + performance.text
    assert shop.ask("recommendations").status == "answered"


def test_a_fall_that_the_seller_asks_about_is_named_though_the_total_hides_it(home):
    planting = planted.make(15, "conversion")
    shop = Shop(home, orders=planting.orders, traffic=planting.traffic)
    why = shop.ask("why", today=planting.today, premise="down")
    assert named(why) == [("product", planting.member)]
