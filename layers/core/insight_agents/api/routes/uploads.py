"""Getting files in, correcting how they were read, and taking a load back."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from insight_agents.api.caller import Caller
from insight_agents.api.host import Job, UploadTarget
from insight_agents.api.overview import catalogue_of
from insight_agents.api.requests import Body
from insight_agents.api.routes.common import JobStatus, Key, PathId, Who, status_of
from insight_agents.domain.base import Model
from insight_agents.errors import InvalidInput, NotFound
from insight_agents.loading.limits import MAX_FILE_BYTES, SUFFIXES
from insight_agents.loading.options import ROLES, LoadOptions
from insight_agents.shops.manifest import Load
from insight_agents.uploads.store import File, Upload, Uploads

router = APIRouter(tags=["Uploads"])

MAX_FILES = 200
MAX_BYTES = MAX_FILE_BYTES
"""For all the files of an upload. They and what is made of them share a Lambda's disk."""


class UploadOptions(LoadOptions, Body):
    demo: SkipJsonSchema[Literal[False]] = False


class NewUpload(Body):
    files: list[File] = Field(min_length=1, max_length=MAX_FILES)
    options: UploadOptions = UploadOptions()


class Announced(Model):
    id: str
    targets: list[UploadTarget] = Field(description="One for each file, in the same order.")


class Formats(Model):
    suffixes: list[str] = list(SUFFIXES)
    max_bytes: int = MAX_BYTES
    roles: dict[str, str] = Field(default=ROLES, description="What a column can be said to mean.")


def _uploads(caller: Caller) -> Uploads:
    return Uploads(caller.deps, caller.shop)


def _check(files: list[File]) -> None:
    for file in files:
        if not file.name.lower().endswith(SUFFIXES):
            raise InvalidInput(
                f"{file.name} is not a kind of file that can be loaded. "
                "Export it as CSV or Excel; for a folder, choose the files inside."
            )
        if not file.size:
            raise InvalidInput(f"{file.name} is empty.")
    if sum(file.size for file in files) > MAX_BYTES:
        raise InvalidInput(
            f"An upload may be no larger than {MAX_BYTES // 2**30} GB. Send shorter periods."
        )


@router.get("/formats")
def get_formats(caller: Who) -> Formats:
    return Formats()


@router.post("/uploads", status_code=201)
def announce_upload(body: NewUpload, caller: Who, key: Key = None) -> Announced:
    """Gives a target for each file. They load together once the last has arrived."""
    if catalogue_of(caller).demo:
        raise InvalidInput("The demo shop takes no files. Load them into a shop of your own.")
    _check(body.files)
    uploads, upload_id = _uploads(caller), caller.id_for(key, f"upload {body.model_dump_json()}")
    uploads.create(upload_id, body.files, body.options)
    targets = [
        caller.host.upload_target(uploads.key(upload_id, position), file.size)
        for position, file in enumerate(body.files)
    ]
    return Announced(id=upload_id, targets=targets)


@router.get("/uploads")
def list_uploads(caller: Who) -> list[Upload]:
    """The latest few, newest first."""
    return _uploads(caller).recent()


@router.get("/uploads/{id}")
def get_upload(id: PathId, caller: Who) -> Upload:
    return _uploads(caller).status(id)


@router.post("/uploads/{id}/corrections", status_code=202)
def correct_upload(id: PathId, body: UploadOptions, caller: Who) -> Upload:
    """Reads the same files again with these options, in place of the earlier reading."""
    uploads = _uploads(caller)
    uploads.correct(id, body)
    status = uploads.status(id)
    caller.host.start(caller.shop, Job(id=id, kind="load"))
    return status


@router.delete("/uploads/{id}", status_code=204)
def discard_upload(id: PathId, caller: Who) -> None:
    """Removes the raw files. What was loaded from them stays."""
    _uploads(caller).discard(id)


@router.get("/loads")
def list_loads(caller: Who) -> list[Load]:
    """Oldest first."""
    return caller.deps.shops.history(caller.shop).loads


@router.delete("/loads/{id}", status_code=202)
def undo_load(id: PathId, caller: Who, key: Key = None) -> JobStatus:
    history = caller.deps.shops.history(caller.shop)
    if id not in {*history.ended, *(load.id for load in history.loads)}:
        raise NotFound("There is no such load.")
    return status_of(caller.start("undo", {"load": id}, key), caller)
