"""Set phrases that make a test: "a single order", "beat the average", "never over 100"."""

from insight_agents.planner.local.compose.idioms.parts import is_condition, said, tested
from insight_agents.planner.local.compose.tests import DENIED
from insight_agents.planner.local.context import not_understood
from insight_agents.planner.local.spans import RANKS, Span, Spans, drop
from insight_agents.planner.local.words import Number

_STRICT = {"at_least": "above", "at_most": "below"}


def read_limits(spans: Spans) -> None:
    for span in spans:
        _settle_test(span)
    for span in spans.each("test", *_STRICT):
        _next_test(span)
    for span in spans.each("metric", "loss"):
        _losses(span, spans)
    for span in spans.each("number"):
        _in_one(span)
    for span in spans:
        _single(span, spans)
        _own_average(span)
        _largest_order(span)
    for span in spans.each("not"):
        _denied_test(span)
        _zero(span)


def _settle_test(word: Span) -> None:
    """Only periods are compared by "above", and "top" is a test only as a verb."""
    if word.role == "versus" and word.text in ("above", "below") and word.after.role != "period":
        word.becomes("test", word.text)
    elif word.role == "test" and word.text == "top" and not _is_verb(word):
        raise not_understood(word)
    elif word.text == "never" and word.after.is_a("verb", "again") and word.led_by("and"):
        is_once = word.earlier(lambda span: span.number and span.number.value == 1)
        drop(*[word.after, word] * bool(is_once))  # "once, and never came back"


def _is_verb(word: Span) -> bool:
    return word.led_by("we", "i", "to") or (word.follows("metric") and not word.before.entity)


def _next_test(word: Span) -> None:
    """Right before a number, "and under" starts a test and does not end one."""
    link, *rest = word.words
    if link.text in ("and", "or") and rest and word.after.number and not word.after.lead:
        word.meaning, word.words = _STRICT[word.meaning], rest
        word.lead = (*word.lead, link.text)


def _losses(loss: Span, spans: Spans) -> None:
    """ "Total losses" add up the lines that lost money. "Profitable and unprofitable" are sides."""
    if loss.before.text == "profitable" and loss.lead == ("and",):
        spans.insert(loss.implies("versus", "versus"), loss)
    is_summed = loss.text in ("losses", "negative profits") and loss.led_by("total", "sum")
    if is_summed and not loss.later(is_condition) and not loss.earlier(lambda span: span.entity):
        lines = said(loss, "dimension", "line", "lines", "on")
        spans.swap(
            loss, [loss.implies("metric", "profit"), lines, *tested(loss, "below", 0, "profit")]
        )


def _in_one(number: Span) -> None:
    """ "In a single order" and "on one day" count nothing."""
    is_one = number.text in ("a single", "single", "one") and number.lead[-1:] != ("of",)
    if is_one and number.led_by("in", "on", "by") and number.after.entity and not number.after.lead:
        number.after.lead = (*number.lead, "a")
        drop(number)


def _single(noun: Span, spans: Spans) -> None:
    """ "Customers with a single order" have exactly one."""
    is_had = noun.lead[-1:] == ("single",) and not noun.led_by("in", "on", "by", "for", "per")
    is_owned = noun.earlier(lambda span: span.entity) and not spans.has(*RANKS)
    if noun.role in ("metric", "dimension") and is_had and is_owned and noun.after.role != "test":
        for part in tested(noun, "exactly", 1, "")[:2]:
            spans.insert(part, noun)
        noun.lead = ()


def _own_average(word: Span) -> None:
    """ "Months that beat the monthly average" are the months above average."""
    is_beaten = word.role == "versus" and word.text.startswith("beat")
    kind = word.after if word.after.role == "dimension" else None
    if (is_beaten or word.role == "test") and (kind or word).after.is_a("statistic", "avg"):
        if is_beaten:
            word.becomes("test", "above")
        if kind and word.earlier(lambda span: span.entity == kind.entity):
            drop(kind)


def _largest_order(word: Span) -> None:
    """One "whose largest order is over 100" has an order over 100."""
    order = word.after
    if word.role in RANKS and word.led_by("whose") and order.after.role == "test":
        is_reached = (word.role == "high") == (order.after.meaning in ("above", "at_least"))
        if order.entity == "order" and is_reached:
            order.becomes("dimension", "order")
            order.lead = ("with", "an")
            drop(word)


def _denied_test(denial: Span) -> None:
    """ "Never spent over 100" denies the test, and not the spending."""
    span = denial.after
    while span.is_a("verb", "sold", "money", "shipped", "delivered") or (
        span.entity and not span.is_plural
    ):
        span = span.after
    is_state = span.is_a("verb", "discounted", "full_price", "loss") or span.meaning == "loss"
    is_state |= span.is_a("metric", "profit") and span.led_by("a", "any")
    is_state |= span.role == "metric" and ("disc" in span.meaning or span.after.role == "test")
    is_test = span.role == "test" or (span.number and span.after.role == "test")
    is_clause = denial.text == "never" or denial.text.endswith(("nt", " not"))
    is_clause |= denial.text == "not" and denial.after.role == "verb" and span is not denial.after
    if is_clause and (is_state or is_test) and denial.earlier(lambda other: other.entity):
        denial.role = DENIED


def _zero(span: Span) -> None:
    if span.text == "zero" and span.before.role == "metric" and span.led_by("of", "is", "was"):
        span.role, span.number = "number", Number(0)
