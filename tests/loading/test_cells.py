"""Numbers and dates, as people write them."""

from datetime import date
from decimal import Decimal

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight_agents.loading import dates, numbers
from insight_agents.shops import places

DB = duckdb.connect()


def read(cells, mark):
    sql = f"SELECT {numbers.to_number('cell', mark)} FROM unnest(?::VARCHAR[]) t(cell)"
    return [row[0] for row in DB.execute(sql, [cells]).fetchall()]


@given(st.decimals(-(10**9), 10**9, places=2))
def test_an_amount_reads_the_same_however_it_is_displayed(amount):
    plain, minus = f"{abs(amount):,.2f}", "-" * (amount < 0)
    ways = [f"{amount:.2f}", f"{minus}${plain}", f"AED {minus}{plain}", f"{plain}{minus}"]
    ways += [f"(£{plain})" if minus else f"£{plain}", minus.replace("-", "−") + plain]
    continental = [way.translate(str.maketrans(",.", ".,")) for way in ways]
    continental.append(minus + plain.replace(",", "\u202f").replace(".", ",") + " €")

    for cells, mark in ((ways, "."), (continental, ",")):
        assert set(read(cells, mark)) == {amount}
        assert {numbers.value(cell, mark) for cell in cells} == {float(amount)}


@pytest.mark.parametrize("cell", ["12,5", "about 3", "1.2.3", "#DIV/0!", "inf", "3-4", "$", "1,23"])
def test_what_is_not_a_number_is_not_guessed_at(cell):
    assert read([cell], ".") == [None]
    assert numbers.value(cell, ".") is None


def test_indian_grouping_and_wide_digits_are_read():
    assert read(["₹12,34,567.50", "１２３"], ".") == [Decimal("1234567.5"), 123]


@given(st.dates(date(1990, 1, 1), date(2060, 12, 31)))
def test_a_day_reads_the_same_however_it_is_written(day):
    patterns = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y", "%b-%d-%y", "%d-%b-%y"]
    written = [f"{day:{pattern}}" for pattern in [*patterns, "%A, %B %d, %Y", "%d.%m.%Y"]]
    written += [f"{day.year}年{day.month}月{day.day}日", str((day - date(1899, 12, 30)).days)]

    assert {dates.read_day(text, "dmy") for text in written} == {day}
    assert dates.read_day(f"{day.month}/{day.day}/{day:%y}", "mdy") == day


@pytest.mark.parametrize(
    "text", ["3. März 2026", "3 mars 2026", "3 de marzo de 2026", "March 3rd 2026"]
)
def test_months_are_known_in_other_languages(text):
    assert dates.read_day(text, "mdy") == date(2026, 3, 3)


@pytest.mark.parametrize("text", ["31/02/2026", "Total", "12", "1.2.3", "Seller 3 of 2026"])
def test_what_is_not_a_day_is_not_guessed_at(text):
    assert dates.read_day(text, "dmy") is None


def test_a_code_means_the_state_of_its_country():
    assert places.find("state", "wa") == "Washington"
    assert places.find("state", "WA", "AU") == "Western Australia"
    assert places.find("state", "MI", "Italy") is None
    assert places.canonical("country", "CA") == "Canada"
    assert {"GB", "UK"} <= set(places.aliases("country", "United Kingdom"))
