"""Decides what a question's periods are for: its scope, a comparison, or a series."""

from itertools import pairwise
from typing import cast

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import (
    TIME,
    Condition,
    Grain,
    MemberFilter,
    Operator,
    Period,
    SubsetFilter,
)
from insight_agents.planner.local.compose.draft import Draft, listing
from insight_agents.planner.local.compose.filters import EXCLUDED
from insight_agents.planner.local.compose.metrics import metric_of
from insight_agents.planner.local.context import Context, not_understood
from insight_agents.planner.local.resolve.dates import halves, read
from insight_agents.planner.local.spans import AND, GRAINS, TOGETHER, WHICH, Span, use

_LENGTH = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
_LATELY = "last 30 days"


def read_periods(draft: Draft) -> None:
    spans = draft.spans
    excluded = spans.take("period", EXCLUDED)
    draft.all_time |= bool(spans.take("period", "all"))
    use(*spans.of("period", "now"))
    if spans.take("period", "vague") and not spans.has("period"):
        draft.period = read(_LATELY, draft.context)
    dated, changes = spans.take("period"), spans.take("change")
    step = next((cast(Grain, span.meaning) for span in spans.take("versus", *GRAINS)), None)
    versus = spans.take("versus")
    is_weighed = bool(versus) or any(span.meaning == "more" for span in spans.all)
    periods = [span.period for span in dated if span.period]
    for span in dated[:1] if len(dated) == 1 else ():
        _each_of(span, draft)
        is_change = changes or (is_weighed and not draft.groups and not draft.sides)
        if is_change and not step and not draft.grain:
            periods = list(halves(span, draft.context) or periods)
    if (
        len(periods) == 2
        and (changes or step or is_weighed)
        and not _is_listed(dated, is_weighed, draft)
    ):
        _compare(periods, draft)
    elif len(periods) > 1:
        _several(periods, dated, bool(versus), draft)
        if changes or step:
            _change(step, dated, draft)
    elif periods and _is_baseline(dated[0], is_weighed, draft):
        draft.period, draft.compare = _present(periods[0], dated[0], draft), periods[0]
    elif periods and draft.grain == "year" and _is_yearly(dated[0]):
        draft.filters.append(_every_year(periods[0]))
    else:
        draft.period = periods[0] if periods else draft.period
        if changes or step:
            _change(step, dated, draft)
        elif versus and not (
            draft.groups or draft.filters or draft.sides or len(spans.of("metric")) > 1
        ):
            raise not_understood(*versus)
    for change in changes:
        _keep_those_that_moved(change, draft)
    for span in excluded:
        leave_out(span.period or read(_LATELY, draft.context), draft)


def _each_of(span: Span, draft: Draft) -> None:
    """ "For each of the last four months" is a series."""
    period = span.period
    if span.led_by("each", "every") and not draft.grain and period and period.unit:
        if period.days > _LENGTH[period.unit]:
            draft.group(period.unit)


def _is_listed(dated: list[Span], is_weighed: bool, draft: Draft) -> bool:
    """ "Monthly growth in 2023 and 2024" runs through both years."""
    return bool(draft.grain) and not is_weighed and dated[-1].led_by(*AND)


def _compare(periods: list[Period], draft: Draft) -> None:
    earlier, later = sorted(periods, key=lambda period: period.start)
    if draft.grain and later.days <= _LENGTH[draft.grain]:
        draft.groups.remove(draft.grain)  # "which month was better, May or June?"
        if not draft.groups:
            draft.order = draft.limit = None
    draft.period, draft.compare = later, earlier


def _several(periods: list[Period], dated: list[Span], is_compared: bool, draft: Draft) -> None:
    """Periods in a list are added up, or shown side by side when nothing else splits them."""
    spans = draft.spans
    inner, *_, outer = sorted(periods, key=lambda period: period.days)
    if len(periods) == 2 and outer.start <= inner.start and inner.end <= outer.end:
        if dated[1].led_by("and", "&"):
            draft.apart = [inner, outer]
        draft.period = inner
        return
    if loose := [
        s for s in dated[1:] if not s.led_by(*AND, "or", "plus", "+", "/") and not is_compared
    ]:
        raise not_understood(*loose)
    periods = sorted(periods, key=lambda period: period.start)
    units = {p.unit if p.unit and p.days <= _LENGTH[p.unit] else None for p in periods}
    unit = units.pop() if len(units) == 1 else None
    is_apart = is_compared or spans.says("each", "separately", "respectively")
    is_added = not is_apart and (
        spans.says(*TOGETHER, "plus", "+", "over", "across") or draft.order
    )
    if not unit and not is_added and not draft.grain:
        draft.apart = periods
        return
    draft.period = Period(start=periods[0].start, end=max(p.end for p in periods), unit=unit)
    gaps = [(a.end + DAY, b.start - DAY) for a, b in pairwise(periods) if a.end + DAY < b.start]
    for start, end in gaps:
        leave_out(Period(start=start, end=end), draft)
    if unit and not draft.grain and not is_added:
        draft.group(unit)
        draft.optional += [unit] * (not is_apart)
    if gaps and draft.grain and not draft.summary:
        draft.having.append(Condition(metric="sales", op="!=", value=0))


