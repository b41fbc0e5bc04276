from datetime import date

import pytest

from insight_agents.conversations import events
from insight_agents.conversations.store import REMEMBERED_TURNS, Conversations
from insight_agents.domain.answer import Answer
from insight_agents.errors import InvalidInput, NotFound

TODAY = date(2025, 4, 10)


def say(store, number, conversation="c", route="presenter", text="answer"):
    answer = Answer(
        id=f"a{number}", conversation=conversation, status="answered", route=route, text=text
    )
    store.add(f"question {number}", TODAY, answer)


@pytest.fixture
def store(deps):
    return Conversations(deps, "shop")


def test_every_message_is_kept_and_the_last_few_are_the_context(store):
    for number in range(20):
        say(store, number)
    say(store, 20, route=None)  # turned away at the gate

    assert [m.question for m in store.messages("c")] == [f"question {n}" for n in range(21)]
    assert [turn.question for turn in store.history("c")] == [
        f"question {n}" for n in range(20 - REMEMBERED_TURNS, 20)
    ]
    assert [c.title for c in store.list()] == ["question 0"]
    assert store.message("a3").today == TODAY


def test_a_retried_answer_adds_no_second_turn(store):
    say(store, 1)
    say(store, 1, text="again")

    assert [m.answer.text for m in store.messages("c")] == ["again"]


def test_deleting_a_conversation_leaves_nothing_of_it(store, deps):
    say(store, 1, text="x" * 500_000)
    events.emit(deps.records, "shop", "a1", events.Event(id="e", step="ood", message="Reading"))
    deps.records.put("shop", "feedback/a1", {"comment": "wrong month"})

    store.delete("c")

    assert deps.records.scan("shop") == []
    assert deps.objects.keys("shops/") == []


def test_another_shop_cannot_open_it(store, deps):
    say(store, 1)
    other = Conversations(deps, "other")

    assert other.history("c") == []
    with pytest.raises(NotFound):
        other.answer("a1")
    with pytest.raises(InvalidInput):
        other.answer("../shop/a1")


def test_a_retried_step_reports_once(store, deps):
    heard = []
    token = events.listener.set(heard.append)
    for _ in range(2):
        events.emit(deps.records, "shop", "a1", events.Event(id="e", step="ood", message="Hi"))
    events.listener.reset(token)

    assert [e.id for e in heard] == [e.id for e in store.events("a1")] == ["e"]
