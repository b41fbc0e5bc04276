"""Powertools logs, metrics and traces around a handler, under one correlation id.

Nothing that a seller wrote or sold reaches them. An exception's message may quote either, so it
is replaced by the exception's class and place before the runtime can print it.
"""

import time
import traceback
from collections.abc import Callable
from functools import cache, wraps
from typing import TYPE_CHECKING, Any

from insight_agents.errors import Unavailable

if TYPE_CHECKING:
    from aws_lambda_powertools import Logger, Metrics, Tracer

NAMESPACE = "InsightAgents"

Json = dict[str, Any]
Handler = Callable[[Json, Any], Any]


class StepFailed(Exception):
    """An unexpected failure, with the seller's data taken out."""


@cache
def tools() -> "tuple[Logger, Metrics, Tracer]":
    from aws_lambda_powertools import Logger, Metrics, Tracer

    return Logger(), Metrics(namespace=NAMESPACE), Tracer(auto_patch=False)


def count(name: str, value: float = 1) -> None:
    tools()[1].add_metric(name=name, unit="Count", value=value)


def observed(
    name: str,
    correlation_id: Callable[[Json], str] = lambda event: event["request"]["id"],
    counts: Callable[[Any], dict[str, float]] = lambda output: {},
) -> Callable[[Handler], Handler]:
    """On a laptop there is no Lambda context and nobody to report to, so nothing is emitted."""

    def decorate(handler: Handler) -> Handler:
        def cleaned(event: Json, context: Any) -> Any:
            try:
                return handler(event, context)
            except Unavailable as error:  # Catch matches a class's own name, not its base's
                raise Unavailable(str(error)) from None
            except Exception as error:
                failed = StepFailed(f"{name}: {type(error).__name__} at {_place(error)}")
                raise failed from (error if context is None else None)

        def reported(event: Json, context: Any) -> Any:
            logger, _, tracer = tools()
            logger.set_correlation_id(correlation_id(event))
            tracer.put_annotation("correlation_id", correlation_id(event))
            started = time.perf_counter()
            try:
                output = cleaned(event, context)
            except (StepFailed, Unavailable) as error:
                logger.error("failed", step=name, error=str(error))
                count("StepFailures")
                raise
            for metric, value in {"Steps": 1, **counts(output)}.items():
                count(metric, value)
            logger.info("done", step=name, ms=round((time.perf_counter() - started) * 1000))
            return output

        @wraps(handler)
        def entry(event: Json, context: Any) -> Any:
            return (cleaned if context is None else _with_powertools(reported))(event, context)

        return entry

    return decorate


@cache
def _with_powertools(handler: Handler) -> Handler:
    logger, metrics, tracer = tools()
    handler = logger.inject_lambda_context(handler, log_event=False, clear_state=True)
    handler = tracer.capture_lambda_handler(handler, capture_response=False, capture_error=False)
    measured: Handler = metrics.log_metrics(handler, capture_cold_start_metric=True)
    return measured


def _place(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    return " > ".join(f"{f.filename.rsplit('/', 1)[-1]}:{f.lineno}" for f in frames)
