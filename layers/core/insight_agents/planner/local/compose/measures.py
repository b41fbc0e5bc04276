"""Settles what is measured: things counted, words that qualify a metric, and verbs."""

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.metrics import is_offered
from insight_agents.domain.plan import MemberFilter
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import count_of, discount_column, is_rate
from insight_agents.planner.local.context import Refusal, beyond, not_understood
from insight_agents.planner.local.spans import AND, EACH, RANKS, Span, Spans, drop, use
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
_INSIDE_COUNT = ("'s", "of", "my", "our", "the", "total", "active", "all")
_COUNTS = ("orders", "customers", "order_items", "new_customers", "refunded_units", "sessions")
_KINDS_OF_GOODS = ("prod", "listing", "title", "style", "model")
"""In "how many products did we sell" each counts once, and in "how many items" each unit."""
_REFUNDS = {"refunds", "refunded_units"}
_MINUS = ("net of", "less", "minus", "after", "net", "excluding", "taking out", "take out")


def read_measures(draft: Draft) -> None:
    _bare_noun(draft)
    for count in draft.spans.each("count"):
        _count(count, draft)
    _net(draft)
    _pairs(draft.spans, draft.catalogue)
    _money(draft)
    _verbs(draft)
    for span in draft.spans.of("metric", "discounts", "discount_rate"):
        span.meaning = _discount(span, draft)
    for span in draft.spans.of("metric", "refunds"):  # a returns report has units and no money
        if span.text.startswith("return") and draft.catalogue.measures & _REFUNDS == {
            "refunded_units"
        }:
            span.meaning = "refunded_units"
    for span in draft.spans.of("metric", *OPTIONAL_COLUMNS):
        if not draft.catalogue.column(span.meaning):
            message = f"Your data has no {span.meaning.replace('_', ' ')} column."
            raise Refusal("no_data", message, [span])


def _bare_noun(draft: Draft) -> None:
    """As a follow-up, "what about orders" asks for their number."""
    nouns = [span for span in draft.spans if span.role not in ("edit", "period", "member")]
    for span in nouns if draft.base and len(nouns) == 1 else ():
        if (
            span.is_a("dimension", "order", "customer")
            and span.is_plural
            and not span.led_by("which")
        ):
            span.becomes("metric", count_of(span.meaning))


def _count(count: Span, draft: Draft) -> None:
    parts, noun = _counted(count)
    if (
        count.text in ("how often", "often", "frequently")
        or draft.spans.next_word(count) == "times"
    ):
        count.becomes("metric", "orders")
    elif noun:
        is_distinct = any(part.meaning == "distinct" for part in parts)
        if noun.before in parts or noun is count.before:
            noun.absorb(*parts)
        use(*parts)
        _count_noun(noun, is_distinct, draft)
    elif count.meaning == "distinct":
        use(count)
    elif count.after.role in ("metric", "dimension", "number") and not count.after.lead:
        raise not_understood(count.after)
    else:
        count.becomes("metric", "units")
        base = draft.base
        if base and base.having and base.dimensions and not draft.spans.has("verb", "member"):
            count.meaning, count.counted = count_of(base.dimensions[0]), base.dimensions[0]
        elif (
            base and base.metrics[:1] and base.metrics[0] in _COUNTS and not draft.spans.has("verb")
        ):
            count.meaning = base.metrics[0]
        use(*parts[1:])


def _counted(count: Span) -> tuple[list[Span], Span | None]:
    """The words that say "how many", and the noun that they count."""
    if count.text == "count" and count.follows("metric", "dimension"):
        return [count], count.before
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
    is_tested = (
        is_tested or spans.first("metric", "loss", "no_stock") or spans.first("verb", "loss")
    )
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


