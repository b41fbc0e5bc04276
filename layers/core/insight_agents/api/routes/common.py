"""What the routes share: the caller, ids, idempotency keys and the view of a job."""

from typing import Annotated

from fastapi import Depends, Header, Path, Request
from pydantic import Field

from insight_agents.api.caller import Caller
from insight_agents.api.host import JobKind
from insight_agents.api.job_store import JobRecord, State
from insight_agents.api.requests import ID
from insight_agents.domain.base import Model


def identify(request: Request) -> Caller:
    """The only place where a request meets its shop."""
    state = request.app.state
    return Caller(state.service, state.host, state.host.shop(request))


Who = Annotated[Caller, Depends(identify)]
PathId = Annotated[str, Path(pattern=ID)]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="For a day, the same request with the same key does its work once.",
    ),
]


class JobStatus(Model):
    id: str = Field(description="Also the id of the answer or report that the job makes.")
    kind: JobKind
    state: State
    message: str = Field(description="Why it failed.")
    conversation: str | None
    url: str | None = Field(description="A short-lived link to the file that it made.")


def status_of(job: JobRecord, caller: Caller) -> JobStatus:
    url = caller.host.link(job.file, job.file.rpartition("/")[2]) if job.file else None
    return JobStatus(**job.model_dump(include=set(JobStatus.model_fields)), url=url)
