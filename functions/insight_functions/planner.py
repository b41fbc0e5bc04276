"""Turns a question into plans, or chooses the loop's next tool."""

from insight_agents import wiring
from insight_agents.workflow.plan import plan
from insight_agents.workflow.state import Json, Step
from insight_functions.observe import observed


@observed("planner")
def handler(event: Json, context: object) -> Json:
    return plan(Step("planner", event, wiring.current()))
