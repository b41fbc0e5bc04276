"""Each test runs on the laptop's adapters and on AWS's, through moto."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from moto import mock_aws

from benchmarks.stage import BUCKET, TABLE, create_resources
from insight_agents.domain.answer import Answer
from insight_agents.errors import Conflict, InvalidInput, NotFound
from insight_agents.ports.parcel import MAX_INLINE, pack, unpack
from insight_agents.settings import Settings
from insight_agents.wiring import Deps


@pytest.fixture(params=["laptop", "aws"])
def stores(request, deps, home):
    if request.param == "laptop":
        yield deps
        return
    with mock_aws():
        create_resources()
        yield Deps(Settings(home=home, bucket=BUCKET, table=TABLE, _env_file=None))


def test_objects_are_listed_and_deleted_by_folder_not_by_look_alike(stores):
    objects = stores.objects
    for key in ("shops/a/x", "shops/a/deep/y", "shops/ab/x"):
        objects.put(key, key.encode())

    assert objects.keys("shops/a/") == ["shops/a/deep/y", "shops/a/x"]
    assert objects.folders("shops/") == ["a", "ab"]
    assert objects.local_path("shops/a/x").read_bytes() == b"shops/a/x"
    objects.delete_all("shops/a/")
    assert objects.keys("shops/") == ["shops/ab/x"]
    for read in (objects.get, objects.local_path):
        with pytest.raises(NotFound):
            read("shops/a/x")


def test_a_conditional_write_loses_to_whoever_wrote_first(stores):
    objects = stores.objects
    objects.put_if("m", b"1", None)
    _, first = objects.get_versioned("m")
    objects.put_if("m", b"2", first)

    for stale in (None, first):
        with pytest.raises(Conflict):
            objects.put_if("m", b"3", stale)
    assert objects.get("m") == b"2"


def test_a_key_cannot_name_a_file_outside_the_store(stores):
    with pytest.raises(InvalidInput):
        stores.objects.local_path("shops/../../records.sqlite")


def test_records_of_one_shop_are_invisible_to_another(stores):
    records = stores.records
    for shop, key in [("a", "t/1"), ("a", "t/2"), ("a", "t/3"), ("a", "u/1"), ("b", "t/1")]:
        records.put(shop, key, {"of": shop})

    assert [key for key, _ in records.scan("a", "t/", last=2)] == ["t/2", "t/3"]
    assert records.get("b", "t/2") is None
    records.delete_all("a")
    assert records.scan("a") == []
    assert records.scan("b") == [("t/1", {"of": "b"})]


def test_a_claim_holds_until_it_expires(stores, monkeypatch):
    records = stores.records
    assert records.claim("a", "job", {"by": 1}, ttl=60)
    assert not records.claim("a", "job", {"by": 2}, ttl=60)

    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert records.get("a", "job") is None
    assert records.scan("a") == []
    assert records.claim("a", "job", {"by": 3})


def test_a_counter_adds_up(stores):
    assert [stores.records.add("a", "spent", n) for n in (0.25, 0.5)] == [0.25, 0.75]
    assert stores.records.get("a", "spent") == {"total": 0.75}


def test_of_many_threads_one_wins_a_claim_and_one_a_conditional_write(deps):
    records, objects = deps.records, deps.objects

    def write(number):
        try:
            objects.put_if("m", bytes([number]), None)
        except Conflict:
            return False
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda n: records.claim("a", "job", {"by": n}), range(32))) == 1
        assert sum(pool.map(write, range(32))) == 1


@pytest.mark.parametrize(
    ("text", "way"),
    [("short", "inline"), ("x" * MAX_INLINE, "object"), ("円" * (MAX_INLINE // 6), "object")],
    ids=["small", "large", "large once escaped"],
)
def test_a_large_model_travels_by_reference(deps, text, way):
    answer = Answer(status="answered", text=text)
    parcel = pack(answer, deps.objects, "scratch/a.json")

    assert list(parcel) == [way]
    assert unpack(Answer, parcel, deps.objects) == answer
