"""Finds the tests in a question: "over 100", "3 or more", "lost money", "no discount"."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from insight_agents.domain.plan import Operator
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import (
    LAG,
    discount_column,
    is_per_line,
    metric_of,
)
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import AND, RANKS, Span, Spans, drop, use
from insight_agents.planner.local.words import Number

Bound = tuple[Operator, Number | Literal["average"]]

_OPERATORS: dict[str, Operator] = {
    "above": ">",
    "at_least": ">=",
    "below": "<",
    "at_most": "<=",
    "exactly": "=",
}
MIRROR: dict[Operator, Operator] = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_ON_THEIR_OWN: dict[str, Bound] = {
    "negative": ("<", Number(0)),
    "positive": (">", Number(0)),
    "several": (">", Number(1)),
}
DENIED = "denied"
"""The role of a "never" or "didn't" that applies to a test."""
TRAILING = ("or", "and", "+", "plus")
"""The first words of tests that come after their number."""
TIMES = ("times", "time")
_NONE = ("no", "zero", "without", "0")
_JOINS = (*AND, "but", "despite", "yet", "with", "or")
_HAVING = ("with", "at", "had", "have", "placed", "is", "was", "used", "got", "of")


@dataclass
class Test:
    spans: list[Span]
    bounds: list[Bound]
    meaning: str | None = None
    """What is tested, when the test's own words say so."""
    is_side: bool = False
    """It is compared with another test."""
    rival: str | None = None
    """What the side before it tested."""

    @property
    def numbers(self) -> list[Number]:
        return [bound for _, bound in self.bounds if bound != "average"]

    @property
    def is_percent(self) -> bool:
        return any(number.percent for number in self.numbers)


def find_tests(draft: Draft) -> list[Test]:
    found = []
    for finder in (_states(draft), _worded(draft.spans), _bare(draft.spans)):
        for test in finder:
            use(*test.spans)
            found.append(test)
    return sorted(found, key=lambda test: test.spans[0].start)


def value_of(number: Number, is_rate: bool, span: Span) -> float:
    """Rates are fractions, whether they were written as 30%, 30 or 0.3."""
    if number.percent and not is_rate:
        raise not_understood(span)
    is_points = number.percent or (is_rate and abs(number.value) > 1)
    return number.value / 100 if is_points else number.value


def is_subject(span: Span) -> bool:
    """Whether this span, coming right after a number, says what the number measures."""
    is_measure = span.role == "metric" or span.is_a("verb", "discounted")
    is_close = span.led_only_by("in", "of", "worth", "total", "a", "an", "the", "different", "on")
    return is_measure and is_close and not span.used


def _worded(spans: Spans) -> Iterator[Test]:
    for word in spans.each("test"):
        after = word.after
        before = word.before if word.before.number else word.before.before
        is_trailing = word.words[0].text in TRAILING and not word.before.used
        if word.meaning in _ON_THEIR_OWN:
            yield Test([word], [_ON_THEIR_OWN[word.meaning]])
        elif word.meaning == "between":
            if after.number and after.after.number:
                yield Test([word, after, after.after], _between(after, after.after))
        elif after.number and after.number.percent and _is_within_each(word):
            raise beyond("a test on a share within each group: ask for the share of each")
        elif _is_target(after, spans):
            use(word)
        elif after.number and not after.used and not is_trailing:
            yield _limit(word, after, after.number)
        elif after.is_a("statistic", "avg") and not is_trailing:
            yield _against_average(word, after)
        elif after.role == "metric" and after.text.startswith("average "):
            if word.follows("verb"):  # "spent more than the average order"
                raise not_understood(word)
            after.lead = ()
            yield Test([word], [(_OPERATORS[word.meaning], "average")])
        elif before.number and not before.used:
            yield Test([before, word], [(_OPERATORS[word.meaning], before.number)])
        elif word.words[0].text in ("only", "just", "exactly"):
            use(word)


