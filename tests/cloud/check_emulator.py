"""A real `cdk deploy` into MiniStack, and then its use. Slow, so only `make emulate` runs this."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import boto3
import pytest
import requests
from click.testing import CliRunner

from cdk import emulator
from insight_local.cli.main import main
from tests.cloud.sellers import Seller, eventually, orders

EMAIL, PASSWORD = "owner@example.com", "Only-in-the-emulator-1"


def insight(*arguments, typed=None):
    done = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


class GatewaySeller(Seller):
    """Goes through the emulator's API Gateway, which checks the token."""

    def __init__(self, url, token):
        self.url, self.headers = url, {"Authorization": f"Bearer {token}"}

    def request(self, method, path, body=None):
        reply = requests.request(method, self.url + path, json=body, headers=self.headers)
        return reply.status_code, reply.text

    def post(self, url, **form):
        return requests.post(url, verify=os.environ["AWS_CA_BUNDLE"], **form)


@pytest.fixture(scope="module")
def gateway():
    # It grows to gigabytes, which pytest's own folders would keep.
    with TemporaryDirectory() as scratch, emulator.running(Path(scratch)) as endpoint:
        emulator.deploy(Path(scratch))
        (api,) = boto3.client("apigatewayv2").get_apis()["Items"]
        yield f"{endpoint}/_aws/execute-api/{api['ApiId']}/$default"


def test_an_operator_loads_a_file_and_asks_the_deployed_machine(gateway, tmp_path):
    (file := tmp_path / "orders.csv").write_text(orders(2))
    insight("cloud", "add-shop", "hats")
    insight("cloud", "load", str(file), "--shop", "hats")
    answer = json.loads(
        insight("cloud", "ask", "What are my total sales?", "--shop=hats", "--json")
    )
    assert answer["tables"][0]["rows"] == [[101]], answer["text"]


def test_a_seller_signs_in_uploads_asks_and_gets_a_report(gateway):
    insight("cloud", "add-shop", "teas", "--currency", "GBP")
    insight("cloud", "add-user", EMAIL, "--shop=teas", "--set-password", typed=f"{PASSWORD}\n" * 2)
    teas = GatewaySeller(gateway, insight("cloud", "token", EMAIL, typed=PASSWORD).strip())
    assert GatewaySeller(gateway, "forged").request("GET", "/v1/catalogue")[0] == 401
    assert requests.get(f"{gateway}/openapi.json").ok

    upload, _ = teas.send(orders())
    eventually(lambda: teas.call("GET", f"uploads/{upload}")["state"] in ("loaded", "failed"))
    assert "£3,535" in teas.ask("What are my total sales?")["text"]
    (report,) = eventually(lambda: teas.call("GET", "reports"))
    page = teas.call("GET", f"reports/{report['id']}")
    assert "£353.50" in page and "Something went wrong" not in page


def test_no_run_failed_and_no_event_was_lost(gateway):
    machines = boto3.client("stepfunctions")
    (arn,) = (
        machine["stateMachineArn"]
        for machine in machines.list_state_machines()["stateMachines"]
        if machine["type"] == "STANDARD"
    )

    def statuses():
        return {
            run["status"] for run in machines.list_executions(stateMachineArn=arn)["executions"]
        }

    eventually(lambda: "RUNNING" not in statuses())
    assert statuses() == {"SUCCEEDED"}
    assert "FAIL" not in insight("doctor", "--stage", "dev")
