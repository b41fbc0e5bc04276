"""What a review covers: its period, and a typed plan for each section that the data allows."""

from dataclasses import dataclass
from datetime import date

from insight_agents.augmenter import calendar
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.metrics import is_offered
from insight_agents.domain.plan import Grain, Period, Plan
from insight_agents.errors import InvalidInput
from insight_agents.generator import format as fmt
from insight_agents.reports.tiles import WANTED


@dataclass(frozen=True)
class Topic:
    title: str
    question: str
    plan: Plan


@dataclass(frozen=True)
class Review:
    title: str
    period: Period
    notices: list[str]
    totals: Plan
    topics: list[Topic]


def plan_review(catalogue: Catalogue, today: date) -> Review:
    """Reviews the latest whole week that is loaded; the latest month, if the data has no weeks."""
    span = catalogue.span()
    if span is None or span[0] >= today:
        raise InvalidInput(f"There are no sales before {fmt.day(today)} to report on.")
    first, last = span[0], min(span[1], today - calendar.DAY)
    grains = {source.grain for source in catalogue.sources if "sales" in source.measures}
    grain: Grain = "week" if grains & {"day", "week"} else "month"
    week_start = catalogue.settings.week_start if "day" in grains else first.weekday()

    def latest_whole(until: date) -> Period:
        end = calendar.start_of(until + calendar.DAY, grain, week_start) - calendar.DAY
        return calendar.whole(end, grain, week_start)

    period, title = latest_whole(last), f"{grain.capitalize()}ly review"
    behind = period.end < latest_whole(today - calendar.DAY).end
    notices = []
    if period.start < first or grains == {"range"}:
        period, title = Period(start=first, end=last), "Review"
    if behind:
        notices.append(
            f"The loaded sales end on {fmt.day(last)}. Load newer files for a newer review."
        )
    if catalogue.demo:
        notices.append("These are the demo shop's made-up figures.")
    metrics = [name for name in WANTED if is_offered(name, catalogue)][:4]
    totals = Plan(metrics=metrics, period=period)
    if period.unit and calendar.previous(period).start >= first:
        totals.compare = calendar.previous(period)
    topics = _topics(catalogue, period, compared=bool(totals.compare), behind=behind)
    return Review(title, period, notices, totals, topics)


def _topics(catalogue: Catalogue, period: Period, *, compared: bool, behind: bool) -> list[Topic]:
    when = fmt.during(period.start, period.end)
    measures = catalogue.measures
    scorecard = Plan(analysis="performance", period=period)
    topics = [
        Topic("How it went", f"How did my business do {when}?", scorecard),
        Topic("What to do next", "What should I do next?", Plan(analysis="recommendations")),
    ]
    if compared:
        why = Plan(analysis="why", metrics=["sales"], period=period)
        topics.append(Topic("What moved sales", f"Why did sales change {when}?", why))
    if catalogue.dimension("product"):
        best = Plan(metrics=["sales"], dimensions=["product"], period=period, limit=5)
        topics.append(Topic("Best sellers", f"Which products sold best {when}?", best))
    unusual = Plan(analysis="anomalies", period=period)
    topics.append(Topic("Anything unusual", f"Was anything unusual {when}?", unusual))
    if "ad_spend" in measures:
        ads = Plan(analysis="ads", period=period)
        topics.append(Topic("Advertising", f"Did my ads pay {when}?", ads))
    if "stock" in measures:
        topics.append(Topic("Stock", "What should I reorder?", Plan(analysis="stock")))
    if not behind:
        topics.append(Topic("This month", "How is this month pacing?", Plan(analysis="pace")))
    return topics
