from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight_agents.generator import format as fmt


@pytest.mark.parametrize(
    ("value", "kind", "unit", "shown"),
    [
        (1234.505, "money", "USD", "$1,234.51"),
        (-5, "money", "GBP", "-£5.00"),
        (35380, "money", "JPY", "¥35,380"),
        (12, "money", "AED", "AED 12.00"),
        (0.0041, "money", None, "0.0041"),
        (0.003811, "rate", "%", "0.38%"),
        (0.9996, "rate", "%", "99.96%"),
        (0.012, "points", "%", "1.2 points"),
        (1, "days", "days", "1 day"),
        (None, "count", None, "n/a"),
    ],
)
def test_figures_are_shown_in_their_unit(value, kind, unit, shown):
    assert fmt.show(value, kind, unit) == shown


@given(st.integers(-(10**13), 10**13))
def test_whole_cents_are_shown_exactly(cents):
    assert int(fmt.money(cents / 100).replace(",", "").replace(".", "")) == cents


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        ("2024-02-01", "2024-02-29", "in February 2024"),
        ("2024-02-01", "2024-02-28", "from 1 to 28 February 2024"),
        ("2024-04-01", "2024-06-30", "in Q2 2024"),
        ("2024-02-01", "2024-04-30", "from 1 February to 30 April 2024"),
        ("2023-12-30", "2024-01-02", "from 30 December 2023 to 2 January 2024"),
        ("2024-05-09", "2024-05-09", "on 9 May 2024"),
    ],
)
def test_a_period_has_a_name_only_when_it_is_whole(start, end, words):
    assert fmt.during(date.fromisoformat(start), date.fromisoformat(end)) == words
