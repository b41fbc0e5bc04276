"""One shop's hold on the product. HTTP, A2A and MCP all ask and start work through it."""

import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import anyio
from anyio import to_thread

from insight_agents.api.host import Host, Job, JobKind
from insight_agents.api.job_store import KEPT, JobRecord, Jobs
from insight_agents.api.jobs import run_job
from insight_agents.api.requests import Ask
from insight_agents.conversations.events import Event
from insight_agents.conversations.store import Conversations
from insight_agents.domain.answer import Answer
from insight_agents.errors import Conflict, InvalidInput, NotFound, Unavailable
from insight_agents.wiring import Deps
from insight_agents.workflow.service import Service, new_id


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


def _pauses() -> Iterator[float]:
    """Most answers take tens of milliseconds, and a few take a minute."""
    pause = 0.01
    while True:
        yield pause
        pause = min(pause * 1.2, 0.25)


@dataclass(frozen=True)
class Caller:
    service: Service
    host: Host
    shop: str

    @property
    def deps(self) -> Deps:
        return self.service.deps

    @property
    def conversations(self) -> Conversations:
        return Conversations(self.deps, self.shop)

    @property
    def jobs(self) -> Jobs:
        return Jobs(self.deps, self.shop)

    def id_for(self, key: str | None, request: str) -> str:
        """A new id, or the one that this idempotency key was given before."""
        if key is None:
            return new_id()
        records, name = self.deps.records, f"idempotency/{_digest(key)}"
        mine = {"format": 1, "id": new_id(), "request": _digest(request)}
        first = None if records.claim(self.shop, name, mine, KEPT) else records.get(self.shop, name)
        if first and first["request"] != mine["request"]:
            raise Conflict("This idempotency key was already used for a different request.")
        return str((first or mine)["id"])

    def start(
        self,
        kind: JobKind,
        inputs: dict[str, Any],
        key: str | None = None,
        *,
        conversation: str | None = None,
        here: bool = False,
    ) -> JobRecord:
        """Starts a job, or with `here` runs it. A repeated key gives the first one's job,
        unless that failed on our side.
        """
        job_id = self.id_for(key, f"{kind} {inputs}")
        record = JobRecord(
            id=job_id, kind=kind, started=time.time(), input=inputs, conversation=conversation
        )
        earlier = self.jobs.find(job_id) if key else None
        if earlier and earlier.state == "failed" and not earlier.refused:
            self.jobs.discard(job_id)
        if not self.jobs.create(record):
            return self.jobs.get(job_id)
        try:
            if here:
                run_job(self.service, self.shop, Job(id=job_id, kind=kind))
            else:
                self.host.start(self.shop, Job(id=job_id, kind=kind))
        except Exception:
            # So that trying again with the same key does not wait for work that never began.
            self.jobs.discard(job_id)
            raise
        return record

    def start_asking(self, ask: Ask, key: str | None = None, *, here: bool = False) -> JobRecord:
        """The job's id becomes the answer's."""
        self.deps.shops.catalogue(self.shop)
        inputs = ask.model_dump(mode="json", include=set(Ask.model_fields))
        return self.start("ask", inputs, key, conversation=ask.conversation or new_id(), here=here)

    def ask(self, ask: Ask, key: str | None = None) -> Answer | JobRecord:
        """The answer, or its job when the host cannot wait any longer."""
        if key is None and self.host.patience is None:
            return self.service.ask(
                self.shop,
                ask.question,
                conversation=ask.conversation,
                today=ask.today,
                plans=ask.plans,
            )
        return self.wait(self.start_asking(ask, key, here=self.host.patience is None).id)

    def wait(self, answer_id: str) -> Answer | JobRecord:
        patience, began, pauses = self.host.patience, time.monotonic(), _pauses()
        while isinstance(outcome := self.outcome(answer_id), JobRecord):
            if patience is not None and time.monotonic() - began > patience:
                break
            time.sleep(next(pauses))
        return outcome

    def outcome(self, answer_id: str) -> Answer | JobRecord:
        """The answer, or the job that is still making it."""
        job = self.jobs.find(answer_id)
        if job and job.kind == "ask" and job.state == "working":
            return job
        if job and job.kind == "ask" and job.state == "failed":
            raise (InvalidInput if job.refused else Unavailable)(job.message)
        return self.conversations.answer(answer_id)

    def progress(self, answer_id: str) -> tuple[list[Event], bool]:
        """An answer's events so far, and whether those are all."""
        job = self.jobs.find(answer_id)
        if job is None:
            self.conversations.question(answer_id)
        elif job.kind != "ask":
            raise NotFound("There is no such answer.")
        return self.conversations.events(answer_id), job is None or job.state != "working"

    async def follow(self, answer_id: str, seen: int = 0) -> AsyncIterator[Event]:
        """Events are read from the records, since another process may be writing them."""
        for pause in _pauses():
            events, done = await to_thread.run_sync(self.progress, answer_id)
            for event in events[seen:]:
                yield event
            if done:
                return
            seen = max(seen, len(events))
            await anyio.sleep(pause)
