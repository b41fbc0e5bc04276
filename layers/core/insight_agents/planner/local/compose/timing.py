"""Decides what a question's periods are for: its scope, a comparison, or a series."""

import re
from dataclasses import dataclass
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
from insight_agents.planner.local.spans import AND, GRAINS, TOGETHER, WHICH, Span, Spans, use

_LENGTH = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
_ONE_BEFORE = re.compile(r"(?:the |its )?(?:(?:previous|prior|preceding) (\w+)|(\w+) before)")
_LATELY = "last 30 days"


@dataclass
class _Said:
    """The question's words about time."""

    dated: list[Span]
    changes: list[Span]
    versus: list[Span]
    step: Grain | None
    """The unit in "month on month"."""
    is_weighed: bool
    """One thing is set against another, by "vs" or by "more"."""

    @property
    def periods(self) -> list[Period]:
        return [span.period for span in self.dated if span.period]

    @property
    def moves(self) -> bool:
        return bool(self.changes or self.step)


def settle_baselines(spans: Spans) -> None:
    """ "Above last year" is a comparison, and "how many percent" above it no share."""
    for span in spans.of("test", "above", "below"):
        if span.after.role == "period" and span.text in ("above", "below"):
            span.becomes("versus", "versus")
    is_compared = any(span.after.role == "period" for span in spans.of("versus", "versus"))
    if is_compared and not spans.has("member", "dimension", "test", "change"):
        use(*(span for span in spans.of("share") if not span.after.led_by("of")))


def read_periods(draft: Draft) -> None:
    spans = draft.spans
    excluded = spans.take("period", EXCLUDED)
    draft.all_time |= bool(spans.take("period", "all"))
    use(*spans.of("period", "now"))
    if spans.take("period", "vague") and not spans.has("period"):
        draft.period = read(_LATELY, draft.context)
    said = _take(draft)
    if len(said.dated) > 1:
        _many(said, draft)
    elif said.dated:
        _one(said, draft)
    elif said.moves:
        _change(said.step, [], draft)
    has_sides = draft.groups or draft.filters or draft.sides or len(spans.of("metric")) > 1
    if said.versus and len(said.dated) < 2 and not (said.moves or draft.compare or has_sides):
        raise not_understood(*said.versus)
    for change in said.changes:
        _keep_those_that_moved(change, draft)
    for span in sorted(excluded, key=lambda span: -span.start):
        leave_out(span, draft)


def _take(draft: Draft) -> _Said:
    spans = draft.spans
    dated, changes = spans.take("period"), spans.take("change")
    step = next((cast(Grain, span.meaning) for span in spans.take("versus", *GRAINS)), None)
    versus = spans.take("versus")
    grain = draft.grain or (draft.base.grain if draft.base else None)
    for span in dated[-1:] if grain and (changes or versus) else ():
        # In a series, "the month before" is each month's own.
        if (before := _ONE_BEFORE.fullmatch(span.text)) and grain in before.groups():
            dated, step, versus = dated[:-1], grain, []
    is_weighed = bool(versus) or any(span.meaning == "more" for span in spans.all)
    return _Said(dated, changes, versus, step, is_weighed)


def _one(said: _Said, draft: Draft) -> None:
    span, period = said.dated[0], said.periods[0]
    is_long = period.unit and period.days > _LENGTH[period.unit]
    if span.led_by("each", "every") and period.unit and is_long and not draft.grain:
        draft.group(period.unit)  # "for each of the last four months"
    is_move = said.changes or (said.is_weighed and not draft.groups and not draft.sides)
    ends = halves(span, draft.context) if is_move and not (said.step or draft.grain) else None
    if ends:
        _compare(list(ends), draft)
    elif _is_baseline(span, said, draft):
        draft.period, draft.compare = _present(period, span, draft), period
    elif draft.grain == "year" and _is_yearly(span):
        draft.filters.append(_every_year(period))
    else:
        draft.period = period
        if said.moves:
            _change(said.step, said.dated, draft)


def _many(said: _Said, draft: Draft) -> None:
    is_pair = len(said.dated) == 2 and (said.moves or said.is_weighed)
    if is_pair and not _is_listed(said.dated, said.is_weighed, draft):
        _compare(said.periods, draft)
        return
    _several(said.periods, said.dated, bool(said.versus), draft)
    if said.moves:
        _change(said.step, said.dated, draft)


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
        if draft.base and not dated[1].led_by("and", "&", "of", "in") and not is_compared:
            raise not_understood(*dated)
        if dated[1].led_by("and", "&") or is_compared:
            draft.apart = [inner, outer]
        draft.period = inner
        return
    listed = [span for span in dated[1:] if span.led_by(*AND, "or", "plus", "+", "/")]
    if loose := [s for s in dated[1:] if s not in listed and s.before.role != "versus"]:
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
        _cut_out(Period(start=start, end=end), None, draft)
    if unit and not draft.grain and not is_added:
        draft.group(unit)
        draft.optional += [unit] * (not is_apart)
    if gaps and draft.grain and not draft.summary:
        draft.having.append(Condition(metric="sales", op="!=", value=0))


def leave_out(span: Span, draft: Draft) -> None:
    """Over several years, "without December" leaves out every December."""
    if not span.period:
        raise not_understood(span)
    scope = draft.period or (draft.base.period if draft.base else None)
    if _is_yearly(span) and (not scope or scope.days > _LENGTH["year"]):
        draft.filters.append(_every_year(span.period).model_copy(update={"exclude": True}))
    elif scope and (span.period.end < scope.start or scope.end < span.period.start):
        raise not_understood(span)  # it would leave nothing out, so something else is meant
    else:
        _cut_out(span.period, scope, draft)


def _cut_out(period: Period, scope: Period | None, draft: Draft) -> None:
    if scope and period.start <= scope.start <= period.end < scope.end:
        draft.period = Period(start=period.end + DAY, end=scope.end)
    elif scope and scope.start < period.start <= scope.end <= period.end:
        draft.period = Period(start=scope.start, end=period.start - DAY)
    else:
        days = listing("day", period=period)
        draft.filters.append(SubsetFilter(dimension=TIME, plan=days, exclude=True))


def _is_baseline(span: Span, said: _Said, draft: Draft) -> bool:
    """ "Up on last year" and "against last month" leave the present period unsaid."""
    if span.before in said.versus and span.before.text not in ("compare", "comparing"):
        return True
    if said.changes and span.led_by("on", "from") and not (draft.grain or said.step):
        return bool(span.period and span.period.unit != "day")
    return bool(draft.base and said.is_weighed and not (draft.groups or draft.filters))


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
