"""Calendar arithmetic on days and periods."""

from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from insight_agents.domain.plan import Grain, Period

DAY = timedelta(days=1)
EARLIEST = date(1900, 1, 1)
"""The start of a period with none, such as "before March"."""
MONTHS = (
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_MONTHS_IN: dict[Grain | None, int] = {"month": 1, "quarter": 3, "year": 12}


def today_in(timezone: str | None, now: datetime | None = None) -> date:
    """The shop's date; without a time zone, this machine's."""
    return (now or datetime.now(UTC)).astimezone(ZoneInfo(timezone) if timezone else None).date()


def shift(day: date, grain: Grain, n: int) -> date:
    """Moves by whole units. A day that the target month lacks becomes its last."""
    if grain not in _MONTHS_IN:
        return day + n * DAY * (7 if grain == "week" else 1)
    year, month = divmod(day.year * 12 + day.month - 1 + n * _MONTHS_IN[grain], 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def start_of(day: date, grain: Grain, week_start: int = 0) -> date:
    if grain in _MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[grain], 1)
    return day - DAY * ((day.weekday() - week_start) % 7 if grain == "week" else 0)


def end_of(day: date, grain: Grain, week_start: int = 0) -> date:
    return shift(start_of(day, grain, week_start), grain, 1) - DAY


def whole(day: date, grain: Grain, week_start: int = 0) -> Period:
    """The calendar unit that holds this day."""
    start, end = start_of(day, grain, week_start), end_of(day, grain, week_start)
    return Period(start=start, end=end, unit=grain)


def moved(period: Period, grain: Grain, n: int) -> Period:
    """The same dates some units away. Whole months stay whole, whatever their length."""
    start, end = shift(period.start, grain, n), shift(period.end, grain, n)
    if grain in _MONTHS_IN and _is_whole_months(period):
        end = end_of(end, "month")
    unit = period.unit
    aligned = unit and start == start_of(start, unit, period.start.weekday())
    return Period(start=start, end=end, unit=unit if aligned else None)


def previous(period: Period) -> Period:
    """The period just before, of the same length; for an unfinished unit, the same part of it."""
    if period.unit in _MONTHS_IN or _is_whole_months(period):
        size = _MONTHS_IN.get(period.unit, 1)
        return moved(period, "month", -size * (_months_apart(period.start, period.end) // size + 1))
    if period.unit == "week":
        return moved(period, "week", -((period.days + 6) // 7))
    return moved(period, "day", -period.days)


def year_earlier(period: Period) -> Period:
    return moved(period, "year", -1)


def is_unfinished(period: Period) -> bool:
    """Whether it stops short of its calendar unit's end, as "this month" does."""
    unit = period.unit
    return unit is not None and period.end != end_of(period.end, unit, period.start.weekday())


def align(period: Period, baseline: Period, last_day: date) -> tuple[Period, Period]:
    """Cuts an unfinished period at the last day, and the baseline to the same elapsed part."""
    if period.start > last_day or (period.end <= last_day and not is_unfinished(period)):
        return period, baseline
    cut = period.model_copy(update={"end": min(period.end, last_day)})
    if cut.start.day == baseline.start.day and cut.unit != "week":
        end = moved(cut, "month", _months_apart(cut.start, baseline.start)).end
    else:
        end = baseline.start + (cut.end - cut.start)
    return cut, baseline.model_copy(update={"end": min(baseline.end, end)})


def dates(period: Period) -> str:
    if period.start == EARLIEST:
        return f"up to {period.end}"
    return str(period.start) if period.days == 1 else f"{period.start} to {period.end}"


def name(period: Period) -> str:
    """As a person would say it: "November 2022", "Q3 2022", "1 to 9 December 2011"."""
    start, end = period.start, period.end
    first, last = MONTHS[start.month - 1], f"{MONTHS[end.month - 1]} {end.year}"
    if start == EARLIEST:
        return f"the time up to {end.day} {last}"
    if not _is_whole_months(period):
        if start == end:
            return f"{end.day} {last}"
        month = f" {first}" if _months_apart(start, end) else ""
        year = f" {start.year}" if start.year != end.year else ""
        return f"{start.day}{month}{year} to {end.day} {last}"
    if (start.month, end.month) == (1, 12):
        return str(end.year) if start.year == end.year else f"{start.year} to {end.year}"
    if _months_apart(start, end) == 2 and end.month % 3 == 0:
        return f"Q{end.month // 3} {end.year}"
    if start.year != end.year:
        return f"{first} {start.year} to {last}"
    return last if start.month == end.month else f"{first} to {last}"


def _months_apart(start: date, end: date) -> int:
    return (end.year - start.year) * 12 + end.month - start.month


def _is_whole_months(period: Period) -> bool:
    return period.start.day == 1 and (period.end + DAY).day == 1
