"""The built bundles under Lambda's runtime client. Slow, so only `make bundles` runs this.

Much is imported on first use, so these take each function down the paths that import most.
"""

import base64
import gzip
import io
import json

import openpyxl
import pytest
import requests

from benchmarks.lambdas import Lambdas
from benchmarks.stage import bus_event, gateway_event
from cdk.bundles import oversized
from cdk.needs import FUNCTIONS
from cdk.stages import Stage
from tests.cloud.sellers import Seller, orders


@pytest.fixture(scope="module")
def lambdas(tmp_path_factory):
    with Lambdas(tmp_path_factory.mktemp("lambdas"), Stage(stage="dev")) as lambdas:
        yield lambdas


@pytest.fixture(scope="module")
def teas(lambdas):
    teas = Seller(lambdas, "teas")
    assert teas.upload(orders())["state"] == "loaded"
    return teas


def use(tool, **arguments):
    return {"toolUse": {"toolUseId": "use", "name": tool, "input": arguments}}


def test_every_function_fits_lambdas_limit(lambdas):
    assert oversized(lambdas.bundles) == []


def test_a_question_is_answered_under_one_id_with_nothing_of_the_sellers_logged(lambdas, teas):
    answer = teas.ask("What are my total sales?")
    assert answer["tables"][0]["rows"] == [[3535]]

    logs = {path.stem: path.read_text() for path in lambdas.scratch.glob("*.log")}
    traced = {name for name, log in logs.items() if f'"correlation_id":"{answer["id"]}"' in log}
    assert traced == {
        "api",
        "jobs",
        "ood",
        "router",
        "planner",
        "executor",
        "generator",
        "guardrail",
    }
    assert '"Answered":[1.0]' in logs["guardrail"]
    assert not any(word in log for log in logs.values() for word in ("total sales", "Oolong"))
    lambdas.traces.settimeout(5)
    while answer["id"].encode() not in (segment := lambdas.traces.recv(65536)):
        assert b"total sales" not in segment


def test_a_models_sql_and_python_run_in_the_executor(lambdas, teas):
    view = teas.call("GET", "catalogue")["sources"][0]["view"]
    lambdas.script[:] = [
        use("submit", outcome="beyond"),
        use(
            "sql",
            query=f'SELECT product, sum(sales) AS sales FROM "{view}" GROUP BY 1',
            title="All",
        ),
        use("python", code="{'best': max(row['sales'] for row in r1)}", title="Best"),
        use("finish", answer="The best is in the table.", results=["r2"]),
    ]
    answer = teas.ask("What is the harmonic mean of my sales per product?")
    assert (answer["ad_hoc"], answer["tables"][0]["rows"]) == (True, [[2135]])


def test_workbooks_go_in_and_come_out(lambdas):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in orders(2).splitlines():
        book.active.append(line.split(","))
    book.save(file)
    hats = Seller(lambdas, "hats")
    assert hats.upload(file.getvalue(), "orders.xlsx")["state"] == "loaded"

    answer = hats.ask("What are my total sales?")
    job = hats.work(f"answers/{answer['id']}/tables/0/downloads", {"format": "xlsx"})
    sheet = openpyxl.load_workbook(io.BytesIO(requests.get(job["url"]).content)).active
    assert (101,) in sheet.values
    assert requests.get(hats.work("shop/exports")["url"]).content.startswith(b"PK")


def test_the_page_and_the_doors_are_served(lambdas, teas):
    for path in ("/", "/openapi.json", "/.well-known/agent-card.json", "/static/plotly.min.js"):
        reply = lambdas.invoke("api", gateway_event(None, "GET", path))
        assert reply["statusCode"] == 200
        assert len(json.dumps(reply)) < 6_000_000
    assert b"plotly.js" in gzip.decompress(base64.b64decode(reply["body"]))[:200]

    rpc = {"jsonrpc": "2.0", "id": 1}
    assert teas.call("POST", "mcp", rpc | {"method": "tools/list"})["result"]["tools"]
    assert "error" in teas.call("POST", "a2a", rpc | {"method": "GetTask", "params": {"id": "no"}})


def test_the_schedules_functions_do_their_work(lambdas, teas):
    lambdas.script[:] = [{"text": "Sales held steady."}] * 20
    monday = bus_event("Scheduled Event")
    listed = lambdas.invoke("report_shops", monday)
    item = json.loads(lambdas.deps.objects.get(listed["key"]))[-1]
    lambdas.invoke("report_send", lambdas.invoke("report_build", item))
    page = teas.call("GET", f"reports/{item['run']}")
    assert "353.50" in page and "Something went wrong" not in page

    teas.call("PATCH", "shop/settings", {"share_benchmarks": True})
    for name in ("peers", "tidy"):
        lambdas.invoke(name, monday)
    assert set(lambdas.warm) == set(FUNCTIONS)
