from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight_agents.augmenter import calendar
from insight_agents.augmenter.periods import is_all_time, resolve, resolve_pair
from insight_agents.errors import InvalidInput

TODAY = date(2024, 9, 24)  # a Tuesday

SPELLINGS = """
today | 2024-09-24
yesterday's | 2024-09-23
the day before yesterday | 2024-09-22
last wk | 2024-09-16 to 2024-09-22
this week | 2024-09-23 to 2024-09-24
last month's | 2024-08-01 to 2024-08-31
in the month of August | 2024-08-01 to 2024-08-31
last quarter | 2024-04-01 to 2024-06-30
last year | 2023-01-01 to 2023-12-31
MTD | 2024-09-01 to 2024-09-24
quarter-to-date | 2024-07-01 to 2024-09-24
year to date | 2024-01-01 to 2024-09-24
so far this year | 2024-01-01 to 2024-09-24
2024 so far | 2024-01-01 to 2024-09-24
YTD last year | 2023-01-01 to 2023-09-24
the 7 last days | 2024-09-17 to 2024-09-23
over the past 7 days | 2024-09-17 to 2024-09-23
last thirty days | 2024-08-25 to 2024-09-23
the quarter ended 30 June 2024 | 2024-04-01 to 2024-06-30
L30D | 2024-08-25 to 2024-09-23
the last couple of weeks | 2024-09-09 to 2024-09-22
last 3 months | 2024-06-01 to 2024-08-31
TTM | 2023-09-01 to 2024-08-31
two months ago | 2024-07-01 to 2024-07-31
the week before last | 2024-09-09 to 2024-09-15
October | 2023-10-01 to 2023-10-31
septmber | 2024-09-01 to 2024-09-30
last September | 2023-09-01 to 2023-09-30
last March | 2024-03-01 to 2024-03-31
March last year | 2023-03-01 to 2023-03-31
March of 2022 | 2022-03-01 to 2022-03-31
Mar '22 | 2022-03-01 to 2022-03-31
2022-11 | 2022-11-01 to 2022-11-30
11/2022 | 2022-11-01 to 2022-11-30
the year 2022 | 2022-01-01 to 2022-12-31
FY23 | 2023-01-01 to 2023-12-31
Q4 | 2023-10-01 to 2023-12-31
third quarter of 2022 | 2022-07-01 to 2022-09-30
3Q22 | 2022-07-01 to 2022-09-30
2022-Q3 | 2022-07-01 to 2022-09-30
last year's Q1 | 2023-01-01 to 2023-03-31
the last quarter of 2021 | 2021-10-01 to 2021-12-31
H1 | 2024-01-01 to 2024-06-30
the second half of last year | 2023-07-01 to 2023-12-31
first half of March | 2024-03-01 to 2024-03-15
first week of March | 2024-03-01 to 2024-03-07
the first three months of 2023 | 2023-01-01 to 2023-03-31
last 10 days of February | 2024-02-20 to 2024-02-29
March 8, 2023 | 2023-03-08
the 8th of March | 2024-03-08
2023-03-08 | 2023-03-08
25/12/2023 | 2023-12-25
12/25/23 | 2023-12-25
the 25th | 2024-08-25
last Tuesday | 2024-09-17
last weekend | 2024-09-21 to 2024-09-22
week 12 | 2024-03-18 to 2024-03-24
the week of 5 March | 2024-03-04 to 2024-03-10
week ending 9 March | 2024-03-03 to 2024-03-09
1-9 Dec | 2023-12-01 to 2023-12-09
Dec 1st-9th 2022 | 2022-12-01 to 2022-12-09
1–9 December 2011 | 2011-12-01 to 2011-12-09
from 11 March until 9 April 2023 | 2023-03-11 to 2023-04-09
from March 2 to March 8, 2022 | 2022-03-02 to 2022-03-08
between November and February | 2023-11-01 to 2024-02-29
Nov-Feb 2023 | 2022-11-01 to 2023-02-28
January through September 2011 | 2011-01-01 to 2011-09-30
2023-01-05..2023-02-01 | 2023-01-05 to 2023-02-01
2023-01-05 to 2023-02-01 | 2023-01-05 to 2023-02-01
2021 and 2022 | 2021-01-01 to 2022-12-31
2020-2022 | 2020-01-01 to 2022-12-31
since july 15 | 2024-07-15 to 2024-09-24
since the start of the year | 2024-01-01 to 2024-09-24
from March onwards | 2024-03-01 to 2024-09-24
from March to today | 2024-03-01 to 2024-09-24
after June | 2024-07-01 to 2024-09-24
before 2023 | up to 2022-12-31
12 months ending June 2024 | 2023-07-01 to 2024-06-30
Black Friday | 2023-11-24
Black Friday 2019 | 2019-11-29
cyber monday 2019 | 2019-12-02
black friday week | 2023-11-20 to 2023-11-26
Christmas Day | 2023-12-25
Easter | 2024-03-31
last summer | 2024-06-01 to 2024-08-31
next month | 2024-10-01 to 2024-10-31
next 30 days | 2024-09-25 to 2024-10-24
"""

ANCHORED = """
last week | the week before | 2024-09-09 to 2024-09-15
last week | same week last year | 2023-09-18 to 2023-09-24
last week | YoY | 2023-09-16 to 2023-09-22
July | the year before | 2023-07-01 to 2023-07-31
July | the previous month | 2024-06-01 to 2024-06-30
July | month over month | 2024-06-01 to 2024-06-30
July | the same month in 2021 | 2021-07-01 to 2021-07-31
last 30 days | the 30 days before that | 2024-07-26 to 2024-08-24
last 30 days | previous period | 2024-07-26 to 2024-08-24
yesterday | the day before | 2024-09-22
this year | same period last year | 2023-01-01 to 2023-09-24
March 2021 | April | 2021-04-01 to 2021-04-30
March 2021 | that year | 2021-01-01 to 2021-12-31
March 2021 | last month | 2024-08-01 to 2024-08-31
"""


