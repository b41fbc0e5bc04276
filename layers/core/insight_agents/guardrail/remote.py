"""Bedrock's ApplyGuardrail, when INSIGHT_GUARDRAIL_ID names one."""

import logging
from functools import cached_property, lru_cache
from typing import Any, Literal

from insight_agents.errors import Unavailable
from insight_agents.llm.bedrock import runtime_client, translated
from insight_agents.llm.breaker import Breaker
from insight_agents.settings import Settings
from insight_agents.wiring import Deps

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 3
ATTEMPTS = 2

Verdict = Literal["passed", "refused", "unavailable"]


class BedrockGuardrail:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._breaker = Breaker()

    @cached_property
    def _client(self) -> Any:
        return runtime_client(TIMEOUT_SECONDS, ATTEMPTS)

    def judge(self, text: str) -> Verdict:
        try:
            with self._breaker.guard(), translated("The Bedrock guardrail"):
                response = self._client.apply_guardrail(
                    guardrailIdentifier=self._settings.guardrail_id,
                    guardrailVersion=self._settings.guardrail_version,
                    source="OUTPUT",
                    content=[{"text": {"text": text}}],
                )
        except Unavailable as error:
            log.warning("%s", error)
            return "unavailable"
        return "passed" if response["action"] == "NONE" else "refused"


@lru_cache(maxsize=1)
def guardrail_of(deps: Deps) -> BedrockGuardrail:
    return BedrockGuardrail(deps.settings)
