"""List prices, in US dollars a million tokens."""

from dataclasses import dataclass

from insight_agents.ports.llm import Tokens

CACHE_READ = 0.1
CACHE_WRITE = 1.25
REGIONAL = 1.1


@dataclass(frozen=True)
class Price:
    input: float
    output: float

    def of(self, tokens: Tokens) -> float:
        fresh = tokens.input - tokens.cache_read - tokens.cache_write
        weighted = fresh + tokens.cache_read * CACHE_READ + tokens.cache_write * CACHE_WRITE
        return (weighted * self.input + tokens.output * self.output) / 1e6


BEDROCK = {
    "anthropic.claude-haiku-5-5": Price(0.10, 0.50),
    "anthropic.claude-sonnet-5-5": Price(2, 10),
}
ASSUMED = Price(5, 25)
"""What a model of unknown price costs against the daily budget, so that the budget still binds."""


def bedrock_cost(model: str, tokens: Tokens) -> float | None:
    for name, price in BEDROCK.items():
        if name in model:
            return price.of(tokens) * (1 if f"global.{name}" in model else REGIONAL)
    return None
