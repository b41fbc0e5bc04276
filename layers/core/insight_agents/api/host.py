"""What differs between serving from a laptop and from AWS."""

from typing import TYPE_CHECKING, Any, Literal, Protocol

from insight_agents.domain.base import Model
from insight_agents.errors import InsightError

if TYPE_CHECKING:
    from starlette.requests import Request

JobKind = Literal["ask", "report", "table", "load", "undo", "export"]

DATA_JOBS: frozenset[JobKind] = frozenset({"table", "load", "undo", "export"})
"""Jobs that need the data libraries. The others only call the ask workflow."""


class NotSignedIn(InsightError):
    """The request carries no verified identity."""


class Forbidden(InsightError):
    """The caller is known, and may not do this."""


class Job(Model):
    """A ticket for background work. Its inputs stay in the shop's records, so it is safe to log."""

    id: str
    kind: JobKind


class UploadTarget(Model):
    """Where one file goes: PUT its bytes, or POST a form of `fields` followed by `file`."""

    url: str
    method: Literal["PUT", "POST"]
    fields: dict[str, Any] = {}


class SignIn(Model):
    """A Cognito app client without a secret, whose callback and sign-out URL is the page."""

    domain: str
    """Such as `https://example.auth.eu-west-1.amazoncognito.com`."""
    client_id: str


class Host(Protocol):
    @property
    def streams(self) -> bool:
        """Whether a response reaches the caller while it is still being written."""

    @property
    def patience(self) -> float | None:
        """Seconds to wait for an answer, made by a job, before giving the caller an id to poll.

        With None the request itself runs the workflow, however long that takes.
        """

    @property
    def sign_in(self) -> SignIn | None: ...

    @property
    def storage_origin(self) -> str | None:
        """The origin of upload targets, if it is not the page's own."""

    def shop(self, request: "Request") -> str:
        """The caller's shop. Raises NotSignedIn or Forbidden."""

    def choices(self) -> list[str] | None:
        """The shops among which the caller may pick, or None where sign-in decides."""

    def upload_target(self, key: str, size: int) -> UploadTarget:
        """Takes `size` bytes into the object `key`, and then calls `uploads.process.arrived`."""

    def link(self, key: str, filename: str, *, inline: bool = False) -> str:
        """A short-lived URL that needs no header: saves an object, or shows an HTML one."""

    def start(self, shop: str, job: Job) -> None:
        """Has `api.jobs.run_job` called, at least once, and returns without waiting for it."""
