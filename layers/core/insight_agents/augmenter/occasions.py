"""Named days and seasons of the selling year, in the northern hemisphere."""

from collections.abc import Callable
from datetime import date

from insight_agents.augmenter.calendar import DAY, end_of, shift, whole
from insight_agents.domain.plan import Period

Occasion = Callable[[int], Period]


def _thanksgiving(first: int, last: int) -> Occasion:
    """Days counted from the fourth Thursday of November."""

    def in_year(year: int) -> Period:
        thursday = date(year, 11, 22) + DAY * ((3 - date(year, 11, 22).weekday()) % 7)
        return Period(start=thursday + DAY * first, end=thursday + DAY * last)

    return in_year


def _fixed(month: int, day: int) -> Occasion:
    return lambda year: whole(date(year, month, day), "day")


def _months(first: int, count: int) -> Occasion:
    def in_year(year: int) -> Period:
        start = date(year, first, 1)
        end = end_of(shift(start, "month", count - 1), "month")
        return Period(start=start, end=end, unit="month")

    return in_year


def _easter(year: int) -> Period:
    from dateutil.easter import easter

    return whole(easter(year), "day")


# Keys are in the spelling that `normalise` gives.
OCCASIONS: dict[str, Occasion] = {
    "thanksgiving": _thanksgiving(0, 0),
    "black fri": _thanksgiving(1, 1),
    "cyber mon": _thanksgiving(4, 4),
    "cyber week": _thanksgiving(0, 4),
    "bfcm": _thanksgiving(1, 4),
    "black fri cyber mon": _thanksgiving(1, 4),
    "black fri weekend": _thanksgiving(1, 4),
    "new year": _fixed(1, 1),
    "new year eve": _fixed(12, 31),
    "valentine": _fixed(2, 14),
    "valentines": _fixed(2, 14),
    "easter": _easter,
    "easter sun": _easter,
    "halloween": _fixed(10, 31),
    "singles": _fixed(11, 11),
    "christmas eve": _fixed(12, 24),
    "christmas": _fixed(12, 25),
    "boxing": _fixed(12, 26),
    "holiday season": _months(11, 2),
    "spring": _months(3, 3),
    "summer": _months(6, 3),
    "autumn": _months(9, 3),
    "winter": _months(12, 3),
}
