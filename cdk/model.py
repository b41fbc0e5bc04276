import hashlib
import re

from aws_cdk import Aws
from aws_cdk import aws_bedrock as bedrock
from aws_cdk import aws_iam as iam
from constructs import Construct

from cdk.stages import Stage

# Product names make sellers' figures read as violent or sexual more often than they are.
_FILTERS = {"HATE": "MEDIUM", "INSULTS": "MEDIUM", "SEXUAL": "LOW", "VIOLENCE": "LOW"}
_PERSONAL_DATA = ("CREDIT_DEBIT_CARD_NUMBER", "US_SOCIAL_SECURITY_NUMBER", "PASSWORD")
_PROFILE = re.compile(r"(?:global|us|us-gov|eu|apac|jp|au|ca)\.(.+)")


class LanguageModel(Construct):
    """The Bedrock model in use, and the guardrail that screens answers."""

    def __init__(self, scope: Construct, construct_id: str, *, stage: Stage) -> None:
        super().__init__(scope, construct_id)
        self._model = stage.llm.partition("/")[2]
        self.guardrail = self._guardrail(stage) if stage.guardrail and self._model else None

    def _guardrail(self, stage: Stage) -> bedrock.CfnGuardrailVersion:
        kind = bedrock.CfnGuardrail
        guardrail = kind(
            self,
            "Guardrail",
            name=stage.name(),
            blocked_input_messaging="That question cannot be answered.",
            blocked_outputs_messaging="That answer cannot be shown.",
            content_policy_config=kind.ContentPolicyConfigProperty(
                filters_config=[
                    kind.ContentFilterConfigProperty(
                        type=name, input_strength=strength, output_strength=strength
                    )
                    for name, strength in _FILTERS.items()
                ]
            ),
            sensitive_information_policy_config=kind.SensitiveInformationPolicyConfigProperty(
                pii_entities_config=[
                    kind.PiiEntityConfigProperty(type=name, action="BLOCK")
                    for name in _PERSONAL_DATA
                ]
            ),
        )
        self._guardrail_arn = guardrail.attr_guardrail_arn
        # A version is a snapshot. A new description replaces it when the policy changes.
        policy = hashlib.sha256(repr((_FILTERS, _PERSONAL_DATA)).encode()).hexdigest()[:12]
        return bedrock.CfnGuardrailVersion(
            self,
            "Version",
            guardrail_identifier=guardrail.attr_guardrail_id,
            description=f"Policy {policy}",
        )

    def invoking(self) -> list[iam.PolicyStatement]:
        """An inference profile needs the profile here, and its model wherever that routes to."""
        if not self._model:
            return []
        action, bedrock_arn = ["bedrock:InvokeModel"], f"arn:{Aws.PARTITION}:bedrock"
        if not (routed := _PROFILE.fullmatch(self._model)):
            model = f"{bedrock_arn}:{Aws.REGION}::foundation-model/{self._model}"
            return [iam.PolicyStatement(actions=action, resources=[model])]
        profile = f"{bedrock_arn}:{Aws.REGION}:{Aws.ACCOUNT_ID}:inference-profile/{self._model}"
        # A global profile is also checked against the model's ARN with no region at all.
        regions = ["*", ""] if self._model.startswith("global.") else ["*"]
        return [
            iam.PolicyStatement(actions=action, resources=[profile]),
            iam.PolicyStatement(
                actions=action,
                resources=[f"{bedrock_arn}:{r}::foundation-model/{routed[1]}" for r in regions],
                conditions={"StringEquals": {"bedrock:InferenceProfileArn": profile}},
            ),
        ]

    def screening(self) -> iam.PolicyStatement:
        actions = ["bedrock:ApplyGuardrail"]
        return iam.PolicyStatement(actions=actions, resources=[self._guardrail_arn])
