"""The ask workflow on moto's Step Functions, S3 and DynamoDB, with the real handlers."""

import io
import json
import threading
import time
from contextlib import contextmanager
from pkgutil import resolve_name
from types import SimpleNamespace

import boto3
from botocore.awsrequest import AWSResponse
from botocore.response import StreamingBody
from moto import mock_aws

from benchmarks.stage import BUCKET, TABLE, create_resources
from insight_agents import wiring
from insight_agents.settings import Settings
from insight_agents.workflow.service import Service, WorkflowFailed
from insight_statemachine import machines

ACCOUNT = "123456789012"


def lambda_context(name):
    return SimpleNamespace(
        function_name=name,
        memory_limit_in_mb=1024,
        invoked_function_arn=f"arn:aws:lambda:us-east-1:{ACCOUNT}:function:{name}",
        aws_request_id="request",
        get_remaining_time_in_millis=lambda: 60_000,
    )


@contextmanager
def moto_service(home, **settings):
    """A Service whose `invoked` lists the functions that Step Functions has called."""
    with mock_aws(config={"stepfunctions": {"execute_state_machine": True}}):
        create_resources()
        deps = wiring.Deps(
            Settings(home=home, bucket=BUCKET, table=TABLE, _env_file=None, **settings)
        )
        handlers, invoked = machines.handlers("ask"), []
        one_at_a_time = threading.Lock()  # a Lambda has its process to itself

        def invoke(params, **_):
            name = params["url_path"].split("/")[-2]
            handler = resolve_name(":".join(handlers[name].rsplit(".", 1)))
            reply = {"StatusCode": 200, "ResponseMetadata": {"HTTPStatusCode": 200}}
            with one_at_a_time, wiring.using(deps):
                invoked.append(name)
                try:
                    output = handler(json.loads(params["body"]), lambda_context(name))
                except Exception as error:
                    output = {"errorMessage": str(error), "errorType": type(error).__name__}
                    reply["FunctionError"] = "Unhandled"
            body = json.dumps(output).encode()
            reply["Payload"] = StreamingBody(io.BytesIO(body), len(body))
            return AWSResponse("", 200, {}, None), reply

        events = boto3._get_default_session().events
        events.register("before-call.lambda.Invoke", invoke)
        client = boto3.client("stepfunctions")
        machine = client.create_state_machine(
            name="ask",
            definition=json.dumps(machines.definition("ask", {name: name for name in handlers})),
            roleArn=f"arn:aws:iam::{ACCOUNT}:role/ask",
        )["stateMachineArn"]

        def run(event):
            """moto has no StartSyncExecution."""
            arn = client.start_execution(
                stateMachineArn=machine, name=event["request"]["id"], input=json.dumps(event)
            )["executionArn"]
            for _ in range(6000):
                done = client.describe_execution(executionArn=arn)
                if done["status"] != "RUNNING":
                    break
                time.sleep(0.02)
            if done["status"] != "SUCCEEDED":
                raise WorkflowFailed(done.get("error", done["status"]))
            return json.loads(done["output"])

        service = Service(deps, run)
        service.invoked = invoked
        try:
            yield service
        finally:
            events.unregister("before-call.lambda.Invoke", invoke)
