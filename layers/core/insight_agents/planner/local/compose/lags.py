"""Days between two dates: "time to ship", "from order date to delivery date", "paid late"."""

from dataclasses import replace

from insight_agents.domain.plan import DaysBetween
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import LAG
from insight_agents.planner.local.context import Refusal, beyond, not_understood
from insight_agents.planner.local.spans import EACH, RANKS, Span, Spans, drop, use
from insight_agents.planner.local.words import Number, Word, split

ORDERED = "date"
_STAGES = {
    "due": ("due", "late", "overdue", "on time", "early", "promis"),
    "delivery": ("deliver", "arriv", "receiv", "transit"),
    "ship": ("ship", "dispatch", "despatch", "fulfil"),
    "payment": ("pay", "paid", "settle"),
}
_TAKING = ("took", "take", "takes", "taking", "waited")
_SOON = ("same day", "next day")
_DURATIONS = ("longest", "shortest")
_DEADLINES = ("late", "overdue", "on time", "early")


def read_lag(draft: Draft) -> None:
    spans = draft.spans
    dates = [column.name for column in draft.catalogue.columns if column.unit == "date"]
    for span in spans:
        if span.text in ("deliveries", "shipments") and not span.led_by(*EACH):
            noun = replace(span, role="metric", meaning="orders", senses={"dimension": "order"})
            noun.counted = span.counted and "order"
            is_timed = spans.has("test") or spans.first("metric", "lag")
            stage = span.implies("verb", "shipped" if "ship" in span.text else "delivered")
            spans.swap(span, [noun, stage] if is_timed else [noun])
    stages = _stages(spans, dates)
    _unsaid(stages, spans)
    days = [s for s in spans.of("dimension", "day") if s.text in ("days", "day")]
    days = [span for span in days if not span.led_by(*EACH, "which")]
    if deadline := spans.find(lambda span: _is_deadline(span, dates)):
        _against_deadline(deadline, stages, days, dates, draft)
        return
    words = spans.of("metric", "lag")
    if not words and not (stages and days):
        _check_not_dated_by(stages, dates, spans)
        return
    is_between = spans.says("between") or any("between" in span.text for span in spans)
    if is_between and not stages and spans.find(lambda span: span.entity == "order"):
        raise beyond("the time from one order to the next")
    lag = next((span for span in days if span.follows("number")), (words + days)[0])
    stages += _order_dates(spans, lag)
    stages.sort(key=lambda span: span.start)
    named = [name for name in dict.fromkeys(_date(s, dates) for s in stages) if name != ORDERED]
    *start, end = named or [_date(lag, dates)]
    if _stage_of(lag) == "due" and len(named) < 2:
        start, end = [_date(lag, dates)], _finish(named, dates, lag)
    others = [span for span in days if span is not lag and span.follows("number")]
    for span in others:  # "over 5 days vs 5 days or less"
        _measure(span)
    use(*stages, *(span for span in words + days if span is not lag and span not in others))
    use(*(s for s in spans.of("test") if s.after in stages or s.after.role == "reference"))
    use(*(span for span in spans.of("test", "between") if not span.after.number))
    drop(*(span for span in spans.of("change", "change") if span.after is lag))
    _measure(lag)
    draft.derived.append(DaysBetween(name=LAG, start=(start or [ORDERED])[0], end=end))


def _check_not_dated_by(stages: list[Span], dates: list[str], spans: Spans) -> None:
    """Periods go by the order's date, and days are whole."""
    for stage in stages:
        later = next((s for s in spans if s.start >= stage.start and s.role != "verb"), None)
        is_passive = stage.text in ("shipped", "delivered", "paid", "dispatched")
        is_dated = later and later.period and not later.led_by("for", "from", ",")
        if is_passive and is_dated and _columns(stage, dates):
            raise beyond(f"a period by the date when orders were {stage.text}, only by order date")
    if stages and any(span.follows("number") for span in spans.of("dimension", "hour")):
        raise beyond("hours between two dates, only days")


def _unsaid(stages: list[Span], spans: Spans) -> None:
    """Days that the question implies: "the slowest carrier", "took over two weeks"."""
    for word in spans.each("test"):
        is_sized = word.after.role == "test" or word.after.after.after.role == "test"
        if word.text == "after" and word.before in stages and is_sized:
            drop(word)  # "arrived after more than a week"
        elif word.text in ("before", "after") and "due" in (word.after.lead + spans.tail):
            word.words = split("early" if word.text == "before" else "late")
    for stage in stages:
        when = stage.after
        is_named = when.role == "member" and not when.led_by("the")  # a ship mode
        if when.text.endswith(_SOON) and not is_named:
            size = replace(when.implies("number", ""), number=Number(int("next" in when.text)))
            days = replace(when.implies("dimension", "day"), words=split("days"))
            spans.swap(when, [when.implies("test", "exactly"), size, days])
    is_taken = any(s.text in _TAKING or s.led_by(*_TAKING) for s in spans)
    for unit in spans.of("dimension", "week", "day") if stages or is_taken else ():
        size = unit.before
        if size.text == "a" or (unit.lead[-1:] == ("a",) and size.role == "test"):
            size = size if size.text == "a" else spans.insert(unit.implies("number", ""), unit)
            size.number, unit.lead = Number(1), ()
        if size.number and not unit.lead:
            if unit.meaning == "week":
                size.number = Number(7 * size.number.value)
                unit.meaning, unit.words = "day", split("days")
            if is_taken and not stages and not spans.first("metric", "lag"):
                unit.becomes("metric", "lag")
    speed = spans.find(lambda s: s.role in RANKS and (s.meaning == "fast" or s.text in _DURATIONS))
    carrier = spans.first("dimension", "carrier", "ship_mode")
    is_measured = spans.has("change") or spans.find(lambda s: s.role == "metric" and not s.entity)
    is_measured = is_measured or spans.first("verb", "sold") or spans.first("dimension", "day")
    if speed and (stages or carrier) and not is_measured:
        last = spans.all[-1]
        lag = Span("metric", "lag", (stages or [speed])[0].words, last.end, ("by",), row=spans.all)
        spans.all.append(lag)


