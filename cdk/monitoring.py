from aws_cdk import Aws, Duration
from aws_cdk import aws_apigatewayv2 as gateway
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from cdk.functions import Functions
from cdk.stages import Stage
from insight_functions.observe import NAMESPACE
from insight_statemachine import machines

OUTCOMES = ("Answered", "Clarify", "NoData", "OutOfScope", "Unsupported", "Blocked", "Error")
SLOW_MS = 20_000


class Monitoring(Construct):
    """One dashboard, and an alarm for each way in which a seller can be let down."""

    def __init__(
        self,
        scope: Construct,
        construct_id: str,
        *,
        stage: Stage,
        functions: Functions,
        api: gateway.HttpApi,
        ask: sfn.IStateMachine,
        reports: sfn.IStateMachine,
    ) -> None:
        super().__init__(scope, construct_id)
        self.topic = sns.Topic(self, "Alarms", enforce_ssl=True)
        if stage.alarm_email:
            self.topic.add_subscription(subscriptions.EmailSubscription(stage.alarm_email))

        def own(name: str) -> cloudwatch.Metric:
            service = {"service": stage.name()}
            return cloudwatch.Metric(
                namespace=NAMESPACE, metric_name=name, dimensions_map=service, statistic="Sum"
            )

        waiting = functions.dead_letters.metric_approximate_number_of_messages_visible()
        watched: dict[str, tuple[cloudwatch.Metric, int, str]] = {
            "api-errors": (api.metric_server_error(), 3, "The API is returning 5xx."),
            "answer-errors": (own("Error"), 3, "Sellers are getting errors for answers."),
            "ask-failed": (ask.metric_failed(), 1, "A question ended with no answer at all."),
            "ask-timed-out": (ask.metric_timed_out(), 1, "A question ran out of time."),
            "ask-slow": (ask.metric_time(statistic="p90"), SLOW_MS, "Answers are slow."),
            "report-failed": (reports.metric_failed(), 1, "A shop did not get its report."),
            "dead-letters": (waiting, 1, "An upload, job or event failed for good."),
        }
        alarms = [
            metric.create_alarm(
                self,
                name,
                alarm_name=stage.name(name),
                alarm_description=meaning,
                threshold=threshold,
                evaluation_periods=3 if name == "ask-slow" else 1,
                treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
            )
            for name, (metric, threshold, meaning) in watched.items()
        ]
        for alarm in alarms:
            alarm.add_alarm_action(actions.SnsAction(self.topic))
        # Requiring TLS replaces the topic's default policy, which is what lets alarms publish.
        self.topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal("cloudwatch.amazonaws.com")],
                actions=["sns:Publish"],
                resources=[self.topic.topic_arn],
                conditions={"ArnEquals": {"aws:SourceArn": [alarm.alarm_arn for alarm in alarms]}},
            )
        )

        steps = [functions.named[name] for name in machines.handlers("ask")]
        graphs = {
            "Questions by outcome": [own(outcome) for outcome in OUTCOMES],
            "Time to answer, ms": [ask.metric_time(statistic=s, label=s) for s in ("p50", "p90")],
            "Steps, p90 ms": [step.metric_duration(statistic="p90") for step in steps],
            "API": [api.metric_count(), api.metric_client_error(), api.metric_server_error()],
            "LLM calls and US dollars": [own("LlmCalls"), own("LlmCostUsd")],
            "Failures and throttles": [
                *(own("StepFailures"), own("ShopThrottles"), waiting),
                *(step.metric_throttles() for step in steps),
            ],
            "Report runs": [reports.metric_succeeded(), reports.metric_failed()],
        }
        cloudwatch.Dashboard(
            self,
            "Dashboard",
            dashboard_name=stage.name(Aws.REGION),  # dashboards' names span regions
            default_interval=Duration.days(1),
            widgets=[
                [cloudwatch.AlarmStatusWidget(alarms=alarms, width=24, height=3)],
                [cloudwatch.GraphWidget(title=t, left=m, width=8) for t, m in graphs.items()],
            ],
        )
