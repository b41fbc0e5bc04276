"""Whether advertising pays, and which campaigns or products are above break-even."""

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Period
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.actions import MONTH, Action
from insight_agents.insights.story import Story, during
from insight_agents.insights.study import Study

TOLD = 3
CLOSE = 0.1
"""A loss of less than this part of the spend is as good as breaking even."""


def analyse(study: Study) -> Story:
    spend = study.metric("ad_spend")
    period = study.period(spend)
    story = Story(study, period)
    refs = ["ad_spend", *study.available(("ad_sales", "acos", "tacos"), period)]
    totals = study.totals(refs, period)
    spent = story.value(spend, totals.get("ad_spend", 0))
    story.ask(
        "What is the trend in ACOS?" if "acos" in refs else None,
        "Which products lose money?",
        "What should I do next?",
    )
    story.summary(totals)
    if "ad_sales" not in refs or not totals.get("ad_spend"):
        burden = (
            f", {story.share('TACOS', totals['tacos'])} of sales" if totals.get("tacos") else ""
        )
        story.say(f"Ad spend{story.scope} was {spent} {story.when}{burden}.")
        if "ad_sales" not in refs:
            story.say("To tell whether it pays, load a report with attributed sales.")
        return story
    dimension = next(
        (d for d in (study.split, "campaign", study.product) if d and study.has("acos", d)), None
    )
    rows = _rows(study, dimension, period)
    _verdict(story, totals, rows, spent)
    if baseline := study.baseline(spend, period, study.plan.compare):
        story.baseline, then = baseline, study.totals(refs, baseline)
        moves = [
            story.went(study.metric(r), totals[r], then[r])
            for r in ("acos", "ad_spend")
            if r in then and r in totals
        ]
        story.say(f"Since {calendar.name(baseline)}, {fmt.join(moves)}.")
    if "tacos" in totals:
        story.say(f"Ads took {story.share('TACOS', totals['tacos'])} of all sales.")
    story.paragraph()
    losers = rows[rows["loss"] > CLOSE * rows["ad_spend"]]
    if dimension:
        if len(losers):
            story.say(f"Cut or fix {story.count(len(losers), study.noun(dimension))}:")
            story.items(
                [f"{row['name']}: {_fault(story, row)}." for _, row in losers.head(TOLD).iterrows()]
            )
        elif rows["break_even"].notna().all():
            story.say(f"No {study.noun(dimension)} is clearly above its break-even.")
        else:
            worst = rows.sort_values("acos", ascending=False).iloc[0]
            story.say(
                f"The highest ACOS is {story.share('ACOS', worst['acos'], worst['name'])}, for "
                f"{worst['name']}."
            )
        for _, row in rows[rows["acos"] < 0.7 * rows["break_even"]].nlargest(1, "net").iterrows():
            story.paragraph(f"{row['name']} has most room to grow: {_against(story, row)}.")
    if study.split:
        story.paragraphs.append(story.paragraphs.pop(0))
    table = story.table(
        f"Ads by {study.noun(dimension)}" if dimension else "Ads",
        [
            story.members(dimension or "campaign"),
            ("ad_spend", "Ad spend", "money"),
            ("ad_sales", "Attributed sales", "money"),
            ("acos", "ACOS", "rate"),
            ("break_even", "Break-even ACOS", "rate"),
            ("net", "Profit after ads", "money"),
        ],
        rows[["name", "ad_spend", "ad_sales", "acos", "break_even", "net"]].values,
    )
    rates = [column.name for column in table.columns if column.kind == "rate"]
    story.charts.append(charts.bar(table, dimension or "campaign", rates or ["ad_spend"]))
    if rows["break_even"].isna().all():
        story.notes.append("Break-even ACOS is your margin before ads. Load unit costs to get it.")
    return story


def _margins(study: Study, period: Period) -> tuple[float, "pd.Series[float]"]:
    """The margin before advertising: the shop's, and each product's by its key."""
    # Campaigns are no part of a sale, and a quarter steadies the margin of a slow product.
    shop = study.filtered(
        [f for f in study.plan.filters if getattr(f, "dimension", None) != "campaign"]
    )
    if not shop.has("profit", within=[period]):
        return np.nan, pd.Series(dtype=float)
    longer = Period(
        start=max(
            shop.loaded(shop.metric("profit")).start,
            min(period.start, period.end - 90 * calendar.DAY),
        ),
        end=period.end,
    )

    def refs(*dimensions: str) -> list[str]:
        recipe = shop.recipe(shop.metric("profit").top, *dimensions, within=[period]) or ()
        return ["profit", "sales", *(t.column for t in recipe if t.column == "ad_spend")]

    totals = shop.totals(refs(), longer)
    overall = (totals.get("profit", np.nan) + totals.get("ad_spend", 0)) / (
        totals.get("sales") or np.nan
    )
    if not shop.has("profit", shop.product, within=[period]):
        return overall, pd.Series(dtype=float)
    rows = shop.by(shop.product, refs(shop.product), longer)
    before_ads = rows["profit"] + rows.reindex(columns=["ad_spend"])["ad_spend"].fillna(0)
    return overall, before_ads / rows["sales"].where(rows["sales"] > 0)


