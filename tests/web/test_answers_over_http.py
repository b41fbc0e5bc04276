import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from insight_agents.errors import Unavailable
from insight_agents.workflow.service import Service
from tests.web.serving import (
    BY_PRODUCT,
    FORMULA,
    HEADER,
    MARKUP,
    TEAS,
    TODAY,
    Seller,
    SignedInHost,
    serving,
)


def test_a_follow_up_continues_the_conversation_and_both_are_kept(teas):
    first = teas.ask("What were my sales in March 2025?")
    second = teas.ask("and in February?", conversation=first["conversation"])

    assert [a["tables"][0]["rows"] for a in (first, second)] == [[[176.5]], [[35]]]
    path = f"conversations/{first['conversation']}/messages"
    assert [message["answer"] for message in teas.json("GET", path)] == [first, second]
    assert [m["question"] for m in teas.json("GET", f"{path}?offset=1")] == ["and in February?"]
    assert teas.json("GET", "conversations")[0]["title"] == "What were my sales in March 2025?"


def test_a_deleted_conversation_takes_its_answers_with_it(teas):
    answer = teas.run(BY_PRODUCT, wait=False)
    teas.until(f"answers/{answer['id']}", lambda reply: "text" in reply)

    teas.json("DELETE", f"conversations/{answer['conversation']}")

    assert teas.get(f"/v1/answers/{answer['id']}").status_code == 404
    assert answer["conversation"] not in teas.get("/v1/conversations").text


def test_the_latest_feedback_shows_with_its_message(teas):
    answer = teas.run(BY_PRODUCT)
    for helpful in (True, False):
        teas.json("POST", f"answers/{answer['id']}/feedback", {"helpful": helpful})

    (message,) = teas.json("GET", f"conversations/{answer['conversation']}/messages")
    assert message["helpful"] is False


def test_streamed_and_polled_events_are_the_same_and_a_stream_can_resume(teas):
    def streamed(**headers):
        text = teas.get(path, headers={"Accept": "text/event-stream", **headers}).text
        assert text.endswith("event: done\ndata: {}\n\n")
        return [json.loads(line[6:]) for line in text.splitlines() if line[:6] == "data: "][:-1]

    path = f"/v1/answers/{teas.ask('sales by region', wait=False)['id']}/events"
    events = streamed()

    assert "Running the query…" in [event["message"] for event in events]
    assert {event["kind"] for event in events} == {"status", "artifact"}
    assert teas.get(path).json() == {"events": events, "done": True}
    assert streamed(**{"Last-Event-ID": "2"}) == events[2:]


def test_work_that_outlasts_the_hosts_patience_is_polled(service, teas):
    release = Event()

    def slow(event):
        assert release.wait(60)
        return service._run(event)

    host = SignedInHost(Service(service.deps, slow))
    host.patience = 0
    with closing(host), serving(host.app()) as url, Seller(url, "teas", signed_in=True) as seller:
        pending = seller.post("/v1/ask", json={"question": "Sales", "plans": [BY_PRODUCT]})
        path = f"answers/{pending.json()['id']}"
        assert (pending.status_code, seller.get(f"/v1/{path}").status_code) == (202, 202)
        assert seller.json("GET", f"{path}/events")["done"] is False
        release.set()
        assert seller.until(path, lambda reply: "text" in reply)["status"] == "answered"


@pytest.mark.parametrize("signed_in", [False, True])
def test_requests_with_one_idempotency_key_are_answered_once(new_seller, signed_in):
    seller, key = new_seller(TEAS, signed_in=signed_in), {"Idempotency-Key": "one"}
    body = {"question": "sales by region", "today": TODAY}

    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: seller.json("POST", "ask", body, headers=key), range(6)))

    assert replies == [replies[0]] * 6
    (conversation,) = seller.json("GET", "conversations")
    assert len(seller.json("GET", f"conversations/{conversation['id']}/messages")) == 1
    assert seller.post("/v1/ask", json={"question": "units"}, headers=key).status_code == 409


