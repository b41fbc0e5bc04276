"""Splits a question into words, in the same way for training and for answering."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_WORD = re.compile(
    r"""\b(?:i\.e|e\.g)\b\.? | \bw/(?:[ceo]\b|(?=\s))   # abbreviations
    | \b(?:top|bottom|best|worst|last|past)(?=\d{1,3}\b)
    | \d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d) | \d+(?:\.\d+)+[^\W_]*   # 1,200.50 and 1.5k
    | [^\W_]+(?:'(?!s\b)[^\W\d_]+)* | 's\b   # words; a possessive stands apart
    | [<>!]= | [^\s_]""",
    re.IGNORECASE | re.VERBOSE,
)
_PLAIN = str.maketrans("’‘`´“”–—−", "''''\"\"---")

# fmt: off
_SMALL = {word: value for value, word in enumerate((
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen", "twenty",
))} | {
    "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80,
    "ninety": 90, "once": 1, "twice": 2, "dozen": 12,
}
# fmt: on
_SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "grand": 1e3, "m": 1e6, "million": 1e6}
_FRACTIONS = {"half": 1 / 2, "a third": 1 / 3, "one third": 1 / 3, "two thirds": 2 / 3}
_FRACTIONS |= {"a quarter": 1 / 4, "three quarters": 3 / 4, "a fifth": 1 / 5, "a tenth": 1 / 10}
_DIGITS = re.compile(r"(\d[\d,]*(?:\.\d+)?)(k|m)?")
_SIGNS = frozenset("$£€¥₹")
_PERCENT = (["%"], ["percent"], ["per", "cent"], ["pct"])
NUMBER_WORDS = frozenset(_SMALL) | frozenset(_SCALES) - {"k", "m"}


@dataclass(frozen=True)
class Word:
    raw: str
    text: str
    """In lower case, without apostrophes, and respelled if it was a typing slip."""
    gap: str
    """What stood before it: a space, a hyphen or nothing."""


@dataclass(frozen=True)
class Number:
    value: float
    percent: bool = False
    money: bool = False


def split(text: str) -> list[Word]:
    text = unicodedata.normalize("NFKC", text.translate(_PLAIN))
    words, end = [], 0
    for match in _WORD.finditer(text):
        raw, start = match.group(), match.start()
        around = text[start - 1 : start] + text[start + 1 : start + 2]
        if raw == "-" and len(around) == 2 and around.isalnum() and not around.isdigit():
            continue
        lower = raw.casefold()
        plain = lower if lower in ("'s", "'") else lower.replace("'", "")
        plain = plain.replace(".", "") if plain[:3] in ("i.e", "e.g") else plain
        words.append(Word(raw, plain, re.sub(r"\s+", " ", text[end:start])))
        end = match.end()
    return words


def as_written(words: Sequence[Word]) -> str:
    return "".join(word.gap + word.raw for word in words)[len(words[0].gap) :] if words else ""


def as_read(words: Sequence[Word]) -> str:
    return "".join(word.gap + word.text for word in words)[len(words[0].gap) :] if words else ""


def read_number(texts: Sequence[str]) -> Number | None:
    """The number that these words spell, all of them: "$ 1.5k", "twenty five percent"."""
    if fraction := _FRACTIONS.get(" ".join(texts)):
        return Number(100 * fraction, percent=True)
    rest = list(texts)
    sign = -1 if rest[0] in ("-", "minus") else 1
    rest = rest[sign < 0 :]
    money = any(text in _SIGNS for text in rest[:1] + rest[-1:])
    rest = [t for at, t in enumerate(rest) if t not in _SIGNS or 0 < at < len(rest) - 1]
    suffix = next((ending for ending in _PERCENT if rest[-len(ending) :] == ending), [])
    rest = rest[: len(rest) - len(suffix)]
    scale = _SCALES[rest.pop()] if len(rest) > 1 and rest[-1] in _SCALES else 1
    if rest == ["a"] and scale > 1:
        value = 1.0
    elif len(rest) == 1 and (digits := _DIGITS.fullmatch(rest[0])):
        value = float(digits[1].replace(",", "")) * _SCALES.get(digits[2], 1)
    elif len(rest) == 1 and rest[0] in _SMALL:
        value = _SMALL[rest[0]]
    elif len(rest) == 2 and _SMALL.get(rest[0], 0) >= 20 and 0 < _SMALL.get(rest[1], 0) < 10:
        value = _SMALL[rest[0]] + _SMALL[rest[1]]
    else:
        return None
    return Number(sign * value * scale, bool(suffix), money)
