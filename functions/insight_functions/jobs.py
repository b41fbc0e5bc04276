"""Runs a question or a report that may outlast the gateway."""

from insight_agents.api.host import Job
from insight_agents.api.jobs import run_job
from insight_agents.operations import aws
from insight_functions.observe import Json, observed


@observed("jobs", correlation_id=lambda event: event["id"])
def handler(event: Json, context: object) -> None:
    run_job(aws.current().service, event["shop"], Job.model_validate(event["job"]))
