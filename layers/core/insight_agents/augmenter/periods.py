"""Turns the words for a period into dates. A phrase is understood whole or not at all."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import cast

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY, EARLIEST, WEEKDAYS, moved, shift, whole
from insight_agents.augmenter.named import DAY_NUMBER, MONTH, YEAR, Named, read_named
from insight_agents.augmenter.spelling import normalise
from insight_agents.domain.plan import Grain, Period
from insight_agents.errors import InvalidInput

MAX_WORDS = 16
UNIT = "(day|week|month|quarter|year)"
COUNT = r"([1-9]\d{0,3})"
_WEEKDAYS = [name[:3].lower() for name in WEEKDAYS]
_STEP_BACK: dict[str, Grain] = {"yoy": "year", "qoq": "quarter", "mom": "month", "wow": "week"}
_ALL_TIME = (
    r"alltime|ever|always|overall|lifetime|altogether|sofar|history|(?:all )?(?:my |our )?"
    r"(?:data|history|dataset)|all (?:year|period|periods|dates)|since (?:start|launch|inception|"
    r"day 1|(?:we|i) (?:started|opened|began|launched)(?: selling)?)"
)


def resolve(
    words: str,
    today: date,
    week_start: int = 0,
    *,
    anchor: Period | None = None,
    future: bool = False,
) -> Period | None:
    """The dates that these words mean, or None when they are not a period.

    `anchor` is the period already under discussion, for "the week before". `future` reads a
    month without a year as the coming one, for forecasts.
    """
    reader = _Reader(today, week_start, anchor, future)
    text = normalise(words)
    if not 0 < len(text.split()) <= MAX_WORDS:
        return None
    if anchor and _names_year(anchor.words) and reader.lacks_year(text):
        year = f" {anchor.end.year}"
        text, words = text + year, words + year
    try:
        period = reader.read(text)
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f'"{words}" is not a period in the calendar.') from error
    return period and period.model_copy(update={"words": words})


def resolve_pair(
    first: str, second: str, today: date, week_start: int = 0
) -> tuple[Period, Period] | None:
    """Two compared periods, which may lean on each other: "June vs July 2023"."""
    if not (one := resolve(first, today, week_start)):
        two = resolve(second, today, week_start)
        one = two and resolve(first, today, week_start, anchor=two)
        return (one, two) if one and two else None
    text = normalise(second)
    if one.days < 300 and re.fullmatch(rf"{YEAR}|last year", text):
        # "November vs last year" compares like with like.
        years = int(text) - one.end.year if text.isdigit() else today.year - 1 - one.end.year
        if years:
            return one, moved(one, "year", years).model_copy(update={"words": second})
    if not (two := resolve(second, today, week_start, anchor=one)):
        return None
    shared = resolve(first, today, week_start, anchor=two)
    if (
        shared
        and shared.start != two.start
        and _Reader(today, week_start).lacks_year(normalise(first))
    ):
        one = one if re.search(r"\byear\b", text) else shared
    return one, two


def is_all_time(words: str) -> bool:
    return bool(re.fullmatch(_ALL_TIME, normalise(words)))


def _names_year(words: str) -> bool:
    return bool(re.search(rf"\b{YEAR}\b|last year", normalise(words)))


def _grain(word: str) -> Grain:
    return cast(Grain, word)


@dataclass(frozen=True)
class _Reader:
    today: date
    week_start: int = 0
    anchor: Period | None = None
    future: bool = False

    def read(self, text: str) -> Period | None:
        return self._single(text) or self._open_ended(text) or self._range(text)

    def lacks_year(self, text: str) -> bool:
        named = self._named(re.split(r" (?:to|and) ", text)[-1])
        return named is not None and named.year is None and not _names_year(text)

    def _single(self, text: str) -> Period | None:
        if period := self._from_anchor(text) or self._from_today(text) or self._weekday(text):
            return period
        if named := self._named(text):
            return named.upcoming(self.today) if self.future else named.latest(self.today)
        return self._qualified(text) or self._part(text)

    def _named(self, text: str) -> Named | None:
        return read_named(text, self.today, self.week_start)

    def _unit(self, grain: str, away: int = 0, day: date | None = None) -> Period:
        return whole(shift(day or self.today, _grain(grain), away), _grain(grain), self.week_start)

    def _units(self, grain: str, first: int, last: int) -> Period:
        start, end = self._unit(grain, first).start, self._unit(grain, last).end
        return Period(start=start, end=end, unit=_grain(grain))

    def _from_today(self, text: str) -> Period | None:
        days = {"today": 0, "now": 0, "yesterday": -1, "day before yesterday": -2, "tomorrow": 1}
        if text in days:
            return self._unit("day", days[text])
        if m := re.fullmatch(rf"(?:sofar )?this {UNIT}(?: sofar)?|{UNIT} sofar|ytd", text):
            unit = self._unit(m[1] or m[2] or "year")
            return unit if self.future else unit.model_copy(update={"end": self.today})
        if m := re.fullmatch(rf"(?:last|previous) (?:{COUNT} )?{UNIT}|{COUNT} {UNIT}", text):
            count, grain = int(m[1] or m[3] or 1), m[2] or m[4]
            ahead = self.future and m[3]
            return self._units(grain, 1, count) if ahead else self._units(grain, -count, -1)
        if m := re.fullmatch(rf"next (?:{COUNT} )?{UNIT}", text):
            return self._units(m[2], 1, int(m[1] or 1))
        if m := re.fullmatch(rf"{COUNT} {UNIT} ago|{UNIT} before last", text):
            return self._unit(m[2] or m[3], -int(m[1] or 2))
        if m := re.fullmatch(rf"(?:rest|remainder) (?:this )?{UNIT}", text):
            return Period(start=self.today, end=self._unit(m[1]).end)
        if m := re.fullmatch(rf"(?:by )?(?:end (?:this )?{UNIT}|{UNIT} (?:to )?end)", text):
            return self._unit(m[1] or m[2]) if self.future else None
        if text == "last half year":
            return self._units("month", -6, -1)
        if m := re.fullmatch(r"(\d\d?)th", text):
            near = self.anchor.end if self.anchor else self.today
            return whole(
                shift(near, "month", -(int(m[1]) > near.day)).replace(day=int(m[1])), "day"
            )
        return None

    def _weekday(self, text: str) -> Period | None:
        m = re.fullmatch(rf"(?:(last|this) )?({'|'.join(_WEEKDAYS)}|weekend)(?: (.+ week))?", text)
        if not m or (m[3] and not self._single(m[3])):
            return None
        span = DAY * (m[2] == "weekend")
        latest = self.today - (DAY + span) * (m[1] == "last")
        if m[3] and (week := self._single(m[3])):
            latest = week.start + 6 * DAY
        start = calendar.start_of(latest, "week", 5 if span else _WEEKDAYS.index(m[2]))
        return Period(start=start, end=start + span, unit=None if span else "day")

    def _from_anchor(self, text: str) -> Period | None:
        same = r"(?:same|corresponding|equivalent) (?:\d+ )?(\w+)|this (time)"
        if m := re.fullmatch(rf"(?:{same}) (.+)", text):
            return self._same(m[1] or m[2], m[3])
        if not (anchor := self.anchor):
            return None
        if text in _STEP_BACK:
            return moved(anchor, _STEP_BACK[text], -1)
        if m := re.fullmatch(rf"(?:that|same) (?:same )?(?:{UNIT}|period|time|dates)|then", text):
            return self._unit(m[1], day=anchor.end) if m[1] else anchor
        if re.fullmatch(
            r"(?:previous|last) (?:period|1)|(?:period |1 )?before(?: that| it)?", text
        ):
            return calendar.previous(anchor)
        if m := re.fullmatch(
            rf"(?:{COUNT} )?{UNIT} (before|after|later|previous)(?: that| it)?", text
        ):
            return self._beside(anchor, m[2], int(m[1] or 1), m[3] in ("after", "later"))
        if m := re.fullmatch(rf"(previous|following) (?:{COUNT} )?{UNIT}", text):
            return self._beside(anchor, m[3], int(m[2] or 1), m[1] == "following")
        if text == "1 year ago":
            return calendar.year_earlier(anchor)
        return None

    def _beside(self, anchor: Period, grain: str, count: int, after: bool) -> Period:
        """The anchor moved by these units, or, when it is longer, the units next to it."""
        sign = 1 if after else -1
        there = moved(anchor, _grain(grain), sign * count)
        if there.end < anchor.start or there.start > anchor.end:
            return there
        edge = anchor.end + DAY if after else anchor.start
        start, end = sorted([edge, shift(edge, _grain(grain), sign * count)])
        return Period(start=start, end=end - DAY)

    def _same(self, what: str, when: str) -> Period | None:
        """ "Same week last year", "same period in 2021"."""
        base = self.anchor or self._from_today(f"this {what}")
        if not base:
            return None
        if re.fullmatch(YEAR, when):
            grain, away = "year", int(when) - base.end.year
        elif m := re.fullmatch(
            rf"(?:last|previous) {UNIT}|(?:{COUNT} )?{UNIT} (?:ago|before)", when
        ):
            grain, away = m[1] or m[3], -int(m[2] or 1)
        else:
            return None
        if grain == "year" and what == "week":  # a week starts on the same weekday every year
            return moved(base, "week", round(away * 365.25 / 7))
        return moved(base, _grain(grain), away)

    def _qualified(self, text: str) -> Period | None:
        """ "Last March", "this summer", "2023 so far", "the week of 3 March"."""
        if (m := re.fullmatch(r"(last|this|next) (.+)", text)) and (named := self._named(m[2])):
            if named.year:
                return None
            if m[1] == "this":
                return replace(named, year=self.today.year).latest(self.today)
            current = named.upcoming(self.today)
            if m[1] == "last":
                return named.latest(current.start - DAY)
            return current if current.start > self.today else named.upcoming(current.end + DAY)
        if m := re.fullmatch(r"(?:sofar|ytd) (.+)|(.+) ytd", text):
            if not (period := self._single(m[1] or m[2])) or period.start > self.today:
                return None
            end = shift(self.today, "year", period.end.year - self.today.year)
            return period.model_copy(update={"end": min(end, period.end)})
        m = re.fullmatch(r"week (?:(commencing|since|start|ending|ended) )?(.+)", text)
        if m and (day := self._single(m[2])) and day.days == 1:
            if not m[1]:
                return self._unit("week", day=day.start)
            start = day.start - 6 * DAY * m[1].startswith("end")
            return Period(start=start, end=start + 6 * DAY)
        return None

    def _part(self, text: str) -> Period | None:
        """ "The first ten days of March", "the last quarter of 2021", "the 5th of last month"."""
        m = re.fullmatch(rf"(last|\d\d?th) (?:{COUNT} )?(?:{UNIT} |(half) )?(.+)", text)
        if not m or not (outer := self._single("this year" if m[5] == "year" else m[5])):
            return None
        if not outer.unit or not (m[3] or m[4] or (outer.unit == "month" and m[1] != "last")):
            return None
        after = calendar.end_of(outer.end, outer.unit, self.week_start) + DAY
        if m[4]:
            middle = (
                shift(outer.start, "month", 6) if outer.unit == "year" else outer.start + 15 * DAY
            )
            if outer.unit not in ("month", "year") or m[1] not in ("1th", "2th", "last"):
                return None
            start, end = (outer.start, middle) if m[1] == "1th" else (middle, after)
        else:
            grain, count = _grain(m[3] or "day"), int(m[2] or 1)
            if m[1] == "last":
                start = shift(after, grain, -count)
            else:
                start = shift(outer.start, grain, (int(m[1][:-2]) - 1) * count)
            end = min(shift(start, grain, count), after)
        return Period(start=start, end=end - DAY) if outer.start <= start < end else None

    def _edge(self, text: str) -> Period | None:
        """One end of a range, where "the start of March" and "the end of March" are days."""
        m = re.fullmatch(r"(start|end) (.+)", text)
        if not m:
            return self._single(text)
        period = self._single(m[2]) or self._from_today(f"this {m[2]}")
        return period and whole(period.start if m[1] == "start" else period.end, "day")

    def _open_ended(self, text: str) -> Period | None:
        m = re.fullmatch(r"(?:(since|from|after|before|to) )?(?:from )?(.+?)( sofar)?", text)
        if not m or not (m[1] or m[3]) or not (edge := self._edge(m[2])):
            return None
        if m[1] in ("before", "to"):
            return Period(start=EARLIEST, end=edge.end if m[1] == "to" else edge.start - DAY)
        if m[1] == "from" and not m[3] and edge.days > 1:  # "orders from last week"
            return edge
        if m[1] == "from" and m[2] in ("yesterday", "today"):
            return edge
        start = edge.end + DAY if m[1] == "after" else edge.start
        if start > self.today:
            raise InvalidInput(f"{start} is after today, {self.today}.")
        return Period(start=start, end=self.today)

    def _range(self, text: str) -> Period | None:
        if m := re.fullmatch(rf"(?:{COUNT} )?{UNIT} (to|ending|ended|before|after) (.+)", text):
            if not (edge := self._edge(m[4])):
                return None
            count = int(m[1] or 1)
            if m[3] != "after":
                day = edge.start if m[3] == "before" else edge.end + DAY
                return Period(start=shift(day, _grain(m[2]), -count), end=day - DAY)
            day = edge.end + DAY
            return Period(start=day, end=shift(day, _grain(m[2]), count) - DAY)
        m = re.fullmatch(r"(?:period )?(?:(from|between|since) )?(.+?) (to|and) (.+)", text)
        if not m or not (ends := self._ends(*_share_month(m[2], m[4]))):
            return None
        first, last = ends
        if m[3] == "and" and m[1] != "between":  # "2021 and 2022" is a range only when they touch
            first, last = sorted(ends, key=lambda period: period.start)
            if first.end + DAY != last.start:
                return None
        if last.end < first.start:
            raise InvalidInput(
                f"That period ends on {last.end}, before it starts on {first.start}."
            )
        unit = first.unit if first.unit == last.unit != "day" else None
        return Period(start=first.start, end=last.end, unit=unit)

    def _ends(self, left: str, right: str) -> tuple[Period, Period] | None:
        """An end without a year takes the one that puts it nearest the other end."""
        first, last = self._edge(left), self._edge(right)
        if not first or not last:
            return None
        start, end = self._named(left), self._named(right)
        if end and end.year is None:
            return first, end.upcoming(first.start)
        if start and start.year is None:
            return start.latest(last.end), last
        return first, last


def _share_month(left: str, right: str) -> tuple[str, str]:
    """Completes a bare day from the other end: "1 to 9 Dec", "Dec 1 to 9"."""
    if re.fullmatch(DAY_NUMBER, left) and (month := re.search(MONTH, right)):
        return f"{left} {month[0]}", right
    if re.fullmatch(rf"{DAY_NUMBER}(?: {YEAR})?", right) and (month := re.search(MONTH, left)):
        return left, f"{month[0]} {right}"
    if re.fullmatch(YEAR, left) and re.fullmatch(r"\d\d", right):
        return left, left[:2] + right
    return left, right