def _stages(spans: Spans, dates: list[str]) -> list[Span]:
    """The words for what happened later than the order, whichever role they were given."""
    found = spans.of("verb", "shipped", "delivered") + [
        s for s in spans.of("dimension") if s.meaning in dates
    ]
    found += [span for span in spans.of("verb", "money") if _columns(span, dates)]
    for span in spans if not found else ():
        found += [
            Span("verb", "", [word], span.start)
            for word in (Word(text, text, " ") for text in span.lead)
            if word.text in ("shipped", "delivered", "paid", "pay")
        ]
    return found


def _order_dates(spans: Spans, lag: Span) -> list[Span]:
    """The words for the order's own date. An order that is only "taking" time is used up."""
    found = [s for s in spans.of("verb") if s.text.startswith(("order", "purchas", "invoic"))]
    for span in [span for span in spans if span.entity in ("day", "order") and not span.counted]:
        is_stage = span.led_by("between", "from", "after", "of", "since") or "date" in span.text
        is_stage |= span.after.text == "date" or (
            span.after.role == "verb" and not span.is_governed
        )
        if span is not lag and is_stage and not span.is_plural and not span.led_by(*EACH):
            found.append(span)
        elif span.entity == "order" and span.led_by("do", "does", "an", "did", "for", "to"):
            is_tested = span.led_by("for") and span.later(lambda other: other.role == "test")
            use(None if is_tested else span)
    return found


def _is_deadline(span: Span, dates: list[str]) -> bool:
    """ "Late", or "after" with a date column, unless it counts days after the order."""
    column = span.after.after if span.after.role == "reference" else span.after
    is_dated = column.role == "dimension" and column.meaning in dates
    return (
        span.role == "test" and span.meaning != "between" and (is_dated or span.text in _DEADLINES)
    )


def _against_deadline(
    test: Span, stages: list[Span], days: list[Span], dates: list[str], draft: Draft
) -> None:
    """Counts the days from the deadline. With no number given, late is more than none."""
    spans = draft.spans
    later = (span for span in stages if span.start > test.start and test.text not in _DEADLINES)
    limit = next(later, test)
    if spans.says("rate") and not spans.has("metric", "share"):  # "the late payment rate"
        spans.insert(test.implies("share", "share"), test)
        spans.insert(test.implies("metric", "orders", "of"), test)
    start = _date(limit, dates)
    end = _finish([_date(span, dates) for span in stages if span is not limit], dates, limit)
    use(
        *stages,
        *spans.of("reference"),
        *(s for s in spans.of("dimension", "order") if s.led_by("a", "an", "any")),
    )
    for span in spans.of("metric", "lag"):  # "the average delay of late invoices"
        span.meaning = LAG
    if days:
        if test.meaning != "above":
            start, end = end, start
        _measure(days[0])
        drop(test)
    else:
        zero = test.implies("number", "")
        zero.number = Number(0)
        word = test.implies("test", test.meaning, *test.lead)
        spans.swap(test, [test.implies("metric", LAG), word, zero])
    draft.derived.append(DaysBetween(name=LAG, start=start, end=end))


def _measure(lag: Span) -> None:
    if lag.follows("count"):
        lag.absorb(lag.before)
    lag.becomes("metric", LAG)


def _finish(named: list[str], dates: list[str], span: Span) -> str:
    others = named or [name for name in dates if name not in _columns(span, dates)]
    if len(others) != 1:
        raise Refusal("clarify", "Which two dates should I compare? Name both columns.")
    return others[0]


def _stage_of(span: Span) -> str:
    return next((name for name, stems in _STAGES.items() if any(s in span.text for s in stems)), "")


def _columns(span: Span, dates: list[str]) -> list[str]:
    return [name for name in dates if any(s in name for s in _STAGES.get(_stage_of(span), ()))]


def _date(span: Span, dates: list[str]) -> str:
    if span.meaning in dates:
        return span.meaning
    stage = _stage_of(span)
    if not stage and not span.is_a("metric", "lag") and span.text not in ("days", "day"):
        return ORDERED
    is_only = len(dates) == 1 and stage in ("", "ship")
    if fits := _columns(span, dates) or (dates if is_only else []):
        return fits[0]
    if stage:
        raise Refusal("no_data", f"Your data has no {stage} date, so I can't count those days.")
    if not dates:
        raise not_understood(span)
    swaps = [f"days from order date to {name.replace('_', ' ')}" for name in dates]
    raise Refusal("clarify", "Days until which date?", [span], swaps)
