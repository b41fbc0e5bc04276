"""Why a metric changed between two periods."""

from dataclasses import replace

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import format as fmt
from insight_agents.insights import evidence
from insight_agents.insights.blame import (
    MAIN,
    alongside,
    beyond,
    is_explained,
    likely_reason,
    one_product,
    tell_culprit,
)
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
from insight_agents.insights.study import Study, too_thin


def analyse(study: Study) -> Story:
    study = _at_the_last_price_change(study)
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
        story.say(
            _since_last_year(story, change) or evidence.season(story, change, baseline, noise=noise)
        )
    story.ask(
        *(f"Show {name(metric)} by week for {culprit.member}" for culprit in culprits[:1]),
        f"What is the trend in {name(metric)}{story.scope}?",
        f"Was anything unusual {story.when}?" if study.is_daily(metric) else None,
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
    reason = likely_reason(story, change, story.study)
    noise = not (culprits or reason) and evidence.is_noise(inquiry, change.amount)
    story.causes = []
    story.say(one_order, days if by_calendar else None, reason)
    leading = bool(culprits) and divide(culprits[0].amount, change.amount) >= MAIN
    for culprit in culprits if leading else []:
        story.say(*tell_culprit(story, change, culprit, inquiry))
    if not (leading or one_order or by_calendar or reason or is_level(change.new, change.old)):
        story.say(
            "Most of the change was broad." if culprits else _no_culprit(inquiry, noise=noise)
        )
    if not (noise or by_calendar or one_order or is_explained(story, change)):
        drivers = tell_drivers(story, change, sold)
        story.say(f"Overall, t{drivers[1:]}" if drivers and leading else drivers, days)
        story.say(None if leading else evidence.onset(inquiry, change))
    story.say(None if culprits or noise or reason else alongside(story, change, story.study, None))
    story.paragraph()
    for culprit in [] if leading else culprits:
        story.say(*tell_culprit(story, change, culprit, inquiry))
    return culprits, noise


def _is_mistaken(story: Story, change: Change) -> bool:
    premise = story.study.plan.premise
    return premise is not None and (premise == "up") != (change.amount > 0)


def _no_culprit(inquiry: Inquiry, *, noise: bool) -> str:
    nouns = [inquiry.study.noun(dimension) for dimension in inquiry.varied]
    nouns = sorted(nouns, key=lambda noun: noun not in ("product", *GROUPINGS))[:3]
    if noise:
        none = f", and no {fmt.join(nouns, 'or')} stands out" if nouns else ""
        return f"That is within normal day-to-day variation, so it may be only noise{none}."
    if nouns:
        return f"The change was broad: no single {fmt.join(nouns, 'or')} is responsible."
    return ""


def _since_last_year(story: Story, change: Change) -> str | None:
    """With no period named, the seller may mean a larger change the other way, over a year."""
    study, metric, baseline = story.study, change.metric, story.baseline
    earlier = study.baseline(metric, story.period, calendar.year_earlier(story.period))
    if study.plan.period or study.plan.compare or earlier is None:
        return None
    then = study.totals([metric.ref], earlier).get(metric.ref)
    gap = change.new - then if then else 0
    if not then or gap * change.amount > 0 or abs(gap) < max(abs(change.amount), 0.15 * abs(then)):
        return None
    yearly = measure_change(study, metric, story.period, earlier, evidence.LEVERS)
    story.baseline = earlier
    told = [
        f"Over a year it is the other way: since {calendar.name(earlier)}, "
        f"{story.went(metric, yearly.new, yearly.old)}.",
        tell_drivers(story, yearly, None),
        alongside(story, yearly, study, None),
    ]
    story.baseline = baseline
    story.ask(f"Why did {name(metric)}{story.scope} change {story.when} against last year?")
    return " ".join(filter(None, told))


def _at_the_last_price_change(study: Study) -> Study:
    """A question on one product's price, with no period, is about what the last change did."""
    price = study.metric()
    if price.ref != "asp" or study.plan.period or not one_product(study):
        return study
    prices = study.whole_buckets(["asp"], study.recent(price, 400), "month")["asp"].dropna()
    moves = prices.pct_change().abs()
    if not (moves > 0.05).any():
        return study
    month = calendar.whole(moves[moves > 0.05].index[-1].date(), "month")
    update = {"metrics": ["sales"], "period": month, "premise": None}
    return replace(study, plan=study.plan.model_copy(update=update))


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
