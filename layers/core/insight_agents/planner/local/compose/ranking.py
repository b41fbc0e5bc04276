"""Rankings: what is ranked, within what, and how many rows."""

from insight_agents.domain.plan import Order, Summary
from insight_agents.planner.local.compose.criteria import OWNED, order_by, order_of
from insight_agents.planner.local.compose.draft import Draft, column
from insight_agents.planner.local.compose.metrics import (
    PER_ORDER,
    is_per_line,
    is_total,
    line_column,
    metric_of,
)
from insight_agents.planner.local.compose.sorting import (
    PLURAL,
    offset_of,
    read_places,
    read_sorting,
    whole,
)
from insight_agents.planner.local.compose.superlatives import Superlative, superlatives
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.resolve.labels import GOODS
from insight_agents.planner.local.spans import EACH, GRAINS, RANKS, WHICH, Span, about, use
from insight_agents.planner.local.words import Number

_WITHIN = (*EACH, "within")
_LINKS = ("with", "their", "and", ",")
_LEAD = ("and", "by", "how", "much")
"""Asks for the runner-up too."""


def read_ranking(draft: Draft) -> None:
    if not (found := superlatives(draft.spans)):
        read_sorting(draft)
        return
    further = _further(found, draft)
    phrase, is_both_ends = _merged(found, draft)
    use(phrase.word, *(span for span in phrase.modifiers if span.role in RANKS))
    if _is_extreme(phrase, draft):
        return
    ranked = _ranked(phrase, draft)
    if not (ranked or draft.groups or draft.inherits_rows):
        _without_rows(phrase, draft)
        return
    draft.order = order = order_of(phrase, draft)
    draft.also_ranked += further
    if is_both_ends:
        draft.also_ranked = [
            order.model_copy(update={"descending": not order.descending}),
            *further,
        ]
    use(*draft.spans.of("sort"))
    _limit(phrase, ranked, draft)
    if phrase.is_many and phrase.spans[0].led_by(*OWNED) and not draft.spans.says("each"):
        _as_one_figure(phrase, draft)
    if ranked:
        _within(ranked, draft)
        _restore_rivals(ranked, draft)


def _as_one_figure(phrase: Superlative, draft: Draft) -> None:
    """ "How much did the top five make", "the average sales of the top five"."""
    spans = draft.spans
    asked = phrase.word.earlier(lambda span: span.role == "metric")
    if asked and asked.statistic in ("avg", "median") and is_total(asked.meaning, draft.catalogue):
        draft.summary = Summary(fn="avg" if asked.statistic == "avg" else "median")
        asked.statistic = None
    elif any(span.led_by("much") and span.led_by("of") for span in spans.all):
        draft.summary = Summary(fn="share")
    else:
        draft.with_total = spans.says("total", "much", "sum") or spans.had("metric", "aov")


def _within(ranked: Span, draft: Draft) -> None:
    """The groups that each have a ranking of their own."""
    if ranked in draft.named and ranked.led_by(*_WITHIN):
        return
    others = [span for span in draft.named if span.meaning != ranked.meaning]
    for span in others:  # "what people spend most on" has no row for each of them
        is_listed = span.is_governed or span.led_by(*_LINKS) or _is_paired(span.after)
        if span.meaning == "customer" and span.is_plural and not is_listed and draft.limit:
            draft.groups[:] = [name for name in draft.groups if name != span.meaning]
    if units := [span for span in others if span.meaning == "order" and span.led_by("per")]:
        raise not_understood(*units)
    within = [
        span.meaning
        for span in others
        if span.led_by(*_WITHIN) or (span.led_by("which") and ranked.led_by("which"))
    ]
    within += [
        span.meaning for span in others if _is_paired(span) and span.before.meaning in within
    ]
    said = {ranked.meaning, *(span.meaning for span in others)}
    within += [name for name in draft.groups if name not in said]  # "in Spain and in Italy"
    draft.per = [column(name) for name in dict.fromkeys(within)]
    draft.groups.sort(key=lambda name: column(name) not in draft.per)
    if not within and draft.spans.tail[-2:] in (("in", "each"), ("for", "each")):
        raise beyond("a ranking within another one's rows. Ask for each in turn")


