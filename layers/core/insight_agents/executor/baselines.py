"""What a period is compared with, and which time bucket goes with which."""

from dataclasses import dataclass, field
from datetime import date

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Grain, Period
from insight_agents.executor import spans, terms, validate
from insight_agents.executor.job import Job
from insight_agents.executor.spans import Days
from insight_agents.generator import format as fmt

_QUIET_END = 0.1
"""A finished period whose data stops within this part of its end may only have ended quietly."""


@dataclass(frozen=True)
class Baseline:
    days: Days
    buckets: dict[date, date] = field(default_factory=dict)
    """For each of its time buckets, the one in the plan's own period that it is set against."""
    rolling: bool = False
    """Whether each bucket is set against the one before it."""


def settle(job: Job) -> None:
    """Fills in the baseline that growth implies, and cuts an unfinished pair to equal parts."""
    plan, today = job.plan, job.run.today
    period, compare = plan.period, plan.compare
    if period and not compare and not plan.grain and validate.wants_growth(plan):
        compare = calendar.previous(period)
    if not period or not compare:
        return
    formula = terms.formula(plan.metrics[0], plan, job.catalogue)
    loaded = [job.catalogue.span(term.measure) for term in formula.terms if not term.optional]
    last_loaded = min(span[1] for span in loaded if span)
    if formula.is_level:
        cut_period, cut_compare = period, compare
    elif compare.start > period.start:
        cut_compare, cut_period = _aligned(compare, period, last_loaded, today)
    else:
        cut_period, cut_compare = _aligned(period, compare, last_loaded, today)
    earlier, was = min((cut_period, period), (cut_compare, compare), key=lambda p: p[0].start)
    if earlier.end != was.end:
        job.run.note("Both periods are cut to the same elapsed part, so that they compare fairly.")
    job.change(period=cut_period, compare=cut_compare)


def baseline(job: Job, covered: Days) -> Baseline | None:
    plan, week_start = job.plan, job.selection.week_start
    if plan.period and plan.compare:
        buckets = _paired(plan.period, plan.compare, plan.grain, week_start) if plan.grain else {}
        return Baseline(spans.of(plan.compare), buckets)
    if plan.grain and validate.wants_growth(plan):
        return _rolling(plan.grain, covered, job)
    return None


def _is_over(period: Period, last_loaded: date, today: date) -> bool:
    """Whether it counts as finished, and so is compared whole."""
    closes_today = period.end == today and (period.end + DAY).day == 1 and period.start.day == 1
    ended = period.end < today or closes_today
    missing = (period.end - last_loaded).days
    return ended and not calendar.is_unfinished(period) and missing <= period.days * _QUIET_END


def _aligned(later: Period, earlier: Period, loaded: date, today: date) -> tuple[Period, Period]:
    if _is_over(later, loaded, today):
        return later, earlier
    cut, matched = calendar.align(later, earlier, min(loaded, today))
    full = (
        calendar.end_of(later.end, later.unit, later.start.weekday()) if later.unit else later.end
    )
    alike = earlier.days <= ((full - later.start).days + 1) * 1.1 + 1
    return cut, matched if alike else earlier


def _paired(period: Period, compare: Period, grain: Grain, week_start: int) -> dict[date, date]:
    now, before = (
        [bucket for bucket, _ in spans.pieces(spans.of(p), grain, week_start)]
        for p in (period, compare)
    )
    years = period.start.year - compare.start.year
    if grain == "day" and calendar.shift(compare.start, "year", years) == period.start:
        moved = {day: calendar.shift(day, "year", years) for day in before}
        return {day: to for day, to in moved.items() if day.day == to.day and to <= period.end}
    return dict(zip(before, now, strict=False))


def _rolling(grain: Grain, covered: Days, job: Job) -> Baseline:
    week_start, period = job.selection.week_start, job.plan.period
    last = covered[-1][1]
    closing = calendar.whole(last, grain, week_start)
    end = closing.end if _is_over(closing, last, job.run.today) else last
    start = calendar.start_of(covered[0][0], grain, week_start)
    if period:
        start, end = max(start, period.start), min(end, period.end)
    days, buckets = [], {}
    for bucket, (first, stop) in spans.pieces(((start, end),), grain, week_start):
        whole = stop == calendar.end_of(stop, grain, week_start)
        until = bucket - DAY if whole else calendar.shift(stop, grain, -1)
        days.append((calendar.shift(first, grain, -1), until))
        buckets[calendar.shift(bucket, grain, -1)] = bucket
    if end < closing.end:
        name = fmt.upper(fmt.bucket(closing.start, grain))
        job.run.note(f"{name} is compared with the same part of the {grain} before.")
    return Baseline(spans.union(days), buckets, rolling=True)
