"""Each part of a plan, on a shop small enough to work out by hand."""

import subprocess
import sys

import pytest

from insight_agents.domain.plan import (
    Band,
    Condition,
    DaysBetween,
    NumberFilter,
    Order,
    Plan,
    Scope,
    SubsetFilter,
    Summary,
    TextFilter,
)
from insight_agents.executor import execute, listing, query, tables
from insight_agents.executor.declined import Declined
from insight_agents.executor.lines import lines
from insight_agents.executor.validate import problems
from tests.executor.shops import FEBRUARY, JANUARY, MARCH, TODAY, Shop, fact, only, period

_LINES = [
    # date, order, customer, key, product, country, sales, units, shipped
    ("01-05", "A", "Ana", "1", "Lamp", "Spain", 100, 1, "01-07"),
    ("01-05", "A", "Ana", "1", "Mug", "Spain", 20, 4, "01-07"),
    ("01-20", "B", "Ben", "2", "Rug", "Italy", 60, 1, "01-25"),
    ("02-10", "C", "Ana", "1", "Mug", "Spain", 10, 2, "02-10"),
    ("02-11", "D", "Ana", "3", "Lamp", "Italy", 50, 1, "02-12"),
    ("02-12", "E", None, None, "Mug", None, 5, 1, "02-13"),
    ("03-03", "F", "Ben", "2", "Mug", "Italy", 55, 11, "03-04"),
]


@pytest.fixture(scope="module")
def shop():
    names = "date order customer customer_key product country sales units ship_date"
    rows = [dict(zip(names.split(), line, strict=True)) for line in _LINES]
    rows = [row | {day: f"2024-{row[day]}" for day in ("date", "ship_date")} for row in rows]
    return Shop().add("orders.csv", rows, covered=[period("2024-01-01", "2024-03-31")])


def where(metric, op, value, of="value"):
    return [Condition(metric=metric, op=op, value=value, of=of)]


def test_money_adds_up_exactly():
    rows = [{"date": "2024-03-01", "sales": 0.1}] * 3 + [{"date": "2024-02-01", "sales": 0.2}]
    shop = Shop().add("orders.csv", rows, covered=[FEBRUARY, MARCH])
    assert shop.rows("sales", period=MARCH, compare=FEBRUARY)[0][:3] == [0.3, 0.2, 0.1]


def test_order_value_is_not_inflated_by_an_orders_lines(shop):
    assert shop.rows("aov", "orders", period=JANUARY) == [[90, 2]]


def test_namesakes_are_two_customers_and_unknown_ones_are_only_in_the_total(shop):
    result = shop.run("sales", dimensions=["customer"])
    assert result.tables[0].rows == [["Ana", 130], ["Ben", 115], ["Ana", 50]]
    assert fact(result, "sales") == 300


def test_sales_per_customer_leave_out_unknown_customers(shop):
    assert shop.rows("sales/customers") == [[295 / 3]]


def test_customers_are_new_at_their_first_ever_order_whatever_the_filter(shop):
    rows = shop.rows("new_customers", "returning_customers", grain="month")
    assert [row[1:] for row in rows] == [[2, 0], [1, 1], [0, 1]]
    assert shop.rows("new_customers", period=MARCH, filters=[only("product", "Mug")]) == [[0]]


def test_a_customer_counts_on_each_day_of_a_daily_average(shop):
    assert shop.rows("customers", transforms=["per_day"]) == [[5 / 91]]


def test_an_exclusion_keeps_lines_with_no_member(shop):
    assert shop.rows("sales", filters=[only("country", "spain", exclude=True)]) == [[170]]


def test_an_unknown_member_is_declined_with_the_nearest_names(shop):
    result = shop.run("sales", filters=[only("product", "Lamps")])
    assert (result.status, result.tables) == ("no_data", [])
    assert "The nearest is Lamp" in result.text


def test_a_known_member_with_no_sales_in_the_period_is_zero(shop):
    assert shop.rows("sales", period=MARCH, filters=[only("product", "Rug")]) == [[0]]


def test_a_rate_with_nothing_below_it_is_not_zero(shop):
    assert shop.run("aov", period=MARCH, filters=[only("product", "Rug")]).status == "no_data"


@pytest.mark.parametrize("name", ["'; DROP TABLE source0; --", "100% $p1 _x_", 'a "b" {0}\\'])
def test_names_reach_the_query_only_as_values(name):
    rows = [{"date": "2024-03-01", "product": p, "sales": n} for p, n in ((name, 3), ("Mug", 4))]
    shop = Shop().add("orders.csv", rows)
    for kept in (only("product", name), TextFilter(dimension="product", text=name)):
        result = shop.run("sales", filters=[kept])
        assert result.tables[0].rows == [[3]]
        assert name not in result.sql[0].split("\n-- ")[0]


