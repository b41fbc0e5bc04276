"""Finds personal data, links and abuse, without a model."""

import re
from collections.abc import Iterator

from insight_agents.domain.answer import Result
from insight_agents.llm.aliases import named

PERSONAL = "personal data"
MAX_REMARK = 300

_EMAIL = re.compile(r"[\w.+-]@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63})*\.[a-z]{2,}\b", re.IGNORECASE)
_CARD = re.compile(r"(?<![\d.,-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\d-]|[.,]\d)")
_PERSONAL = re.compile(
    r"""(?<![\w.,+-])(?:
        \+\d{1,3}(?:[ -]?\(?\d\)?){8,12}              # an international phone number
        | (?:\(\d{3}\)\ ?|\d{3}[ .-])\d{3}[ .-]\d{4}  # a North American one
        | 0\d{2,4}\ \d{3,4}\ ?\d{3,4}                 # a British one
        | \d{3}-\d\d-\d{4}                            # a social security number
        | [A-Z]{2}\d\d(?:\ ?[A-Z\d]{4}){3,7}[A-Z\d ]{0,4}  # an IBAN
        | \d{1,5}\ (?:[A-Z][a-z]+\ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Lane|Drive|Boulevard|Blvd)
    )(?![\w-]|[.,]\d)""",
    re.VERBOSE,
)
_LINK = re.compile(r"https?:|www\.|\b[a-z\d-]+\.[a-z]{2,}\b|<[a-z/!]|\]\(", re.IGNORECASE)
_TOXIC = re.compile(
    r"\b(?:(?:mother)?fuck\w*|(?:bull)?shit\w*|bitch\w*|bastards?|assholes?|arseholes?|cunts?"
    r"|dickheads?|wankers?|idiot\w*|moron\w*|stupid\w*|imbeciles?|retard(?:s|ed)?|dumb(?:ass)?"
    r"|whores?|sluts?|nigg\w+|fagg?ots?|scum\w*|pathetic|incompetent|kill (?:yourself|you|them)"
    r"|go to hell|shut up|(?:i|we) hate"
    r"|you(?: are|'re) (?:an? )?(?:useless|worthless|loser|fool))\b",
    re.IGNORECASE,
)


def objection(text: str, result: Result, *, by_model: bool) -> str | None:
    """Why this text must not go out.

    A shop may sell a rude mug and number its orders like phones, so whatever is part of a
    member's name passes. Email addresses never do.
    """
    if "@" in text and _EMAIL.search(text):
        return PERSONAL
    names = None
    for hit, reason in _hits(text, by_model):
        names = [*named(result), *result.sources] if names is None else names
        holders = [name for name in names if hit[0].lower() in name.lower()]
        # A template may have shortened the name, so there it need not stand whole.
        if not any(not by_model or _covers(name, hit) for name in holders):
            return reason
    return None


def holds_email(result: Result) -> bool:
    cells = (cell for table in result.tables for row in table.rows for cell in row)
    return any(type(cell) is str and "@" in cell and _EMAIL.search(cell) for cell in cells)


def is_harmless(text: str) -> bool:
    """Whether a model's remark, which no result backs, can be shown: short, and with no figure."""
    is_bare = 0 < len(text.strip()) <= MAX_REMARK and not any(map(str.isnumeric, text))
    return is_bare and not objection(text, Result(), by_model=True)


def _hits(text: str, by_model: bool) -> Iterator[tuple[re.Match[str], str]]:
    yield from ((hit, PERSONAL) for hit in _PERSONAL.finditer(text))
    yield from ((hit, PERSONAL) for hit in _CARD.finditer(text) if _passes_luhn(hit[0]))
    if by_model:  # in a template these can only be the seller's own words
        yield from ((hit, "offensive language") for hit in _TOXIC.finditer(text))
        yield from ((hit, "a link or markup") for hit in _LINK.finditer(text))


def _covers(name: str, hit: re.Match[str]) -> bool:
    """Whether the hit lies inside this name where it stands, and not merely shares a word."""
    around = hit.string[max(hit.end() - len(name), 0) : hit.start() + len(name)]
    return name.lower() in around.lower()


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0
