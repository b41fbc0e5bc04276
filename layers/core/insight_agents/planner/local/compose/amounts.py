"""Words that turn a metric into another amount of money: "less refunds", "the value of"."""

from insight_agents.domain.metrics import is_offered
from insight_agents.domain.plan import MemberFilter
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.context import Refusal, beyond
from insight_agents.planner.local.spans import AND, RANKS, Span, use

_CURRENCIES = {
    "dollar": "USD CAD AUD NZD SGD HKD",
    "euro": "EUR",
    "€": "EUR",
    "pound": "GBP",
    "sterling": "GBP",
    "£": "GBP",
    "yen": "JPY",
    "rupee": "INR",
    "dirham": "AED",
    "franc": "CHF",
}
_MINUS = ("net of", "less", "minus", "after", "net", "excluding", "taking out", "take out")


def read_amounts(draft: Draft) -> None:
    spans = draft.spans
    for span in spans.of("metric", "orders"):  # invoices are summed in money
        first = span.before if span.follows("period", "member") else span
        if not span.counted and (first.led_by("sum") or first.lead[-2:] == ("much", "in")):
            span.meaning = "sales"
    for span in spans.of("metric", "order_value"):
        if span.led_by("total", "sum") and not spans.has("statistic", "test", "band", *RANKS):
            span.meaning = "sales"
    for span in spans.of("money"):
        _money(span, draft)


def _money(span: Span, draft: Draft) -> None:
    spans, code = draft.spans, span.text.upper()
    currencies = {code for source in draft.catalogue.sources for code in source.currencies}
    named = set(_CURRENCIES.get(span.text.removesuffix("s"), span.text.upper()).split())
    is_asked = span.lead[-1:] == ("in",) and spans.next_word(span) != "terms"
    is_currency = span.text.removesuffix("s") in _CURRENCIES or len(code) == 3
    if is_asked and is_currency and currencies and not named & currencies:
        message = f"Your amounts are in {', '.join(sorted(currencies))}, and I don't convert them."
        raise Refusal("no_data", message, [span])
    code = min(named & currencies) if len(named & currencies) == 1 and is_asked else code
    if span.text in ("value", "amount", "total value") and span.after.led_by("of"):
        _value_of(span.after)
    elif span.text == "value" and not span.lead and span.before.entity == "order":
        span.before.becomes("metric", "order_value")
    elif len(currencies) > 1 and code in currencies:
        span.becomes("member", "")
        span.filters = [MemberFilter(dimension="currency", members=[code])]
    elif span.led_by("by") and not spans.has("change"):
        is_refund = spans.find(lambda other: other.meaning in ("refunds", "returned"))
        span.becomes("metric", "refunds" if is_refund else "sales")


def _value_of(span: Span) -> None:
    while span.role in ("period", "member") and span.after.led_only_by("'s"):
        span = span.after
    if span.is_a("metric", "stock"):
        raise beyond("the value of stock")
    if span.is_a("metric", "orders", "units", "refunded_units"):
        span.meaning = "refunds" if span.meaning == "refunded_units" else "sales"
        span.counted = None


def read_deductions(draft: Draft) -> None:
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
