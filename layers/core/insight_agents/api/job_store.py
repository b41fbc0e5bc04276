"""Background work as the caller polls it: what was asked for, and how it ended."""

import time
from typing import Any, Literal

from insight_agents.api.host import JobKind
from insight_agents.domain.base import Model
from insight_agents.errors import NotFound
from insight_agents.wiring import Deps

UNEXPECTED = "Something went wrong on our side. Please try again."
KEPT = 24 * 3600
LONGEST = 20 * 60
"""Seconds after which work that has not ended is taken to have died. A Lambda gets 15 minutes."""

State = Literal["working", "done", "failed"]


class JobRecord(Model):
    format: int = 1
    id: str
    kind: JobKind
    started: float
    input: dict[str, Any] = {}
    state: State = "working"
    message: str = ""
    refused: bool = False
    """It failed because of what was asked for, so trying again would change nothing."""
    conversation: str | None = None
    file: str | None = None
    """The object that it made."""


class Jobs:
    def __init__(self, deps: Deps, shop: str) -> None:
        self._records, self._shop = deps.records, shop

    def create(self, job: JobRecord) -> bool:
        """False when a job with this id is there already."""
        return self._records.claim(self._shop, f"job/{job.id}", job.model_dump(), KEPT)

    def find(self, job_id: str) -> JobRecord | None:
        record = self._records.get(self._shop, f"job/{job_id}")
        if record is None:
            return None
        job = JobRecord.model_validate(record)
        if job.state == "working" and time.time() - job.started > LONGEST:
            job.state, job.message = "failed", "This was interrupted. Please try again."
        return job

    def get(self, job_id: str) -> JobRecord:
        if job := self.find(job_id):
            return job
        raise NotFound("There is no such job, or it has expired.")

    def take(self, job_id: str) -> bool:
        """True for only one of the workers that are handed the same job."""
        return self._records.claim(self._shop, f"job-lease/{job_id}", {}, LONGEST)

    def end(self, job: JobRecord, state: State, message: str = "") -> None:
        # The input may hold a question, which must not outlive its conversation.
        ended = job.model_copy(update={"state": state, "message": message, "input": {}})
        self._records.put(self._shop, f"job/{job.id}", ended.model_dump(), KEPT)

    def discard(self, job_id: str) -> None:
        self._records.delete(self._shop, f"job-lease/{job_id}")
        self._records.delete(self._shop, f"job/{job_id}")
