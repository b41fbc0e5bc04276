"""The planner step: the small model first, the LLM for what is left, the loop for the rest."""

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.question import Planning
from insight_agents.errors import InvalidInput, Unavailable
from insight_agents.feedback.examples import recall
from insight_agents.planner.local.planner import plan_locally
from insight_agents.workflow.metering import metered
from insight_agents.workflow.state import Json, Step, Work

UNPLANNED = ("not_understood", "beyond")


def plan(step: Step) -> Json:
    work = step.branch
    catalogue = step.deps.shops.catalogue(step.question.shop)
    if work.loop is None:
        step.tell("Working out what to look up…")
        work.planning = _plan(step, work, catalogue)
        if work.planning.outcome == "not_mine" and work.alone:
            # The other branch never began, so this one takes over its job.
            other = "insight" if work.brief.route == "presenter" else "presenter"
            work.brief = work.brief.model_copy(update={"route": other, "confidence": 1.0})
            work.planning = _plan(step, work, catalogue)
        if work.planner != "local" and work.planning.plans and not work.brief.both:
            is_insight = any(plan.analysis for plan in work.planning.plans)
            work.brief.route = "insight" if is_insight else "presenter"
        if work.planning.outcome != "beyond" or work.planner != "llm":
            return step.hand_over(work, "execute" if work.planning.plans else "end")
    return _think(step, work, catalogue)


def _plan(step: Step, work: Work, catalogue: Catalogue) -> Planning:
    if typed := step.request.plans:
        mine = [p for p in typed if (p.analysis is None) == (work.brief.route == "presenter")]
        return Planning(outcome="planned", plans=mine)
    always, outage = step.deps.settings.planner == "llm", None
    is_unlikely = work.brief.confidence < 0.5
    if always and is_unlikely:  # the other branch's LLM plans the whole question
        return Planning(outcome="not_mine")
    if always:
        planning, outage = _ask_llm(step, work, catalogue)
        if planning:
            return planning
    work.planner = "local"
    try:
        local = plan_locally(step.question, work.brief, catalogue, step.deps)
    except InvalidInput as error:
        return Planning(outcome="clarify", message=str(error))
    # A branch that the router thinks the less likely is not worth a second try.
    if local.outcome not in UNPLANNED or is_unlikely:
        return local
    if not work.brief.both and (remembered := recall(step.question, catalogue, step.deps)):
        work.planner = "example"
        return remembered
    if not always:
        planning, outage = _ask_llm(step, work, catalogue)
        if planning:
            return planning
    return local.model_copy(update={"message": f"{local.message} {outage}"}) if outage else local


def _ask_llm(
    step: Step, work: Work, catalogue: Catalogue
) -> tuple[Planning | None, Unavailable | None]:
    """Neither without an LLM; the outage when it is down or the shop's budget is spent."""
    with metered(step, work.usage) as meter:
        if not meter:
            return None, None
        from insight_agents.planner.llm.planner import plan_with_llm

        try:
            planning = plan_with_llm(step.question, work.brief, catalogue, step.deps, meter)
        except Unavailable as outage:
            return None, outage
    work.planner = "llm"
    return planning, None


def _think(step: Step, work: Work, catalogue: Catalogue) -> Json:
    from insight_agents.loop.state import LoopState
    from insight_agents.loop.think import think

    state = LoopState.model_validate(work.loop) if work.loop else LoopState()
    if work.loop:
        step.tell("Reading the result…")
    with metered(step, work.usage) as meter:
        assert meter, "only the LLM planner starts the loop"
        state = think(state, step.question, catalogue, step.deps, meter)
    work.planner, work.loop = "loop", state.model_dump(mode="json")
    return step.hand_over(work, "generate" if state.done else "execute")
