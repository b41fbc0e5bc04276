"""A figure that a model types into SQL or code has not been computed.

A literal may steer freely: in a filter, a comparison, a limit or a slice. One that can flow into
a result must be a round constant, such as 100 or 7, or come from the seller's question.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from insight_agents.llm.calls import Mistake, numbers_in

SMALL = 31
"""Ranks, days and small counts equal a typed number too often for that to mean anything."""
CONSTANTS = {365, 365.25, 366, 168, 1440, 86400, 30.44, 1.96, 1.645, 1.4826, 0.025, 0.975}


def is_year(value: float) -> bool:
    return 1990 <= value <= 2100 and value == int(value)


def typed(value: object) -> Mistake:
    return Mistake(
        f"{value} is typed in, so it does not count as computed. "
        "Work it out from the data or an earlier result. Write a label as text, a flag as CASE."
    )


def require_round(values: Iterable[float], question: str) -> None:
    asked = numbers_in(question)
    for value in map(abs, values):
        is_round = float(f"{value:.2g}") == value or value in CONSTANTS or is_year(value)
        if not (is_round or value in asked or round(value * 100, 9) in asked):
            raise typed(f"{value:.12g}")


def require_plain(label: str, question: str, source: str) -> None:
    """A title or a typed label may hold dates and the bounds of a band, but no other figure."""
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", " ", source)
    bounds = numbers_in(f"{question} {unquoted}")
    for value in numbers_in(label):
        is_small = value <= SMALL and value == int(value)
        near = {value, value / 100, value + 1, value - 1, (value - 1) / 100, value * 1000}
        if not (is_small or is_year(value) or near & bounds):
            raise typed(f"The {value:.12g} in {label!r}")


def filling(rows: Sequence[Sequence[Any]], numbers: set[float]) -> set[float]:
    """The numbers that a column of the result holds and nothing else."""
    columns = ([c for c in column if c is not None] for column in zip(*rows, strict=True))
    among = list(numbers)  # a cell may be a list, which no set can look up
    return {float(c) for column in columns if all(c in among for c in column) for c in column}
