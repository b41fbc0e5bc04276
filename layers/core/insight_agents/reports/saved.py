"""Questions that a shop wants answered afresh in every report."""

from datetime import UTC, datetime
from hashlib import blake2b

from insight_agents.domain.base import Model
from insight_agents.errors import InvalidInput, NotFound
from insight_agents.wiring import Deps

MAX_SAVED = 20
MAX_LENGTH = 1000
_PREFIX = "saved/"


class SavedQuestion(Model):
    format: int = 1
    id: str
    text: str
    created: datetime


class SavedQuestions:
    def __init__(self, deps: Deps, shop: str) -> None:
        self._records, self._shop = deps.records, shop

    def list(self) -> list[SavedQuestion]:
        """In the order that they were saved."""
        found = self._records.scan(self._shop, _PREFIX)
        saved = [SavedQuestion.model_validate(record) for _, record in found]
        return sorted(saved, key=lambda question: question.created)

    def add(self, text: str) -> SavedQuestion:
        """Saving the same words again changes nothing."""
        text = " ".join(text.split())
        if not 0 < len(text) <= MAX_LENGTH:
            raise InvalidInput(f"A saved question needs 1 to {MAX_LENGTH:,} characters.")
        name = blake2b(text.casefold().encode(errors="replace"), digest_size=6).hexdigest()
        saved = {question.id: question for question in self.list()}
        if name in saved:
            return saved[name]
        if len(saved) >= MAX_SAVED:
            raise InvalidInput(f"A report holds {MAX_SAVED} saved questions. Remove one first.")
        question = SavedQuestion(id=name, text=text, created=datetime.now(UTC))
        self._records.put(self._shop, _PREFIX + name, question.model_dump(mode="json"))
        return question

    def remove(self, question_id: str) -> None:
        if self._records.get(self._shop, _PREFIX + question_id) is None:
            raise NotFound("There is no such saved question.")
        self._records.delete(self._shop, _PREFIX + question_id)
