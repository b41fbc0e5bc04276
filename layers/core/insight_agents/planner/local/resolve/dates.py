"""Gives each period its dates. Its meaning becomes `all`, `now` or `vague` when it has none."""

import re
from collections.abc import Sequence

from insight_agents.augmenter import calendar, periods
from insight_agents.domain.plan import Period
from insight_agents.planner.local.context import Context, not_understood
from insight_agents.planner.local.spans import GRAINS, RANKS, Span, Spans, drop
from insight_agents.planner.local.words import Word, as_read, read_number

Pair = tuple[Period, Period]

_LINKS = frozenset(["and", "to", "or", ",", "&", "-", "from", "between", "with", "over", "'s"])
_SMALL = frozenset(["the", "of", "in", "for", "all", "a", "end", "at", "yet"])
_OPENERS = ("since", "until", "before", "after")
_UNTIL = ("to", "through", "thru", "until", "till", "-")
_THE_UNIT = re.compile(r"^the (?:whole |full )?(week|month|quarter|year)$")
_MONTHS = "|".join(calendar.MONTHS).lower()
# Wordings that mean a period only within a question, and what they come to.
_REWORDED = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"^(?:through|thru) (?=\d{4}$)", ""),
        (r"^(?:the )?\w+ (?:day|week|month|quarter)s (?=from |between )", ""),
        (r"^(?:the )?(?:(?:last|prior|previous) (?:year to date|ytd)|[lp]ytd)$", "ytd last year"),
        (rf"\b({_MONTHS}|spring|summer|autumn|winter) months?$", r"\1"),
        (r"^(?:up to|until|through) (.+ this year)$", r"from the start of this year to \1"),
        (r"^the (?:before|passed|gone) (?=week|month|quarter|year)", "the previous "),
        (
            r"^(?:the |a )?(year before|last year)(?: ?,)? (?:the )?(same \w+)$",
            r"\2 a year earlier",
        ),
        (_THE_UNIT.pattern, r"this \1"),
    )
]


def resolve_periods(spans: Spans, context: Context, anchor: Period | None, future: bool) -> None:
    """`anchor` is the period of the question that this one follows."""
    _mend(spans, context)
    for span in spans.of("period"):
        meaning = context.vocabulary.of(span.words).get("time")
        if meaning in ("all", "now", "vague") or periods.is_all_time(span.text):
            span.meaning = meaning if meaning in ("now", "vague") else "all"
        elif not reads(span.words, context):
            spans.swap(span, _parts(span, context))
    dated = spans.of("period", "")
    pair = None if future else _pair(dated, spans, anchor, context)
    for at, span in enumerate(dated):
        span.period = pair[at] if pair else _alone(span, dated, anchor, future, context)
        if not span.period:
            raise not_understood(span)
    drop(*(span.before for span in dated if _is_named_unit(span)))
    if not _is_compared(spans):
        seen = [(span.period.start, span.period.end) for span in dated if span.period]
        drop(*(span for at, span in enumerate(dated) if seen[at] in seen[:at]))


def _is_named_unit(span: Span) -> bool:
    """In "the calendar year 2025", the year is no split."""
    unit = span.before
    is_plain = not (unit.is_governed or unit.is_plural or unit.text.endswith("ly"))
    return is_plain and unit.is_a("dimension", "year") and span.text.isdigit() and not span.lead


def read(text: str, context: Context, anchor: Period | None = None) -> Period | None:
    return periods.resolve(_plain(text), context.today, context.week_start, anchor=anchor)


def _plain(text: str) -> str:
    for pattern, plain in _REWORDED:
        text = pattern.sub(plain, text)
    return text


def halves(span: Span, context: Context) -> Pair | None:
    """The two ends of a range, for a question about a change: "from 2021 to 2022"."""
    words = span.words[span.words[0].text in ("from", "between") :]
    for at, word in enumerate(words[1:-1], 1):
        if word.text in ("to", "and", "-"):
            first, second = as_read(words[:at]), as_read(words[at + 1 :])
            if pair := periods.resolve_pair(first, second, context.today, context.week_start):
                return pair
    return None


def _pair(dated: list[Span], spans: Spans, anchor: Period | None, context: Context) -> Pair | None:
    """Two periods lean on each other, and a follow-up's baseline on the period before it."""
    texts = [_plain(span.text) for span in dated]
    if len(dated) == 1 and anchor and anchor.words and spans.first("versus", "versus"):
        pair = periods.resolve_pair(anchor.words, texts[0], context.today, context.week_start)
        return pair and (pair[1], pair[0])
    if len(dated) != 2 or anchor or re.fullmatch(r"that (same )?\w+|then", texts[1]):
        return None
    second = read(texts[1], context) if texts[0].isdigit() and _is_compared(spans) else None
    if second and second.days < 300:
        pair = periods.resolve_pair(texts[1], texts[0], context.today, context.week_start)
        return pair and (pair[1], pair[0])  # "2024 vs 2025 for January to June"
    nested = None if _is_compared(spans) else _nested(texts, context)
    return nested or periods.resolve_pair(texts[0], texts[1], context.today, context.week_start)


