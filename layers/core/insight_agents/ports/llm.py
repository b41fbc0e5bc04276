"""A language model: one prompt in, one reply out.

Every call is a single turn. Earlier steps and mistakes travel as text in `Prompt.user`, so no
provider's message history, with its ids and signed reasoning, has to be stored between steps.
"""

from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json


@dataclass(frozen=True)
class Prompt:
    purpose: str
    """Names the call in traces: plan, write, think or repair."""
    system: tuple[str, ...]
    """Most stable first: what every shop shares, then what one shop's questions share."""
    user: str
    tools: tuple[Tool, ...] = ()
    max_tokens: int = 3000


@dataclass(frozen=True)
class ToolCall:
    name: str
    input: Json


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    """The whole prompt, including what was read from or written to the cache."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    """Calls whose arguments were not a JSON object are left out."""
    cut_off: bool = False
    """Stopped by a token limit or a provider's filter, so nothing in it can be relied on."""
    tokens: Tokens = Tokens()
    cost_usd: float | None = None
    """None when the model's price is not known."""


class Llm(Protocol):
    def complete(self, prompt: Prompt) -> Reply:
        """Retries passing trouble itself, then raises Unavailable. Callers never retry that."""
