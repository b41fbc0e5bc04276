import json

from aws_cdk import aws_apigatewayv2 as gateway
from aws_cdk import aws_lambda as lambda_
from aws_cdk.aws_apigatewayv2_authorizers import HttpUserPoolAuthorizer
from aws_cdk.aws_apigatewayv2_integrations import HttpLambdaIntegration
from constructs import Construct

from cdk.common import log_group, waive
from cdk.stages import Stage
from cdk.users import Users

PUBLIC = ("/", "/static/{name}", "/config.json", "/openapi.json", "/.well-known/agent-card.json")
_ACCESS_LOG = {
    "request_id": "$context.requestId",
    "method": "$context.httpMethod",
    "path": "$context.path",
    "status": "$context.status",
    "ms": "$context.responseLatency",
    "user": "$context.authorizer.claims.sub",
}


class Api(Construct):
    """The gateway: the page and its files in public, and all of /v1 behind sign-in."""

    def __init__(
        self, scope: Construct, construct_id: str, *, stage: Stage, function: lambda_.Function
    ) -> None:
        super().__init__(scope, construct_id)
        self.http = gateway.HttpApi(self, "Http", api_name=stage.name())
        self.origin = self.http.api_endpoint
        self.users = Users(self, "Users", stage=stage, page=f"{self.origin}/")
        function.add_environment("INSIGHT_SIGN_IN_DOMAIN", self.users.domain)
        function.add_environment("INSIGHT_CLIENT_ID", self.users.client.user_pool_client_id)

        served = HttpLambdaIntegration("Function", function)
        signed_in = HttpUserPoolAuthorizer(
            "SignedIn", self.users.pool, user_pool_clients=[self.users.client]
        )
        self.http.add_routes(path="/v1/{proxy+}", integration=served, authorizer=signed_in)
        for path in PUBLIC:
            methods = [gateway.HttpMethod.GET]
            (route,) = self.http.add_routes(path=path, methods=methods, integration=served)
            waive(route, "APIG4", "It holds no shop's data, and is needed before sign-in.")

        assert self.http.default_stage
        deployed = self.http.default_stage.node.default_child
        assert isinstance(deployed, gateway.CfnStage)
        deployed.default_route_settings = gateway.CfnStage.RouteSettingsProperty(
            throttling_rate_limit=stage.requests_per_second,
            throttling_burst_limit=3 * stage.requests_per_second,
        )
        logs = log_group(self, stage, f"/aws/vendedlogs/apigateway/{stage.name()}")
        deployed.access_log_settings = gateway.CfnStage.AccessLogSettingsProperty(
            destination_arn=logs.log_group_arn, format=json.dumps(_ACCESS_LOG)
        )
