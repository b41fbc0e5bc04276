"""Makes one answer out of what the branches found."""

from collections.abc import Iterable
from typing import TypeVar

from insight_agents.domain.answer import Answer, Result, Route, Status, Trace, Usage
from insight_agents.domain.question import Planning
from insight_agents.workflow.state import Work

T = TypeVar("T")
MAX_FOLLOW_UPS = 4
NOT_UNDERSTOOD = "I could not work out which figures you want. Try naming a measure and a period."
_STATUS: dict[str, Status] = {
    "clarify": "clarify",
    "no_data": "no_data",
    "out_of_scope": "out_of_scope",
}


def speakers(works: list[Work], choice: Route) -> list[Work]:
    """The branches that the seller hears from, presenter first.

    When the router was unsure, the other branch is no way round a refusal: the insight planner
    forgives loose wording, and would answer a question that nobody asked.
    """
    willing = [w for w in works if not w.planning or w.planning.outcome != "not_mine"]
    if len(willing) < 2:
        return willing or works[:1]
    presenter, insight = willing
    if presenter.brief.both:
        return willing
    if choice == "presenter":
        return [presenter]
    return [work for work in willing if has_answered(work)] or [insight]


def has_answered(work: Work) -> bool:
    return any(result.status == "answered" for result in work.results)


def refusal(planning: Planning | None) -> Result:
    planning = planning or Planning(outcome="not_understood")
    return Result(
        status=_STATUS.get(planning.outcome, "unsupported"),
        text=planning.message or NOT_UNDERSTOOD,
        follow_ups=planning.suggestions,
    )


def merge(results: list[Result], route: Route | None) -> Answer:
    answered = [result for result in results if result.status == "answered"]
    ordered = answered + [result for result in results if result.status != "answered"]
    causes = next((r.causes for r in answered if r.causes is not None), None)
    follow_ups = _distinct(q for r in answered or ordered[:1] for q in r.follow_ups)
    return Answer(
        status=ordered[0].status,
        route=route,
        text="\n\n".join(_distinct(result.text for result in ordered)),
        interpretation="; ".join(_distinct(r.interpretation for r in answered or ordered)),
        tables=[table for result in answered for table in result.tables],
        charts=[chart for result in answered for chart in result.charts],
        causes=causes,
        follow_ups=follow_ups[: MAX_FOLLOW_UPS if answered else None],
        sources=_distinct(source for result in answered for source in result.sources),
        ad_hoc=any(result.ad_hoc for result in answered),
        trace=Trace(
            plans=[result.plan for result in ordered if result.plan],
            sql=[sql for result in ordered for sql in result.sql],
            code=[code for result in ordered for code in result.code],
        ),
    )


def total(spent: list[Usage]) -> dict[str, float]:
    return {name: sum(getattr(usage, name) for usage in spent) for name in Usage.model_fields}


def _distinct(items: Iterable[T]) -> list[T]:
    return [item for item in dict.fromkeys(items) if item]
