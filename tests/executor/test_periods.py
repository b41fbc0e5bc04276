"""What is loaded decides what a period can say."""

from datetime import date

import pytest

from tests.executor.shops import FEBRUARY, JANUARY, MARCH, Shop, fact, only, period


def daily(start, end, sales=10, **more):
    days = range(date.fromisoformat(start).toordinal(), date.fromisoformat(end).toordinal() + 1)
    return [{"date": date.fromordinal(day), "sales": sales, **more} for day in days]


@pytest.fixture(scope="module")
def steady():
    """Ten a day from the start of 2023 to the day before today."""
    return Shop().add("orders.csv", daily("2023-01-01", "2024-04-09"))


@pytest.fixture(scope="module")
def gappy():
    rows = daily("2024-01-01", "2024-01-31") + daily("2024-03-01", "2024-03-30")
    return Shop().add("orders.csv", rows, covered=[JANUARY, MARCH])


def test_both_ends_of_a_period_count_and_nothing_beyond(steady):
    assert steady.rows("sales", period=period("2024-02-28", "2024-03-01")) == [[30]]


def test_the_stated_dates_are_the_queried_ones(steady):
    answer = steady.say("sales", period=FEBRUARY)
    assert "2024-02-01 to 2024-02-29" in answer.interpretation
    assert "BETWEEN DATE '2024-02-01' AND DATE '2024-02-29'" in answer.sql[0]


def test_a_period_beyond_the_data_is_no_data_with_the_loaded_dates(steady):
    result = steady.run("sales", period=period("2021-01-01", "2021-12-31"))
    assert (result.status, result.tables) == ("no_data", [])
    assert "1 January 2023 to 9 April 2024" in result.text


def test_a_baseline_beyond_the_data_is_not_a_rise_from_zero(steady):
    january = period("2023-01-01", "2023-01-31", "month")
    assert steady.run("sales", period=january, transforms=["growth"]).status == "no_data"


def test_a_period_reached_in_part_is_answered_and_says_so(steady):
    result = steady.run("sales", period=period("2024-04-01", "2024-04-30", "month"))
    assert result.tables[0].rows == [[90]]
    assert result.notes == ["The data ends on 9 April 2024, so April 2024 is covered only in part."]


@pytest.mark.parametrize("swapped", [False, True])
def test_an_unfinished_month_meets_the_same_part_of_the_other(steady, swapped):
    april = period("2024-04-01", "2024-04-10", "month")
    first, second = (MARCH, april) if swapped else (april, MARCH)
    answer = steady.say("sales", period=first, compare=second)
    assert answer.tables[0].rows == [[90, 90, 0, 0]]
    assert "2024-03-01 to 2024-03-09" in answer.interpretation


def test_a_finished_month_whose_last_day_was_quiet_is_compared_whole():
    shop = Shop().add("orders.csv", daily("2024-01-01", "2024-03-30"))
    assert shop.rows("sales", period=MARCH, compare=JANUARY)[0][:2] == [300, 310]


def test_growth_reads_the_bucket_before_the_period_and_cuts_an_unfinished_one(steady):
    spring = period("2024-03-01", "2024-04-10")
    rows = steady.rows("sales", period=spring, grain="month", transforms=["growth"])
    assert [row[:4] for row in rows] == [["2024-03-01", 310, 290, 20], ["2024-04-01", 90, 90, 0]]


def test_days_meet_the_same_dates_a_year_earlier_across_a_leap_day():
    rows = [{"date": "2023-02-28", "sales": 1}, {"date": "2023-03-01", "sales": 2}]
    shop = Shop().add("orders.csv", rows + daily("2024-02-28", "2024-03-01"))
    now, before = period("2024-02-28", "2024-03-01"), period("2023-02-28", "2023-03-01")
    found = shop.rows("sales", grain="day", period=now, compare=before)
    assert [row[2] for row in found] == [1, None, 2]


def test_a_gap_between_files_is_not_zero_sales(gappy):
    assert gappy.run("sales", period=FEBRUARY).status == "no_data"
    answer = gappy.say("sales", grain="month")
    assert answer.tables[0].rows == [["2024-01-01", 310], ["2024-03-01", 300]]
    assert "has a gap, 1 to 29 February 2024" in answer.text


def test_growth_after_a_gap_is_unknown(gappy):
    rows = gappy.rows("sales", grain="month", transforms=["growth"])
    assert [row[:3] for row in rows] == [["2024-01-01", 310, None], ["2024-03-01", 300, None]]


def test_a_covered_day_without_sales_is_zero(gappy):
    last = period("2024-03-30", "2024-03-31")
    assert gappy.rows("sales", grain="day", period=last) == [["2024-03-30", 10], ["2024-03-31", 0]]


def test_a_daily_average_leaves_gaps_out(gappy):
    assert gappy.rows("sales", transforms=["per_day"]) == [[610 / 62]]


def test_many_gaps_are_all_left_out():
    rows = daily("2024-01-01", "2024-03-31")
    shop = Shop().add("orders.csv", rows, covered=[period(row["date"]) for row in rows[::2]])
    assert shop.rows("sales") == [[460]]


def test_weeks_start_on_the_shops_own_day():
    shop = Shop(week_start=6).add("orders.csv", daily("2024-03-02", "2024-03-10"))
    result = shop.run("sales", grain="week")
    assert result.tables[0].rows == [["2024-02-25", 10], ["2024-03-03", 70], ["2024-03-10", 10]]
    assert result.partial == ["2024-02-25", "2024-03-10"]
    assert fact(result, "sales") == 90


def test_a_weekday_filter_leaves_no_zero_rows_for_other_days(steady):
    rows = steady.rows("sales", grain="day", period=MARCH, filters=[only("weekday", "Friday")])
    assert [row[0][-2:] for row in rows] == ["01", "08", "15", "22", "29"]


class TestWeeklyReport:
    @pytest.fixture
    def shop(self):
        weeks = [("2024-02-25", "2024-03-02"), ("2024-03-03", "2024-03-09")]
        rows = [{"date": start, "end_date": end, "sales": 70} for start, end in weeks]
        return Shop().add("Business Report", rows, grain="week")

    def test_whole_weeks_are_answered(self, shop):
        week = period("2024-03-03", "2024-03-09")
        assert shop.rows("sales", period=week, transforms=["per_day"]) == [[10]]
        assert shop.rows("sales", grain="week") == [["2024-02-25", 70], ["2024-03-03", 70]]

    @pytest.mark.parametrize(
        "plan",
        [
            {"period": period("2024-03-03")},
            {"period": MARCH},
            {"grain": "day"},
            {"grain": "month"},
            {"dimensions": ["weekday"]},
        ],
    )
    def test_anything_that_cuts_a_week_is_declined_with_the_reason(self, shop, plan):
        result = shop.run("sales", **plan)
        assert result.status == "no_data"
        assert "Business Report has one figure for each week" in result.text
