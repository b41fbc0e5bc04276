"""Splits a change among the factors that multiply, or the parts that add, to give the metric."""

import math
from dataclasses import dataclass

import pandas as pd

from insight_agents.domain.plan import Period
from insight_agents.executor import spans
from insight_agents.executor.sql import on_days, quoted
from insight_agents.executor.terms import Formula
from insight_agents.insights.stats.decompose import Bridge, lmdi, price_volume_mix
from insight_agents.insights.story import Story, change_kind, name
from insight_agents.insights.study import Study, Totals, parts_of

BASKET = "units/orders"
_CHAINS: dict[str, list[tuple[str, ...]]] = {
    "sales": [
        ("sessions", "conversion", "asp"),
        ("orders", BASKET, "asp"),
        ("orders", "aov"),
        ("units", "asp"),
    ],
    "units": [("sessions", "conversion"), ("orders", BASKET)],
    "orders": [("sessions", "orders/sessions")],
    "aov": [(BASKET, "asp")],
    "ad_spend": [("clicks", "cpc")],
    "clicks": [("impressions", "ctr")],
    "ad_sales": [("ad_spend", "roas")],
    "profit": [("sales", "margin")],
}
"""Factors whose product is the metric, the most telling first."""
_QUOTIENTS = ("conversion", "acos", "roas", "tacos", "refund_rate", "ctr", "cpc")
"""Ratios whose two sides move on their own."""
_WORDS = {
    "sessions": "traffic",
    "conversion": "conversion",
    "asp": "price",
    BASKET: "order size",
    "orders/sessions": "conversion",
}


@dataclass(frozen=True)
class Driver:
    metric: Formula
    before: float
    now: float
    effect: float

    @property
    def word(self) -> str:
        return _WORDS.get(self.metric.ref, name(self.metric))


@dataclass(frozen=True)
class Change:
    metric: Formula
    before: Totals
    now: Totals
    drivers: list[Driver]

    @property
    def old(self) -> float:
        return self.before.get(self.metric.ref, 0.0)

    @property
    def new(self) -> float:
        return self.now.get(self.metric.ref, 0.0)

    @property
    def amount(self) -> float:
        return self.new - self.old

    @property
    def main(self) -> Driver | None:
        """The driver that pushed hardest the way that the metric went."""
        return max(self.drivers, key=lambda d: d.effect * self.amount, default=None)

    def pair(self, ref: str) -> tuple[float, float] | None:
        """A metric now and before, if both periods have it."""
        return (self.now[ref], self.before[ref]) if ref in self.now and ref in self.before else None


def measure_change(
    study: Study, metric: Formula, period: Period, baseline: Period, also: tuple[str, ...] = ()
) -> Change:
    """The metric, its drivers and whichever of `also` is loaded, in both periods."""
    periods = [period, baseline]
    chains = [
        chain
        for chain in _CHAINS.get(metric.ref, [])
        if study.available(chain, *periods) == list(chain)
    ][:2]
    addends = _addends(study, metric, periods)
    refs = [*parts_of(metric), *addends, *(ref for chain in chains for ref in chain), *also]
    refs = list(dict.fromkeys([metric.ref, *study.available(refs, *periods)]))
    now, before = (study.totals(refs, when) for when in periods)
    change = Change(metric, before, now, [])
    splits = [{ref: sign * (now.get(ref, 0) - before.get(ref, 0)) for ref, sign in addends.items()}]
    splits += [_multiplied(change, chain) for chain in chains]
    splits += [_divided(change, *parts_of(metric))] if metric.ref in _QUOTIENTS else []
    # Sources that cover different days or channels break an identity; such a split is not shown.
    size = 1e-9 * max(abs(change.old), abs(change.new))
    for effects in splits:
        if effects and math.isclose(sum(effects.values()), change.amount, abs_tol=size):
            change.drivers.extend(
                Driver(study.metric(ref), before.get(ref, 0), now.get(ref, 0), effect)
                for ref, effect in effects.items()
            )
            break
    return change


