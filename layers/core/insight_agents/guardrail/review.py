"""The last step: decides which words reach the seller."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from insight_agents.domain.answer import Result
from insight_agents.domain.question import Question
from insight_agents.errors import Unavailable
from insight_agents.guardrail.screen import PERSONAL, holds_email, objection
from insight_agents.llm.aliases import Aliases
from insight_agents.wiring import Deps

if TYPE_CHECKING:
    from insight_agents.guardrail.remote import Verdict
    from insight_agents.llm.meter import Meter

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reviewed:
    text: str
    writer: Literal["template", "llm"] = "template"
    blocked: bool = False
    """The text then says why, and the result's tables and charts must not be shown either."""


def review(
    question: Question, result: Result, prose: str | None, deps: Deps, meter: "Meter | None"
) -> Reviewed:
    """The model's prose if it holds, after one rewrite at most; else the template."""
    if result.status != "answered":
        # Our own refusals quote only the seller's question and the names in their data.
        return Reviewed(result.text)
    if holds_email(result):
        return _blocked(PERSONAL)
    if prose is not None and (prose := _sound(question, result, prose, meter)):
        text = " ".join([prose, *(note for note in result.notes if note not in prose)])
        # With the Bedrock guardrail down, a model's words stay in; the template's may go out.
        if _verdict(text, result, deps) == "passed":
            return Reviewed(text, "llm")
    if reason := objection(result.text, result, by_model=False):
        return _blocked(reason)
    if _verdict(result.text, result, deps) == "refused":
        return _blocked("something that this service's content policy does not allow")
    return Reviewed(result.text)


def _sound(question: Question, result: Result, prose: str, meter: "Meter | None") -> str | None:
    from insight_agents.generator.writer import write

    if not (found := _faults(question, result, prose)):
        return prose.strip()
    if meter is None:
        return None
    try:
        prose = write(question, result, meter, f"{prose}\n\nFaults: {'; '.join(found[:6])}.")
    except Unavailable:
        return None
    return None if _faults(question, result, prose) else prose.strip()


def _faults(question: Question, result: Result, prose: str) -> list[str]:
    from insight_agents.guardrail.check import MAX_LENGTH, faults

    reason = objection(prose[:MAX_LENGTH], result, by_model=True)
    found = [f"it holds {reason}"] if reason else faults(question, result, prose)
    if found:
        log.info("A model's prose was refused, with %d faults.", len(found))
    return found


def _verdict(text: str, result: Result, deps: Deps) -> "Verdict":
    if not deps.settings.guardrail_id or not text:
        return "passed"
    from insight_agents.guardrail.remote import guardrail_of

    # The seller's own titles, ids and customers are not what a content policy is there to judge.
    return guardrail_of(deps).judge(Aliases.of(result).mask(text))


def _blocked(reason: str) -> Reviewed:
    return Reviewed(f"This answer was withheld because it would show {reason}.", blocked=True)
