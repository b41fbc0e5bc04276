"""From an upload to a report, through the deployed handlers on moto."""

import json
import re

import pytest
import requests

from benchmarks.stage import bus_event, gateway_event
from insight_functions.observe import StepFailed
from tests.cloud.sellers import PRICES, Seller, orders
from tests.scripted import MODEL, BedrockError, FakeBedrock

SECRETS = (*PRICES, "total sales", "3535", "3,535")
ODD = "Which of my products would a lighthouse keeper reorder on foggy evenings?"


def test_upload_ask_follow_up_feedback_and_report(stage, capsys, caplog):
    teas = Seller(stage, "teas")
    assert teas.upload(orders())["state"] == "loaded"

    first = teas.ask("What are my total sales?")
    assert first["tables"][0]["rows"] == [[3535]]
    second = teas.ask("and by product?", conversation=first["conversation"])
    assert dict(second["tables"][0]["rows"]) == {name: 70 * p for name, p in PRICES.items()}
    teas.call("POST", f"answers/{second['id']}/feedback", {"helpful": True})

    teas.call("POST", "saved-questions", {"question": "What are my total sales?"})
    teas.call("PATCH", "shop/settings", {"report_emails": ["owner@example.com"]})
    (loaded,) = stage.published("Data Loaded")
    assert stage.run_reports(loaded)["status"] == "SUCCEEDED"

    (report,) = teas.call("GET", "reports")
    page = teas.call("GET", f"reports/{report['id']}")
    assert "353.50" in page and "3,535" in page
    assert "Something went wrong" not in page
    (completed,) = stage.published("Report Completed")
    assert stage.deps.objects.get(completed["detail"]["key"]).decode() == page
    (mail,) = stage.mails
    assert mail["To"] == "owner@example.com"
    assert "353.50" in mail.get_body(["plain"]).get_content()

    steps = {r.step for r in caplog.records if getattr(r, "step", None)}
    logged = "".join(capsys.readouterr()) + "".join(str(vars(r)) for r in caplog.records)
    assert {"api", "loader", "planner", "report_send"} <= steps
    # Whole words only: a time stamp or an id may hold the same digits.
    assert [s for s in SECRETS if re.search(rf"(?<![\w:.]){re.escape(s)}(?!\w)", logged)] == []


def test_every_job_and_schedule_works_within_its_grants(stage):
    teas = Seller(stage, "teas")
    load = teas.upload(orders(region="South", prefix="B", days=2))["load"]
    teas.upload(orders())
    answer = teas.ask("Sales by product", wait=False)
    table = teas.work(f"answers/{answer['id']}/tables/0/downloads", {"format": "csv"})
    assert "Jasmine Pearls" in requests.get(table["url"]).text
    assert requests.get(teas.work("shop/exports")["url"]).content.startswith(b"PK")
    assert teas.work("reports")["id"] == teas.call("GET", "reports")[0]["id"]
    teas.work(f"loads/{load}", method="DELETE")
    assert teas.total() == 3535
    teas.call("PATCH", "shop/settings", {"share_benchmarks": True})
    for function in ("peers", "tidy"):
        stage.invoke(function, bus_event("Scheduled Event"))

    teas.call("DELETE", "shop?confirm=teas")
    assert stage.deps.objects.keys("shops/") + stage.deps.objects.keys("uploads/") == []


def test_a_redelivered_upload_is_loaded_and_announced_once(stage):
    teas = Seller(stage, "teas")
    _, event = teas.send(orders())
    for _ in range(2):
        stage.invoke("loader", event, cold=True)

    assert teas.total() == 3535
    assert len(stage.deps.shops.loads("teas")) == len(stage.published("Data Loaded")) == 1


@pytest.mark.parametrize("earlier_days", [0, 1], ids=["new shop", "shop with data"])
def test_two_uploads_whose_commits_interleave_both_land(stage, earlier_days):
    teas, statuses, waiting = Seller(stage, "teas"), [], []

    def overtake(params, context, **_):
        context["is_commit"] = "IfMatch" in params or "IfNoneMatch" in params
        if context["is_commit"] and waiting:
            stage.invoke("loader", waiting.pop(), cold=True)

    def note(http_response, context, **_):
        statuses.extend([http_response.status_code] * context["is_commit"])

    if earlier_days:
        teas.upload(orders(earlier_days, prefix="E"))
    (_, slow), (_, quick) = teas.send(orders(10)), teas.send(orders(4, prefix="B", region="South"))
    waiting.append(quick)
    stage.hooks.register("before-parameter-build.s3.PutObject", overtake)
    stage.hooks.register("after-call.s3.PutObject", note)
    stage.invoke("loader", slow, cold=True)

    assert statuses == [200, 412, 200]
    assert teas.total() == 50.5 * (14 + earlier_days)