def _nested(texts: Sequence[str], context: Context) -> Pair | None:
    """A part and its whole, where the whole gives the year: "Q4's share of 2023"."""
    one, two = (read(text, context) for text in texts)
    if not one or not two or min(one.days, two.days) * 2 > max(one.days, two.days):
        return None
    if one.days < two.days:
        return read(texts[0], context, two) or one, two
    return one, read(texts[1], context, one) or two


def _alone(
    span: Span, dated: Sequence[Span], anchor: Period | None, future: bool, context: Context
) -> Period | None:
    near = next((other.period for other in reversed(dated) if other.period), anchor)
    if not near and len(dated) > 2:  # the last of a list may give the year for them all
        near = read(dated[-1].text, context)
    text = _plain(span.text)
    if near and (unit := _THE_UNIT.match(span.text)):  # "March as a share of the year"
        text = f"that {unit[1]}"
    return periods.resolve(text, context.today, context.week_start, anchor=near, future=future)


def _is_compared(spans: Spans) -> bool:
    return spans.has("versus", "change") or any(span.meaning == "more" for span in spans)


def reads(words: Sequence[Word], context: Context) -> bool:
    return bool(read(as_read(words), context, calendar.whole(context.today, "month")))


def _filler(texts: Sequence[str]) -> list[Word]:
    return [Word(text, text, " ") for text in texts]


def _mend(spans: Spans, context: Context) -> None:
    """Puts right the edges of periods, which is where the tagger most often slips."""
    drop(*(s for s in spans.of("period") if all(word.text in _SMALL for word in s.words)))
    for span in spans.of("period"):  # "highest margin first" is an order, not a day
        if span.text == "first" and span.earlier(lambda other: other.role in RANKS):
            span.becomes("ordinal", "1")
    for span in spans.of("period"):  # "our best week, and the sessions that week"
        is_pointer = span.words[0].text == "that"
        if is_pointer and spans.has(*RANKS) and spans.first("dimension", span.words[-1].text):
            drop(span)
    for span in spans.each("period"):
        _take_opener(span)
        if not reads(span.words, context):
            _give_up_unit(span, spans, context)
            _complete(span, context)
        while (part := span.after).role == "period" and _continues(part, spans):
            joined = [*span.words, *_filler(part.lead), *part.words]
            if not reads(joined, context):
                break
            span.words = joined
            span.absorb(part)


def _take_opener(span: Span) -> None:
    """A "since" that was taken for filler."""
    opener = span.lead[-2:] if span.lead[-1:] == ("the",) else span.lead[-1:]
    if opener and opener[0] in _OPENERS:
        span.words = _filler(opener) + span.words
        span.lead, span.start = span.lead[: -len(opener)], span.start - len(opener)


def _give_up_unit(span: Span, spans: Spans, context: Context) -> None:
    """The unit in "the best quarter of 2024" is what is ranked."""
    unit, *rest = span.words
    grain = context.vocabulary.roles(unit.text).get("dimension")
    if grain in GRAINS and (not rest or reads(rest, context)):
        spans.insert(Span("dimension", grain, [unit], span.start, span.lead), span)
        span.words, span.lead, span.start = rest or [unit], ("of",), span.start + 1
        drop(*([] if rest else [span]))


def _complete(span: Span, context: Context) -> None:
    """A bare number takes the unit after it, or the month at the end of its list."""
    ending = span.words[-1].text
    if span.used or not (ending[0].isdigit() or read_number([ending])):
        return
    if span.after.is_a("dimension", *GRAINS) and not span.after.lead:
        span.words = span.words + span.after.words
        span.absorb(span.after)
    elif span.after.role == "period" and span.after.led_by("and", ","):
        last = span.later(lambda other: other.role == "period" and len(other.words) > 1)
        if last and last.words[0].text[0].isdigit() and reads(span.words + last.words[1:], context):
            span.words = span.words + last.words[1:]


def _continues(part: Span, spans: Spans) -> bool:
    if part.lead == ("and",) and len(spans.of("period")) > 2 and spans.has("versus"):
        return part.before.before.role != "period" or part.before.led_by("with", "to")
    if len(part.lead) > 2 or part.led_by("and", "or", "&"):
        return False
    if part.led_by(*_UNTIL):
        is_opened = any(s.start < spans.of("period")[0].start for s in spans.of("versus", "versus"))
        return not is_opened or len(spans.of("period")) > 2  # "compare May to June" is two
    return not spans.has("share") or not part.lead


def _parts(span: Span, context: Context) -> list[Span]:
    """Cuts a run that is no period into the fewest that are, with a link between each two."""
    words, parts = span.words, list[Span]()
    lead, at = list(span.lead), 0
    while at < len(words):
        is_link = words[at].text in _LINKS
        ends = () if parts and is_link else range(min(len(words), at + periods.MAX_WORDS), at, -1)
        whole = (end for end in ends if words[end - 1].text not in _LINKS)
        if end := next((end for end in whole if reads(words[at:end], context)), None):
            parts.append(Span("period", "", words[at:end], span.start + at, tuple(lead)))
            lead, at = [], end
        elif is_link or words[at].text in _SMALL:
            lead.append(words[at].text)
            at += 1
        else:
            raise not_understood(span)
    if not parts or not all(part.lead for part in parts[1:]):
        raise not_understood(span)
    return parts
