"""What travels through the ask state machine."""

import time
from typing import Any, Literal

from insight_agents.conversations.events import Event, emit
from insight_agents.conversations.ids import answer_prefix
from insight_agents.domain.answer import Result, StepTime, Usage
from insight_agents.domain.base import Model
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Brief, Planning, Question
from insight_agents.ports.parcel import pack, unpack
from insight_agents.wiring import Deps

Json = dict[str, Any]
Next = Literal["plan", "execute", "generate", "end"]


class Request(Model):
    id: str
    """The answer's id, which is also the correlation id in logs."""
    question: Question
    plans: list[Plan] = []
    """Typed plans from the caller, which need neither gate nor planner."""

    @property
    def scratch(self) -> str:
        """Where large states wait between steps."""
        return answer_prefix(self.question.shop, self.id) + "scratch/"


class Work(Model):
    """One branch's progress."""

    brief: Brief
    lane: int = 0
    """0 for the router's choice, 1 for the other. A planner may change the brief's route."""
    alone: bool = True
    """The router ended the other branch before it began."""
    planner: Literal["local", "llm", "loop", "example"] | None = None
    planning: Planning | None = None
    loop: Json | None = None
    results: list[Result] = []
    prose: dict[int, str] = {}
    """A model's wording for a result, by its index, which the guardrail has yet to check."""
    usage: list[Usage] = []
    steps: list[StepTime] = []


class Step:
    """One run of a step: its request, its clock and its events."""

    def __init__(self, name: str, event: Json, deps: Deps) -> None:
        self._started = time.perf_counter()
        self.name, self.deps, self.event = name, deps, event
        self.request = Request.model_validate(event["request"])
        self.question = self.request.question
        self.work = unpack(Work, event["work"], deps.objects) if "work" in event else None

    @property
    def branch(self) -> Work:
        assert self.work, "this step runs inside a branch"
        return self.work

    @property
    def _turn(self) -> str:
        """Tells this run from the other branch's and from the loop's other rounds."""
        work = self.work
        return f"{work.lane}-{len(work.steps)}-{self.name}" if work else self.name

    def tell(self, message: str, **artifact: Any) -> None:
        kind: Literal["status", "artifact"] = "artifact" if artifact else "status"
        event = Event(
            id=f"{self._turn}-{kind}", kind=kind, step=self.name, message=message, data=artifact
        )
        emit(self.deps.records, self.question.shop, self.request.id, event)

    def timed(self) -> StepTime:
        return StepTime(name=self.name, ms=round((time.perf_counter() - self._started) * 1000, 2))

    def hand_over(self, work: Work, to: Next) -> Json:
        key = f"{self.request.scratch}{self._turn}.json"
        work.steps.append(self.timed())
        parcel = pack(work, self.deps.objects, key)
        spilled = self.event.get("spilled", False) or "object" in parcel
        return {"request": self.event["request"], "next": to, "work": parcel, "spilled": spilled}
