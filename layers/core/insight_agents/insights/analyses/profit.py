"""What takes the money between sales and profit, and which members lose it."""

import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Period
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.actions import MONTH, Action
from insight_agents.insights.analyses import discounts
from insight_agents.insights.story import Story, during, name
from insight_agents.insights.study import Study

TOLD = 3
THIN = 0.25
"""A margin below this part of the shop's is worth a word, though it is no loss."""
_GROUPS = ("sub_category", "category", "state", "country", "channel")


def analyse(study: Study) -> Story:
    profit, margin = study.metric("profit"), study.metric("margin")
    period = study.period(profit)
    story = Story(study, period, profit)
    recipe = study.recipe(profit.top, within=[period]) or ()
    costs = [term.column for term in recipe if term.sign < 0]
    totals = study.totals(["profit", "margin", "sales", *costs], period)
    made, sales = totals.get("profit", 0), totals.get("sales", 0)
    rate = f", a margin of {story.value(margin, totals['margin'])}" if "margin" in totals else ""
    story.say(
        f"Profit{story.scope} was {story.value(profit, made)} {story.when} on sales of "
        f"{story.money('Sales', sales)}{rate}."
    )
    then: dict[str, float] = {}
    if baseline := study.baseline(profit, period, study.plan.compare):
        story.baseline, then = baseline, study.totals(["profit", "margin", "sales"], baseline)
        if "margin" in then and "margin" in totals:
            story.say(
                f"That is {story.moved(profit, made, then['profit'])} on "
                f"{calendar.name(baseline)}, "
                f"and {story.went(margin, totals['margin'], then['margin'])}."
            )
    story.summary({ref: value for ref, value in totals.items() if ref not in costs}, then)
    if costs and sales:
        _costs(story, sales, made, {ref: totals.get(ref, 0) for ref in costs})
    # One month holds too few sales of most products to judge them by.
    longer = period if study.plan.period else study.recent(profit, 365)
    dimension = study.split or study.product
    story.paragraph()
    if study.has("profit", dimension, within=[longer]):
        _losers(story, dimension, longer)
    if study.split:
        story.paragraphs.reverse()
    else:
        _losing_groups(story, longer)
    if _discount(study) or study.has("discounts"):
        told = discounts.deep_losses(story, longer)
        story.paragraphs[0 if made < 0 else -1] += filter(None, [told])
    story.ask(
        f"Why did profit{story.scope} change {story.when}?" if baseline else None,
        "Are my discounts paying off?" if _discount(study) or study.has("discounts") else None,
        "Are my ads paying off?" if study.has("acos") else None,
        "Top 10 products by profit" if study.has("profit", study.product) else None,
    )
    return story


def _costs(story: Story, sales: float, profit: float, costs: dict[str, float]) -> None:
    metrics = [story.study.metric(ref) for ref in sorted(costs, key=lambda ref: -costs[ref])]
    taken = [
        f"{name(m)} took {story.share(f'{m.label} as a share of sales', costs[m.ref] / sales)}"
        for m in metrics
        if costs[m.ref]
    ]
    story.say(f"Out of sales, {fmt.join(taken)}." if taken else None)
    steps = [("Sales", sales), *((m.label, -costs[m.ref]) for m in metrics)]
    left = profit - sum(amount for _, amount in steps)
    steps += [("Not covered by every source", left)] if abs(left) >= 0.005 else []
    table = story.table(
        "From sales to profit",
        [("item", "Item", "label"), ("amount", "Amount", "money"), ("share", "Of sales", "rate")],
        [(label, amount, amount / sales) for label, amount in steps],
    )
    story.waterfall(table, "item", "amount", "Profit")


def _discount(study: Study) -> str | None:
    column = study.catalogue.column("discount")
    return column.name if column and column.unit == "rate" else None


def _ranked(study: Study, dimension: str, period: Period) -> pd.DataFrame:
    """The least profitable first."""
    refs = ["profit", "sales", *filter(None, [_discount(study)])]
    rows = study.by(dimension, refs, period).dropna(subset="profit").sort_values("profit")
    return rows.assign(margin=rows["profit"] / rows["sales"].where(rows["sales"] > 0))


