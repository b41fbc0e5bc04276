"""The executor step: runs a branch's plans, or the loop's next tool."""

from insight_agents.domain.answer import Result
from insight_agents.domain.plan import Plan
from insight_agents.executor.execute import execute as execute_plan
from insight_agents.shops.warehouse import Warehouse, open_warehouse
from insight_agents.workflow.metering import metered
from insight_agents.workflow.state import Json, Step, Work


def execute(step: Step) -> Json:
    work = step.branch
    warehouse = open_warehouse(step.deps.shops, step.question.shop)
    if work.loop is not None:
        return _act(step, work, warehouse)
    plans = work.planning.plans if work.planning else []
    step.tell("Analysing…" if any(plan.analysis for plan in plans) else "Running the query…")
    work.results = [_run(step, plan, warehouse) for plan in plans]
    if titles := [table.title for result in work.results for table in result.tables]:
        step.tell("Found the figures.", tables=titles)
    return step.hand_over(work, "generate")


def _run(step: Step, plan: Plan, warehouse: Warehouse) -> Result:
    if plan.analysis:
        from insight_agents.insights.run import analyse

        result = analyse(plan, warehouse, step.question.today, step.deps.objects)
    else:
        result = execute_plan(plan, warehouse, step.question.today)
    result.plan = result.plan or plan
    return result


def _act(step: Step, work: Work, warehouse: Warehouse) -> Json:
    from insight_agents.loop.act import act
    from insight_agents.loop.state import LoopState

    step.tell("Running the next step of the analysis…")
    with metered(step, work.usage) as meter:
        assert meter, "only the LLM planner starts the loop"
        state = act(LoopState.model_validate(work.loop), step.question, warehouse, step.deps, meter)
    work.loop = state.model_dump(mode="json")
    return step.hand_over(work, "generate" if state.done else "plan")
