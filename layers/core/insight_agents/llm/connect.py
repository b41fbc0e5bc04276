"""Chooses the adapter for `INSIGHT_LLM`."""

from insight_agents.ports.llm import Llm
from insight_agents.settings import Settings

ATTEMPTS = 3


def connect(settings: Settings) -> Llm:
    provider, _, model = settings.llm.partition("/")
    if provider == "bedrock":
        from insight_agents.llm.bedrock import BedrockLlm

        return BedrockLlm(model, settings.llm_timeout, ATTEMPTS)
    from insight_agents.llm.lite import LiteLlm

    return LiteLlm(settings.llm, settings.llm_base_url, settings.llm_timeout, ATTEMPTS)
