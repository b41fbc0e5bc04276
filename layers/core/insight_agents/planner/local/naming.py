"""Resolves the spans that name members, or point at rows of the last answer, into filters."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import TIME, Filter, MemberFilter, NumberFilter, TextFilter
from insight_agents.generator import format as fmt
from insight_agents.planner.local.spans import (
    GRAINS,
    NOTHING,
    Context,
    Refusal,
    Span,
    Spans,
    not_understood,
    use,
)
from insight_agents.planner.members import MOST_OFFERED, PLACES, Found, is_sure, tokens

GOODS = ("category", "sub_category", "brand", "product", "sku", "asin")
"""Coarsest first, which is how a name that two of them share is read."""
_KIN = (GOODS, PLACES, ("customer", "customer_id"))
_MOST_MEMBERS = 2000


def resolve_members(spans: Spans, context: Context) -> None:
    for marker in spans.of("contains"):
        _literal(marker, spans, context)
    _flags(spans, context)
    _join_parts(spans, context)
    failures = []
    for span in spans.of("member"):
        try:
            if not span.filters:
                _resolve(span, spans, context)
        except Refusal:
            failures.append(span)
    for span in failures:  # the others in its list now say which dimension is meant
        _resolve(span, spans, context)
    for span in spans.of("member"):
        _drop_label(span, spans)


def dimension_of(span: Span) -> str:
    rule = span.filters[-1] if span.filters else None
    return "" if not rule else rule.column if rule.kind == "number" else rule.dimension


def _literal(marker: Span, spans: Spans, context: Context) -> None:
    sides = (spans.after(marker), spans.before(marker))
    sides = sides[::-1] if marker.text.startswith("in ") else sides
    text = next((s for s in sides if s.role in ("member", "unknown", "period", "number")), None)
    use(marker)
    if text is None or text.filters:
        return
    label = spans.nearest(text, lambda span: span.role == "dimension")
    dimension = label.meaning if label and context.catalogue.dimension(label.meaning) else "product"
    if dimension == "order" or (marker.text in ("named", "called") and dimension != "product"):
        return
    wanted = text.written.strip("\"'")
    if dimension in context.index.dimensions:
        names = context.index.names(dimension).names
        if not any(wanted.casefold() in name.casefold() for name in names):
            text.role, text.family = "member", True
            return
    text.role, text.family = "member", True
    text.filters = [TextFilter(dimension=dimension, text=wanted)]
    if label and label.meaning == dimension and not is_governed(label, spans):
        spans.absorb(text, label)


def _join_parts(spans: Spans, context: Context) -> None:
    """A number or a size beside a name is part of it, when some member has both."""
    for span in spans.of("member"):
        for other in (spans.after(span), spans.before(span)):
            first, second = sorted((span, other), key=lambda part: part.start)
            is_loose = other.role in ("number", "unknown") or (
                other.role == "member" and second.lead in (("of",), ("with",), ("-",), ("/",))
            )
            if (
                span.filters
                or other.used
                or not is_loose
                or (second.lead and other.role != "member")
            ):
                continue
            if other.role == "number" and spans.before(other).role in ("high", "low", "test"):
                continue
            if context.index.find(f"{first.text} {second.text}", None, context.is_word):
                span.words, span.meaning = first.words + second.words, ""
                spans.absorb(span, other)


def _resolve(span: Span, spans: Spans, context: Context) -> None:
    labels = _labels(span, spans, context)
    if _is_one_day(span, spans):
        span.role, span.meaning = "period", ""
        return
    if known := span.senses.get("member"):
        own = [fit for fit in context.index.find(span.text) if fit.whole and not fit.respelled]
        if not own or (known.startswith(("weekday", "day_type")) and not labels):
            span.filters = _built_in(known, span, context)
            return
    found = _find(span, labels, context)
    if not found and (currency := _currency(span, context)):
        span.filters = currency
        return
    if not found and _split(span, spans, context):
        return
    if not found:
        raise _missing(span, labels, context)
    fit = _choose(found, span, spans, context)
    is_kind = span.family or _is_kind(span, fit, spans)
    if fit.whole or (is_sure(fit) and not _is_elsewhere(span, fit)):
        span.filters = [MemberFilter(dimension=fit.dimension, members=fit.names)]
    elif fit.dimension in PLACES or _is_elsewhere(span, fit):
        raise _missing(span, labels, context)
    elif is_kind and fit.dimension not in ("customer", "customer_id", "order"):
        span.filters, span.family = [_family(fit, span, context)], True
    else:
        count = fmt.counted(len(fit.names), _label(fit.dimension, context))
        message = f"“{span.written}” matches {count}. Which do you mean?"
        swaps = fit.names[:MOST_OFFERED]
        if fit.dimension == "product":
            swaps = [*swaps, f'all products with "{span.written}" in the name']
        raise Refusal("clarify", message, [span], swaps)


def _is_one_day(span: Span, spans: Spans) -> bool:
    """With no other period, "on Monday" is the latest Monday and not all of them."""
    is_day = span.senses.get("member", "").startswith(("weekday:", "day_type:Weekend"))
    if (
        not is_day
        or span.is_plural
        or not (span.led_by("on", "over", "for") or span.text == "the weekend")
    ):
        return False
    others = ("period", "statistic", "share", "versus", "not")
    is_listed = any(s is not span and "member" in s.senses for s in spans)
    return not (
        is_listed
        or span.led_by("a", "each", "every")
        or spans.says("do", "does")
        and not spans.says("did")
        or any(s.role in others for s in spans)
    )


def _flags(spans: Spans, context: Context) -> None:
    """A yes-or-no column stands for its yes: "orders with gift wrap"."""
    for span in spans.of("dimension"):
        known = context.catalogue.dimension(span.meaning)
        if (
            not known
            or is_governed(span, spans)
            or spans.first("versus")
            or spans.after(span).role == "member"
            and not spans.after(span).led_by("in", "for", "from")
        ):
            continue
        answers = {name.casefold(): name for name in known.examples}
        yes = answers.keys() & {"yes", "y", "true"}
        if yes and known.count <= 2:
            span.role = "member"
            span.filters = [MemberFilter(dimension=known.name, members=[answers[yes.pop()]])]


def _find(span: Span, labels: Sequence[str], context: Context) -> list[Found]:
    index = context.index
    labelled = index.find(span.text, labels, context.is_word) if labels else []
    if any(fit.whole for fit in labelled):
        return labelled
    found = index.find(span.text, None, context.is_word)
    if not found and span.text != span.written.casefold():
        found = index.find(span.written, None, context.is_word)
    if not found and "order" in index.dimensions and len(span.text) > 5 and not span.text.isalpha():
        is_code = any(letter.isdigit() for letter in span.text) and " " not in span.written
        found = [fit for fit in index.find(span.text, ["order"]) if fit.whole] if is_code else []
    if span.text.isdigit():
        found = [fit for fit in found if fit.whole and not labels]
    return found if any(fit.whole for fit in found) else labelled or found


def _labels(span: Span, spans: Spans, context: Context) -> list[str]:
    """The dimensions that the words beside it suggest: "customer 14646", "the West region"."""
    before, after = spans.before(span), spans.after(span)
    beside = [after] if not after.lead else []
    if set(span.lead) <= {"is", "=", ":", "#", "no", "number", "of", "the", "was", "id", "."}:
        beside.insert(0, before)
    names = [s.entity for s in beside if s.entity]
    if "order" in names and not any(letter.isdigit() for letter in span.text):
        names.remove("order")
    for kin in (("product", "sku", "asin"), ("customer", "customer_id")):
        if set(names) & set(kin):
            names += kin
    return [name for name in dict.fromkeys(names) if name in context.index.dimensions]


def _choose(found: list[Found], span: Span, spans: Spans, context: Context) -> Found:
    by_name = {fit.dimension: fit for fit in found}
    if len(found) == 1:
        return found[0]
    for label in _labels(span, spans, context):
        if label in by_name:
            return by_name[label]
    listed = {dimension_of(other) for other in spans.of("member")} & by_name.keys()
    if len(listed) == 1:
        return by_name[listed.pop()]
    if not found[0].whole and (goods := by_name.keys() & set(GOODS)):
        people = by_name.get("customer")
        if not (people and is_sure(people)) or span.is_plural:
            return by_name[min(goods, key=GOODS.index)]
    for kin in _KIN:
        if by_name.keys() <= set(kin):
            return by_name[min(by_name, key=kin.index)]
    meanings = [f"{_label(fit.dimension, context)} {fit.names[0]}" for fit in found]
    message = f"“{span.written}” could be {fmt.join([f'the {m}' for m in meanings], 'or')}."
    raise Refusal("clarify", f"{message} Which do you mean?", [span], meanings)


def _is_kind(span: Span, fit: Found, spans: Spans) -> bool:
    """Whether the words mean every member that they fit: "mugs", "which mug", "all linen"."""
    before, after = spans.before(span), spans.after(span)
    is_plural = span.is_plural and tokens(span.text)[-1:] != list(fit.words[-1:])
    return (
        is_plural
        or span.led_by("all", "any", "which", "each", "every")
        or span.lead[-1:] == ("what",)
        or (not span.lead and before.role in ("high", "low", "verb", "number", "count"))
        and (before.role != "verb" or spans.before(before).role in ("high", "low"))
        or (after.entity in GOODS and not after.lead and after.is_plural)
        or bool({"range", "family", "stuff", "line"} & set(spans.trail(span)[:1]))
    )


def _is_elsewhere(span: Span, fit: Found) -> bool:
    """In "sales in Paris", a product with Paris in its name is not what is meant."""
    is_place = span.lead[-1:] in (("in",), ("to",), ("at",), ("via",)) and fit.words == (span.text,)
    return is_place and len(fit.words) == 1 and fit.dimension in ("product", "sku")


def _family(fit: Found, span: Span, context: Context) -> Filter:
    text = " ".join(fit.words)
    names = context.index.names(fit.dimension).names
    if len(fit.names) > _MOST_MEMBERS or fit.names == [n for n in names if text in n.casefold()]:
        if not all(text in name.casefold() for name in fit.names):
            message = f"“{span.written}” matches too many names. Add a word to narrow it."
            raise Refusal("clarify", message)
        return TextFilter(dimension=fit.dimension, text=text)
    return MemberFilter(dimension=fit.dimension, members=fit.names)


def _split(span: Span, spans: Spans, context: Context) -> bool:
    """Several names in a row, as in "west furniture sales". All but one must be whole."""
    words = span.words
    for cut in sorted(range(1, min(len(words), 12)), reverse=True):
        link = words[cut].text in ("and", "&", ",", "or", "in", "for", "/", "-", "+", "from", "to")
        halves = [words[:cut], words[cut + link :]]
        if not halves[1]:
            continue
        parts = [Span("member", "", half, span.start, span.lead) for half in halves]
        parts[1].start, parts[1].lead = span.start + cut + link, (words[cut].text,) * link
        for part in parts:
            part.senses = context.vocabulary.senses.get(tuple(w.text for w in part.words), {})
        fits = [context.index.find(part.text, None, context.is_word) for part in parts]
        wholes = [
            any(fit.whole for fit in found) or "member" in part.senses
            for part, found in zip(parts, fits, strict=True)
        ]
        is_same = bool({fit.dimension for fit in fits[0]} & {fit.dimension for fit in fits[1]})
        is_rest = wholes[0] and not fits[1] and len(halves[1]) > 1
        if all(wholes) or is_rest or (all(fits) and (link or (any(wholes) and not is_same))):
            trial = Spans([parts[0], parts[1]])
            try:
                for part in parts:
                    _resolve(part, trial, context)
            except Refusal as refusal:
                if refusal.outcome == "clarify":
                    raise
                continue
            place = spans.all.index(span)
            spans.all[place : place + 1] = trial.all
            return True
    return False


def _built_in(meaning: str, span: Span, context: Context) -> list[Filter]:
    dimension, _, member = meaning.partition(":")
    if dimension == "hours":
        first, last = map(int, member.split("-"))
        return [
            NumberFilter(column="hour", op=">=", value=first),
            NumberFilter(column="hour", op="<", value=last),
        ]
    if dimension == "abroad":
        message = "Which country is home? Ask for sales outside it, by name."
        country = context.catalogue.dimension("country")
        swaps = [f"outside {name}" for name in country.examples[:1]] if country else []
        raise Refusal("clarify", message, [span], swaps)
    return [MemberFilter(dimension=dimension, members=[member])]


def _currency(span: Span, context: Context) -> list[Filter]:
    loaded = {code for source in context.catalogue.sources for code in source.currencies}
    code = span.text.upper()
    return [MemberFilter(dimension="currency", members=[code])] if code in loaded else []


def _missing(span: Span, labels: Sequence[str], context: Context) -> Refusal:
    near = context.index.near(span.text, labels or None)
    message = f"I can't find “{span.written[:80]}” in your data."
    names = list(dict.fromkeys(match.name for match in near))[:3]
    if names:
        message += f" The nearest: {fmt.join(names, 'or')}."
    is_name = bool(labels or names) or span.written[0].isupper() or bool(span.lead)
    return Refusal("no_data" if is_name else "not_understood", message, [span], names)


def _label(dimension: str, context: Context) -> str:
    known = context.catalogue.dimension(dimension)
    return fmt.lower(known.label) if known else dimension


def is_governed(label: Span, spans: Spans) -> bool:
    """Whether the question ranks, counts, lists or splits by this dimension."""
    before = spans.before(label)
    while not label.lead and before.role in ("member", "verb", "metric"):
        label, before = before, spans.before(before)
    if label.led_by("by", "per", "each", "every", "which", "list") or label.lead[-1:] == ("what",):
        return True
    is_close = set(label.lead) <= {"performing", "of", "my", "our", "the"}
    return is_close and before.role in ("high", "low", "number", "count", "sort")


def _drop_label(span: Span, spans: Spans) -> None:
    dimension = dimension_of(span)
    kin = next((kin for kin in (GOODS[3:], _KIN[2]) if dimension in kin), (dimension,))
    before, after = spans.before(span), spans.after(span)
    if after.role == "dimension" and not after.lead and after.meaning in kin:
        if not (is_governed(after, spans) and (span.family or after.is_plural)):
            spans.absorb(span, after)
    elif before.entity in kin and not before.used:
        is_label = set(span.lead) <= {"is", "=", ":", "#", "no", "number", "of", "the", "was", "."}
        is_counted = before.role == "metric" and (before.is_plural or bool(span.lead))
        is_asked = before.led_by("which", "each", "what") or (
            is_governed(before, spans) and (span.family or bool(span.lead))
        )
        if is_label and not is_counted and not is_asked:
            spans.absorb(span, before)


def resolve_references(spans: Spans, context: Context) -> bool:
    """Turns "that state" and "the second one" into filters. True if any pointed back."""
    turn, pointed = context.previous, False
    for span in spans:
        after = spans.after(span)
        is_place = span.role == "ordinal" and after.role not in ("high", "low")
        is_place &= spans.trail(span)[:1] == ("one",) or (
            after.role == "dimension" and not after.lead
        )
        is_end = span.role in ("high", "low") and spans.trail(span)[:1] == ("one",)
        is_end &= len(list(spans.of("metric"))) + len(list(spans.of("dimension"))) > 0
        if not turn or not (span.role == "reference" or is_place or is_end):
            continue
        if span.role == "reference" and _points_within(span, spans):
            continue
        pointed = True
        size = after if after.role == "number" and not after.lead else NOTHING
        label = spans.after(size) if size is not NOTHING else after
        is_owner = span.text in ("their", "its", "his", "her")
        label = label if label.entity and not label.lead and not is_owner else NOTHING
        rows = _rows(span, turn.shown, label)
        columns = [name for name in (rows[0] if rows else ()) if label.entity in (None, name)]
        if not columns and label.entity in GRAINS and rows and TIME in rows[0]:
            columns = [TIME]
        if not columns:
            kept = {r.dimension for p in turn.plans for r in p.filters if r.kind != "number"}
            if span.role != "reference" or (label.entity and label.entity not in kept):
                raise not_understood(span)
            use(span, label)
            continue
        spans.absorb(span, *(part for part in (size, label) if part is not NOTHING))
        _point(span, rows, columns, spans, context)
    return pointed


def _points_within(span: Span, spans: Spans) -> bool:
    """In "top products and their profit", the word points at this question's own rows."""
    return span.text in ("their", "its", "they", "them", "it") and any(
        other.start < span.start and other.role in ("dimension", "member") for other in spans
    )


