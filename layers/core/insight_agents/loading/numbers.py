"""Numbers as they are displayed: `$1,234.50`, `1.234,5 €`, `(12.00)`, `95%`."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from insight_agents.loading.currencies import SIGN
from insight_agents.loading.options import Decimal
from insight_agents.shops.sql import MONEY, listed, text

BLANKS = ("", "-", "--", "–", "—", "n/a", "na", "nan", "null", "none", "#n/a", "$-", "$ -")
_SPACES = " \t\u00a0\u202f\u2009\u200e\u200f"
_WIDE, _NARROW = "０１２３４５６７８９．，－−–％（）", "0123456789.,---%()"
_DIGITS = {
    ".": r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:E[-+]?\d+)?",
    ",": r"(?:\d{1,3}(?:\.\d{3})+|\d*)(?:,\d*)?(?:E[-+]?\d+)?",
}
_SIGNS = re.compile(SIGN)
_SHAPES = {
    mark: re.compile(rf"[-+]?{digits}%?|{digits}-|\({digits}%?\)")
    for mark, digits in _DIGITS.items()
}
_NOISE = re.compile(f"[{_SPACES}'’]")


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in BLANKS


def sign_in(cell: str) -> str | None:
    found = _SIGNS.search(cell.upper())
    return found[0] if found and marks(cell) else None


def _bare(cell: str) -> str:
    narrow = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    return _NOISE.sub("", _SIGNS.sub("", narrow.upper(), count=1))


@lru_cache(maxsize=2**14)
def marks(cell: str) -> str:
    """The decimal marks under which a cell is a number: none, one or both."""
    if cell.isdecimal():
        return ".,"
    bare = _bare(cell)
    if not re.match(r"[^E]*\d", bare):
        return ""
    if re.fullmatch(r"\W*0[.,]\d+\W*", bare):
        return "." if "." in bare else ","
    return "".join(mark for mark, shape in _SHAPES.items() if shape.fullmatch(bare))


def decimal_mark(cells: Iterable[str]) -> Decimal | None:
    """The mark that more of the cells need. `1,234` and `1.234` alone settle nothing."""
    needed = list(islice((found for found in map(marks, cells) if len(found) == 1), 50))
    points, commas = needed.count("."), needed.count(",")
    return None if not points + commas else "," if commas > points else "."


def value(cell: str, mark: Decimal) -> float | None:
    """For looking at a sample. What is stored is read by `to_number`."""
    if mark not in marks(cell):
        return None
    bare = _bare(cell)
    digits = bare.strip("-+()%").replace("," if mark == "." else ".", "").replace(",", ".")
    return float(digits) * (-1 if bare[0] in "-(" or bare[-1] == "-" else 1)


def blank(cell: str) -> str:
    return f"({cell} IS NULL OR lower(trim({cell}, {text(_SPACES)})) IN ({listed(BLANKS)}))"


def to_number(cell: str, mark: Decimal) -> str:
    """SQL for a cell's exact value, which is NULL if it is not a number."""
    narrow = f"upper(translate({cell}, {text(_WIDE)}, {text(_NARROW)}))"
    unsigned = f"regexp_replace({narrow}, {text(SIGN)}, '')"
    bare = f"regexp_replace({unsigned}, {text(_NOISE.pattern)}, '', 'g')"
    checked = f"regexp_extract({bare}, {text(f'^(?:{_SHAPES[mark].pattern})$')})"
    signed = rf"regexp_replace({checked}, '^\((.*)\)$|^(.*)-$', '-\1\2')"
    digits = f"translate({signed}, ',%', '')" if mark == "." else f"translate({signed}, ',.%', '.')"
    # Most cells are plain, and never reach the patterns.
    quick = cell if mark == "." else f"replace(replace({cell}, '.', '?'), ',', '.')"
    return f"coalesce(try_cast({quick} AS {MONEY}), try_cast({digits} AS {MONEY}))"
