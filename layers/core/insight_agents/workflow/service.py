"""Asks a question through the state machine and keeps the exchange. Every door comes here."""

from collections.abc import Callable
from datetime import date

from insight_agents.augmenter.calendar import today_in
from insight_agents.conversations import events
from insight_agents.conversations.ids import checked, new_id
from insight_agents.conversations.store import Conversations
from insight_agents.domain.answer import Answer
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Question
from insight_agents.errors import InvalidInput
from insight_agents.ports.parcel import unpack
from insight_agents.wiring import Deps
from insight_agents.workflow.state import Json, Request

__all__ = ["DEMO_NOTE", "MAX_QUESTION", "RunWorkflow", "Service", "WorkflowFailed", "new_id"]

DEMO_NOTE = " (Demo data.)"
MAX_QUESTION = 2000
MAX_PLANS = 8
MAX_REQUEST = 30_000
"""Bytes. Each branch's state holds a copy of the request."""

RunWorkflow = Callable[[Json], Json]


class WorkflowFailed(Exception):
    """An execution ended without output."""


class Service:
    def __init__(self, deps: Deps, run_workflow: RunWorkflow) -> None:
        self.deps, self._run = deps, run_workflow

    def ask(
        self,
        shop: str,
        text: str,
        *,
        conversation: str | None = None,
        today: date | None = None,
        answer_id: str | None = None,
        plans: list[Plan] | None = None,
        on_event: events.Listener | None = None,
        keep: bool = True,
    ) -> Answer:
        """Answers `text`, or runs `plans` with `text` as their caption.

        With `keep` off, as for a report's sections, the exchange joins no conversation.
        """
        catalogue, store = self.deps.shops.catalogue(shop), Conversations(self.deps, shop)
        question = Question(
            shop=shop,
            text=_cleaned(text),
            today=today or today_in(catalogue.settings.timezone),
            week_start=catalogue.settings.week_start,
            history=store.history(conversation) if conversation else [],
        )
        request = Request(id=checked(answer_id or new_id()), question=question, plans=plans or [])
        _fit(request)
        token = events.listener.set(on_event)
        try:
            answer = self._answer(request)
        finally:
            events.listener.reset(token)
        answer.id, answer.conversation = request.id, conversation or new_id()
        if catalogue.demo:
            answer.demo = True
            answer.text += DEMO_NOTE * (answer.status == "answered")
        if keep:
            store.add(question.text, question.today, answer)
        return answer

    def _answer(self, request: Request) -> Answer:
        objects = self.deps.objects
        try:
            output = self._run({"request": request.model_dump(mode="json")})
        except WorkflowFailed:
            objects.delete_all(request.scratch)
            text = "The answer could not be finished and checked. Try again."
            return Answer(status="error", route="presenter", text=text)
        answer = unpack(Answer, output["answer"], objects)
        if output["spilled"]:
            objects.delete_all(request.scratch)
        return answer


def _cleaned(text: str) -> str:
    if len(text) > MAX_QUESTION:
        raise InvalidInput(f"A question may be up to {MAX_QUESTION:,} characters long.")
    if not (text := " ".join("".join(c if c.isprintable() else " " for c in text).split())):
        raise InvalidInput("The question is empty.")
    return text


def _fit(request: Request) -> None:
    """Forgets the oldest turns, never the last, until the request is small enough."""
    history = request.question.history
    while (size := len(request.model_dump_json().encode())) > MAX_REQUEST and len(history) > 1:
        del history[0]
    if size > 2 * MAX_REQUEST or len(request.plans) > MAX_PLANS:
        raise InvalidInput(
            f"That is too much at once: up to {MAX_PLANS} plans and {2 * MAX_REQUEST:,} bytes, "
            "the previous turn included. Ask for less, or start a new conversation."
        )