def _rows(span: Span, shown: list[dict[str, str]], label: Span) -> list[dict[str, str]]:
    if span.role != "reference":
        place = int(span.meaning) if span.role == "ordinal" else 1 if span.role == "high" else -1
        return shown[place - 1 : place] if place > 0 else shown[-1:]
    is_person = span.text not in ("that", "this", "it")
    if span.meaning == "one" and (label is not NOTHING or is_person):
        return shown[:1]
    return shown if len(shown) == 1 or span.meaning == "many" else []


def _point(
    span: Span, rows: list[dict[str, str]], columns: list[str], spans: Spans, context: Context
) -> None:
    plan = context.previous.plans[0] if context.previous and context.previous.plans else None
    span.family = len(rows) > 1
    span.role, span.meaning = "member", "reference"
    span.filters = [
        MemberFilter(dimension=name, members=list(dict.fromkeys(row[name] for row in rows)))
        for name in columns
        if name != TIME and all(name in row for row in rows)
    ]
    if TIME in columns and plan and plan.grain and len(rows) == 1:
        day = date.fromisoformat(rows[0][TIME])
        period = calendar.whole(day, plan.grain, context.week_start)
        when = replace(span, role="period", meaning="", filters=[], period=period)
        spans.all.insert(spans.all.index(span), when)
    if not span.filters:
        use(span)
