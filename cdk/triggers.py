from aws_cdk import Duration
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from cdk.functions import Functions
from cdk.stages import Stage
from insight_agents.operations.events import DATA_LOADED, REPORT_REQUESTED


class Triggers(Construct):
    """What starts work with nobody waiting: uploads, the clock, and events on the stage's bus."""

    def __init__(
        self,
        scope: Construct,
        construct_id: str,
        *,
        stage: Stage,
        functions: Functions,
        bucket: s3.IBucket,
        bus: events.IEventBus,
        reports: sfn.IStateMachine,
    ) -> None:
        super().__init__(scope, construct_id)
        dead_letters = functions.dead_letters

        def invoke(name: str) -> list[events.IRuleTarget]:
            return [targets.LambdaFunction(functions.named[name], dead_letter_queue=dead_letters)]

        uploaded = events.EventPattern(
            source=["aws.s3"],
            detail_type=["Object Created"],
            detail={
                "bucket": {"name": [bucket.bucket_name]},
                "object": {"key": [{"prefix": "uploads/"}]},
            },
        )
        events.Rule(self, "Uploaded", event_pattern=uploaded, targets=invoke("loader"))
        hourly = events.Schedule.rate(Duration.hours(1))
        events.Rule(self, "Tidy", schedule=hourly, targets=invoke("tidy"))
        daily = events.Schedule.cron(minute="0", hour="11")
        events.Rule(self, "Peers", schedule=daily, targets=invoke("peers"))

        report = [targets.SfnStateMachine(reports, dead_letter_queue=dead_letters)]
        weekly = events.Schedule.expression(stage.report_schedule)
        events.Rule(self, "WeeklyReports", schedule=weekly, targets=report)
        asked = events.EventPattern(detail_type=[DATA_LOADED, REPORT_REQUESTED])
        events.Rule(self, "ReportEvents", event_bus=bus, event_pattern=asked, targets=report)
