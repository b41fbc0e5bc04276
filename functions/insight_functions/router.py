"""Chooses the branches that are worth running."""

from insight_agents import wiring
from insight_agents.workflow.screen import route
from insight_agents.workflow.state import Json, Step
from insight_functions.observe import observed


@observed("router")
def handler(event: Json, context: object) -> Json:
    return route(Step("router", event, wiring.current()))
