"""Runs plans, analyses and the loop's tools."""

from insight_agents import wiring
from insight_agents.workflow.execute import execute
from insight_agents.workflow.state import Json, Step
from insight_functions.observe import observed


@observed("executor")
def handler(event: Json, context: object) -> Json:
    return execute(Step("executor", event, wiring.current()))
