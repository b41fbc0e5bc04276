"""Cuts prose into names, dates, figures, metrics and plain words."""

import re
from calendar import month_abbr, month_name
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

from insight_agents.augmenter import periods
from insight_agents.domain.catalogue import Span
from insight_agents.errors import InvalidInput
from insight_agents.generator.format import SYMBOLS
from insight_agents.guardrail.words import METRIC_OF
from insight_agents.llm.aliases import any_of

_MONTH = f"(?:{'|'.join([*month_name[1:], 'Sept', *month_abbr[1:]])})\\b"
_YEAR = r"(?:19|20)\d\d(?![\d%]|[.,]\d)"
_DAY = r"\d\d?(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"
_TO = r"(?: (?:to|through|until) | ?[–-] ?)"
_POINT = (
    rf"(?:\d{{4}}-\d\d(?:-\d\d)?|(?:{_DAY}(?:{_TO}{_DAY})? {_MONTH}|{_MONTH} {_DAY}(?:{_TO}{_DAY})?"
    rf"|{_MONTH}|Q[1-4]\b|H[12]\b)(?:,? {_YEAR})?|{_YEAR})"
)
_DATE = (
    rf"(?<![\w$£€.,])(?:[Bb]etween {_POINT} and {_POINT}|{_POINT}(?:{_TO}{_POINT})?)"
    r"|(?i:\b(?:(?:last|this|next) (?:week|month|quarter|year)|yesterday)\b)"
)
_BASIS = (
    r"(?P<year>year[ -](?:over|on)[ -]year|yoy|(?:a|the) year (?:earlier|ago|before)"
    r"|(?:previous|prior) year|same \w+ last year)"
    r"|(?P<period>(?:previous|prior) (?:day|week|month|quarter|period)|month[ -]o\w+[ -]month"
    r"|(?:a|the) (?:day|week|month|quarter|period) (?:earlier|ago|before))"
)
_CURRENCY = "|".join(map(re.escape, sorted(SYMBOLS.values(), key=len, reverse=True)))
_CODES = "|".join(SYMBOLS)
_NUMBER = (
    rf"(?<!\w)(?P<sign>(?<!%)[-+−–])?(?P<symbol>{_CURRENCY})?(?P<minus>(?<=[^\w\s%])[-−])?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)"
    r"(?P<scale>(?i: ?(?:k|m|bn|thousand|million|billion)\b))?"
    r"(?P<unit>(?i: ?(?:percentage points?\b|basis points?\b|points?\b|pts?\b|pp\b|bps\b|%"
    rf"|per ?cent\b|x\b|×|dollars\b|pounds\b|euros\b))| (?:{_CODES})\b)?(?!\w)"
)
_METRIC = "|".join(map(re.escape, sorted(METRIC_OF, key=len, reverse=True)))
_REST = re.compile(
    rf"(?i:\b(?:{_BASIS})\b)|(?P<date>{_DATE})|(?P<number>{_NUMBER})"
    rf"|(?P<metric>(?i:\b(?:{_METRIC})\b))|(?P<word>\w+(?:['’]\w+)?)"
    r"|(?P<stop>(?<!\bvs)[.!?](?!\w)|\n)|(?P<pause>[,;:()—]| [–-] )"
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_NAMED_CURRENCIES = {"dollars": "$", "pounds": "£", "euros": "€"}

Kind = Literal["name", "date", "year", "period", "number", "metric", "word", "stop", "pause"]
"""`year` and `period` name a baseline without a date: "a year earlier", "the previous month"."""


@dataclass(frozen=True)
class Figure:
    size: float
    slack: float
    """Half of the last digit shown."""
    form: Literal["money", "percent", "points", "bare"]
    sign: int = 0
    symbol: str = ""

    def shows(self, value: float) -> bool:
        """Rounding may hide the digits left off, but no more than a twentieth of the value."""
        return abs(self.size - abs(value)) <= min(self.slack, abs(value) * 0.05) + 1e-9


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    figure: Figure | None = None

    @property
    def key(self) -> str:
        return self.text if self.kind == "name" else self.text.lower().replace("’", "'")


def tokenize(text: str, names: Collection[str] = ()) -> list[Token]:
    lowered = text.lower()
    present = [name for name in names if name.lower() in lowered and not name.isdigit()]
    # A single word keeps its case, so that a category called "Down" is not a direction.
    phrases = {name.lower(): name for name in present if " " in name}
    pattern = f"(?i:{any_of(phrases.values())})|{any_of(n for n in present if ' ' not in n)}"
    tokens: list[Token] = []
    position = 0
    for match in re.finditer(pattern, text):
        if re.fullmatch(rf"{_MONTH}|Q\d", match[0]) and re.match(r" \d{4}", text[match.end() :]):
            continue
        tokens += _plain(text[position : match.start()])
        tokens.append(Token("name", phrases.get(match[0].lower(), match[0])))
        position = match.end()
    tokens += _plain(text[position:])
    return list(_with_ids(tokens, names))


def _plain(text: str) -> Iterator[Token]:
    kinds: tuple[Kind, ...] = ("year", "period", "date", "metric", "word", "stop", "pause")
    for match in _REST.finditer(text):
        if match["number"]:
            yield Token("number", match[0], _figure(match))
        else:
            yield Token(next(kind for kind in kinds if match[kind]), match[0])


def _with_ids(tokens: list[Token], names: Collection[str]) -> Iterator[Token]:
    """Bare digits may be a member, such as customer 14646, or a count that looks like a year."""
    for token, after in zip(tokens, [*tokens[1:], Token("stop", "")], strict=False):
        counts = after.key in ("units", "orders", "customers", "sessions", "days")
        if token.text.isdigit() and not counts and token.text in names:
            yield Token("name", token.text)
        elif token.text.isdecimal() and counts:
            yield Token("number", token.text, Figure(float(token.text), 0.5, "bare"))
        else:
            yield token


def _figure(match: re.Match[str]) -> Figure:
    digits = match["digits"].replace(",", "")
    unit = (match["unit"] or "").strip().lower()
    scale = _SCALES.get((match["scale"] or "").strip().lower(), 1)
    symbol = match["symbol"] or SYMBOLS.get(unit.upper()) or _NAMED_CURRENCIES.get(unit, "")
    form: Literal["money", "percent", "points", "bare"] = "money" if symbol else "bare"
    if unit in ("%", "percent", "per cent"):
        form, scale = "percent", scale / 100
    elif unit.startswith(("b", "p")) and not symbol:
        form, scale = "points", scale / (10_000 if unit[0] == "b" else 100)
    sign = match["sign"] or match["minus"]
    slack = 0.5001 * 10.0 ** -len(digits.partition(".")[2]) * scale
    return Figure(
        float(digits) * scale, slack, form, (1 if sign == "+" else -1) * bool(sign), symbol
    )


def spans(phrase: str, today: date, week_start: int, years: Collection[int]) -> set[Span]:
    """What a date may mean. One without a year may be in any of these years."""
    whole = re.search(r"\d{4}|(?i:last|this|next|yesterday)", phrase)
    found = set()
    for words in [phrase] if whole else [f"{phrase} {year}" for year in years]:
        with suppress(InvalidInput):
            if period := periods.resolve(words, today, week_start):
                found.add((period.start, period.end))
    return found
