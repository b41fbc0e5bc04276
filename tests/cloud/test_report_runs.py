"""The report machine on moto's Step Functions, with its Distributed Map."""

import pytest
from botocore.exceptions import ClientError

from benchmarks.stage import bus_event
from insight_agents.reports.store import Reports
from tests.cloud.sellers import Seller, orders


def open_shops(stage, *names):
    for name in names:
        Seller(stage, name).upload(orders(3))
        stage.deps.shops.configure(name, report_emails=[f"{name}@example.com"])


def mailed(stage):
    return sorted(mail["To"].partition("@")[0] for mail in stage.mails)


def test_a_redelivered_event_makes_and_sends_nothing_twice(stage):
    open_shops(stage, "hats", "teas")
    stage.deps.shops.configure("empty", report_emails=["empty@example.com"])
    monday = bus_event("Scheduled Event")
    assert [stage.run_reports(monday)["status"] for _ in range(2)] == ["SUCCEEDED"] * 2

    assert mailed(stage) == ["hats", "teas"]
    assert len(stage.published("Report Completed")) == 2
    assert len(Reports(stage.deps, "teas").list()) == 1


def test_one_shops_failure_stops_no_other_and_fails_the_run(stage):
    open_shops(stage, "hats", "mugs", "teas")
    for key in stage.deps.objects.keys("shops/hats/"):
        if key.endswith(".parquet"):
            stage.deps.objects.put(key, b"damaged")

    assert stage.run_reports(bus_event("Scheduled Event"))["error"] == "SomeShopsFailed"
    assert mailed(stage) == ["mugs", "teas"]


def test_a_request_names_its_shop_and_its_key_makes_it_happen_once(stage):
    open_shops(stage, "hats", "teas")
    for _ in range(2):
        stage.run_reports(bus_event("Report Requested", "erp", shop="teas", key="month-end"))
    assert mailed(stage) == ["teas"]


def test_a_misspelt_request_mails_nobody(stage):
    open_shops(stage, "teas")
    assert stage.run_reports(bus_event("Report Requested", "erp", shp="x"))["status"] == "FAILED"
    assert stage.mails == []


def test_a_burst_of_uploads_makes_one_report(stage):
    open_shops(stage, "teas")
    Seller(stage, "teas").upload(orders(5, prefix="B"))
    events = stage.published("Data Loaded")
    assert [stage.run_reports(event)["status"] for event in events] == ["SUCCEEDED"] * 2
    assert mailed(stage) == ["teas"]


@pytest.mark.parametrize(("refusals", "sent"), [(1, ["ann", "bob"]), (9, ["bob"])])
def test_a_refused_mail_is_tried_again_and_the_others_go_once(stage, refusals, sent):
    left = [ClientError({"Error": {"Code": "TooManyRequestsException"}}, "SendEmail")] * refusals

    def refuse(params, **_):
        if left and params["Destination"]["ToAddresses"] == ["ann@example.com"]:
            raise left.pop()

    stage.hooks.register("before-parameter-build.sesv2.SendEmail", refuse)
    open_shops(stage, "teas")
    stage.deps.shops.configure("teas", report_emails=["ann@example.com", "bob@example.com"])
    run = stage.run_reports(bus_event("Scheduled Event"))

    assert mailed(stage) == sent
    assert run["status"] == ("FAILED" if left else "SUCCEEDED")
