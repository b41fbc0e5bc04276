"""What a metric is likely to be in a coming period, with a range."""

from contextlib import suppress

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Grain, Period
from insight_agents.executor import spans
from insight_agents.executor.declined import Declined
from insight_agents.executor.terms import Formula
from insight_agents.generator import format as fmt
from insight_agents.insights import projection
from insight_agents.insights.projection import Projection, last_whole_day, project
from insight_agents.insights.story import Heading, Story, is_, name, was
from insight_agents.insights.study import Study, parts_of

DEFAULT_DAYS = 28
MOST_MEMBERS = 6


def analyse(study: Study) -> Story:
    metric = study.metric()
    last = last_whole_day(study, metric)
    period = study.plan.period or Period(start=last + DAY, end=last + DEFAULT_DAYS * DAY)
    story, ahead = outlook(study, metric, period)
    if period.end > last:
        _by_bucket(story, ahead)
        story.say(_basis(story, ahead))
    if study.split and period.end > last:
        _by_member(story, metric, study.split)
    story.ask(
        "How is this month pacing?",
        f"{fmt.upper(is_(metric))} {name(metric)}{story.scope} seasonal?",
        "What should I reorder?" if study.has("stock") else None,
    )
    return story


def outlook(study: Study, metric: Formula, period: Period) -> tuple[Story, Projection]:
    """The likely figure for a period, which may have begun. One that is over is simply stated."""
    if period.unit and period.end >= study.today:
        end = calendar.end_of(period.end, period.unit, period.start.weekday())
        period = period.model_copy(update={"end": end})
    ahead = project(study, metric, period.end)
    story, subject = Story(study, period, metric), metric.label
    if period.start <= ahead.last:
        done = Period(start=period.start, end=min(period.end, ahead.last))
        actual = study.totals([metric.ref], study.period(metric, done)).get(metric.ref, 0)
        if period.end <= ahead.last:
            story.say(
                f"{fmt.upper(calendar.name(period))} is already in the data: "
                f"{name(metric)}{story.scope} {was(metric)} {story.value(metric, actual)}."
            )
            story.table(subject, [(metric.ref, subject, metric.kind)], [[actual]])
            return story, ahead
    estimate = ahead.over(period)
    likely = projection.tell(story, metric, estimate)
    if period.start <= ahead.last:
        so_far = story.value(metric, ahead.over(done).value, when=done)
        story.say(
            f"{subject}{story.scope} {is_(metric)} on course for {likely} {story.when}, "
            f"with {so_far} so far ({fmt.span(done.start, done.end)})."
        )
    else:
        story.say(f"{subject}{story.scope} should be {likely} {story.when}.")
    earlier = study.plan.compare or calendar.previous(period)
    story.say(projection.against(story, ahead, estimate, earlier, calendar.year_earlier(period)))
    story.table(
        f"Expected {name(metric)}{story.scope} {story.when}",
        _estimates(metric),
        [vars(estimate).values()],
    )
    story.charts.append(projection.chart(story, ahead, period))
    projection.caveats(story, ahead)
    return story, ahead


def _estimates(metric: Formula) -> list[Heading]:
    return [
        (metric.ref, f"Expected {name(metric)}", metric.kind),
        ("low", "Low", metric.kind),
        ("high", "High", metric.kind),
    ]


def _by_bucket(story: Story, ahead: Projection) -> None:
    period, study = story.period, story.study
    grain: Grain = "day" if period.days <= 14 else "week" if period.days <= 62 else "month"
    grain = study.plan.grain or grain
    # Weeks run from the period's first day, so that none but the last is short.
    pieces = [span for _, span in spans.pieces(spans.of(period), grain, period.start.weekday())]
    if len(pieces) > 1:
        story.table(
            f"By {grain}",
            [("period", "From", "time"), ("days", "Days", "count"), *_estimates(ahead.metric)],
            [
                (piece.start, piece.days, *vars(ahead.over(piece)).values())
                for piece in (Period(start=start, end=end) for start, end in pieces)
            ],
            most=None,
        )


def _basis(story: Story, ahead: Projection) -> str:
    parts = ["the recent level"]
    parts += ["the weekly pattern"] if story.study.is_daily(ahead.metric) else []
    parts += ["how this time of year ran before"] if ahead.forecasts[0].yearly else []
    return f"It rests on {fmt.join(parts)}, and knows nothing of promotions or stock-outs to come."


def _by_member(story: Story, metric: Formula, dimension: str) -> None:
    study, size = story.study, parts_of(metric)[-1]
    members = study.by(dimension, [size], study.recent(metric, 91)).nlargest(MOST_MEMBERS, size)
    rows = []
    for member in members["name"]:
        with suppress(Declined):
            ahead = project(study.only(dimension, member), metric, story.period.end)
            rows.append((member, ahead.over(story.period)))
    rows.sort(key=lambda row: -row[1].value)
    story.table(
        f"The largest {fmt.plural(study.noun(dimension))}",
        [story.members(dimension), *_estimates(metric)],
        [(member, *vars(estimate).values()) for member, estimate in rows],
    )
    for member, estimate in rows[:1]:
        story.say(f"{member} should lead, with {projection.tell(story, metric, estimate, member)}.")
