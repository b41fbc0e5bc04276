"""Thumbs up and down on answers, and the questions that are still owed a good one."""

from datetime import UTC, date, datetime

from insight_agents.conversations.store import Conversations
from insight_agents.domain.answer import Status
from insight_agents.domain.base import Model
from insight_agents.errors import InvalidInput
from insight_agents.feedback import examples
from insight_agents.wiring import Deps

FORMAT = 1
MAX_COMMENT = 2000


class Feedback(Model):
    format: int = FORMAT
    helpful: bool
    comment: str = ""
    given: datetime
    learned: bool = False
    """Whether the answer's plans are now an example for this shop."""


class Unanswered(Model):
    answer: str
    turns: list[str]
    """The conversation up to and including the question."""
    today: date
    status: Status
    """`answered` when the seller gave it a thumbs-down."""
    reason: str


def record(deps: Deps, shop: str, answer_id: str, helpful: bool, comment: str = "") -> Feedback:
    """A later verdict on the same answer replaces the earlier one."""
    if len(comment) > MAX_COMMENT:
        raise InvalidInput(f"A comment may be up to {MAX_COMMENT:,} characters long.")
    store = Conversations(deps, shop)
    message = store.message(answer_id)
    answer, plans = message.answer, message.answer.trace.planned
    learned = helpful and answer.status == "answered" and bool(plans) and not answer.ad_hoc
    if learned:
        example = examples.Example(
            answer=answer_id,
            question=message.question,
            plans=plans,
            today=message.today,
            week_start=deps.shops.catalogue(shop).settings.week_start,
            opening=store.messages(answer.conversation)[0].answer.id == answer_id,
        )
        examples.remember(deps, shop, example)
    elif not helpful:
        examples.forget(deps, shop, message.question)
    feedback = Feedback(helpful=helpful, comment=comment, given=datetime.now(UTC), learned=learned)
    deps.records.put(shop, f"feedback/{answer_id}", feedback.model_dump(mode="json"))
    return feedback


def unanswered(deps: Deps, shop: str) -> list[Unanswered]:
    """Declined, failed and thumbed-down questions, newest first.

    One that was asked again and answered is no longer listed.
    """
    verdicts = {
        key.removeprefix("feedback/"): Feedback.model_validate(stored)
        for key, stored in deps.records.scan(shop, "feedback/")
    }
    store = Conversations(deps, shop)
    latest: dict[tuple[str, ...], tuple[datetime, Unanswered | None]] = {}
    for conversation in store.list():
        turns: list[str] = []
        for message in store.messages(conversation.id):
            turns.append(message.question)
            answer, verdict = message.answer, verdicts.get(message.answer.id)
            is_owed = not verdict.helpful if verdict else answer.status != "answered"
            entry = Unanswered(
                answer=answer.id,
                turns=turns,
                today=message.today,
                status=answer.status,
                reason=(verdict.comment if verdict else "") or answer.text,
            )
            same = tuple(map(str.casefold, turns if examples.leans_back(turns[-1]) else turns[-1:]))
            if same not in latest or latest[same][0] < message.asked:
                latest[same] = message.asked, entry if is_owed else None
    newest = sorted(latest.values(), key=lambda pair: pair[0], reverse=True)
    return [entry for _, entry in newest if entry]
