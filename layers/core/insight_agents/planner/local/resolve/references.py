"""Turns "that state" and "the second one" into the rows of the last answer that they point at."""

from datetime import date

from insight_agents.augmenter import calendar
from insight_agents.conversations.store import SHOWN_ROWS
from insight_agents.domain.plan import TIME, MemberFilter, Plan, SubsetFilter
from insight_agents.domain.question import Turn
from insight_agents.planner.local.context import Context, not_understood
from insight_agents.planner.local.spans import GRAINS, RANKS, Span, Spans, about, use

Row = dict[str, str]

_OWNERS = ("their", "its", "his", "her")


def resolve_references(spans: Spans, turn: Turn, context: Context) -> None:
    for span in spans:
        if not _points_back(span, spans):
            continue
        parts = [span.after] if span.after.role == "number" and not span.after.lead else []
        label = (parts[0] if parts else span).after
        named = label.entity if not label.lead and span.text not in _OWNERS else None
        parts += [label] * bool(named)
        rows = _rows(span, turn.shown, bool(named))
        wanted = (None, TIME if named in GRAINS else named)
        columns = [name for name in (rows[0] if rows else ()) if not named or name in wanted]
        if columns:
            span.absorb(*parts)
            _point(span, [{name: row[name] for name in columns} for row in rows], spans, context)
            continue
        kept = {about(rule) for plan in turn.plans for rule in plan.filters}
        if span.role != "reference" or (named and named not in (*kept, *GRAINS)):
            raise not_understood(span)
        use(span, *parts)  # it is the last question's own scope, which a follow-up keeps


def _points_back(span: Span, spans: Spans) -> bool:
    is_one = spans.next_word(span) == "one"
    if span.role == "ordinal":
        return is_one or (span.after.role == "dimension" and not span.after.lead)
    if span.role in RANKS:
        return is_one and spans.has("metric", "dimension", "verb") and not span.after.led_by("by")
    # In "top products and their profit", the word points at this question's own rows.
    is_own = span.earlier(
        lambda other: other.role in ("dimension", "member") and other.text != "who"
    )
    return span.role == "reference" and not (is_own and span.text in (*_OWNERS, "they"))


def point_at_periods(spans: Spans, turn: Turn) -> None:
    """After "our best month", "that month" is the row and not the period that was searched."""
    plan = turn.plans[-1]
    for span in spans.of("period") if plan.limit and plan.grain and turn.shown else ():
        if span.text in (f"that {plan.grain}", f"that same {plan.grain}", "then"):
            label = span.implies("dimension", str(plan.grain))
            spans.swap(span, [span.implies("reference", "one", *span.lead), label])


def _rows(span: Span, shown: list[Row], is_named: bool) -> list[Row]:
    if span.role != "reference":
        place = int(span.meaning) if span.role == "ordinal" else 1 if span.role == "high" else -1
        rows = shown[place - 1 : place] if place > 0 else shown[-1:]
    elif span.meaning == "one" and (is_named or span.text not in ("that", "this", "it")):
        rows = shown[:1]
    else:
        rows = shown if len(shown) == 1 or span.meaning == "many" else []
    return [row for row in rows if row.keys() == rows[0].keys()]


def _point(span: Span, rows: list[Row], spans: Spans, context: Context) -> None:
    span.becomes("member", "reference")
    span.family = len(rows) > 1
    span.filters = [
        MemberFilter(dimension=name, members=list(dict.fromkeys(row[name] for row in rows)))
        for name in rows[0]
        if name != TIME
    ]
    plan = context.previous.plans[-1] if context.previous else Plan()
    grain = plan.grain
    if len(rows) >= SHOWN_ROWS:  # the answer may have had more rows than were remembered
        span.filters = [SubsetFilter(dimension=name, plan=plan) for name in rows[0]]
    if TIME in rows[0] and grain and len(rows) == 1:
        when = spans.insert(span.implies("period", ""), span)
        when.period = calendar.whole(date.fromisoformat(rows[0][TIME]), grain, context.week_start)
    span.used = not span.filters
