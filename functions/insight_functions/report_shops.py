"""Lists the shops that an event wants reports for."""

from insight_agents.operations import aws
from insight_agents.reports import runs
from insight_functions.observe import Json, observed


@observed("report_shops", correlation_id=lambda event: event["id"])
def handler(event: Json, context: object) -> Json:
    return runs.choose_shops(aws.current(), event)
