"""Every deployed handler on moto, each with its own disk and held to its role's grants."""

import io
import json
import re
import threading
import uuid
from contextvars import ContextVar, copy_context
from email import message_from_bytes, policy
from functools import cached_property
from pkgutil import resolve_name

import boto3
from botocore.awsrequest import AWSResponse
from botocore.exceptions import ClientError
from botocore.response import StreamingBody

from benchmarks.stage import BUCKET, BUS, TABLE, create_resources
from cdk.needs import FUNCTIONS
from insight_agents import wiring
from insight_agents.settings import Settings
from insight_local.runner import Runner
from insight_statemachine import machines
from tests.cloud.grants import refusal
from tests.cloud.sellers import eventually
from tests.workflow.harness import ACCOUNT, lambda_context

SENDER = "reports@example.com"
_NAMES = {name: name for name in FUNCTIONS}
_running = ContextVar("function", default=None)


def _ok(**reply):
    return AWSResponse("", 200, {}, None), {"ResponseMetadata": {"HTTPStatusCode": 200}, **reply}


class MotoStage:
    """Make it inside moto's mock, with `execute_state_machine` on."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.settings = folder, {}
        self.denied, self.mails, self._warm = [], [], {}
        self._one_at_a_time = threading.Lock()  # moto's DynamoDB is not atomic
        variables = {
            "INSIGHT_EVENT_BUS": BUS,
            "INSIGHT_JOBS_FUNCTION": "jobs",
            "INSIGHT_LOADER_FUNCTION": "loader",
            "INSIGHT_REPORT_SENDER": SENDER,
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        self._client = boto3.client
        monkeypatch.setattr(boto3, "client", self._client_with_role)
        self.hooks = boto3._get_default_session().events
        self.hooks.register("before-call.lambda.Invoke", self._invoked)
        self.hooks.register("before-call.sfn.StartSyncExecution", self._asked)
        self.hooks.register("before-parameter-build.sesv2.SendEmail", self._mailing)
        self.hooks.register("after-call.sesv2.SendEmail", self._mailed)

        create_resources()
        boto3.client("ses").verify_email_identity(EmailAddress=SENDER)
        self._queue = self._listen()
        self.deps = self._deps()
        self._ask = Runner(machines.definition("ask", _NAMES), self.invoke)

    @cached_property
    def _reports(self):
        """The report machine, with one quick retry in place of its patient ones."""
        definition = json.dumps(machines.definition("report", _NAMES))
        return boto3.client("stepfunctions").create_state_machine(
            name="report",
            definition=re.sub(r'("MaxAttempts"|"IntervalSeconds"): \d+', r"\1: 1", definition),
            roleArn=f"arn:aws:iam::{ACCOUNT}:role/report",
        )["stateMachineArn"]

    def invoke(self, name, event, *, cold=False):
        if cold or name not in self._warm:
            self._warm[name] = self._deps()
        deps, handler = self._warm[name], resolve_name(f"insight_functions.{name}:handler")

        def run():
            _running.set(name)
            with wiring.using(deps):
                return handler(json.loads(json.dumps(event)), lambda_context(name))

        return json.loads(json.dumps(copy_context().run(run)))

    def run_reports(self, event):
        """What the rules do with a schedule's or the bus's event. Gives the finished execution."""
        client = boto3.client("stepfunctions")
        started = client.start_execution(
            stateMachineArn=self._reports, name=uuid.uuid4().hex, input=json.dumps(event)
        )

        def ended():
            execution = client.describe_execution(executionArn=started["executionArn"])
            return execution["status"] != "RUNNING" and execution

        return eventually(ended)

    def published(self, kind):
        """The bus's events of this kind so far."""
        found = boto3.client("sqs").receive_message(
            QueueUrl=self._queue, MaxNumberOfMessages=10, VisibilityTimeout=0
        )
        events = (json.loads(message["Body"]) for message in found.get("Messages", []))
        return [event for event in events if event["detail-type"] == kind]

    def _deps(self):
        where = {"bucket": BUCKET, "table": TABLE, "ask_machine_arn": "ask", **self.settings}
        return wiring.Deps(Settings(home=self.folder / uuid.uuid4().hex, _env_file=None, **where))

    def _listen(self):
        queue = boto3.client("sqs").create_queue(QueueName="seen")["QueueUrl"]
        events, rule = boto3.client("events"), {"EventBusName": BUS}
        events.put_rule(Name="all", EventPattern='{"source": ["insight-agents"]}', **rule)
        target = {"Id": "seen", "Arn": f"arn:aws:sqs:us-east-1:{ACCOUNT}:seen"}
        events.put_targets(Rule="all", Targets=[target], **rule)
        return queue

    def _client_with_role(self, service_name, **options):
        client, name = self._client(service_name, **options), _running.get()

        def check(params, model, **_):
            if model.name == "CreateBucket":  # botocore borrows this name to sign an upload's form
                return
            if refused := refusal(FUNCTIONS[name], service_name, model.name, params):
                self.denied.append((name, *refused))
                raise ClientError({"Error": {"Code": "AccessDenied"}}, model.name)

        if name:
            client.meta.events.register("before-parameter-build", check)
        return client

    def _invoked(self, params, **_):
        name, event = params["url_path"].split("/")[-2], json.loads(params["body"])
        if params["headers"].get("X-Amz-Invocation-Type") == "Event":
            self.invoke(name, event)
            return _ok(StatusCode=202)
        failure = {}
        try:
            with self._one_at_a_time:
                output = self.invoke(name, event)
        except Exception as error:
            output = {"errorMessage": str(error), "errorType": type(error).__name__}
            failure = {"FunctionError": "Unhandled"}
        body = json.dumps(output).encode()
        return _ok(StatusCode=200, Payload=StreamingBody(io.BytesIO(body), len(body)), **failure)

    def _asked(self, params, **_):
        """moto has no StartSyncExecution."""
        output = self._ask.run(json.loads(json.loads(params["body"])["input"]))
        return _ok(status="SUCCEEDED", output=json.dumps(output))

    def _mailing(self, params, context, **_):
        context["mail"] = params["Content"]["Raw"]["Data"]

    def _mailed(self, http_response, context, **_):
        if http_response.status_code == 200:
            self.mails.append(message_from_bytes(context["mail"], policy=policy.default))
