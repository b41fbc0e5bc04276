"""Rankings: what is ranked, by which metric, in which direction, and how many rows."""

from insight_agents.domain.metrics import METRICS, is_offered
from insight_agents.domain.plan import Aspect, Condition, Order
from insight_agents.planner.local.compose.draft import Draft, column
from insight_agents.planner.local.compose.metrics import (
    PER_ORDER,
    discount_column,
    is_bad,
    is_per_line,
    line_column,
    metric_of,
)
from insight_agents.planner.local.compose.sorting import PLURAL, read_sorting, whole
from insight_agents.planner.local.compose.superlatives import Superlative, superlatives
from insight_agents.planner.local.context import not_understood
from insight_agents.planner.local.resolve.labels import GOODS
from insight_agents.planner.local.spans import EACH, GRAINS, HABITS, RANKS, WHICH, Span, about, use

_WITHIN = (*EACH, "within")
_SHOWING = ("with", "and", "showing", "show", "including", "plus", "their", "its", "alongside")
_OWNED = ("of", "for", "from", "did", "on", "do", "does", "has", "have")
_RELATIVE = ("growth rate", "growth %", "rate of growth")


def read_ranking(draft: Draft) -> None:
    if not (found := superlatives(draft.spans)):
        read_sorting(draft)
        return
    phrase = _merged(found, draft)
    use(phrase.word, *(span for span in phrase.modifiers if span.role in RANKS))
    if _is_extreme(phrase, draft):
        return
    ranked = _ranked(phrase, draft)
    if not (ranked or draft.groups or draft.inherits_rows):
        _without_rows(phrase, draft)
        return
    metric = _metric(phrase, draft)
    descending, aspect = _direction(phrase, metric, draft)
    draft.order = Order(by=metric, of=aspect, descending=descending)
    use(*draft.spans.of("sort"))
    _limit(phrase, ranked, draft)
    is_summed = draft.spans.says("total", "much", "sum") and phrase.spans[0].led_by(*_OWNED)
    draft.with_total = is_summed and phrase.is_many and not draft.spans.says("each")
    if ranked and (ranked not in draft.named or not ranked.led_by(*_WITHIN)):
        within = [s for s in draft.named if s.meaning != ranked.meaning and s.led_by(*_WITHIN)]
        draft.per = [column(span.meaning) for span in within]
        draft.groups.sort(key=lambda name: column(name) not in draft.per)


def _merged(found: list[Superlative], draft: Draft) -> Superlative:
    """One ranking may be worded twice, or asked for from both ends."""
    phrase, *others = found
    for other in others:
        if other.noun and phrase.noun and other.noun.meaning != phrase.noun.meaning:
            raise not_understood(other.word)
        is_opposed = other.word.role != phrase.word.role and phrase.word.meaning != "more"
        is_loss = draft.spans.first("verb", "loss") or draft.spans.says("cost", "costs")
        if is_opposed and other.word.led_by("and", "&"):  # "which is best and which is worst"
            draft.both_ends = True
        elif is_opposed and not is_loss:  # "losing most" is "lowest profit"
            raise not_understood(other.word)
        elif is_opposed and not draft.spans.first("verb", "loss"):
            phrase.word.role = other.word.role
        phrase.number, phrase.noun = phrase.number or other.number, phrase.noun or other.noun
        phrase.modifiers += other.modifiers
        use(other.word, other.number)
    return phrase


def _is_extreme(phrase: Superlative, draft: Draft) -> bool:
    """ "The longest delay for each carrier" is the largest value on a line, and ranks nothing."""
    span = phrase.word.after
    if span.role != "metric" or span.statistic or phrase.noun or phrase.number:
        return False
    is_line = is_per_line(span.meaning, draft.catalogue)
    is_line |= span.text in ("quantity", "qty") or (
        phrase.word.text in ("max", "maximum", "min", "minimum")
        and bool(line_column(span.meaning, draft.catalogue))
        and draft.context.has("order", "product")
        and not draft.grain
    )
    if not is_line or draft.inherits_rows or not all(s.led_by(*_WITHIN) for s in draft.named):
        return False
    is_high = (phrase.word.role == "high") != (phrase.word.meaning == "fast")
    span.statistic = "max" if is_high else "min"
    return True