@dataclass(frozen=True)
class Range:
    """Every product's sales in both periods, and what the difference is made of."""

    products: pd.DataFrame
    bridge: Bridge


def measure_range(study: Study, change: Change, period: Period, baseline: Period) -> Range | None:
    product = study.product
    is_priced = study.has("asp", product, within=[period, baseline]) and not study.is_summary
    if change.metric.ref != "sales" or not is_priced:
        return None
    sums = ", ".join(
        f"coalesce(sum({measure}) FILTER ({on_days(spans.of(when))}), 0)::DOUBLE AS {measure}{n}"
        for n, when in enumerate((baseline, period))
        for measure in ("units", "sales")
    )
    days = spans.union(spans.of(period), spans.of(baseline))
    read = study.lines(Period(start=days[0][0], end=days[-1][1]), [product], "sales", "units")
    rows = read.run(
        f"SELECT any_value({quoted(product)}) AS name, {sums} FROM lines WHERE {on_days(days)} "
        f"AND {quoted(product)} IS NOT NULL GROUP BY {quoted(f'{product}_key')} ORDER BY name"
    ).df()
    return Range(rows, price_volume_mix(*rows.iloc[:, 1:].to_numpy().T)) if len(rows) > 1 else None


def tell_drivers(story: Story, change: Change, sold: Range | None) -> str | None:
    """The main driver, and the others that are large enough to matter."""
    main = change.main
    if main is None or not change.amount:
        return None

    def clause(driver: Driver) -> str:
        label = f"Effect of {driver.word} on {name(change.metric)}"
        effect = story.figure(label, driver.effect, change_kind(change.metric), change=True)
        went = story.went(driver.metric, driver.now, driver.before)
        return f"{went}, {'adding' if driver.effect > 0 else 'taking off'} {effect}"

    text = f"The main driver was {main.word}: {clause(main)}."
    if main.word == name(main.metric):
        text = f"The main driver was {clause(main).replace(main.word, f'{main.word}, which', 1)}."
    elif main.metric.ref == "asp" and sold and sold.bridge.price / main.effect < 0.5:
        dearer = "dearer" if main.effect > 0 else "cheaper"
        text = (
            f"The main driver was a shift to {dearer} products, more than any change in prices: "
            f"{clause(main)}."
        )
    others = [d for d in change.drivers if d is not main and abs(d.effect) > 0.2 * abs(main.effect)]
    others.sort(key=lambda driver: -abs(driver.effect))
    return f"{text} Meanwhile {'; '.join(map(clause, others[:2]))}." if others else text


def _addends(study: Study, metric: Formula, periods: list[Period]) -> dict[str, int]:
    recipe = study.recipe(metric.top, within=periods) or ()
    if metric.ref == "margin":
        return {f"{term.column}/sales": term.sign for term in recipe[1:]}
    return {t.column: t.sign for t in recipe} if len(recipe) > 1 and not metric.bottom else {}


def _multiplied(change: Change, chain: tuple[str, ...]) -> dict[str, float]:
    # A price is unknown when nothing sold, and then it has not moved.
    before = [change.before.get(ref, change.now.get(ref, 0)) for ref in chain]
    now = [change.now.get(ref, change.before.get(ref, 0)) for ref in chain]
    if min(before + now) >= 0:
        return dict(zip(chain, lmdi(before, now), strict=True))
    if len(chain) > 2:
        return {}
    # Logarithms cannot take a loss, so each factor moves at the other's average.
    return {chain[n]: (now[n] - before[n]) * (now[1 - n] + before[1 - n]) / 2 for n in (0, 1)}


def _divided(change: Change, top: str, bottom: str) -> dict[str, float]:
    tops, bottoms = change.pair(top), change.pair(bottom)
    if not tops or not bottoms or min(tops) < 0 or min(bottoms) <= 0:
        return {}
    effects = lmdi([tops[1], 1 / bottoms[1]], [tops[0], 1 / bottoms[0]])
    return dict(zip((top, bottom), effects, strict=True))
