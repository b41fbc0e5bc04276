"""One row for each known customer, read in a single pass over the order lines."""

import numpy as np
import pandas as pd

from insight_agents.domain.plan import Grain, Period
from insight_agents.executor import spans
from insight_agents.executor.sql import literal, on_days, quoted
from insight_agents.insights.stats.arrays import Ints, Mask
from insight_agents.insights.study import Study

REACH = 62
"""How many of the latest months or quarters a customer's activity is kept for, one bit each."""
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def buyers(study: Study, until: Period, grain: Grain, **periods: Period) -> pd.DataFrame:
    """Each one's `first` and `last` day, `active` bits, and sales in each named period.

    `first` is their first order of all, whatever the filters, as it is for the metric.
    """
    key = quoted(f"{study.customer}_key")
    known = f"FROM lines WHERE {key} IS NOT NULL GROUP BY {key}"
    ago = f"least(date_diff('{grain}', date, {literal(until.end)}), {REACH})"
    spent = "".join(
        f", sum(sales) FILTER ({on_days(spans.of(period))})::DOUBLE AS {name}"
        for name, period in periods.items()
    )
    rows = study.lines(until, [study.customer]).run(
        f"SELECT hash({key}) AS id, min(date) AS first, max(date) AS last, "
        f"bit_or(1::BIGINT << {ago}) AS active{spent} {known}"
    )
    found = rows.df().set_index("id")
    if study.is_filtered:
        read = study.whole_shop().lines(until, [study.customer])
        firsts = read.run(f"SELECT hash({key}) AS id, min(date) AS first {known}").df()
        found["first"] = firsts.set_index("id")["first"]
    return found


def joined(rows: pd.DataFrame, until: Period, grain: Grain) -> Ints:
    """How many buckets before the last one each customer first ordered."""
    first, size = pd.DatetimeIndex(rows["first"]), _MONTHS[grain]
    months = np.asarray(first.year * 12 + first.month - 1, np.int64)
    return (until.end.year * 12 + until.end.month - 1) // size - months // size


def bought(rows: pd.DataFrame, ago: int | Ints) -> Mask:
    """Whether each customer ordered this many buckets before the last one."""
    return np.asarray((np.asarray(rows["active"], np.int64) >> ago) & 1 == 1)
