"""Days as people write them. A file has few distinct days, so each is read once, in Python."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from insight_agents.loading.options import DateOrder
from insight_agents.shops.sql import text

_MONTHS = (
    "jan ene gen sty oca",
    "feb fev lut sub",
    "mar maer mrt mrz",
    "apr avr abr kwi nis",
    "may mai mag mei maj",
    "jun juin giu cze haz",
    "jul juil lug lip tem",
    "aug aou ago sie agu agt",
    "sep set wrz eyl",
    "oct okt ott out paz eki",
    "nov lis kas",
    "dec dez dic gru des ara",
)
_MONTH_NUMBERS = {start: n for n, starts in enumerate(_MONTHS, 1) for start in starts.split()}
_FILLERS = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|st|nd|rd|th|de|of|at|um|er"
)
EXCEL_EPOCH = date(1899, 12, 30)
_WORDS, _NUMBERS = re.compile("[a-z]+"), re.compile("[0-9]{1,9}")
_YEARS = range(1950, 2150)

TIME = r"(\d{1,2})[:h](\d\d)(?::(\d\d))?(?:[.,]\d+)?[\s\x{a0}\x{202f}]*(?:([ap])\.? ?m\b)?"
_FROM_TIME = r"(?:[\sT,_]+|^)\d{1,2}[:h]\d\d.*$"
_UTC = r"(?:\dZ|UTC|GMT|\+00:?(?:00)?)\s*$"
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?[-+](?!00:?(?:00)?$)\d\d:?(?:\d\d)?$")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[-+][\d:]+|Z| UTC)?)?")
_EPOCH = re.compile(r"1\d{9}(?:\d{3})?")


def day_part(cell: str) -> str:
    return re.sub(_FROM_TIME, "", cell) if ":" in cell or "h" in cell else cell


def has_time(cell: str) -> bool:
    return bool(re.search(r"\d[:h]\d\d", cell)) or is_epoch(cell)


def is_iso(cell: str) -> bool:
    return bool(_ISO.fullmatch(cell))


def is_epoch(cell: str) -> bool:
    return bool(_EPOCH.fullmatch(cell))


def is_serial(cell: str, decimals: int = 0) -> bool:
    """A spreadsheet's count of days, whose decimals are the time."""
    found = re.fullmatch(r"[2-7]\d{4}(?:[.,](\d+))?", cell)
    return found is not None and len((found[1] or "").rstrip("0")) >= decimals


def are_utc(cells: list[str]) -> bool:
    """A London shop's winter stamps end in +0000 too, but its summer ones give it away."""
    is_marked = any(re.search(_UTC, cell) or is_epoch(cell) for cell in cells)
    return is_marked and not any(map(_OFFSET.search, cells))


def is_date(cell: str) -> bool:
    """Whether a cell looks like a date without the help of its header."""
    day = day_part(cell)
    is_bare = re.fullmatch(r"\d+[.,]?\d*", day)
    return not is_bare and any(read_day(day, order) for order in ("dmy", "mdy"))


@lru_cache(maxsize=2**15)
def read_day(written: str, order: DateOrder | None) -> date | None:
    """A month without a day is its first. `order` counts only where the text leaves it open."""
    folded = unicodedata.normalize("NFKD", written.strip(" '\"").lower())
    words = _WORDS.findall(folded.encode("ascii", "ignore").decode())
    months = [_month(word) for word in words if not _FILLERS.fullmatch(word)]
    numbers = _NUMBERS.findall(folded)
    try:
        if months:
            day = _named(months[-1], numbers) if all(months) else None
        elif is_serial(folded):
            day = EXCEL_EPOCH + timedelta(int(numbers[0]))
        else:
            day = _numbered(numbers, order or "dmy")
    except ValueError:
        return None
    return day if day and day.year in _YEARS else None