def _net(draft: Draft) -> None:
    """Sales less refunds and discounts are net sales, and after costs they are profit."""
    spans = draft.spans
    for word in (span for span in spans if span.text in _MINUS and span.after.role == "metric"):
        taken = [word.after]
        while taken[-1].after.role == "metric" and taken[-1].after.led_by(*AND):
            taken.append(taken[-1].after)
        names = {span.meaning for span in taken}
        others = [span for span in spans.of("metric") if span is not word and span not in taken]
        total = next((s for s in others if s.meaning in ("sales", "net_sales", "profit")), None)
        meaning = _net_of(total.meaning if total else "sales", names, draft)
        if meaning and (total or not others):
            use(*taken, word if total else None)
            (total or word).becomes("metric", meaning)
    if spans.first("metric", "sales") or spans.has("verb"):  # sales are before both already
        for span in spans.of("metric", "refunds", "discounts"):
            if span.before.text == "before" or span.led_by("gross"):
                use(span, span.before if span.before.text == "before" else None)


def _net_of(total: str, taken: set[str], draft: Draft) -> str | None:
    """The metric that takes exactly these off, or that has taken them off already."""
    deducted = {"refunds", "discounts"}
    if (total == "profit" or "cogs" in taken) and taken <= {*deducted, "cogs", "fees", "ad_spend"}:
        return "profit"
    loaded = {name for name in deducted if is_offered(name, draft.catalogue)}
    is_exact = total == "net_sales" or ("refunds" in taken and taken >= loaded)
    return "net_sales" if total != "profit" and taken <= deducted and is_exact else None


def _pairs(spans: Spans, catalogue: Catalogue) -> None:
    """Two spans that make one metric, and metrics that only describe another."""
    for span in spans.each("metric"):
        other = span.later(lambda s: s.role == "metric" and not s.led_by(*AND, "with", "from"))
        joint = other and _WITH_METRIC.get((span.meaning, other.meaning))
        before, is_alone = span.before, len(spans.of("metric")) == 1
        if joint and not spans.has("share", "versus"):
            span.meaning, span.counted = joint, None
            use(other)
        elif span.text == "new" and not any(
            "customers" in s.meaning for s in spans if s is not span
        ):
            raise not_understood(span)
        elif (
            "filler" in span.senses
            and span.after.role in ("metric", "count")
            and span.after.led_only_by("of")
            and catalogue.column(span.meaning)
        ):
            span.after.lead = (
                *span.lead,
                span.text,
            )  # "total sales", where a column is called Total
            drop(span)
        elif span.meaning == "overview" and not is_alone:
            use(span)
        elif span.follows("dimension") and before.meaning == "order" and not before.is_plural:
            if span.meaning in ("sales", "order_value") and not before.led_by(*EACH):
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


def _money(draft: Draft) -> None:
    """ "The value of returns", "by value", "in USD"."""
    spans = draft.spans
    for span in spans.of("metric", "orders"):  # invoices are summed in money
        first = span.before if span.follows("period", "member") else span
        if not span.counted and (first.led_by("sum") or first.lead[-2:] == ("much", "in")):
            span.meaning = "sales"
    for span in spans.of("metric", "order_value"):
        if span.led_by("total", "sum") and not spans.has("statistic", "test", "band", *RANKS):
            span.meaning = "sales"
    loaded = {code for source in draft.catalogue.sources for code in source.currencies}
    for span in spans.of("money"):
        after = span.after
        is_value = span.text in ("value", "amount", "total value") and after.led_by("of")
        while after.role in ("period", "member") and after.after.led_only_by("'s"):
            after = after.after
        if is_value and after.is_a("metric", "stock"):
            raise beyond("the value of stock")
        if is_value and after.is_a("metric", "orders", "units", "refunded_units"):
            after.meaning = "refunds" if after.meaning == "refunded_units" else "sales"
            after.counted = None
        elif (
            span.text == "value"
            and span.follows("metric", "dimension")
            and span.before.entity == "order"
        ):
            span.before.becomes("metric", "order_value")
        elif len(loaded) > 1 and span.text.upper() in loaded:
            span.becomes("member", "")
            span.filters = [MemberFilter(dimension="currency", members=[span.text.upper()])]
        elif span.led_by("by") and not spans.has("change"):
            is_refund = spans.first("verb", "refunds", "returned") or spans.first(
                "metric", "refunds"
            )
            span.becomes("metric", "refunds" if is_refund else "sales")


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
        if implied and draft.implied in (None, "sales"):
            draft.implied = implied
    if spans.has("money") and not draft.implied and not spans.has("change"):
        draft.implied = "sales"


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
