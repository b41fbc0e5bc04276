"""Rankings: what is ranked, by which metric, in which direction, and how many rows."""

from dataclasses import dataclass, field

from insight_agents.domain.metrics import METRICS, is_offered
from insight_agents.domain.plan import TIME, Aspect, Condition, Order
from insight_agents.planner.local.draft import Draft, column
from insight_agents.planner.local.measures import LAG, count_of, line_column, metric_of
from insight_agents.planner.local.naming import GOODS, dimension_of
from insight_agents.planner.local.spans import GRAINS, Span, Spans, beyond, not_understood, use

PLURAL = 10
_INSIDE = frozenset(
    ["performing", "single", "active", "used", "common", "frequent", "loyal", "overall"]
)
_EACH = ("each", "every", "per", "by", "within")
_SHOWING = ("with", "and", "showing", "show", "including", "plus", "their", "its", "alongside", ",")
_BY_ORDERS = (
    "frequent",
    "active",
    "loyal",
    "used",
    "common",
    "often",
    "frequently",
    "use",
    "chosen",
)


@dataclass
class Phrase:
    """ "The top 5 best selling Furniture products", as far as it runs without a break."""

    word: Span
    number: Span | None = None
    ordinal: Span | None = None
    modifiers: list[Span] = field(default_factory=list)
    noun: Span | None = None

    @property
    def spans(self) -> list[Span]:
        parts = [self.word, self.number, self.ordinal, *self.modifiers, self.noun]
        return sorted((part for part in parts if part), key=lambda part: part.start)


def phrases(spans: Spans) -> list[Phrase]:
    found: list[Phrase] = []
    for word in spans:
        if word.role not in ("high", "low") or any(word in p.modifiers for p in found):
            continue
        phrase, before = Phrase(word), spans.before(word)
        if before.role in ("number", "ordinal") and not before.used and not word.lead:
            phrase.number = before if before.role == "number" else None
            phrase.ordinal = before if before.role == "ordinal" else None
        part = spans.after(word)
        while set(part.lead) <= _INSIDE and not part.used:
            if part.role == "dimension" or (
                part.entity
                and (
                    phrase.number
                    or phrase.modifiers
                    or word.text
                    in ("top", "biggest", "largest", "best", "bottom", "smallest", "worst")
                )
                and not part.counted
                and not _is_modifier(part, spans)
            ):
                phrase.noun = part
                break
            if part.role == "number" and not phrase.number:
                phrase.number = part
            elif part.role in ("verb", "metric", "member", "change", "high", "low", "share"):
                phrase.modifiers.append(part)
            else:
                break
            part = spans.after(part)
        if phrase.number and phrase.number.number and phrase.number.number.percent:
            raise beyond("a top percentage of a list")
        found.append(phrase)
    return found


def _is_modifier(span: Span, spans: Spans) -> bool:
    """Whether "orders" is the measure, as in "the day with the biggest orders count"."""
    earlier = [s for s in spans.all if s.start < span.start and s.role == "dimension"]
    after = spans.after(span)
    return any(s.led_by("which", "what") for s in earlier) or (
        after.role == "dimension" and not after.lead
    )


def prepare_ranking(draft: Draft) -> None:
    """Settles which of "most orders" and "top customers" is a measure and which a group."""
    spans = draft.spans
    for phrase in phrases(spans):
        noun = phrase.noun
        if not noun:
            continue
        has_other = any(s.role == "dimension" and s.start < phrase.word.start for s in spans)
        is_amount = phrase.word.text in ("most", "fewest", "least", "more", "fewer")
        if (
            is_amount
            and has_other
            and not phrase.modifiers
            and noun.entity
            and noun.is_plural
            and not noun.lead
        ):
            noun.meaning = "units" if noun.text == "items" else count_of(noun.entity)
            noun.role, noun.senses = "metric", {}
        elif noun.role == "metric" and noun.entity:
            noun.role, noun.meaning = "dimension", noun.entity


