"""What a ranking goes by: its metric, its direction, and the value or its change."""

from insight_agents.domain.metrics import METRICS, is_offered
from insight_agents.domain.plan import Aspect, Condition, Order
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import discount_column, is_bad, metric_of
from insight_agents.planner.local.compose.superlatives import Superlative
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import HABITS, Span, use

OWNED = ("of", "for", "from", "did", "on", "do", "does", "has", "have")
"""Words that lead from a figure to the ranked rows that it is about."""
_SHOWING = ("with", "and", "showing", "show", "including", "plus", "their", "its", "alongside")
_RELATIVE = ("growth rate", "growth %", "rate of growth")
_VERDICTS = ("best", "worst", "better", "worse")


def order_of(phrase: Superlative, draft: Draft) -> Order:
    metric = _metric(phrase, draft)
    descending = _is_descending(phrase, metric, draft)
    aspect: Aspect = "value"
    change = draft.spans.first("change")
    if change and not _is_shown(change, phrase):
        descending, aspect = _by_change(phrase, change, metric, draft)
    return Order(by=metric, of=aspect, descending=descending)


def _is_shown(change: Span, phrase: Superlative) -> bool:
    """ "The growth of the top five", or "and how they changed", shows a change and ranks values."""
    if phrase.noun and change.after is phrase.spans[0] and change.after.led_by("of", "for"):
        return True
    first = change
    while (
        first.follows("versus", "metric", "reference", "share") and first.before not in phrase.spans
    ):
        first = first.before
    is_later = phrase.noun and phrase.noun.start < change.start and change not in phrase.modifiers
    return bool(is_later and first.led_by(*_SHOWING))


def order_by(word: Span, span: Span, draft: Draft) -> Order:
    """A further ranking in the same question, by the metric of this span."""
    if draft.spans.had("change") or span.meaning == "loss":
        raise not_understood(span)
    metric = metric_of(span, draft.catalogue)
    is_turned = is_bad(metric) and word.text in _VERDICTS
    return Order(by=metric, descending=(word.role == "high") != is_turned)


def _metric(phrase: Superlative, draft: Draft) -> str:
    """In "the profit of my top products", profit is shown and sales still rank them."""
    word, metrics = phrase.word, draft.spans.of("metric")
    is_owned = phrase.noun and phrase.spans[0].led_by(*OWNED)
    later = [span for span in metrics if span.start > word.start]
    named = [
        s for s in metrics if s.led_by("by", "terms", "based", "according") and not s.led_by("and")
    ]
    named += [span for span in phrase.modifiers if span in metrics]
    named += [s for s in later if s.before.role == "share" and s.before in phrase.modifiers]
    asked = [s for s in later if s.led_by("what", "how") or s.before.role in ("verb", "versus")]
    shown = [s for s in later if s.led_by(*_SHOWING) and not _is_object(s, word)]
    shown += asked if is_owned else []
    shown += [s for s in later if s.before is phrase.noun and s.led_by("'", "'s")]
    named += [span for span in later if span not in shown]
    named += [span for span in reversed(metrics) if span not in later and not is_owned][:1]
    metric = metric_of(named[0], draft.catalogue) if named else _implied(phrase, draft)
    if word.meaning == "price" and metric == "orders":
        raise not_understood(word)
    is_second = named and named[0] in later and len(later) < len(metrics)
    if is_second or (is_owned and any(span not in named for span in metrics)):
        draft.tested += [metric] * bool(named)
        use(*named[:1])
    elif named[0].start > word.start if named else not draft.base or metric != draft.fallback:
        draft.metrics.insert(0, metric)
    spent = draft.spans.find(lambda s: s.is_a("verb", "money") and s.start > word.start)
    if spent and draft.spans.says("much") and draft.spans.says("and") and len(metrics) == 1:
        draft.tested.append("sales")  # "most orders, and how much did they spend"
    return metric


def _is_object(span: Span, word: Span) -> bool:
    """ "Which grew the most its units"."""
    return span.before is word and span.led_only_by("in", "its", "their")


def _loss(draft: Draft) -> Span | None:
    return draft.spans.first("verb", "loss") or draft.spans.first("metric", "loss")


def _implied(phrase: Superlative, draft: Draft) -> str:
    spans, word, base = draft.spans, phrase.word, draft.base
    if verb := spans.first("verb", "discounted"):
        use(verb)
        return discount_column(draft.catalogue) or "discounts"
    if _loss(draft):
        return "profit"
    if word.meaning == "price":
        return "asp"
    is_timed = {"hour", "weekday"} & set(draft.groups)
    is_ordered = is_timed and any(verb.text.startswith("order") for verb in spans.of("verb"))
    if (
        word.meaning == "busy"
        or is_ordered
        or spans.says(*HABITS, "uses")
        or word.words[-1].text in HABITS
    ):
        return "orders" if is_offered("orders", draft.catalogue) else "sales"
    if base and base.order and base.order.by in METRICS and not draft.implied:
        return base.order.by
    return draft.fallback


def _is_high(phrase: Superlative) -> bool:
    return phrase.word.role == "high" and not any(span.role == "low" for span in phrase.modifiers)


def _is_descending(phrase: Superlative, metric: str, draft: Draft) -> bool:
    word, loss = phrase.word, _loss(draft)
    is_verdict, losing = word.text in _VERDICTS, Condition(metric="profit", op="<", value=0)
    if loss and metric == "profit":
        descending = _is_high(phrase) == is_verdict
        draft.having += [losing] * (not descending and not draft.spans.has("change"))
        return descending
    if loss and not is_bad(metric):
        if loss.role == "verb" and loss.start < word.start and "money" not in loss.text:
            loss.becomes("change", "down")  # "lost the most customers"
        else:  # "best sellers that lose money"
            draft.having.append(losing)
            draft.tested.append("profit")
    return _is_high(phrase) != (is_bad(metric) and (is_verdict or word.meaning == "fast"))


def _by_change(phrase: Superlative, change: Span, metric: str, draft: Draft) -> tuple[bool, Aspect]:
    spans, word = draft.spans, phrase.word
    if change.after.led_by("between") and change.after.role != "period":
        raise beyond("the gap between ranked rows")
    if spans.tail[-2:] == ("in", "rank") or any(s.led_by("in") for s in spans.of("sort")):
        raise beyond("a change in rank")
    shares = spans.take("share")
    if any(span.text in ("share", "shares", "mix") for span in shares):
        raise beyond("a ranking by change in share")
    is_relative = bool(shares) or any(span.meaning == "fast" for span in phrase.spans)
    is_relative |= change.text in _RELATIVE or spans.says("rate", "relative")
    is_fall = change.meaning == "down" and word.text not in _VERDICTS
    is_better = change.text.startswith("improv") and is_bad(metric)
    if is_fall and not _is_high(phrase) and change in phrase.modifiers:  # "the smallest drop"
        draft.having.append(Condition(metric=metric, op="<", value=0, of="change"))
    descending = _is_high(phrase) != (is_fall or is_better)
    aspect: Aspect = "growth" if is_relative else "change"
    is_either = change.senses.get("change") == "change" and word.text not in _VERDICTS
    if spans.first("change", "up") and spans.first("change", "down"):
        draft.also_ranked.append(Order(by=metric, of=aspect, descending=not descending))
    elif is_either:
        if not descending:
            raise beyond("the smallest change in either direction")
        draft.also_ranked.append(Order(by=metric, of=aspect, descending=False))
    for span in spans.of("change"):
        span.meaning = "change"
    return descending, aspect
