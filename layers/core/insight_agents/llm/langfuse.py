"""Sends each model call to Langfuse as an OpenTelemetry span, only when LANGFUSE_HOST is set.

One JSON request does it. The SDK would not fit the executor's bundle, and its background
exporter loses spans when Lambda freezes.
"""

import json
import logging
import secrets
import time
from base64 import b64encode
from dataclasses import asdict, dataclass
from functools import lru_cache
from hashlib import blake2b

from pydantic import SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from insight_agents.errors import Unavailable
from insight_agents.llm.breaker import Breaker
from insight_agents.ports.llm import Json, Prompt, Reply
from insight_agents.wiring import Deps

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 2


class LangfuseSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LANGFUSE_", env_file=".env", extra="ignore", defer_build=True
    )

    host: str = ""
    public_key: str = ""
    secret_key: SecretStr = SecretStr("")


@dataclass(frozen=True)
class Call:
    trace_id: str
    shop: str
    model: str
    prompt: Prompt
    started_ns: int


def report(deps: Deps, call: Call, outcome: Reply | Unavailable) -> None:
    """Never fails: an answer matters more than its trace."""
    settings, breaker = _destination(deps)
    if not settings.host:
        return
    try:
        with breaker.guard():
            _post(settings, _span(call, outcome))
    except Unavailable as error:
        log.warning("A trace was not sent to Langfuse: %s", error)


@lru_cache(maxsize=1)
def _destination(deps: Deps) -> tuple[LangfuseSettings, Breaker]:
    """Read once for each set of adapters."""
    return LangfuseSettings(), Breaker()


def _post(settings: LangfuseSettings, span: Json) -> None:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    scope = {"scope": {"name": "insight-agents"}, "spans": [span]}
    body = {"resourceSpans": [{"resource": {"attributes": []}, "scopeSpans": [scope]}]}
    keys = f"{settings.public_key}:{settings.secret_key.get_secret_value()}"
    try:
        request = Request(
            f"{settings.host.rstrip('/')}/api/public/otel/v1/traces",
            json.dumps(body).encode(),
            {"Content-Type": "application/json", "x-langfuse-ingestion-version": "4"},
        )
        request.add_unredirected_header(
            "Authorization", f"Basic {b64encode(keys.encode()).decode()}"
        )
        urlopen(request, timeout=TIMEOUT_SECONDS).close()
    except (OSError, ValueError, HTTPException) as error:
        raise Unavailable(str(error)) from error


def _span(call: Call, outcome: Reply | Unavailable) -> Json:
    messages = [{"role": "system", "content": text} for text in call.prompt.system]
    observation: Json = {
        "type": "generation",
        "model.name": call.model,
        "input": [*messages, {"role": "user", "content": call.prompt.user}],
    }
    if isinstance(outcome, Unavailable):
        observation |= {"level": "ERROR", "status_message": str(outcome)}
    else:
        tokens = outcome.tokens
        observation["output"] = {"text": outcome.text, "calls": [*map(asdict, outcome.calls)]}
        observation["usage_details"] = {
            "input": tokens.input - tokens.cache_read - tokens.cache_write,
            "output": tokens.output,
            "cache_read_input_tokens": tokens.cache_read,
            "cache_creation_input_tokens": tokens.cache_write,
        }
        if outcome.cost_usd is not None:
            observation["cost_details"] = {"total": outcome.cost_usd}
    attributes = {
        "langfuse.trace.name": "ask",
        "langfuse.trace.metadata.answer": call.trace_id,
        "langfuse.user.id": call.shop,
        **{f"langfuse.observation.{key}": value for key, value in observation.items()},
    }
    return {
        "traceId": blake2b(f"{call.shop}/{call.trace_id}".encode(), digest_size=16).hexdigest(),
        "spanId": secrets.token_hex(8),
        "name": call.prompt.purpose,
        "startTimeUnixNano": str(call.started_ns),
        "endTimeUnixNano": str(time.time_ns()),
        "attributes": [
            {"key": key, "value": {"stringValue": v if isinstance(v, str) else json.dumps(v)}}
            for key, v in attributes.items()
        ],
    }
