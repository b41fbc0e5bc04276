"""The official A2A and MCP clients against the running server, and the Python API."""

import json
import os
import sys
from contextlib import asynccontextmanager
from datetime import date

import httpx
import httpx2
import pytest
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_data_parts, get_text_parts, new_text_message
from a2a.types import GetTaskRequest, ListTasksRequest, Role, SendMessageRequest, TaskState
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from plotly.graph_objects import Figure

from insight_agents.domain.plan import Plan
from insight_agents.errors import NotFound
from insight_local.notebook import Shop
from tests.web.serving import BY_PRODUCT, HATS, MARKUP, TEAS

pytestmark = pytest.mark.anyio
MARCH = "What were my sales in March 2025?"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def a2a(seller):
    async with httpx.AsyncClient(headers=seller.headers, timeout=120, trust_env=False) as http:
        yield await create_client(str(seller.base_url), ClientConfig(httpx_client=http))


def message(text, context=None):
    return SendMessageRequest(
        message=new_text_message(text, context_id=context, role=Role.ROLE_USER)
    )


async def send(client, request):
    return [response async for response in client.send_message(request)]


def rows(artifact):
    return get_data_parts(artifact.parts)[0]["tables"][0]["rows"]


async def test_an_a2a_client_streams_a_conversation(teas):
    async with a2a(teas) as client:
        first = await send(client, message(MARCH))
        context = first[0].task.context_id
        second = await send(client, message("and in February 2025?", context))

    progress = [get_text_parts(r.status_update.status.message.parts) for r in first[1:-2]]
    assert ["Running the query…"] in progress
    artifact = first[-2].artifact_update.artifact
    assert "$176.50" in get_text_parts(artifact.parts)[0]
    assert (rows(artifact), rows(second[-2].artifact_update.artifact)) == ([[176.5]], [[35]])
    assert second[-1].status_update.status.state == TaskState.TASK_STATE_COMPLETED
    assert len(teas.json("GET", f"conversations/{context}/messages")) == 2


async def test_a2a_tasks_belong_to_the_signed_in_shop_and_a_resent_message_is_one_task(new_seller):
    owner, other = new_seller(TEAS, signed_in=True), new_seller(HATS, signed_in=True)
    request = message(MARCH, "a context/of the client's own")
    async with a2a(owner) as mine, a2a(other) as theirs:
        (first,), (again,) = await send(mine, request), await send(mine, request)
        fetched = await mine.get_task(GetTaskRequest(id=first.task.id))
        with pytest.raises(TaskNotFoundError):
            await theirs.get_task(GetTaskRequest(id=first.task.id))
        assert not (await theirs.list_tasks(ListTasksRequest())).tasks
        (same_words,) = await send(theirs, request)
        listed = (await mine.list_tasks(ListTasksRequest())).tasks

    assert [task.id for task in listed] == [first.task.id] == [again.task.id]
    assert (rows(fetched.artifacts[0]), rows(same_words.task.artifacts[0])) == ([[176.5]], [[4321]])


async def test_a2a_rejects_what_is_not_a_question_about_the_shop(teas):
    async with a2a(teas) as client:
        declined = await send(client, message("Write me a poem about the sea"))
        with pytest.raises(InvalidParamsError, match="text part"):
            await send(client, message(" "))

    assert declined[-1].status_update.status.state == TaskState.TASK_STATE_REJECTED


async def test_an_a2a_task_that_needs_clarifying_goes_on_with_the_reply(new_seller):
    seller = new_seller(TEAS)
    async with a2a(seller) as client:
        asked = await send(client, message("Sales of tea"))
        reply = message(MARCH)
        reply.message.task_id = asked[0].task.id
        answered = await send(client, reply)

    assert asked[-1].status_update.status.state == TaskState.TASK_STATE_INPUT_REQUIRED
    assert (answered[0].task.id, answered[0].task.context_id) == (
        asked[0].task.id,
        asked[0].task.context_id,
    )
    assert rows(answered[-2].artifact_update.artifact) == [[176.5]]


