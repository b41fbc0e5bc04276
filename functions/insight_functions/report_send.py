"""Announces one shop's report and mails it."""

from insight_agents.operations import aws
from insight_agents.reports import runs
from insight_functions.observe import Json, observed


@observed("report_send", correlation_id=lambda event: event["id"])
def handler(event: Json, context: object) -> None:
    runs.deliver(aws.current(), event)
