"""Stand-ins for members' names, so that a model cannot take a product title for an order."""

import re
from calendar import month_name
from collections.abc import Callable, Iterable

from insight_agents.domain.answer import Result

PRIVATE = {"product", "customer", "customer_id", "order", "sku", "asin", "campaign"}
"""Dimensions whose members are free text or people."""

UNKNOWN = ""
"""The dimension of a column that a model named, which may hold anything."""

_WORDS = r"[^\W\d_]{1,14}(?:[ &-]{1,3}[^\W\d_]{1,14}){0,2}(?: \([A-Z]{3}\))?"
_EDGE = r"[$£€]?\d{1,4}(?:[.,]\d{1,3})?%?"
_BAND = rf"(?:[<>]=? ?|under |over )?{_EDGE}(?: ?(?:[–-]|to|to under) ?{_EDGE})?(?:\+| or more)?"
_SCALE = re.compile(rf"{_BAND}|Q\d|\d{{4}}-\d\d-\d\d|yes|no", re.IGNORECASE)
_DAY = rf"(?:\d\d?|(?:\d\d? )?(?:{'|'.join(month_name[1:])})|Q\d)"
PERIOD = re.compile(rf"(?:{_DAY}(?: \d{{4}})? to )?(?!\d+ \d){_DAY} \d{{4}}")
"""A label such as "1 to 9 May 2024", which is a time and no member."""
_ALIAS = re.compile(r"\[\[\d+\]\]")
_QUOTED_ALIAS = re.compile(rf"(['\"])({_ALIAS.pattern})\1")


def is_plain(dimension: str, name: str) -> bool:
    """Short names such as "West" or "Office Supplies" carry meaning, and are shown as they are."""
    is_short = dimension != UNKNOWN and re.fullmatch(_WORDS, name)
    return dimension not in PRIVATE and bool(
        is_short or _SCALE.fullmatch(name) or PERIOD.fullmatch(name)
    )


def named(result: Result) -> dict[str, str]:
    """Every member that a result names, with its dimension."""
    names = {fact.subject: "member" for fact in result.facts if fact.subject}
    for rule in result.plan.filters if result.plan else []:
        if rule.kind == "members":
            names |= dict.fromkeys(rule.members, rule.dimension)
    for table in result.tables:
        for index, column in enumerate(table.columns):
            if column.kind == "label":
                cells = (row[index] for row in table.rows)
                names |= {str(cell): column.name for cell in cells if cell not in (None, "")}
    return names | {cause.member: cause.dimension for cause in result.causes or []}


def any_of(names: Iterable[str]) -> str:
    """A pattern for these whole names, longest first. It never matches inside a figure."""
    options = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return rf"(?<![\w$£€])(?<!\d[.,-])(?:{options})(?![\w%]|[.,-]\d)"


class Aliases:
    def __init__(self, known: dict[str, str] | None = None) -> None:
        """`known` gives each name's alias, and gains the new ones."""
        self._aliases = {} if known is None else known

    @classmethod
    def of(cls, result: Result) -> "Aliases":
        aliases = cls()
        for name, dimension in named(result).items():
            aliases.hide(UNKNOWN if result.ad_hoc else dimension, name)
        return aliases

    def hide(self, dimension: str, name: str) -> str:
        if not is_plain(dimension, name):
            self._aliases.setdefault(name, f"[[{len(self._aliases) + 1}]]")
        return self._aliases.get(name, name)

    def hides(self, name: str) -> bool:
        return name in self._aliases

    def mask(self, text: str) -> str:
        # A short number in a sentence is more likely a count or a day than somebody's id.
        present = [n for n in self._aliases if n in text and not (n.isdigit() and len(n) < 5)]
        return re.sub(any_of(present), lambda match: self._aliases[match[0]], text)

    def restore(self, text: str) -> str:
        names = {alias: name for name, alias in self._aliases.items()}
        return _ALIAS.sub(lambda match: names.get(match[0], match[0]), text)

    def restore_literals(self, source: str, literal: Callable[[str], str]) -> str:
        """In SQL or code, only an alias that is a whole string is a name: [[1]] is also a list."""
        return _QUOTED_ALIAS.sub(lambda match: literal(self.restore(match[2])), source)
