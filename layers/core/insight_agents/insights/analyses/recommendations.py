"""The few actions with the most money at stake, gathered from the other analyses."""

from collections.abc import Callable
from contextlib import suppress

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Period
from insight_agents.executor.declined import Declined
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.generator.presenter import is_charge
from insight_agents.insights import evidence
from insight_agents.insights.actions import MONTH, Action
from insight_agents.insights.analyses import ads, discounts, lapsed, profit, refunds, stock
from insight_agents.insights.causes import Inquiry
from insight_agents.insights.story import Story, during, name, rough
from insight_agents.insights.study import Study

TOLD = 4
WINDOW = 28
LOW_BUY_BOX = 0.8
SMALLEST = 0.001
"""Of a month's sales. Less is not worth an owner's time."""
_LEVERS = {
    "conversion": "Bring conversion back: check prices, reviews and recent changes to listings",
    "sessions": "Bring traffic back: check ads, search rank and suppressed listings",
}
_WOULD_HELP = {"profit": "unit costs", "stock": "stock levels", "acos": "an ads report"}
Finder = Callable[[Story], list[Action]]


def analyse(study: Study) -> Story:
    sales = study.metric("sales")
    story = Story(study, study.recent(sales, WINDOW))
    finders: list[Finder] = [
        _slumps,
        _slipped,
        _buy_box,
        stock.actions,
        ads.actions,
        discounts.actions,
    ]
    finders += [profit.actions, refunds.actions, lapsed.actions]
    found: list[Action] = []
    for finder in finders:
        with suppress(Declined):
            found += finder(story)
    totals = study.totals(["sales", *study.available(["margin"], story.period)], story.period)
    monthly = totals.get("sales", 0) * MONTH / story.period.days
    # A sale is worth only its margin, so that is what is ranked where the margin is known.
    worth = min(max(totals.get("margin", 1), 0.1), 1)
    found = [action for action in found if action.stake > SMALLEST * monthly]
    gains = {a: a.stake * (worth if a.of == "sales" else 1) for a in found}
    found.sort(key=lambda action: -gains[action])
    if found:
        _tell(story, found, gains if worth < 1 else {})
    elif study.loaded(sales).days < 2 * WINDOW:
        story.say(
            f"I found nothing{story.scope} to act on, but there is little to go on: spotting a "
            f"slump takes {story.count(2 * WINDOW, 'day')} of sales. Load earlier files."
        )
    else:
        story.say(
            f"Nothing{story.scope} calls for action in the data up to {fmt.day(story.period.end)}: "
            "I found no slump, loss or shortage with real money in it."
        )
    missing = [words for ref, words in _WOULD_HELP.items() if not study.whole_shop().has(ref)]
    story.summary(totals)
    if missing:
        story.notes.append(f"With {fmt.join(missing, 'or')} loaded I could check more.")
    story.ask(*(action.question for action in found), "How is my business doing?")
    return story


def _tell(story: Story, found: list[Action], gains: dict[Action, float]) -> None:
    first = "the action" if len(found) == 1 else "the actions"
    story.say(
        f"From your data{story.scope} up to {fmt.day(story.period.end)}, {first} with most money "
        "at stake:"
    )
    lines = []
    for number, action in enumerate(found[:TOLD], 1):
        stake = story.figure(
            f"Expected {action.of} at stake, action {number}", rough(action.stake, 2), "money"
        )
        each = "" if action.once else " a month"
        lines.append(
            f"{action.what}: {action.evidence}. Worth about {stake}{each} "
            f"in {action.of}, if {action.assumption}."
        )
    story.items(lines)
    table = story.table(
        "What to do, by money at stake",
        [
            ("action", "Action", "label"),
            ("stake", "At stake in a month", "money"),
            ("of", "In", "label"),
            ("gain", "After costs", "money"),
            ("evidence", "Evidence", "label"),
            ("assumption", "Assumes", "label"),
        ],
        [
            (a.what, a.stake, a.of, gains.get(a), fmt.upper(a.evidence), fmt.upper(a.assumption))
            for a in found
        ],
    )
    story.chart(charts.bar, table, "action", "gain" if gains else "stake")
    if len(found) > 1:
        story.notes.append("The estimates may overlap, so do not add them up.")