def read_ranking(draft: Draft, groups: list[Span]) -> None:
    spans = draft.spans
    found = phrases_with(spans, groups)
    if not found:
        _sorting(draft, groups)
        return
    phrase, *others = found
    for other in others:
        if other.word.role != phrase.word.role and phrase.word.meaning != "more":
            draft.both_ends = True
        elif other.noun and phrase.noun and other.noun.meaning != phrase.noun.meaning:
            raise not_understood(other.word)
        phrase.number, phrase.noun = phrase.number or other.number, phrase.noun or other.noun
        phrase.modifiers += other.modifiers
        use(other.word, other.number)
    use(phrase.word, phrase.ordinal, *(s for s in phrase.modifiers if s.role in ("high", "low")))
    ranked = _ranked(phrase, groups, draft)
    metric = _metric(phrase, ranked, draft)
    if (
        not ranked
        and not draft.groups
        and not (draft.base and (draft.base.dimensions or draft.base.grain))
    ):
        _extreme(phrase, metric, draft)
        return
    descending, aspect = _direction(phrase, metric, draft)
    draft.order = Order(by=metric, of=aspect, descending=descending)
    use(*spans.of("sort"))
    _limit(phrase, ranked, draft)
    if ranked:
        within = [s for s in groups if s.meaning != ranked.meaning and s.led_by(*_EACH)]
        if phrase.noun or ranked.led_by("which", "what") or ranked.text == "who":
            draft.per = [column(span.meaning) for span in within]
            draft.groups.sort(key=lambda name: column(name) not in draft.per)


def phrases_with(spans: Spans, groups: list[Span]) -> list[Phrase]:
    """The phrases, with the groups that are already accounted for as their nouns."""
    for group in groups:
        group.used = False
    found = phrases(spans)
    use(*groups)
    return found


def _ranked(phrase: Phrase, groups: list[Span], draft: Draft) -> Span | None:
    spans = draft.spans
    if phrase.noun in groups:
        return phrase.noun
    asked = [s for s in groups if s.led_by("which", "what") or s.text in ("who", "where", "when")]
    free = [s for s in groups if not s.led_by(*_EACH)]
    if asked or free:
        return (asked or free)[0]
    name = _unnamed(phrase, draft)
    if name and not (
        groups
        and spans.first("metric")
        and groups[0].start < phrase.word.start
        and phrase.word.meaning != "sold"
    ):
        draft.group(name.meaning)
        return name
    return groups[0] if groups else None


def _unnamed(phrase: Phrase, draft: Draft) -> Span | None:
    """What is ranked in "best sellers", "which mug sold most" and "the biggest order value"."""
    spans, word = draft.spans, phrase.word
    if phrase.word.meaning == "more" and (
        draft.groups or not spans.says("what", "which") or len(list(spans.of("period"))) > 1
    ):
        return None
    product = draft.context.vocabulary.senses[("product",)]["dimension"]
    last = phrase.spans[-1]
    members = [s for s in spans.all if s.role == "member" and dimension_of(s) in GOODS]
    members = [
        s
        for s in members
        if s in phrase.modifiers
        or s.led_by("which", "what")
        or (spans.before(s) in phrase.spans and not s.lead)
    ]
    verb = spans.first("verb")
    if members:
        return Span("dimension", product, members[0].words, word.start)
    if value := spans.first("metric", "order_value", "basket_size"):
        if not draft.groups:
            value.meaning = "sales" if value.meaning == "order_value" else "units"
            return Span("dimension", "order", value.words, word.start)
    if verb and verb.text.startswith("spender"):
        return Span("dimension", "customer", verb.words, word.start)
    is_noun = (
        word.meaning == "sold"
        or word.text.endswith("ers")
        or last.text.endswith(("er", "ers"))
        and last.role == "verb"
    )
    is_noun = is_noun or spans.trail(last)[:1] in (("performers",), ("performer",))
    if (
        draft.base
        and (draft.base.dimensions or draft.base.grain)
        and not (is_noun or (verb and spans.says("what")))
    ):
        return None
    if (
        is_noun
        or (verb and not draft.groups)
        or (phrase.number and not draft.groups)
        or (spans.first("change") and not draft.groups)
    ):
        words = last.words if last.role != "number" else word.words
        made = Span("dimension", product, words, word.start)
        made.family = spans.trail(last)[:1] == ("performers",) or word.text == "bestselling"
        return made
    if (
        spans.says("what")
        and spans.first("metric", "profit", "units", "margin") in phrase.modifiers
        and last.text.endswith(("able", "ular"))
    ):
        return Span("dimension", product, last.words, word.start)
    return None


