"""How many of each month's or quarter's new customers come back in later ones."""

import numpy as np
import pandas as pd

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Grain, Period
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.insights.buyers import REACH, bought, buyers, joined
from insight_agents.insights.story import Heading, Story
from insight_agents.insights.study import Study, too_thin

MOST_AGES = 12
MOST_COHORTS = 24
SURE = 2.0


def analyse(study: Study) -> Story:
    metric = study.metric("customers")
    loaded = study.loaded(metric)
    grain: Grain = "quarter" if loaded.days > 1000 else "month"
    grain = study.plan.grain if study.plan.grain in ("month", "quarter", "year") else grain
    latest = study.latest(metric, grain)
    if latest is None or latest.start <= calendar.end_of(loaded.start, grain):
        raise too_thin(
            f"Cohorts take at least two whole {grain}s of orders. The data covers "
            f"{fmt.span(loaded.start, loaded.end)}."
        )
    followed = Period(start=loaded.start, end=min(latest.end, loaded.end))
    story = Story(study, study.period(metric, followed))
    counts = _counts(study, followed, grain, latest)
    first = pd.Timestamp(calendar.start_of(story.period.start, grain))
    opening = pd.Timestamp(calendar.start_of(loaded.start, grain))
    counts = counts[first : pd.Timestamp(story.period.end)].tail(MOST_COHORTS)
    # The first cohort holds every long-standing customer, and would flatter the averages.
    judged = counts.drop(opening, errors="ignore") if counts[1].count() > 2 else counts
    if not judged[1].count():
        raise too_thin(
            f"The new customers of {calendar.name(story.period)} have not yet had a whole {grain} "
            "in which to come back."
        )

    def back(age: int) -> str:
        known = judged.dropna(subset=[age])
        return story.share(
            f"Share back after {fmt.counted(age, grain)}", known[age].sum() / known[0].sum()
        )

    later = [f"{back(age)} in the {fmt.ordinal(age)}" for age in (3, 6) if judged[age].count()]
    story.say(
        f"Of new customers{story.scope}, "
        + fmt.join([f"{back(1)} buy again in the first {grain} after", *later])
        + "."
    )
    story.say(_recent(story, judged.dropna(subset=[1]), grain))
    shares = counts.drop(columns=0).div(counts[0], axis=0)
    names = [fmt.bucket(start.date(), grain) for start in counts.index]
    ages: list[Heading] = [(f"after_{age}", f"+{age}", "rate") for age in shares]
    title = f"Share of each cohort that bought again, by {grain}s since the first order"
    story.table(
        title,
        [("cohort", "First order", "label"), ("customers", "New customers", "count"), *ages],
        [
            (name, int(size), *row)
            for name, size, row in zip(names, counts[0], shares.to_numpy(), strict=True)
        ],
    )
    cells = story.plotted(
        title,
        [
            ("cohort", "First order", "label"),
            ("age", "Later", "label"),
            ("share", "Came back", "rate"),
        ],
        [
            (name, f"+{age}", share)
            for name, row in zip(names, shares.to_numpy(), strict=True)
            for age, share in enumerate(row, 1)
            if not np.isnan(share)
        ],
    )
    story.charts.append(charts.heatmap(cells, "age", "cohort", "share"))
    if len(judged) < len(counts):
        story.notes.append(
            "The first cohort includes customers from before the data begins, so it is left out "
            "of the averages."
        )
    story.ask(
        "Which of my best customers have gone quiet?", "How are new and returning customers doing?"
    )
    return story


def _counts(study: Study, period: Period, grain: Grain, latest: Period) -> pd.DataFrame:
    """Cohorts by age. An age that a cohort has not reached is NaN."""
    rows = buyers(study, period, grain)
    since = joined(rows, period, grain)
    # Under a filter, a cohort is those whose very first order was within it.
    kept = (since < REACH) & bought(rows, np.minimum(since, REACH))
    rows, since = rows[kept], since[kept]
    if rows.empty:
        raise too_thin("None of those sales was a known customer's first order.")
    ages = {
        age: np.where(since >= age, bought(rows, np.maximum(since - age, 0)), np.nan)
        for age in range(MOST_AGES + 1)
    }
    counts = pd.DataFrame(ages).groupby(since).sum(min_count=1).iloc[::-1]
    starts = [calendar.shift(latest.start, grain, -int(ago)) for ago in counts.index]
    return counts.set_axis(pd.DatetimeIndex(starts))


def _recent(story: Story, cohorts: pd.DataFrame, grain: Grain) -> str | None:
    """The newer half against the older, at the same age."""
    if len(cohorts) < 4:
        return None
    half = len(cohorts) // 2
    (n0, back0), (n1, back1) = (
        part[[0, 1]].sum() for part in (cohorts.iloc[:-half], cohorts.iloc[-half:])
    )
    pooled = (back0 + back1) / (n0 + n1)
    error = np.sqrt(pooled * (1 - pooled) * (1 / n0 + 1 / n1))
    gap = back1 / n1 - back0 / n0
    verdict = (
        "not clearly more or less often than"
        if abs(gap) <= SURE * error
        else "more often than"
        if gap > 0
        else "less often than"
    )
    newer, older = (
        story.share("Share of newer cohorts back", back1 / n1),
        story.share("Share of older cohorts back", back0 / n0),
    )
    since = fmt.bucket(cohorts.index[-half].date(), grain)
    return (
        f"Those who joined since {since} come back {verdict} earlier ones: {newer} against {older} "
        f"in the first {grain}."
    )
