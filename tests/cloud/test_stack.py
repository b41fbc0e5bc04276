"""The synthesized stack. Its bundles are empty here; `make cold-start` runs the real ones."""

import json
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest
from pydantic import ValidationError

from cdk import stages
from cdk.bundles import ROOT
from cdk.needs import FUNCTIONS
from insight_agents.operations.aws import StageSettings
from insight_agents.settings import Settings
from insight_statemachine import machines
from tests.cloud.grants import allowed_actions

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="The CDK needs Node.js.")

CONTEXTS = {
    "dev": {"stage": "dev", "llm": "none"},
    "prod": {"stage": "prod", "report_sender": "shop@example.com", "alarm_email": "o@example.com"},
}


def listed(value):
    return value if isinstance(value, list) else [value]


class Template:
    def __init__(self, path):
        self.path, self.resources = path, json.loads(path.read_text())["Resources"]

    def all(self, kind):
        return [r["Properties"] for r in self.resources.values() if r["Type"] == f"AWS::{kind}"]

    def named(self, key, name):
        every = (resource.get("Properties", {}) for resource in self.resources.values())
        (found,) = (properties for properties in every if properties.get(key) == name)
        return found

    def function(self, name):
        return self.named("FunctionName", f"insight-prod-{name}")

    def spelt(self, value):
        """A reference as its target's name, or else as its type."""
        match value:
            case {"Fn::Join": [separator, parts]}:
                return separator.join(map(self.spelt, parts))
            case {"Ref": name} | {"Fn::GetAtt": [name, _]}:
                target = self.resources.get(name, {"Type": name})
                return target.get("Properties", {}).get("FunctionName", f"<{target['Type']}>")
        return value

    def grants(self, role):
        policies = [
            p for p in self.all("IAM::Policy") if {"Ref": role["Fn::GetAtt"][0]} in p["Roles"]
        ]
        return {
            (action, self.spelt(resource))
            for policy in policies
            for statement in policy["PolicyDocument"]["Statement"]
            for action in listed(statement["Action"])
            for resource in listed(statement["Resource"])
        }


def new_stack(folder, *contexts):
    from aws_cdk import App

    from cdk.stack import InsightStack, checked

    def bundle(name):
        (folder / name).mkdir(exist_ok=True)
        return folder / name

    flags = json.loads((ROOT / "cdk.json").read_bytes())["context"]
    app = checked(App(context=flags, outdir=str(folder / "out")))
    return app, [InsightStack(app, stage=stages.choose(c.get), bundle=bundle) for c in contexts]


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    """Synthesis fails on any cdk-nag finding that is not waived."""
    app, _ = new_stack(tmp_path_factory.mktemp("cdk"), *CONTEXTS.values())
    out = Path(app.synth().directory)
    return {name: Template(out / f"insight-{name}.template.json") for name in CONTEXTS}


@pytest.fixture
def prod(templates):
    return templates["prod"]


def test_cfn_lint_finds_nothing(templates):
    from cfnlint.api import lint

    assert [str(m) for t in templates.values() for m in lint(t.path.read_text())] == []


def test_a_wildcard_that_nobody_waived_stops_the_synthesis(tmp_path):
    from aws_cdk import aws_iam as iam

    app, (stack,) = new_stack(tmp_path, CONTEXTS["dev"])
    planner = stack.node.find_child("Functions").named["planner"]
    everything = iam.PolicyStatement(actions=["s3:GetObject"], resources=["arn:aws:s3:::other/*"])
    planner.add_to_role_policy(everything)
    with pytest.raises(RuntimeError, match=r"AwsSolutions-IAM5\[Resource::arn:aws:s3:::other"):
        app.synth()


@pytest.mark.parametrize(("name", "kind"), [("ask", "EXPRESS"), ("report", "STANDARD")])
def test_each_task_has_a_handler_a_function_and_a_grant(prod, name, kind):
    machine = prod.named("StateMachineName", f"insight-prod-{name}")
    tasks = machines.handlers(name)
    functions = {task: f"insight-prod-{task}" for task in tasks}

    assert machine["StateMachineType"] == kind
    assert machine["DefinitionString"] == machines.path(name).read_text()
    assert {k: prod.spelt(v) for k, v in machine["DefinitionSubstitutions"].items()} == functions
    assert {task: prod.function(task)["Handler"] for task in tasks} == tasks
    invokable = {to for do, to in prod.grants(machine["RoleArn"]) if do.startswith("lambda:")}
    assert invokable == set(functions.values())


