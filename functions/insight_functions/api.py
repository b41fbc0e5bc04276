"""Serves the HTTP API, its doors and the page behind API Gateway."""

import logging
import re
import traceback
from functools import cache
from typing import Any

from mangum import Mangum

from insight_agents.api.app import create_app
from insight_agents.api.problems import problem
from insight_agents.operations import aws
from insight_agents.operations.host import AwsHost, is_over_limit
from insight_functions.observe import Json, count, observed, tools

TOO_MANY = "This shop has made too many requests. Try again in a minute."


class _WithoutMessages(logging.Handler):
    """These libraries log exceptions and bad requests whole, and either may quote a seller."""

    def emit(self, record: logging.LogRecord) -> None:
        kind, _, trace = record.exc_info or (None, None, None)
        at = traceback.format_tb(trace)[-3:] or f"{record.module}:{record.lineno}"
        tools()[0].error("failed", step="api", kind=kind and kind.__name__, at=at)


@cache
def _gateway(stage: aws.Aws) -> Mangum:
    for library in map(logging.getLogger, ("mangum", "a2a", "mcp")):
        library.handlers, library.propagate = [_WithoutMessages(logging.ERROR)], False
    return Mangum(create_app(stage.service, AwsHost(stage)), lifespan="off")


@observed("api", correlation_id=lambda event: event["requestContext"]["requestId"])
def handler(event: Json, context: Any) -> Json:
    stage = aws.current()
    if is_over_limit(stage, event):
        count("ShopThrottles")
        headers = {"content-type": "application/json", "retry-after": "60"}
        body = bytes(problem(429, TOO_MANY).body).decode()
        return {"statusCode": 429, "headers": headers, "body": body}
    response = _gateway(stage)(event, context)
    # An answer's or a job's id is what the other functions log, so this one does too.
    if made := re.match(r'\{"id":"([0-9a-f]{24})"', response.get("body", "")):
        tools()[0].append_keys(request_id=event["requestContext"]["requestId"])
        tools()[0].set_correlation_id(made[1])
    return response