def _limit(word: Span, span: Span, number: Number) -> Test:
    average = span.after
    is_times = span.text == "twice" or average.lead[:1] in (("times",), ("x",), ("of",), ("the",))
    if average.is_a("statistic") and is_times:
        raise beyond("a multiple of the average")
    if span.meaning != "clock":
        return Test([word, span], [(_OPERATORS[word.meaning], number)])
    if word.meaning == "above":
        return Test([word, span], [(">=", number)])
    return Test([word, span], [(_OPERATORS[word.meaning], Number(number.value or 24))])


def _against_average(word: Span, average: Span) -> Test:
    """ "More than the average customer" is about customers, and does not count them."""
    noun = average.after
    if word.follows("number"):
        raise beyond("a distance from the average")
    if noun.entity and not noun.lead and not noun.is_plural:
        if not word.earlier(lambda span: span.entity == noun.entity):
            raise not_understood(noun)
        drop(noun)
    return Test([word, average], [(_OPERATORS[word.meaning], "average")])


def _is_within_each(word: Span) -> bool:
    """ "States where over half of the orders lose money"."""
    whole = word.after.after
    is_qualified = whole.entity and (
        whole.after.role == "verb" or whole.later(lambda s: s.role == "test")
    )
    return whole.led_by("of") and bool(word.led_by("where", "whose") or is_qualified)


def _is_target(span: Span, spans: Spans) -> bool:
    """In "how many products reach 80% of sales", the rows reach it together."""
    is_most = span.number and span.number.percent and span.number.value >= 50
    return bool(is_most and span.after.led_by("of") and spans.find(lambda other: other.entity))


def _bare(spans: Spans) -> Iterator[Test]:
    """Numbers that test without a word for it: "10 to 20 units", "ordered twice", "at 5pm"."""
    for span in spans.each("number"):
        after, before = span.after, span.before
        is_times = span.text in ("once", "twice") or spans.next_word(span) in TIMES
        is_had = span.led_by(*_HAVING) and is_subject(after) and not after.led_by("of")
        is_had |= (
            before.role == "metric"
            and span.led_only_by("of", "is", "was", "=", "a")
            and not (before.entity or spans.has(*RANKS, "sort"))
        )
        is_had |= before.is_a("verb", "discounted") and span.led_only_by("of", "by", "at")
        is_had |= after.is_a("metric", "rating") or after.is_a("verb", "discounted")
        is_had |= after.meaning == LAG and not after.lead
        is_pair = span.number and after.number and after.number.value == span.number.value + 1
        is_range = after.led_by("to", "-") or (is_pair and after.lead == ("or",))
        if after.number and is_range and not spans.has("sort"):
            yield Test([span, after], _between(span, after))
        elif (
            span.number
            and before.role not in RANKS
            and (span.meaning == "clock" or is_times or is_had)
        ):
            yield Test([span], [("=", span.number)])


def _between(low: Span, high: Span) -> list[Bound]:
    assert low.number and high.number
    first, is_clock = low.number, high.meaning == "clock"
    if high.number.percent:
        first = Number(first.value, percent=True)
    if is_clock and low.meaning != "clock" and first.value + 12 < high.number.value:
        first = Number(first.value + 12)  # "between 2 and 5pm"
    last = Number(high.number.value or 24) if is_clock else high.number
    if last.value < first.value:
        raise not_understood(low, high)
    return [(">=", first), ("<" if is_clock else "<=", last)]


def _states(draft: Draft) -> Iterator[Test]:
    """Tests against zero, which need no number."""
    spans = draft.spans
    if (empty := spans.first("metric", "no_stock")) and not spans.find(lambda span: span.entity):
        spans.insert(empty.implies("dimension", "product", "which"))
    for span in spans.of("edit", "whole"):  # "everything with under 10 days of cover"
        if span.text == "everything" and spans.has("test") and not draft.base:
            span.becomes("dimension", "product")
    has_rows = bool(spans.find(lambda span: span.entity)) or draft.inherits_rows
    for span in spans:
        if _is_lacking(span, has_rows, draft):
            if is_per_line(span.meaning, draft.catalogue) and not _is_discount(span, draft):
                raise beyond(f"the lines with no {span.written}")  # a blank is not zero
            yield Test([span.before, span], [("=", Number(0))], span.meaning)
        elif state := _state(span, has_rows, draft):
            yield Test([span], [(state[1], Number(0))], state[0])