def test_a_bad_file_is_explained_and_starts_no_report(stage):
    upload = Seller(stage, "teas").upload("Name,Colour\nMug,Blue\n", "mugs.csv")
    assert upload["state"] == "failed"
    assert "mugs.csv" in upload["message"]
    assert stage.published("Data Loaded") == []


def test_a_load_that_storage_fails_is_raised_for_lambda_to_retry(stage):
    teas, outage = Seller(stage, "teas"), [OSError("Jasmine Pearls")]
    upload_id, event = teas.send(orders())

    def fail(params, **_):
        if outage and params["Key"].startswith("shops/"):
            raise outage.pop()

    stage.hooks.register("before-parameter-build.s3.PutObject", fail)
    with pytest.raises(StepFailed) as failure:
        stage.invoke("loader", event)
    assert "Jasmine" not in str(failure.value)
    assert "try again" in teas.call("GET", f"uploads/{upload_id}")["message"]

    stage.invoke("loader", event)
    assert teas.call("GET", f"uploads/{upload_id}")["state"] == "loaded"
    assert teas.total() == 3535


@pytest.mark.parametrize(
    "trouble", [("ThrottlingException", 429), ("ServiceUnavailableException", 503)]
)
def test_without_bedrock_sellers_still_get_their_figures(stage, trouble):
    stage.settings.update(llm=MODEL, guardrail_id="screen")
    with FakeBedrock(*[BedrockError(*trouble)] * 9, verdicts=[BedrockError(*trouble)] * 9) as model:
        teas = Seller(stage, "teas")
        teas.upload(orders())
        total = teas.ask("What are my total sales?")
        assert (total["tables"][0]["rows"], model.requests) == ([[3535]], [])

        insight = teas.ask("How did my business do last week?")
        assert (insight["status"], insight["trace"]["writer"]) == ("answered", "template")
        assert 353.5 in insight["tables"][0]["rows"][0]
        assert len(model.requests) == 1

        odd = teas.ask(ODD)
        assert odd["status"] in ("unsupported", "clarify", "no_data")
        assert "arn:" not in json.dumps([insight, odd])


def test_a_shop_over_its_llm_budget_does_not_use_anothers(stage):
    stage.settings.update(llm=MODEL, llm_daily_budget=0.00001, guardrail_id="screen")
    with FakeBedrock(*["Sales held steady."] * 6) as model:
        calls = []
        for shop in ("teas", "hats"):
            seller = Seller(stage, shop)
            seller.upload(orders())
            answers = [seller.ask("How did my business do last week?") for _ in range(2)]
            calls += [(a["status"], a["trace"]["llm_calls"] > 0) for a in answers]
    assert calls == [("answered", True), ("answered", False)] * 2
    assert model.screened


def test_warm_functions_keep_two_shops_apart(stage):
    teas, hats = Seller(stage, "teas"), Seller(stage, "hats")
    teas.upload(orders(10))
    hats.upload(orders(2))
    answer = teas.ask("What are my total sales?")

    assert [hats.total(), teas.total(), hats.total()] == [101, 505, 101]
    assert hats.request("GET", f"/v1/answers/{answer['id']}")[0] == 404


@pytest.mark.parametrize(
    ("claims", "status"),
    [(None, 401), ({"token_use": "id"}, 403), ({"token_use": "access", "custom:shop": "a"}, 403)],
)
def test_only_a_verified_id_token_names_a_shop(stage, claims, status):
    event = gateway_event(None, "GET", "/v1/catalogue?shop=teas")
    event["headers"]["x-insight-shop"] = "teas"
    if claims:
        event["requestContext"]["authorizer"] = {"jwt": {"claims": claims}}
    assert stage.invoke("api", event)["statusCode"] == status


def test_a_busy_shop_is_throttled_alone(stage, monkeypatch):
    monkeypatch.setenv("INSIGHT_SHOP_REQUESTS_PER_MINUTE", "1")

    def save(shop):
        return Seller(stage, shop).request("POST", "/v1/saved-questions", {"question": "Sales"})[0]

    assert 429 in [save("teas") for _ in range(3)]  # the minute may turn between two of them
    assert save("hats") == 201