def _restore_rivals(ranked: Span, draft: Draft) -> None:
    """ "Is Spain our best market?" and "who is second to Spain?" are about all of them."""
    is_guess = draft.spans.all[0].lead[:1] in (("is",), ("was",), ("are",), ("were",))
    for rule in list(draft.filters):
        is_one = rule.kind == "members" and len(rule.members) == 1 and not rule.exclude
        if not is_one or about(rule) != ranked.meaning:
            continue
        if is_guess or draft.offset:
            draft.filters.remove(rule)
        elif any(span.text == "than" for span in draft.spans.all):
            raise beyond("which rows are ahead of another. Ask for the whole ranking")


def _further(found: list[Superlative], draft: Draft) -> list[Order]:
    """More rankings of the same rows: "top 5 by sales and by profit"."""
    metrics, orders = draft.spans.of("metric"), []
    for span in metrics[1:]:
        phrase = next((p for p in reversed(found) if p.word.start < span.start), None)
        if not phrase:
            continue
        is_own = phrase is not found[0] and (
            span in phrase.modifiers or span.before in phrase.spans
        )
        is_again = span.led_by("and") and span.led_by("by", "which") and span.before in metrics
        if not (is_own or is_again) or span.meaning == metrics[0].meaning:
            continue
        is_opposed = phrase.word.role != found[0].word.role
        if is_own and is_opposed and not phrase.word.led_by("which", "who"):
            raise not_understood(phrase.word)  # "highest sales but lowest profit"
        orders.append(order_by(phrase.word, span, draft))
        if is_own:
            _agree(found[0], phrase)
            found.remove(phrase)
            use(phrase.word, phrase.number)
    return orders


def _agree(phrase: Superlative, other: Superlative) -> None:
    """Rankings that share a plan have the same rows, and as many."""
    for one, two in ((phrase.noun, other.noun), (phrase.number, other.number)):
        if one and two and (one.meaning, one.number) != (two.meaning, two.number):
            raise not_understood(other.word)


def _merged(found: list[Superlative], draft: Draft) -> tuple[Superlative, bool]:
    """One ranking may be worded twice. Also says whether it is asked for from both ends."""
    phrase, *others = found
    is_both_ends = False
    for other in others:
        _agree(phrase, other)
        is_opposed = other.word.role != phrase.word.role and phrase.word.meaning != "more"
        is_loss = draft.spans.first("verb", "loss") or draft.spans.says("cost", "costs")
        stretch = [s for s in draft.spans.all if phrase.word.start < s.start <= other.word.start]
        if other.number and phrase.number and any(span.role == "not" for span in stretch):
            raise not_understood(other.word)  # "the top ten that are not in Spain's top ten"
        is_listed = any(span.led_by("and", "&") or span.role == "versus" for span in stretch)
        is_listed |= bool(other.noun and other.spans[0].led_by(","))
        if other.ordinal and not is_opposed:  # "the best, and the second best"
            if other.ordinal.meaning != "2" or phrase.number or phrase.ordinal:
                raise not_understood(other.ordinal)
            other.ordinal.role, other.ordinal.number = "number", Number(2)
            other.number = other.ordinal
        if is_opposed and is_listed:  # "which is best and which is worst"
            is_both_ends = True
        elif is_opposed and not is_loss:  # "losing most" is "lowest profit"
            raise not_understood(other.word)
        elif is_opposed and not draft.spans.first("verb", "loss"):
            phrase.word.role = other.word.role
        use(other.word, other.number if phrase.number else None)
        phrase.number, phrase.noun = phrase.number or other.number, phrase.noun or other.noun
        phrase.modifiers += other.modifiers
    return phrase, is_both_ends


def _is_extreme(phrase: Superlative, draft: Draft) -> bool:
    """ "The longest delay for each carrier" is the largest value on a line, and ranks nothing."""
    span = phrase.word.after
    if span.role != "metric" or span.statistic or span.led_by("by") or phrase.noun or phrase.number:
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
    outer = {span.meaning for span in groups if span.led_by(*_WITHIN)}
    if free := asked or [s for s in groups if s.meaning not in outer and not _is_paired(s)]:
        return free[0]
    is_tail = groups and groups[0].start < phrase.word.start and draft.spans.has("metric")
    if (not is_tail or phrase.word.meaning == "sold") and (unsaid := _unsaid(phrase, draft)):
        draft.group(unsaid.meaning)
        return unsaid
    return groups[0] if groups else None


