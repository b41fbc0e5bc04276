"""Removing what should not linger: raw uploads, old downloads, or a whole shop."""

import time

from insight_agents.api.job_store import Jobs
from insight_agents.errors import Conflict
from insight_agents.uploads.store import Uploads
from insight_agents.wiring import Deps

_DOWNLOAD_KEPT = 3600


def downloads(shop: str) -> str:
    return f"shops/{shop}/downloads/"


def tidy(deps: Deps, *, everything: bool = False) -> None:
    """For a schedule; with `everything`, for a server that will not be there in an hour."""
    for shop in {*deps.objects.folders("uploads/"), *deps.shops.names()}:
        tidy_shop(deps, shop, everything=everything)


def tidy_shop(deps: Deps, shop: str, *, everything: bool = False) -> None:
    Uploads(deps, shop).sweep(ended=everything)
    jobs = Jobs(deps, shop)
    for job_id in deps.objects.folders(downloads(shop)):
        job = jobs.find(job_id)
        if everything or job is None or time.time() - job.started > _DOWNLOAD_KEPT:
            deps.objects.delete_all(f"{downloads(shop)}{job_id}/")
            jobs.discard(job_id)


def erase_shop(deps: Deps, shop: str) -> None:
    uploads = Uploads(deps, shop)
    # A load that ended afterwards would bring the shop back.
    if any(upload.state == "loading" for upload in uploads.recent()):
        raise Conflict("Files are still loading. Delete the shop once that has ended.")
    deps.objects.delete_all(f"uploads/{shop}/")
    if deps.shops.exists(shop):
        deps.shops.delete(shop)
    deps.objects.delete_all(f"shops/{shop}/")
    deps.records.delete_all(shop)
