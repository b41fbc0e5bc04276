from datetime import date

import numpy as np
import pandas as pd
import pytest

from insight_agents.domain.plan import Period
from tests.insights.shops import Shop, flat, month, orders, rows, thinned


def daily(start, end, level):
    """One line a day, worth `level(days)` with a little noise."""
    days = pd.date_range(start, end)
    noise = np.random.default_rng(4).lognormal(0, 0.04, len(days))
    return pd.DataFrame({"date": days, "product": "Mug", "sales": (level(days) * noise).round(2)})


def test_the_scorecard_holds_the_month_before_and_the_year_before(home):
    table = pd.concat([flat("2024-05-01", "2025-04-30", Mug=10), flat("2025-05-01", Mug=12)])
    result = Shop(home, orders=table.drop(columns="order_id")).ask("performance")
    assert rows(result, "money")[0] == {
        "metric": "Sales",
        "value": 3720,
        "previous": 3000,
        "previous_change": pytest.approx(0.24),
        "last_year": 3100,
        "last_year_change": pytest.approx(0.2),
    }
    assert result.text.startswith("Sales were $3,720 in May 2025, up 24% on April 2025 ($3,000)")
    assert {fact.when for fact in result.facts if fact.label == "Change in sales"} == {
        "May 2025 against April 2025",
        "May 2025 against May 2024",
    }


def test_a_period_that_is_not_loaded_is_no_data_and_not_zero(home):
    result = Shop(home, orders=flat()).ask("performance", period=month(1))
    assert result.status == "no_data"
    assert "1 March to 31 May 2025" in result.text


def test_currencies_are_not_added_together(home):
    table = pd.concat(
        [flat(Mug=1, Tray=1).assign(currency="EUR"), flat(Kettle=1).assign(currency="GBP")]
    )
    result = Shop(home, currency=None, orders=table.drop(columns="order_id")).ask("performance")
    assert "€775 in May 2025" in result.text and "GBP" in result.notes[-1]


def test_growth_is_a_trend_and_a_season_is_not(home):
    def season(days):
        return np.where(days.month >= 11, 2000.0, 1000.0)

    def growing(days):
        return season(days) * 1.3 ** (np.arange(len(days)) / 365)

    seasonal = Shop(home, "seasonal", orders=daily("2022-06-01", "2025-05-31", season))
    grown = Shop(home, "grown", orders=daily("2022-06-01", "2025-05-31", growing))
    assert "no steady rise or fall" in seasonal.ask("trend").text
    assert grown.ask("trend").text.startswith("Sales are rising")
    for shop in (seasonal, grown):
        months = sorted(rows(shop.ask("seasonality"), "by month"), key=lambda row: row["index"])
        assert {row["month_of_year"] for row in months[-2:]} == {"November", "December"}
        assert shop.ask("seasonality").text.startswith("Sales are seasonal")


def test_an_unfinished_week_does_not_end_a_trend_with_a_fall(home):
    result = Shop(home, orders=flat(end="2025-05-27")).ask("trend", today=date(2025, 5, 28))
    assert {row["sales"] for row in rows(result, "by week")} == {7 * 190}


def test_a_weekly_pattern_is_told_and_a_yearly_one_is_not_guessed(home):
    table = daily("2025-02-01", "2025-05-31", lambda d: np.where(d.day_of_week == 4, 900.0, 500))
    text = Shop(home, orders=table).ask("seasonality").text
    assert "highest on Friday" in text and "takes a full year" in text


def test_an_outage_and_a_rush_are_ranked_by_money(home):
    table = orders()
    rush = orders("2025-05-20", "2025-05-20", a_day=200, seed=5).assign(
        order_id=lambda t: t.order_id + 10**6
    )
    result = Shop(home, orders=pd.concat([table[table.date != "2025-05-07"], rush])).ask(
        "anomalies"
    )
    assert [row["period"] for row in rows(result, "unusual")] == ["2025-05-20", "2025-05-07"]


def test_a_product_that_stopped_selling_is_an_anomaly(home):
    table = orders()
    table = thinned(table, (table["product"] == "Teapot") & (table.date >= "2025-05-12"), 0)
    found = rows(Shop(home, orders=table).ask("anomalies"), "unusual")
    assert [(row["member"], row["period"], row["days"]) for row in found] == [
        ("Teapot", "2025-05-12", 20)
    ]


def test_a_steady_shop_has_no_anomaly_and_today_is_not_a_slump(home):
    table = orders(seed=3)
    table = thinned(table, table.date == "2025-05-31", 0.05)
    result = Shop(home, orders=table).ask("anomalies", today=date(2025, 5, 31), period=month(5))
    assert result.text.startswith("Nothing unusual")


def test_a_forecast_gives_a_range_and_its_weeks_add_up(home):
    result = Shop(home, orders=orders()).ask("forecast", period=month(6))
    (total,) = rows(result, "Expected")
    assert total["sales"] == pytest.approx(30 * 60 * 25.95, rel=0.05)
    assert total["low"] < total["sales"] < total["high"]
    assert sum(row["sales"] for row in rows(result, "By week")) == pytest.approx(total["sales"])
    assert "time of year" in result.notes[0]


def test_the_pace_is_what_is_in_plus_the_days_left(home):
    result = Shop(home, orders=flat(end="2025-05-10")).ask("pace", today=date(2025, 5, 11))
    assert rows(result, "Expected")[0]["sales"] == pytest.approx(31 * 190)
    assert "$1,900 so far" in result.text


def test_a_rate_is_forecast_as_a_ratio_of_totals(home):
    result = Shop(home, orders=flat(Kettle=1, Mug=3)).ask("forecast", metrics=["asp"])
    assert rows(result, "Expected")[0]["asp"] == pytest.approx(70 / 4)


def test_a_forecast_far_beyond_the_data_is_declined(home):
    period = Period(start=date(2030, 1, 1), end=date(2030, 1, 31))
    result = Shop(home, orders=flat()).ask("forecast", period=period)
    assert result.status == "no_data" and "too far" in result.text