def _is_paired(span: Span) -> bool:
    """The second group of "by country and category"."""
    is_listed = span.lead == (",",) and (span.before.led_by("by") or span.after.role == "dimension")
    return span.before.role == "dimension" and (is_listed or span.led_by("and", "x", "&", "/"))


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
        if span.dimension == "weekday" and is_ranked and not draft.groups:
            return span.implies("dimension", "day")
    if spans.find(lambda span: span.counted and span.start < word.start) and not draft.groups:
        return None  # "how many days did we top 500" ranks no products
    if spans.says("who") and not (draft.groups or draft.inherits_rows):
        return word.implies("dimension", "customer")
    listed = [r for r in draft.filters if r.kind == "members" and len(r.members) > 1]
    listed = [rule for rule in listed if not rule.exclude and not draft.groups]
    if len(listed) == 1 and spans.says("which") and not draft.inherits_rows:
        return word.implies("dimension", listed[0].dimension)  # "of A, B and C, which is best"
    if (value := spans.first("metric", "order_value", "basket_size")) in phrase.modifiers and value:
        value.meaning = PER_ORDER[value.meaning]
        return value.implies("dimension", "order")
    if last.text.startswith("spender"):
        return last.implies("dimension", "customer")
    if word.after.is_a("versus", *GRAINS[:-1]) and not word.after.after.is_plural:
        return word.implies("dimension", word.after.meaning)  # "the biggest month on month drop"
    if last.role == "change" and any(span.lead == ("by",) for span in draft.named):
        return None  # "biggest risers by state" are states
    following = spans.next_word(last)
    is_noun = word.meaning == "sold" or following.startswith("performer")
    is_noun |= last.role != "member" and last.text.endswith(("ler", "ver", "ner", "ers"))
    is_implied = (
        spans.has("verb", "change") or phrase.number or last.text in ("profitable", "popular")
    )
    if draft.inherits_rows:
        is_implied = spans.has("verb") and spans.says("what")
    is_split = all(span.led_by("each", "every") for span in draft.named) and not spans.has("metric")
    if not is_noun and ((draft.groups and not (draft.named and is_split)) or not is_implied):
        return None
    unsaid = (word if last.number else last).implies("dimension", product)
    unsaid.family = following == "performers" or word.text == "bestselling"
    return unsaid


def _limit(phrase: Superlative, ranked: Span | None, draft: Draft) -> None:
    spans, base = draft.spans, draft.base
    number = phrase.number or spans.find(lambda span: _is_size(span, ranked))
    if read_places(draft) or _is_part_of_total(phrase):
        return
    ordinal = phrase.ordinal or spans.first("ordinal")
    is_place = ordinal and ordinal.text != "next" and int(ordinal.meaning) > 0
    use(number, ordinal if is_place else None)
    if any("first" in (span.after.text, spans.next_word(span)) for span in phrase.modifiers):
        draft.limit = whole(number) if number else None  # "highest margin first"
    elif ordinal and is_place:
        draft.limit, draft.offset = 1, offset_of(ordinal)
    elif number and number.number and number.number.percent and 0 < number.number.value <= 100:
        draft.limit_share = number.number.value / 100
    elif number:
        draft.limit = whole(number)
    elif ranked and not _is_choice(phrase, ranked, draft):
        is_many = ranked.is_plural or ranked.family
        is_many |= any(span.role == "change" and span.is_plural for span in phrase.modifiers)
        is_many &= not (ranked.led_by("among", "of") and phrase.word.led_by("has", "is"))
        is_many |= ranked.text == "who" and spans.says("are", "were")
        draft.limit = PLURAL if is_many else 2 if spans.tail[:4] == _LEAD else 1
    elif base and not draft.named and phrase.word.meaning != "more":
        is_one = spans.says("one", "which") or not base.limit
        draft.limit = (
            PLURAL if spans.says("ones") and not base.limit else 1 if is_one else base.limit
        )


def _is_part_of_total(phrase: Superlative) -> bool:
    """ "The top 80% of sales" is not 80% of the rows."""
    span = phrase.number
    if not (span and span.number and span.number.percent and span.after.led_by("of")):
        return False
    is_total_named = span.after.role == "metric" and not span.after.entity
    if is_total_named and phrase.word.role == "low":
        raise not_understood(span)
    return is_total_named


def _is_size(span: Span, ranked: Span | None) -> bool:
    """Whether a number away from the superlative says how many rows are wanted."""
    is_others = span.after.role == "dimension" and not span.after.lead and span.after is not ranked
    return bool(span.number and not span.number.percent and not is_others)


def _is_choice(phrase: Superlative, ranked: Span, draft: Draft) -> bool:
    """ "Which is better, A or B?" shows both."""
    is_named = any(about(rule) == ranked.meaning for rule in draft.filters)
    return phrase.word.meaning == "more" and (is_named or ranked.meaning in GRAINS)
