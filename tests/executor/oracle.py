"""The metrics' definitions again, in plain pandas, sharing no code with the executor."""

import math

import pandas as pd

from tests.executor.shops import FIRST, LAST, order_lines

_FREQUENCIES = {"day": "D", "week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}


def ratio(top, bottom):
    return top / bottom if bottom else None


def metric(name, lines, since=FIRST):
    sold = lines[lines.sales.notna()]
    match name:
        case "sales" | "units" | "refunds":
            return round(lines[name].sum(), 6)
        case "profit":
            return round(lines.own_profit.sum(), 6)
        case "net_sales":
            return round(lines.sales.sum() - lines.refunds.sum(), 6)
        case "orders":
            return sold.order.nunique()
        case "customers":
            return sold.customer_key.nunique()
        case "count:product":
            return sold["product"].nunique()
        case "repeat_customers":
            return int((sold.groupby("customer_key").order.nunique() >= 2).sum())
        case "new_customers":
            everything = order_lines().dropna(subset="sales")
            firsts = everything.groupby("customer_key").date.min()
            return int((firsts[sold.customer_key.dropna().unique()] >= pd.Timestamp(since)).sum())
        case "aov":
            return ratio(sold.sales.sum(), sold.order.nunique())
        case "margin":
            return ratio(sold.own_profit.sum(), sold.sales.sum())
        case "refund_rate":
            return ratio(lines.refunded_units.sum(), lines.units.sum())
        case "avg:discount":
            return ratio(sold.discount.sum(), len(sold))
        case "median:sales":
            return sold.sales.median() if len(sold) else None
    raise KeyError(name)


def bucket(dates, grain):
    return dates.dt.to_period(_FREQUENCIES[grain]).dt.start_time.dt.strftime("%Y-%m-%d")


def with_fields(lines, grain=None):
    lines = lines.assign(weekday=lines.date.dt.day_name())
    return lines.assign(period=bucket(lines.date, grain)) if grain else lines


def selected(period, filters=(), grain=None):
    lines = with_fields(order_lines(), grain)
    if period:
        lines = lines[lines.date.between(str(period.start), str(period.end))]
    for item in filters:
        if item.kind == "contains":
            hit = lines[item.dimension].str.lower().str.contains(item.text.lower(), na=False)
        else:
            hit = lines[item.dimension].isin(item.members)
        lines = lines[hit != item.exclude]
    return lines


def calendar(period, filters=(), grain=None):
    """The covered days that the weekday filters leave."""
    start, end = (max(period.start, FIRST), min(period.end, LAST)) if period else (FIRST, LAST)
    days = with_fields(pd.DataFrame({"date": pd.date_range(start, end)}), grain)
    for item in filters:
        if item.dimension == "weekday":
            days = days[days.weekday.isin(item.members) != item.exclude]
    return days


def active(lines, metrics):
    """The lines that any of these metrics is made from."""
    both = {"net_sales", "refund_rate"} & set(metrics)
    wanted = lines.sales.notna() if set(metrics) - {"refunds"} else lines.refunds.notna()
    return lines if both or ("refunds" in metrics and len(metrics) > 1) else lines[wanted]


def groups(lines, names):
    """Each group's lines, by its key. Customers are told apart by id."""
    keys = ["customer_key" if name == "customer" else name for name in names]
    return dict(iter(lines.groupby(keys))) if keys else {(): lines}


def close(got, expected):
    if expected is None or got is None or (isinstance(got, float) and math.isnan(got)):
        return expected is None and (got is None or math.isnan(got))
    return math.isclose(got, expected, rel_tol=1e-9, abs_tol=1e-6)