def _rows(study: Study, dimension: str | None, period: Period) -> pd.DataFrame:
    """The greatest loss first. A campaign breaks even at the margin of the products in it."""
    overall, margins = _margins(study, period)
    product = study.product
    by_product = len(margins) > 0 and study.has("acos", product, *filter(None, [dimension]))
    groups = list(dict.fromkeys(filter(None, [dimension, product if by_product else None])))
    rows = study.frame(["ad_spend", "ad_sales"], period, dimensions=groups).df.fillna(
        {"ad_spend": 0, "ad_sales": 0}
    )
    margin = rows[f"{product}_key"].map(margins).fillna(overall) if by_product else overall
    rows = rows.assign(
        name=rows[dimension] if dimension else "All ads", earned=rows["ad_sales"] * margin
    )
    rows = rows.groupby("name", as_index=False)[["ad_spend", "ad_sales", "earned"]].sum(min_count=1)
    rows = rows[rows["ad_spend"] > 0]
    sold = rows["ad_sales"].where(rows["ad_sales"] > 0)
    return rows.assign(
        acos=rows["ad_spend"] / sold,
        break_even=(rows["earned"] / sold).fillna(overall),
        net=rows["earned"] - rows["ad_spend"],
        # Without costs, only spending more than the sales is sure to be a loss.
        loss=rows["ad_spend"] - rows["earned"].fillna(rows["ad_sales"]),
    ).sort_values("loss", ascending=False)


def _verdict(story: Story, totals: dict[str, float], rows: pd.DataFrame, spent: str) -> None:
    sold = story.money("Attributed sales", totals.get("ad_sales", 0))
    acos = f", an ACOS of {story.share('ACOS', totals['acos'])}" if "acos" in totals else ""
    figures = f"{spent} of spend brought {sold} of attributed sales{acos}"
    if rows["net"].isna().any() or not rows["ad_sales"].sum():
        story.say(f"{fmt.upper(story.when)}{story.scope}, {figures}.")
        return
    net, even = rows["net"].sum(), rows["earned"].sum() / rows["ad_sales"].sum()
    story.say(
        f"Ads{story.scope} {'paid' if net > 0 else 'lost money'} {story.when}: {figures} against a "
        f"break-even of {story.share('Break-even ACOS', even)}, "
        f"{'leaving' if net > 0 else 'a loss of'} "
        f"{story.figure('Profit after ads', net, 'money', change=True)}."
    )


def _against(story: Story, row: "pd.Series[float]") -> str:
    name = str(row["name"])
    acos = f"an ACOS of {story.share('ACOS', row['acos'], name)}"
    if np.isnan(row["break_even"]):
        return acos
    return (
        f"{acos} against a break-even of {story.share('Break-even ACOS', row['break_even'], name)}"
    )


def _fault(story: Story, row: "pd.Series[float]") -> str:
    name = str(row["name"])
    if not row["ad_sales"]:
        return f"{story.money('Ad spend', row['ad_spend'], name)} of spend brought no sales"
    least = "at least " * bool(np.isnan(row["net"]))
    return f"{_against(story, row)} lost {least}{story.money('Loss on ads', row['loss'], name)}"


def actions(story: Story) -> list[Action]:
    study = story.study
    period = study.recent(study.metric("acos"), 2 * MONTH)
    dimension = next((d for d in ("campaign", study.product) if study.has("acos", d)), None)
    rows = _rows(study, dimension, period)
    return [
        Action(
            f"Cut the bids on {row['name']}",
            f"{_fault(story, row)} {during(period)}",
            row["loss"] * MONTH / period.days,
            "profit",
            "it brings no sales beyond the attributed ones",
            "Are my ads paying off?",
        )
        for _, row in rows[rows["loss"] > CLOSE * rows["ad_spend"]].head(2).iterrows()
    ]
