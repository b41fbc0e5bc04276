from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest

from insight_agents.api.tidy import tidy, tidy_shop
from insight_agents.loading import load
from insight_agents.loading.options import LoadOptions
from insight_agents.uploads import store
from insight_agents.uploads.process import arrived
from insight_agents.uploads.store import File, Uploads
from tests.web.serving import HATS, HEADER, TEAS

TEAS_TOTAL, HATS_TOTAL = 211.5, 4321
TWO_AMOUNTS = "Date,Product,Sales,Takings\n2025-03-01,Mug,10,12\n2025-03-02,Cup,20,24\n"
UNDATED = (
    "(Parent) ASIN,(Child) ASIN,Title,SKU,Sessions - Total,Page Views - Total,Units Ordered,"
    "Ordered Product Sales,Total Order Items\nB000000001,B000000001,Mug,M-1,50,70,5,$62.50,5\n"
)


class Bucket:
    """Files are put in place by hand, so that each test decides when their events come."""

    def __init__(self, service, seller):
        self.deps, self.uploads = service.deps, Uploads(service.deps, seller.shop)

    def announce(self, upload_id, *texts):
        files = [File(name=f"{upload_id}{n}.csv", size=len(text)) for n, text in enumerate(texts)]
        self.uploads.create(upload_id, files, LoadOptions())
        return [(self.uploads.key(upload_id, n), text) for n, text in enumerate(texts)]

    def put(self, key, text):
        self.deps.objects.put(key, text.encode())
        return key


@pytest.fixture
def seller(new_seller):
    return new_seller()


@pytest.fixture
def bucket(service, seller):
    return Bucket(service, seller)


def test_an_upload_says_what_was_understood_and_can_be_undone(seller):
    seller.upload({"hats.csv": HATS})
    upload = seller.upload({"teas.csv": TEAS})

    (file,) = upload["report"]["files"]
    assert (file["name"], file["rows"]) == ("teas.csv", 6)
    assert seller.sales() == TEAS_TOTAL + HATS_TOTAL
    assert seller.work("DELETE", f"loads/{upload['load']}")["state"] == "done"
    assert (seller.sales(), len(seller.json("GET", "loads"))) == (HATS_TOTAL, 1)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_files_load_together_once_whichever_lands_first(bucket, seller, order):
    files = bucket.announce("u", TEAS, HATS)
    first, second = (files[at] for at in order)

    arrived(bucket.deps, bucket.put(*first))
    assert (bucket.uploads.status("u").state, seller.json("GET", "loads")) == ("waiting", [])
    for key in (bucket.put(*second), first[0], second[0]):
        arrived(bucket.deps, key)

    assert (seller.sales(), len(seller.json("GET", "loads"))) == (TEAS_TOTAL + HATS_TOTAL, 1)


def test_concurrent_and_duplicate_events_lose_nothing_and_double_nothing(
    bucket, seller, monkeypatch
):
    keys = [
        bucket.put(*bucket.announce(name, text)[0]) for name, text in (("a", TEAS), ("b", HATS))
    ]
    together, load_files = Barrier(4), load.load_files

    def at_once(*arguments, **more):
        together.wait(60)
        return load_files(*arguments, **more)

    monkeypatch.setattr(load, "load_files", at_once)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: arrived(bucket.deps, key), keys * 2))

    assert [upload.state for upload in bucket.uploads.recent()] == ["loaded", "loaded"]
    assert (seller.sales(), len(seller.json("GET", "loads"))) == (TEAS_TOTAL + HATS_TOTAL, 2)


def test_the_later_upload_of_an_order_stands_though_its_event_came_first(bucket, seller):
    earlier = bucket.put(*bucket.announce("a", HEADER + "1,2025-03-01,Mug,North,1,10.00\n")[0])
    later = bucket.put(*bucket.announce("b", HEADER + "1,2025-03-01,Mug,North,3,30.00\n")[0])

    arrived(bucket.deps, later)
    arrived(bucket.deps, earlier)

    assert seller.sales() == 30


