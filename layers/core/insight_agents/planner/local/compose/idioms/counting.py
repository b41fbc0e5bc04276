"""Set phrases that say what is counted: "one-time buyers", "orders over 50, how many?"."""

from dataclasses import replace

from insight_agents.domain.plan import Condition, SubsetFilter
from insight_agents.planner.local.compose.draft import listing
from insight_agents.planner.local.compose.idioms.parts import (
    AMOUNTS,
    is_condition,
    said,
    tested,
)
from insight_agents.planner.local.compose.metrics import count_of
from insight_agents.planner.local.compose.subsets import KINDS
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import AND, EACH, GRAINS, RANKS, Span, Spans, drop
from insight_agents.planner.local.words import split

# The noun, and its test, that each of these meanings stands for.
_KINDS = {
    "one_time_customers": ("customers", "exactly", "orders"),
    "single_item_orders": ("orders", "exactly", "units"),
    "multi_item_orders": ("orders", "above", "units"),
}
_SIZES = [("big",), ("large",), ("small",), ("high",), ("low",)]


def read_counting(spans: Spans) -> None:
    for span in spans.each("metric", *_KINDS):
        _kind(span, spans)
    for span in spans.each("metric", *KINDS):
        _tested_kind(span, spans)
    for span in spans.each("ordinal"):
        _nth_order(span, spans)
    for span in spans:
        _one_order(span)
        _invoiced(span)
        _unmarked_count(span, spans)
        _kinds_of_customer(span)
    for span in spans.each("count"):
        _how_many_times(span, spans)
        _trailing_count(span, spans)
        _loose_count(span, spans)
    for span in spans.each("number"):
        _counted_kind(span, spans)
    for span in spans:
        _counted_when_tested(span)


def _kind(span: Span, spans: Spans) -> None:
    """ "One-time buyers" are customers with exactly one order."""
    noun, test, metric = _KINDS[span.meaning]
    if spans.has("versus"):
        raise beyond(f"that comparison: ask for {span.written} on their own")
    spans.swap(span, [said(span, "metric", noun, noun, *span.lead), *tested(span, test, 1, metric)])


def _tested_kind(kind: Span, spans: Spans) -> None:
    """ "New customers who spent over 50" are customers, of that kind, with a test."""
    test = kind.later(is_condition)
    is_about = test and (test.before.role == "verb" or test.led_by("with", "had", "have", "placed"))
    if is_about and not spans.find(lambda span: span.entity and span.start < kind.start):
        having = [Condition(metric=kind.meaning, op=">", value=0)]
        picked = kind.implies("member", "subset", *kind.lead)
        plan = listing("customer", kind.meaning, having=having)
        picked.filters = [SubsetFilter(dimension="customer", plan=plan)]
        spans.swap(kind, [picked, said(kind, "metric", "customers", "customers")])


def _kinds_of_customer(span: Span) -> None:
    """ "Customers who had bought before"; "AOV, new vs repeat customers"."""
    noun = span.earlier(lambda other: other.is_a("metric", "customers"))
    is_last = span.after.role not in ("period", "number", "member")
    if noun and span.text == "before" and span.before.is_a("verb", "sold") and is_last:
        noun.meaning, noun.senses = "returning_customers", {}
        drop(span.before, span)
    is_paired = span.is_a("metric", *KINDS) and span.after.role == "versus"
    if (
        is_paired
        and span.before.role == "metric"
        and span.before.meaning not in (*KINDS, "customers")
    ):
        span.lead = ("for",)


def _nth_order(nth: Span, spans: Spans) -> None:
    """Who "made a second purchase" has at least two orders."""
    is_order = nth.after.entity == "order" or nth.after.text == "time"
    is_buyer = nth.earlier(lambda span: span.entity == "customer")
    if is_order and is_buyer and int(nth.meaning) > 1 and nth.lead[-1:] == ("a",):
        drop(nth.after)
        spans.swap(nth, tested(nth, "at_least", int(nth.meaning), "orders"))


def _one_order(verb: Span) -> None:
    """After "one" or a number, "order" is a noun."""
    first = verb.before if verb.follows("member") else verb
    is_sized = first.lead[-1:] in (("one",), ("an",), ("each",)) or first.follows("number")
    if is_sized and verb.role == "verb" and verb.text in ("order", "orders", "purchase", "invoice"):
        verb.becomes("dimension", "order")


