"""The home page's figures: the latest four weeks against the four before, by the ask workflow."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from typing import Literal

from insight_agents.api.caller import Caller
from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Answer, Cell
from insight_agents.domain.base import Model
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.metrics import METRICS, is_offered
from insight_agents.domain.plan import Grain, Period, Plan
from insight_agents.generator import format as fmt
from insight_agents.reports.review import plan_review

_PREFERRED = ("sales", "orders", "units", "aov", "conversion", "acos", "refund_rate", "customers")
_CARDS = 6
_DAYS = 28
"""Whole weeks, so that both periods hold each weekday equally often."""


class Card(Model):
    label: str
    kind: str
    unit: str | None
    good: Literal["up", "down"]
    value: Cell
    previous: Cell
    series: list[Cell]
    question: str
    plan: Plan
    """The series behind the card."""


class Scorecard(Model):
    period: Period | None = None
    baseline: Period | None = None
    cards: list[Card] = []
    summary: str = ""
    """What changed and why, or the totals in words where they need more than a card can say."""
    follow_ups: list[str] = []


def scorecard(caller: Caller, catalogue: Catalogue) -> Scorecard:
    """Kept until the data or the date changes, since with an LLM its wording costs money."""
    today, records = calendar.today_in(catalogue.settings.timezone), caller.deps.records
    span = catalogue.span()
    if span is None or span[0] >= today:
        return Scorecard()
    stamp = f"1 {catalogue.version} {today}"
    kept = records.get(caller.shop, "scorecard")
    if kept and kept["stamp"] == stamp:
        return Scorecard.model_validate(kept["scorecard"])
    period = _period(catalogue, span[0], min(span[1], today - timedelta(days=1)), today)
    card, complete = _work_out(caller, catalogue, period, today)
    if complete:
        record = {"stamp": stamp, "scorecard": card.model_dump(mode="json")}
        records.put(caller.shop, "scorecard", record, 24 * 3600)
    return card


def _period(catalogue: Catalogue, first: date, last: date, today: date) -> Period:
    if not any(s.grain == "day" and "sales" in s.measures for s in catalogue.sources):
        return plan_review(catalogue, today).period
    return Period(start=max(first, last - timedelta(days=_DAYS - 1)), end=last)


def _metrics(catalogue: Catalogue, period: Period) -> list[str]:
    """Those whose sources cover the whole period: a card has no room to explain a gap."""
    sources = [
        source
        for source in catalogue.sources
        if any(start <= period.start and period.end <= end for start, end in source.covered)
    ]
    held = {name for source in sources if "sales" in source.measures for name in source.dimensions}
    dimensions = [dimension for dimension in catalogue.dimensions if dimension.name in held]
    covering = catalogue.model_copy(update={"sources": sources, "dimensions": dimensions})
    return [name for name in _PREFERRED if is_offered(name, covering)][:_CARDS]


def _work_out(
    caller: Caller, catalogue: Catalogue, period: Period, today: date
) -> tuple[Scorecard, bool]:
    before = calendar.previous(period)
    metrics = _metrics(catalogue, period) or ["sales"]
    compared = _metrics(catalogue, Period(start=before.start, end=period.end))
    when = fmt.during(period.start, period.end)
    daily = any(s.grain == "day" and "sales" in s.measures for s in catalogue.sources)
    grain: Grain | None = "day" if daily else None
    plans = {
        "now": Plan(metrics=metrics, period=period),
        "series": Plan(metrics=metrics, period=period, grain=grain) if grain else None,
        "before": Plan(metrics=compared, period=before) if compared else None,
        "why": Plan(analysis="why", metrics=["sales"], period=period, compare=before)
        if compared
        else None,
    }

    def ask(plan: Plan) -> Answer:
        question = f"Why did sales change {when}?" if plan.analysis else f"My figures {when}"
        return caller.service.ask(caller.shop, question, today=today, plans=[plan], keep=False)

    wanted = {name: plan for name, plan in plans.items() if plan}
    with ThreadPoolExecutor() as pool:
        answers = dict(zip(wanted, pool.map(ask, wanted.values()), strict=True))

    def cells(name: str, metric: str) -> list[Cell]:
        for table in answers[name].tables[:1] if name in answers else []:
            for at, column in enumerate(table.columns):
                if column.name == metric:
                    return [row[at] for row in table.rows]
        return []

    cards = []
    for table in answers["now"].tables[:1]:
        # More than one row means more than one currency, and those are not added up.
        for column in table.columns if len(table.rows) == 1 else []:
            if column.name in metrics:
                previous = cells("before", column.name)
                plan = Plan(metrics=[column.name], period=period, grain=grain)
                cards.append(
                    Card(
                        **column.model_dump(include={"label", "kind", "unit"}),
                        good=METRICS[column.name].good,
                        value=cells("now", column.name)[0],
                        previous=previous[0] if len(previous) == 1 else None,
                        series=cells("series", column.name),
                        question=f"{column.label}{' by day' * daily} {when}",
                        plan=plan,
                    )
                )
    why = answers.get("why")
    told = why if why and why.status == "answered" else answers["now"]
    card = Scorecard(
        period=period,
        baseline=before if compared else None,
        cards=cards,
        summary=told.text,
        follow_ups=told.follow_ups,
    )
    return card, all(answer.status != "error" for answer in answers.values())
