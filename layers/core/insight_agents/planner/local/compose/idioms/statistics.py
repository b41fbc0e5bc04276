"""Set phrases about averages and extremes: "in an average order", "the most in a day"."""

from insight_agents.planner.local.compose.idioms.parts import AMOUNTS, ONE, said
from insight_agents.planner.local.compose.metrics import count_of
from insight_agents.planner.local.spans import AND, EACH, RANKS, Span, Spans, drop

_ORDERS = (" order", " basket", " invoice", " cart")


def read_statistics(spans: Spans) -> None:
    for span in spans.each("statistic"):
        _averaged_over(span, spans)
    for span in spans:
        _most_in_one(span)
        _beside_average(span, spans)
        _course_as_change(span, spans)
    for span in spans.each("metric", "order_value", "aov"):
        _order_in_units(span, spans)


def _averaged_over(word: Span, spans: Spans) -> None:
    """ "Averaged over lines" is how an average is taken anyway."""
    over = word.after
    is_repeated = len(spans.of("statistic")) > 1 and over.role == "test" and over.text == "over"
    if is_repeated and not over.after.number and (over.after.lead or over.after.entity == "line"):
        drop(word, over, *[over.after] * (over.after.entity == "line"))


def _most_in_one(word: Span) -> None:
    """ "The most orders in a month" ranks months."""
    noun = word.after.after if word.after.role == "count" else word.after
    unit = noun.later(lambda span: span.entity)
    is_amount = word.role in RANKS and (word.after.role == "count" or word.text in AMOUNTS)
    if (
        not (is_amount and unit and noun.is_plural)
        or noun.entity in (None, "day")
        or unit.is_plural
    ):
        return
    if unit.led_by(*ONE) and not word.earlier(lambda span: span.entity):
        is_units = noun.text == "items"
        noun.counted = None if is_units else noun.entity
        noun.becomes("metric", "units" if is_units else count_of(str(noun.entity)))
        unit.becomes("dimension", str(unit.entity))
        unit.lead = ("in", "a")


def _beside_average(word: Span, spans: Spans) -> None:
    """In "the highest and average price", the highest is a price too."""
    average = word.after
    if word.role in RANKS and average.is_a("metric", "asp") and average.lead[-1:] == ("and",):
        spans.insert(average.implies("metric", "price"), average)


def _order_in_units(order: Span, spans: Spans) -> None:
    """ "Order size in units", "how many items are in an average order"."""
    if order.meaning == "order_value" and order.before.role == "share" and order.led_by("of"):
        order.meaning = "sales"
    elif order.after.is_a("metric", "units") and order.after.lead[-1:] == ("in",):
        order.meaning = "basket_size"
        drop(order.after)
    elif order.text.endswith(_ORDERS) and _is_about_contents(order):
        unit = said(order, "dimension", "order", "order")
        spans.swap(order, [order.implies("statistic", "avg", *order.lead), unit])


def _is_about_contents(order: Span) -> bool:
    if order.before.text.startswith("contain") and order.before.before.role == "metric":
        drop(order.before)
        return True
    is_inside = order.led_by("in", "on", "does", "has", "contains") and not order.led_by(*AND)
    is_asked = order.before.role in ("metric", "dimension") or order.earlier(
        lambda s: s.role == "metric"
    )
    return is_inside and bool(is_asked) and not order.before.led_by(*EACH, "which")


def _course_as_change(word: Span, spans: Spans) -> None:
    """ "The trend in %" and "the evolution, 2024 versus 2023" are changes and not series."""
    if word.is_a("dimension", "time") and word.text in ("evolution", "trend"):
        is_percent = any(s.led_by("in") and s.text.startswith(("%", "percent")) for s in spans)
        if is_percent or (word.text == "evolution" and spans.has("versus")):
            word.becomes("change", "change")
