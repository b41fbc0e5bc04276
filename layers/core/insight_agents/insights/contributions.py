"""The tables and charts of a change: each adds up to it exactly."""

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights import evidence
from insight_agents.insights.causes import Culprit, Inquiry
from insight_agents.insights.drivers import Change, Range
from insight_agents.insights.stats.arrays import divide
from insight_agents.insights.story import (
    Heading,
    Story,
    change_kind,
    heading,
    is_level,
    name,
)

LISTED = 8
LONG_LIST = 150
GROUPINGS = ("category", "channel", "country", "region")
_BRIDGE = {
    "price": "Prices",
    "volume": "Volume",
    "mix": "Mix of products",
    "new": "Products not sold before",
    "lost": "Products no longer sold",
}


def tabulate(
    story: Story,
    change: Change,
    inquiry: Inquiry,
    culprits: list[Culprit],
    sold: Range | None,
    *,
    is_noise: bool,
) -> None:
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
    preferred = [d for d in (study.split, study.product, *GROUPINGS) if d]
    choices = [d for d in (*preferred, *inquiry.varied) if d in inquiry.varied]
    if not inquiry.is_possible and not metric.bottom:
        choices = [
            d
            for d in (study.split, *GROUPINGS, study.product)
            if d and study.has(metric.ref, d, within=inquiry.periods)
        ]
    dimension = culprits[0].dimension if culprits else next(iter(choices), None)
    if dimension:
        rows = (
            _rate_parts(inquiry, dimension)
            if metric.bottom
            else _parts(story, inquiry, dimension, sold)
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
        story.waterfall(table, dimension, "effect", "Change")
        if metric.bottom and not is_noise:
            _tell_mix(story, change, rows, dimension)
        elif not metric.bottom and not culprits:
            _tell_movers(story, change, rows, is_asked=bool(study.split) or not inquiry.is_possible)
    elif drivers.rows:
        story.waterfall(drivers, "driver", "effect", "Change")
    if sold:
        parts = [(label, getattr(sold.bridge, key)) for key, label in _BRIDGE.items()]
        parts = [(label, amount) for label, amount in parts if abs(amount) > 1e-9 * abs(change.old)]
        left = change.amount - sum(amount for _, amount in parts)
        parts += [("Sales with no product", left)] if abs(left) >= 0.005 else []
        story.table(
            "The change, by price, volume and mix", [("part", "Part", "label"), effect], parts
        )
    _chart_days(story, inquiry)


def _parts(story: Story, inquiry: Inquiry, dimension: str, sold: Range | None) -> pd.DataFrame:
    ref = inquiry.metric.ref
    if sold and dimension == story.study.product:
        rows = sold.products[["name", "sales0", "sales1"]]
    else:
        rows = story.study.versus(dimension, [ref], story.period, inquiry.baseline)
        rows = rows[["name", f"{ref}_previous", ref]]
    rows = rows.set_axis(["name", "old", "new"], axis=1).fillna({"old": 0, "new": 0})
    return rows.assign(effect=rows["new"] - rows["old"])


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
    if is_level(change.new, change.old) or not 0.45 <= mix / change.amount <= 1.8:
        return
    size = story.figure(f"Effect of mix on {name(metric)}", mix, change_kind(metric), change=True)
    members = fmt.plural(story.study.noun(dimension))
    story.say(
        f"Mix {'added' if mix > 0 else 'took off'} {size}: more of the business went to {members} "
        f"with a {'higher' if mix > 0 else 'lower'} {name(metric)}."
    )


def _tell_movers(story: Story, change: Change, rows: pd.DataFrame, *, is_asked: bool) -> None:
    """With no cause, the largest movers: if asked for, or if a few out of many are much of it."""
    movers = rows[rows["effect"] * change.amount > 0]
    movers = movers.iloc[np.argsort(-movers["effect"].abs().to_numpy())[:3]]
    is_lumpy = len(rows) > LONG_LIST and abs(movers["effect"].sum()) > 0.3 * abs(change.amount)
    if not (is_asked or is_lumpy):
        return
    label, kind = f"Change in {name(change.metric)}", change_kind(change.metric)
    listed = [
        f"{member} ({story.figure(label, amount, kind, member, change=True)})"
        for member, amount in movers[["name", "effect"]].values
    ]
    if listed:
        story.say(
            f"The largest single {'rises' if change.amount > 0 else 'falls'} were "
            f"{fmt.join(listed)}."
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
    story.chart(charts.line, table, "period", metric.ref)
