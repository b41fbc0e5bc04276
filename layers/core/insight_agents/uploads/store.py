"""A shop's uploads. Each record is written once, so events may come twice or in any order.

An upload has one or more attempts: the first, and one for each correction. Its raw files hold
buyers' names and addresses, so they are kept only as long as a correction is likely.
"""

from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import Field

from insight_agents.domain.base import Model
from insight_agents.errors import Conflict, NotFound
from insight_agents.loading.options import LoadOptions, Option
from insight_agents.loading.report import LoadReport
from insight_agents.wiring import Deps

RAW_KEPT = timedelta(hours=1)
_RECORDS_KEPT = 7 * 24 * 3600
_LONGEST_LOAD = timedelta(minutes=20)


def now() -> datetime:
    return datetime.now(UTC)


class File(Model):
    name: str = Field(min_length=1, max_length=255)
    size: int = Field(ge=0, description="Bytes.")


class Attempt(Model):
    format: int = 1
    number: int
    files: list[File]
    options: LoadOptions
    at: datetime


class Outcome(Model):
    format: int = 1
    load: str | None = None
    """Set when the attempt succeeded."""
    report: LoadReport | None = None
    message: str
    option: Option | None = None
    headers: list[str] = []
    retry: bool = False
    """The failure was ours, so a redelivered event tries again."""


class Upload(Model):
    id: str
    state: Literal["waiting", "loading", "loaded", "failed"]
    message: str = Field(description="Progress, what was understood, or what went wrong.")
    files: list[File]
    options: LoadOptions
    created: datetime
    load: str | None = Field(default=None, description="The load to undo.")
    report: LoadReport | None = None
    option: Option | None = Field(default=None, description="What would fix a failure.")
    headers: list[str] = Field(default=[], description="The columns of the file that failed.")
    kept_until: datetime | None = Field(
        default=None, description="Until when it can be corrected. Null once its files are gone."
    )


