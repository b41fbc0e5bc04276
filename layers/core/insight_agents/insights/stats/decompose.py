"""Splits of a change whose parts add up to it, with no residual."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from insight_agents.insights.stats.arrays import Floats, divide


def lmdi(before: Sequence[float], after: Sequence[float]) -> list[float]:
    """Each factor's part in the change of their product (log-mean Divisia index).

    No factor may be negative. In the limit, those that come from or go to zero take the whole
    change between them.
    """
    old, new = math.prod(before), math.prod(after)
    if old == 0 or new == 0:
        zeros = [value == 0 for value in (before if old == 0 else after)]
        return [(new - old) / sum(zeros) if zero else 0.0 for zero in zeros]
    logs = [math.log(b / a) for a, b in zip(before, after, strict=True)]
    growth = math.fsum(logs)
    mean = old * math.expm1(growth) / growth if growth else old
    return [mean * log for log in logs]


@dataclass(frozen=True)
class Bridge:
    """A change in sales, by what happened to the products."""

    price: float
    volume: float
    mix: float
    new: float
    lost: float


def price_volume_mix(units0: Floats, sales0: Floats, units1: Floats, sales1: Floats) -> Bridge:
    """Price, volume and mix over products sold in both periods; the others are new or lost."""
    kept = (units0 > 0) & (units1 > 0)
    new = ~kept & (units1 > 0)
    moved = sales1 - sales0
    old_price = divide(sales0[kept], units0[kept])
    at_old_prices = float(units1[kept] @ old_price)
    at_old_mix = float(units1[kept].sum() * divide(sales0[kept].sum(), units0[kept].sum()))
    return Bridge(
        price=float(sales1[kept].sum()) - at_old_prices,
        volume=at_old_mix - float(sales0[kept].sum()),
        mix=at_old_prices - at_old_mix,
        new=float(moved[new].sum()),
        lost=float(moved[~kept & ~new].sum()),
    )


def mix_and_rate(
    top0: Floats, bottom0: Floats, top1: Floats, bottom1: Floats
) -> tuple[Floats, Floats]:
    """Each member's part in a ratio's change: through its weight, and through its own ratio.

    Mix is measured from the overall ratio, so a member that grows pulls it down only if its own
    is below it. A member missing from one period keeps its ratio from the other.
    """
    weight0, weight1 = divide(bottom0, bottom0.sum()), divide(bottom1, bottom1.sum())
    part0, part1 = divide(top0, bottom0.sum()), divide(top1, bottom1.sum())
    own0, own1 = divide(top0, bottom0), divide(top1, bottom1)
    typical = np.where((bottom0 != 0) & (bottom1 != 0), (own0 + own1) / 2, own0 + own1)
    moved = weight1 - weight0
    overall = (part0.sum() + part1.sum()) / 2
    return moved * (typical - overall), part1 - part0 - moved * typical
