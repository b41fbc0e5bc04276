"""What the vocabulary's meanings are in one shop: as a metric, and as a number on each line."""

from insight_agents.domain.catalogue import MEASURES, Catalogue
from insight_agents.domain.metrics import METRICS
from insight_agents.planner.local.spans import Span

LAG = "days_taken"
"""The name of the derived column for days between two dates."""
PER_ORDER = {"order_value": "sales", "aov": "sales", "basket_size": "units"}
"""Meanings that are a total for each order."""

_SHOWN_AS = {
    "price": "asp",
    "order_value": "aov",
    "basket_size": "units/orders",
    "discount_rate": "discounts/sales",
    "loss": "profit",
    "no_stock": "stock",
    "overview": "sales",
}
_COUNT_OF = {
    "order": "orders",
    "customer": "customers",
    "customer_id": "customers",
    "line": "order_items",
    "day": "count:date",
}


def metric_of(span: Span, catalogue: Catalogue) -> str:
    """The metric that a span stands for when it is shown, ranked by or tested on groups."""
    stored = line_column(span.meaning, catalogue)
    if span.statistic and stored and (span.statistic, stored) != ("avg", "unit_price"):
        return f"{span.statistic}:{stored}"
    return _SHOWN_AS.get(span.meaning, span.meaning)


def line_column(meaning: str, catalogue: Catalogue) -> str | None:
    """The number on each line that this meaning is made from, if there is just one."""
    if meaning in ("price", "asp"):
        return "unit_price"
    is_stored = meaning in (*MEASURES, LAG, "hour") or catalogue.column(meaning)
    is_own_profit = meaning == "profit" and "own_profit" in catalogue.measures
    return meaning if is_stored or is_own_profit else None


def is_per_line(meaning: str, catalogue: Catalogue) -> bool:
    """Whether it describes a line, as a price does, and is not added up."""
    own = catalogue.column(meaning)
    return meaning in ("price", LAG, "hour") or bool(own and own.aggregate == "avg")


def is_rate(metric: str, catalogue: Catalogue) -> bool:
    name = metric.rpartition(":")[2]
    known = METRICS.get(name) or catalogue.column(name)
    return known.unit == "rate" if known else metric.endswith("/sales")


def is_total(metric: str, catalogue: Catalogue) -> bool:
    if metric in METRICS:
        return "/" not in METRICS[metric].formula and metric != "days_of_cover"
    own = catalogue.column(metric)
    return own.aggregate == "sum" if own else metric.startswith("count:") and "/" not in metric


def is_bad(metric: str) -> bool:
    """Whether less of it is better."""
    return metric.endswith(LAG) or (metric in METRICS and METRICS[metric].good == "down")


def count_of(dimension: str) -> str:
    return _COUNT_OF.get(dimension, f"count:{dimension}")


def ratio(top: str, bottom: str) -> str:
    named = (metric.name for metric in METRICS.values() if metric.formula == f"{top} / {bottom}")
    return next(named, f"{top}/{bottom}")


def discount_column(catalogue: Catalogue) -> str | None:
    return next((c.name for c in catalogue.columns if "disc" in c.name and c.unit != "date"), None)
