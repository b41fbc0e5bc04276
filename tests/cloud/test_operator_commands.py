"""`insight cloud` and `insight doctor`."""

import json

import boto3
import jwt
import pytest
from click.testing import CliRunner

from benchmarks.stage import BUCKET, BUS, TABLE
from insight_local.cli.main import main
from tests.cloud.sellers import orders
from tests.scripted import MODEL, BedrockError, FakeBedrock

PASSWORD = "Only-in-this-test-1"


def insight(*arguments, typed=None):
    return CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)


@pytest.fixture
def outputs(stage):
    cognito = boto3.client("cognito-idp")
    shop = {"Name": "shop", "AttributeDataType": "String", "Mutable": False}
    pool = cognito.create_user_pool(PoolName="dev", Schema=[shop])["UserPool"]["Id"]
    client = cognito.create_user_pool_client(UserPoolId=pool, ClientName="page")
    outputs = {
        "Bucket": BUCKET,
        "Table": TABLE,
        "EventBus": BUS,
        "AskMachine": "ask",
        "Llm": "none",
        "UserPool": pool,
        "ClientId": client["UserPoolClient"]["ClientId"],
        "Url": "https://api.example.com/",
        "DeadLetters": boto3.client("sqs").create_queue(QueueName="dead")["QueueUrl"],
    }
    template = {"Resources": {}, "Outputs": {k: {"Value": v} for k, v in outputs.items()}}
    stacks = boto3.client("cloudformation")
    stacks.create_stack(StackName="insight-dev", TemplateBody=json.dumps(template))
    return outputs


def test_from_an_empty_stage_to_an_answer(stage, outputs, tmp_path):
    (file := tmp_path / "orders.csv").write_text(orders(2))
    assert "add-shop" in insight("cloud", "ask", "sales").stderr
    insight("cloud", "add-shop", "teas", "--currency", "gbp")
    insight("cloud", "load", str(file))

    assert "£101" in insight("cloud", "ask", "What are my total sales?").stdout
    insight("cloud", "report")
    assert [e["detail"] for e in stage.published("Report Requested")] == [{"shop": "teas"}]


def test_a_users_token_names_the_shop_that_they_were_given(outputs):
    for shop in ("teas", "hats"):
        insight("cloud", "add-shop", shop)
    add = ("cloud", "add-user", "ann@example.com", "--set-password")
    typed = f"{PASSWORD}\n" * 2
    assert "--shop" in insight(*add, typed=typed).stderr
    assert "no shop 'tea'" in insight(*add, "--shop=tea", typed=typed).stderr
    insight(*add, "--shop=teas", typed=typed)
    assert "has an account" in insight(*add, "--shop=hats", typed=typed).stderr

    token = insight("cloud", "token", "ann@example.com", typed=PASSWORD).stdout.strip()
    assert jwt.decode(token, options={"verify_signature": False})["custom:shop"] == "teas"
    assert insight("cloud", "remove-user", "ann@example.com").exit_code == 0
    assert insight("cloud", "token", "ann@example.com", typed=PASSWORD).exit_code == 1


def test_a_shops_name_is_not_given_twice(stage, outputs):
    insight("cloud", "add-shop", "teas", "--currency", "GBP")
    assert "already" in insight("cloud", "add-shop", "teas").stderr
    assert stage.deps.shops.catalogue("teas").settings.currency == "GBP"

    insight("cloud", "add-user", "ann@example.com")
    stage.deps.shops.delete("teas")
    assert "ann@example.com can still sign in" in insight("cloud", "add-shop", "teas").stderr


def test_a_stage_that_is_not_deployed_is_named_with_its_region(outputs):
    assert "prod is not deployed in us-east-1" in insight("cloud", "shops", "--stage=prod").stderr


def test_the_doctor_finds_a_stages_dead_letters(outputs):
    assert insight("doctor", "--stage=dev").exit_code == 0
    boto3.client("sqs").send_message(QueueUrl=outputs["DeadLetters"], MessageBody="{}")
    done = insight("doctor", "--stage=dev")
    assert (done.exit_code, "1 event failed for good" in done.stdout) == (1, True)


def test_the_doctor_names_a_model_that_the_account_may_not_use(stage, monkeypatch):
    monkeypatch.setenv("INSIGHT_LLM", MODEL)
    with FakeBedrock("Yes", BedrockError("AccessDeniedException", 403)):
        assert insight("doctor").exit_code == 0
        (failed,) = (line for line in insight("doctor").stdout.splitlines() if "FAIL" in line)
    assert "Language model" in failed and "AccessDeniedException" in failed


def test_the_doctor_names_missing_credentials(stage, monkeypatch):
    monkeypatch.setattr("botocore.session.Session.get_credentials", lambda _: None)
    assert "No AWS credentials were found" in insight("doctor", "--stage=dev").stdout


def test_the_doctor_names_missing_model_files_and_a_damaged_shop(deps, monkeypatch, tmp_path):
    deps.objects.put("shops/teas/manifest.json", b"{")
    monkeypatch.setenv("INSIGHT_MODEL_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("INSIGHT_ENCODER_DIR", str(tmp_path / "nowhere"))
    models, shops = (line for line in insight("doctor").stdout.splitlines() if "FAIL" in line)
    assert "nowhere" in models
    assert "teas does not open" in shops
