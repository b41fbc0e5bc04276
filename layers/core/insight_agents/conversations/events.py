"""What each step reports while an answer is being made."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Literal

from pydantic import Field

from insight_agents.domain.base import Model
from insight_agents.ports.records import Records

KEPT_SECONDS = 24 * 3600


class Event(Model):
    id: str
    """Unique within an answer, and the same when a step is retried."""
    kind: Literal["status", "artifact"] = "status"
    step: str
    message: str
    data: dict[str, Any] = {}
    at: float = Field(default_factory=time.time)


Listener = Callable[[Event], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
"""Hears of events at once when the steps run in the caller's own thread."""


def emit(records: Records, shop: str, answer_id: str, event: Event) -> None:
    is_new = records.claim(shop, f"event/{answer_id}/{event.id}", event.model_dump(), KEPT_SECONDS)
    if is_new and (hear := listener.get()):
        hear(event)


def stored(records: Records, shop: str, answer_id: str) -> list[Event]:
    events = (Event.model_validate(e) for _, e in records.scan(shop, f"event/{answer_id}/"))
    return sorted(events, key=lambda event: event.at)
