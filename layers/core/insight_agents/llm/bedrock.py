"""Amazon Bedrock's Converse API."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError

from insight_agents.errors import Unavailable
from insight_agents.llm.breaker import Breaker
from insight_agents.llm.prices import bedrock_cost
from insight_agents.ports.llm import Json, Prompt, Reply, Tokens, ToolCall

log = logging.getLogger(__name__)

# Other families refuse a request that holds a cache point.
CACHING = ("anthropic.claude", "amazon.nova")
FINISHED = {"end_turn", "tool_use", "stop_sequence"}
REASONS = {
    "AccessDeniedException": "this AWS account or role may not use it",
    "ResourceNotFoundException": "it does not exist in this region",
    "ValidationException": "it refused the request; check its id",
    "ThrottlingException": "it is too busy",
}


def runtime_client(timeout: float, attempts: int) -> Any:
    """botocore's standard mode is the only layer that retries, with jittered backoff."""
    config = Config(
        connect_timeout=min(timeout, 3),
        read_timeout=timeout,
        retries={"mode": "standard", "total_max_attempts": attempts},
    )
    return boto3.client("bedrock-runtime", config=config)


@contextmanager
def translated(what: str) -> Iterator[None]:
    """AWS's own messages name accounts and roles, so they go to the log and not to sellers."""
    try:
        yield
    except (NoCredentialsError, NoRegionError) as error:
        missing = "region" if isinstance(error, NoRegionError) else "credentials"
        raise Unavailable(f"{what} is unavailable: no AWS {missing} set.") from error
    except (BotoCoreError, ClientError) as error:
        log.info("Bedrock call failed: %s", error)
        code = error.response["Error"].get("Code", "") if isinstance(error, ClientError) else ""
        raise Unavailable(f"{what} is unavailable: {REASONS.get(code, 'no answer')}.") from error


class BedrockLlm:
    def __init__(self, model: str, timeout: float, attempts: int) -> None:
        self.model = model
        self._timeout, self._attempts = timeout, attempts
        self._breaker = Breaker()

    @cached_property
    def client(self) -> Any:
        return runtime_client(self._timeout, self._attempts)

    def complete(self, prompt: Prompt) -> Reply:
        with self._breaker.guard(), translated("The language model"):
            response = self.client.converse(**self._request(prompt))
        blocks = response["output"].get("message", {}).get("content", [])
        uses = [block["toolUse"] for block in blocks if "toolUse" in block]
        tokens = _tokens(response["usage"])
        return Reply(
            text="".join(block.get("text", "") for block in blocks),
            calls=tuple(
                ToolCall(use["name"], use["input"]) for use in uses if type(use["input"]) is dict
            ),
            cut_off=response["stopReason"] not in FINISHED,
            tokens=tokens,
            cost_usd=bedrock_cost(self.model, tokens),
        )

    def _request(self, prompt: Prompt) -> Json:
        """Current models reject temperature, a forced tool or strict schemas, so none is sent."""
        system: list[Json] = []
        for text in prompt.system:
            system.append({"text": text})
            # Tools come before the system text in the cached prefix, so this covers them too.
            if any(family in self.model for family in CACHING):
                system.append({"cachePoint": {"type": "default"}})
        request: Json = {
            "modelId": self.model,
            "system": system,
            "messages": [{"role": "user", "content": [{"text": prompt.user}]}],
            "inferenceConfig": {"maxTokens": prompt.max_tokens},
        }
        if prompt.tools:
            specs = (
                {"name": t.name, "description": t.description, "inputSchema": {"json": t.schema}}
                for t in prompt.tools
            )
            request["toolConfig"] = {"tools": [{"toolSpec": spec} for spec in specs]}
        return request


def _tokens(usage: Json) -> Tokens:
    """Converse counts cached tokens apart from `inputTokens`."""
    read, written = usage.get("cacheReadInputTokens", 0), usage.get("cacheWriteInputTokens", 0)
    return Tokens(usage["inputTokens"] + read + written, usage["outputTokens"], read, written)
