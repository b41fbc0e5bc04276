"""Loads an upload when its last file lands in S3, and runs the API's jobs on data."""

from urllib.parse import unquote_plus

from insight_agents.api.host import Job
from insight_agents.api.jobs import run_job
from insight_agents.operations import aws
from insight_agents.reports.runs import announce_new_data
from insight_agents.uploads.process import arrived
from insight_functions.observe import Json, observed


@observed("loader", correlation_id=lambda event: event["id"])
def handler(event: Json, context: object) -> None:
    stage = aws.current()
    if "job" in event:
        shop, job = event["shop"], Job.model_validate(event["job"])
        run_job(stage.service, shop, job)
        if job.kind == "load":
            announce_new_data(stage, shop)
    else:
        key = unquote_plus(event["detail"]["object"]["key"])
        arrived(stage.deps, key)
        announce_new_data(stage, key.split("/")[1])