class Uploads:
    def __init__(self, deps: Deps, shop: str) -> None:
        self._records, self._objects, self._shop = deps.records, deps.objects, shop

    def key(self, upload_id: str, position: int) -> str:
        """File names are the seller's text, so they stay out of keys."""
        return f"{self._folder(upload_id)}{position}"

    def create(self, upload_id: str, files: list[File], options: LoadOptions) -> None:
        self._add(upload_id, Attempt(number=1, files=files, options=options, at=now()))

    def correct(self, upload_id: str, options: LoadOptions) -> None:
        upload, last = self.status(upload_id), self.attempts(upload_id)[-1]
        if upload.state in ("waiting", "loading"):
            raise Conflict("These files are still loading. Correct them once that has ended.")
        if upload.kept_until is None:
            raise Conflict("These files are no longer kept. Please upload them again.")
        attempt = Attempt(number=last.number + 1, files=last.files, options=options, at=now())
        self._records.delete(self._shop, f"upload-progress/{upload_id}")
        if not self._add(upload_id, attempt):
            raise Conflict("These files are being corrected already.")

    def attempts(self, upload_id: str) -> list[Attempt]:
        found = self._records.scan(self._shop, f"upload/{upload_id}/")
        return [Attempt.model_validate(record) for _, record in found]

    def outcome(self, upload_id: str, attempt: Attempt) -> Outcome | None:
        record = self._records.get(self._shop, f"upload-outcome/{upload_id}/{attempt.number}")
        return None if record is None else Outcome.model_validate(record)

    def due(self, upload_id: str) -> Attempt | None:
        """The latest attempt, if its files are all here and it has yet to be loaded."""
        for attempt in self.attempts(upload_id)[-1:]:
            outcome = self.outcome(upload_id, attempt)
            if (outcome is None or outcome.retry) and self.is_whole(upload_id, attempt):
                return attempt
        return None

    def leads(self, upload_id: str, position: str) -> bool:
        """Of files that land together one's event does the load, also when it is retried."""
        key, mine = f"upload-leader/{upload_id}", {"position": position}
        self._records.claim(self._shop, key, mine, _RECORDS_KEPT)
        return self._records.get(self._shop, key) == mine

    def loaded(self, upload_id: str) -> str | None:
        """The load that a correction replaces. It stands for as long as corrections fail."""
        outcomes = (self.outcome(upload_id, a) for a in reversed(self.attempts(upload_id)))
        return next((outcome.load for outcome in outcomes if outcome and outcome.load), None)

    def end(self, upload_id: str, attempt: Attempt, outcome: Outcome) -> None:
        """Of two workers on one attempt, a success beats a failure, and else the first stands."""
        key, record = (
            f"upload-outcome/{upload_id}/{attempt.number}",
            outcome.model_dump(mode="json"),
        )
        if not self._records.claim(self._shop, key, record, _RECORDS_KEPT):
            first = self.outcome(upload_id, attempt)
            if first and not first.load and (outcome.load or first.retry):
                self._records.put(self._shop, key, record, _RECORDS_KEPT)

    def tell(self, upload_id: str, message: str) -> None:
        record = {"message": message}
        self._records.put(
            self._shop, f"upload-progress/{upload_id}", record, _LONGEST_LOAD.total_seconds()
        )

    def is_whole(self, upload_id: str, attempt: Attempt) -> bool:
        wanted = {self.key(upload_id, position) for position in range(len(attempt.files))}
        return wanted <= set(self._objects.keys(self._folder(upload_id)))

    def status(self, upload_id: str) -> Upload:
        if not (attempts := self.attempts(upload_id)):
            raise NotFound("There is no such upload.")
        last = attempts[-1]
        whole, outcome = self.is_whole(upload_id, last), self.outcome(upload_id, last)
        until = last.at + RAW_KEPT
        upload = Upload(
            id=upload_id,
            state="waiting",
            message="Waiting for the files…",
            files=last.files,
            options=last.options,
            created=attempts[0].at,
            kept_until=until if whole and now() < until else None,
        )
        if outcome:
            shown = {k: v for k, v in outcome if k in Upload.model_fields}
            return upload.model_copy(
                update={**shown, "state": "loaded" if outcome.load else "failed"}
            )
        progress = self._records.get(self._shop, f"upload-progress/{upload_id}")
        if whole and (progress or now() < last.at + _LONGEST_LOAD):
            upload.state = "loading"
            upload.message = progress["message"] if progress else "Reading the files…"
        elif whole or now() > until:
            upload.state, upload.message = "failed", "This upload did not finish. Please try again."
        return upload

    def recent(self) -> list[Upload]:
        """Newest first."""
        found = self._records.scan(self._shop, "upload/", last=20)
        return [self.status(i) for i in dict.fromkeys(key.split("/")[1] for key, _ in found[::-1])]

    def held(self) -> list[str]:
        """The uploads whose raw files are still here."""
        return self._objects.folders(f"uploads/{self._shop}/")

    def discard(self, upload_id: str) -> None:
        """Removes the raw files. What was loaded from them stays."""
        if self.status(upload_id).state == "loading":
            raise Conflict("These files are still loading. Undo the load once that has ended.")
        cancelled = Outcome(message="This upload was cancelled.")
        self.end(upload_id, self.attempts(upload_id)[-1], cancelled)
        self._objects.delete_all(self._folder(upload_id))

    def sweep(self, *, ended: bool = False) -> None:
        """Removes raw files that are past their hour, or with `ended` all that are not in use."""
        for upload_id in self.held():
            attempts = self.attempts(upload_id)
            if attempts:
                state = self.status(upload_id).state
                is_due = now() > attempts[-1].at + RAW_KEPT or (ended and state != "waiting")
                if state == "loading" or not is_due:
                    continue
            self._objects.delete_all(self._folder(upload_id))

    def _add(self, upload_id: str, attempt: Attempt) -> bool:
        key = f"upload/{upload_id}/{attempt.number:04}"
        return self._records.claim(self._shop, key, attempt.model_dump(mode="json"), _RECORDS_KEPT)

    def _folder(self, upload_id: str) -> str:
        return f"uploads/{self._shop}/{upload_id}/"