def cases(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("words", "dates"), cases(SPELLINGS))
def test_a_period_means_these_dates(words, dates):
    assert calendar.dates(resolve(words, TODAY)) == dates


@pytest.mark.parametrize(("first", "words", "dates"), cases(ANCHORED))
def test_a_period_may_lean_on_the_one_before(first, words, dates):
    assert calendar.dates(resolve(words, TODAY, anchor=resolve(first, TODAY))) == dates


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("June", "July 2022", ["June 2022", "July 2022"]),
        ("Q1 2022", "Q2", ["Q1 2022", "Q2 2022"]),
        ("August", "last year", ["August 2024", "August 2023"]),
        ("August", "August 2023", ["August 2024", "August 2023"]),
        ("August", "July last year", ["August 2024", "July 2023"]),
        ("November 2022", "2021", ["November 2022", "November 2021"]),
        ("2023", "2021", ["2023", "2021"]),
    ],
)
def test_compared_periods_share_what_one_leaves_out(first, second, names):
    assert [calendar.name(p) for p in resolve_pair(first, second, TODAY)] == names


@pytest.mark.parametrize(
    "words", ["", "the", "mugs", "March mugs", "2019 and 2022", "last", "5", "mouth", "day"]
)
def test_other_words_are_not_a_period(words):
    assert resolve(words, TODAY) is None


@pytest.mark.parametrize("words", ["31 April", "29 Feb 2023", "03/04/2024", "2024 to 2022"])
def test_an_impossible_or_ambiguous_date_is_refused(words):
    with pytest.raises(InvalidInput):
        resolve(words, TODAY)


@pytest.mark.parametrize(
    ("today", "words", "dates"),
    [
        ("2023-03-30", "last month", "2023-02-01 to 2023-02-28"),
        ("2024-03-31", "last month", "2024-02-01 to 2024-02-29"),
        ("2025-01-01", "last month", "2024-12-01 to 2024-12-31"),
        ("2025-01-01", "ytd", "2025-01-01"),
        ("2025-01-01", "last week", "2024-12-23 to 2024-12-29"),
        ("2026-01-01", "29 February", "2024-02-29"),
    ],
)
def test_month_ends_leap_days_and_new_year(today, words, dates):
    assert calendar.dates(resolve(words, date.fromisoformat(today))) == dates


def test_a_whole_february_is_compared_with_a_whole_february():
    assert calendar.year_earlier(resolve("Feb 2025", TODAY)).end == date(2024, 2, 29)
    assert calendar.year_earlier(resolve("29 Feb 2024", TODAY)).start == date(2023, 2, 28)


def test_an_unfinished_month_meets_the_same_part_of_the_other():
    now, before = calendar.align(resolve("Sept", TODAY), resolve("Aug", TODAY), date(2024, 9, 20))
    assert (now.end, before.end) == (date(2024, 9, 20), date(2024, 8, 20))


def test_weeks_follow_the_shops_first_day():
    assert calendar.dates(resolve("last week", TODAY, 6)) == "2024-09-15 to 2024-09-21"


def test_today_follows_daylight_saving_in_the_shops_zone():
    zone = "America/Los_Angeles"
    assert calendar.today_in(zone, datetime(2024, 3, 10, 7, 30, tzinfo=UTC)) == date(2024, 3, 9)
    assert calendar.today_in(zone, datetime(2024, 3, 11, 7, 30, tzinfo=UTC)) == date(2024, 3, 11)


def test_all_time_has_many_names():
    assert all(map(is_all_time, ["of all time", "all-time", "ever", "since we started", "to date"]))
    assert not is_all_time("since March")


days = st.dates(date(1990, 1, 1), date(2090, 1, 1))
grains = st.sampled_from(["day", "week", "month", "quarter", "year"])


@given(days, grains, st.integers(1, 30), st.integers(0, 6))
def test_the_last_units_end_where_this_one_starts_and_follow_their_previous(today, grain, n, first):
    last = resolve(f"last {n} {grain}s", today, first)
    assert last.end + timedelta(1) == resolve(f"this {grain}", today, first).start
    assert calendar.previous(last).end + timedelta(1) == last.start
    assert calendar.previous(last).start == resolve(f"last {2 * n} {grain}s", today, first).start


@given(days, st.integers(0, 800))
def test_a_periods_name_and_dates_read_back_as_that_period(start, length):
    end = start + timedelta(length)
    period = resolve(f"{start} to {end}", TODAY)
    assert (period.start, period.end) == (start, end)
    assert calendar.dates(resolve(calendar.name(period), TODAY)) == calendar.dates(period)


WORDS = "last this next 0 3 31 9999 1st 31st week months year feb Q2 2023 to and since the same of "
WORDS += "before half - 1/2 13/13 ago ending start end black friday ytd so far"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=6), st.booleans())
def test_any_words_give_a_period_nothing_or_a_plain_refusal(words, anchored):
    anchor = resolve("March 2021", TODAY) if anchored else None
    try:
        period = resolve(" ".join(words), TODAY, anchor=anchor)
    except InvalidInput as error:
        assert str(error).endswith(".")
    else:
        assert period is None or period.start <= period.end