def _metric(phrase: Phrase, ranked: Span | None, draft: Draft) -> str:
    spans, word, catalogue = draft.spans, phrase.word, draft.context.catalogue
    metrics = list(spans.of("metric"))
    later = [span for span in metrics if span.start > word.start]
    named = [
        s for s in metrics if s.led_by("by", "terms", "based", "according") and not s.led_by("and")
    ]
    named += [span for span in phrase.modifiers if span in metrics]
    named += [s for s in later if not s.led_by(*_SHOWING) or (s.led_by(",") and len(s.lead) == 1)]
    is_shown_only = phrase.noun and phrase.spans[0].led_by(
        "of", "for", "from", "did", "on", "do", "does", "has", "have"
    )
    if not is_shown_only:
        named += [span for span in reversed(metrics) if span.start < word.start][-1:]
    if named:
        metric = metric_of(named[0], draft)
        if named[0].start > word.start and not is_shown_only:
            draft.metrics.insert(0, metric)
        return metric
    if verb := next((s for s in phrase.modifiers if s.is_a("verb", "discounted")), None):
        use(verb)
        verb.role, verb.meaning = "metric", "discounts"
        from insight_agents.planner.local.measures import discount_column

        metric = discount_column(catalogue) or "discounts"
    elif spans.first("verb", "loss"):
        metric = "profit"
    elif word.meaning == "price":
        metric = "asp"
    elif word.meaning == "busy" or spans.says(*_BY_ORDERS) or word.words[-1].text in _BY_ORDERS:
        metric = "orders" if is_offered("orders", catalogue) else "sales"
    elif draft.base and draft.base.order and not draft.implied and draft.base.order.by in METRICS:
        metric = draft.base.order.by
    else:
        metric = draft.fallback
    if not is_shown_only or not metrics:
        draft.metrics += [metric] * (not draft.base or metric != draft.fallback)
    return metric


def _direction(phrase: Phrase, metric: str, draft: Draft) -> tuple[bool, Aspect]:
    spans, word = draft.spans, phrase.word
    descending = word.role == "high"
    if any(span.role == "low" for span in phrase.modifiers):
        descending = False
    is_bad = (
        metric == LAG
        or metric.endswith(LAG)
        or (metric in METRICS and METRICS[metric].good == "down")
    )
    if is_bad and (word.text in ("best", "worst", "better", "worse") or word.meaning == "fast"):
        descending = not descending
    loss = spans.first("verb", "loss") or spans.first("metric", "loss")
    change = spans.first("change")
    if loss and metric != "profit" and not is_bad and not change:
        loss.role, loss.meaning, change, loss = "change", "down", loss, None
    if loss and metric == "profit" and not change:
        if loss.role == "verb":
            use(loss)
        if word.text not in ("worst",):
            descending = not descending
        if not descending:
            draft.having.append(Condition(metric="profit", op="<", value=0))
    if not change:
        return descending, "value"
    is_relative = (
        word.meaning == "fast"
        or bool(spans.take("share"))
        or change.text in ("growth rate", "growth %", "rate of growth")
    )
    is_relative |= spans.says("rate", "relative")
    if change.meaning == "down" and word.text != "worst":
        descending = not descending
    change.meaning = "change"
    return descending, "growth" if is_relative else "change"


def _limit(phrase: Phrase, ranked: Span | None, draft: Draft) -> None:
    spans = draft.spans
    number = phrase.number or spans.first("number")
    ordinal = phrase.ordinal or spans.first("ordinal")
    use(number, ordinal)
    if ordinal and ordinal.text != "next" and int(ordinal.meaning) > 0:
        draft.limit, draft.offset = 1, int(ordinal.meaning) - 1
    elif number:
        draft.limit = _whole(number)
    elif phrase.word.meaning == "more" and not (
        ranked
        and not any(
            rule.kind == "members" and rule.dimension == ranked.meaning for rule in draft.filters
        )
        and ranked.meaning not in GRAINS
    ):
        draft.limit = None
    elif ranked:
        is_many = (
            ranked.is_plural
            or ranked.family
            or (ranked.text == "who" and spans.says("are", "were"))
        )
        draft.limit = PLURAL if is_many else 1
    elif draft.base and not spans.says("one", "which"):
        draft.limit = draft.base.limit or PLURAL
    else:
        draft.limit = 1 if draft.base else None


