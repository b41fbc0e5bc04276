"""Why a metric changed between two periods."""

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Cause
from insight_agents.domain.plan import MemberFilter, Period
from insight_agents.executor.fields import CURRENCY
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights import evidence
from insight_agents.insights.causes import Culprit, Inquiry
from insight_agents.insights.drivers import Change, measure_change, tell_drivers
from insight_agents.insights.stats.arrays import divide
from insight_agents.insights.stats.decompose import price_volume_mix
from insight_agents.insights.story import (
    Heading,
    Story,
    change_kind,
    during,
    heading,
    is_level,
    name,
    verb,
    was,
)
from insight_agents.insights.study import Study, too_thin

LISTED = 8
_GROUPINGS = ("category", "channel", "country", "region")
_BRIDGE = {
    "price": "Prices",
    "volume": "Volume",
    "mix": "Mix of products",
    "new": "Products not sold before",
    "lost": "Products no longer sold",
}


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
    culprits = _explain(story, change, inquiry)
    _tabulate(story, change, inquiry, culprits)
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
    if premise and (premise == "up") != (change.amount > 0):
        they = "they" if was(metric) == "were" else "it"
        assumed = "rise" if premise == "up" else "fall"
        story.say(f"{subject} did not {assumed}: {they} {moved} {figures}.")
    else:
        story.say(f"{subject} {moved} {figures}.")


def _explain(story: Story, change: Change, inquiry: Inquiry) -> list[Culprit]:
    """Gives the explanations, the most complete first, and returns the members that it names."""
    baseline = inquiry.baseline
    order, one_order = evidence.huge_order(story, change, baseline) or (None, None)
    by_calendar, days = evidence.calendar_effect(story, change, inquiry)
    culprits = [
        culprit
        for culprit in inquiry.culprits
        if order is None or abs(abs(culprit.amount) - order.amount) > 0.3 * order.amount
    ]
    noise = not culprits and evidence.is_noise(inquiry)
    story.causes = []
    story.say(one_order, days if by_calendar and not culprits else None)
    for culprit in culprits:
        story.say(*tell_culprit(story, change, culprit, inquiry))
    if not culprits and not one_order and not by_calendar:
        story.say(_no_culprit(inquiry, noise=noise))
    story.paragraph()
    if culprits or not (noise or by_calendar or one_order):
        story.say(tell_drivers(story, change), days if culprits or not by_calendar else None)
        story.say(None if culprits else evidence.onset(inquiry, change))
    story.say(_alongside(story, change, story.study, None) if not culprits else None)
    story.say(_rest_of_shop(story, change, baseline), evidence.season(story, change, baseline))
    return culprits


def _no_culprit(inquiry: Inquiry, *, noise: bool) -> str:
    nouns = [inquiry.study.noun(dimension) for dimension in inquiry.panels]
    nouns = sorted(nouns, key=lambda noun: noun not in ("product", *_GROUPINGS))[:3]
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
    opening = f"The main cause is {who}" if part >= 0.4 else f"What stands out most is {who}"
    opening = opening if is_first else f"{fmt.upper(who)} also stands out"
    went = story.went(metric, own.new, own.old, member) if own.pair(metric.ref) else "share moved"
    effect = f"{'adding' if amount > 0 else 'taking off'} {size}"
    sentences = [f"{opening}: its {went}, {effect}, {weight}."]
    clauses = []
    # Sales may stand still while a price rises, so the largest effect counts, whatever its sign.
    driver = max(own.drivers, key=lambda d: abs(d.effect), default=None)
    if driver and not metric.bottom and own.old and own.new:
        went = story.went(driver.metric, driver.now, driver.before, member)
        clauses.append(f"came through {driver.word} ({went})")
    if culprit.start:
        lasted = f"ran from {fmt.span(culprit.start, culprit.end)}" if culprit.end else None
        clauses.append(lasted or f"began around {fmt.day(culprit.start)}")
    sentences += [f"That {' and '.join(clauses)}."] if clauses else []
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
    whole = [f for f in study.plan.filters if getattr(f, "dimension", None) == CURRENCY]
    if len(whole) == len(study.plan.filters):
        return None
    shop = study.filtered(whole)
    now, before = (shop.totals([metric.ref], p).get(metric.ref) for p in (story.period, baseline))
    if now is None or before is None:
        return None
    moved = story.moved(metric, now, before, "the whole shop")
    return f"Across the whole shop, {name(metric)} {was(metric)} {moved}."


