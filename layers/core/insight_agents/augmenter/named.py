"""Periods that name a place in the calendar: "March", "Q3 2022", "9 Dec", "Black Friday"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from insight_agents.augmenter.calendar import MONTHS, shift, whole
from insight_agents.augmenter.occasions import OCCASIONS
from insight_agents.domain.plan import Period
from insight_agents.errors import InvalidInput

_NUMBER_OF = {name[:3].lower(): n for n, name in enumerate(MONTHS, 1)}
MONTH = f"({'|'.join(_NUMBER_OF)})"
YEAR = r"((?:19|20)\d\d)"
DAY_NUMBER = r"(\d\d?)(?:th)?"
_YEAR_WORDS = rf"{YEAR}|(this|last|previous|next) year"
_YEARS_AWAY = {"this": 0, "last": -1, "previous": -1, "next": 1}


@dataclass(frozen=True)
class Named:
    """A period that comes round every year, and the year if one was given."""

    in_year: Callable[[int], Period]
    year: int | None = None

    def latest(self, day: date) -> Period:
        """In its own year, else the latest one that has begun by this day."""
        return self._first(range(day.year, day.year - 9, -1), lambda p: p.start <= day)

    def upcoming(self, day: date) -> Period:
        """In its own year, else the first one that has not ended before this day."""
        return self._first(range(day.year - 1, day.year + 9), lambda p: p.end >= day)

    def _first(self, years: range, fits: Callable[[Period], bool]) -> Period:
        for year in [self.year] if self.year else years:
            try:
                period = self.in_year(year)
            except ValueError:  # 29 February needs a leap year, and 31 April has none
                continue
            if self.year or fits(period):
                return period
        raise InvalidInput("That date is not in the calendar. Check the day and the month.")


def read_named(text: str, today: date, week_start: int) -> Named | None:
    text = _spell_out(text)
    year = None
    if found := re.search(rf"(?:^| )(?:{_YEAR_WORDS})$", text) or re.match(
        rf"(?:{_YEAR_WORDS}) ", text
    ):
        year = int(found[1]) if found[1] else today.year + _YEARS_AWAY[found[2]]
        text = text.replace(found[0], "", 1)
        if not text:
            return Named(lambda y: whole(date(y, 1, 1), "year"), year) if found[1] else None
    in_year = _within_year(text, week_start)
    return Named(in_year, year) if in_year else None


def _within_year(text: str, week_start: int) -> Callable[[int], Period] | None:
    if text in _NUMBER_OF:
        return lambda y: whole(date(y, _NUMBER_OF[text], 1), "month")
    if m := re.fullmatch(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun) )?{_DAY_AND_MONTH}", text):
        month, day = _NUMBER_OF[m[2] or m[3]], int(m[1] or m[4])
        return lambda y: whole(date(y, month, day), "day")
    if re.fullmatch(r"q[1-4]", text):
        return lambda y: whole(date(y, int(text[1]) * 3, 1), "quarter")
    if m := re.fullmatch(r"h([12])|([12])th half(?: year)?", text):
        first = 1 if (m[1] or m[2]) == "1" else 7
        return lambda y: _half(date(y, first, 1))
    if m := re.fullmatch(r"(?:iso )?week (\d\d?)", text):
        week = int(m[1])
        return lambda y: whole(date.fromisocalendar(y, week, 1), "week", week_start)
    if occasion := OCCASIONS.get(text.removesuffix(" day")):
        return occasion
    if text.endswith(" week") and (holiday := OCCASIONS.get(text.removesuffix(" week"))):
        return lambda y: whole(holiday(y).start, "week", week_start)
    return None


_DAY_AND_MONTH = rf"(?:{DAY_NUMBER} {MONTH}|{MONTH} {DAY_NUMBER})"


def _half(start: date) -> Period:
    return Period(start=start, end=whole(shift(start, "month", 5), "month").end, unit="quarter")


def _spell_out(text: str) -> str:
    """Writes a date in figures with its month's name, unless it can be read two ways."""
    if not re.fullmatch(r"\d+(/\d+){1,2}", text):
        return text
    first, second, *rest = map(int, text.split("/"))
    if first > 999 and rest:
        day, month, year = str(rest[0]), second, str(first)
    elif second > 999 and not rest:
        day, month, year = "", first, str(second)
    elif first != second and max(first, second) <= 12 and min(first, second) > 0:
        raise InvalidInput(
            f"{text} could be {first} {MONTHS[second - 1]} or {MONTHS[first - 1]} {second}. "
            "Write the month's name, or the date as YYYY-MM-DD."
        )
    else:
        day, month = str(max(first, second)), min(first, second)
        year = str(rest[0] + 2000 * (rest[0] < 100)) if rest else ""
    return f"{day} {MONTHS[month - 1][:3].lower()} {year}".strip() if 1 <= month <= 12 else text