def test_a2a_still_speaks_version_0_3(teas):
    sent = {"role": "user", "messageId": "m", "parts": [{"kind": "text", "text": MARCH}]}
    rpc = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": sent}}

    task = teas.json("POST", "a2a", rpc)["result"]

    assert task["status"]["state"] == "completed"
    assert [part["kind"] for part in task["artifacts"][0]["parts"]] == ["text", "data"]


@pytest.mark.parametrize("door", ["a2a", "mcp"])
@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff", b'{"jsonrpc":"2.0","id":1,"method":"x"}']
)
def test_a_door_answers_nonsense_with_an_error_of_its_protocol(teas, door, body):
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    response = teas.post(f"/v1/{door}", content=body, headers=headers)

    assert response.status_code < 500
    assert response.json()["error"]["code"] < 0


@asynccontextmanager
async def mcp(seller, mode="auto"):
    async with httpx2.AsyncClient(headers=dict(seller.headers), timeout=120) as http:
        transport = streamable_http_client(str(seller.base_url.join("/v1/mcp")), http_client=http)
        async with Client(transport, mode=mode) as client:
            yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def converse(client):
    catalogue = await call(client, "describe_catalogue")
    first = await call(client, "ask", question=MARCH)
    follow_up = {"question": "and in February 2025?", "conversation": first["conversation"]}
    second = await call(client, "ask", **follow_up)
    ran = await call(client, "run_plan", plan=BY_PRODUCT)
    figure = Figure(await call(client, "make_chart", answer=ran["id"]))
    names = await call(client, "find_members", dimension="product", contains="tea")

    assert "sales" in [metric["name"] for metric in catalogue["metrics"]]
    assert [a["tables"][0]["rows"] for a in (first, second)] == [[[176.5]], [[35]]]
    assert (100, 60, 9.5, 7) in (figure.data[0].x, figure.data[0].y)
    assert names["result"] == ["Green Tea", "Black Tea"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_mcp_client_converses_over_http(teas, mode):
    async with mcp(teas, mode) as client:
        await converse(client)


async def test_an_mcp_client_converses_over_standard_input(teas, service):
    command = StdioServerParameters(
        command=sys.executable,
        args=["-c", "from insight_local.cli.main import main; main()", "mcp", "--shop", "teas"],
        env={**os.environ, "INSIGHT_HOME": str(service.deps.settings.home)},
    )
    async with Client(command) as client:
        await converse(client)


async def test_mcp_tools_see_only_the_signed_in_shop(new_seller):
    owner, other = new_seller(TEAS, signed_in=True), new_seller(HATS, signed_in=True)
    answer = owner.run(BY_PRODUCT)["id"]
    async with mcp(other) as client:
        refused = [
            await client.call_tool("get_answer", {"id": answer}),
            await client.call_tool("make_chart", {"answer": answer}),
        ]
        own = [
            await call(client, "run_plan", plan=BY_PRODUCT),
            await call(client, "describe_catalogue"),
        ]

    assert all(r.is_error and "no such answer" in r.content[0].text for r in refused)
    assert all("Straw Hat" in json.dumps(r) and "Green Tea" not in json.dumps(r) for r in own)


def test_a_notebook_loads_asks_and_gets_a_data_frame(tmp_path):
    (tmp_path / "orders.csv").write_text(TEAS)
    shop = Shop(today=date(2025, 4, 10))
    shop.load(tmp_path / "orders.csv")

    reply = shop.ask("Sales by region last month")

    assert reply.table().to_dict("list") == {"region": ["North", "South"], "sales": [109.5, 67]}
    assert reply.ask("and in February?").table()["sales"].tolist() == [20, 15]
    assert reply.chart().data[0].type == "bar"
    assert MARKUP not in shop.run(Plan.model_validate(BY_PRODUCT))._repr_html_()
    with pytest.raises(NotFound, match="no table"):
        shop.ask("Write me a poem about the sea").table()
