"""Nothing is counted twice, nothing real is lost, and any load can be taken back."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from insight_agents.errors import InvalidInput, NotFound
from insight_agents.loading.load import load_files

KEYED, UNKEYED = "Order,Date,Product,Sales\n", "Date,Product,Sales\n"


def test_the_same_file_again_counts_once_and_keeps_its_identical_lines(shop):
    for name in ("a.csv", "a (1).csv"):
        shop.load(UNKEYED + "2026-03-02,Jug,5\n" * 2, name)

    assert shop.total("sales") == 10


def test_the_same_file_read_another_way_takes_the_first_readings_place(shop):
    shop.load(UNKEYED + "03/04/2026,Jug,5\n", date_order="mdy")
    second = shop.load(UNKEYED + "03/04/2026,Jug,5\n", date_order="dmy")
    assert shop.by("date") == {"2026-04-03": 5}

    shop.undo(second)
    assert shop.by("date") == {"2026-03-04": 5}


def test_a_newer_version_replaces_the_whole_order_and_no_other(shop):
    shop.load(KEYED + "1,2026-03-02,Jug,5\n1,2026-03-02,Cup,2\n2,2026-03-02,Jug,50\n")

    report = shop.load(KEYED + "1,2026-03-02,Jug,6\n", "new.csv")

    assert shop.by("order") == {"1": 6, "2": 50}
    assert "replaces 2 rows of the same orders from orders.csv" in report.describe()
    assert shop.catalogue.dimension("product").examples == ["Jug"]


def test_a_later_refund_does_not_replace_its_sale(shop):
    shop.load(KEYED + "1,2026-03-02,Jug,5\n")
    shop.load(KEYED + "1,2026-03-09,Jug,-5\n", "new.csv")

    assert shop.total("sales", "refunds") == (5, 5)


def test_an_order_that_moved_is_replaced_and_numbers_that_start_again_are_not(shop):
    shop.load(KEYED + "".join(f"{n},2026-03-25,Jug,1\n" for n in range(9)))
    shop.load(KEYED + "".join(f"{n},2026-04-05,Jug,10\n" for n in range(9)), "april.csv")
    assert shop.total("sales") == 99

    shop.load(KEYED + "3,2026-04-30,Jug,100\n", "moved.csv")
    assert shop.total("sales") == 189


def test_without_order_numbers_later_dates_replace_and_gaps_stay_gaps(shop):
    shop.load(UNKEYED + "2026-03-01,Jug,1\n2026-03-05,Jug,2\n")
    report = shop.load(UNKEYED + "2026-03-04,Jug,10\n2026-03-06,Jug,20\n", "b.csv")
    shop.load(UNKEYED + "2026-05-01,Jug,100\n", "c.csv")

    assert shop.total("sales") == 131
    assert "for the same dates" in report.describe()
    assert shop.covered() == [("2026-03-01", "2026-03-06"), ("2026-05-01", "2026-05-01")]


def test_stores_and_named_channels_add_up(shop):
    for store in ("East", "West"):
        shop.load("Date,Store,Sales\n" + f"2026-03-02,{store},1\n" * 5, f"{store}.csv")
    shop.load("Date,Store,Sales\n2026-03-02,East,100\n", "fair.csv", channel="Fair")

    sources = shop.catalogue.sources
    assert len({source.platform for source in sources}) == 2
    assert {k: v for s in sources for k, v in shop.by("channel", view=s.view).items()} == {
        "East": 10,
        "Fair": 100,
    }


def test_files_of_one_load_add_up_unless_they_share_lines(shop):
    shop.write(UNKEYED + "2026-03-01,Jug,1\n2026-03-02,Jug,2\n", "a.csv")
    shop.write(UNKEYED + "2026-03-02,Jug,2\n2026-03-03,Jug,4\n", "b.csv")
    shop.write(UNKEYED + "2026-03-01,Cup,10\n2026-03-04,Cup,20\n", "stall.csv")

    shop.load_paths(shop.folder)

    assert shop.by("product") == {"Jug": 7, "Cup": 30}


def test_files_that_share_only_some_lines_are_refused(shop):
    shop.write(UNKEYED + "2026-03-01,Jug,1\n2026-03-02,Jug,2\n", "a.csv")
    shop.write(UNKEYED + "2026-03-01,Jug,1\n2026-03-02,Jug,3\n", "b.csv")

    with pytest.raises(InvalidInput, match="only some of their lines"):
        shop.load_paths(shop.folder)


def test_other_columns_are_another_channel_unless_the_sales_are_the_same(shop):
    shop.load(KEYED + "1,2026-03-02,Jug,5\n2,2026-03-03,Jug,6\n")
    shop.load("Invoice,Day,Item,Amount\n1,2026-03-02,Jug,5\n2,2026-03-03,Jug,6\n", "same.csv")
    assert shop.total("sales") == 11

    shop.load("Receipt,Sold On,Article,Takings\n1,2026-03-02,Cup,70\n", "stall.csv")
    assert len({source.platform for source in shop.catalogue.sources}) == 2


def test_a_measure_is_covered_only_where_a_file_has_it(shop):
    shop.load("Order,Date,Product,Sales,Profit\n1,2026-03-02,Jug,5,1\n")
    shop.load(KEYED + "2,2026-03-03,Jug,6\n", "next.csv")

    assert str(shop.catalogue.span("sales")[1]) == "2026-03-03"
    assert str(shop.catalogue.span("own_profit")[1]) == "2026-03-02"


def test_whole_and_weighed_quantities_are_read_together(shop):
    shop.load("Date,Product,Qty,Price\n2026-03-02,Jug,2,5\n")
    shop.load("Date,Product,Qty,Price\n2026-03-03,Flour,0.25,4\n", "next.csv")

    assert shop.total("units") == 2.25


@pytest.mark.parametrize("header", [KEYED, UNKEYED])
def test_any_run_of_loads_and_undos_gives_what_replaying_the_rest_would(shop, header):
    rng, loads = random.Random(4), []
    for turn in range(14):
        if turn % 5 == 4:
            shop.undo(loads.pop(rng.randrange(len(loads)))[0])
        else:
            start = rng.randrange(1, 22)
            lines = [
                (day, rng.randrange(1, 99)) for day in range(start, start + rng.randrange(1, 6))
            ]
            order = "{0}," if header == KEYED else ""
            body = "".join((order + "2026-03-{0:02},Jug,{1}\n").format(*line) for line in lines)
            loads.append((shop.load(header + body, f"{turn}.csv"), lines))
        latest = {f"2026-03-{day:02}": sales for _, lines in loads for day, sales in lines}
        assert shop.by("date") == latest
    assert len(shop.store.history(shop.name).parts) <= 4


def test_undoing_everything_leaves_an_empty_shop(shop):
    report = shop.load(UNKEYED + "2026-03-02,Jug,5\n")
    shop.undo(report)

    assert (shop.catalogue.sources, shop.store.loads(shop.name)) == ([], [])
    with pytest.raises(NotFound):
        shop.undo(report)


def test_a_load_id_lands_once_and_the_later_given_wins(shop):
    def deliver(load_id, sales, hour, **more):
        path = shop.write(KEYED + f"1,2026-03-02,Jug,{sales}\n", f"{load_id}.csv")
        at = datetime(2026, 4, 1, hour, tzinfo=UTC)
        return load_files(shop.store, shop.name, [path], load_id=load_id, given_at=at, **more)

    deliver("late", 7, 12)
    deliver("early", 5, 9)
    deliver("early", 5, 9)
    assert (shop.total("sales"), len(shop.store.loads(shop.name))) == (7, 2)

    deliver("mended", 8, 12, replaces="late")
    deliver("late", 7, 12)
    assert [load.id for load in shop.store.loads(shop.name)] == ["early", "mended"]
    assert shop.total("sales") == 8


def test_loads_at_the_same_time_all_land(shop):
    paths = [
        shop.write(f"Order,Date,Email,Sales\n{n},2026-03-0{n},a@example.com,{n}\n", f"{n}.csv")
        for n in range(1, 5)
    ]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shop.load_paths, paths))

    assert list(shop.by("customer").values()) == [10]


def test_a_load_that_dies_at_any_write_leaves_the_shop_whole(shop, monkeypatch):
    shop.load(KEYED + "1,2026-03-02,Jug,5\n")
    objects, writes = shop.store.objects, []

    def dying(write):
        def attempt(*arguments):
            writes.append(write)
            if len(writes) == fatal:
                raise KeyboardInterrupt
            return write(*arguments)

        return attempt

    for name in ("put", "put_file"):
        monkeypatch.setattr(objects, name, dying(getattr(objects, name)))
    for fatal in range(1, 20):
        writes.clear()
        try:
            shop.load(KEYED + "1,2026-03-02,Jug,6\n", "new.csv")
        except KeyboardInterrupt:
            assert shop.total("sales") == 5, fatal
        else:
            break
    assert fatal > 3
    assert shop.total("sales") == 6
