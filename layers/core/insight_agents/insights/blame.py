"""Words the members behind a change: their part in it, their driver, and the evidence."""

from dataclasses import replace

from insight_agents.domain.answer import Cause
from insight_agents.domain.plan import MemberFilter, Period
from insight_agents.generator import format as fmt
from insight_agents.insights import evidence
from insight_agents.insights.causes import PRODUCTS, Culprit, Inquiry
from insight_agents.insights.drivers import (
    Change,
    measure_change,
)
from insight_agents.insights.stats.arrays import divide
from insight_agents.insights.story import (
    Story,
    change_kind,
    name,
)
from insight_agents.insights.study import Study, parts_of

MAIN = 0.3
"""The part of a change from which a member is called its main cause."""


def beyond(inquiry: Inquiry, order: evidence.Order | None) -> list[Culprit]:
    """The culprits, but for those that only happen to hold one huge order."""
    return [
        culprit
        for culprit in inquiry.culprits
        if order is None or abs(abs(culprit.amount) - order.amount) > 0.3 * order.amount
    ]


def is_explained(story: Story, change: Change) -> bool:
    """Whether the causes named are most of the change, so that shop-wide drivers would mislead."""
    return float(divide(sum(cause.amount for cause in story.causes or []), change.amount)) >= 0.6


def tell_culprit(story: Story, whole: Change, culprit: Culprit, inquiry: Inquiry) -> list[str]:
    """Names a member with its change, its driver, the day it began and what coincided."""
    metric, member = whole.metric, culprit.member
    study = story.study.only(culprit.dimension, member)
    own = measure_change(study, metric, story.period, inquiry.baseline, evidence.LEVERS)
    amount = culprit.amount if metric.bottom else own.amount
    is_first = not story.causes
    story.causes = [
        *(story.causes or []),
        Cause(dimension=culprit.dimension, member=member, amount=amount),
    ]
    size = story.figure(
        f"Change in {name(metric)}", amount, change_kind(metric), member, change=True
    )
    part = float(divide(amount, whole.amount))
    if part <= 0:
        weight = "against the overall direction"
    elif part > 1:
        weight = "more than the whole change"
    else:
        weight = f"{story.share('Share of the change', round(part, 2), member)} of the change"
    who = (
        member
        if culprit.dimension == study.product
        else f"{member} ({study.noun(culprit.dimension)})"
    )
    opening = f"The main cause is {who}" if part >= MAIN else f"What stands out is {who}"
    opening = opening if is_first else f"{fmt.upper(who)} also stands out"
    went = story.went(metric, own.new, own.old, member) if own.pair(metric.ref) else "share moved"
    effect = f"{'adding' if amount > 0 else 'taking off'} {size}"
    sentences = [f"{opening}: its {went}, {effect}, {weight}."]
    clauses = []
    # Sales may stand still while a price rises, so the largest effect counts, whatever its sign.
    driver = max(
        own.drivers,
        key=lambda d: (culprit.by_price and d.metric.ref == "asp", abs(d.effect)),
        default=None,
    )
    own = replace(own, drivers=[driver] if driver else [])
    if metric.bottom:
        panel = inquiry.panels[culprit.dimension]
        mix, rate = (side[panel.members.index(member)] for side in inquiry.mix_and_rate(panel))
        base = study.metric(parts_of(metric)[1])
        if abs(mix) > abs(rate) and (pair := own.pair(base.ref)):
            clauses.append(
                f"came through its weight in the total ({story.went(base, *pair, member)})"
            )
    reason = likely_reason(story, own, study)
    by_price = bool(driver and driver.metric.ref == "asp")
    if not (reason or by_price):
        reason = _price_since(story, own, study, culprit)
    is_told = bool(reason and by_price)
    if driver and not (metric.bottom or is_told) and own.old and own.new:
        went = story.went(driver.metric, driver.now, driver.before, member)
        how = (
            f"{driver.word}, which{went.removeprefix(driver.word)},"
            if driver.word == name(driver.metric)
            else f"{driver.word} ({went})"
        )
        clauses.append(f"came through {how}")
    if culprit.start:
        lasted = f"ran from {fmt.span(culprit.start, culprit.end)}" if culprit.end else None
        clauses.append(lasted or f"began around {fmt.day(culprit.start)}")
    sentences += [f"That {' and '.join(clauses).removesuffix(',')}."] if clauses else []
    return [
        *sentences,
        *filter(None, [reason or alongside(story, own, study, member)]),
    ]


def one_product(study: Study) -> MemberFilter | None:
    """The filter that makes this a study of one product."""
    kept = (f for f in study.plan.filters if isinstance(f, MemberFilter) and not f.exclude)
    return next((f for f in kept if f.dimension in PRODUCTS and len(f.members) == 1), None)


def likely_reason(story: Story, change: Change, study: Study) -> str | None:
    """For one product: a stock-out, or a change in price that buyers answered."""
    product = one_product(study)
    if product is None:
        return None
    (member,) = product.members
    if out := evidence.stock_out(story, study.whole_shop().only(product.dimension, member), member):
        return f"The likely reason is that {out}."
    price, units = change.pair("asp"), change.pair("units")
    if price and units and min(*price, units[1]) > 0:
        dearer, more = price[0] / price[1] - 1, units[0] / units[1] - 1
        if abs(dearer) > 0.05 and abs(more) > 0.1 and dearer * more < 0:
            moves = [
                story.went(study.metric(r), *p, member)
                for r, p in (("asp", price), ("units", units))
            ]
            return f"The likely reason is its price: {moves[0]}, and {moves[1]}."
    return None


def _price_since(story: Story, change: Change, study: Study, culprit: Culprit) -> str | None:
    """A new price that stopped the buying hardly shows in the whole period's average."""
    units, usual = change.pair("units"), change.before.get("asp")
    if not (one_product(study) and units and usual and culprit.start):
        return None
    since = Period(start=culprit.start, end=culprit.end or story.period.end)
    # With units beside it, a price is simply missing when nothing sold.
    price = study.totals(["units", "asp"], since).get("asp")
    if not price or abs(price / usual - 1) < 0.1 or (price - usual) * (units[0] - units[1]) >= 0:
        return None
    asp, member = study.metric("asp"), culprit.member
    return (
        f"The likely reason is its price: {story.value(asp, price, member, since)} on average over "
        f"those days, against {story.value(asp, usual, member, story.baseline)} before."
    )


def alongside(story: Story, change: Change, study: Study, member: str | None) -> str | None:
    clauses = evidence.levers(story, change, member, one_product=bool(one_product(study)))
    return f"At the same time, {fmt.join(clauses)}, which may be related." if clauses else None