def _whole(span: Span) -> int:
    if not span.number or span.number.value < 1 or span.number.value % 1 or span.number.money:
        raise not_understood(span)
    return int(span.number.value)


def _extreme(phrase: Phrase, metric: str, draft: Draft) -> None:
    """With nothing to rank, "the highest price" is the largest value on any line."""
    span = draft.spans.first("metric")
    stored = line_column(span.meaning, draft.context.catalogue) if span else None
    if phrase.word.meaning == "more":
        if draft.spans.first("period"):
            return  # "more than last year" is a comparison of periods
        raise not_understood(phrase.word)
    has_lines = any(draft.context.catalogue.dimension(name) for name in ("order", "product"))
    if span and not has_lines:
        draft.group("day")
        draft.order, draft.limit = Order(by=metric, descending=phrase.word.role == "high"), 1
    elif span and stored and stored not in ("sales", "sessions", "profit"):
        span.statistic = "max" if phrase.word.role == "high" else "min"
        draft.metrics.clear()
    else:
        raise not_understood(phrase.word)


def _sorting(draft: Draft, groups: list[Span]) -> None:
    """Orders and positions without a superlative: "ranked by profit", "which came second"."""
    spans, base = draft.spans, draft.base
    words = spans.take("sort")
    metrics = list(spans.of("metric"))
    by = [span for span in metrics if span.led_by("by") or spans.before(span) in words]
    inherited = base.order if base and not by else None
    metric = metric_of((by or metrics)[0], draft) if metrics else draft.fallback
    meanings = {word.meaning for word in words}
    numbers = list(spans.of("number"))
    ordinal = spans.first("ordinal")
    if ordinal and groups and groups[0].text in ("when", "date"):
        draft.groups[:] = ["day"]
        draft.having.append(Condition(metric=metric, op=">", value=0))
        draft.order, draft.limit = Order(by=TIME, descending=ordinal.meaning == "-1"), 1
        use(ordinal)
        return
    if ordinal and ordinal.text == "next" and base:
        draft.offset = base.offset + (base.limit or PLURAL)
        draft.limit = _whole(numbers[0]) if numbers else base.limit or PLURAL
        use(ordinal, *numbers[:1])
    elif ordinal and groups and int(ordinal.meaning) > (ordinal.start < groups[0].start):
        draft.limit, draft.offset = 1, int(ordinal.meaning) - 1
        draft.order = Order(by=metric)
        use(ordinal)
    elif len(numbers) == 2 and words and _whole(numbers[1]) >= _whole(numbers[0]):
        draft.offset = _whole(numbers[0]) - 1
        draft.limit = _whole(numbers[1]) - draft.offset
        use(*numbers)
    elif len(numbers) == 1 and (words or (base and not groups and (base.dimensions or base.limit))):
        draft.limit = _whole(numbers[0])
        use(*numbers)
    names = draft.groups or (base.dimensions if base else [])
    if "alphabetical" in meanings and names:
        draft.order = Order(by=column(names[0]), descending=False)
    elif words:
        descending = "ascending" not in meanings
        if "reverse" in meanings:
            descending = not (inherited.descending if inherited else True)
        is_timed = not by and meanings == {"ascending"} and all(name in GRAINS for name in names)
        aspect: Aspect = "change" if spans.first("change") else "value"
        if aspect == "change" and (spans.take("share") or spans.first("change", "growth")):
            aspect = "growth"
        draft.order = (
            inherited.model_copy(update={"descending": descending})
            if inherited
            else Order(
                by=TIME if is_timed and not spans.says("first") else metric,
                of=aspect,
                descending=descending,
            )
        )
        for change in spans.of("change"):
            change.meaning = "change"
