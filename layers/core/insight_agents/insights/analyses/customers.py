"""The customer base: new against returning, and what each brings."""

import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Period
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.buyers import bought, buyers, joined
from insight_agents.insights.story import Story
from insight_agents.insights.study import Study, Totals

SETTLED = 90
"""Days of earlier data below which many who look new are not."""
_KINDS = {"returning_customers": "Returning", "new_customers": "New"}


def analyse(study: Study) -> Story:
    metric = study.metric("customers")
    period, loaded = study.period(metric), study.loaded(metric)
    story = Story(study, period)
    story.baseline = baseline = study.baseline(metric, period, study.plan.compare)
    periods = {"now": period, **({"before": baseline} if baseline else {})}
    ever = Period(start=loaded.start, end=max(p.end for p in periods.values()))
    rows = buyers(study, ever, "month", **periods)
    now = _counts(rows, "now", period)
    story.ask(
        "Which of my best customers have gone quiet?",
        "Show retention by cohort",
        "Who are my top 10 customers?",
    )
    total, back, new = now.values()
    if not total:
        story.say(f"No known customer bought{story.scope} {story.when}.")
        return story
    story.say(
        f"You had {story.count(total, 'customer')}{story.scope} {story.when}: "
        f"{story.figure('Returning customers', back, 'count')} returning "
        f"({story.share('Share returning', back / total)}) and "
        f"{story.figure('New customers', new, 'count')} new."
    )
    then = _counts(rows, "before", baseline) if baseline else None
    if baseline and then:
        moves = [story.went(study.metric(ref), now[ref], then[ref]) for ref in _KINDS]
        story.say(f"Against {calendar.name(baseline)}, {fmt.join(moves)}.")
    story.summary(now, then)
    _spending(story, rows)
    if not study.is_filtered:
        everyone = story.figure("Customers", len(rows), "count", when=ever)
        again = float((rows["last"] > rows["first"]).mean())
        share = story.figure("Share who came back", again, "rate", when=ever)
        story.say(f"Of all {everyone} customers so far, {share} have come back on another day.")
    _chart(story, rows, ever)
    if (period.start - loaded.start).days < SETTLED:
        story.notes.append(
            f"The data begins on {fmt.day(loaded.start)}, so anyone who last bought before that "
            "looks new."
        )
    return story


def _groups(rows: pd.DataFrame, column: str, period: Period) -> dict[str, "pd.Series[float]"]:
    """What each returning customer spent in a period, and each new one."""
    active = rows.dropna(subset=column)
    is_new = active["first"] >= pd.Timestamp(period.start)
    return dict(zip(_KINDS, (active[column][~is_new], active[column][is_new]), strict=True))


def _counts(rows: pd.DataFrame, column: str, period: Period) -> Totals:
    counts: Totals = {ref: len(spent) for ref, spent in _groups(rows, column, period).items()}
    return {"customers": sum(counts.values()), **counts}


def _spending(story: Story, rows: pd.DataFrame) -> None:
    sales = story.study.totals(["sales"], story.period).get("sales") or 1
    groups = {_KINDS[ref]: g for ref, g in _groups(rows, "now", story.period).items() if len(g)}
    clauses = [
        f"{label.lower()} customers brought "
        f"{story.share(f'{label} customers, share of sales', spent.sum() / sales)} of sales, "
        f"at {story.money(f'{label} customers, sales each', spent.mean())} each"
        for label, spent in groups.items()
    ]
    story.paragraph(f"{fmt.upper('; '.join(clauses))}.")
    listed: list[tuple[object, ...]] = [
        (label, len(spent), spent.sum(), spent.sum() / sales, spent.mean())
        for label, spent in groups.items()
    ]
    if (unknown := sales - rows["now"].sum()) >= 0.005 and rows["now"].any():
        listed.append(("Not known", None, unknown, unknown / sales, None))
        share = story.share("Share of sales with no customer", unknown / sales)
        story.say(f"Another {share} has no known customer.")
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


def _chart(story: Story, rows: pd.DataFrame, ever: Period) -> None:
    since, months = joined(rows, ever, "month"), []
    for ago in range(min(int(since.max()), 12), -1, -1):
        active, start = bought(rows, ago), calendar.shift(ever.end.replace(day=1), "month", -ago)
        months.append((start, (active & (since > ago)).sum(), (active & (since == ago)).sum()))
    table = story.plotted(
        "Customers by month",
        [("period", "Month", "time"), ("returning", "Returning", "count"), ("new", "New", "count")],
        months,
    )
    story.chart(charts.bar, table, "period", stacked=True)
