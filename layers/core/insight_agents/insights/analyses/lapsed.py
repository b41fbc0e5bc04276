"""Valuable customers who have been silent for much longer than is usual for them."""

import pandas as pd

from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Period
from insight_agents.executor.sql import literal, quoted
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.actions import MONTH, Action
from insight_agents.insights.story import Story
from insight_agents.insights.study import Study, too_thin

REGULAR = 3
"""Days with an order that make a habit."""
GAPS = 3
SHORTEST_SILENCE = 60
GONE = 365
"""After this long, and twice the silence that counts as quiet, a customer is past calling."""
MOST_LINES = 3_000_000
WON_BACK = 0.2
TOLD = 3


def analyse(study: Study) -> Story:
    period = _period(study)
    story = Story(study, period)
    quiet = _quiet(study, period)
    story.ask("Who are my top 10 customers?", "Show retention by cohort", "What should I do next?")
    story.notes.append(
        f"A regular has ordered on at least {REGULAR} days, and counts as quiet after {GAPS} times "
        f"their usual gap and at least {SHORTEST_SILENCE} days."
    )
    if quiet.empty:
        story.say(f"No regular customer{story.scope} had gone quiet by {fmt.day(period.end)}.")
        return story
    story.say(
        f"{story.count(len(quiet), 'regular customer')}{story.scope} had gone quiet by "
        f"{fmt.day(period.end)}, "
        f"after spending {story.money('Past sales', quiet['spent'].sum())} since "
        f"{fmt.day(period.start)}. Contact these first:"
    )
    story.items([_line(story, row) for _, row in quiet.head(TOLD).iterrows()])
    table = story.table(
        "Regular customers who have gone quiet",
        [
            story.members(study.customer),
            ("sales", "Spent", "money"),
            ("times", "Days with an order", "count"),
            ("last", "Last order", "time"),
            ("gap", "Usual gap", "days"),
            ("silent", "Silent for", "days"),
        ],
        quiet[["name", "spent", "times", "last", "gap", "silent"]].values,
        most=50,
    )
    story.chart(charts.bar, table, study.customer, "sales")
    return story


def _period(study: Study) -> Period:
    """Silence is counted to the last loaded day, or old data would make everyone look lapsed."""
    metric = study.metric("customers")
    loaded = study.loaded(metric)
    end = study.period(metric, loaded).end
    days = min(max(study.days_holding(MOST_LINES), GONE), (end - loaded.start).days)
    period = Period(start=end - days * DAY, end=end)
    if period.days < SHORTEST_SILENCE + MONTH:
        raise too_thin(
            f"Telling who has gone quiet takes {SHORTEST_SILENCE + MONTH} days of orders, and "
            f"there are {period.days}."
        )
    return period


def _quiet(study: Study, period: Period) -> pd.DataFrame:
    key, end = quoted(f"{study.customer}_key"), literal(period.end)
    return (
        study.lines(period, [study.customer])
        .run(
            f"SELECT name, spent, times, last, (last - first) / (times - 1) AS gap, {end} - last "
            "AS silent, "
            f"spent / greatest({end} - first, 1) AS daily FROM "
            f"(SELECT any_value({quoted(study.customer)}) AS name, sum(sales)::DOUBLE AS spent, "
            "count(DISTINCT date) AS times, "
            f"min(date) AS first, max(date) AS last FROM lines WHERE {key} IS NOT NULL GROUP BY "
            f"{key}) "
            f"WHERE times >= {REGULAR} AND silent >= greatest({GAPS} * gap, {SHORTEST_SILENCE}) "
            f"AND silent <= greatest({GONE}, {2 * GAPS} * gap) ORDER BY spent DESC, name"
        )
        .df()
    )


def _who(row: pd.Series) -> str:
    name = str(row["name"])
    return f"customer {name}" if any(char.isdigit() for char in name) else name


def _line(story: Story, row: pd.Series) -> str:
    name = str(row["name"])
    gap = story.figure("Usual gap", round(row["gap"]), "days", name)
    return (
        f"{fmt.upper(_who(row))} spent {story.money('Past sales', row['spent'], name)}, ordering "
        "about "
        f"every {gap}, and last ordered on {fmt.day(row['last'])}."
    )


def actions(story: Story) -> list[Action]:
    quiet = _quiet(story.study, _period(story.study))
    if quiet.empty:
        return []
    return [
        Action(
            f"Contact the {story.count(len(quiet), 'regular customer')} who went quiet, starting "
            f"with {_who(quiet.iloc[0])}",
            f"they had spent {story.money('Past sales', quiet['spent'].sum())}",
            WON_BACK * quiet["daily"].sum() * MONTH,
            "sales",
            f"{story.share('Share won back', WON_BACK)} of them go back to their average spending",
            "Which of my best customers have gone quiet?",
        )
    ]
