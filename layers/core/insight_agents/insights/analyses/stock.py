"""What runs out and when, what to reorder, and what is not moving."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Period
from insight_agents.executor.sql import quoted
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.actions import MONTH, Action
from insight_agents.insights.story import Story, rough
from insight_agents.insights.study import Study, too_thin

WINDOW = 90
"""Days without a sale after which stock is dead."""
RATE_DAYS = 28
"""The selling rate is taken over this many of the latest days in stock."""
SAFETY = 1.65
"""Standard deviations of demand over the lead time: enough in 19 deliveries out of 20."""
SOON = 7
SLOW = 180
TOLD = 3


@dataclass(frozen=True)
class Position:
    products: pd.DataFrame
    counted: date
    sold: Period
    lead: int

    @property
    def due(self) -> pd.DataFrame:
        """To be ordered within a week, the most urgent first."""
        due = self.products[self.products["slack"] <= SOON]
        return due.sort_values(["cover", "takings"], ascending=[True, False])

    @property
    def dead(self) -> pd.DataFrame:
        rows = self.products[(self.products["stock"] > 0) & (self.products["sold"] == 0)]
        rows = rows if self.sold.days >= MONTH else rows.iloc[:0]
        return rows.sort_values(["tied", "stock"], ascending=False)

    def day(self, days: float) -> date | None:
        return self.counted + int(max(days, 0)) * DAY if days < 3650 else None


def analyse(study: Study) -> Story:
    position = _position(study)
    story = Story(study, Period(start=position.counted, end=position.counted))
    # A question about too much stock asks for the most cover first.
    order = study.plan.order
    is_surplus = order is not None and order.by == "days_of_cover" and order.descending
    for tell in (_idle, _reorder) if is_surplus else (_reorder, _idle):
        tell(story, position)
        story.paragraph()
    story.notes.append(
        f"This uses stock on {fmt.day(position.counted)} and a lead time of "
        f"{fmt.counted(position.lead, 'day')} (a shop setting). An order covers {MONTH} days "
        "beyond that plus a safety margin; take off any units already on their way."
    )
    story.ask(
        *(f"Forecast units for {name} for next month" for name in position.due["name"][:1]),
        "Are sales seasonal?",
        "What should I do next?",
    )
    return story


def _reorder(story: Story, position: Position) -> None:
    product = story.study.product
    due, moving = position.due, position.products.dropna(subset="cover").sort_values("cover")
    if len(due):
        first, *rest = (row for _, row in due.head(TOLD + 1).iterrows())
        story.say(_order_line(story, position, first))
        if rest:
            story.say(
                f"In all, {story.count(len(due), 'product')} need ordering within a week. Next:"
            )
            story.items([_order_line(story, position, row) for row in rest])
    else:
        story.say(f"Nothing{story.scope} needs reordering this week.")
        for _, row in moving.nsmallest(1, "slack").iterrows():
            story.say(f"Next, o{_order_line(story, position, row)[1:]}")
    table = story.table(
        "Stock and what to order",
        [
            story.members(product),
            ("stock", "In stock", "count"),
            ("rate", "Units a day", "ratio"),
            ("days_of_cover", "Days of cover", "days"),
            ("runs_out", "Runs out", "time"),
            ("order_by", "Order by", "time"),
            ("order", "To order this week", "count"),
        ],
        [
            (
                name,
                stock,
                rate,
                cover,
                position.day(cover),
                position.day(slack),
                int(order) if slack <= SOON else 0,
            )
            for name, stock, rate, cover, slack, order in moving[
                ["name", "stock", "rate", "cover", "slack", "order"]
            ].values
        ],
        most=200,
    )
    if table.rows:
        story.chart(charts.bar, table, product, "days_of_cover", title="Days of cover")


def _position(study: Study) -> Position:
    stock, units = study.metric("stock"), study.metric("units")
    product = study.require(study.product)
    sold = study.recent(units, WINDOW)
    # A count with no date of its own carries the day it was loaded, which may be after today.
    today, first = study.today, study.catalogue.span("stock")
    study = replace(study, today=first[1]) if first and first[0] > today else study
    taken = study.loaded(stock).end
    counted = min(taken, today)
    if (counted - sold.end).days > WINDOW:
        raise too_thin(
            f"The sales end on {fmt.day(sold.end)}, too long before the stock count. Load recent "
            "orders."
        )
    products = study.by(product, ["stock"], study.recent(stock, WINDOW))[["name", "stock"]]
    key = quoted(f"{product}_key")
    measures = [m for m in ("units", "sales", "cogs") if study.holders(m, product)]
    read = study.lines(sold, [product], *(measures or ["units"]))
    sums = ", ".join(f"sum({m})::DOUBLE AS {m}" for m in measures)
    sales = read.run(f"SELECT {key} AS key, date, {sums} FROM lines GROUP BY 1, 2").df()
    sales = sales.reindex(columns=["key", "date", "units", "sales", "cogs"])
    days = pd.DatetimeIndex(
        [d for start, end in read.days["units"] for d in pd.date_range(start, end)]
    )
    daily = _grid(sales, "units", products.index, days)
    counts = Period(start=min(sold.start, taken), end=taken)
    empty = study.lines(counts, [product], "stock").run(
        f"SELECT {key} AS key, date, 1.0::DOUBLE AS out FROM lines GROUP BY 1, 2 HAVING sum(stock) "
        "<= 0"
    )
    out = (_grid(empty.df(), "out", products.index, days) > 0) & (daily == 0)
    # With only one count, a product at zero has been out since its last sale.
    since_last_sale = np.cumsum(daily[:, ::-1], axis=1)[:, ::-1] == 0
    out |= since_last_sale & (products["stock"].to_numpy() <= 0)[:, None]
    is_daily = study.is_daily(units)
    usable = ~out if is_daily else np.ones_like(out)
    usable &= (np.cumsum(usable[:, ::-1], axis=1)[:, ::-1] <= RATE_DAYS) | (not is_daily)
    # A slow seller's last four weeks say too little, so its whole window counts.
    usable |= ~out & ((daily * usable).sum(axis=1) < 5)[:, None]
    recent = pd.DataFrame(np.where(usable, daily, np.nan), products.index)
    rate, lead = recent.mean(axis=1).fillna(0), study.catalogue.settings.lead_time_days
    swing = recent.std(axis=1).fillna(0) if is_daily else rate**0.5
    safety = SAFETY * swing * lead**0.5
    totals = (
        sales.groupby("key")[["units", "sales", "cogs"]].sum(min_count=1).reindex(products.index)
    )
    on_hand, selling = products["stock"].clip(lower=0), rate.where(rate > 0)
    slack = (on_hand - safety) / selling - lead
    products = products.assign(
        rate=rate,
        sold=totals["units"].fillna(0),
        cover=on_hand / selling,
        slack=slack,
        order=np.ceil(rate * (lead + MONTH) + safety - np.minimum(on_hand, rate * lead + safety)),
        takings=(rate * totals["sales"] / totals["units"]).fillna(0),
        tied=on_hand * _unit_costs(study, totals, on_hand),
    )
    return Position(products, counted, sold, lead)


def _grid(rows: pd.DataFrame, column: str, keys: pd.Index, days: pd.DatetimeIndex) -> np.ndarray:
    row, day = keys.get_indexer(pd.Index(rows["key"])), days.get_indexer(pd.Index(rows["date"]))
    known, grid = (row >= 0) & (day >= 0), np.zeros((len(keys), len(days)))
    grid[row[known], day[known]] = rows[column].fillna(0).to_numpy(float)[known]
    return grid


def _unit_costs(
    study: Study, recent: pd.DataFrame, on_hand: "pd.Series[float]"
) -> "pd.Series[float]":
    """What has not sold lately takes its cost from older sales."""
    costs = recent["cogs"] / recent["units"]
    if (recent["units"].isna() & (on_hand > 0)).any() and study.has("cogs", study.product):
        older = study.by(study.product, ["cogs", "units"], study.recent(study.metric("cogs"), 730))
        costs = costs.fillna(older["cogs"] / older["units"])
    return costs


def _state(story: Story, position: Position, row: "pd.Series[float]") -> str:
    name = str(row["name"])
    rate = story.figure("Units a day", rough(row["rate"], 2), "ratio", name)
    if row["stock"] <= 0:
        return f"it is out of stock, and sold {rate} a day when in stock"
    stock = story.figure("Stock", row["stock"], "count", name)
    cover = story.figure("Days of cover", round(row["cover"]), "days", name)
    out = position.day(row["cover"])
    return f"{stock} left at {rate} a day is {cover} of cover" + (
        f", to {fmt.day(out)}" if out else ""
    )


def _order_line(story: Story, position: Position, row: "pd.Series[float]") -> str:
    name, by = str(row["name"]), position.day(row["slack"])
    when = (
        "later"
        if by is None
        else "now"
        if by <= max(story.study.today, position.counted)
        else f"by {fmt.day(by)}"
    )
    return (
        f"Order {story.count(row['order'], 'unit', name)} of {name} {when}: "
        f"{_state(story, position, row)}."
    )


def _idle(story: Story, position: Position) -> None:
    dead, products = position.dead, position.products
    slow = products[products["cover"] > SLOW].sort_values(["tied", "cover"], ascending=False)
    if dead.empty and not story.paragraphs[0]:
        days = story.count(position.sold.days, "day")
        story.say(
            f"There is no dead stock{story.scope}: everything on hand has sold in the last {days}."
            if position.sold.days >= MONTH
            else f"With {days} of sales loaded, it is too early to call any stock dead."
        )
    if len(dead):
        tied = dead["tied"].sum()
        worth = f", which cost {story.money('Cost of dead stock', tied)}" if tied else ""
        story.say(
            f"Dead stock: {fmt.some(list(dead['name']))} sold nothing in "
            f"{story.count(position.sold.days, 'day')}, "
            f"with {story.count(dead['stock'].sum(), 'unit')} on hand{worth}."
        )
    if len(slow):
        cover = story.figure("Days of cover", SLOW, "days")
        story.say(f"Overstocked, with more than {cover} of cover: {fmt.some(list(slow['name']))}.")
    story.table(
        "Dead and slow stock",
        [
            story.members(story.study.product),
            ("stock", "In stock", "count"),
            ("units", f"Sold in {position.sold.days} days", "count"),
            ("cost", "Cost of the stock", "money"),
        ],
        pd.concat([dead, slow])[["name", "stock", "sold", "tied"]].values,
    )


def actions(story: Story) -> list[Action]:
    position, found = _position(story.study), []
    for _, row in position.due.nlargest(2, "takings").iterrows():
        name = str(row["name"])
        # Ordering today saves what would be lost by finding out only when the shelf is empty.
        days = min(position.lead, MONTH)
        found.append(
            Action(
                f"Reorder {story.count(row['order'], 'unit', name)} of {name}",
                _state(story, position, row),
                row["takings"] * days,
                "sales",
                f"it would otherwise be out of stock for a lead time of {story.count(days, 'day')}",
                "What should I reorder?",
                once=True,
            )
        )
    dead = position.dead
    if tied := dead["tied"].sum():
        found.append(
            Action(
                f"Clear {fmt.some(list(dead['name']), 2)}",
                f"stock that cost {story.money('Cost of dead stock', tied)} has not sold in "
                f"{story.count(position.sold.days, 'day')}",
                tied / 2,
                "cash",
                "a clearance recovers half of its cost",
                "Do I have dead stock?",
                once=True,
            )
        )
    return found
