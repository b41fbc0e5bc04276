"""Publishes quartiles from the shops that opted in, every day."""

from insight_agents import wiring
from insight_agents.augmenter.calendar import today_in
from insight_agents.insights.peers import publish
from insight_functions.observe import Json, observed


@observed("peers", correlation_id=lambda event: event["id"])
def handler(event: Json, context: object) -> None:
    deps = wiring.current()
    publish(deps.shops, deps.objects, today_in("UTC"))
