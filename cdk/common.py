"""Small pieces that several constructs share."""

from typing import Any

from aws_cdk import Acknowledgment, RemovalPolicy, Stack, Validations
from aws_cdk import aws_logs as logs
from constructs import Construct, IConstruct

from cdk.stages import Stage

_RETENTION = {
    "7": logs.RetentionDays.ONE_WEEK,
    "30": logs.RetentionDays.ONE_MONTH,
    "90": logs.RetentionDays.THREE_MONTHS,
    "365": logs.RetentionDays.ONE_YEAR,
}


def waive(construct: IConstruct, finding: str, reason: str) -> None:
    """Accepts one cdk-nag finding on one construct."""
    Validations.of(construct).acknowledge(
        Acknowledgment(id=f"AwsSolutions-{finding}", reason=reason)
    )


def waive_wildcard(role: IConstruct, resource: str, reason: str) -> None:
    """Accepts one wildcard resource in one role. Any other still fails the synthesis."""
    waive(role, f"IAM5[Resource::{_spelt(Stack.of(role).resolve(resource))}]", reason)


def _spelt(value: Any) -> str:
    """A resolved value, as cdk-nag writes it in a finding."""
    match value:
        case {"Fn::Join": [separator, parts]}:
            return str(separator.join(map(_spelt, parts)))
        case {"Fn::GetAtt": [resource, attribute]}:
            return f"<{resource}.{attribute}>"
        case {"Ref": name}:
            return f"<{name}>"
    return str(value)


def removal(stage: Stage) -> RemovalPolicy:
    return RemovalPolicy.RETAIN if stage.keep_data else RemovalPolicy.DESTROY


def log_group(scope: Construct, stage: Stage, name: str) -> logs.LogGroup:
    return logs.LogGroup(
        scope,
        "Logs",
        log_group_name=name,
        retention=_RETENTION[stage.log_days],
        removal_policy=RemovalPolicy.DESTROY,
    )
