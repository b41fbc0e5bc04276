"""The analysis loop's progress, which travels between the planner and the executor as JSON."""

import time
from typing import Any, Literal

from pydantic import Field

from insight_agents.domain.answer import Figure, Result
from insight_agents.domain.base import Model
from insight_agents.domain.plan import Plan
from insight_agents.loop import limits

Ending = Literal["finished", "declined", "steps", "time", "tokens", "malformed", "unavailable"]


class Move(Model):
    """One tool call and what came of it."""

    tool: str
    input: dict[str, Any] = {}
    plan: Plan | None = None
    """A `plan` call with its names and dates resolved."""
    name: str = ""
    """What later calls and the model know its result as: r1, r2."""
    result: Result | None = None
    remark: str = ""
    """What the model is told when there is no result: an error, or what it looked up."""


class LoopState(Model):
    started: float = Field(default_factory=time.time)
    turns: int = 0
    tokens: int = 0
    malformed: int = 0
    moves: list[Move] = []
    pending: Move | None = None
    """The call that the executor runs next."""
    deferred: Move | None = None
    """A call that the executor got when it asked for a repair, and that the planner answers."""
    aliases: dict[str, str] = {}
    """By name, so that a name keeps its alias from round to round."""
    charts: dict[str, Figure] = {}
    """By the name of the result that each is drawn from."""
    ending: Ending | None = None
    prose: str = ""
    """The model's answer, or why it stopped."""
    shown: list[str] = []

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def results(self) -> dict[str, Result]:
        return {move.name: move.result for move in self.moves if move.result}

    def limit_reached(self) -> Ending | None:
        reached: dict[Ending, bool] = {
            "malformed": self.malformed >= limits.MALFORMED,
            "steps": self.turns >= limits.STEPS,
            "tokens": self.tokens >= limits.TOKENS,
            "time": time.time() - self.started >= limits.SECONDS,
        }
        return next((limit for limit, is_reached in reached.items() if is_reached), None)
