"""Drops the chat around a question, after checking that it hides nothing that matters."""

import re
from collections.abc import Iterator

from insight_agents.planner.local.context import Context
from insight_agents.planner.local.resolve.names import run_together
from insight_agents.planner.local.spans import Span, Spans, drop
from insight_agents.planner.local.tagging import whole_names
from insight_agents.planner.local.words import as_written

_DATED = re.compile(r"(19|20)\d\d|q[1-4]")
_CONTAINERS = ("jars", "bottles", "packs", "packets", "boxes", "bags", "tins", "pairs", "cans")
_NOT_PAST = ("tomorrow", "today", "tonight", "ago")


def starts_afresh(spans: Spans) -> bool:
    """Drops everything up to "never mind", and says whether it did."""
    resets = spans.of("edit", "reset")
    if resets:
        drop(*spans.all[: spans.all.index(resets[-1]) + 1])
    return bool(resets)


def without_chat(spans: Spans, context: Context) -> None:
    _finish_opening(spans)
    for slip in spans.of("unknown"):  # "how much did insta... I mean Instagram sell"
        if slip.after.is_a("edit", "fix") and slip.after.after.role:
            slip.after.after.lead = slip.lead
            drop(slip.after, slip)
    for span in spans:
        if _is_container(span):
            span.becomes("metric", "units")
        elif span.role == "aside" and (role := _weighty_role(span, context)):
            span.becomes(role, span.senses.get(role, ""))
        elif _is_name(span, context):
            span.role = "member"
        elif span.role == "unknown" and span.text.isdigit():
            span.role = "number"
        elif _is_heading(span, context) or (span.role == "unknown" and _goes_on(span)):
            span.role = "aside"
        if span.role in ("aside", "judgement"):
            for hidden in (*_name(span, spans, context), *_period(span, spans, context)):
                spans.insert(hidden, span)
    for span in spans.of("aside"):
        texts = tuple(word.text for word in span.words)
        if span.after.role and all("filler" in context.vocabulary.roles(text) for text in texts):
            span.after.lead = span.lead + texts + span.after.lead
        drop(span)


def _finish_opening(spans: Spans) -> None:
    """An opening such as "for the VAT return" is chat to its end, whatever its last words."""
    opening = spans.all[0] if spans.all else None
    if not opening or opening.role != "aside" or opening.words[0].text != "for":
        return
    rest, span = list[Span](), opening.after
    while span.role in ("metric", "dimension", "unknown", "aside") and not span.lead:
        rest, span = [*rest, span], span.after
    is_asked = opening.later(lambda other: other.role == "metric" and other not in rest)
    if is_asked and span.lead[:1] in ((",",), (":",), ("i",), ("we",)):
        for part in rest:
            part.role = "aside"


def _is_container(span: Span) -> bool:
    """In "how many jars of honey", jars are units."""
    is_of = span.after.role == "member" and span.after.led_by("of")
    is_loose = span.role in ("unknown", "member") and span.before.role != "member"
    return is_loose and is_of and span.text in _CONTAINERS


def _weighty_role(span: Span, context: Context) -> str | None:
    """A word or two in the midst of a question is no chat if it denies, or goes with a number."""
    if len(span.words) > 2 or not span.before.role:
        return None
    if span.led_by("but") and any("not" in context.vocabulary.roles(w.text) for w in span.words):
        return "not" if "not" in span.senses else "unknown"
    is_counted = span.lead[-1:] in (("one",), ("single",)) or span.follows("number")
    is_counted |= span.after.role == "number" and not span.after.lead
    return next(
        (role for role in ("dimension", "test") if is_counted and role in span.senses), None
    )


def _is_product(span: Span, context: Context) -> bool:
    """Whether an aside is, word for word, a part of a name: "no wait, the wool throw"."""
    fits = context.find(span.written) if len(span.words) < 7 else []
    return any(not fit.respelled and (fit.whole or len(fit.words) > 1) for fit in fits) and not all(
        word.text in context.vocabulary.words for word in span.words
    )


def _is_name(span: Span, context: Context) -> bool:
    """Whether a word that the tagger could not place is a member's name, or the rest of one."""
    if span.role != "unknown":
        return span.role == "aside" and _is_product(span, context)
    pairs = [(span.before, span)] * (span.before.role == "member")
    pairs += [(span, span.after)] * (span.after.role == "member")
    joined = [as_written(words) for pair in pairs if (words := run_together(*pair))]
    is_plain = len(span.text) < 3 or any(w.text in context.vocabulary.words for w in span.words)
    fits = context.find(span.text) if not is_plain or whole_names(span.words, context) else []
    is_slip = len(span.text) > 5 and not context.is_word(span.text)
    is_found = any(fit.whole or (not is_plain and (is_slip or not fit.respelled)) for fit in fits)
    return is_found or any(map(context.find, joined))


def _is_heading(span: Span, context: Context) -> bool:
    """A purpose ahead of a colon, with a whole request after it: "For payroll: sales by rep"."""
    is_first = not span.earlier(lambda other: other.role != "aside")
    is_purpose = span.role in ("metric", "unknown") and span.lead[:1] in (("for",), ("re",))
    is_whole = span.after.lead[:1] == (":",) and span.later(lambda other: other.role == "metric")
    return is_first and is_purpose and bool(is_whole)


def _goes_on(span: Span) -> bool:
    """Whether an unknown word carries on an aside, and qualifies nothing after it."""
    is_close = len(span.lead) <= 2 and all(map(str.isalpha, span.lead))
    is_free = bool(span.after.lead) or span.after.role == "aside"
    return span.before.role == "aside" and len(span.before.words) > 2 and is_close and is_free


def _name(span: Span, spans: Spans, context: Context) -> Iterator[Span]:
    names = whole_names(span.words, context)
    if names and (span.role == "judgement" or not spans.has("member")):
        start, end = max(names, key=lambda name: name[1] - name[0])
        texts = [word.text for word in span.words[start:end]]
        is_plain = all(text in context.vocabulary.words or text.isdigit() for text in texts)
        is_holiday = span.words[end : end + 1] and span.words[end].text in ("friday", "monday")
        if not is_plain and not is_holiday and len("".join(texts)) > 3:
            yield Span("member", "", span.words[start:end], span.start + start, ("for",))


def _period(span: Span, spans: Spans, context: Context) -> Iterator[Span]:
    texts = [word.text for word in span.words]
    for at, text in enumerate([] if spans.has("period") else texts):
        following = texts[at + 1] if at + 1 < len(texts) else ""
        is_named = context.vocabulary.roles(text).get("time") == "sure" and text not in _NOT_PAST
        is_last = text == "last" and following in ("week", "month", "quarter", "year")
        if is_named or is_last or _DATED.fullmatch(text):
            size = 2 if is_last or _DATED.fullmatch(following) else 1
            yield Span("period", "", span.words[at : at + size], span.start + at, ("in",))
            return
