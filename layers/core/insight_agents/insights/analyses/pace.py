"""Where the current month, or another unfinished period, is likely to end."""

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Period
from insight_agents.insights.analyses.forecast import outlook
from insight_agents.insights.projection import Projection, last_whole_day
from insight_agents.insights.story import Story, is_, name, rough
from insight_agents.insights.study import Study


def analyse(study: Study) -> Story:
    metric = study.metric()
    last = last_whole_day(study, metric)
    story, ahead = outlook(study, metric, study.plan.period or calendar.whole(last + DAY, "month"))
    if story.period.start <= last < story.period.end:
        _so_far(story, ahead)
    story.ask(
        f"Why did {name(metric)}{story.scope} change this month?",
        f"Forecast {name(metric)}{story.scope} for next month",
        "What should I do next?",
    )
    return story


def _so_far(story: Story, ahead: Projection) -> None:
    """Like for like with the period before, and the daily rate that it takes to match it."""
    metric, period = ahead.metric, story.period
    other = story.study.plan.compare or calendar.previous(period)
    done, same = calendar.align(period, other, ahead.last)
    if other.start < ahead.history.index[0].date() or other.end > ahead.last:
        return
    now, then = ahead.over(done).value, ahead.over(same).value
    story.say(
        f"So far {name(metric)} {is_(metric)} {story.moved(metric, now, then, done, same)} on "
        f"{calendar.name(same)} ({story.value(metric, then, when=same)})."
    )
    left = Period(start=done.end + DAY, end=period.end)
    short = ahead.over(other).value - now
    if not metric.bottom and 0 < short / left.days < 3 * now / done.days:
        needed = story.figure("Needed each day", rough(short / left.days), metric.kind, when=left)
        rate = story.figure("Each day so far", rough(now / done.days), metric.kind, when=done)
        story.say(
            f"Matching {calendar.name(other)} takes {needed} a day for the last "
            f"{story.count(left.days, 'day')}, against {rate} a day so far."
        )
