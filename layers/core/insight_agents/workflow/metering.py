"""Gives a step the LLM, if there is one, and notes what the step spent."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from insight_agents.domain.answer import Usage
from insight_agents.workflow.state import Step

if TYPE_CHECKING:
    from insight_agents.llm.meter import Meter


@contextmanager
def metered(step: Step, spent: list[Usage], *, needed: bool = True) -> Iterator["Meter | None"]:
    if not needed or step.deps.llm is None:
        yield None
        return
    from insight_agents.llm.meter import Meter

    meter = Meter(step.deps, step.question.shop, step.request.id)
    try:
        yield meter
    finally:
        spent.append(meter.usage)
