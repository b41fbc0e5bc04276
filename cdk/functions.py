from collections.abc import Callable
from pathlib import Path

from aws_cdk import AssetHashType, Aws, Duration, Size
from aws_cdk import aws_events as events
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_destinations as destinations
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from cdk.bundles import CODE, PYTHON
from cdk.common import log_group, waive, waive_wildcard
from cdk.model import LanguageModel
from cdk.needs import FUNCTIONS, Needs
from cdk.stages import Stage
from cdk.storage import Storage

RUNTIME = lambda_.Runtime(f"python{PYTHON}", lambda_.RuntimeFamily.PYTHON)


class Functions(Construct):
    """A Lambda and a role for each handler, as `needs.FUNCTIONS` describes them."""

    def __init__(
        self,
        scope: Construct,
        construct_id: str,
        *,
        stage: Stage,
        bundle: Callable[[str], Path],
        storage: Storage,
        model: LanguageModel,
        bus: events.IEventBus,
    ) -> None:
        super().__init__(scope, construct_id)
        self._stage, self._storage, self._model, self._bus = stage, storage, model, bus
        self.dead_letters = sqs.Queue(
            self, "DeadLetters", retention_period=Duration.days(14), enforce_ssl=True
        )
        waive(self.dead_letters, "SQS3", "This is the dead-letter queue.")

        def code(name: str) -> lambda_.Code:
            folder = bundle(name)  # its name is the digest of its contents
            return lambda_.Code.from_asset(
                str(folder), asset_hash=folder.name, asset_hash_type=AssetHashType.CUSTOM
            )

        self._code = code(CODE)
        self._layers = {
            name: lambda_.LayerVersion(
                self,
                f"{name}Layer",
                layer_version_name=stage.name(name),
                code=code(name),
                compatible_architectures=[lambda_.Architecture.X86_64],
            )
            for name in sorted({name for n in FUNCTIONS.values() for name in n.all_layers})
        }
        self.named = {name: self._function(name, needs) for name, needs in FUNCTIONS.items()}
        for name, needs in FUNCTIONS.items():
            for other in needs.invokes:
                arn = self.named[other].function_arn
                _allow(self.named[name], ["lambda:InvokeFunction"], [arn])
                self.named[name].add_environment(f"INSIGHT_{other.upper()}_FUNCTION", arn)

    def let_ask(self, machine_arn: str) -> None:
        for name, needs in FUNCTIONS.items():
            if needs.asks:
                _allow(self.named[name], ["states:StartSyncExecution"], [machine_arn])
                self.named[name].add_environment("INSIGHT_ASK_MACHINE_ARN", machine_arn)

    def _function(self, name: str, needs: Needs) -> lambda_.Function:
        scope, function_name = Construct(self, name), self._stage.name(name)
        logs = log_group(scope, self._stage, f"/aws/lambda/{function_name}")
        role = iam.Role(scope, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        logs.grant_write(role)
        function = lambda_.Function(
            scope,
            "Function",
            function_name=function_name,
            runtime=RUNTIME,
            architecture=lambda_.Architecture.X86_64,  # onnxruntime crashes on Lambda's arm64
            handler=f"insight_functions.{name}.handler",
            code=self._code,
            layers=[self._layers[layer] for layer in needs.all_layers],
            memory_size=needs.memory,
            timeout=Duration.seconds(needs.seconds),
            ephemeral_storage_size=Size.mebibytes(needs.disk),
            role=role,
            log_group=logs,
            tracing=lambda_.Tracing.ACTIVE,
            on_failure=destinations.SqsDestination(self.dead_letters) if needs.background else None,
            environment={
                **self._stage.environment(),
                "INSIGHT_BUCKET": self._storage.bucket.bucket_name,
                "INSIGHT_TABLE": self._storage.table.table_name,
            },
        )
        waive(function, "L1", f"The layers' wheels are built and checked for Python {PYTHON}.")
        waive_wildcard(role, "*", "X-Ray's write actions take no resource.")
        self._grant_storage(function, role, needs)
        self._grant_services(function, role, needs)
        return function

    def _grant_storage(self, function: lambda_.Function, role: iam.Role, needs: Needs) -> None:
        bucket = self._storage.bucket
        for action, patterns in needs.objects.items():
            keys = [bucket.arn_for_objects(pattern) for pattern in patterns]
            _allow(function, [action], keys)
            for key in keys:
                waive_wildcard(role, key, "One function serves every shop, under this prefix only.")
        if needs.reads:  # without this, S3 answers "denied" for a key that is merely missing
            _allow(function, ["s3:ListBucket"], [bucket.bucket_arn])
        actions = [f"dynamodb:{action}" for action in needs.records]
        _allow(function, actions, [self._storage.table.table_arn])

    def _grant_services(self, function: lambda_.Function, role: iam.Role, needs: Needs) -> None:
        for statement in self._model.invoking() if needs.llm else []:
            function.add_to_role_policy(statement)
            for model in (arn for arn in statement.resources if "*" in arn):
                waive_wildcard(role, model, "One model, in the regions that its profile picks.")
        if needs.guardrail and (guardrail := self._model.guardrail):
            function.add_environment("INSIGHT_GUARDRAIL_ID", guardrail.attr_guardrail_id)
            function.add_environment("INSIGHT_GUARDRAIL_VERSION", guardrail.attr_version)
            function.add_to_role_policy(self._model.screening())
        if needs.publishes:
            _allow(function, ["events:PutEvents"], [self._bus.event_bus_arn])
            function.add_environment("INSIGHT_EVENT_BUS", self._bus.event_bus_name)
        if needs.mails and (sender := self._stage.report_sender):
            identities = f"arn:{Aws.PARTITION}:ses:{Aws.REGION}:{Aws.ACCOUNT_ID}:identity/*"
            function.add_environment("INSIGHT_REPORT_SENDER", sender)
            function.add_to_role_policy(
                iam.PolicyStatement(
                    actions=["ses:SendEmail", "ses:SendRawEmail"],
                    resources=[identities],
                    conditions={"StringEquals": {"ses:FromAddress": sender}},
                )
            )
            reason = "Bound to one sender. In the SES sandbox, recipients are identities too."
            waive_wildcard(role, identities, reason)


def _allow(function: lambda_.Function, actions: list[str], resources: list[str]) -> None:
    if actions and resources:
        function.add_to_role_policy(iam.PolicyStatement(actions=actions, resources=resources))
