"""Plans that a seller confirmed: examples for the LLM, and answers to the same question again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from hashlib import blake2b

from insight_agents.augmenter import periods
from insight_agents.domain.base import Model
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Filter, Period, Plan
from insight_agents.domain.question import Planning, Question
from insight_agents.errors import InvalidInput
from insight_agents.wiring import Deps

FORMAT = 1
KEPT = 200
PREFIX = "example/"

_COURTESY = re.compile(r"^(?:(?:please|hi|hey|can you|could you|show me|tell me) )+| please$")
_LEANS_BACK = re.compile(
    r"^(?:and|but|now|just|by|for|in|without|excluding|(?:what|how) about)\b"
    r"|\b(?:only|instead|also|too|same|again|it|its|that|those|these|them|they|their|there|ones?)\b"
)
_BY_ANCHOR = re.compile(r"(?:the )?(?:previous period|same period last year|yoy)")


class Example(Model):
    format: int = FORMAT
    answer: str
    question: str
    plans: list[Plan]
    today: date
    week_start: int = 0
    opening: bool = True
    """It began its conversation, so its plans owe nothing to an earlier turn."""


def remember(deps: Deps, shop: str, example: Example) -> None:
    deps.records.put(shop, _key(example.question), example.model_dump(mode="json"))
    for old in _stored(deps, shop)[KEPT:]:
        deps.records.delete(shop, _key(old.question))


def forget(deps: Deps, shop: str, text: str) -> None:
    """Removes every example that this question would be answered from."""
    for example in _stored(deps, shop):
        if _period_in(_plain(text), example) is not None:
            deps.records.delete(shop, _key(example.question))


def similar(question: Question, deps: Deps, most: int = 3) -> list[Example]:
    """The examples that share most words with a question, for the LLM to learn from."""
    words = set(_plain(question.text).split())

    def likeness(example: Example) -> float:
        others = set(_plain(example.question).split())
        return len(words & others) / (len(words | others) or 1)

    usable = (
        example
        for example in _stored(deps, question.shop)
        if likeness(example) >= 0.25 and (example.opening or not leans_back(example.question))
    )
    return sorted(usable, key=likeness, reverse=True)[:most]


def recall(question: Question, catalogue: Catalogue, deps: Deps) -> Planning | None:
    """Confirmed plans for the very same words, or the same words with another period.

    Nothing looser is safe without a model: one word turns "best" into "worst".
    """
    if question.history and leans_back(question.text):
        return None
    for example in _stored(deps, question.shop):
        words = _period_in(_plain(question.text), example)
        if words is None or not example.opening:
            continue
        from insight_agents.executor.validate import problems

        with suppress(_Stale, InvalidInput):
            plans = [_Afresh(example, question, words).plan(plan) for plan in example.plans]
            if not any(problems(plan, catalogue) for plan in plans):
                return Planning(outcome="planned", plans=plans)
    return None


def _stored(deps: Deps, shop: str) -> list[Example]:
    """Newest first."""
    found = (Example.model_validate(record) for _, record in deps.records.scan(shop, PREFIX))
    return sorted(found, key=lambda example: example.answer, reverse=True)


def _key(text: str) -> str:
    return PREFIX + blake2b(_plain(text).encode(), digest_size=12).hexdigest()


def _plain(text: str) -> str:
    """Without case, courtesies or sentence punctuation. Signs such as <, % and - all stay."""
    words = re.sub(r"[?!.,](?=\s|$)", " ", text.casefold().replace("’", "'")).split()
    return _COURTESY.sub("", " ".join(words))


def leans_back(text: str) -> bool:
    """Whether a question may take part of its meaning from the turn before."""
    return bool(_LEANS_BACK.search(_plain(text)))


def _period_in(text: str, example: Example) -> str | None:
    """The period that `text` has in place of the example's: "" for none, None if more differs."""
    known = _plain(example.question)
    if text == known:
        return ""
    phrases = {_plain(period.words) for plan in example.plans for period in periods_of(plan)}
    # With two periods, such as a comparison's, changing one may change what the other means.
    own = {phrase for phrase in phrases if not _BY_ANCHOR.fullmatch(phrase)}
    if len(own) != 1 or not (phrase := own.pop()) or f" {known} ".count(f" {phrase} ") != 1:
        return None
    before, after = f" {known} ".split(f" {phrase} ")
    match = re.fullmatch(f"{re.escape(before)} (.+) {re.escape(after)}", f" {text} ")
    with suppress(InvalidInput):
        if match and periods.resolve(match[1], example.today):
            return match[1]
    return None


def periods_of(plan: Plan) -> Iterator[Period]:
    whole = plan.share_of
    yield from filter(None, (plan.period, plan.compare, whole and whole.period))
    for rule in [*plan.filters, *(whole.filters if whole else [])]:
        if rule.kind == "subset":
            yield from periods_of(rule.plan)


class _Stale(Exception):
    """A period that cannot be worked out again from the question's own words."""


class _Afresh:
    """Moves a confirmed plan to today."""

    def __init__(self, example: Example, question: Question, words: str) -> None:
        self._example, self._question, self._words = example, question, words

    def plan(self, plan: Plan) -> Plan:
        future = plan.analysis in ("forecast", "pace")
        period = self._period(plan.period, future=future)
        compare = plan.compare and self._baseline(plan, period)
        if whole := plan.share_of:
            scope = {"period": self._period(whole.period), "filters": self._filters(whole.filters)}
            whole = whole.model_copy(update=scope)
        fields = {"period": period, "compare": compare, "share_of": whole}
        return plan.model_copy(update={**fields, "filters": self._filters(plan.filters)})

    def _filters(self, filters: list[Filter]) -> list[Filter]:
        return [
            rule.model_copy(update={"plan": self.plan(rule.plan)})
            if rule.kind == "subset"
            else rule
            for rule in filters
        ]

    def _is_quoted(self, period: Period) -> bool:
        """Else the words are a model's paraphrase, which may hold for that day only."""
        return bool(period.words) and f" {_plain(period.words)} " in self._asked

    @property
    def _asked(self) -> str:
        return f" {_plain(self._example.question)} "

    def _period(self, period: Period | None, *, future: bool = False) -> Period | None:
        if period is None:
            return None
        if not self._is_quoted(period):
            raise _Stale
        then = periods.resolve(
            period.words, self._example.today, self._example.week_start, future=future
        )
        today, week_start = self._question.today, self._question.week_start
        now = periods.resolve(self._words or period.words, today, week_start, future=future)
        # Words that alone do not give the confirmed dates leaned on the rest of the question.
        if not (then and now and then.start == period.start):
            raise _Stale
        return now

    def _baseline(self, plan: Plan, period: Period | None) -> Period:
        baseline = plan.compare
        if not (baseline and plan.period and period):
            raise _Stale
        if not (self._is_quoted(baseline) or _BY_ANCHOR.fullmatch(_plain(baseline.words))):
            raise _Stale
        then, now = (
            periods.resolve_pair(words, baseline.words, asked.today, asked.week_start)
            for words, asked in ((plan.period.words, self._example), (period.words, self._question))
        )
        if not (then and now and then[1].start == baseline.start and now[0].start == period.start):
            raise _Stale
        return now[1]