def _is_lacking(span: Span, has_rows: bool, draft: Draft) -> bool:
    """ "No refunds", "without a discount". In a follow-up, "without profit" drops a column."""
    if span.role != "metric" or span.before.text not in _NONE:
        return False
    is_shown = draft.base and metric_of(span, draft.catalogue) in draft.base.metrics
    is_testable = has_rows or _is_discount(span, draft)
    return (
        span.before.role == "not" and span.led_only_by("a", "any") and is_testable and not is_shown
    )


def _state(span: Span, has_rows: bool, draft: Draft) -> tuple[str, Operator] | None:
    spans = draft.spans
    is_ranked, is_ranked_by = spans.has(*RANKS), span.follows(*RANKS)
    is_sized = span.before.role in ("number", "test") and not span.led_by(*_JOINS)
    is_sized |= span.after.role in ("test", "number") and not span.after.led_by(*_JOINS)
    if is_sized or (span.role == "metric" and span.before.role == "sort"):
        return None
    if span.is_a("metric", "no_stock"):
        return "stock", "<="
    if span.is_a("verb", "discounted", "full_price") and not is_ranked_by:
        return "discounts", ">" if span.meaning == "discounted" else "="
    noun = span.after if span.after.entity and not span.after.lead else span.before
    is_measure = noun.role == "metric" and noun.entity and noun.earlier(lambda s: s.entity)
    if is_ranked and not is_measure:  # "the region with the most loss-making orders"
        return None
    is_counted = span.earlier(lambda other: other.counted) or span.after.counted
    if _is_discount(span, draft) and span.led_by(*_HAVING) and not span.statistic:
        is_state = span.led_by("a", "any") or is_counted or span.before.role in ("versus", DENIED)
        return ("discounts", ">") if is_state else None
    if span.is_a("verb", "refunds", "returned"):
        return ("refunds", ">") if is_counted or (spans.has("share") and has_rows) else None
    if has_rows and _is_losing(span):
        return "profit", "<"
    if has_rows and span.role == "metric" and span.led_by("with", "had") and _is_opposed(span):
        return span.meaning, ">"
    is_gain = span.text == "profitable" and not spans.says("how")
    is_gain |= span.meaning == "profit" and span.before.role == "verb" and span.led_by("a", "any")
    return ("profit", ">") if is_gain and has_rows else None


def _is_opposed(span: Span) -> bool:
    """ "With clicks but no sales"."""
    return any(other.text in _NONE for other in (span.after, span.after.after)) and (
        span.after.led_by("but") or span.after.text == "but"
    )


def _is_losing(span: Span) -> bool:
    """Not so in "lost sales", nor for the figure that "the loss on discounted lines" asks for."""
    if span.is_a("verb", "loss"):
        other = span.later(lambda s: s.role == "metric" and not s.entity)
        return "money" in span.text or not other
    if span.led_by("to", "into") and span.before.is_a("metric", "profit"):
        raise beyond("a turn from profit to loss: ask for each period")
    noun = span.later(lambda s: s.entity)
    is_asked = noun and span.after.led_by("on", "from") and not span.earlier(lambda s: s.entity)
    if span.led_by("total") and span.led_by("and"):
        return False
    is_picked = span.later(lambda s: s.role == "test" or s.meaning in ("loss", "discounted"))
    return span.is_a("metric", "loss") and not (is_asked and is_picked)


def _is_discount(span: Span, draft: Draft) -> bool:
    own = discount_column(draft.catalogue) or "discounts"
    return span.is_a("metric", "discounts", "discount_rate", own)
