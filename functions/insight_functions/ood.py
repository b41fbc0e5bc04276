"""Decides whether a question is about the shop's data."""

from insight_agents import wiring
from insight_agents.workflow.screen import ood
from insight_agents.workflow.state import Json, Step
from insight_functions.observe import observed


@observed("ood")
def handler(event: Json, context: object) -> Json:
    return ood(Step("ood", event, wiring.current()))
