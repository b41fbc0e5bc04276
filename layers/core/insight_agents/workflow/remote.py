"""Runs the ask workflow on Step Functions."""

import json
from typing import TYPE_CHECKING

from insight_agents.workflow.service import RunWorkflow, WorkflowFailed
from insight_agents.workflow.state import Json

if TYPE_CHECKING:
    from mypy_boto3_stepfunctions import SFNClient


def step_functions(client: "SFNClient", arn: str) -> RunWorkflow:
    def run(event: Json) -> Json:
        done = client.start_sync_execution(
            stateMachineArn=arn,
            name=event["request"]["id"],
            input=json.dumps(event, ensure_ascii=False),
        )
        if done["status"] != "SUCCEEDED":  # the call itself succeeds either way
            raise WorkflowFailed(done.get("error", done["status"]))
        output: Json = json.loads(done["output"])
        return output

    return run