def test_a_late_event_does_not_bring_back_an_undone_load(bucket, seller):
    key = bucket.put(*bucket.announce("a", TEAS)[0])
    arrived(bucket.deps, key)
    seller.work("DELETE", f"loads/{bucket.uploads.status('a').load}")

    arrived(bucket.deps, key)

    assert seller.json("GET", "loads") == []


def test_our_own_failure_is_told_plainly_raised_and_mended_by_a_retry(bucket, seller, monkeypatch):
    key = bucket.put(*bucket.announce("a", TEAS)[0])
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(load, "load_files", lambda *_, **__: 1 / 0)
        arrived(bucket.deps, key)
    assert "try again" in bucket.uploads.status("a").message

    arrived(bucket.deps, key)

    assert (bucket.uploads.status("a").state, seller.sales()) == ("loaded", TEAS_TOTAL)


def test_a_bad_file_is_named_and_nothing_of_its_upload_is_loaded(seller):
    upload = seller.upload({"orders.csv": TEAS, "notes.csv": "Dear diary\nit rained\n"})

    assert upload["state"] == "failed"
    assert "notes.csv" in upload["message"]
    assert "/" not in upload["message"].partition("notes.csv")[0]
    assert seller.json("GET", "loads") == []


def test_a_corrected_column_replaces_the_load_and_a_bad_correction_leaves_it(seller):
    upload = seller.upload({"till.csv": TWO_AMOUNTS})
    path = f"uploads/{upload['id']}/corrections"
    assert seller.sales() == 30

    assert (
        seller.settled(seller.json("POST", path, {"columns": {"Absent": "sales"}}))["load"] is None
    )
    assert seller.sales() == 30
    seller.settled(seller.json("POST", path, {"columns": {"Takings": "sales"}}))

    assert (seller.sales(), len(seller.json("GET", "loads"))) == (36, 1)


def test_a_report_without_dates_asks_for_its_period(seller):
    upload = seller.upload({"report.csv": UNDATED})
    assert (upload["state"], upload["option"]) == ("failed", "period")

    period = {"period": ["2025-03-01", "2025-03-31"]}
    seller.settled(seller.json("POST", f"uploads/{upload['id']}/corrections", period))

    assert seller.sales() == 62.5


@pytest.mark.parametrize(
    "name", ["../../up.csv", "März [1] *.csv", "it's.CSV", "茶" * 200 + ".csv"]
)
def test_any_file_name_loads(seller, name):
    assert seller.upload({name: TEAS})["state"] == "loaded"


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ({"name": "photo.png", "size": 9}, "photo.png"),
        ({"name": "orders.csv", "size": 0}, "empty"),
        ({"name": "orders.csv", "size": 10**12}, "larger"),
    ],
)
def test_what_cannot_load_is_refused_before_it_is_sent(seller, file, words):
    response = seller.post("/v1/uploads", json={"files": [file]})

    assert response.status_code == 400
    assert words in response.json()["error"]["message"]


def test_a_target_takes_only_the_announced_size(seller):
    (target,) = seller.announce({"orders.csv": TEAS})["targets"]

    sent = [
        seller.put(target["url"], content=text).status_code for text in (TEAS * 2, TEAS[:9], TEAS)
    ]

    assert sent == [413, 400, 204]


def test_one_idempotency_key_makes_one_upload(seller):
    body, key = {"files": [{"name": "a.csv", "size": 9}]}, {"Idempotency-Key": "k"}

    ids = {seller.json("POST", "uploads", body, headers=key)["id"] for _ in range(2)}

    assert [upload["id"] for upload in seller.json("GET", "uploads")] == [*ids]


def test_raw_files_go_after_an_hour_and_their_data_stays(seller, bucket, monkeypatch):
    upload = seller.upload({"orders.csv": TEAS})
    tidy(bucket.deps)
    assert bucket.uploads.held() == [upload["id"]]
    later = store.now() + timedelta(minutes=61)
    monkeypatch.setattr(store, "now", lambda: later)

    tidy_shop(bucket.deps, seller.shop)

    assert (bucket.uploads.held(), seller.sales()) == ([], TEAS_TOTAL)
    assert seller.post(f"/v1/uploads/{upload['id']}/corrections", json={}).status_code == 409