def test_number_filters_bands_and_day_counts(shop):
    wait = [DaysBetween(name="wait", end="ship_date")]
    slow = [NumberFilter(column="wait", op=">=", value=2)]
    assert shop.rows("orders", "avg:wait", derived=wait, filters=slow) == [[2, 3]]
    bands = [Band(name="size", column="sales", edges=[50, 20])]
    assert shop.rows("units", dimensions=["size"], derived=bands) == [
        ["Under $20", 3],
        ["$20 to under $50", 4],
        ["$50 and over", 14],
    ]


def test_an_edge_can_belong_to_the_band_below(shop):
    bands = [Band(name="size", column="sales", edges=[20, 50], up_to=[20, 50])]
    rows = shop.rows("units", dimensions=["size"], derived=bands)
    assert [name for name, _ in rows] == ["$20 or less", "Over $20 to $50", "Over $50"]
    small = [NumberFilter(column="sales", op="<=", value=20)]
    assert [rows[0][1:]] == shop.rows("units", filters=small) != [[3]]


def test_bands_with_no_edges_cover_every_line(shop):
    rows = shop.rows("sales", dimensions=["size"], derived=[Band(name="size", column="units")])
    assert rows[0] == ["0 to 1", 215]
    assert sum(row[1] for row in rows) == 300


def test_ranking_by_one_measure_shows_it_beside_the_other(shop):
    rows = shop.rows("sales", dimensions=["product"], order=Order(by="units"), limit=1)
    assert rows == [["Mug", 90, 18]]


def test_a_product_that_stopped_selling_can_have_fallen_most(shop):
    fell = Order(by="sales", of="change", descending=False)
    rows = shop.rows("sales", dimensions=["product"], period=FEBRUARY, order=fell, limit=1)
    assert rows == [["Rug", 0, 60, -60, -1]]


def test_products_with_no_sales_are_those_that_sold_before(shop):
    rows = shop.rows("sales", dimensions=["product"], period=MARCH, having=where("sales", "=", 0))
    assert rows == [["Lamp", 0], ["Rug", 0]]


def test_pareto_keeps_the_row_that_crosses_the_line(shop):
    def names(share):
        having = where("sales", "<=", share, "cumulative_share")
        return [row[0] for row in shop.rows("sales", dimensions=["product"], having=having)]

    assert names(0.6) == names(0.8) == ["Lamp", "Mug"]
    assert names(0.5) == ["Lamp"]


def test_above_average_is_the_rows_mean_or_for_a_rate_the_overall_one(shop):
    by = {"dimensions": ["product"]}
    assert shop.rows("sales", having=where("sales", ">", "average"), **by) == [["Lamp", 150]]
    assert len(shop.rows("asp", having=where("asp", ">", "average"), **by)) == 2


def test_a_share_of_a_wider_scope(shop):
    mugs, spain = only("product", "Mug"), only("country", "Spain")
    assert shop.rows("sales", filters=[mugs], transforms=["share"]) == [[90, 0.3]]
    assert shop.rows("sales", period=JANUARY, transforms=["share"]) == [[180, 0.6]]
    in_spain = Scope(filters=[spain])
    assert shop.rows("sales", filters=[mugs, spain], share_of=in_spain) == [[30, 30 / 130]]
    each = {"dimensions": ["country"], "per": ["country"], "share_of": Scope()}
    assert shop.rows("sales", filters=[mugs], **each) == [
        ["Italy", 55, 55 / 165],
        ["Spain", 30, 30 / 130],
    ]


def test_a_subset_is_chosen_by_its_own_plan_and_named(shop):
    best = Plan(metrics=["sales"], dimensions=["customer"], period=JANUARY, limit=1)
    answer = shop.say(
        "sales", period=FEBRUARY, filters=[SubsetFilter(dimension="customer", plan=best)]
    )
    assert answer.tables[0].rows == [[10]]
    assert "for Ana (the top customer by sales in January 2024)" in answer.text


def test_a_subset_of_time_buckets(shop):
    best = SubsetFilter(dimension="period", plan=Plan(metrics=["sales"], grain="month", limit=1))
    assert shop.rows("orders", filters=[best]) == [[2]]


def test_distinct_counts_are_recounted_and_never_added(shop):
    assert shop.rows("orders", dimensions=["product"], limit=2, summary=Summary(fn="sum")) == [[5]]


def test_an_average_of_rates_is_a_ratio_of_sums():
    refunds = [{"date": f"2024-03-0{n}", "units": n * 10, "refunded_units": 1} for n in (1, 3)]
    refunded = Shop().add("orders.csv", refunds)
    assert refunded.rows("refund_rate", grain="day", summary=Summary(fn="avg")) == [[2 / 40]]


def test_a_compared_summary_has_each_periods_own_rows(shop):
    median = {"dimensions": ["order"], "summary": Summary(fn="median")}
    assert shop.rows("sales", period=FEBRUARY, compare=JANUARY, **median)[0][:3] == [10, 90, -80]