def _without_rows(phrase: Superlative, draft: Draft) -> None:
    if phrase.word.meaning == "more" and (draft.spans.has("period") or draft.sides):
        return  # "more than last year" compares periods
    span = draft.spans.first("metric")
    if not span or phrase.word.meaning == "more" or draft.context.has("order", "product"):
        raise not_understood(phrase.word)
    draft.group("day")  # a report by date has only days to rank
    metric = metric_of(span, draft.catalogue)
    draft.order, draft.limit = Order(by=metric, descending=phrase.word.role == "high"), 1


def _ranked(phrase: Superlative, draft: Draft) -> Span | None:
    groups = draft.named
    if phrase.noun in groups:
        return phrase.noun
    asked = [s for s in groups if s.led_by(*WHICH) or s.text in ("who", "where", "when")]
    if free := asked or [
        span for span in groups if not span.led_by(*_WITHIN) and not _is_paired(span)
    ]:
        return free[0]
    is_tail = groups and groups[0].start < phrase.word.start and draft.spans.has("metric")
    if (not is_tail or phrase.word.meaning == "sold") and (unsaid := _unsaid(phrase, draft)):
        draft.group(unsaid.meaning)
        return unsaid
    return groups[0] if groups else None


def _is_paired(span: Span) -> bool:
    """The second group of "by country and category"."""
    return span.before.role == "dimension" and span.led_by("and", "x", "&", "/", ",")


def _unsaid(phrase: Superlative, draft: Draft) -> Span | None:
    """What is ranked in "best sellers", "which mug sold most" and "the biggest order value"."""
    spans, word, last = draft.spans, phrase.word, phrase.spans[-1]
    is_open = spans.says(*WHICH, "whats") and len(spans.of("period")) < 2
    if word.meaning == "more" and (draft.groups or not is_open):
        return None
    product = draft.context.vocabulary.roles("product")["dimension"]
    for span in spans.all:
        is_ranked = span.led_by(*WHICH) or (span.before in phrase.spans and not span.lead)
        if span.role == "member" and span.dimension in GOODS and is_ranked:
            return span.implies("dimension", product)
    if (value := spans.first("metric", "order_value", "basket_size")) in phrase.modifiers and value:
        value.meaning = PER_ORDER[value.meaning]
        return value.implies("dimension", "order")
    if last.text.startswith("spender"):
        return last.implies("dimension", "customer")
    following = spans.next_word(last)
    is_noun = word.meaning == "sold" or following.startswith("performer")
    is_noun |= last.role != "member" and last.text.endswith(("ler", "ver", "ner", "ers"))
    is_implied = (
        spans.has("verb", "change") or phrase.number or last.text in ("profitable", "popular")
    )
    if draft.inherits_rows:
        is_implied = spans.has("verb") and spans.says("what")
    if not is_noun and (draft.groups or not is_implied):
        return None
    unsaid = (word if last.number else last).implies("dimension", product)
    unsaid.family = following == "performers" or word.text == "bestselling"
    return unsaid


