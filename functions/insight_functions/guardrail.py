"""Merges the branches and checks what goes out."""

from insight_agents import wiring
from insight_agents.workflow.guard import guard
from insight_agents.workflow.state import Json, Step
from insight_functions.observe import observed


@observed("guardrail", counts=lambda output: output["counts"])
def handler(event: Json, context: object) -> Json:
    return guard(Step("guardrail", event, wiring.current()))
