"""Rewrites set phrases about counts and tests into the plain form that the later steps read."""

from dataclasses import replace

from insight_agents.domain.plan import Condition, SubsetFilter
from insight_agents.planner.local.compose.draft import listing
from insight_agents.planner.local.compose.metrics import count_of
from insight_agents.planner.local.compose.subsets import KINDS
from insight_agents.planner.local.compose.tests import DENIED
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import AND, EACH, GRAINS, RANKS, Span, Spans, drop
from insight_agents.planner.local.words import Number, split

# The noun, and its test, that each of these meanings stands for.
_KINDS = {
    "one_time_customers": ("customers", "exactly", "orders"),
    "single_item_orders": ("orders", "exactly", "units"),
    "multi_item_orders": ("orders", "above", "units"),
}
_STRICT = {"at_least": "above", "at_most": "below"}
_SIZES = [("big",), ("large",), ("small",), ("high",), ("low",)]
_AMOUNTS = ("most", "the most", "fewest", "least", "max", "maximum", "min", "minimum")
_ORDERS = (" order", " basket", " invoice", " cart")
_ONE = ("a", "an", "one", "single", "any")


def read_idioms(spans: Spans) -> None:
    for span in spans.each("metric", *_KINDS):
        _kind(span, spans)
    for span in spans:
        _settle_test(span, spans)
    for span in spans.each("test", *_STRICT):
        _next_test(span)
    for span in spans.each("verb"):
        _one_order(span)
    for span in spans.each("statistic"):
        _averaged_over(span, spans)
    _unmarked_count(spans)
    for span in spans.each("metric", *KINDS):
        _tested_kind(span, spans)
    for span in spans.each("metric", "loss"):
        _losses(span, spans)
    for span in spans.each("count"):
        _how_many_times(span, spans)
        _trailing_count(span, spans)
        if span.after.role == "statistic" and span.after.led_by(*AND):
            raise not_understood(span)  # a count of what?
        if span.after.entity and span.after.lead in _SIZES and spans.has("test"):
            span.after.lead = ()  # "big orders, over 500": the test says how big
    for span in spans.each("ordinal"):
        _nth_order(span, spans)
    for span in spans.each("number"):
        _in_one(span)
        _counted_kind(span, spans)
    for span in spans:
        _single(span, spans)
        _most_in_one(span)
        _own_average(span)
        _largest_order(span)
        _beside_average(span, spans)
        _counted_when_tested(span)
        _kinds_of_customer(span)
    for span in spans.each("not"):
        _denied_test(span)
        if span.text == "zero" and span.before.role == "metric" and span.led_by("of", "is", "was"):
            span.role, span.number = "number", Number(0)
    for span in spans.each("metric", "order_value", "aov"):
        _order_in_units(span, spans)


def _said(span: Span, role: str, meaning: str, text: str, *lead: str) -> Span:
    made = replace(span.implies(role, meaning, *lead), words=split(text))
    made.senses = {"dimension": meaning.removesuffix("s")} if role == "metric" else {}
    return made


def _test(span: Span, meaning: str, value: float, metric: str) -> list[Span]:
    number = replace(span.implies("number", ""), number=Number(value))
    return [span.implies("test", meaning, "with"), number, span.implies("metric", metric)]


def _settle_test(word: Span, spans: Spans) -> None:
    """Only periods are compared by "above", and "top" is a test only as a verb."""
    if word.role == "versus" and word.text in ("above", "below") and word.after.role != "period":
        word.becomes("test", word.text)
    elif word.role == "test" and word.text == "top" and not spans.says("did", "do", "to", "that"):
        raise not_understood(word)
    elif word.text == "never" and word.after.is_a("verb", "again") and word.led_by("and"):
        is_once = word.earlier(lambda span: span.number and span.number.value == 1)
        drop(*[word.after, word] * bool(is_once))  # "once, and never came back"


def _next_test(word: Span) -> None:
    """Right before a number, "and under" starts a test and does not end one."""
    link, *rest = word.words
    if link.text in ("and", "or") and rest and word.after.number and not word.after.lead:
        word.meaning, word.words = _STRICT[word.meaning], rest
        word.lead = (*word.lead, link.text)


def _order_in_units(order: Span, spans: Spans) -> None:
    """ "Order size in units", "how many items are in an average order"."""
    if order.meaning == "order_value" and order.before.role == "share" and order.led_by("of"):
        order.meaning = "sales"
    elif order.after.is_a("metric", "units") and order.after.lead[-1:] == ("in",):
        order.meaning = "basket_size"
        drop(order.after)
    elif order.text.endswith(_ORDERS) and _is_about_contents(order):
        unit = _said(order, "dimension", "order", "order")
        spans.swap(order, [order.implies("statistic", "avg", *order.lead), unit])


