"""Statistics that sandboxed code may call. They run here, on numpy and pandas, with plain data."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from insight_agents.insights.stats import forecasting
from insight_agents.loop import limits

Row = dict[str, Any]
Numbers = list[float | None]

MAX_BINS = 200
MAX_STEPS = 366


def _series(values: Numbers) -> "pd.Series[float]":
    if not isinstance(values, list) or len(values) > limits.ROWS:
        raise ValueError(f"expected a list of up to {limits.ROWS} numbers")
    return pd.Series([np.nan if v is None else float(v) for v in values], dtype=float)


def _present(values: Numbers) -> "pd.Series[float]":
    if (series := _series(values).dropna()).empty:
        raise ValueError("there are no numbers")
    return series


def _pairs(xs: Numbers, ys: Numbers) -> pd.DataFrame:
    if len(xs) != len(ys):
        raise ValueError("xs and ys differ in length")
    pairs = pd.DataFrame({"x": _series(xs), "y": _series(ys)}).dropna()
    if len(pairs) < 3 or pairs.nunique().min() < 2:
        raise ValueError("it takes three or more pairs, and both must vary")
    return pairs


def correlation(xs: Numbers, ys: Numbers, method: str = "pearson") -> Row:
    if method not in ("pearson", "spearman"):
        raise ValueError("method is pearson or spearman")
    pairs = _pairs(xs, ys)
    pairs = pairs.rank() if method == "spearman" else pairs
    return {"r": float(pairs["x"].corr(pairs["y"])), "n": len(pairs)}


def regression(xs: Numbers, ys: Numbers) -> Row:
    pairs = _pairs(xs, ys)
    slope, intercept = np.polyfit(pairs["x"], pairs["y"], 1).tolist()
    fit = float(pairs["x"].corr(pairs["y"])) ** 2
    return {"slope": slope, "intercept": intercept, "r_squared": fit, "n": len(pairs)}


def distribution(xs: Numbers) -> Row:
    series = _present(xs)
    points = {"min": 0, "p10": 0.1, "p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9, "max": 1}
    quantiles = {name: float(series.quantile(point)) for name, point in points.items()}
    return {"n": len(series), "mean": float(series.mean()), "std": float(series.std()), **quantiles}


def histogram(xs: Numbers, bins: int = 10) -> list[Row]:
    if not 1 <= bins <= MAX_BINS:
        raise ValueError(f"bins is from 1 to {MAX_BINS}")
    counts, edges = (part.tolist() for part in np.histogram(_present(xs), bins))
    return [{"low": edges[i], "high": edges[i + 1], "count": n} for i, n in enumerate(counts)]


def outliers(table: list[Row], column: str) -> list[Row]:
    series = _series([row[column] for row in table])
    low, high = series.quantile(0.25), series.quantile(0.75)
    reach = 1.5 * (high - low)
    return [table[i] for i in series.index[(series < low - reach) | (series > high + reach)]]


def pivot(table: list[Row], index: str, columns: str, values: str, fn: str = "sum") -> list[Row]:
    if fn not in ("sum", "mean", "median", "min", "max", "count"):
        raise ValueError("fn is sum, mean, median, min, max or count")
    cells = _series([row[values] for row in table])
    down, across = ([str(row[name]) for row in table] for name in (index, columns))
    if len(set(across)) >= limits.COLUMNS:
        raise ValueError(f"that would make more than {limits.COLUMNS} columns")
    wide = cells.groupby([pd.Series(down), pd.Series(across)], sort=False).agg(fn).unstack()
    return [
        {index: name, **{str(k): None if pd.isna(v) else float(v) for k, v in row.items()}}
        for name, row in wide.iterrows()
    ]


def forecast(ys: Numbers, steps: int) -> list[Row]:
    history = _series(ys)
    if history.count() < forecasting.SHORTEST or not 1 <= steps <= MAX_STEPS:
        raise ValueError(f"it takes {forecasting.SHORTEST} days, and 1 to {MAX_STEPS} steps")
    ahead = forecasting.forecast(np.asarray(history, dtype=np.float64), steps)
    days = zip(ahead.daily.tolist(), ahead.low.tolist(), ahead.high.tolist(), strict=True)
    return [
        {"step": step, "value": value, "low": low, "high": high}
        for step, (value, low, high) in enumerate(days, 1)
    ]


FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (correlation, regression, distribution, histogram, outliers, pivot, forecast)
}
