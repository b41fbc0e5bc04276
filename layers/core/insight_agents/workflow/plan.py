"""The planner step: the small model first, the LLM for what is left, the loop for the rest."""

from contextlib import suppress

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
        if work.planning.outcome != "beyond" or work.planner != "llm":
            return step.hand_over(work, "execute" if work.planning.plans else "end")
    return _think(step, work, catalogue)


def _plan(step: Step, work: Work, catalogue: Catalogue) -> Planning:
    if typed := step.request.plans:
        mine = [p for p in typed if (p.analysis is None) == (work.brief.route == "presenter")]
        return Planning(outcome="planned", plans=mine)
    always = step.deps.settings.planner == "llm"
    if always and (planning := _ask_llm(step, work, catalogue)):
        return planning
    work.planner = "local"
    try:
        planning = plan_locally(step.question, work.brief, catalogue, step.deps)
    except InvalidInput as error:
        return Planning(outcome="clarify", message=str(error))
    if planning.outcome not in UNPLANNED:
        return planning
    if remembered := recall(step.question, catalogue, step.deps):
        work.planner = "example"
        return remembered
    # A branch that the router thinks the less likely is not worth an LLM call.
    is_worth_a_call = not always and work.brief.confidence >= 0.5
    return (_ask_llm(step, work, catalogue) if is_worth_a_call else None) or planning


def _ask_llm(step: Step, work: Work, catalogue: Catalogue) -> Planning | None:
    """None without an LLM, and when it is down or the shop's budget is spent."""
    with metered(step, work.usage) as meter, suppress(Unavailable):
        if meter:
            from insight_agents.planner.llm.planner import plan_with_llm

            planning = plan_with_llm(step.question, work.brief, catalogue, step.deps, meter)
            work.planner = "llm"
            return planning
    return None


def _think(step: Step, work: Work, catalogue: Catalogue) -> Json:
    from insight_agents.loop.state import LoopState
    from insight_agents.loop.think import think

    state = LoopState.model_validate(work.loop) if work.loop else LoopState.start(step.question)
    if work.loop:
        step.tell("Reading the result…")
    with metered(step, work.usage) as meter:
        assert meter, "only the LLM planner starts the loop"
        state = think(state, step.question, catalogue, step.deps, meter)
    work.planner, work.loop = "loop", state.model_dump(mode="json")
    return step.hand_over(work, "generate" if state.done else "execute")
