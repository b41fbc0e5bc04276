"""Makes one shop's report."""

from insight_agents.operations import aws
from insight_agents.reports import runs
from insight_functions.observe import Json, observed


@observed("report_build", correlation_id=lambda event: event["id"])
def handler(event: Json, context: object) -> Json:
    return runs.build(aws.current(), event)
