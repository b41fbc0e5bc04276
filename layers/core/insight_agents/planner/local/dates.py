"""Resolves the spans that the tagger took for periods and numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from insight_agents.augmenter import calendar, periods
from insight_agents.domain.plan import Period
from insight_agents.planner.local.spans import Context, Span, Spans, not_understood, use
from insight_agents.planner.local.words import Number, Word, as_read, read_number

_LINKS = frozenset(["and", "to", "or", ",", "&", "-", "from", "between", "with", "over", "'s"])
_CLOCK = re.compile(r"(\d\d?)(?: ?: ?00)? ?(am|pm|h|oclock)|(\d\d?) ?: ?00|(noon|midday)|midnight")


def resolve_numbers(spans: Spans) -> None:
    for span in spans.of("number"):
        texts = [word.text for word in span.words]
        if clock := _CLOCK.fullmatch(span.text):
            hour = int(clock[1] or clock[3] or (12 if clock[4] else 0))
            hour = hour % 12 + 12 * (clock[2] == "pm") if clock[2] in ("am", "pm") else hour
            span.number, span.meaning = Number(hour), "clock"
        elif "-" in texts[1:-1]:
            cut = texts.index("-", 1)
            second = replace(span, words=span.words[cut + 1 :], start=span.start + cut + 1)
            second.lead, span.words = ("-",), span.words[:cut]
            spans.all.insert(spans.all.index(span) + 1, second)
            return resolve_numbers(spans)
        else:
            span.number = Number(1) if texts[-1] == "single" else read_number(texts)
        if not span.number:
            raise not_understood(span)
        if (unit := spans.after(span)).is_a("money") and not unit.lead:
            span.number = replace(span.number, money=True)
            spans.absorb(span, unit)
    return None


def resolve_periods(spans: Spans, context: Context, anchor: Period | None, future: bool) -> None:
    """Gives each period its dates. Its meaning becomes `all` or `now` when it has none."""
    _join_parts(spans, context)
    for span in spans.of("period"):
        if all(text in ("the", "of", "in", "a") for text in _texts(span.words)):
            use(span)
            spans.all.remove(span)
    for span in list(spans.of("period")):
        span.meaning = context.vocabulary.senses.get(_texts(span.words), {}).get("time", "")
        if span.meaning not in ("all", "now", "vague"):
            span.meaning = "all" if periods.is_all_time(span.text) else ""
        if not span.meaning and not _reads(span.words, context, anchor or _any(context)):
            _split(span, spans, context)
    dated = list(spans.of("period", ""))
    today, week_start = context.today, context.week_start
    pair = None
    if len(dated) == 2 and not anchor and not future and not _is_reference(dated[1]):
        pair = periods.resolve_pair(dated[0].text, dated[1].text, today, week_start)
        if pair and not _is_compared(spans):
            pair = _nested(dated, context) or pair
    if len(dated) == 1 and anchor and anchor.words and spans.first("versus", "versus"):
        both = periods.resolve_pair(anchor.words, dated[0].text, today, week_start)
        pair = both and both[::-1]
    for at, span in enumerate(dated):
        span.period = pair[at] if pair else _read(span, dated, context, anchor, future)
        if not span.period:
            raise not_understood(span)
    for at, span in enumerate(dated):
        if any(_same(span, other) for other in dated[:at]) and not _is_compared(spans):
            use(span)
            spans.all.remove(span)


def halves(span: Span, context: Context) -> tuple[Period, Period] | None:
    """The two ends of a range, for a question about a change: "from 2021 to 2022"."""
    words = span.words[span.words[0].text in ("from", "between") :]
    for at, word in enumerate(words[1:-1], 1):
        if word.text in ("to", "and", "-"):
            first, second = as_read(words[:at]), as_read(words[at + 1 :])
            if pair := periods.resolve_pair(first, second, context.today, context.week_start):
                return pair
    return None


def _read(
    span: Span, dated: Sequence[Span], context: Context, anchor: Period | None, future: bool
) -> Period | None:
    earlier = next((other.period for other in reversed(dated) if other.period), None)
    if not earlier and re.match(r"(the )?(previous|prior|last) (?!period|one)", span.text):
        # After "sales in March", "last month" is still counted from today.
        anchor = anchor if span.text.split()[-2] != "last" else None
    near = earlier or anchor
    if not near and len(dated) > 2:
        near = periods.resolve(dated[-1].text, context.today, context.week_start)
    return periods.resolve(span.text, context.today, context.week_start, anchor=near, future=future)


def _nested(dated: Sequence[Span], context: Context) -> tuple[Period, Period] | None:
    """A part and its whole, where the whole gives the year: "Q4's share of 2023"."""
    one, two = (periods.resolve(s.text, context.today, context.week_start) for s in dated)
    if not one or not two or min(one.days, two.days) * 2 > max(one.days, two.days):
        return None
    small, large = (0, two) if one.days < two.days else (1, one)
    part = periods.resolve(dated[small].text, context.today, context.week_start, anchor=large)
    return part and ((part, two) if small == 0 else (one, part))


def _is_compared(spans: Spans) -> bool:
    return any(s.role in ("versus", "change") or s.meaning == "more" for s in spans)


def _is_reference(span: Span) -> bool:
    return bool(re.fullmatch(r"that (same )?\w+|then", span.text))


def _same(one: Span, other: Span) -> bool:
    first, second = one.period, other.period
    return bool(first and second and (first.start, first.end) == (second.start, second.end))


def _any(context: Context) -> Period:
    return calendar.whole(context.today, "month")


def _texts(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple(word.text for word in words)


def _reads(words: Sequence[Word], context: Context, anchor: Period | None = None) -> bool:
    text = as_read(words)
    return bool(periods.resolve(text, context.today, context.week_start, anchor=anchor))


def _join_parts(spans: Spans, context: Context) -> None:
    """Mends a period that filler cut in two, or whose "since" was taken for filler."""
    for span in list(spans.of("period")):
        if span.used:
            continue
        for size in (2, 1):
            opener = span.lead[-size:]
            if opener and opener[0] in ("since", "until", "till", "before", "after", "through"):
                span.words = [Word(text, text, " ") for text in opener] + span.words
                span.lead, span.start = span.lead[: -len(opener)], span.start - len(opener)
                break
        while (part := spans.after(span)).is_a("period") and len(part.lead) <= 2:
            is_range = part.led_by("to", "through", "thru", "until", "till", "-")
            if part.led_by("and", "or", "&") or (is_range and spans.first("versus")):
                break
            joined = [*span.words, *(Word(text, text, " ") for text in part.lead), *part.words]
            if (spans.first("share") and not is_range) or not _reads(joined, context):
                break
            span.words = joined
            spans.absorb(span, part)


def _split(span: Span, spans: Spans, context: Context) -> None:
    """Cuts a run that is no period into the fewest that are."""
    words, anchor = span.words, _any(context)
    parts: list[Span] = []
    lead, at = list(span.lead), 0
    while at < len(words):
        ends = range(min(len(words), at + periods.MAX_WORDS), at, -1)
        if parts and words[at].text in _LINKS:
            ends = range(0)
        if end := next((end for end in ends if _reads(words[at:end], context, anchor)), None):
            parts.append(Span("period", "", words[at:end], span.start + at, tuple(lead)))
            lead, at = [], end
        elif words[at].text in _LINKS or words[at].text in ("the", "of", "in", "for", "all"):
            lead.append(words[at].text)
            at += 1
        else:
            raise not_understood(span)
    if not parts or any(not part.lead for part in parts[1:]):
        raise not_understood(span)
    place = spans.all.index(span)
    spans.all[place : place + 1] = parts