def _loss(story: Story, row: "pd.Series[float]", period: Period) -> str:
    member = str(row["name"])
    lost = story.figure("Loss", -row["profit"], "money", member, period)
    if row.get("discount", 0) >= 0.2:
        depth = story.figure("Average discount", round(row["discount"], 2), "rate", member, period)
        return f"{member} (lost {lost} at an average discount of {depth})"
    return f"{member} (lost {lost})"


def _losers(story: Story, dimension: str, period: Period) -> None:
    study, noun = story.study, story.study.noun(dimension)
    rows = _ranked(study, dimension, period)
    if len(rows) < 2:
        return
    losers, opening = rows[rows["profit"] < 0], fmt.upper(during(period))
    if len(losers):
        lost = story.figure("Total loss", -losers["profit"].sum(), "money", when=period)
        worst = [_loss(story, row, period) for _, row in losers.head(TOLD).iterrows()]
        story.figure(f"Loss-making {fmt.plural(noun)}", len(losers), "count", when=period)
        story.say(
            f"{opening}, {len(losers):,} of {story.count(len(rows), noun)} lost money, {lost} in "
            "all. "
            f"The worst: {fmt.join(worst)}."
        )
    else:
        overall = rows["profit"].sum() / (rows["sales"].sum() or 1)
        story.say(f"{opening}, no {noun} lost money.")
        for member, margin in rows.nsmallest(1, "margin")[["name", "margin"]].values:
            word = (
                "barely pays, with a margin of"
                if margin < THIN * overall
                else "has the thinnest margin,"
            )
            story.say(f"{member} {word} {story.figure('Margin', margin, 'rate', member, period)}.")
    best = rows.iloc[-1]
    if best["profit"] > 0:
        earned = story.figure("Profit", best["profit"], "money", best["name"], period)
        story.say(f"{best['name']} earned most, {earned}.")
    table = story.table(
        f"The least profitable {fmt.plural(noun)}, {calendar.name(period)}",
        [
            story.members(dimension),
            ("profit", "Profit", "money"),
            ("sales", "Sales", "money"),
            ("margin", "Margin", "rate"),
            ("discount", "Average discount", "rate"),
        ],
        rows.head(max(len(losers), 10))
        .reindex(columns=["name", "profit", "sales", "margin", "discount"])
        .values,
    )
    story.chart(charts.bar, table, dimension, "profit")


def _groups(study: Study, period: Period) -> list[tuple[str, pd.DataFrame]]:
    """The loss-making members of the first kind of range and of place that has any."""
    fixed = {getattr(item, "dimension", None) for item in study.plan.filters}
    found = []
    for kinds in (_GROUPS[:2], _GROUPS[2:]):
        usable = [d for d in kinds if d not in fixed and study.has("profit", d, within=[period])]
        for dimension in usable[:1]:
            rows = _ranked(study, dimension, period)
            found += [(dimension, rows[rows["profit"] < 0])] if len(rows) > 1 else []
    return [(dimension, rows) for dimension, rows in found if len(rows)]


def _losing_groups(story: Story, period: Period) -> None:
    for dimension, rows in _groups(story.study, period):
        worst = [_loss(story, row, period) for _, row in rows.head(2).iterrows()]
        story.say(f"By {story.study.noun(dimension)}, the losses are largest in {fmt.join(worst)}.")


def actions(story: Story) -> list[Action]:
    study = story.study
    period = study.recent(study.metric("profit"), 365)
    found = []
    for dimension in (d for d in ("sub_category", study.product) if study.has("profit", d)):
        rows = _ranked(study, dimension, period)
        for _, row in rows[rows["profit"] < 0].head(1).iterrows():
            member = str(row["name"])
            lost = story.figure("Loss", -row["profit"], "money", member, period)
            found.append(
                Action(
                    f"Reprice or drop {member}",
                    f"it lost {lost} {during(period)}",
                    -row["profit"] * MONTH / period.days,
                    "profit",
                    "it is brought to break even and other sales do not suffer",
                    "Which products lose money?",
                )
            )
    return found[:1]
