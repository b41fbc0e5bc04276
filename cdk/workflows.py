from aws_cdk import ArnFormat, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from cdk.common import log_group, waive, waive_wildcard
from cdk.functions import Functions
from cdk.needs import RUNS
from cdk.stages import Stage
from insight_statemachine import machines


class Workflow(Construct):
    """A state machine from its ASL file, which may invoke the functions that the file names."""

    def __init__(
        self,
        scope: Construct,
        construct_id: str,
        *,
        stage: Stage,
        name: str,
        kind: sfn.StateMachineType,
        functions: Functions,
    ) -> None:
        super().__init__(scope, construct_id)
        self._name = stage.name(name)
        arns = {task: functions.named[task].function_arn for task in machines.handlers(name)}
        self.machine = sfn.StateMachine(
            self,
            "Machine",
            state_machine_name=self._name,
            state_machine_type=kind,
            definition_body=sfn.DefinitionBody.from_string(machines.path(name).read_text("utf-8")),
            definition_substitutions=arns,
            tracing_enabled=True,
            logs=sfn.LogOptions(
                destination=log_group(self, stage, f"/aws/vendedlogs/states/{self._name}"),
                level=sfn.LogLevel.ERROR,
                include_execution_data=False,  # it holds the question and the figures
            ),
        )
        self._allow(["lambda:InvokeFunction"], list(arns.values()))
        waive(self.machine, "SF1", "Every step logs itself, so the machine logs failures only.")
        waive_wildcard(self.machine.role, "*", "Log delivery and X-Ray take no resource.")

    def let_fan_out(self, bucket: s3.IBucket) -> None:
        """A Distributed Map reads its items from S3 and starts executions of its own machine."""

        def own(resource: str, suffix: str = "") -> str:
            return Stack.of(self).format_arn(
                service="states",
                resource=resource,
                resource_name=self._name + suffix,
                arn_format=ArnFormat.COLON_RESOURCE_NAME,
            )

        lists = bucket.arn_for_objects(RUNS)
        children = [own("execution", "/*"), own("execution", ":*")]
        self._allow(["s3:GetObject"], [lists])
        self._allow(["states:StartExecution"], [own("stateMachine")])
        self._allow(["states:DescribeExecution", "states:StopExecution"], children)
        waive_wildcard(self.machine.role, lists, "Each run has its own list of shops.")
        for executions in children:
            waive_wildcard(self.machine.role, executions, "This machine's own executions.")

    def _allow(self, actions: list[str], resources: list[str]) -> None:
        self.machine.add_to_role_policy(iam.PolicyStatement(actions=actions, resources=resources))