def test_a_key_whose_work_failed_on_our_side_may_be_tried_again(service, teas):
    faults = [Unavailable("Not just now.")]

    def flaky(event):
        if faults:
            raise faults.pop()
        return service._run(event)

    host = SignedInHost(Service(service.deps, flaky))
    with closing(host), serving(host.app()) as url, Seller(url, "teas", signed_in=True) as seller:
        body, key = {"question": "Sales", "plans": [BY_PRODUCT]}, {"Idempotency-Key": "again"}
        statuses = [seller.post("/v1/ask", json=body, headers=key).status_code for _ in range(2)]

    assert statuses == [503, 200]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("POST", "ask", {"question": " "}, 400, "question"),
        ("POST", "ask", {"question": "\u200b"}, 400, "empty"),
        ("POST", "ask", {"question": "sales", "shop": "hats"}, 400, "shop"),
        ("POST", "ask", {"question": "x" * 200_000}, 413, "128 KB"),
        ("GET", "answers/none", None, 404, "no such answer"),
        ("GET", "nowhere", None, 404, "Not Found"),
        ("PUT", "ask", None, 405, "Not Allowed"),
        ("GET", "periods?words=banana", None, 400, "not a period"),
        ("PATCH", "shop/settings", {"timezone": "Mars/Olympus"}, 400, "Mars/Olympus"),
        ("DELETE", "shop?confirm=yes", None, 400, "teas"),
    ],
)
def test_errors_share_one_shape(teas, method, path, body, status, words):
    response = teas.request(method, f"/v1/{path}", json=body, headers={"Idempotency-Key": words})

    assert response.status_code == status
    assert response.json()["error"].keys() == {"code", "message"}
    assert words in response.json()["error"]["message"]


def test_a_title_that_starts_with_an_equals_sign_stays_text_in_downloads(teas):
    path = f"answers/{teas.run(BY_PRODUCT)['id']}/tables/0/downloads"

    text = teas.download(path, {"format": "csv"}).content.decode("utf-8-sig")
    sheet = load_workbook(io.BytesIO(teas.download(path, {"format": "xlsx"}).content)).active

    rows = list(csv.reader(io.StringIO(text)))
    assert rows[0] == ["Product", "Sales (USD)"]
    assert [(name, float(sales)) for name, sales in rows[3:]] == [(MARKUP, 9.5), (f"'{FORMULA}", 7)]
    assert [(cell.value, cell.data_type) for cell in sheet[5]] == [(FORMULA, "s"), (7, "n")]


def test_a_long_result_is_sorted_and_downloaded_whole(new_seller):
    lines = (f"{n},2025-03-{n % 31 + 1:02},Item {n},North,1,{n}.00\n" for n in range(1, 2501))
    seller = new_seller(HEADER + "".join(lines))
    answer = seller.run(BY_PRODUCT)
    path = f"answers/{answer['id']}/tables/0"

    assert len(answer["tables"][0]["rows"]) < 2500
    assert seller.json("GET", f"{path}?sort=1&limit=2")["rows"] == [["Item 1", 1], ["Item 2", 2]]
    assert seller.download(f"{path}/downloads", {}).text.count("\n") == 2501


def test_the_scorecard_compares_the_latest_four_weeks_with_the_four_before(teas):
    scorecard = teas.json("GET", "scorecard")

    assert (scorecard["period"]["start"], scorecard["period"]["end"]) == (
        "2025-03-04",
        "2025-03-31",
    )
    sales = scorecard["cards"][0]
    assert (sales["label"], sales["value"], sales["previous"]) == ("Sales", 76.5, 115)
    assert (len(sales["series"]), sum(sales["series"])) == (28, 76.5)


def test_the_scorecard_compares_nothing_with_weeks_that_are_not_all_loaded(hats):
    scorecard = hats.json("GET", "scorecard")

    assert scorecard["baseline"] is None
    assert {card["label"]: card["previous"] for card in scorecard["cards"]} == dict.fromkeys(
        ["Sales", "Orders", "Units", "Average order value"]
    )


def test_every_suggested_question_is_answered(teas):
    suggestions = teas.json("GET", "shop")["suggestions"]

    statuses = {q: teas.json("POST", "ask", {"question": q})["status"] for q in suggestions}

    assert len(statuses) >= 4
    assert statuses == dict.fromkeys(suggestions, "answered")


def test_a_report_holds_the_saved_questions(new_seller):
    seller = new_seller(TEAS)
    seller.json("POST", "saved-questions", {"question": "Units by region"})

    made = seller.work("POST", "reports")

    assert [report["id"] for report in seller.json("GET", "reports")] == [made["id"]]
    page = seller.get(seller.json("GET", f"reports/{made['id']}/link")["url"])
    assert "Units by region" in page.text
    assert "sandbox" in page.headers["content-security-policy"]


def test_a_shop_can_take_its_data_away_and_then_erase_it(new_seller, service):
    seller = new_seller(TEAS)
    answer = seller.run(BY_PRODUCT)

    archive = ZipFile(io.BytesIO(seller.download("shop/exports").content))
    seller.json("DELETE", f"shop?confirm={seller.shop}")

    assert f"conversations/{answer['conversation']}.json" in archive.namelist()
    assert any(b"Green Tea" in archive.read(n) for n in archive.namelist() if n.endswith(".csv"))
    assert service.deps.records.scan(seller.shop) == []
    assert not list(service.deps.settings.home.glob(f"*/{seller.shop}"))
    assert seller.json("GET", "shop")["has_data"] is False