def _metric(phrase: Superlative, draft: Draft) -> str:
    """In "the profit of my top products", profit is shown and sales still rank them."""
    word, metrics = phrase.word, draft.spans.of("metric")
    is_owned = phrase.noun and phrase.spans[0].led_by(*_OWNED)
    later = [span for span in metrics if span.start > word.start]
    named = [
        s for s in metrics if s.led_by("by", "terms", "based", "according") and not s.led_by("and")
    ]
    named += [span for span in phrase.modifiers if span in metrics]
    named += [
        s for s in later if not s.led_by(*_SHOWING) and not (is_owned and s.led_by("what", "how"))
    ]
    named += [span for span in reversed(metrics) if span not in later and not is_owned][:1]
    metric = metric_of(named[0], draft.catalogue) if named else _implied(phrase, draft)
    is_second = named and named[0] in later and len(later) < len(metrics)
    if is_second or (is_owned and any(span not in named for span in metrics)):
        draft.tested += [metric] * bool(named)
        use(*named[:1])
    elif named and named[0].start > word.start:
        draft.metrics.insert(0, metric)
    elif not named and (not draft.base or metric != draft.fallback):
        draft.metrics.insert(0, metric)
    return metric


def _implied(phrase: Superlative, draft: Draft) -> str:
    spans, word, base = draft.spans, phrase.word, draft.base
    if verb := spans.first("verb", "discounted"):
        use(verb)
        return discount_column(draft.catalogue) or "discounts"
    if spans.first("verb", "loss"):
        return "profit"
    if word.meaning == "price":
        return "asp"
    if word.meaning == "busy" or spans.says(*HABITS) or word.words[-1].text in HABITS:
        return "orders" if is_offered("orders", draft.catalogue) else "sales"
    if base and base.order and base.order.by in METRICS and not draft.implied:
        return base.order.by
    return draft.fallback


def _direction(phrase: Superlative, metric: str, draft: Draft) -> tuple[bool, Aspect]:
    spans, word = draft.spans, phrase.word
    descending = word.role == "high" and not any(span.role == "low" for span in phrase.modifiers)
    is_verdict = word.text in ("best", "worst", "better", "worse")
    loss = spans.first("verb", "loss") or spans.first("metric", "loss")
    if loss and metric != "profit" and not is_bad(metric):
        loss.becomes("change", "down")  # "lost the most customers"
    if change := spans.first("change"):
        is_relative = bool(spans.take("share")) or word.meaning == "fast"
        is_relative |= change.text in _RELATIVE or spans.says("rate", "relative")
        is_better = change.text.startswith("improv") and is_bad(metric)
        descending ^= (change.meaning == "down" and not is_verdict) or is_better
        change.meaning = "change"
        return descending, "growth" if is_relative else "change"
    if loss and metric == "profit":
        descending ^= not is_verdict
        draft.having += [Condition(metric="profit", op="<", value=0)] * (not descending)
    elif is_bad(metric) and (is_verdict or word.meaning == "fast"):
        descending = not descending
    return descending, "value"


def _limit(phrase: Superlative, ranked: Span | None, draft: Draft) -> None:
    spans, base = draft.spans, draft.base
    number = phrase.number or spans.first("number")
    ordinal = phrase.ordinal or spans.first("ordinal")
    is_place = ordinal and ordinal.text != "next" and int(ordinal.meaning) > 0
    use(number, ordinal if is_place else None)
    if ordinal and is_place:
        draft.limit, draft.offset = 1, int(ordinal.meaning) - 1
    elif number and number.number and number.number.percent and 0 < number.number.value <= 100:
        draft.limit_share = number.number.value / 100
    elif number:
        draft.limit = whole(number)
    elif ranked and not _is_choice(phrase, ranked, draft):
        is_many = ranked.is_plural or ranked.family
        is_many |= ranked.text == "who" and spans.says("are", "were")
        draft.limit = PLURAL if is_many else 1
    elif base and not draft.named and phrase.word.meaning != "more":
        is_one = spans.says("one", "which") or not base.limit
        draft.limit = (
            PLURAL if spans.says("ones") and not base.limit else 1 if is_one else base.limit
        )


def _is_choice(phrase: Superlative, ranked: Span, draft: Draft) -> bool:
    """ "Which is better, A or B?" shows both."""
    is_named = any(about(rule) == ranked.meaning for rule in draft.filters)
    return phrase.word.meaning == "more" and (is_named or ranked.meaning in GRAINS)
