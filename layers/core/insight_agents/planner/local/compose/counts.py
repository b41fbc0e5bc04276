"""Finds what "how many" counts."""

from insight_agents.domain.plan import Summary
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import count_of
from insight_agents.planner.local.context import not_understood
from insight_agents.planner.local.spans import Span, use

_INSIDE_COUNT = ("'s", "of", "my", "our", "the", "total", "active", "all")
_COUNTS = ("orders", "customers", "order_items", "new_customers", "refunded_units", "sessions")
_KINDS_OF_GOODS = ("prod", "listing", "title", "style", "model")
"""In "how many products did we sell" each counts once, and in "how many items" each unit."""


def read_counts(draft: Draft) -> None:
    nouns = [span for span in draft.spans if span.role not in ("edit", "period", "member")]
    if draft.base and len(nouns) == 1 and nouns[0].is_plural and not nouns[0].led_by("which"):
        for span in draft.spans.of("dimension", "order", "customer"):  # "what about orders?"
            span.becomes("metric", count_of(span.meaning))
    first = draft.spans.all[0] if draft.spans.all else None
    if first and first.entity and first.is_plural and first.led_by("count"):
        draft.spans.insert(first.implies("count", "count"))  # "count the customers who"
        first.lead = ()
    for count in draft.spans.each("count"):
        _count(count, draft)


def _count(count: Span, draft: Draft) -> None:
    parts, noun = _counted(count)
    is_times = draft.spans.next_word(count) == "times"
    if is_times or count.text in ("how often", "often", "frequently"):
        count.becomes("metric", "orders")
    elif noun:
        if noun.before in parts or noun is count.before:
            noun.absorb(*parts)
        use(*parts)
        _count_noun(noun, any(part.meaning == "distinct" for part in parts), draft)
    elif count.meaning == "distinct" or (count.after.role == "money" and not count.after.lead):
        use(count)
    elif count.after.role in ("metric", "dimension", "number") and not count.after.lead:
        raise not_understood(count.after)
    else:
        _count_unsaid(count, draft)
        use(*parts[1:])


def _count_unsaid(count: Span, draft: Draft) -> None:
    """Units, or in a follow-up whatever the last answer listed or counted."""
    base = None if draft.spans.has("verb") else draft.base
    count.becomes("metric", "units")
    is_list = base and (base.having or any(rule.kind == "subset" for rule in base.filters))
    if base and is_list and base.dimensions and not draft.spans.has("member"):
        draft.summary = Summary(fn="count")
        use(count)
    elif base and base.metrics and base.metrics[0] in _COUNTS:
        count.meaning = base.metrics[0]


def _counted(count: Span) -> tuple[list[Span], Span | None]:
    """The words that say "how many", and the noun that they count."""
    if count.text == "count" and count.follows("metric", "dimension"):
        return [count], count.before
    earlier = count.earlier(lambda span: span.role == "metric" or span.entity)
    if earlier and not count.after.role:
        return [count], earlier  # "orders in May, how many?"
    parts, noun = [count], count.after
    while noun.role in ("count", "reference") or _is_adjective(noun):
        parts += [noun] * (noun.role == "count")
        noun = noun.after
    is_noun = noun.role in ("metric", "dimension") and noun.led_only_by(*_INSIDE_COUNT)
    return parts, noun if is_noun else None


def _is_adjective(span: Span) -> bool:
    """ "How many discounted orders", "how many of the 2024 invoices"."""
    after = span.after
    if not after.led_only_by("'s") or not span.led_only_by(*_INSIDE_COUNT):
        return False
    if span.role in ("member", "period"):
        return after.role in ("metric", "dimension", "member")
    is_kind = span.role == "verb" or span.is_a("metric", "loss") or span.text == "profitable"
    return is_kind and bool(after.entity)


def _count_noun(noun: Span, is_distinct: bool, draft: Draft) -> None:
    spans = draft.spans
    entity = noun.entity or noun.senses.get("dimension")
    is_tested = noun.later(lambda s: s.role in ("test", "not", "change", "number"))
    is_tested = is_tested or spans.find(lambda span: span.meaning in ("loss", "no_stock"))
    is_goods = entity == "product" and not noun.text.startswith(_KINDS_OF_GOODS)
    if is_goods and not (is_distinct or is_tested):
        noun.meaning = "units"
    elif entity:
        noun.meaning, noun.counted = count_of(entity), entity
    elif noun.meaning == "sales":
        noun.meaning, noun.counted = "orders", "order"
    elif noun.meaning == "refunds" and (noun.text == "returns" or not draft.context.has("order")):
        noun.meaning = "refunded_units"
    elif noun.meaning == "refunds":
        orders = noun.implies("metric", "orders", *noun.lead)
        orders.counted = "order"
        spans.swap(noun, [orders, noun.implies("verb", "refunds")])
    noun.role = "metric"
