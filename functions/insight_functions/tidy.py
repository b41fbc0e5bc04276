"""Removes old raw uploads and downloads, every hour."""

from insight_agents import wiring
from insight_agents.api.tidy import tidy
from insight_functions.observe import Json, observed


@observed("tidy", correlation_id=lambda event: event["id"])
def handler(event: Json, context: object) -> None:
    tidy(wiring.current())
