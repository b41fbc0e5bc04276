"""The background work itself. Each kind imports its libraries only when it runs."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from insight_agents.api.host import Job
from insight_agents.api.job_store import UNEXPECTED, JobRecord, Jobs
from insight_agents.api.requests import Ask
from insight_agents.api.tidy import downloads
from insight_agents.augmenter.calendar import today_in
from insight_agents.conversations.store import Conversations
from insight_agents.errors import InsightError, InvalidInput, NotFound
from insight_agents.wiring import Deps

if TYPE_CHECKING:
    from insight_agents.workflow.service import Service


def run_job(service: "Service", shop: str, job: Job) -> None:
    """Does the work once, however often it is delivered, and records how it ended."""
    if job.kind == "load":
        from insight_agents.uploads.process import process_upload

        process_upload(service.deps, shop, job.id)
        return
    jobs = Jobs(service.deps, shop)
    record = jobs.find(job.id)
    if record is None or record.state != "working" or not jobs.take(job.id):
        return
    try:
        _work(service, shop, record)
    except InsightError as error:
        record.refused = isinstance(error, InvalidInput | NotFound)
        jobs.end(record, "failed", str(error))
    except Exception:
        jobs.end(record, "failed", UNEXPECTED)
        raise
    else:
        jobs.end(record, "done")


def _work(service: "Service", shop: str, job: JobRecord) -> None:
    deps = service.deps
    match job.kind:
        case "ask":
            ask = Ask.model_validate(job.input)
            service.ask(
                shop,
                ask.question,
                conversation=job.conversation,
                today=ask.today,
                answer_id=job.id,
                plans=ask.plans,
            )
        case "report":
            from insight_agents.reports.build import build_report

            today = today_in(deps.shops.catalogue(shop).settings.timezone)
            build_report(service, shop, today, job.id)
        case "undo":
            from insight_agents.loading.load import undo

            undo(deps.shops, shop, job.input["load"])
        case "table" | "export":
            with TemporaryDirectory() as scratch:
                make = _table if job.kind == "table" else _export
                path = make(deps, shop, job, Path(scratch))
                job.file = f"{downloads(shop)}{job.id}/{path.name}"
                deps.objects.put_file(job.file, path)


def _table(deps: Deps, shop: str, job: JobRecord, folder: Path) -> Path:
    from insight_agents.api.sheets import write_table

    table = Conversations(deps, shop).table(job.input["answer"], job.input["index"])
    return write_table(table, folder, job.input["format"])


def _export(deps: Deps, shop: str, job: JobRecord, folder: Path) -> Path:
    from insight_agents.api.archive import write_archive

    write_archive(deps, shop, folder / "shop")
    return Path(shutil.make_archive(str(folder / shop), "zip", folder / "shop"))
