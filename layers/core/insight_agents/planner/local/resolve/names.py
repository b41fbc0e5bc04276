"""Turns the spans that name members into filters, or asks which member is meant."""

import re
from collections.abc import Sequence

from insight_agents.domain.plan import Filter, MemberFilter, NumberFilter, TextFilter
from insight_agents.generator import format as fmt
from insight_agents.planner.local.context import Context, Refusal
from insight_agents.planner.local.resolve.labels import (
    GOODS,
    PEOPLE,
    drop_label,
    labels_of,
    read_flags,
    read_literals,
    read_namesakes,
    read_numbered,
    read_states,
    split_off_label,
)
from insight_agents.planner.local.spans import RANKS, Span, Spans
from insight_agents.planner.local.words import Word, as_written
from insight_agents.planner.members import MOST_OFFERED, PLACES, Found, is_sure, tokens

_MOST_MEMBERS = 2000
_BETWEEN_NAMES = ("and", "or", "&", "in", "for", "from", "to", "by", "on", "at", "'s", "?", ".")
_LINKS = ("and", "&", ",", "or", "in", "for", "/", "-", "+", "from", "to")


def resolve_members(spans: Spans, context: Context) -> None:
    read_literals(spans, context)
    read_flags(spans, context)
    read_numbered(spans, context)
    read_states(spans, context)
    read_namesakes(spans, context)
    _join_parts(spans, context)
    failures = []
    for span in spans.each("member"):
        try:
            if not span.filters:
                _resolve(span, spans, context)
        except Refusal:
            failures.append(span)
    for span in failures:  # the others in its list may now say which dimension is meant
        _resolve(span, spans, context)
    for span in spans.of("member"):
        drop_label(span)


def run_together(first: Span, second: Span) -> list[Word]:
    """The words of both, if what stands between them could be inside a name."""
    if len(second.lead) > 2 or second.led_by(*_BETWEEN_NAMES):
        return []
    return [*first.words, *(Word(text, text, " ") for text in second.lead), *second.words]


def _join_parts(spans: Spans, context: Context) -> None:
    """A number or another name beside a name is part of it, if some member has both."""
    for span in spans.each("member"):
        for other in (span.after, span.before):
            first, second = (span, other) if other is span.after else (other, span)
            is_size = other.role == "number" and not second.lead
            is_size &= other.before.role not in (*RANKS, "test")
            is_loose = (is_size or other.role == "member") and not (span.filters or other.filters)
            words = run_together(first, second) if is_loose else []
            if words and context.find(as_written(words)):
                span.words, span.senses = words, {}
                span.absorb(other)


def _resolve(span: Span, spans: Spans, context: Context) -> None:
    if _is_one_day(span, spans):
        span.becomes("period", "")
        return
    span.meaning, labels = "", labels_of(span, context)
    found = _find(span, labels, context)
    if not any(fit.whole for fit in found):
        is_filler = "filler" in span.senses and len(span.text) < 4
        found = [] if is_filler else _shortened(span, context) or found
    if known := span.senses.get("member"):
        is_calendar = known.startswith(("weekday", "day_type")) and not labels
        if is_calendar or not any(fit.whole for fit in found):
            span.filters = _built_in(known, span, context)
            return
    if not found:
        span.filters = _currency(span, context)
        if span.filters or _split(span, spans, context):
            return
        if split_off_label(span, spans, context):
            _resolve(span, spans, context)
            return
        raise _missing(span, labels, context)
    fit = _choose(found, labels, span, spans, context)
    is_near_miss = not fit.whole and _is_elsewhere(span, fit)
    if is_sure(fit) and not is_near_miss:
        span.filters = [MemberFilter(dimension=fit.dimension, members=fit.names)]
    elif fit.dimension in PLACES or is_near_miss:
        raise _missing(span, labels, context)
    elif _is_kind(span, fit, spans) and fit.dimension not in (*PEOPLE, "order"):
        span.filters, span.family = [_family(fit, span, context)], True
    else:
        count = fmt.counted(len(fit.names), _label(fit.dimension, context))
        swaps = fit.names[:MOST_OFFERED]
        swaps += [f'all products with "{span.written}" in the name'] * (fit.dimension == "product")
        message = f"“{span.written}” matches {count}. Which do you mean?"
        raise Refusal("clarify", message, [span], swaps)


