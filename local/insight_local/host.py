"""Serving from a laptop: no sign-in, loopback only, threads for jobs and a folder for files."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import urlsplit

from anyio.to_thread import run_sync
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from insight_agents.api.app import create_app
from insight_agents.api.guards import REPORT_POLICY
from insight_agents.api.host import Job, UploadTarget
from insight_agents.api.jobs import run_job
from insight_agents.api.problems import problem
from insight_agents.api.tidy import tidy
from insight_agents.errors import InvalidInput, NotFound
from insight_agents.shops.names import check_name
from insight_agents.uploads.process import arrived
from insight_agents.uploads.store import Uploads
from insight_agents.workflow.service import Service
from insight_local.app import DEFAULT, DEMO, choose_shop, warm_up

SHOP_HEADER = "X-Insight-Shop"
_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_LINK_SECONDS = 3600
_TIDY_SECONDS = 300

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Ticket:
    """What a link allows, as a presigned S3 URL does."""

    use: Literal["upload", "save", "show"]
    key: str
    expires: float
    size: int = 0
    filename: str = ""


class LocalHost:
    streams = True
    patience = None
    sign_in = None
    storage_origin = None

    def __init__(self, service: Service, shop: str | None = None) -> None:
        self._service, self._deps, self._default = service, service.deps, shop
        self._tickets: dict[str, _Ticket] = {}
        self._lock = threading.Lock()
        self._workers = ThreadPoolExecutor(8, "job")
        # One at a time: a load takes every core and much of the memory.
        self._loader = ThreadPoolExecutor(1, "load")

    def shop(self, request: Request) -> str:
        """The shop in the header, even a new one; else the one that the command line would use."""
        name = request.headers.get(SHOP_HEADER) or self._default
        if name and name != DEMO:
            check_name(name)
            return name
        if not name and request.url.path.startswith("/v1/uploads") and self.choices() == [DEMO]:
            return DEFAULT
        try:
            return choose_shop(self._deps, name)
        except InvalidInput as error:
            raise InvalidInput(str(error).replace("--shop", f"the {SHOP_HEADER} header")) from None

    def choices(self) -> list[str]:
        return [*(name for name in self._deps.shops.names() if name != DEMO), DEMO]

    def upload_target(self, key: str, size: int) -> UploadTarget:
        ticket = _Ticket("upload", key, time.time() + _LINK_SECONDS, size=size)
        return UploadTarget(url=self._issue(ticket), method="PUT")

    def link(self, key: str, filename: str, *, inline: bool = False) -> str:
        expires = time.time() + _LINK_SECONDS
        return self._issue(_Ticket("show" if inline else "save", key, expires, filename=filename))

    def start(self, shop: str, job: Job) -> None:
        pool = self._loader if job.kind in ("load", "undo") else self._workers
        pool.submit(_logged, lambda: run_job(self._service, shop, job))

    def close(self) -> None:
        """Waits for the work that was started."""
        self._workers.shutdown()
        self._loader.shutdown()

    @contextmanager
    def keeping_house(self) -> Iterator[None]:
        """Does in the background what schedules and retries do on AWS, and tidies at the end."""
        stopping = threading.Event()

        def keep_house() -> None:
            _logged(self._prepare)
            while not stopping.is_set():
                _logged(lambda: tidy(self._deps))
                stopping.wait(_TIDY_SECONDS)

        keeper = threading.Thread(target=keep_house)
        keeper.start()
        try:
            yield
        finally:
            stopping.set()
            keeper.join()
            self.close()
            tidy(self._deps, everything=True)

    def _prepare(self) -> None:
        """Takes up loads that the last run left unfinished, and gets ready for a first question."""
        for shop in self._deps.objects.folders("uploads/"):
            for upload_id in Uploads(self._deps, shop).held():
                self.start(shop, Job(id=upload_id, kind="load"))
        warm_up(self._deps)
        import_module("insight_agents.workflow.execute")

    def app(self) -> FastAPI:
        app = create_app(self._service, self)
        app.put("/files/{token}", status_code=204, include_in_schema=False)(self._receive)
        app.get("/files/{token}", include_in_schema=False)(self._send)
        app.add_middleware(LoopbackOnly)
        return app

    def _issue(self, ticket: _Ticket) -> str:
        token, now = secrets.token_urlsafe(), time.time()
        with self._lock:
            self._tickets = {t: kept for t, kept in self._tickets.items() if kept.expires > now}
            self._tickets[token] = ticket
        return f"/files/{token}"

    def _redeem(self, token: str, *uses: str) -> _Ticket:
        ticket = self._tickets.get(token)
        if ticket is None or ticket.use not in uses or ticket.expires < time.time():
            raise NotFound("This link has expired.")
        return ticket

    async def _receive(self, token: str, request: Request) -> None:
        ticket = self._redeem(token, "upload")
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "upload")
            with path.open("wb") as file:
                async for chunk in request.stream():
                    if file.tell() + len(chunk) > ticket.size:
                        raise HTTPException(413, "The file is larger than its announced size.")
                    file.write(chunk)
            if path.stat().st_size < ticket.size:
                raise InvalidInput("The file arrived incomplete. Send it again.")
            await run_sync(self._deps.objects.put_file, ticket.key, path)
        self._loader.submit(_logged, lambda: arrived(self._deps, ticket.key))

    def _send(self, token: str) -> Response:
        ticket = self._redeem(token, "save", "show")
        return FileResponse(
            self._deps.objects.local_path(ticket.key),
            headers={"content-security-policy": REPORT_POLICY},
            filename=ticket.filename,
            content_disposition_type="inline" if ticket.use == "show" else "attachment",
        )


def _logged(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception:
        log.exception("A background job failed")


class LoopbackOnly:
    """Keeps other web sites out: by DNS rebinding (Host) and from the user's browser (Origin)."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not _is_ours(Headers(scope=scope), scope["path"]):
            refusal = problem(403, "This server answers only its own page, on this computer.")
            return await refusal(scope, receive, send)
        return await self._app(scope, receive, send)


def _is_ours(headers: Headers, path: str) -> bool:
    own = f"http://{headers.get('host', '')}"
    try:
        name = urlsplit(own).hostname
    except ValueError:
        return False
    # An image or a link on another site sends no Origin. It may lead to the page and no further.
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return (
        name in _LOOPBACK
        and headers.get("origin", own) == own
        and not (foreign and path.startswith("/v1/"))
    )