def leave_out(period: Period | None, draft: Draft) -> None:
    assert period
    scope = draft.period or (draft.base.period if draft.base else None)
    if scope and period.start <= scope.start <= period.end < scope.end:
        draft.period = Period(start=period.end + DAY, end=scope.end)
    elif scope and scope.start < period.start <= scope.end <= period.end:
        draft.period = Period(start=scope.start, end=period.start - DAY)
    else:
        days = listing("day", period=period)
        draft.filters.append(SubsetFilter(dimension=TIME, plan=days, exclude=True))


def _is_baseline(span: Span, is_weighed: bool, draft: Draft) -> bool:
    """ "Up on last year" and "against last month" leave the present period unsaid."""
    before = span.before
    is_after = before.is_a("versus", "versus") and before.text not in ("compare", "comparing")
    is_after |= (
        draft.spans.had("change")
        and span.led_by("on", "from")
        and not draft.grain
        and not draft.spans.had("versus", *GRAINS)
        and " to " not in span.text
    )
    is_follow_up = draft.base and is_weighed and not (draft.groups or draft.filters)
    return is_after or bool(is_follow_up)


def _present(baseline: Period, span: Span, draft: Draft) -> Period:
    if draft.base and draft.base.period:
        return draft.base.period
    today = draft.context.today
    now = calendar.whole(today, baseline.unit or "month", draft.context.week_start)
    if not baseline.unit or baseline.end >= now.start or baseline.days > _LENGTH[baseline.unit]:
        raise not_understood(span)
    return now.model_copy(update={"end": today})


def _is_yearly(span: Span) -> bool:
    """ "December in each year" is every December."""
    is_bare = len(span.words) == 1 and span.text not in ("mtd", "qtd")
    return is_bare and bool(span.period and span.period.unit in ("month", "quarter"))


def _every_year(period: Period) -> MemberFilter:
    month = period.start.month
    member = calendar.MONTHS[month - 1] if period.unit == "month" else f"Q{(month + 2) // 3}"
    return MemberFilter(dimension=f"{period.unit}_of_year", members=[member])


def _change(step: Grain | None, dated: list[Span], draft: Draft) -> None:
    """A change with one period or none: against the one before, or along a series."""
    base, context = draft.base, draft.context
    period = draft.period or (base.period if base and not draft.all_time else None)
    grain = draft.grain or (base.grain if base and not draft.groups else None)
    is_ranked = bool(draft.groups and (draft.order or draft.having)) or bool(draft.summary)
    if step and not grain and not is_ranked and (not period or period.days > _LENGTH[step]):
        draft.group(grain := step)
    if grain and step in (None, grain):
        draft.transform("growth")
    elif not step and (since := _since(dated, context)):
        draft.period, draft.compare = _present(since, dated[0], draft), since
    elif not (base and base.compare and not step and not dated):
        period = period or _unsaid(step, grain, context)
        draft.period = period
        draft.compare = calendar.moved(period, step, -1) if step else calendar.previous(period)


def _since(dated: list[Span], context: Context) -> Period | None:
    """The earlier period in "how much have we grown since 2022"."""
    opener, _, rest = dated[0].text.partition(" ") if dated else ("", "", "")
    then = read(rest, context) if opener == "since" else None
    return then if then and then.unit not in (None, "day") and then.end < context.today else None


def _unsaid(step: Grain | None, grain: Grain | None, context: Context) -> Period:
    """For a series, all that has a baseline. Else the latest whole unit, or the year so far."""
    first, last = context.catalogue.span() or (context.today, context.today)
    last = min(last, context.today)
    if step and grain:
        start = calendar.start_of(calendar.shift(first, step, 1), grain, context.week_start)
        return Period(start=start, end=max(start, last))
    unit = calendar.whole(last, step or "month", context.week_start)
    if step == "year":
        return unit.model_copy(update={"end": last})
    return unit if unit.end <= last < context.today else calendar.previous(unit)


def _keep_those_that_moved(change: Span, draft: Draft) -> None:
    """ "Which products fell" lists only those that did."""
    spans = draft.spans
    is_open = spans.had("change", "up") and spans.had("change", "down")
    is_asked = bool(draft.summary) or bool(draft.inherits_rows and spans.says("which"))
    is_asked |= any(
        span.led_by(*WHICH, "list", "any")
        or (span.is_plural and (span.after is change or (change.after is span and not span.lead)))
        for span in draft.named
    )
    if change.meaning in ("up", "down") and is_asked and not is_open:
        metric = spans.first("metric")
        name = metric_of(metric, draft.catalogue) if metric else draft.fallback
        op: Operator = ">" if change.meaning == "up" else "<"
        draft.having.append(Condition(metric=name, op=op, value=0, of="change"))