def _is_one_day(span: Span, spans: Spans) -> bool:
    """With no other period, "on Monday" is the latest Monday and not all of them."""
    if not span.senses.get("member", "").startswith(("weekday:", "day_type:Weekend")):
        return False
    is_habit = span.is_plural or span.led_by("a", "each", "every")
    is_habit |= spans.says("do", "does") and not spans.says("did")
    is_listed = any(other is not span and "member" in other.senses for other in spans)
    is_scoped = spans.has("period", "statistic", "share", "versus", "not")
    return bool(span.lead) and not (is_habit or is_listed or is_scoped)


def _find(span: Span, labels: Sequence[str], context: Context) -> list[Found]:
    """Whole names come before parts, and the labelled dimension before the others."""
    texts = [
        span.written,
        span.text,
        re.sub(r"['’]s?$", "", span.written),
        span.senses.get("alias", ""),
    ]
    fits: list[list[Found]] = []
    for text in dict.fromkeys(text.casefold() for text in texts if text):
        for dimensions in (labels, None) if labels else (None,):
            found = context.find(text, dimensions)
            if text.isdigit():
                found = [fit for fit in found if fit.whole and (dimensions or not labels)]
            if any(fit.whole and not fit.respelled for fit in found):
                return found
            fits.append(found)
    is_code = len(span.text) > 5 and " " not in span.text and any(c.isdigit() for c in span.text)
    if is_code and context.has("order") and not any(fits):
        return [fit for fit in context.find(span.text, ["order"]) if fit.whole]
    return next((found for found in fits if any(fit.whole for fit in found)), None) or next(
        (found for found in fits if found), []
    )


def _shortened(span: Span, context: Context) -> list[Found]:
    """The start of one category's name: "tech"."""
    names = [
        (dimension, name)
        for dimension in ("category", "sub_category")
        if context.has(dimension) and len(span.text) > 3 and span.text.isalpha()
        for name in context.index.names(dimension).containing(span.text)
        if name.isalpha() and name.casefold().startswith(span.text)
    ]
    is_cut = len(names) == 1 and len(names[0][1]) > len(span.text) + 3
    return [Found(names[0][0], [names[0][1]], whole=True)] if is_cut else []


def _choose(
    found: list[Found], labels: Sequence[str], span: Span, spans: Spans, context: Context
) -> Found:
    """The dimension that is meant, when the words fit members of several."""
    by_name = {fit.dimension: fit for fit in found}
    listed = [other.dimension for other in spans.of("member")]
    if name := next((name for name in (*labels, *listed) if name in by_name), None):
        return by_name[name]
    is_person = "customer" in by_name and is_sure(by_name["customer"]) and not span.is_plural
    if not found[0].whole and not is_person and (goods := by_name.keys() & set(GOODS)):
        return by_name[min(goods, key=GOODS.index)]
    for kin in (GOODS, PLACES, PEOPLE, (found[0].dimension,)):
        if by_name.keys() <= set(kin):
            return by_name[min(by_name, key=kin.index)]
    meanings = [f"{_label(fit.dimension, context)} {fit.names[0]}" for fit in found]
    message = f"“{span.written}” could be {fmt.join([f'the {m}' for m in meanings], 'or')}."
    raise Refusal("clarify", f"{message} Which do you mean?", [span], meanings)


def _is_kind(span: Span, fit: Found, spans: Spans) -> bool:
    """Whether the words mean every member that they fit: "mugs", "which mug", "all linen"."""
    before, after = span.before, span.after
    is_plural = span.is_plural and tokens(span.text)[-1:] != list(fit.words[-1:])
    is_asked = span.led_by("all", "any", "which", "each", "every") or span.lead[-1:] == ("what",)
    is_ranked = span.follows(*RANKS, "number", "count")
    is_ranked |= span.follows("verb", "metric") and before.before.role in (*RANKS, "number")
    is_range = after.entity in GOODS and after.is_plural and not after.lead
    is_range |= spans.next_word(span) in ("range", "family", "stuff", "line")
    return span.family or is_plural or is_asked or is_ranked or is_range


