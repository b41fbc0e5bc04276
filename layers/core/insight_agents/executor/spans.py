"""Sets of days, held as sorted, disjoint spans with both ends included."""

from collections.abc import Iterable, Iterator
from datetime import date

from insight_agents.augmenter.calendar import DAY, end_of, start_of
from insight_agents.domain.catalogue import Span
from insight_agents.domain.plan import Grain, Period
from insight_agents.generator import format as fmt

Days = tuple[Span, ...]
ALWAYS: Days = ((date.min, date.max),)


def of(period: Period | None) -> Days:
    return ((period.start, period.end),) if period else ALWAYS


def union(*sets: Iterable[Span]) -> Days:
    merged: list[Span] = []
    for start, end in sorted(span for spans in sets for span in spans):
        if merged and (start - merged[-1][1]).days <= 1:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)


def without(days: Iterable[Span], others: Iterable[Span]) -> Days:
    left = []
    holes = iter(others)
    hole = next(holes, None)
    for start, end in days:
        while hole and hole[0] <= end:
            if hole[0] > start:
                left.append((start, hole[0] - DAY))
            if hole[1] >= end:
                break
            start = max(start, hole[1] + DAY)
            hole = next(holes, None)
        else:
            left.append((start, end))
    return tuple(left)


def shared(days: Days, others: Days) -> Days:
    return without(days, without(days, others))


def count(days: Days) -> int:
    return sum((end - start).days + 1 for start, end in days)


def each(days: Days) -> Iterator[date]:
    return (start + n * DAY for start, end in days for n in range((end - start).days + 1))


def last(days: Days, n: int) -> Days:
    """The latest n days."""
    kept = []
    for start, end in reversed(days):
        length = min(n, (end - start).days + 1)
        if length:
            kept.append((end - (length - 1) * DAY, end))
        n -= length
    return tuple(reversed(kept))


def pieces(days: Days, grain: Grain, week_start: int) -> Iterator[tuple[date, Span]]:
    """The days cut at the edges of time buckets, each piece with its bucket's first day."""
    if grain == "day":
        yield from ((day, (day, day)) for day in each(days))
        return
    for start, end in days:
        while start <= end:
            stop = min(end, end_of(start, grain, week_start))
            yield start_of(start, grain, week_start), (start, stop)
            start = stop + DAY


def words(days: Days) -> str:
    return fmt.some([fmt.span(*span) for span in days], 3, "other stretch")
