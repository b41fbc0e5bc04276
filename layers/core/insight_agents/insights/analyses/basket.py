"""Which products are bought together more often than chance would have it."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from insight_agents.domain.plan import Filter, MemberFilter, Period
from insight_agents.executor.sql import quoted
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.generator.presenter import is_charge
from insight_agents.insights.causes import PRODUCT_LEVELS
from insight_agents.insights.story import Story
from insight_agents.insights.study import Study

MOST_MEMBERS = 100
FEWEST_ORDERS = 3
LEAST_LIFT = 1.5
FALSE_ALARMS = 0.05
MOST_LINES = 1_000_000
"""With no period given, a very large shop is judged on its latest days."""
TOLD = 3
_PAIRS = """
WITH held AS MATERIALIZED (
    SELECT DISTINCT hash("order") AS id, {member} AS name FROM lines
    WHERE "order" IS NOT NULL AND {member} IS NOT NULL
), members AS MATERIALIZED (
    SELECT *, row_number() OVER (ORDER BY anchor DESC, orders DESC, name) AS place FROM (
        SELECT name, count(*) AS orders, name IN (SELECT unnest($anchors::VARCHAR[])) AS anchor
        FROM held GROUP BY name
    )
), kept AS MATERIALIZED (
    SELECT id, place, anchor FROM held JOIN members USING (name) WHERE {kept}
), pairs AS (
    SELECT a.place AS one, b.place AS two, count(*) AS together
    FROM (FROM kept WHERE {first}) a JOIN kept b ON a.id = b.id AND a.place < b.place
    GROUP BY 1, 2
), totals AS (
    SELECT count(*) AS orders, count(*) FILTER (size > 1) AS mixed
    FROM (SELECT count(*) AS size FROM held GROUP BY id)
)
SELECT totals.orders, mixed, a.name AS first, b.name AS second,
    a.orders AS firsts, b.orders AS seconds, together
FROM totals LEFT JOIN pairs ON true
LEFT JOIN members a ON a.place = one LEFT JOIN members b ON b.place = two
"""


def analyse(study: Study) -> Story:
    dimension = study.require(study.split or study.product)
    study.require("order")
    sales = study.metric("sales")
    days = min(max(study.days_holding(MOST_LINES), 28), 730)
    period = study.period(sales, study.recent(sales, days))
    story, noun = Story(study, period), study.noun(dimension)
    pairs, orders, mixed = _pairs(study, dimension, period)
    story.ask(f"Top 10 {fmt.plural(noun)}", "What should I do next?")
    share = story.share("Share of orders with several", mixed / (orders or 1))
    several = f"Of {story.count(orders, 'order')}, {share} held more than one {noun}."
    if pairs.empty:
        story.say(
            f"No pair of {fmt.plural(noun)}{story.scope} was bought together clearly more often "
            f"than chance {story.when}.",
            several,
        )
        return story
    # Colours of one design are a set rather than a cross-sell, so one of those is enough.
    unlike = np.array([not _alike(a, b) for a, b in pairs[["first", "second"]].values])
    told = pairs[unlike | (np.arange(len(pairs)) == 0)].head(TOLD)
    story.say(
        f"These were bought together most{story.scope} {story.when}, and are worth a bundle or a "
        "cross-sell:"
    )
    story.items([_line(story, row) for _, row in told.iterrows()])
    story.paragraph(several)
    table = story.table(
        "Bought together",
        [
            ("pair", fmt.upper(fmt.plural(noun)), "label"),
            ("orders", "Orders with both", "count"),
            ("confidence", "Of orders with the first", "rate"),
            ("lift", "Times chance", "ratio"),
        ],
        [
            (f"{a} + {b}", *rest)
            for a, b, *rest in pairs[["first", "second", "together", "share", "lift"]].values
        ],
        most=15,
    )
    story.chart(charts.bar, table, "pair", "orders")
    return story


def _is_anchor(item: Filter) -> bool:
    """A filter on products says what a pair must include, not which lines to keep."""
    return getattr(item, "dimension", None) in PRODUCT_LEVELS and not getattr(
        item, "exclude", False
    )


def _pairs(study: Study, dimension: str, period: Period) -> tuple[pd.DataFrame, int, int]:
    """The pairs that beat chance, the most extra orders first; all orders; those with several."""
    anchors: list[str] = []
    if any(map(_is_anchor, study.plan.filters)):
        anchors = list(
            study.by(dimension, ["sales"], period).nlargest(MOST_MEMBERS, "sales")["name"]
        )
        anchors = anchors or [
            m for f in study.plan.filters if isinstance(f, MemberFilter) for m in f.members
        ]
    whole = study.filtered([item for item in study.plan.filters if not _is_anchor(item)])
    read, column = whole.lines(period, ["order", dimension]), quoted(dimension)
    kept, first = ("true", "anchor") if anchors else (f"place <= {MOST_MEMBERS}", "true")
    sql = _PAIRS.format(member=column, kept=kept, first=first)
    rows = read.run(sql, {"anchors": anchors}).df()
    orders, mixed = int(rows["orders"].iloc[0]), int(rows["mixed"].iloc[0])
    rows = rows.dropna().astype({"firsts": float, "seconds": float, "together": int})
    expected = rows["firsts"] * rows["seconds"] / orders
    z = 2 * (np.sqrt(rows["together"] + 0.375) - np.sqrt(expected + 0.375))
    bar = -NormalDist().inv_cdf(FALSE_ALARMS / max(len(rows), 1))
    rows = rows.assign(
        lift=rows["together"] / expected,
        share=rows["together"] / rows["firsts"],
        extra=rows["together"] - expected,
    )
    rows = rows[(z > bar) & (rows["lift"] >= LEAST_LIFT) & (rows["together"] >= FEWEST_ORDERS)]
    charges = [name for name in {*rows["first"], *rows["second"]} if is_charge(name)]
    rows = rows[~rows["first"].isin(charges) & ~rows["second"].isin(charges)]
    return (
        rows.sort_values(["extra", "first", "second"], ascending=[False, True, True]),
        orders,
        mixed,
    )


def _alike(first: str, second: str) -> bool:
    a, b = set(first.casefold().split()), set(second.casefold().split())
    return len(a & b) >= 2


def _line(story: Story, row: pd.Series) -> str:
    first, second = row["first"], row["second"]
    pair = f"{first} + {second}"
    share = story.share("Share of the first's orders", round(row["share"], 2), pair)
    lift = story.figure("Lift", round(row["lift"], 1), "ratio", pair)
    return (
        f"{first} with {second}: {story.count(row['together'], 'order', pair)}, which is {share} "
        f"of those for the first and {lift} times what chance would give."
    )
