"""Serves the chat page's files, and plotly.js from the plotly package."""

import gzip
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from insight_agents import web
from insight_agents.api.host import Host, SignIn
from insight_agents.domain.base import Model
from insight_agents.errors import NotFound

_STATIC = Path(web.__file__).parent / "static"
# Not left to `mimetypes`, which on some Windows machines calls a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

router = APIRouter(include_in_schema=False)


class Config(Model):
    streams: bool
    sign_in: SignIn | None
    choices: list[str] | None


class _Asset(NamedTuple):
    path: Path
    packed: bytes
    tag: str


@cache
def _asset(name: str) -> _Asset:
    paths = {path.name: path for path in _STATIC.iterdir()}
    # Found without importing plotly, so a Lambda needs only this one file of it.
    if (spec := find_spec("plotly")) and spec.submodule_search_locations:
        package = Path(next(iter(spec.submodule_search_locations)))
        paths["plotly.min.js"] = package / "package_data" / "plotly.min.js"
    if name not in paths:
        raise NotFound("There is no such file.")
    data = paths[name].read_bytes()
    tag = blake2b(data, digest_size=8).hexdigest()
    return _Asset(paths[name], gzip.compress(data, 5), f'W/"{tag}"')


@router.get("/")
def index(request: Request) -> Response:
    return static("index.html", request)


@router.get("/static/{name}")
def static(name: str, request: Request) -> Response:
    asset = _asset(name)
    headers = {"etag": asset.tag, "cache-control": "no-cache", "vary": "accept-encoding"}
    kind = _TYPES.get(asset.path.suffix, "image/svg+xml")
    if request.headers.get("if-none-match") == asset.tag:
        return Response(status_code=304, headers=headers)
    # Packed, plotly.js stays far below the 6 MB that a Lambda may return, even in base64.
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(asset.packed, 200, headers | {"content-encoding": "gzip"}, kind)
    return Response(asset.path.read_bytes(), 200, headers, kind)


@router.get("/config.json")
def config(request: Request) -> Config:
    host: Host = request.app.state.host
    return Config(streams=host.streams, sign_in=host.sign_in, choices=host.choices())