def _is_elsewhere(span: Span, fit: Found) -> bool:
    """In "sales in Paris", a product with Paris in its name is not what is meant."""
    is_place = span.lead[-1:] in (("in",), ("to",), ("at",), ("via",)) and fit.words == (span.text,)
    return (is_place or "alias" in span.senses) and fit.dimension in ("product", "sku")


def _family(fit: Found, span: Span, context: Context) -> Filter:
    text = " ".join(fit.words)
    if all(text in name.casefold() for name in fit.names):
        names = context.index.names(fit.dimension)
        if len(fit.names) > _MOST_MEMBERS or len(names.containing(text)) == len(fit.names):
            return TextFilter(dimension=fit.dimension, text=text)
    if len(fit.names) > _MOST_MEMBERS:
        raise Refusal("clarify", f"“{span.written}” matches too many names. Add a word.")
    return MemberFilter(dimension=fit.dimension, members=fit.names)


def _split(span: Span, spans: Spans, context: Context) -> bool:
    """Several names in a row, as in "west furniture sales". Only one may be a part of a name."""
    for cut in reversed(range(1, min(len(span.words), 12))):
        link = tuple(word.text for word in span.words[cut : cut + 1] if word.text in _LINKS)
        parts = [
            Span("member", "", span.words[:cut], span.start, span.lead),
            Span("member", "", span.words[cut + len(link) :], span.start + cut + len(link), link),
        ]
        if parts[1].words and _are_names(parts, context):
            trial = Spans(parts)
            try:
                for part in parts:
                    _resolve(part, trial, context)
            except Refusal as refusal:
                if refusal.outcome == "clarify":
                    raise
                continue
            if link or len({part.dimension for part in trial}) > 1:
                spans.swap(span, list(trial))
                return True
    return False


def _are_names(parts: list[Span], context: Context) -> bool:
    for part in parts:
        part.senses = context.vocabulary.of(part.words)
    is_known = [bool(context.find(part.text)) or _is_whole(part, context) for part in parts]
    if parts[1].words[0].text == "friday" and not parts[1].lead:
        return False  # "Black Friday" is no colour on a weekday
    if all(is_known):
        return bool(parts[1].lead) or any(_is_whole(part, context) for part in parts)
    return _is_whole(parts[0], context) and len(parts[1].words) > 1


def _is_whole(span: Span, context: Context) -> bool:
    is_built_in = bool(span.senses.keys() & {"member", "alias"})
    return is_built_in or any(fit.whole for fit in context.find(span.text))


def _built_in(meaning: str, span: Span, context: Context) -> list[Filter]:
    dimension, _, member = meaning.partition(":")
    if dimension == "hours":
        first, last = map(int, member.split("-"))
        return [
            NumberFilter(column="hour", op=">=", value=first),
            NumberFilter(column="hour", op="<", value=last),
        ]
    if dimension == "abroad":
        country = context.catalogue.dimension("country")
        swaps = [f"outside {name}" for name in country.examples[:1]] if country else []
        raise Refusal("clarify", "Which country is home? Ask for sales outside it.", [span], swaps)
    return [MemberFilter(dimension=dimension, members=[member])]


def _currency(span: Span, context: Context) -> list[Filter]:
    code = span.text.upper()
    is_loaded = any(code in source.currencies for source in context.catalogue.sources)
    return [MemberFilter(dimension="currency", members=[code])] if is_loaded else []


def _missing(span: Span, labels: Sequence[str], context: Context) -> Refusal:
    is_place = span.lead[-1:] in (("in",), ("at",))
    places = [name for name in context.index.everyday if name not in (*GOODS[3:], *PEOPLE)]
    near = context.index.near(span.written, labels or (places if is_place else None))
    names = list(dict.fromkeys(match.name for match in near))[:3]
    message = f"I can't find “{span.written[:80]}” in your data."
    if names:
        message += f" The nearest: {fmt.join(names, 'or')}."
    is_name = bool(labels or names or span.lead) or span.written[0].isupper()
    return Refusal("no_data" if is_name else "not_understood", message, [span], names)


def _label(dimension: str, context: Context) -> str:
    known = context.catalogue.dimension(dimension)
    return fmt.lower(known.label) if known else dimension
