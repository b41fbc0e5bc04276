"""Every provider but Bedrock, through the optional LiteLLM."""

import json
import logging
import os
import random
import time
from contextlib import suppress
from functools import cache
from typing import Any

from dotenv import load_dotenv

from insight_agents.errors import Unavailable
from insight_agents.llm.breaker import Breaker
from insight_agents.ports.llm import Json, Prompt, Reply, Tokens, ToolCall

log = logging.getLogger(__name__)

BACKOFF_SECONDS = 0.5
PASSING = {408, 429, 500, 502, 503, 504, 529}
REASONS = {
    400: "it refused the request; check INSIGHT_LLM",
    401: "its API key is missing or wrong",
    403: "its API key may not use this model",
    404: "the provider has no such model",
    429: "it is too busy",
}


@cache
def library() -> Any:
    # Providers read their keys from the environment, which pydantic-settings leaves alone.
    load_dotenv(".env")
    # Otherwise the import downloads a price list and looks for other `.env` files.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    try:
        import litellm
    except ImportError as error:
        raise Unavailable(
            "This provider needs LiteLLM: pip install 'insight-agents[litellm]'."
        ) from error
    litellm.suppress_debug_info = True  # it would print into `--json` output
    return litellm


class LiteLlm:
    def __init__(self, model: str, base_url: str | None, timeout: float, attempts: int) -> None:
        self.model = model
        self._base_url, self._timeout, self._attempts = base_url, timeout, attempts
        self._breaker = Breaker()

    def complete(self, prompt: Prompt) -> Reply:
        litellm = library()
        with self._breaker.guard():
            response = self._send(litellm, self._request(prompt))
        if not response.choices:
            return Reply(cut_off=True)
        choice, usage = response.choices[0], response.usage
        return Reply(
            text=choice.message.content or "",
            calls=tuple(_calls(choice.message.tool_calls or [])),
            cut_off=choice.finish_reason in ("length", "content_filter"),
            tokens=Tokens(
                usage.prompt_tokens,
                usage.completion_tokens,
                getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0,
                getattr(usage, "cache_creation_input_tokens", 0) or 0,
            ),
            cost_usd=response._hidden_params.get("response_cost") or None,
        )

    def _send(self, litellm: Any, request: Json) -> Any:
        """LiteLLM's own retries differ by provider, so they are off and this is the one layer."""
        attempt = 1
        while True:
            try:
                return litellm.completion(**request)
            except Exception as error:  # its errors share no base of its own
                log.info("LiteLLM call failed: %s", error)
                status = getattr(error, "status_code", 0)
                if status not in PASSING or attempt == self._attempts:
                    reason = REASONS.get(status, "no answer")
                    raise Unavailable(f"The language model is unavailable: {reason}.") from error
            time.sleep(BACKOFF_SECONDS * 2**attempt * random.uniform(0.5, 1))
            attempt += 1

    def _request(self, prompt: Prompt) -> Json:
        system: str | list[Json] = "\n\n".join(prompt.system)
        if self.model.startswith("anthropic/"):  # the others cache a stable prefix unasked
            marker = {"cache_control": {"type": "ephemeral"}}
            system = [{"type": "text", "text": text, **marker} for text in prompt.system]
        request: Json = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": prompt.user},
            ],
            "max_tokens": prompt.max_tokens,
            "timeout": self._timeout,
            "max_retries": 0,
        }
        if prompt.tools:
            specs = (
                {"name": t.name, "description": t.description, "parameters": t.schema}
                for t in prompt.tools
            )
            request["tools"] = [{"type": "function", "function": spec} for spec in specs]
        if self._base_url:
            request["api_base"] = self._base_url
            # Its client wants a key even if the server doesn't.
            if self.model.startswith("openai/"):
                request["api_key"] = os.environ.get("OPENAI_API_KEY") or "none"
        return request


def _calls(raw: list[Any]) -> list[ToolCall]:
    calls = []
    for call in raw:
        with suppress(ValueError, TypeError):
            if isinstance(arguments := json.loads(call.function.arguments), dict):
                calls.append(ToolCall(call.function.name or "", arguments))
    return calls
