"""Why a metric changed between two periods."""

from dataclasses import replace

from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Cause
from insight_agents.domain.plan import MemberFilter, Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import format as fmt
from insight_agents.insights import evidence
from insight_agents.insights.causes import Culprit, Inquiry
from insight_agents.insights.contributions import GROUPINGS, tabulate
from insight_agents.insights.drivers import (
    Change,
    Range,
    measure_change,
    measure_range,
    tell_drivers,
)
from insight_agents.insights.stats.arrays import divide
from insight_agents.insights.story import (
    Story,
    change_kind,
    during,
    is_level,
    name,
    verb,
    was,
)
from insight_agents.insights.study import Study, parts_of, too_thin

MAIN = 0.3
"""The part of a change from which a member is called its main cause."""


def analyse(study: Study) -> Story:
    metric = study.metric()
    period, baseline = _periods(study, metric)
    story = Story(study, period, metric)
    story.baseline = baseline
    change = measure_change(study, metric, period, baseline, evidence.LEVERS)
    if not change.pair(metric.ref) or not (change.old or change.new):
        both = f"{calendar.name(period)} and {calendar.name(baseline)}"
        raise too_thin(f"There is no {name(metric)} figure{story.scope} to compare for {both}.")
    inquiry = Inquiry(study, metric, period, baseline)
    _open(story, change, baseline)
    sold = measure_range(study, change, period, baseline)
    culprits, noise = _explain(story, change, inquiry, sold)
    tabulate(story, change, inquiry, culprits, sold, is_noise=noise)
    story.say(_rest_of_shop(story, change, baseline))
    if not is_explained(story, change) or _is_mistaken(story, change):
        story.say(evidence.season(story, change, baseline))
    story.ask(
        *(f"Show {name(metric)} by week for {culprit.member}" for culprit in culprits[:1]),
        f"What is the trend in {name(metric)}{story.scope}?",
        f"Was anything unusual {story.when}?",
        "What should I do next?",
    )
    return story


def _periods(study: Study, metric: Formula) -> tuple[Period, Period]:
    """Without a period, the longest recent one that has another before it."""
    loaded = study.loaded(metric)
    candidates = [study.period(metric)]
    if not study.plan.period and not study.plan.compare and study.is_daily(metric):
        candidates += [study.recent(metric, days) for days in (28, 14, 7) if days < loaded.days]
    for period in candidates:
        if baseline := study.baseline(metric, period, study.plan.compare):
            return period, baseline
    wanted = study.plan.compare or calendar.previous(candidates[0])
    raise too_thin(
        f"To explain a change {during(candidates[0])} I need {calendar.name(wanted)} to compare "
        f"it with, and the data covers {fmt.span(loaded.start, loaded.end)}. Load earlier files, "
        "or ask about a shorter period."
    )


def _open(story: Story, change: Change, baseline: Period) -> None:
    metric, premise = change.metric, story.study.plan.premise
    subject, other = f"{metric.label}{story.scope}", calendar.name(baseline)
    new, old = story.value(metric, change.new), story.value(metric, change.old, when=baseline)
    story.figure(f"Change in {name(metric)}", change.amount, change_kind(metric), change=True)
    if is_level(change.new, change.old):
        story.say(f"{subject} hardly changed: {new} {story.when}, against {old} for {other}.")
        return
    moved = f"{verb(change.amount)} {story.gap(metric, change.new, change.old)}"
    figures = f"to {new} {story.when}, against {old} for {other}"
    if _is_mistaken(story, change):
        they = "they" if was(metric) == "were" else "it"
        assumed = "rise" if premise == "up" else "fall"
        story.say(f"{subject} did not {assumed}: {they} {moved} {figures}.")
    else:
        story.say(f"{subject} {moved} {figures}.")


def _explain(
    story: Story, change: Change, inquiry: Inquiry, sold: Range | None
) -> tuple[list[Culprit], bool]:
    """Gives the most complete explanation first. Returns the culprits, and whether it is noise."""
    baseline = inquiry.baseline
    order, one_order = evidence.huge_order(story, change, baseline) or (None, None)
    by_calendar, days = evidence.calendar_effect(story, change, inquiry)
    culprits = beyond(inquiry, order)
    noise = not culprits and evidence.is_noise(inquiry, change.amount)
    story.causes = []
    story.say(one_order, days if by_calendar else None)
    leading = bool(culprits) and divide(culprits[0].amount, change.amount) >= MAIN
    for culprit in culprits if leading else []:
        story.say(*tell_culprit(story, change, culprit, inquiry))
    if not (leading or one_order or by_calendar):
        story.say(
            "Most of the change was broad." if culprits else _no_culprit(inquiry, noise=noise)
        )
    if not (noise or by_calendar or one_order or is_explained(story, change)):
        story.say(tell_drivers(story, change, sold), days)
        story.say(None if leading else evidence.onset(inquiry, change))
    story.say(None if culprits or noise else _alongside(story, change, story.study, None))
    story.paragraph()
    for culprit in [] if leading else culprits:
        story.say(*tell_culprit(story, change, culprit, inquiry))
    return culprits, noise


def _is_mistaken(story: Story, change: Change) -> bool:
    premise = story.study.plan.premise
    return premise is not None and (premise == "up") != (change.amount > 0)


def beyond(inquiry: Inquiry, order: evidence.Order | None) -> list[Culprit]:
    """The culprits, but for those that only happen to hold one huge order."""
    return [
        culprit
        for culprit in inquiry.culprits
        if order is None or abs(abs(culprit.amount) - order.amount) > 0.3 * order.amount
    ]


def is_explained(story: Story, change: Change) -> bool:
    """Whether the causes named are most of the change, so that shop-wide drivers would mislead."""
    return float(divide(sum(cause.amount for cause in story.causes or []), change.amount)) >= 0.7


def _no_culprit(inquiry: Inquiry, *, noise: bool) -> str:
    nouns = [inquiry.study.noun(dimension) for dimension in inquiry.varied]
    nouns = sorted(nouns, key=lambda noun: noun not in ("product", *GROUPINGS))[:3]
    if noise:
        none = f", and no {fmt.join(nouns, 'or')} stands out" if nouns else ""
        return f"That is within normal day-to-day variation, so it may be only noise{none}."
    if nouns:
        return f"The change was broad: no single {fmt.join(nouns, 'or')} is responsible."
    return ""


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
    if driver and not metric.bottom and own.old and own.new:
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
    return [*sentences, *filter(None, [_alongside(story, own, study, member)])]


def _alongside(story: Story, change: Change, study: Study, member: str | None) -> str | None:
    products = [
        item.members[0]
        for item in study.plan.filters
        if isinstance(item, MemberFilter)
        and item.dimension in ("product", "sku", "asin")
        and len(item.members) == 1
        and not item.exclude
    ]
    if products and (out := evidence.stock_out(story, study, products[0])):
        return f"The likely reason is that {out}."
    clauses = evidence.levers(story, change, member, one_product=bool(products))
    return f"At the same time, {fmt.join(clauses)}, which may be related." if clauses else None


def _rest_of_shop(story: Story, change: Change, baseline: Period) -> str | None:
    """Whether a part of the shop only went the way of the whole."""
    study, metric = story.study, change.metric
    if not study.is_filtered:
        return None
    shop = study.whole_shop()
    now, before = (shop.totals([metric.ref], p).get(metric.ref) for p in (story.period, baseline))
    if now is None or before is None:
        return None
    moved = story.moved(metric, now, before, of="total {} of the whole shop")
    return f"Across the whole shop, {name(metric)} {was(metric)} {moved}."
