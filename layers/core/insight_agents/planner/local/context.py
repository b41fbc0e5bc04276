"""What a question is read against, and the refusal that reading it may end in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.question import Turn
from insight_agents.planner.local.spans import Span
from insight_agents.planner.local.vocabulary import Vocabulary
from insight_agents.planner.members import Found, Index

OUT_OF_SCOPE = "I can only answer questions about your shop's own figures."
Outcome = Literal["not_understood", "beyond", "clarify", "no_data", "out_of_scope", "not_mine"]


@dataclass(frozen=True)
class Context:
    catalogue: Catalogue
    vocabulary: Vocabulary
    index: Index
    today: date
    week_start: int
    is_word: Callable[[str], bool]
    """Whether this is an English word, and so no typing slip."""
    previous: Turn | None = None

    def find(self, text: str, dimensions: Sequence[str] | None = None) -> list[Found]:
        return self.index.find(text, dimensions, self.is_word)

    def has(self, *dimensions: str) -> bool:
        return any(name in self.index.dimensions for name in dimensions)


class Refusal(Exception):
    """Why there is no plan. `swaps` could each stand in for the words of the first span."""

    def __init__(
        self,
        outcome: Outcome,
        message: str = "",
        spans: Sequence[Span] = (),
        swaps: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.outcome: Outcome = outcome
        self.message, self.spans, self.swaps = message, spans, swaps


def not_understood(*spans: Span) -> Refusal:
    quoted = " or ".join(dict.fromkeys(f"“{span.written[:60]}”" for span in spans[:3]))
    return Refusal("not_understood", f"I didn't understand {quoted} in that question.", spans)


def beyond(what: str) -> Refusal:
    return Refusal("beyond", f"I can't work out {what}.")
