"""A2A tasks as a view of stored answers, so that any process can serve any task."""

import re
from hashlib import sha256

from a2a.helpers import new_data_part, new_text_part
from a2a.types import Artifact, Message, Role, Task, TaskState, TaskStatus
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError, UnsupportedOperationError
from pydantic import ValidationError

from insight_agents.api.caller import Caller
from insight_agents.api.requests import ID, Ask
from insight_agents.domain.answer import Answer
from insight_agents.domain.base import Model
from insight_agents.errors import InsightError, NotFound
from insight_agents.workflow.service import MAX_QUESTION

_KEPT = 30 * 24 * 3600
_PREFIX = "a2a/"
_STATES = {
    "answered": TaskState.TASK_STATE_COMPLETED,
    "no_data": TaskState.TASK_STATE_COMPLETED,
    "clarify": TaskState.TASK_STATE_INPUT_REQUIRED,
    "error": TaskState.TASK_STATE_FAILED,
}


class TaskRecord(Model):
    format: int = 1
    id: str
    context: str
    answer: str
    """The latest one: a task that asked for clarification goes on to another."""


def conversation_of(context: str) -> str:
    """A context id is the conversation's id. One that we could not store is hashed."""
    return context if re.fullmatch(ID, context) else sha256(context.encode()).hexdigest()


def status(record: TaskRecord, state: TaskState, text: str, step: object) -> TaskStatus:
    message = Message(
        message_id=f"{record.answer}-{step}",
        role=Role.ROLE_AGENT,
        task_id=record.id,
        context_id=record.context,
        parts=[new_text_part(text)],
    )
    found = TaskStatus(state=state, message=message)
    found.timestamp.GetCurrentTime()
    return found


class Tasks:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def begin(self, message: Message, *, here: bool = False) -> TaskRecord:
        """Puts a message to the workflow. A message that is sent again is answered once."""
        earlier = self.record(message.task_id) if message.task_id else None
        if earlier and self.view(earlier).status.state != TaskState.TASK_STATE_INPUT_REQUIRED:
            raise UnsupportedOperationError("This task takes no more input. Send only its context.")
        if earlier and message.context_id not in ("", earlier.context):
            raise InvalidParamsError("This task belongs to another context.")
        context = earlier.context if earlier else message.context_id
        text = "\n".join(part.text for part in message.parts if part.HasField("text"))
        try:
            ask = Ask(question=text, conversation=conversation_of(context) if context else None)
            job = self._caller.start_asking(ask, f"a2a {context} {message.message_id}", here=here)
        except ValidationError:
            limit = f"{MAX_QUESTION:,} characters at most"
            raise InvalidParamsError(f"Send the question as a text part of {limit}.") from None
        except InsightError as error:
            raise InvalidParamsError(str(error)) from None
        task_id = earlier.id if earlier else job.id
        record = TaskRecord(id=task_id, context=context or str(job.conversation), answer=job.id)
        records = self._caller.deps.records
        records.put(self._caller.shop, _PREFIX + task_id, record.model_dump(), _KEPT)
        return record

    def record(self, task_id: str) -> TaskRecord:
        records = self._caller.deps.records
        found = re.fullmatch(ID, task_id) and records.get(self._caller.shop, _PREFIX + task_id)
        if not found:
            raise TaskNotFoundError
        return TaskRecord.model_validate(found)

    def records(self) -> list[TaskRecord]:
        """Newest first."""
        found = self._caller.deps.records.scan(self._caller.shop, _PREFIX)
        return [TaskRecord.model_validate(record) for _, record in reversed(found)]

    def view(self, record: TaskRecord, *, wait: bool = False) -> Task:
        task = Task(id=record.id, context_id=record.context)
        try:
            outcome = (self._caller.wait if wait else self._caller.outcome)(record.answer)
        except NotFound:
            raise TaskNotFoundError from None
        except InsightError as error:
            task.status.CopyFrom(status(record, TaskState.TASK_STATE_FAILED, str(error), "end"))
            return task
        if not isinstance(outcome, Answer):
            task.status.state = TaskState.TASK_STATE_WORKING
            return task
        state = _STATES.get(outcome.status, TaskState.TASK_STATE_REJECTED)
        task.status.CopyFrom(status(record, state, outcome.text, "end"))
        parts = [
            new_text_part(outcome.text, "text/plain"),
            new_data_part(outcome.model_dump(mode="json"), "application/json"),
        ]
        task.artifacts.append(Artifact(artifact_id=outcome.id, name="answer", parts=parts))
        return task
