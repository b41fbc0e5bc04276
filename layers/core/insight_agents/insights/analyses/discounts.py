"""Whether discounts bring in more than they cost."""

import numpy as np
import pandas as pd

from insight_agents.domain.plan import Period
from insight_agents.executor.lines import Lines
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.actions import MONTH, Action
from insight_agents.insights.story import Story, during
from insight_agents.insights.study import Study

FEWEST_LINES = 10
_BANDS = 10
"""Depths are rounded up to tenths."""


def analyse(study: Study) -> Story:
    sales = study.metric("sales")
    period = study.period(sales, study.recent(sales, 365))
    story = Story(study, period)
    bands = _bands(study, period)
    cut = bands[bands.index > 0]
    story.ask(
        "Which products lose money?" if study.has("profit") else None, "What should I do next?"
    )
    if cut.empty:
        story.say(f"No discounts were given{story.scope} {story.when}.")
        return story
    losing = _losing(bands)
    if len(losing):
        floor = _floor(story, bands, losing)
        story.say(
            f"Discounts{story.scope} deeper than {floor} lose money: those lines lost "
            f"{story.money('Loss on deep discounts', -losing['profit'].sum())} {story.when}."
        )
    promotion, is_gain = _promotions(story)
    if not len(losing):
        story.say(_verdict(bands, promotions_paid=is_gain))
    given = story.money("Given away in discounts", cut["given"].sum())
    share = story.share("Share of lines discounted", cut["lines"].sum() / bands["lines"].sum())
    story.say(
        f"In all you gave away {given}, on {share} of order lines."
        if len(losing)
        else f"Discounts{story.scope} cost {given} {story.when}, on {share} of order lines."
    )
    if 0 in bands.index:
        _trade_off(story, bands.loc[0].to_dict(), cut.sum(min_count=1).to_dict())
    story.paragraph(promotion)
    story.summary(
        study.totals(study.available(("sales", "discounts", "discount", "profit"), period), period)
    )
    table = story.table(
        "By depth of discount",
        [
            ("depth", "Discount", "label"),
            ("order_items", "Order lines", "count"),
            ("given", "Given away", "money"),
            ("paid", "Paid", "money"),
            ("units", "Units a line", "ratio"),
            ("profit", "Profit", "money"),
            ("margin", "Margin", "rate"),
        ],
        [
            (
                _label(band),
                int(lines),
                given,
                paid,
                units / lines,
                profit,
                profit / paid if paid else None,
            )
            for band, (lines, given, paid, units, profit) in zip(
                bands.index, bands.to_numpy(), strict=True
            )
        ],
    )
    has_profit = bands["profit"].notna().any()
    story.chart(charts.bar, table, "depth", "profit" if has_profit else "given")
    if not has_profit:
        story.notes.append("Without costs I can't tell whether they pay. Load unit costs.")
    elif not study.holders("own_profit"):
        story.notes.append("Profit here is before refunds and advertising.")
    return story


def _lines(study: Study, period: Period) -> tuple[Lines, str]:
    """The sale lines, and SQL that gives each one's `paid`, `given`, `units` and `profit`."""
    column = study.catalogue.column("discount")
    have = [m for m in ("units", "own_profit", "cogs", "fees") if study.holders(m, "sales")]
    if column and column.unit == "rate":  # a rate is already taken off the sales
        read = study.lines(period, ["discount"], "sales", *have)
        paid, given = "sales", "coalesce(sales * discount / nullif(1 - discount, 0), 0)"
    else:
        study.metric("discounts")
        read = study.lines(period, [], "sales", "discounts", *have)
        paid, given = "sales - coalesce(discounts, 0)", "coalesce(discounts, 0)"
    profit = f"{paid} - cogs" + " - coalesce(fees, 0)" * ("fees" in have)
    profit = "own_profit" if "own_profit" in have else profit if "cogs" in have else "NULL"
    return read, (
        f"(SELECT date, ({paid})::DOUBLE AS paid, ({given})::DOUBLE AS given, "
        f"{'units' if 'units' in have else 1}::DOUBLE AS units, ({profit})::DOUBLE AS profit "
        "FROM lines WHERE sales > 0)"
    )


def _bands(study: Study, period: Period) -> pd.DataFrame:
    read, sales = _lines(study, period)
    # A discount rounded to the cent is a little off its nominal depth.
    band = (
        f"CASE WHEN given > 0 THEN greatest(ceil(given / (paid + given) * {_BANDS} - 0.05), 1) "
        "ELSE 0 END"
    )
    return (
        read.run(
            f"SELECT ({band})::INT AS band, count(*) AS lines, sum(given) AS given, sum(paid) AS "
            "paid, "
            f"sum(units) AS units, sum(profit) AS profit FROM {sales} GROUP BY 1 ORDER BY 1"
        )
        .df()
        .set_index("band")
        .astype(float)
    )


def _label(band: int) -> str:
    return (
        f"Over {(band - 1) * _BANDS}% to {band * _BANDS}%"
        if band > 1
        else ("None", f"Up to {_BANDS}%")[band]
    )


def _losing(bands: pd.DataFrame) -> pd.DataFrame:
    """The bands from the depth at which cutting them all off would save most."""
    cut = bands[bands.index > 0]
    beyond = cut["profit"].fillna(0)[::-1].cumsum()[::-1]
    losing = cut[cut.index >= beyond.idxmin()] if len(cut) and beyond.min() < 0 else cut.iloc[:0]
    return losing if losing["lines"].sum() >= FEWEST_LINES else cut.iloc[:0]


