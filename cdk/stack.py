"""One stage of the product."""

from collections.abc import Callable
from pathlib import Path

from aws_cdk import App, CfnOutput, CfnResource, Stack, Validations
from aws_cdk import aws_events as events
from aws_cdk import aws_stepfunctions as sfn
from cdk_nag import AwsSolutionsChecks

from cdk.api import Api
from cdk.functions import Functions
from cdk.model import LanguageModel
from cdk.monitoring import Monitoring
from cdk.stages import Stage
from cdk.storage import Storage
from cdk.triggers import Triggers
from cdk.workflows import Workflow

_WITH_ROLES = ("AWS::Lambda::Function", "AWS::StepFunctions::StateMachine")
"""The CDK has these wait for a role that they also name, which cfn-lint calls redundant."""


class InsightStack(Stack):
    def __init__(self, app: App, *, stage: Stage, bundle: Callable[[str], Path]) -> None:
        super().__init__(
            app,
            stage.name(),
            description=f"Insight Agents ({stage.stage})",
            termination_protection=stage.keep_data,
            tags={"app": "insight-agents", "stage": stage.stage},
        )
        storage = Storage(self, "Storage", stage=stage)
        model = LanguageModel(self, "Model", stage=stage)
        bus = events.EventBus(self, "Bus", event_bus_name=stage.name())
        functions = Functions(
            self, "Functions", stage=stage, bundle=bundle, storage=storage, model=model, bus=bus
        )

        express, standard = sfn.StateMachineType.EXPRESS, sfn.StateMachineType.STANDARD
        ask = Workflow(self, "Ask", stage=stage, name="ask", kind=express, functions=functions)
        functions.let_ask(ask.machine.state_machine_arn)
        reports = Workflow(
            self, "Reports", stage=stage, name="report", kind=standard, functions=functions
        )
        reports.let_fan_out(storage.bucket)

        api = Api(self, "Api", stage=stage, function=functions.named["api"])
        storage.allow_uploads_from(api.origin)
        Triggers(
            self,
            "Triggers",
            stage=stage,
            functions=functions,
            bucket=storage.bucket,
            bus=bus,
            reports=reports.machine,
        )
        monitoring = Monitoring(
            self,
            "Monitoring",
            stage=stage,
            functions=functions,
            api=api.http,
            ask=ask.machine,
            reports=reports.machine,
        )

        # `insight cloud` finds the stage by these.
        for name, value in {
            "Url": f"{api.origin}/",
            "Bucket": storage.bucket.bucket_name,
            "Table": storage.table.table_name,
            "AskMachine": ask.machine.state_machine_arn,
            "UserPool": api.users.pool.user_pool_id,
            "ClientId": api.users.client.user_pool_client_id,
            "EventBus": bus.event_bus_name,
            "DeadLetters": functions.dead_letters.queue_url,
            "AlarmTopic": monitoring.topic.topic_arn,
            "Llm": stage.llm,
        }.items():
            CfnOutput(self, name, value=value)

        for resource in self.node.find_all():
            if isinstance(resource, CfnResource) and resource.cfn_resource_type in _WITH_ROLES:
                resource.add_metadata("cfn-lint", {"config": {"ignore_checks": ["W3005"]}})


def checked(app: App) -> App:
    """Synthesis then fails on any cdk-nag finding that is not waived."""
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
    return app
