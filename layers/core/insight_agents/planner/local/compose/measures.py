"""Settles what is measured, from metrics, the words that qualify them, and verbs."""

from insight_agents.domain.metrics import is_offered
from insight_agents.planner.local.compose.amounts import read_amounts, read_deductions
from insight_agents.planner.local.compose.counts import read_counts
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import discount_column, is_rate
from insight_agents.planner.local.context import Refusal, not_understood
from insight_agents.planner.local.spans import AND, EACH, Span, drop, use
from insight_agents.planner.local.vocabulary import OPTIONAL_COLUMNS

_VERBS = {
    "sold": "sales",
    "money": "sales",
    "refunds": "refunds",
    "returned": "refunded_units",
    "profit": "profit",
    "visited": "sessions",
    "viewed": "page_views",
    "clicked": "clicks",
    "left": "stock",
    "shipped": "units",
    "delivered": "units",
}
# What a verb makes of a metric in the same question: "units ... returned".
_WITH_VERB = {
    ("units", "refunds"): "refunded_units",
    ("units", "returned"): "refunded_units",
    ("units", "again"): "refunded_units",
    ("sales", "refunds"): "refunds",
    ("sales", "returned"): "refunds",
    ("units", "left"): "stock",
    ("customers", "new"): "new_customers",
    ("new_customers", "new"): "new_customers",
    ("repeat_customers", "again"): "repeat_customers",
    ("returning_customers", "again"): "returning_customers",
    ("customers", "again"): "repeat_customers",
    ("customers", "visited"): "sessions",
    ("customers", "viewed"): "sessions",
}
_WITH_METRIC = {
    ("units", "stock"): "stock",
    ("customers", "new_customers"): "new_customers",
    ("customers", "repeat_customers"): "repeat_customers",
    ("customers", "returning_customers"): "returning_customers",
}


def read_measures(draft: Draft) -> None:
    read_counts(draft)
    read_deductions(draft)
    for span in draft.spans.each("metric"):
        _with_neighbours(span, draft)
    read_amounts(draft)
    _verbs(draft)
    for span in draft.spans.of("metric"):
        span.meaning = _in_this_shop(span, draft)


def _with_neighbours(span: Span, draft: Draft) -> None:
    """Two spans that make one metric, and metrics that only describe another."""
    spans, before, after = draft.spans, span.before, span.after
    other = span.later(lambda s: s.role == "metric" and not s.led_by(*AND, "with", "from"))
    joint = other and _WITH_METRIC.get((span.meaning, other.meaning))
    others = [s.meaning for s in spans if s is not span] + (
        draft.base.metrics if draft.base else []
    )
    is_alone = len(spans.of("metric")) == 1
    # In "total sales", a column that is called Total is not meant.
    is_plain_word = "filler" in span.senses and draft.catalogue.column(span.meaning)
    is_of_order = span.follows("dimension") and before.meaning == "order" and not before.is_plural
    if joint and not spans.has("share", "versus"):
        span.meaning, span.counted = joint, None
        use(other)
    elif span.text == "new" and not any("customers" in name for name in others):
        raise not_understood(span)
    elif is_plain_word and after.role == "metric" and after.led_only_by("of"):
        after.lead = (*span.lead, span.text)
        drop(span)
    elif span.meaning == "overview" and not is_alone:
        use(span)
    elif is_of_order and span.meaning in ("sales", "order_value") and not before.led_by(*EACH):
        span.meaning = "order_value"
        span.absorb(before)
    elif span.entity and not span.counted and not is_alone and _is_object(span):
        span.becomes("dimension", span.entity)


def _is_object(span: Span) -> bool:
    """ "Revenue from Gold customers" and "for 2024 invoices" do not ask for a count."""
    first = span
    while first.follows("member", "period"):
        first = first.before
    if first is not span and span.after.role == "metric" and span.after.led_only_by("'", "'s"):
        return True  # "Gold customers' revenue"
    is_asked = first.earlier(lambda other: other.role == "metric")
    return (
        bool(is_asked)
        and first.led_by("for", "from", "on", "among", "to")
        and not first.led_by("and")
    )


def _verbs(draft: Draft) -> None:
    spans = draft.spans
    for verb in spans.of("verb"):
        for span in spans.of("metric"):
            joint = _WITH_VERB.get((span.meaning, verb.meaning))
            if joint == "repeat_customers" and len(spans.of("period")) > 1:
                continue  # those of one period who came back in another
            if joint and spans.has("share") and span.start < verb.start:
                verb.becomes("metric", joint)  # the part, of which the metric is the whole
            elif joint and not (span.meaning == "sales" and verb.start < span.start and span.lead):
                span.meaning, span.counted = joint, None
                use(verb, *(spans.of("dimension", "order") if joint == "new_customers" else ()))
        implied = _VERBS.get(verb.meaning) if verb.role == "verb" and not verb.used else None
        if spans.has("money") or spans.says("much"):
            implied = {"refunded_units": "refunds", "units": "sales"}.get(implied or "", implied)
        if verb.text.startswith("spen") and spans.first("dimension", "campaign"):
            implied = "ad_spend"
        if implied and draft.implied in (None, "sales"):
            draft.implied = implied
    if spans.has("money") and not draft.implied and not spans.has("change"):
        draft.implied = "sales"


def _in_this_shop(span: Span, draft: Draft) -> str:
    measures = draft.catalogue.measures
    if span.meaning in OPTIONAL_COLUMNS and not draft.catalogue.column(span.meaning):
        message = f"Your data has no {span.meaning.replace('_', ' ')} column."
        raise Refusal("no_data", message, [span])
    if span.meaning == "refunds" and span.text.startswith("return"):
        is_returns_report = "refunded_units" in measures and "refunds" not in measures
        return "refunded_units" if is_returns_report else "refunds"
    return (
        _discount(span, draft) if span.meaning in ("discounts", "discount_rate") else span.meaning
    )


def _discount(span: Span, draft: Draft) -> str:
    """Where discounts are a rate on each line, the word means that column."""
    own, spans = discount_column(draft.catalogue), draft.spans
    if not own:
        return span.meaning
    if span.meaning == "discount_rate":
        return own if is_rate(own, draft.catalogue) else span.meaning
    is_sum = span.led_by("total", "much") or "amount" in span.text or spans.had("verb", "money")
    is_sum = is_sum and not spans.has("statistic", "test", "band")
    return "discounts" if is_sum or is_offered("discounts", draft.catalogue) else own