def _tabulate(story: Story, change: Change, inquiry: Inquiry, culprits: list[Culprit]) -> None:
    study, metric, baseline = story.study, change.metric, inquiry.baseline
    effect: Heading = ("effect", f"Effect on {name(metric)}", change_kind(metric))
    sides: list[Heading] = [
        (f"{metric.ref}_previous", calendar.name(baseline), metric.kind),
        (metric.ref, calendar.name(story.period), metric.kind),
    ]
    story.table(
        f"{metric.label}{story.scope}",
        [*sides, (f"{metric.ref}_change", "Change", change_kind(metric))],
        [(change.old, change.new, change.amount)],
    )
    drivers = story.table(
        "The change, by driver",
        [("driver", "Driver", "label"), effect],
        [(driver.metric.label, driver.effect) for driver in change.drivers],
    )
    usable = [d for d in (study.split, *_GROUPINGS, study.product) if d in inquiry.panels]
    varied = [d for d in (*usable, *inquiry.panels) if len(inquiry.panels[d].members) > 1]
    dimension = culprits[0].dimension if culprits else next(iter(varied), None)
    if dimension:
        rows = (
            _rate_parts(inquiry, dimension) if metric.bottom else _parts(story, inquiry, dimension)
        )
        named = [culprit.member for culprit in culprits if culprit.dimension == dimension]
        extra: list[Heading] = [
            ("mix", "Through its weight", change_kind(metric)),
            ("rate", "Through its own rate", change_kind(metric)),
        ]
        table = story.table(
            f"The change, by {study.noun(dimension)}",
            [story.members(dimension), *sides, effect, *(extra if metric.bottom else [])],
            _largest(rows, named, change).itertuples(index=False),
        )
        story.charts.append(charts.waterfall(table, dimension, "effect", total="Change"))
        if metric.bottom:
            _tell_mix(story, change, rows, dimension)
        elif not culprits:
            _tell_movers(story, change, rows, inquiry)
    elif drivers.rows:
        story.charts.append(charts.waterfall(drivers, "driver", "effect", total="Change"))
    if metric.ref == "sales" and study.product in varied and study.has("units", study.product):
        _bridge(story, change, baseline, effect)
    _chart_days(story, inquiry)


def _parts(story: Story, inquiry: Inquiry, dimension: str) -> pd.DataFrame:
    ref = inquiry.metric.ref
    rows = story.study.versus(dimension, [ref], story.period, inquiry.baseline)
    before, now = rows[f"{ref}_previous"].fillna(0), rows[ref].fillna(0)
    return pd.DataFrame({"name": rows["name"], "old": before, "new": now, "effect": now - before})


def _rate_parts(inquiry: Inquiry, dimension: str) -> pd.DataFrame:
    panel = inquiry.panels[dimension]
    mix, rate = inquiry.mix_and_rate(panel)
    old, new = divide(inquiry.sums(panel, "top"), inquiry.sums(panel, "bottom"), np.nan)
    columns = {"old": old, "new": new, "effect": mix + rate, "mix": mix, "rate": rate}
    return pd.DataFrame({"name": [*panel.members, None], **columns})