def local_day(cell: str, order: DateOrder | None, zone: str | None) -> date | None:
    """The day of one stamp, in `zone` if the stamp is in UTC."""
    day, clock = read_day(day_part(cell), order), re.search(r"([01]?\d|2[0-3]):([0-5]\d)", cell)
    if not (day and clock and zone and are_utc([cell])):
        return day
    stamp = datetime.combine(day, time(int(clock[1]), int(clock[2])), UTC)
    return stamp.astimezone(ZoneInfo(zone)).date()


def _month(word: str) -> int:
    return _MONTH_NUMBERS.get(word[:4]) or _MONTH_NUMBERS.get(word[:3], 0) if len(word) < 11 else 0


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 70 else 1900)


def _named(month: int, numbers: list[str]) -> date | None:
    if len(numbers) == 1 and len(numbers[0]) == 4:
        return date(int(numbers[0]), month, 1)
    if len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return date(_year(year), month, int(day))


def _numbered(numbers: list[str], order: DateOrder) -> date | None:
    sizes = [len(number) for number in numbers]
    if sizes == [8]:
        return date(int(numbers[0][:4]), int(numbers[0][4:6]), int(numbers[0][6:]))
    if len(sizes) == 2 and max(sizes) == 4:
        month, year = sorted(map(int, numbers))
        return date(year, month, 1)
    if len(sizes) != 3 or (sizes[0] != 4 and sizes[2] not in (2, 4)):
        return None
    if sizes[0] == 4 or (order == "ymd" and sizes[2] == 2):
        order = "ymd"
    parts = dict(zip(order, numbers, strict=True))
    return date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))


def has_open_order(written: str) -> bool:
    return bool(re.match(r"\D*\d\d?\W+\d\d?\W+\d\d", day_part(written[:40])))


def possible_orders(days: Iterable[str]) -> list[DateOrder]:
    """The orders that read the most of these days, or just one where it makes no difference."""
    written = list(days)
    orders: list[DateOrder] = ["dmy", "mdy"]
    read = {order: [read_day(day, order) for day in written] for order in orders}
    if _may_start_with_year(written, read["dmy"]):
        return [*orders, "ymd"]
    if read["dmy"] == read["mdy"]:
        return ["dmy"]
    most = max(sum(map(bool, dates)) for dates in read.values())
    orders = [order for order, dates in read.items() if sum(map(bool, dates)) == most]
    is_dotted = all(
        re.match(r"\d+\.\d+\.", d) for d, ok in zip(written, read["dmy"], strict=True) if ok
    )
    return ["dmy"] if is_dotted and "dmy" in orders else orders


def _may_start_with_year(written: list[str], day_first: list[date | None]) -> bool:
    """Read day first, 26-03-01 to 26-03-31 would be one day in each of thirty years."""
    short = [day for day in written if re.fullmatch(r"\d\d\W\d\d\W\d\d", day)]
    years = {day.year for day in day_first if day}
    is_valid = all(read_day(day, "ymd") for day in short)
    return bool(short) and is_valid and len(years) > 2 * len({day[:2] for day in short})


def day_part_sql(cell: str, with_times: bool) -> str:
    return f"regexp_replace({cell}, {text(_FROM_TIME)}, '')" if with_times else cell


def time_sql(cell: str) -> str:
    """SQL for the time of day in a cell, as an interval. Midnight where it has none."""
    parts = f"regexp_extract(lower({cell}), {text(TIME)}, ['h', 'm', 's', 'half'])"
    hour = "CASE t.half WHEN '' THEN t.h::INT ELSE t.h::INT % 12 + 12 * (t.half = 'p')::INT END"
    seconds = f"least({hour}, 23) * 3600 + t.m::INT * 60 + coalesce(try_cast(t.s AS INT), 0)"
    return f"to_seconds(list_transform([{parts}], lambda t: if(t.h = '', 0, {seconds}))[1])"


def is_utc_sql(cell: str) -> str:
    return f"regexp_matches({cell}, {text(f'{_UTC}|^{_EPOCH.pattern}$')})"