def _invoiced(span: Span) -> None:
    """A "total of invoices" is money, and so is "the value of orders with a loss"."""
    if span.text == "invoices" and span.lead[-2:] == ("total", "of"):
        span.meaning = "sales"
    elif span.entity == "order" and span.before.role == "money" and span.later(is_condition):
        span.becomes("dimension", "order")


def _unmarked_count(noun: Span, spans: Spans) -> None:
    """ "Count the orders over 50", where the first word was taken for filler."""
    is_first = noun is spans.find(lambda span: span.entity and span.is_plural)
    is_asked = "count" in spans.all[0].lead or spans.tail[-1:] == ("count",)
    if is_first and is_asked and not spans.has("count", *RANKS) and not noun.led_by(*EACH):
        spans.insert(said(noun, "count", "count", "count"), noun)
        noun.lead = ()


def _how_many_times(count: Span, spans: Spans) -> None:
    """ "How many times did daily sales top 500" counts days."""
    is_times = spans.next_word(count) == "times" or count.text == "how often"
    unit = count.later(lambda span: span.is_a("dimension", *GRAINS))
    if is_times and unit and spans.has("test") and not unit.led_by(*EACH):
        count.after.lead = ("with",)
        drop(unit)
        count.words = split("how many")
        spans.insert(said(count, "dimension", unit.meaning, f"{unit.meaning}s"), count.after)


def _trailing_count(count: Span, spans: Spans) -> None:
    """ "Orders over 50, how many?" counts the orders."""
    noun = spans.find(lambda span: span.entity and span.is_plural and span.start < count.start)
    is_bare = count.after.role not in ("metric", "dimension", "member", "verb", "count")
    is_bare |= count.text == "count" and count.after.led_by(*EACH)
    is_bare |= count.after.role == "verb" and bool(count.later(is_condition))
    is_bare &= count.meaning == "count" and not count.led_by("and", "with", "by")
    if noun and is_bare and count.lead and not spans.has(*RANKS) and not noun.led_by(*EACH):
        drop(count)
        spans.insert(replace(count, used=False, start=noun.start, lead=noun.lead), noun)
        noun.lead = ()


def _loose_count(count: Span, spans: Spans) -> None:
    if count.after.role == "statistic" and count.after.led_by(*AND):
        raise not_understood(count)  # a count of what?
    if count.after.entity and count.after.lead in _SIZES and spans.has("test"):
        count.after.lead = ()  # "big orders, over 500": the test says how big


def _counted_kind(number: Span, spans: Spans) -> None:
    """ "3 discounted orders" are 3 orders that were discounted."""
    kind = number.after.after if number.after.role == "test" else number.after
    noun, value = kind.after, number.number
    is_kind = kind.meaning in ("loss", "discounted", "full_price") or kind.text == "profitable"
    is_count = value and not (value.percent or value.money) and not number.follows(*RANKS)
    if is_kind and is_count and noun.entity and not (kind.lead or noun.lead):
        if noun.text.startswith("item"):
            noun.becomes("dimension", "line")
            noun.words, noun.senses = split("lines"), {"dimension": "line"}
        spans.swap(noun, [replace(noun), replace(kind, lead=("that",), start=noun.end)])
        drop(kind)


def _counted_when_tested(word: Span) -> None:
    """ "What share of orders are over 50" and "the most products with a loss" count them."""
    noun = word.after
    while noun.role in ("member", "period") or (noun.meaning == "loss" and not noun.after.lead):
        noun = noun.after
    is_share = (
        word.role == "share" and word.after.lead[:1] == ("of",) and not word.follows("metric")
    )
    is_most = word.role in RANKS and word.text in AMOUNTS and bool(word.earlier(lambda s: s.entity))
    is_tested = noun.entity and noun.is_plural and word.later(is_condition)
    is_most = is_most and (noun.after.led_by("with", "that", "who") or noun is not word.after)
    if is_tested and (is_share or is_most):
        noun.counted = str(noun.entity)
        noun.becomes("metric", count_of(noun.counted))
