"""Decides what a question's periods are for: its scope, a comparison, or a series."""

from itertools import pairwise
from typing import cast

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import TIME, Condition, Grain, MemberFilter, Period, SubsetFilter
from insight_agents.planner.local.dates import halves
from insight_agents.planner.local.draft import Draft, listing
from insight_agents.planner.local.spans import GRAINS, Context, Span, beyond, not_understood, use

_LENGTH = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
_TOGETHER = ("combined", "together", "altogether", "total", "plus", "+", "over", "across")


def read_periods(draft: Draft) -> None:
    spans = draft.spans
    excluded = [span for span in spans.of("period") if span.meaning == "excluded"]
    use(*excluded)
    for span in spans.take("period", "all", "now", "vague"):
        draft.all_time |= span.meaning == "all"
        if span.meaning == "vague" and not spans.first("period"):
            start = draft.context.today - 30 * DAY
            draft.period = Period(start=start, end=start + 29 * DAY, words="last 30 days")
    dated = spans.take("period")
    steps = spans.take("versus", *GRAINS)
    changes = spans.take("change")
    versus = [word for word in spans.take("versus")]
    is_more = any(span.meaning == "more" for span in spans.all)
    periods = [span.period for span in dated if span.period]
    is_change = bool(changes or steps)
    if len(periods) == 1 and not draft.grain and (is_change or versus or is_more) and not steps:
        periods = (
            list(halves(dated[0], draft.context) or periods)
            if is_change or not draft.groups
            else periods
        )
    if (
        len(periods) == 2
        and draft.grain
        and changes
        and not versus
        and not dated[1].led_by("to", "and")
    ):
        raise not_understood(dated[1])
    if len(periods) == 2 and (is_change or versus or is_more):
        _compare(periods, draft)
    elif len(periods) > 1:
        _several(periods, bool(versus), draft)
    elif periods and draft.base and (versus or is_more) and not _compares_members(draft):
        draft.period, draft.compare = draft.base.period, periods[0]
        if not draft.period:
            raise not_understood(*dated)
    elif periods and not draft.grain and _is_baseline(dated[0], draft):
        now = calendar.whole(
            draft.context.today, periods[0].unit or "month", draft.context.week_start
        )
        draft.period, draft.compare = (
            now.model_copy(update={"end": draft.context.today}),
            periods[0],
        )
    elif periods and _is_yearly(dated[0], draft):
        start, is_month = periods[0].start, periods[0].unit == "month"
        member = calendar.MONTHS[start.month - 1] if is_month else f"Q{(start.month + 2) // 3}"
        draft.filters.append(MemberFilter(dimension=f"{periods[0].unit}_of_year", members=[member]))
    else:
        draft.period = periods[0] if periods else draft.period
        if is_change:
            _change(steps, dated, draft)
        elif versus and not _compares_members(draft) and len(list(spans.of("metric"))) < 2:
            raise not_understood(*versus)
    for change in changes:
        _moved(change, draft)
    for span in excluded:
        if span.period:
            _leave_out(span.period, draft)


def _is_baseline(span: Span, draft: Draft) -> bool:
    """ "Up on last year" and "against last month" leave the present period unsaid."""
    before, period = draft.spans.before(span), span.period
    is_moved = any(other.role == "change" for other in draft.spans.all) and span.led_by(
        "on", "from"
    )
    if (
        not period
        or not period.unit
        or not (
            before.is_a("versus", "versus")
            and before.text not in ("compare", "comparing")
            or is_moved
        )
    ):
        return False
    return (
        period.end < calendar.start_of(draft.context.today, period.unit, draft.context.week_start)
        and period.days <= _LENGTH[period.unit]
    )


def _is_yearly(span: Span, draft: Draft) -> bool:
    """ "December in each year" is every December."""
    period = span.period
    is_bare = len(span.words) == 1 and span.text not in ("mtd", "qtd")
    return (
        draft.grain == "year" and is_bare and bool(period and period.unit in ("month", "quarter"))
    )


def _compares_members(draft: Draft) -> bool:
    return bool(
        draft.groups or (draft.base and draft.spans.first("member")) or draft.filters and draft.base
    )


def _compare(periods: list[Period], draft: Draft) -> None:
    earlier, later = sorted(periods, key=lambda period: period.start)
    if draft.grain and later.unit == draft.grain and later.days <= _LENGTH[draft.grain]:
        draft.groups.remove(draft.grain)  # "which month was better, May or June?"
        if not draft.groups:
            draft.order = draft.limit = None
    draft.period, draft.compare = later, earlier