def _is_about_contents(order: Span) -> bool:
    if order.before.text.startswith("contain") and order.before.before.role == "metric":
        drop(order.before)
        return True
    is_inside = order.led_by("in", "on", "does", "has", "contains", "contain") and not order.led_by(
        *AND
    )
    return (
        is_inside
        and order.before.role in ("metric", "dimension")
        and not order.before.led_by(*EACH, "which")
    )


def _kind(span: Span, spans: Spans) -> None:
    """ "One-time buyers" are customers with exactly one order."""
    noun, test, metric = _KINDS[span.meaning]
    if spans.has("versus"):
        raise beyond(f"that comparison: ask for {span.written} on their own")
    spans.swap(span, [_said(span, "metric", noun, noun, *span.lead), *_test(span, test, 1, metric)])


def _nth_order(nth: Span, spans: Spans) -> None:
    """Who "made a second purchase" has at least two orders."""
    is_order = nth.after.entity == "order" or nth.after.text == "time"
    is_buyer = nth.earlier(lambda span: span.entity == "customer")
    if is_order and is_buyer and int(nth.meaning) > 1 and nth.lead[-1:] == ("a",):
        drop(nth.after)
        spans.swap(nth, _test(nth, "at_least", int(nth.meaning), "orders"))


def _how_many_times(count: Span, spans: Spans) -> None:
    """ "How many times did daily sales top 500" counts days."""
    is_times = spans.next_word(count) == "times" or count.text == "how often"
    unit = count.later(lambda span: span.is_a("dimension", *GRAINS))
    if is_times and unit and spans.has("test") and not unit.led_by(*EACH):
        count.after.lead = ("with",)
        drop(unit)
        count.words = split("how many")
        spans.insert(_said(count, "dimension", unit.meaning, f"{unit.meaning}s"), count.after)


def _one_order(verb: Span) -> None:
    """After "one" or a number, "order" is a noun."""
    first = verb.before if verb.follows("member") else verb
    is_sized = first.lead[-1:] in (("one",), ("an",), ("each",)) or first.follows("number")
    if is_sized and verb.text in ("order", "orders", "purchase", "invoice"):
        verb.becomes("dimension", "order")


def _averaged_over(word: Span, spans: Spans) -> None:
    """ "Averaged over lines" is how an average is taken anyway."""
    over = word.after
    is_repeated = len(spans.of("statistic")) > 1 and over.role == "test" and over.text == "over"
    if is_repeated and not over.after.number and (over.after.lead or over.after.entity == "line"):
        drop(word, over, *[over.after] * (over.after.entity == "line"))


def _beside_average(word: Span, spans: Spans) -> None:
    """In "the highest and average price", the highest is a price too."""
    average = word.after
    if word.role in RANKS and average.is_a("metric", "asp") and average.lead[-1:] == ("and",):
        spans.insert(average.implies("metric", "price"), average)


def _unmarked_count(spans: Spans) -> None:
    """ "Count the orders over 50", where the first word was taken for filler."""
    noun = spans.find(lambda span: span.entity and span.is_plural)
    is_asked = spans.all and ("count" in spans.all[0].lead or spans.tail[-1:] == ("count",))
    if noun and is_asked and not spans.has("count", *RANKS) and not noun.led_by(*EACH):
        spans.insert(_said(noun, "count", "count", "count"), noun)
        noun.lead = ()


def _tested_kind(kind: Span, spans: Spans) -> None:
    """ "New customers who spent over 50" are customers, of that kind, with a test."""
    test = kind.later(_is_condition)
    is_about = test and (test.before.role == "verb" or test.led_by("with", "had", "have", "placed"))
    if is_about and not spans.find(lambda span: span.entity and span.start < kind.start):
        having = [Condition(metric=kind.meaning, op=">", value=0)]
        picked = kind.implies("member", "subset", *kind.lead)
        plan = listing("customer", kind.meaning, having=having)
        picked.filters = [SubsetFilter(dimension="customer", plan=plan)]
        spans.swap(kind, [picked, _said(kind, "metric", "customers", "customers")])


