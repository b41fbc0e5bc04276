"""Rounded quartiles from the shops that opted in. Answering reads only what `publish` wrote."""

import logging
from collections import defaultdict
from datetime import date

import numpy as np
from pydantic import ValidationError

from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.base import Model
from insight_agents.domain.plan import Period, Plan
from insight_agents.errors import InsightError, NotFound
from insight_agents.insights.study import Study, parts_of
from insight_agents.ports.objects import Objects
from insight_agents.shops.store import ShopStore
from insight_agents.shops.warehouse import open_warehouse

log = logging.getLogger(__name__)

KEY = "peers/quartiles.json"
FORMAT = 1
FEWEST_SHOPS = 20
RATES = ("conversion", "refund_rate", "margin", "acos", "tacos", "buy_box", "repeat_rate", "ctr")
"""None of them tells a shop's size or needs its currency."""
WINDOW = 90
FRESH = 45
_SMALLEST_BASE = 100


class Quartiles(Model):
    low: float
    median: float
    high: float
    shops: int
    """Rounded down to ten, so that one shop's joining does not show."""


class Peers(Model):
    format: int = FORMAT
    period: Period
    metrics: dict[str, Quartiles]


def publish(shops: ShopStore, objects: Objects, today: date) -> None:
    """Replaces the published figures. With too few shops for any metric, withdraws them."""
    period = Period(start=today - WINDOW * DAY, end=today - DAY)
    values: dict[str, list[float]] = defaultdict(list)
    for shop in shops.names():
        try:
            catalogue = shops.catalogue(shop)
            if catalogue.settings.share_benchmarks and not catalogue.demo:
                study = Study(Plan(), open_warehouse(shops, shop), today, objects, None)
                for ref, value in _rates(study.in_one_currency()[0], period).items():
                    values[ref].append(value)
        except InsightError:
            log.warning("A shop was left out of the benchmarks.", exc_info=True)
    metrics = {ref: _quartiles(v) for ref, v in values.items() if len(v) >= FEWEST_SHOPS}
    if metrics:
        published = Peers(period=period, metrics=metrics).model_dump_json()
        objects.put(KEY, published.encode(), "application/json")
    else:
        objects.delete(KEY)


def published(objects: Objects, today: date) -> Peers | None:
    """None when there are none, or they are stale or in another format."""
    try:
        peers = Peers.model_validate_json(objects.get(KEY))
    except (NotFound, ValidationError):
        return None
    return peers if peers.format == FORMAT and (today - peers.period.end).days <= FRESH else None


def _rates(study: Study, period: Period) -> dict[str, float]:
    bases = {ref: _base(study, ref) for ref in study.available(RATES, period)}
    totals = study.totals(list({*bases, *bases.values()}), period) if bases else {}
    return {
        ref: totals[ref]
        for ref, base in bases.items()
        if ref in totals and totals.get(base, 0) >= _SMALLEST_BASE
    }


def _base(study: Study, ref: str) -> str:
    return parts_of(study.metric(ref))[-1]


def _quartiles(values: list[float]) -> Quartiles:
    low, median, high = (float(f"{q:.2g}") for q in np.quantile(values, [0.25, 0.5, 0.75]))
    return Quartiles(low=low, median=median, high=high, shops=len(values) // 10 * 10)