def _slumps(story: Story) -> list[Action]:
    """Members that fell behind in the latest four weeks and have not come back."""
    study, period = story.study, story.period
    sales = study.metric("sales")
    baseline = study.baseline(sales, period, None)
    if baseline is None or not study.is_daily(sales):
        return []
    found = []
    for culprit in Inquiry(study, sales, period, baseline).culprits:
        member, is_product = culprit.member, culprit.dimension == study.product
        if max(culprit.excess, culprit.amount) >= 0 or is_charge(member):
            continue
        out = is_product and evidence.stock_out(
            story, study.only(culprit.dimension, member), member
        )
        if culprit.end and not out:
            continue
        lost = min(-culprit.excess, -culprit.amount)
        fall = story.figure("Change in sales", culprit.amount, "money", member, change=True)
        found.append(
            Action(
                f"Keep more of {member} in stock" if out else f"Find out why {member} has slumped",
                f"its sales fell {fall} {during(period)} on the four weeks before"
                + (f", and {out}" if out else ""),
                lost * MONTH / period.days,
                "sales",
                "it would otherwise run out again"
                if out
                else "it recovers and the fall is not the season",
                f"Why did sales change for {member} {during(period)}?",
                once=bool(out),
            )
        )
    return found[:2]


def _slipped(story: Story) -> list[Action]:
    """The shop-wide lever that is furthest below its own level of the months before."""
    study, period = story.study, story.period
    start = study.recent(study.metric("sales"), period.days + 364).start
    if (period.start - start).days < 2 * WINDOW:
        return []
    earlier = Period(start=start, end=period.start - DAY)
    refs = study.available(_LEVERS, period, earlier)
    if not refs:
        return []
    now, then = (study.totals(["sales", *refs], p) for p in (period, earlier))
    if "sessions" in then:
        then["sessions"] *= period.days / earlier.days
    short = {ref: then[ref] / now[ref] - 1 for ref in refs if now.get(ref) and ref in then}
    found = []
    # While sales are growing, only a large slip is worth the effort.
    is_down = now["sales"] / period.days < then["sales"] / earlier.days
    for ref in sorted(
        (ref for ref in short if short[ref] > (0.15 if is_down else 0.3)),
        key=lambda ref: -short[ref],
    )[:2]:
        metric = study.metric(ref)
        usual = story.figure(f"Usual {name(metric)}", then[ref], metric.kind, when=earlier)
        what, _, how = _LEVERS[ref].partition(": ")
        found.append(
            Action(
                what,
                f"{name(metric)} came to {story.value(metric, now[ref])} {during(period)}, against "
                "a "
                f"usual {usual} over {calendar.name(earlier)}; {how}",
                now["sales"] * min(short[ref], 1) / 4 * MONTH / period.days,
                "sales",
                "a quarter of the gap closes and sales follow in proportion",
                f"What is the trend in {name(metric)}?",
            )
        )
    return found


def _buy_box(story: Story) -> list[Action]:
    study, period = story.study, story.period
    totals = study.totals(["sales", "buy_box"], period)
    if not 0 < totals.get("buy_box", 0) < LOW_BUY_BOX:
        return []
    share = story.share("Buy Box share", totals["buy_box"])
    return [
        Action(
            "Win the Buy Box more often",
            f"you held it for only {share} of page views {during(period)}; check prices, stock "
            "and delivery times against rival offers",
            totals["sales"] * 0.1 * MONTH / period.days,
            "sales",
            "your share grows by a tenth of itself and sales follow",
            "What is the trend in Buy Box share?",
        )
    ]
