"""Brings the ways that people write dates to one spelling, so that the grammar stays small.

Months become `mar`, units `month`, numbers digits and ordinals `3rd`.
"""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA

from insight_agents.augmenter.calendar import MONTHS, WEEKDAYS

_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_SYNONYMS = {
    "day": "days dys",
    "week": "weeks wk wks",
    "month": "months mo mos mth mths mnth mnths",
    "quarter": "quarters qtr qtrs quater trimester",
    "year": "years yr yrs",
    "half": "semester",
    "last": "past lst trailing rolling latest recent final",
    "previous": "prev prior preceding",
    "this": "current ths present",
    "next": "coming upcoming",
    "today": "tdy",
    "yesterday": "yday ystrday ystdy yest",
    "to": "through thru until till til untill - – —",
    "before": "earlier",
    "start": "beginning",
    "since": "starting",
    "sep": "sept",
    "tue": "tues",
    "thu": "thur thurs",
    "christmas": "xmas",
    "autumn": "fall",
    "and": "&",
    "30": "thirty",
    "60": "sixty",
    "90": "ninety",
    "2": "couple",
    "3": "few",
    "1": "a an",
    "14 day": "fortnight",
    "this week": "wtd",
    "this month": "mtd",
    "this quarter": "qtd",
    "ytd": "fytd",
    "last year": "ly",
    "last 12 month": "ttm ltm",
    "": "the of in on at for during over within calendar full whole entire complete completed "
    "inclusive most fiscal financial fy cy back just throughout across dated",
}
_WORDS = {
    **{word: plain for plain, words in _SYNONYMS.items() for word in words.split()},
    **{name.lower(): name[:3].lower() for name in MONTHS + WEEKDAYS},
    **{word: str(n) for n, word in enumerate(_NUMBERS.split(), 1)},
    **{word: f"{n}th" for n, word in enumerate(_ORDINALS.split(), 1)},
}
_TYPO_PRONE = [
    *(name.lower() for name in MONTHS + WEEKDAYS if len(name) > 5),
    *("yesterday", "quarter", "previous", "months", "month", "between", "christmas"),
]
_SWAPS = {"lats": "last", "lsat": "last", "yaer": "year", "weke": "week", "wek": "week"}
_SWAPS |= {"marhc": "march", "apirl": "april", "aprl": "april", "tihs": "this", "yera": "year"}
_REAL_WORDS = {"mouth", "quartet", "quartz", "precious", "sundae", "monty", "sundry"}

_BEFORE_WORDS = [
    (r"['’]s\b", ""),
    (r"\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b", r" \1/\2/\3 "),
    (r"\b(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b", r" \1/\2/\3 "),
    (r"\b(\d{4})[-/](0\d|1[0-2])(?![\d/])", r" \2/\1 "),
    (r"\b(20\d\d)-?q([1-4])\b", r"q\2 \1"),
    (r"\b([qh][1-4])[-/' ’]*(?:fy ?)?(?:20)?(\d\d)\b", r"\1 20\2"),
    (r"\b([1-4])([qh])(?:20)?(\d\d)\b", r"\2\1 20\3"),
    (r"\b([1-4])([qh])\b", r"\2\1"),
    (r"(?:['’]|\b[fc]y ?)(?:20)?(\d\d)\b", r" 20\1"),
    (r"\b([a-z]{3,9})-?(20\d\d)\b", r"\1 \2"),
    (r"\b(\d\d?)-([a-z]{3,9})\b(?! \d\d?\b)", r"\1 \2"),
    (r"\bl(\d+)([dwm])\b", r"last \1\2"),
    (r"\b(\d+) ?d\b", r"\1 day"),
    (r"\b(\d+) ?w\b", r"\1 week"),
    (r"\b(\d+) ?m\b", r"\1 month"),
    (r"\b(\d+)(?:st|nd|rd|th)\b", r"\1th"),
    (r"\b(\d+)-?(?!th\b)([a-z]{2,})", r"\1 \2"),
    (r"\bw(?:k|eek)?(\d\d?)\b", r"week \1"),
    (r"\bw/c\b", "week commencing"),
    (r"\bw/e\b", "week ending"),
    (r"\b([ymqw])/\1\b", r"\1o\1"),
    (r"\b([ymqw])(?:ear|onth|uarter|eek)[- ](?:on|over|to)[- ]\1(?:ear|onth|uarter|eek)", r"\1o\1"),
    (r"\b([ymqw])(?:ear|onth|uarter|eek)[- ]to[- ]date\b", r"\1td"),
    (r"\ball[- ]time\b", "alltime"),
    (r"\b(day|week|month|quarter|year)s? of (?=(?:20\d\d|q\d|[a-z]{3,9} 20\d\d)$)", r"\1 "),
    (r"\.\.+", " to "),
    (r"([-–—&])", r" \1 "),
    (r"[,.?!:;()\"]", " "),
]
_AFTER_WORDS = [
    (r"\bup to\b|\bto and including\b", "to"),
    (r"\b(?:so far|thus far|to date|to now|to today|onwards?)\b", "sofar"),
    (r"\b1 ([23])(?= (?:day|week|month|quarter|year))", r"\1"),
    (r"\b([1-4])th quarter\b|\bquarter ([1-4])\b", r"q\1\2"),
    (r"\bprevious to\b", "before"),
    (r"^(\d{1,3}) (last|previous|next) (?=(?:day|week|month|quarter|year)$)", r"\2 \1 "),
    (r"^(week|month|quarter|year) (?:passed|gone)$", r"last \1"),
    (r"\blast last\b|\bthis last\b", "last"),
    (r"(?<!last )(?<!th )(?<!this )\b(?:year (?=20\d\d$)|month (?=[a-z]{3}\b(?<!ago)))", ""),
]


@lru_cache(maxsize=4096)
def normalise(words: str) -> str:
    text = " ".join(words.lower().split())
    for pattern, plain in _BEFORE_WORDS:
        text = re.sub(pattern, plain, text)
    text = " ".join(filter(None, map(_plain, text.split())))
    for pattern, plain in _AFTER_WORDS:
        text = re.sub(pattern, plain, text)
    return text


def _plain(word: str) -> str:
    word = _SWAPS.get(word, word)
    if word not in _WORDS and len(word) > 4 and word not in _REAL_WORDS:
        near = (known for known in _TYPO_PRONE if OSA.distance(word, known, score_cutoff=1) <= 1)
        word = next(near, word)
    return _WORDS.get(word, word)
