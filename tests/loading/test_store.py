"""The store, the warehouse and the commands around them."""

import json
import subprocess
import sys
from datetime import timedelta

import boto3
import duckdb
import pytest
from click.testing import CliRunner
from moto import mock_aws

from insight_agents import wiring
from insight_agents.errors import InsightError, InvalidInput, NotFound
from insight_agents.loading.export import export_shop
from insight_agents.ports.s3 import S3Objects
from insight_agents.shops import store
from insight_agents.shops.warehouse import open_warehouse
from insight_local.cli.main import main

SALES = "Date,Product,Sales\n2026-03-02,Jug,5.50\n"


def test_a_warehouse_is_kept_until_the_shop_changes_and_its_views_travel(shop):
    shop.load(SALES)
    first = open_warehouse(shop.store, shop.name)
    assert open_warehouse(shop.store, shop.name) is first

    shop.load(SALES.replace("5.50", "7"), "new.csv")

    elsewhere = duckdb.connect()
    elsewhere.execute(";".join(first.view_sql))
    assert elsewhere.execute("SELECT sales FROM orders").fetchall() == [(5.5,)]
    assert shop.total("sales") == 7


def test_members_come_largest_first(shop):
    shop.load("Date,Product,Sales\n" + "".join(f"2026-03-02,Item {n},{n}\n" for n in range(1, 31)))

    assert shop.store.members(shop.catalogue, "product") == [f"Item {n}" for n in range(30, 0, -1)]
    assert shop.catalogue.dimension("product").count == 30
    assert shop.store.members(shop.catalogue, "colour") == []


def test_an_undone_loads_files_go_once_readers_are_done(shop, monkeypatch):
    shop.undo(shop.load(SALES))
    monkeypatch.setattr(store, "_READERS_END", timedelta(0))

    shop.store.configure(shop.name, week_start=6)

    assert not [key for key in shop.store.objects.keys("shops/") if key.endswith(".parquet")]


def test_data_of_another_format_version_is_refused(shop):
    shop.load(SALES)
    key = f"shops/{shop.name}/manifest.json"
    manifest = json.loads(shop.store.objects.get(key))
    shop.store.objects.put(key, json.dumps(manifest | {"format": 99}).encode())

    with pytest.raises(InsightError, match="format 99"):
        shop.store.catalogue(shop.name)
    shop.store.delete(shop.name)
    assert shop.store.names() == []


@pytest.mark.parametrize(
    "changes",
    [
        {"currency": "dollars"},
        {"timezone": "Mars/Base"},
        {"rates": {"CAD": 0.7}},
        {"currency": "USD", "rates": {"CAD": -1}},
        {"week_start": 9},
        {"report_emails": ["a@example.com\nBcc: b@example.com"]},
        {"colour": "red"},
    ],
)
def test_a_bad_setting_is_refused(shop, changes):
    with pytest.raises(InvalidInput):
        shop.store.configure(shop.name, **changes)
    with pytest.raises(NotFound):
        shop.store.catalogue(shop.name)


@pytest.mark.parametrize("name", ["../other", "a/b", "", "demo"])
def test_files_load_only_under_a_safe_name_of_the_users_own(shop, name):
    shop.name = name
    with pytest.raises(InvalidInput):
        shop.load(SALES)


def test_a_users_text_stays_text_in_views_and_exports(shop, tmp_path):
    shop.load([["Date", "Product", "Sales", 'x"); --'], ["2026-03-02", "=1+1", "-5.50", "it's"]])
    shop.store.configure(shop.name, leave_out=["'); DROP VIEW orders; --"])

    (path,) = export_shop(shop.store, shop.name, tmp_path / "out")

    assert ",'=1+1,it's," in path.read_text()
    assert ",5.5," in path.read_text()


def test_a_shop_works_on_s3(shop, tmp_path):
    with mock_aws():
        client = boto3.client("s3")
        client.create_bucket(Bucket="shops")
        shop.store = store.ShopStore(S3Objects(client, "shops", tmp_path / "copies"))
        shop.load(SALES)
        shop.undo(shop.load(SALES.replace("5.50", "7"), "new.csv"))

        assert (shop.store.names(), shop.total("sales")) == ([shop.name], 5.5)


def test_settings_and_the_catalogue_need_no_data_library(shop, home):
    shop.load(SALES)
    script = (
        "import sys; from insight_agents import wiring; import insight_agents.loading.limits;"
        "shops = wiring.current().shops; shops.configure('mine', currency='EUR');"
        "print(shops.catalogue('mine').sources[0].currencies, {'duckdb', 'numpy'} & {*sys.modules})"
    )

    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert done.stdout.strip() == "['EUR'] set()"


def test_the_commands_load_list_set_undo_export_and_delete(shop, deps, tmp_path):
    def insight(*words):
        with wiring.using(deps):
            return CliRunner().invoke(main, list(map(str, words))).output

    path = shop.write("Date,Product,Paid\n03/04/2026,Jug,5\n")
    assert "--column" in insight("load", path)
    assert "--date-order" in insight("load", path, "--column", "Paid=sales")
    assert "not a time zone" in insight("load", path, "--timezone", "Here")

    loaded = insight("load", path, "--column", "Paid=sales", "--date-order", "dmy", "--shop", "x")
    assert "Paid → sales" in loaded
    assert "3 April 2026" in insight("loads")
    assert "CAD=0.7" in insight("shop", "set", "--currency", "usd", "--rate", "cad=0.7")
    assert "Metrics: Sales" in insight("shop", "show")
    insight("shop", "export", tmp_path / "out")
    assert "Jug" in (tmp_path / "out/data/orders.csv").read_text()
    assert "orders.csv" in insight("undo")
    assert insight("shop") == "x  no sales loaded\n"
    insight("shop", "delete", "x", "--yes")
    assert deps.shops.names() == []
