"""Asking, and everything that hangs on an answer."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Header, Path, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from insight_agents.api.caller import Caller
from insight_agents.api.job_store import JobRecord
from insight_agents.api.requests import Ask, Body
from insight_agents.api.routes.common import JobStatus, Key, PathId, Who, status_of
from insight_agents.api.sheets import Format
from insight_agents.api.tidy import tidy_shop
from insight_agents.conversations.events import Event
from insight_agents.domain.answer import Answer, Cell, Table
from insight_agents.domain.base import Model
from insight_agents.errors import InvalidInput
from insight_agents.feedback import store as feedback

router = APIRouter(tags=["Answers"])

Index = Annotated[int, Path(ge=0, le=1000)]
_PENDING: dict[int | str, dict[str, Any]] = {
    202: {"model": JobStatus, "description": "Still working: poll `/v1/answers/{id}`."}
}


class AskRequest(Ask):
    wait: bool = Field(default=True, description="With false, replies 202 at once.")


class Progress(Model):
    events: list[Event]
    done: bool


class Feedback(Body):
    helpful: bool
    comment: str = Field(default="", max_length=2000)


class Download(Body):
    format: Format = "csv"


def _reply(outcome: Answer | JobRecord, caller: Caller) -> Response:
    if isinstance(outcome, Answer):
        return Response(outcome.model_dump_json(), media_type="application/json")
    body = status_of(outcome, caller).model_dump_json()
    return Response(body, 202, {"retry-after": "1"}, "application/json")


@router.post("/ask", response_model=Answer, responses=_PENDING)
def ask(body: AskRequest, caller: Who, key: Key = None) -> Response:
    """Answers a question in plain words."""
    return _reply(caller.ask(body, key) if body.wait else caller.start_asking(body, key), caller)


@router.get("/answers/{id}", response_model=Answer, responses=_PENDING)
def get_answer(id: PathId, caller: Who) -> Response:
    return _reply(caller.outcome(id), caller)


@router.get(
    "/answers/{id}/events",
    response_model=Progress,
    responses={200: {"content": {"text/event-stream": {}}}},
)
def get_events(
    id: PathId,
    caller: Who,
    request: Request,
    last_event_id: Annotated[int, Header(ge=0, le=10_000)] = 0,
) -> Progress | Response:
    """Progress so far. With `Accept: text/event-stream`, streamed where the host can stream."""
    events, done = caller.progress(id)
    if not caller.host.streams or "text/event-stream" not in request.headers.get("accept", ""):
        return Progress(events=events[last_event_id:], done=done)

    async def stream() -> AsyncIterator[str]:
        number = last_event_id
        async for event in caller.follow(id, last_event_id):
            number += 1
            yield f"id: {number}\nevent: {event.kind}\ndata: {event.model_dump_json()}\n\n"
        yield "event: done\ndata: {}\n\n"

    return StreamingResponse(stream(), media_type="text/event-stream")


def _rank(cell: Cell) -> tuple[float, str]:
    return (0, cell.casefold()) if isinstance(cell, str) else (cell or 0, "")


@router.get("/answers/{id}/tables/{index}")
def get_table(
    id: PathId,
    index: Index,
    caller: Who,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 1000,
    sort: Annotated[int | None, Query(ge=0, description="A column's position.")] = None,
    descending: bool = False,
) -> Table:
    """A page of a whole table, of which the answer may hold only the first rows."""
    table = caller.conversations.table(id, index)
    rows = table.rows
    if sort is not None:
        if sort >= len(table.columns):
            raise InvalidInput(f"This table has only {len(table.columns)} columns.")
        rows = sorted(rows, key=lambda row: _rank(row[sort]), reverse=descending)
        rows.sort(key=lambda row: row[sort] is None)
    page = {"rows": rows[offset : offset + limit], "total_rows": table.total_rows or len(rows)}
    return table.model_copy(update=page)


@router.post("/answers/{id}/tables/{index}/downloads", status_code=202)
def download_table(
    id: PathId, index: Index, body: Download, caller: Who, key: Key = None
) -> JobStatus:
    """Writes a whole table as CSV or Excel."""
    caller.conversations.question(id)
    tidy_shop(caller.deps, caller.shop)
    job = caller.start("table", {"answer": id, "index": index, "format": body.format}, key)
    return status_of(job, caller)


@router.post("/answers/{id}/feedback", status_code=204)
def give_feedback(id: PathId, body: Feedback, caller: Who) -> None:
    """Thumbs up or down. The latest one counts."""
    feedback.record(caller.deps, caller.shop, id, body.helpful, body.comment)
