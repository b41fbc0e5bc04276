"""The manager's two steps, which run side by side: the gate and the router."""

from collections.abc import Iterator, Sequence
from typing import cast

from insight_agents.domain.answer import Route
from insight_agents.domain.plan import Analysis
from insight_agents.domain.question import Brief, Question
from insight_agents.manager import gate, router
from insight_agents.wiring import Deps
from insight_agents.workflow.state import Json, Step, Work

ROUTES: tuple[Route, Route] = ("presenter", "insight")
SURE = 0.9


def ood(step: Step) -> Json:
    step.tell("Reading the question…")
    history = step.question.history
    exempt = bool(step.request.plans or (history and history[-1].choices))
    out = not exempt and _is_out(step.question, step.deps)
    return {"out": out, "step": step.timed().model_dump()}


def _is_out(question: Question, deps: Deps) -> bool:
    """The gate knows nothing of the shop, whose names and columns are read only to overrule it."""

    def names(words: Sequence[str]) -> Iterator[tuple[int, int]]:
        from insight_agents.planner.members import index_of

        return index_of(deps.shops.catalogue(question.shop), deps.shops).whole_names(words)

    if not gate.check(question.text, deps.settings, names).out:
        return False
    from insight_agents.planner.local.planner import is_about_shop

    return not is_about_shop(question, deps.shops.catalogue(question.shop), deps)


def route(step: Step) -> Json:
    if plans := step.request.plans:
        wanted = {"insight" if plan.analysis else "presenter" for plan in plans}
        briefs = [Brief(route=r, both=len(wanted) > 1) for r in ROUTES if r in wanted]
    else:
        briefs = _briefs(step.question, router.route(step.question.text, step.deps.settings))
    works = {b.route: Work(brief=b, lane=n, alone=len(briefs) == 1) for n, b in enumerate(briefs)}
    branches = [
        {"next": "plan", "work": {"inline": works[r].model_dump(mode="json")}}
        if r in works
        else {"next": "end", "work": None}
        for r in ROUTES
    ]
    return {"route": briefs[0].route, "branches": branches, "step": step.timed().model_dump()}


def _briefs(question: Question, routing: router.Routing) -> list[Brief]:
    """The branches worth running, the router's choice first."""
    analyses = cast(list[Analysis], list(routing.analyses))
    chosen = routing.route
    last = next((turn for turn in reversed(question.history) if turn.plans or turn.choices), None)
    if routing.follow_up:  # "and in March?" belongs to whichever branch answered last
        earlier = [plan.analysis for plan in last.plans if plan.analysis] if last else []
        return [Brief(route=(last and last.route) or chosen, analyses=earlier or analyses)]
    if routing.confidence >= SURE and not routing.both:
        return [Brief(route=chosen, analyses=analyses, confidence=routing.confidence)]
    other = ROUTES[chosen == "presenter"]
    shares = (1.0, 1.0) if routing.both else (routing.confidence, 1 - routing.confidence)
    return [
        Brief(route=r, analyses=analyses, both=routing.both, confidence=share)
        for r, share in zip((chosen, other), shares, strict=True)
    ]
