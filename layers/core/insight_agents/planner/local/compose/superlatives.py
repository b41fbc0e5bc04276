"""The phrases that rank: "the top 5 best selling Furniture products"."""

from dataclasses import dataclass, field

from insight_agents.planner.local.compose.metrics import count_of
from insight_agents.planner.local.context import not_understood
from insight_agents.planner.local.spans import HABITS, RANKS, WHICH, Span, Spans, drop

_INSIDE = (*HABITS, "performing", "single", "overall", "individual")
_MODIFIERS = ("verb", "metric", "member", "change", "share", *RANKS)
_AMOUNTS = ("most", "the most", "fewest", "least", "more", "fewer", "less")
_PASSIVES = ("bought", "ordered", "purchased")
_SIZES = ("top", "biggest", "largest", "best", "bottom", "smallest", "worst")


@dataclass
class Superlative:
    word: Span
    number: Span | None = None
    ordinal: Span | None = None
    modifiers: list[Span] = field(default_factory=list)
    noun: Span | None = None
    """What is ranked, when it follows without a break."""

    @property
    def spans(self) -> list[Span]:
        parts = [self.word, self.number, self.ordinal, *self.modifiers, self.noun]
        return sorted((part for part in parts if part), key=lambda part: part.start)

    @property
    def is_many(self) -> bool:
        return bool(self.number or (self.noun and self.noun.is_plural))


def superlatives(spans: Spans) -> list[Superlative]:
    found: list[Superlative] = []
    for word in spans:
        if word.role in RANKS and not any(word in other.modifiers for other in found):
            found.append(_starting(word))
    return found


def settle_nouns(spans: Spans) -> None:
    """Says which of "most products" and "top customers" is a measure and which a group."""
    _items(spans)
    for span in spans.of("dimension"):  # "the customer who spent most"
        if span.text == "who" and span.follows("dimension") and span.after.role == "verb":
            span.after.lead = ("who", *span.after.lead)
            drop(span)
    for span in spans.of("metric", "customers"):  # "bought most by customers in Spain"
        is_agent = span.lead == ("by",) and span.after.role == "member" and not span.counted
        if is_agent and span.earlier(lambda other: other.text in _PASSIVES):
            span.used = True
    for phrase in superlatives(spans):
        _movers(phrase, spans)
        noun, after = phrase.noun, phrase.word.after
        if phrase.word.text in _AMOUNTS and after.entity and after.after.role == "test":
            after.role, after.counted = "metric", after.entity  # "most orders over 100"
            continue
        _measure_before(phrase.word)
        if not noun or not noun.entity:
            continue
        _measure_after(noun)
        has_rows = phrase.word.earlier(lambda span: span.role == "dimension")
        is_counted = phrase.word.text in _AMOUNTS and has_rows and noun.is_plural
        if is_counted and (losses := [s for s in phrase.modifiers if s.meaning == "loss"]):
            raise not_understood(*losses)
        if is_counted and not phrase.number and all(s.role == "member" for s in phrase.modifiers):
            noun.becomes("metric", "units" if noun.text == "items" else count_of(noun.entity))
            noun.senses = {}
        else:
            noun.becomes("dimension", noun.entity)


def _items(spans: Spans) -> None:
    """ "Which items sold" lists products, though "items sold" is a measure."""
    for span in spans.of("metric", "units"):
        if span.text in ("items sold", "items ordered") and span.lead[-1:] == ("which",):
            noun, verb = span.implies("dimension", "product", "which"), span.implies("verb", "sold")
            noun.words, verb.words, verb.start = span.words[:1], span.words[1:], span.start + 1
            spans.swap(span, [noun, verb])
        elif span.text.startswith("item") and span.before.meaning == "price":
            span.becomes("dimension", "product")  # "the most expensive item"


def _measure_before(word: Span) -> None:
    """In "at what hour do orders peak", orders are what the hours are ranked by."""
    span = word.before
    is_count = span.is_a("dimension", "order") and span.is_plural and not span.is_governed
    if is_count and span.earlier(lambda other: other.role == "dimension" and other.led_by(*WHICH)):
        span.becomes("metric", "orders")


def _movers(phrase: Superlative, spans: Spans) -> None:
    """ "Top movers" sell most, and "biggest movers" changed most."""
    is_change = phrase.word.text in ("biggest", "largest") or spans.has("versus")
    for span in phrase.modifiers:
        if is_change and span.text.startswith("mover"):
            span.becomes("change", "change")


def _measure_after(noun: Span) -> None:
    """In "the worst days for orders", orders are what the days are ranked by."""
    span = noun.after
    is_count = span.is_a("dimension", "order", "customer", "line") and span.is_plural
    if is_count and span.led_by("for", "by", "terms") and span.after.role not in ("test", "member"):
        span.becomes("metric", count_of(span.meaning))


def _starting(word: Span) -> Superlative:
    phrase = Superlative(word)
    if word.follows("number") and not word.before.used:
        phrase.number = word.before
    elif word.follows("ordinal"):
        phrase.ordinal = word.before
    part = word.after
    while part.led_only_by(*_INSIDE) or (
        part.before.number and part.led_only_by("of", "my", "our")
    ):
        if part.role == "dimension" or _is_noun(part, phrase):
            phrase.noun = part
            break
        is_modifier = part.role in _MODIFIERS or part.text == "non"
        if part.used or not (is_modifier or (part.number and not phrase.number)):
            break
        if part.number:
            phrase.number = part
        else:
            phrase.modifiers.append(part)
        part = part.after
    return phrase


def _is_noun(span: Span, phrase: Superlative) -> bool:
    """Whether "orders" are ranked, as in "biggest orders", and not the measure."""
    is_sized = phrase.number or phrase.modifiers or phrase.word.text in _SIZES
    is_measure = span.counted or (span.after.role == "dimension" and not span.after.lead)
    is_asked = span.earlier(lambda other: other.role == "dimension" and other.led_by(*WHICH))
    return bool(span.entity and is_sized and not (span.used or is_measure or is_asked))
