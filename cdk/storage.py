from aws_cdk import Duration
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_s3 as s3
from constructs import Construct

from cdk.common import removal, waive
from cdk.stages import Stage

BACKUP_DAYS = 35
"""As long as DynamoDB's point-in-time recovery, so that the two can be restored to one moment."""


class Storage(Construct):
    """Every shop's objects and records."""

    def __init__(self, scope: Construct, construct_id: str, *, stage: Stage) -> None:
        super().__init__(scope, construct_id)
        day = Duration.days(1)
        self.bucket = s3.Bucket(
            self,
            "Objects",
            encryption=s3.BucketEncryption.S3_MANAGED,
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            enforce_ssl=True,
            versioned=stage.keep_data,
            removal_policy=removal(stage),
            auto_delete_objects=not stage.keep_data,
            lifecycle_rules=[
                s3.LifecycleRule(
                    abort_incomplete_multipart_upload_after=day,
                    noncurrent_version_expiration=Duration.days(BACKUP_DAYS),
                    expired_object_delete_marker=True,
                ),
                s3.LifecycleRule(
                    prefix="uploads/", expiration=day, noncurrent_version_expiration=day
                ),
                s3.LifecycleRule(prefix="runs/", expiration=Duration.days(14)),
            ],
        )
        # The construct's own switch for this would add a custom resource with a wide role.
        resource = self.bucket.node.default_child
        assert isinstance(resource, s3.CfnBucket)
        resource.notification_configuration = s3.CfnBucket.NotificationConfigurationProperty(
            event_bridge_configuration=s3.CfnBucket.EventBridgeConfigurationProperty(
                event_bridge_enabled=True
            )
        )
        waive(
            self.bucket,
            "S1",
            "Only the stack's roles and their signed links reach it, and the API logs who asked.",
        )

        self.table = dynamodb.Table(
            self,
            "Records",
            partition_key=dynamodb.Attribute(name="shop", type=dynamodb.AttributeType.STRING),
            sort_key=dynamodb.Attribute(name="key", type=dynamodb.AttributeType.STRING),
            time_to_live_attribute="expires",
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=stage.keep_data
            ),
            deletion_protection=stage.keep_data,
            removal_policy=removal(stage),
        )
        if not stage.keep_data:
            waive(self.table, "DDB3", "This stage's data is disposable.")

    def allow_uploads_from(self, origin: str) -> None:
        self.bucket.add_cors_rule(
            allowed_methods=[s3.HttpMethods.POST], allowed_origins=[origin], allowed_headers=["*"]
        )
