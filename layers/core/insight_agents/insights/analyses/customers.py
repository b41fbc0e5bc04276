"""The customer base: new against returning, and what each brings."""

import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Period
from insight_agents.executor.sql import literal, quoted
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.analyses.cohorts import activity
from insight_agents.insights.story import Story
from insight_agents.insights.study import Study

SETTLED = 90
"""Days of earlier data below which many who look new are not."""
_COUNTS = ["customers", "new_customers", "returning_customers"]


def analyse(study: Study) -> Story:
    metric = study.metric("customers")
    period, loaded = study.period(metric), study.loaded(metric)
    story = Story(study, period)
    now = _counts(study, period)
    total, new, back = (now.get(ref, 0) for ref in _COUNTS)
    story.ask(
        "Which of my best customers have gone quiet?",
        "Show retention by cohort",
        "Who are my top 10 customers?",
    )
    if not total:
        story.say(f"No known customer bought{story.scope} {story.when}.")
        return story
    story.say(
        f"You had {story.count(total, 'customer')}{story.scope} {story.when}: "
        f"{story.figure('Returning customers', back, 'count')} returning "
        f"({story.share('Share returning', back / total)}) and "
        f"{story.figure('New customers', new, 'count')} new."
    )
    then: dict[str, float] = {}
    if baseline := study.baseline(metric, period, study.plan.compare):
        story.baseline, then = baseline, _counts(study, baseline)
        moves = [
            story.went(study.metric(ref), now.get(ref, 0), then.get(ref, 0)) for ref in _COUNTS[1:]
        ]
        story.say(f"Against {calendar.name(baseline)}, {fmt.join(moves)}.")
    story.summary(now, then)
    _spending(story, Period(start=loaded.start, end=period.end), now)
    start = max(
        loaded.start, min(period.start, calendar.shift(period.end.replace(day=1), "month", -12))
    )
    counts = activity(study, Period(start=loaded.start, end=period.end), "month")
    counts = counts[counts["bucket"] >= pd.Timestamp(start.replace(day=1))]
    months = counts.pivot_table("customers", "bucket", counts["age"] > 0, "sum")
    table = story.plotted(
        "Customers by month",
        [("period", "Month", "time"), ("returning", "Returning", "count"), ("new", "New", "count")],
        months.reindex(columns=[True, False]).fillna(0).itertuples(),
    )
    story.chart(charts.bar, table, "period", stacked=True)
    if (period.start - loaded.start).days < SETTLED:
        story.notes.append(
            f"The data begins on {fmt.day(loaded.start)}, so anyone who last bought before that "
            "looks new."
        )
    return story


def _counts(study: Study, period: Period) -> dict[str, float]:
    totals = study.totals([*_COUNTS[:2], "sales"], period)
    everyone, new = (totals.pop(ref, 0) for ref in _COUNTS[:2])
    return dict(zip(_COUNTS, (everyone, new, everyone - new), strict=True)) | totals


def _spending(story: Story, ever: Period, now: dict[str, float]) -> None:
    study, start = story.study, literal(story.period.start)
    key = quoted(f"{study.customer}_key")
    rows = (
        study.lines(ever, [study.customer])
        .run(
            f"SELECT first >= {start} AS is_new, count(spent), coalesce(sum(spent), 0)::DOUBLE, "
            "count(*), count(*) FILTER (last > first) "
            "FROM (SELECT min(date) AS first, max(date) AS last, sum(sales) FILTER (date >= "
            f"{start}) AS spent "
            f"FROM lines WHERE {key} IS NOT NULL GROUP BY {key}) GROUP BY 1 ORDER BY 1"
        )
        .fetchall()
    )
    groups = [
        ("New" if is_new else "Returning", count, spent)
        for is_new, count, spent, _, _ in rows
        if count
    ]
    sales = now.get("sales") or 1
    unknown = sales - sum(spent for _, _, spent in groups)
    clauses = [
        f"{label.lower()} customers brought "
        f"{story.share(f'{label} customers, share of sales', spent / sales)} of sales, "
        f"at {story.money(f'{label} customers, sales each', spent / count)} each"
        for label, count, spent in groups
    ]
    # Under a filter these rows know only of earlier purchases within it, unlike the counts above.
    if [count for _, count, _ in groups] == [now[ref] for ref in _COUNTS[:0:-1] if now.get(ref)]:
        story.paragraph(f"{fmt.upper('; '.join(clauses))}.")
        listed = [
            (label, count, spent, spent / sales, spent / count) for label, count, spent in groups
        ]
        if unknown >= 0.005:
            listed.append(("Not known", None, unknown, unknown / sales, None))
            story.say(
                f"Another {story.share('Share of sales with no customer', unknown / sales)} has no "
                "known customer."
            )
    else:
        listed = [
            (label, now.get(ref), None, None, None)
            for label, ref in zip(("New", "Returning"), _COUNTS[1:], strict=True)
        ]
    story.table(
        "New and returning customers",
        [
            ("kind", "Customers", "label"),
            ("customers", "Number", "count"),
            ("sales", "Sales", "money"),
            ("share", "Of sales", "rate"),
            ("each", "Each", "money"),
        ],
        listed,
    )
    everyone, again = sum(row[3] for row in rows), sum(row[4] for row in rows)
    share = story.figure("Share who came back", again / everyone, "rate", when=ever)
    story.say(
        f"Of all {story.figure('Customers', everyone, 'count', when=ever)} customers so far, "
        f"{share} have come back on another day."
    )