def test_a_count_by_month_is_zero_where_no_row_is_kept(shop):
    count = Summary(fn="count", by=["period"])
    big = {"dimensions": ["order"], "having": where("sales", ">", 52), "summary": count}
    assert [row[1] for row in shop.rows("sales", grain="month", **big)] == [2, 0, 1]


def test_a_summarys_rows_can_be_banded_or_ranked(shop):
    banded = Summary(fn="count_share", band=Band(name="band", column="orders", width=1))
    rows = shop.rows("orders", dimensions=["customer"], summary=banded)
    assert rows == [[1, 1, 1 / 3], [2, 2, 2 / 3]]
    lowest = Summary(fn="median", by=["country"], descending=False, limit=1)
    assert shop.rows("sales", dimensions=["country", "order"], summary=lowest) == [["Italy", 55]]


def test_a_limit_by_share_rounds_up(shop):
    assert shop.rows("sales", dimensions=["order"], limit_share=0.2) == [["A", 120], ["B", 60]]


def test_a_tie_at_the_cut_is_pointed_out(shop):
    assert "ties" in shop.say("orders", dimensions=["customer"], limit=1).text
    assert "ties" not in shop.say("orders", dimensions=["customer"], limit=2).text


class TestLongLists:
    @pytest.fixture
    def shop(self, monkeypatch):
        for module in (execute, listing, query, tables):
            monkeypatch.setattr(module, "MAX_ROWS", 50)
        rows = [{"date": "2024-03-01", "product": f"Item {n}", "sales": n} for n in range(1, 81)]
        return Shop().add("orders.csv", rows)

    def test_a_cut_list_says_so_and_its_count_and_total_cover_everything(self, shop):
        answer = shop.say("sales", dimensions=["product"])
        assert (len(answer.tables[0].rows), answer.tables[0].total_rows) == (50, 80)
        assert "came to $3,240.00" in answer.text
        assert "The table holds the first 50 of 80 rows" in answer.text
        assert shop.rows("sales", dimensions=["product"], summary=Summary(fn="count")) == [[80]]

    def test_no_row_is_called_the_highest_when_a_higher_one_may_be_cut_off(self, shop):
        by_name = Order(by="product", descending=False)
        assert "highest" not in shop.say("sales", dimensions=["product"], order=by_name).text

    def test_a_filter_finds_any_member_however_small(self, shop):
        assert shop.rows("sales", filters=[only("product", "item 1")]) == [[1]]
        many = only("product", *(f"Item {n}" for n in range(1, 31)))
        assert shop.rows("sales", filters=[many]) == [[465]]


def test_what_was_learnt_of_the_data_does_not_outlive_a_load():
    shop = Shop().add("march.csv", [{"date": "2024-03-01", "product": "Mug", "sales": 1}])
    assert shop.run("sales", filters=[only("product", "Vase")]).status == "no_data"
    shop.add("april.csv", [{"date": "2024-04-01", "product": "Vase", "sales": 7}])
    assert shop.rows("sales", filters=[only("product", "Vase")]) == [[7]]


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ({"metrics": ["salez"]}, "Did you mean sales"),
        ({"metrics": ["aov"], "dimensions": ["product"], "transforms": ["share"]}, "has no share"),
        ({"metrics": ["sales"], "dimensions": ["hour"]}, "no times"),
        ({"metrics": ["sales"], "dimensions": ["brand"]}, "no brand column"),
        ({"metrics": ["sales"], "transforms": ["running_total"]}, "needs a grain"),
        ({"metrics": ["sales"], "compare": MARCH}, "needs a period"),
    ],
)
def test_an_unsound_plan_is_explained(shop, plan, reason):
    assert reason in " ".join(problems(Plan(**plan), shop.catalogue))


def test_lines_give_an_analysis_the_plans_own_rows(shop):
    plan = Plan(analysis="why", period=FEBRUARY, filters=[only("product", "Mug", "Lamp")])
    found = lines(plan, shop, TODAY, ["customer"], ["sales", "units"])
    sql = "SELECT customer_key, sum(sales), sum(units) FROM lines WHERE sales > $floor GROUP BY 1"
    assert sorted(found.run(sql, {"floor": 5}).fetchall()) == [("1", 10, 2), ("3", 50, 1)]
    assert found.days["sales"] == ((FEBRUARY.start, FEBRUARY.end),)
    with pytest.raises(Declined, match="no data on sales"):
        lines(Plan(period=period("2020-01-01")), shop, TODAY)


def test_an_everyday_answer_is_one_statement(shop):
    assert len(shop.run("sales", "orders", dimensions=["product"], limit=2).sql) == 1


def test_the_executor_and_presenter_import_no_heavy_library():
    script = (
        "import sys, insight_agents.executor.execute, insight_agents.generator.presenter;"
        "sys.exit(' '.join({'pandas', 'numpy', 'duckdb'} & set(sys.modules)) or None)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