def _floor(story: Story, bands: pd.DataFrame, losing: pd.DataFrame) -> str:
    paying = [band for band in bands.index if band < losing.index[0]]
    return story.share("Deepest discount that pays", max(paying, default=0) / _BANDS)


def _verdict(bands: pd.DataFrame, *, promotions_paid: bool | None) -> str | None:
    cut = bands[bands.index > 0].sum(min_count=1)
    if np.isnan(cut["profit"]):
        return None
    if 0 not in bands.index:
        verdict = "The promotion looks worth it." if promotions_paid else "It did not pay."
        return None if promotions_paid is None else verdict
    full = bands.iloc[0]
    lift = (cut["units"] / cut["lines"]) / (full["units"] / full["lines"]) - 1
    if cut["profit"] > 0 and lift >= cut["given"] / cut["profit"]:
        return "Discounts look worth it: buyers take enough extra units to cover them."
    if promotions_paid:
        return "Shop-wide promotions look worth it, but everyday discounts show no sign of paying."
    return "Discounts show no sign of paying for themselves."


def _trade_off(story: Story, full: dict[object, float], cut: dict[object, float]) -> None:
    """The extra units that discounts would need to bring, against the extra that is seen."""
    lift = (cut["units"] / cut["lines"]) / (full["units"] / full["lines"]) - 1
    if cut["profit"] > 0 and full["profit"] > 0:
        needed = story.share("Extra units needed", round(cut["given"] / cut["profit"], 2))
        margins = [
            story.share(f"Margin on {kind} lines", row["profit"] / row["paid"])
            for kind, row in (("discounted", cut), ("full price", full))
        ]
        story.say(
            f"Discounted lines made a margin of {margins[0]} against {margins[1]} at full price, "
            f"so they pay only if they sell at least {needed} more units than would have sold "
            "anyway."
        )
    if abs(lift) < 0.05:
        story.say("Buyers took no more units on a discounted line than at full price.")
    else:
        more = story.figure("Change in units a line", round(lift, 2), "rate", change=True)
        story.say(
            f"Buyers took {more} {'more' if lift > 0 else 'fewer'} units on a discounted line."
        )


def _promotions(story: Story) -> tuple[str | None, bool | None]:
    """Days when nearly everything was discounted against the days before, and whether they paid."""
    study, period = story.study, story.period
    loaded = study.loaded(study.metric("sales"))
    wider = Period(
        start=max(loaded.start, (pd.Timestamp(period.start) - pd.Timedelta(days=28)).date()),
        end=period.end,
    )
    read, sales = _lines(study, wider)
    days = (
        read.run(
            "SELECT date, count(*) AS lines, avg((given > 0)::INT) AS share, sum(units) AS units, "
            f"sum(profit) AS profit FROM {sales} GROUP BY date ORDER BY date"
        )
        .df()
        .set_index("date")
        .astype(float)
    )
    is_sale = (days["share"] >= days["share"].median() + 0.45) & (days["lines"] >= 2 * FEWEST_LINES)
    usual = days.where(~is_sale).rolling("28D", min_periods=7).mean()
    on = is_sale & usual["units"].notna() & (days.index >= pd.Timestamp(period.start))
    if not on.any():
        return None, None
    clauses = []
    for column in ("units", "profit"):
        lift = days.loc[on, column].sum() / (usual.loc[on, column].sum() or np.nan) - 1
        if np.isfinite(lift) and usual.loc[on, column].sum() > 0:
            size = story.figure(
                f"Change in {column} on promotion days", round(lift, 2), "rate", change=True
            )
            clauses.append(f"{column} {'up' if lift > 0 else 'down'} {size}")
    told = (
        f"Shop-wide promotion ({story.count(on.sum(), 'day')}, to {fmt.day(days.index[on][-1])}) "
        f"saw {fmt.join(clauses)} on the weeks before, though the occasion may have done part of "
        "that."
    )
    return told, bool(days.loc[on, "profit"].sum() > usual.loc[on, "profit"].sum())


def deep_losses(story: Story, period: Period) -> str | None:
    """How much of a loss comes from deep discounts, against what the other lines made."""
    bands = _bands(story.study, period)
    losing = _losing(bands)
    if losing.empty:
        return None
    lost, rest = -losing["profit"].sum(), bands["profit"].drop(losing.index).sum()
    made = story.figure("Profit on other lines", rest, "money", when=period)
    return (
        f"Deep discounts lose money: {during(period)}, lines discounted by more than "
        f"{_floor(story, bands, losing)} lost "
        f"{story.figure('Loss on deep discounts', lost, 'money', when=period)}"
        + (f", while the rest made {made}." if rest else ".")
    )


def actions(story: Story) -> list[Action]:
    study = story.study
    period = study.recent(study.metric("sales"), 365)
    bands = _bands(study, period)
    losing = _losing(bands)
    if losing.empty:
        return []
    lost = -losing["profit"].sum()
    amount = story.figure("Loss on deep discounts", lost, "money", when=period)
    return [
        Action(
            f"Cap discounts at {_floor(story, bands, losing)}",
            f"lines with deeper ones lost {amount} {during(period)}",
            lost * MONTH / period.days,
            "profit",
            "every one of those sales is lost with the discount",
            "Are my discounts paying off?",
        )
    ]
