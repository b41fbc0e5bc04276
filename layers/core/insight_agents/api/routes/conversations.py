"""Past conversations, and background jobs."""

from typing import Annotated

from fastapi import APIRouter, Query

from insight_agents.api.routes.common import JobStatus, PathId, Who, status_of
from insight_agents.conversations.store import Conversation, Message

router = APIRouter(tags=["Conversations"])

Offset = Annotated[int, Query(ge=0, le=1_000_000)]


class RatedMessage(Message):
    helpful: bool | None


@router.get("/conversations")
def list_conversations(
    caller: Who, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[Conversation]:
    """The most recently used first."""
    return caller.conversations.list()[offset : offset + limit]


@router.get("/conversations/{id}/messages")
def list_messages(
    id: PathId, caller: Who, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=20)] = 20
) -> list[RatedMessage]:
    """Questions with their answers, tables and charts, oldest first."""

    def rated(message: Message) -> RatedMessage:
        verdict = caller.deps.records.get(caller.shop, f"feedback/{message.answer.id}")
        return RatedMessage(**dict(message), helpful=verdict["helpful"] if verdict else None)

    return list(map(rated, caller.conversations.messages(id)[offset : offset + limit]))


@router.delete("/conversations/{id}", status_code=204)
def delete_conversation(id: PathId, caller: Who) -> None:
    caller.conversations.delete(id)


@router.get("/jobs/{id}", tags=["Jobs"])
def get_job(id: PathId, caller: Who) -> JobStatus:
    """How far a download, export, report, undo or question has got."""
    return status_of(caller.jobs.get(id), caller)
