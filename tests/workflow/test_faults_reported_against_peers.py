from datetime import date, timedelta

import pytest

from insight_local.app import local_service
from tests.workflow import orders
from tests.workflow.orders import LINES, TODAY, Line, sales, talk

YESTERDAY = TODAY - timedelta(1)


@pytest.fixture
def service(deps, tmp_path):
    orders.load(deps, tmp_path)
    return local_service(deps)


def figure(answer):
    [row] = answer.tables[0].rows
    return row[-1]


def test_last_month_on_30_march_is_february(service):
    [answer] = talk(service, "Sales last month", today=date(2025, 3, 30))

    assert figure(answer) == sales("2025-02")


def test_the_stated_range_is_the_queried_one(service):
    [answer] = talk(service, "Sales in the last 7 days")

    assert "2025-04-03 to 2025-04-09" in answer.interpretation
    assert figure(answer) == sum(sales(f"2025-04-0{day}") for day in range(3, 10))


@pytest.mark.parametrize("period", ["during Ramadan", "on 31 February", "in the rainy season"])
def test_a_period_that_is_not_understood_is_never_dropped(service, period):
    [answer] = talk(service, f"Sales {period}")

    assert answer.status in ("unsupported", "clarify", "no_data")


@pytest.fixture
def crowded(service, tmp_path):
    many = [Line(f"X{n}", YESTERDAY, f"Button {n}", "Spain", 1, 9) for n in range(3000)]
    least = Line("Y", YESTERDAY, "Zinc Thimble", "Spain", 1, 2)
    orders.load(service.deps, tmp_path, [*many, least], "more.csv")
    return service


def test_a_filter_can_name_the_least_of_thousands_of_members(crowded):
    assert figure(talk(crowded, "Sales of zinc thimble")[0]) == 2


def test_a_count_is_not_taken_from_a_cut_off_list(crowded):
    listed, counted = talk(crowded, "Sales by product", "How many different products did I sell?")

    assert len(listed.tables[0].rows) < listed.tables[0].total_rows == figure(counted) == 3006


def test_january_then_february_is_not_both(service):
    *_, january, february = talk(service, "Sales last month", "January?", "February?")

    assert (figure(january), figure(february)) == (sales("2025-01"), sales("2025-02"))


def test_the_twentieth_turn_runs_a_query_of_its_own(service):
    days = [date(2025, 3, day) for day in range(1, 21)]
    turns = ["Sales on 1 March", *(f"and on {day.day} March?" for day in days[1:])]

    answers = talk(service, *turns)

    assert [figure(answer) for answer in answers] == [sales(str(day)) for day in days]
    assert answers[-1].trace.sql


def test_order_value_is_not_inflated_by_orders_with_several_lines(service):
    [answer] = talk(service, "What is my average order value?")

    assert figure(answer) == pytest.approx(sales() / len({line.order for line in LINES}))


def test_no_answer_outlives_a_load(service, tmp_path):
    before = figure(talk(service, "Total sales")[0])
    orders.load(service.deps, tmp_path, [Line("Z", TODAY, "Tin Mug", "Spain", 1, 6)], "more.csv")

    assert figure(talk(service, "Total sales")[0]) == before + 6


def test_no_answer_outlives_midnight(service):
    for today in (YESTERDAY, TODAY):
        [answer] = talk(service, "Sales yesterday", today=today)

        assert figure(answer) == sales(str(today - timedelta(1)))
