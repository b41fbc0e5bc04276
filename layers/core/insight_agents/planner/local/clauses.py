"""Cuts a message into its requests, and checks what the tagger would pass over as chat."""

import re
from collections.abc import Iterator

from insight_agents.planner.local.spans import Context, Span, Spans
from insight_agents.planner.local.tagging import whole_names

_ASKS = ("what", "whats", "how", "which", "who")
_DATED = re.compile(r"(19|20)\d\d|q[1-4]")


def without_reset(spans: Spans) -> bool:
    """Drops everything up to "never mind". True if the message starts afresh."""
    resets = list(spans.of("edit", "reset"))
    if resets:
        spans.all = spans.all[spans.all.index(resets[-1]) + 1 :]
    return bool(resets)


def rescue(spans: Spans, context: Context) -> None:
    """An aside may not hide the question's only period, nor an unknown word a member."""
    for span in list(spans.all):
        texts = [word.text for word in span.words]
        if span.role == "unknown":
            found = context.index.find(span.text, None, context.is_word)
            is_known = any(text in context.vocabulary.words for text in texts)
            if any(fit.whole or not (is_known or fit.respelled) for fit in found):
                span.role = "member"
        elif span.role in ("aside", "judgement"):
            found_spans = list(_hidden(span, spans, context))
            at = spans.all.index(span) + 1
            spans.all[at:at] = found_spans
    kept: list[Span] = []
    lead: tuple[str, ...] = ()
    for span in spans.all:
        if span.role == "aside":
            lead = span.lead if len(span.words) < 3 else ()
        else:
            span.lead, lead = lead + span.lead, ()
            kept.append(span)
    spans.all = kept


def _hidden(span: Span, spans: Spans, context: Context) -> Iterator[Span]:
    texts = [word.text for word in span.words]
    longest = max(
        whole_names(span.words, context), key=lambda name: name[1] - name[0], default=None
    )
    if longest:
        words = span.words[longest[0] : longest[1]]
        is_plain = all(w.text in context.vocabulary.words or w.text.isdigit() for w in words)
        is_needed = span.role == "judgement" or not spans.first("member")
        if not is_plain and is_needed and len("".join(texts[longest[0] : longest[1]])) > 3:
            yield Span("member", "name", words, span.start + longest[0], ("for",))
    if spans.first("period"):
        return
    for at, text in enumerate(texts):
        is_past = context.vocabulary.roles(text).get("time") == "sure" and text not in (
            "tomorrow",
            "today",
            "tonight",
            "ago",
        )
        size = (
            2
            if text == "last"
            and texts[at + 1 : at + 2] in (["week"], ["month"], ["quarter"], ["year"])
            else 0
        )
        if is_past or _DATED.fullmatch(text):
            size = 1 + bool(texts[at + 1 :] and _DATED.fullmatch(texts[at + 1]))
        if size:
            yield Span("period", "", span.words[at : at + size], span.start + at, ("in",))
            return


def clauses(spans: Spans) -> list[tuple[Spans, bool]]:
    """Each request, and whether it corrects the one before it."""
    found: list[tuple[list[Span], bool]] = [([], False)]
    tails: list[tuple[str, ...]] = []
    for at, span in enumerate(spans.all):
        so_far, rest = found[-1][0], spans.all[at:]
        is_asked = any(
            s.role in ("metric", "verb", "dimension") or s.meaning == "sold" for s in so_far
        )
        if is_asked and span.is_a("edit", "fix") and any(s.role != "edit" for s in rest):
            found.append(([], True))
            tails.append(())
        elif is_asked and _starts_anew(span, so_far, rest):
            found.append(([], False))
            tails.append(span.lead[:1])
        found[-1][0].append(span)
    tails.append(spans.tail)
    return [
        (Spans(own, tail), corrects) for (own, corrects), tail in zip(found, tails, strict=True)
    ]


def _starts_anew(span: Span, so_far: list[Span], rest: list[Span]) -> bool:
    """A second question differs from the first in its shape or in its period."""
    if not span.led_by("and", "?", ".", "also", ";", "plus"):
        return False
    is_question = (
        span.led_by(*_ASKS, "my", "our", "the") or span.role == "count" or span.text == "who"
    )
    groups = [{s.meaning for s in side if s.role == "dimension"} for side in (so_far, rest)]
    ranks = [any(s.role in ("high", "low") for s in side) for side in (so_far, rest)]
    dated = [{s.text for s in side if s.role == "period"} for side in (so_far, rest)]
    has_metric = any(s.role in ("metric", "verb") for s in rest)
    if ranks[1] and groups[1] and span.role in ("high", "low", "dimension", "number"):
        return groups[0] != groups[1] and (
            bool(groups[0])
            and ranks[0]
            or not groups[0]
            and not ranks[0]
            and (is_question or span.role != "dimension")
        )
    is_linked = any(s.role in ("versus", "change", "share", "not", "test") for s in so_far + rest)
    is_dated = all(dated) and dated[0] != dated[1] and span.role in ("metric", "count", "verb")
    return is_dated and has_metric and not is_linked
