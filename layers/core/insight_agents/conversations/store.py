"""A shop's conversations: messages, the plans behind them, and their artifacts."""

import builtins
from datetime import UTC, date, datetime

from insight_agents.conversations import events
from insight_agents.conversations.ids import answer_prefix, checked, new_id
from insight_agents.domain.answer import Answer, Table
from insight_agents.domain.base import Model
from insight_agents.domain.question import Turn
from insight_agents.errors import NotFound
from insight_agents.ports.parcel import pack, unpack
from insight_agents.ports.records import Record
from insight_agents.wiring import Deps

FORMAT = 1
REMEMBERED_TURNS = 4
SHOWN_ROWS = 25
TITLE_LENGTH = 80


class Conversation(Model):
    id: str
    title: str
    updated: datetime


class Message(Model):
    question: str
    asked: datetime
    today: date
    """The shop's day, against which the question's periods were resolved."""
    answer: Answer


class Conversations:
    def __init__(self, deps: Deps, shop: str) -> None:
        self._records, self._objects, self._shop = deps.records, deps.objects, shop

    def add(self, question: str, today: date, answer: Answer) -> None:
        """Stores an exchange. The same answer id again replaces it, and adds no second turn."""
        shop, conversation, now = self._shop, checked(answer.conversation), datetime.now(UTC)
        earlier = self._records.get(shop, f"answer/{checked(answer.id)}")
        place = earlier["turn"] if earlier else f"turn/{conversation}/{new_id()}"
        parcel = pack(answer, self._objects, answer_prefix(shop, answer.id) + "answer.json")
        when = {"asked": now.isoformat(), "today": today.isoformat()}
        record = {"format": FORMAT, "question": question, **when, "turn": place, "answer": parcel}
        self._records.put(shop, f"answer/{answer.id}", record)
        turn = _turn(question, answer).model_dump(mode="json")
        self._records.put(shop, place, {"format": FORMAT, "answer": answer.id, "turn": turn})
        head = self._records.get(shop, f"conversation/{conversation}")
        title = head["title"] if head else question[:TITLE_LENGTH]
        head = {"id": conversation, "title": title, "updated": now.isoformat()}
        self._records.put(shop, f"conversation/{conversation}", head)

    def history(self, conversation: str) -> builtins.list[Turn]:
        """The last few turns that were about the shop, oldest first."""
        found = self._turns(conversation, last=2 * REMEMBERED_TURNS)
        turns = (Turn.model_validate(record["turn"]) for record in found)
        return [turn for turn in turns if turn.route][-REMEMBERED_TURNS:]

    def list(self) -> builtins.list[Conversation]:
        """The most recently used first."""
        heads = self._records.scan(self._shop, "conversation/")
        found = (Conversation.model_validate(head) for _, head in heads)
        return sorted(found, key=lambda conversation: conversation.updated, reverse=True)

    def messages(self, conversation: str) -> builtins.list[Message]:
        if not (turns := self._turns(conversation)):
            raise NotFound("There is no such conversation.")
        return [self.message(turn["answer"]) for turn in turns]

    def message(self, answer_id: str) -> Message:
        record = self._stored(answer_id)
        answer = unpack(Answer, record["answer"], self._objects)
        return Message(answer=answer, **{k: record[k] for k in ("question", "asked", "today")})

    def answer(self, answer_id: str) -> Answer:
        return self.message(answer_id).answer

    def question(self, answer_id: str) -> str:
        return str(self._stored(answer_id)["question"])

    def table(self, answer_id: str, index: int) -> Table:
        """The whole of a table, however much of it the answer shows."""
        tables = self.answer(answer_id).tables
        if not 0 <= index < len(tables):
            raise NotFound("That answer has no such table.")
        key = tables[index].artifact
        return Table.model_validate_json(self._objects.get(key)) if key else tables[index]

    def events(self, answer_id: str) -> builtins.list[events.Event]:
        return events.stored(self._records, self._shop, checked(answer_id))

    def delete(self, conversation: str) -> None:
        if not (turns := self._turns(conversation)):
            raise NotFound("There is no such conversation.")
        for turn in turns:
            self._objects.delete_all(answer_prefix(self._shop, turn["answer"]))
            self._records.delete_all(self._shop, f"event/{turn['answer']}/")
            for kind in ("feedback", "answer"):
                self._records.delete(self._shop, f"{kind}/{turn['answer']}")
        self._records.delete(self._shop, f"conversation/{conversation}")
        self._records.delete_all(self._shop, f"turn/{conversation}/")

    def _turns(self, conversation: str, last: int | None = None) -> builtins.list[Record]:
        found = self._records.scan(self._shop, f"turn/{checked(conversation)}/", last=last)
        return [record for _, record in found]

    def _stored(self, answer_id: str) -> Record:
        if not (record := self._records.get(self._shop, f"answer/{checked(answer_id)}")):
            raise NotFound("There is no such answer.")
        return record


def _turn(question: str, answer: Answer) -> Turn:
    shown = [
        {
            column.name: str(cell)
            for column, cell in zip(table.columns, row, strict=True)
            if column.kind in ("label", "time") and cell is not None
        }
        for table in answer.tables[:1]
        for row in table.rows[:SHOWN_ROWS]
    ]
    if answer.causes:
        shown = [{cause.dimension: cause.member} for cause in answer.causes]
    return Turn(
        question=question,
        route=answer.route,
        plans=answer.trace.plans,
        shown=shown,
        choices=answer.follow_ups if answer.status == "clarify" else [],
    )
