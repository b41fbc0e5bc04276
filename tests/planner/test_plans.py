from datetime import date
from pathlib import Path

import pytest

from tests.planner.shop import ask, said

SHOWN = [{"country": "Germany"}, {"country": "France"}]
LINES = Path(__file__).with_name("plans.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split("  =>  ") for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize(("turns", "plans"), CASES, ids=[turns for turns, _ in CASES])
def test_a_question_gets_this_plan(turns, plans):
    shown = SHOWN if "countr" in turns else []
    assert said(ask(*turns.split(" >> "), shown=shown)) == plans


def test_last_month_on_the_30th_of_march_is_all_of_february():
    assert said(ask("sales last month", today=date(2025, 3, 30))) == "sales 250201-250228"


def test_that_month_is_the_one_that_was_shown():
    turns = ("best month of 2024", "top 3 products that month")
    plans = said(ask(*turns, shown=[{"period": "2024-07-01"}]))
    assert plans == "sales by product 240701-240731 desc sales limit 3"


def test_those_are_all_the_rows_of_a_list_too_long_to_remember():
    shown = [{"customer": f"Customer {n}"} for n in range(25)]
    planning = ask("top 50 customers", "how many orders did they place?", shown=shown)
    assert [rule.plan.limit for rule in planning.plans[0].filters] == [50]