def _losses(loss: Span, spans: Spans) -> None:
    """ "Total losses" add up the lines that lost money. "Profitable and unprofitable" are sides."""
    if loss.before.text == "profitable" and loss.lead == ("and",):
        spans.insert(loss.implies("versus", "versus"), loss)
    is_summed = loss.text in ("losses", "negative profits") and loss.led_by("total", "sum")
    if is_summed and not loss.later(_is_condition) and not loss.earlier(lambda span: span.entity):
        lines = _said(loss, "dimension", "line", "lines", "on")
        spans.swap(
            loss, [loss.implies("metric", "profit"), lines, *_test(loss, "below", 0, "profit")]
        )


def _trailing_count(count: Span, spans: Spans) -> None:
    """ "Orders over 50, how many?" counts the orders."""
    noun = spans.find(lambda span: span.entity and span.is_plural and span.start < count.start)
    is_bare = count.after.role not in ("metric", "dimension", "member", "verb", "count")
    is_bare |= count.text == "count" and count.after.led_by(*EACH)
    is_bare |= count.after.role == "verb" and bool(count.later(_is_condition))
    is_bare &= count.meaning == "count" and not count.led_by("and", "with", "by")
    if noun and is_bare and count.lead and not spans.has(*RANKS) and not noun.led_by(*EACH):
        drop(count)
        spans.insert(replace(count, used=False, start=noun.start, lead=noun.lead), noun)
        noun.lead = ()


def _in_one(number: Span) -> None:
    """ "In a single order" and "on one day" count nothing."""
    is_one = number.text in ("a single", "single", "one") and number.lead[-1:] != ("of",)
    if is_one and number.led_by("in", "on", "by") and number.after.entity and not number.after.lead:
        number.after.lead = (*number.lead, "a")
        drop(number)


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


def _largest_order(word: Span) -> None:
    """One "whose largest order is over 100" has an order over 100."""
    order = word.after
    if word.role in RANKS and word.led_by("whose") and order.after.role == "test":
        is_reached = (word.role == "high") == (order.after.meaning in ("above", "at_least"))
        if order.entity == "order" and is_reached:
            order.becomes("dimension", "order")
            order.lead = ("with", "an")
            drop(word)


def _single(noun: Span, spans: Spans) -> None:
    """ "Customers with a single order" have exactly one."""
    is_had = noun.lead[-1:] == ("single",) and not noun.led_by("in", "on", "by", "for", "per")
    is_owned = noun.earlier(lambda span: span.entity) and not spans.has(*RANKS)
    if noun.role in ("metric", "dimension") and is_had and is_owned and noun.after.role != "test":
        for part in _test(noun, "exactly", 1, "")[:2]:
            spans.insert(part, noun)
        noun.lead = ()


def _most_in_one(word: Span) -> None:
    """ "The most orders in a month" ranks months."""
    noun = word.after.after if word.after.role == "count" else word.after
    unit = noun.later(lambda span: span.entity)
    is_amount = word.role in RANKS and (word.after.role == "count" or word.text in _AMOUNTS)
    if (
        not (is_amount and unit and noun.is_plural)
        or noun.entity in (None, "day")
        or unit.is_plural
    ):
        return
    if unit.led_by(*_ONE) and not word.earlier(lambda span: span.entity):
        is_units = noun.text == "items"
        noun.counted = None if is_units else noun.entity
        noun.becomes("metric", "units" if is_units else count_of(str(noun.entity)))
        unit.becomes("dimension", str(unit.entity))
        unit.lead = ("in", "a")


def _is_condition(span: Span) -> bool:
    return span.role == "test" or span.meaning == "loss"


def _counted_when_tested(word: Span) -> None:
    """ "What share of orders are over 50" and "the most products with a loss" count them."""
    noun = word.after
    while noun.role in ("member", "period") or (noun.meaning == "loss" and not noun.after.lead):
        noun = noun.after
    is_share = (
        word.role == "share" and word.after.lead[:1] == ("of",) and not word.follows("metric")
    )
    is_most = word.role in RANKS and word.text in _AMOUNTS and word.earlier(lambda s: s.entity)
    is_tested = noun.entity and noun.is_plural and word.later(_is_condition)
    is_most = is_most and (noun.after.led_by("with", "that", "who") or noun is not word.after)
    if is_tested and (is_share or is_most):
        noun.counted = str(noun.entity)
        noun.becomes("metric", count_of(noun.counted))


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


def _own_average(word: Span) -> None:
    """ "Months that beat the monthly average" are the months above average."""
    is_beaten = word.role == "versus" and word.text.startswith("beat")
    kind = word.after if word.after.role == "dimension" else None
    if (is_beaten or word.role == "test") and (kind or word).after.is_a("statistic", "avg"):
        if is_beaten:
            word.becomes("test", "above")
        if kind and word.earlier(lambda span: span.entity == kind.entity):
            drop(kind)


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
