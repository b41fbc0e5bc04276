"""Cuts a message into its requests, and checks what the tagger would pass over as chat."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from insight_agents.planner.local.context import Context
from insight_agents.planner.local.spans import RANKS, Span, Spans, drop
from insight_agents.planner.local.tagging import whole_names
from insight_agents.planner.local.words import Word

_DATED = re.compile(r"(19|20)\d\d|q[1-4]")
_NOT_PAST = ("tomorrow", "today", "tonight", "ago")
_LINKS = ("versus", "change", "share", "not", "test")


@dataclass(frozen=True)
class Clause:
    spans: Spans
    corrects: bool
    """It changes the request before it: "sorry, I meant 2023"."""


def starts_afresh(spans: Spans) -> bool:
    """Drops everything up to "never mind", and says whether it did."""
    resets = spans.of("edit", "reset")
    if resets:
        drop(*spans.all[: spans.all.index(resets[-1]) + 1])
    return bool(resets)


def without_chat(spans: Spans, context: Context) -> None:
    """Chat is dropped, but it may not hide the question's only period or member."""
    for span in spans:
        if span.role == "unknown" and _is_chat(span):
            span.role = "aside"
        elif span.role == "unknown":
            _try_as_name(span, context)
        elif span.role in ("aside", "judgement"):
            for hidden in [
                *_hidden_name(span, spans, context),
                *_hidden_period(span, spans, context),
            ]:
                spans.insert(hidden, span)
    for span in spans.of("aside"):
        if len(span.words) < 3 and span.after.role:
            span.after.lead = span.lead + span.after.lead
        drop(span)


def _is_chat(span: Span) -> bool:
    """Whether an unknown word carries on an aside, and qualifies nothing after it."""
    is_joined = (
        span.before.role == "aside" and len(span.lead) <= 2 and all(map(str.isalpha, span.lead))
    )
    return (
        is_joined
        and len(span.before.words) > 2
        and (bool(span.after.lead) or span.after.role == "aside")
    )


def hidden_metric(words: Sequence[Word], spans: Spans, context: Context) -> None:
    """In "I worry about Buy Box. Why is it low?", the metric is named only in passing."""
    taken = {
        at for span in spans.of("member") + spans.of("period") for at in range(span.start, span.end)
    }
    named = [
        (end - start, start, senses["metric"])
        for start, end, senses in context.vocabulary.matches([word.text for word in words])
        if senses.keys() == {"metric"} and start not in taken
    ]
    if named and not spans.has("metric"):
        size, start, meaning = max(named)
        spans.insert(Span("metric", meaning, list(words[start : start + size]), start))


def _try_as_name(span: Span, context: Context) -> None:
    is_known = any(word.text in context.vocabulary.words for word in span.words)
    joined = [f"{span.before.written} {span.written}"] * span.follows("member")
    joined += [f"{span.written} {span.after.written}"] * (
        span.after.role == "member" and not span.after.lead
    )
    if any(map(context.find, joined)):
        span.role = "member"
    elif any(fit.whole or not (is_known or fit.respelled) for fit in context.find(span.text)):
        span.role = "member"


def _hidden_name(span: Span, spans: Spans, context: Context) -> Iterator[Span]:
    names = whole_names(span.words, context)
    if names and (span.role == "judgement" or not spans.has("member")):
        start, end = max(names, key=lambda name: name[1] - name[0])
        texts = [word.text for word in span.words[start:end]]
        is_plain = all(text in context.vocabulary.words or text.isdigit() for text in texts)
        if not is_plain and len("".join(texts)) > 3:
            yield Span("member", "", span.words[start:end], span.start + start, ("for",))


def _hidden_period(span: Span, spans: Spans, context: Context) -> Iterator[Span]:
    texts = [word.text for word in span.words]
    for at, text in enumerate(texts if not spans.has("period") else []):
        following = texts[at + 1] if at + 1 < len(texts) else ""
        is_named = context.vocabulary.roles(text).get("time") == "sure" and text not in _NOT_PAST
        is_last = text == "last" and following in ("week", "month", "quarter", "year")
        if is_named or is_last or _DATED.fullmatch(text):
            size = 2 if is_last or _DATED.fullmatch(following) else 1
            yield Span("period", "", span.words[at : at + size], span.start + at, ("in",))
            return


def clauses(spans: Spans) -> list[Clause]:
    parts: list[tuple[list[Span], bool]] = [([], False)]
    for at, span in enumerate(spans.all):
        so_far, rest = parts[-1][0], spans.all[at:]
        if _has(so_far, "metric", "verb", "dimension") or any(s.meaning == "sold" for s in so_far):
            if span.is_a("edit", "fix") and any(other.role != "edit" for other in rest):
                parts.append(([], True))
            elif _is_another(so_far, rest):
                parts.append(([], False))
        parts[-1][0].append(span)
    tails = [own[0].lead[:1] for own, _ in parts[1:]] + [spans.tail]
    return [Clause(Spans(own, tail), fix) for (own, fix), tail in zip(parts, tails, strict=True)]


def _has(spans: Sequence[Span], *roles: str) -> bool:
    return any(span.role in roles for span in spans)


def _is_another(first: Sequence[Span], second: Sequence[Span]) -> bool:
    """A second question differs from the first in its shape or in its period."""
    opener = second[0]
    if not opener.led_by("and", "?", ".", "also", ";", "plus"):
        return False
    groups = [{s.meaning for s in side if s.role == "dimension"} for side in (first, second)]
    if _has(second, *RANKS) and groups[1] and opener.role in (*RANKS, "dimension", "number"):
        if groups[0]:
            return _has(first, *RANKS) and not groups[0] & groups[1]
        is_asked = opener.led_by("what", "which", "my", "our", "the") or opener.text == "who"
        return not _has(first, *RANKS) and (is_asked or opener.role != "dimension")
    dates = [{s.text for s in side if s.role == "period"} for side in (first, second)]
    is_dated = all(dates) and dates[0] != dates[1] and not any("that " in text for text in dates[1])
    is_asked = opener.role in ("metric", "count", "verb") and _has(second, "metric", "verb")
    return is_dated and is_asked and not _has([*first, *second], *_LINKS)