def _largest(rows: pd.DataFrame, named: list[str], change: Change) -> pd.DataFrame:
    """The causes, the largest other movers, and a last row that makes the effects add up."""
    members = rows[rows["name"].notna() & (rows["effect"] != 0)]
    rank = members["effect"].abs() + np.where(members["name"].isin(named), np.inf, 0)
    kept = members.iloc[np.argsort(-rank.to_numpy(), kind="stable")[:LISTED]]
    left = change.amount - kept["effect"].sum()
    if abs(left) <= 1e-9 * max(abs(change.old), abs(change.new)):
        return kept
    rest = {"name": "Everything else", "effect": left}
    if change.metric.bottom:
        rest["mix"] = rows["mix"].sum() - kept["mix"].sum()
        rest["rate"] = left - rest["mix"]
    elif change.metric.adds_up:
        rest |= {"old": change.old - kept["old"].sum(), "new": change.new - kept["new"].sum()}
    else:
        return kept
    return pd.concat([kept, pd.DataFrame([rest])])


def _tell_mix(story: Story, change: Change, rows: pd.DataFrame, dimension: str) -> None:
    metric, mix = change.metric, float(rows["mix"].sum())
    if is_level(change.new, change.old) or mix / change.amount < 0.3:
        return
    size = story.figure(f"Effect of mix on {name(metric)}", mix, change_kind(metric), change=True)
    members = fmt.plural(story.study.noun(dimension))
    story.say(
        f"Mix {'added' if mix > 0 else 'took off'} {size}: more of the business went to {members} "
        f"with a {'higher' if mix > 0 else 'lower'} {name(metric)}."
    )


def _tell_movers(story: Story, change: Change, rows: pd.DataFrame, inquiry: Inquiry) -> None:
    """With no cause to name, a question about certain members still gets the largest ones."""
    if not story.study.split or not change.amount:
        return
    movers = rows[rows["effect"] * change.amount > 0]
    movers = movers.loc[movers["effect"].abs().nlargest(3).index]
    label, kind = f"Change in {name(change.metric)}", change_kind(change.metric)
    listed = [
        f"{member} ({story.figure(label, amount, kind, member, change=True)})"
        for member, amount in zip(movers["name"], movers["effect"], strict=True)
    ]
    if listed:
        story.say(f"The largest {'rises' if change.amount > 0 else 'falls'}: {fmt.join(listed)}.")


def _bridge(story: Story, change: Change, baseline: Period, effect: Heading) -> None:
    study = story.study
    rows = study.versus(study.product, ["sales", "units"], story.period, baseline)
    columns = ["units_previous", "sales_previous", "units", "sales"]
    bridge = vars(price_volume_mix(*rows[columns].fillna(0).to_numpy(float).T))
    parts = [(label, bridge[key]) for key, label in _BRIDGE.items()]
    left = change.amount - sum(bridge.values())
    parts += [("Sales with no product", left)] if abs(left) >= 0.005 else []
    story.table("The change, by price, volume and mix", [("part", "Part", "label"), effect], parts)
    main = change.main
    if main and main.metric.ref == "asp" and not story.causes and any(story.paragraphs[-1]):
        price = story.figure("Effect of prices on sales", bridge["price"], "money", change=True)
        if abs(bridge["price"]) < 0.5 * abs(main.effect):
            story.say(
                "The average price moved mostly with what was bought: like-for-like prices "
                f"{'added' if bridge['price'] > 0 else 'took off'} {price}."
            )


def _chart_days(story: Story, inquiry: Inquiry) -> None:
    found = evidence.daily_values(inquiry)
    if found is None or (inquiry.period.start - inquiry.baseline.end).days != 1:
        return
    top, weight, days = found
    metric = inquiry.metric
    values = divide(top, weight, np.nan) if metric.bottom else top
    table = story.plotted(
        f"{metric.label}{story.scope} by day",
        [("period", "Day", "time"), heading(metric)],
        zip((day.start for day in days), values, strict=True),
    )
    story.charts.append(charts.line(table, "period", [metric.ref]))