def _several(periods: list[Period], is_compared: bool, draft: Draft) -> None:
    """Periods in a list are added up, or shown side by side when nothing else splits them."""
    periods = sorted(periods, key=lambda period: period.start)
    if len(periods) == 2 and periods[0].end >= periods[1].start:
        inner = min(periods, key=lambda period: period.days)
        if periods[0].start <= inner.start and inner.end <= max(p.end for p in periods):
            draft.period = inner  # "in March of 2022" read as two
            return
    units = {p.unit if p.unit and p.days <= _LENGTH[p.unit] else None for p in periods}
    unit = units.pop() if len(units) == 1 else None
    draft.period = Period(start=periods[0].start, end=max(p.end for p in periods), unit=unit)
    gaps = [(a.end + DAY, b.start - DAY) for a, b in pairwise(periods) if a.end + DAY < b.start]
    for start, end in gaps:
        _leave_out(Period(start=start, end=end), draft)
    is_apart = is_compared or draft.spans.says("each", "separately", "respectively")
    if draft.grain or not (is_apart or not (draft.spans.says(*_TOGETHER) or draft.order)):
        return
    if not unit:
        if is_apart:
            raise beyond("a comparison of periods of different kinds")
        return
    draft.group(unit)
    draft.optional += [unit] * (not is_apart)
    if gaps:
        draft.having.append(Condition(metric="sales", op="!=", value=0))


def _leave_out(period: Period, draft: Draft) -> None:
    scope = draft.period
    if scope and period.start <= scope.start <= period.end < scope.end:
        draft.period = Period(start=period.end + DAY, end=scope.end)
    elif scope and scope.start < period.start <= scope.end <= period.end:
        draft.period = Period(start=scope.start, end=period.start - DAY)
    else:
        days = listing("day", period=period)
        draft.filters.append(SubsetFilter(dimension=TIME, plan=days, exclude=True))


def _change(steps: list[Span], dated: list[Span], draft: Draft) -> None:
    """A change with one period or none: against the one before, or along a series."""
    step = cast(Grain, steps[0].meaning) if steps else None
    base = draft.base
    period = draft.period or (base.period if base and not draft.all_time else None)
    grain = draft.grain or (base.grain if base and not draft.groups else None)
    is_listed = bool(draft.groups) and bool(draft.order or draft.having or not step)
    if step and not grain and not is_listed and (not period or period.days > _LENGTH[step]):
        draft.group(grain := step)
    if grain and step in (None, grain):
        draft.transform("growth")
        return
    if base and base.compare and not step and not dated:
        return
    if not period and grain and step and (loaded := draft.context.catalogue.span()):
        start = calendar.start_of(
            calendar.shift(loaded[0], step, 1), grain, draft.context.week_start
        )
        period = Period(start=start, end=max(start, loaded[1]))
    elif not period:
        period = _latest(step or "month", draft.context)
    elif (
        dated and dated[0].text.startswith(("since", "from")) and period.start != calendar.EARLIEST
    ):
        from insight_agents.augmenter.periods import resolve

        then = resolve(
            dated[0].text.partition(" ")[2], draft.context.today, draft.context.week_start
        )
        if then and then.unit and not step:
            now = calendar.whole(draft.context.today, then.unit, draft.context.week_start)
            if now.start > then.start:
                draft.period, draft.compare = (
                    now.model_copy(update={"end": draft.context.today}),
                    then,
                )
                return
    draft.period = period
    draft.compare = calendar.moved(period, step, -1) if step else calendar.previous(period)


def _latest(grain: Grain, context: Context) -> Period:
    """The latest whole unit with data; for a year, the latest one as far as it has run."""
    span = context.catalogue.span()
    last = min(span[1], context.today) if span else context.today
    unit = calendar.whole(last, grain, context.week_start)
    if grain == "year":
        return unit.model_copy(update={"end": last})
    return unit if unit.end <= last < context.today else calendar.previous(unit)


def _moved(change: Span, draft: Draft) -> None:
    """ "Which products fell" keeps only those that did."""
    spans = draft.spans
    directions = {s.meaning for s in spans.all if s.role == "change"}
    asked = [
        s
        for s in spans.all
        if s.entity
        and (s.counted or s.led_by("which", "what", "list", "any") or s.start == 0 and s.is_plural)
    ]
    asked = asked or [
        s
        for s in spans.all
        if s.role == "dimension"
        and (
            change.led_by("that", "who", "which", "where")
            or spans.after(change) is s
            and not s.lead
        )
    ]
    if change.meaning not in ("up", "down") or {"up", "down"} <= directions:
        return
    if asked and (draft.groups or draft.stage) or (draft.base and spans.says("which")):
        metric = spans.first("metric")
        name = metric.meaning if metric and not metric.counted else draft.fallback
        draft.having.append(
            Condition(metric=name, op=">" if change.meaning == "up" else "<", value=0, of="change")
        )
