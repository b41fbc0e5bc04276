"""Gives each number its value: amounts, percentages and times of day."""

import re
from dataclasses import replace

from insight_agents.planner.local.context import not_understood
from insight_agents.planner.local.spans import Span, Spans
from insight_agents.planner.local.vocabulary import general
from insight_agents.planner.local.words import Number, read_number, split

_CLOCK = re.compile(r"(\d\d?)(?: ?: ?00)? ?(am|pm|h|oclock)|(\d\d?) ?: ?00|(noon|midday)|midnight")
_LIMITS = {"over": "above", "under": "below"}
_COINS = re.compile(r"(\d\d?) ?(p|pence|cents)")


def resolve_numbers(spans: Spans) -> None:
    for span in spans.of("number"):
        spans.swap(span, _parts(span))
    for span in spans.of("number"):
        texts = ["$" if _is_money(word.text) else word.text for word in span.words]
        if clock := _CLOCK.fullmatch(span.text):
            hour = int(clock[1] or clock[3] or (12 if clock[4] else 0))
            hour = hour % 12 + 12 * (clock[2] == "pm") if clock[2] in ("am", "pm") else hour
            span.number, span.meaning = Number(hour), "clock"
        elif coins := _COINS.fullmatch(span.text):
            span.number = Number(int(coins[1]) / 100, money=True)
        else:
            span.number = Number(1) if texts[-1] == "single" else read_number(texts)
        if not span.number:
            raise not_understood(span)
        if span.lead == ("-",) and span.before.role == "test" and not span.words[0].gap:
            span.number, span.lead = replace(span.number, value=-span.number.value), ()
        if (
            span.lead and span.lead[-1] in _LIMITS and span.before.role != "test"
        ):  # taken for filler
            limit = span.implies("test", _LIMITS[span.lead[-1]], *span.lead[:-1])
            limit.words, span.lead = split(span.lead[-1]), ()
            spans.insert(limit, span)
        _time_of_day(span)
        sign = span.before if span.follows("money") and span.before.follows("test") else span.after
        if sign.is_a("money") and not sign.lead:
            span.number = replace(span.number, money=True)
            span.absorb(sign)


def _is_money(text: str) -> bool:
    return "money" in general().roles(text)


def _time_of_day(span: Span) -> None:
    """ "9 in the morning"."""
    part = span.after
    if span.number and part.dimension == "hour" and part.lead == ("in", "the"):
        is_late = not part.text.startswith("morning")
        span.number, span.meaning = Number(span.number.value % 12 + 12 * is_late), "clock"
        span.absorb(part)


def _parts(span: Span) -> list[Span]:
    """The tagger reads "10-20" and "1, 2, 3" as one run."""
    parts = [Span("number", "", [], span.start, span.lead)]
    for at, word in enumerate(span.words):
        if word.text in ("-", ",", "to", "and") and parts[-1].words and at + 1 < len(span.words):
            parts.append(Span("number", "", [], span.start + at + 1, (word.text,)))
        elif word.gap == "-" and word.text[0].isdigit() and parts[-1].words:  # "5k-10k"
            parts.append(Span("number", "", [word], span.start + at, ("-",)))
        else:
            parts[-1].words.append(word)
    return parts
