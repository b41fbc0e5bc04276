"""The one shape that every failure takes over HTTP."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from insight_agents.api.host import Forbidden, NotSignedIn
from insight_agents.api.job_store import UNEXPECTED
from insight_agents.domain.base import Model
from insight_agents.errors import Conflict, InsightError, NotFound, Unavailable

_STATUSES = {NotSignedIn: 401, Forbidden: 403, NotFound: 404, Conflict: 409, Unavailable: 503}
_CODES = {
    400: "invalid_input",
    401: "not_signed_in",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    500: "internal",
    503: "unavailable",
}


class Error(Model):
    code: str
    message: str


class Problem(Model):
    error: Error


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request cannot be carried out."},
    "5XX": {"model": Problem, "description": "Something failed on our side."},
}


def problem(status: int, message: str) -> JSONResponse:
    code = _CODES.get(status) or HTTPStatus(status).name.lower()
    # A message may quote the caller, whose text need not be valid Unicode.
    error = Error(code=code, message=message.encode(errors="replace").decode())
    return JSONResponse(Problem(error=error).model_dump(), status)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(InsightError)
    async def expected(_: Request, error: InsightError) -> JSONResponse:
        status = next((s for kind, s in _STATUSES.items() if isinstance(error, kind)), 400)
        return problem(status, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = [
            f"{'.'.join(map(str, fault['loc'][1:])) or 'The request'}: "
            + fault["msg"].removeprefix("Value error, ")
            for fault in error.errors()[:3]
        ]
        return problem(400, "; ".join(faults))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        response = problem(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return problem(500, UNEXPECTED)