def test_every_handler_is_deployed_and_something_calls_it(prod):
    modules = {path.stem for path in (ROOT / "functions/insight_functions").glob("[a-z]*.py")}
    assert modules - {"observe"} == set(FUNCTIONS)
    for name in FUNCTIONS:
        assert callable(resolve_name(prod.function(name)["Handler"]))

    called = {prod.spelt(p["FunctionName"]) for p in prod.all("Lambda::Permission")}
    roles = [m["RoleArn"] for m in prod.all("StepFunctions::StateMachine")]
    roles.append(prod.function("api")["Role"])
    called |= {to for role in roles for do, to in prod.grants(role) if do.startswith("lambda:")}
    assert called == {f"insight-prod-{name}" for name in FUNCTIONS}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_role_holds_what_its_function_needs_and_no_more(prod, name):
    """The journey on moto holds each handler to these same needs."""
    granted = {
        (action, resource.removeprefix("<AWS::S3::Bucket>").removeprefix("/"))
        for action, resource in prod.grants(prod.function(name)["Role"])
        if not action.startswith(("logs:", "xray:"))
    }
    needs = FUNCTIONS[name]
    assert {action for action, _ in granted} == allowed_actions(needs)
    for action, patterns in needs.objects.items():
        assert {key for do, key in granted if do == action} == set(patterns)
    assert "*" not in {resource for _, resource in granted}


def test_every_variable_is_a_setting_that_the_code_reads(prod):
    known = {f"INSIGHT_{n.upper()}" for n in (*Settings.model_fields, *StageSettings.model_fields)}
    given = {v for name in FUNCTIONS for v in prod.function(name)["Environment"]["Variables"]}
    assert {name for name in given if name.startswith("INSIGHT_")} <= known
    assert {f"INSIGHT_{name.upper()}" for name in StageSettings.model_fields} <= given


def test_a_global_profile_is_granted_with_its_model_in_every_region(prod):
    arn, model = "arn:<AWS::Partition>:bedrock", "anthropic.claude-haiku-5-5"
    grants = prod.grants(prod.function("planner")["Role"])
    assert {to for do, to in grants if do == "bedrock:InvokeModel"} == {
        f"{arn}:<AWS::Region>:<AWS::AccountId>:inference-profile/global.{model}",
        f"{arn}:*::foundation-model/{model}",
        f"{arn}:::foundation-model/{model}",
    }


def test_a_stage_without_a_model_has_no_bedrock(templates):
    assert "bedrock" not in templates["dev"].path.read_text().lower()


def test_all_of_v1_is_behind_sign_in(prod):
    routes = {r["RouteKey"]: r["AuthorizationType"] for r in prod.all("ApiGatewayV2::Route")}
    assert routes.pop("ANY /v1/{proxy+}") == "JWT"
    assert all(key.startswith("GET /") and "/v1" not in key and "+" not in key for key in routes)


def test_users_cannot_sign_up_or_choose_their_shop(prod):
    (pool,), (client,) = prod.all("Cognito::UserPool"), prod.all("Cognito::UserPoolClient")
    assert pool["AdminCreateUserConfig"]["AllowAdminCreateUserOnly"]
    assert [field["Mutable"] for field in pool["Schema"] if field["Name"] == "shop"] == [False]
    assert client["WriteAttributes"] == ["email"]
    assert "custom:shop" in client["ReadAttributes"]


def test_prod_keeps_and_backs_up_its_data_and_dev_does_not(templates, prod):
    kept = {
        stage: {r["Type"] for r in t.resources.values() if r.get("DeletionPolicy") == "Retain"}
        for stage, t in templates.items()
    }
    assert kept["dev"] == set()
    assert kept["prod"] == {"AWS::S3::Bucket", "AWS::DynamoDB::Table", "AWS::Cognito::UserPool"}
    (bucket,), (table,) = prod.all("S3::Bucket"), prod.all("DynamoDB::Table")
    assert bucket["VersioningConfiguration"] == {"Status": "Enabled"}
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]


def test_stages_share_no_name(templates):
    def names(template):
        return {
            (resource["Type"], template.spelt(value))
            for resource in template.resources.values()
            for key, value in resource.get("Properties", {}).items()
            # These two are named within their role and their API.
            if key.endswith(("Name", "Domain"))
            and key not in ("PolicyName", "StageName", "MetricName")
            if resource["Type"] not in ("AWS::ApiGatewayV2::Authorizer", "AWS::Events::Rule")
        }

    dev, prod = map(names, templates.values())
    assert len(dev) > 40
    assert dev & prod == set()


def test_questions_and_figures_stay_out_of_the_machines_logs(prod):
    logging = [m["LoggingConfiguration"] for m in prod.all("StepFunctions::StateMachine")]
    assert [each["IncludeExecutionData"] for each in logging] == [False, False]


def test_work_that_nobody_waits_for_ends_in_the_dead_letter_queue(prod):
    targets = [target for rule in prod.all("Events::Rule") for target in rule["Targets"]]
    assert {prod.spelt(t["DeadLetterConfig"]["Arn"]) for t in targets} == {"<AWS::SQS::Queue>"}
    covered = {prod.spelt(c["FunctionName"]) for c in prod.all("Lambda::EventInvokeConfig")}
    started = {prod.spelt(target["Arn"]) for target in targets} | {"insight-prod-jobs"}
    assert started - covered == {"<AWS::StepFunctions::StateMachine>"}


@pytest.mark.parametrize(
    "context", [{"stage": "live"}, {"llm": "openai/gpt"}, {"llm_daily_budget": "-1"}]
)
def test_a_wrong_setting_is_refused_by_name(context):
    with pytest.raises(ValidationError, match=next(iter(context))):
        stages.choose(context.get)
