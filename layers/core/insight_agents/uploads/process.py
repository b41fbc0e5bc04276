"""Hands an upload's files to the loader once they have all arrived."""

import re
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from insight_agents.errors import InvalidInput
from insight_agents.loading.options import Unclear
from insight_agents.loading.report import LoadReport
from insight_agents.uploads.store import Attempt, Outcome, Uploads
from insight_agents.wiring import Deps

_KEY = re.compile(r"uploads/([^/]+)/([\w-]+)/(\d+)")
_REPORT_BYTES = 100_000
_OUR_FAULT = "These files could not be loaded, through no fault of theirs. Please try again."


def arrived(deps: Deps, key: str) -> None:
    """The event for one stored file. It may come twice, late, or at once with its fellows'."""
    if not (parts := _KEY.fullmatch(key)):
        return
    shop, upload_id, position = parts.groups()
    uploads = Uploads(deps, shop)
    if uploads.due(upload_id) and uploads.leads(upload_id, position):
        process_upload(deps, shop, upload_id)


def process_upload(deps: Deps, shop: str, upload_id: str) -> None:
    """A fault in the files is told to the uploader. Any other is also raised, to be retried."""
    uploads = Uploads(deps, shop)
    if not (attempt := uploads.due(upload_id)):
        return
    try:
        outcome = _load(deps, shop, upload_id, attempt)
    except Unclear as error:
        outcome = Outcome(message=str(error), option=error.option, headers=error.headers)
    except InvalidInput as error:
        outcome = Outcome(message=str(error))
    except Exception:
        uploads.end(upload_id, attempt, Outcome(message=_OUR_FAULT, retry=True))
        raise
    uploads.end(upload_id, attempt, outcome)


def _load(deps: Deps, shop: str, upload_id: str, attempt: Attempt) -> Outcome:
    from insight_agents.loading.load import load_files

    uploads = Uploads(deps, shop)
    uploads.tell(upload_id, "Reading the files…")
    # From S3 the local file is a copy, which must not stay on a warm Lambda's disk.
    fetch = shutil.move if deps.settings.bucket else shutil.copyfile
    with TemporaryDirectory() as scratch:
        paths = [Path(scratch, str(at), _plain(file.name)) for at, file in enumerate(attempt.files)]
        for position, path in enumerate(paths):
            path.parent.mkdir()
            fetch(deps.objects.local_path(uploads.key(upload_id, position)), path)
        load_id = f"{upload_id}-{attempt.number}"
        report = load_files(
            deps.shops,
            shop,
            paths,
            attempt.options,
            partial(uploads.tell, upload_id),
            load_id=load_id,
            replaces=uploads.loaded(upload_id),
            given_at=uploads.attempts(upload_id)[0].at,
        )
    return _told(load_id, report)


def _told(load_id: str, report: LoadReport) -> Outcome:
    """A record must be small, and an archive may hold thousands of files."""
    shown = LoadReport(id=report.id, files=report.files, skipped=report.skipped[:100])
    while len(shown.model_dump_json().encode()) > _REPORT_BYTES and shown.files:
        shown.files = shown.files[: len(shown.files) // 2]
    more = len(report.files) - len(shown.files)
    message = shown.describe() + (f"\nAnd {more:,} more files." if more else "")
    return Outcome(load=load_id, report=shown, message=message)


def _plain(name: str) -> str:
    """A name that any file system takes, and that stays in its folder."""
    last = re.split(r"[/\\]", name)[-1]
    safe = re.sub(r'[\x00-\x1f<>:"|?*]', "_", last).strip(". ")
    return safe.encode()[-200:].decode(errors="ignore") or "upload"
