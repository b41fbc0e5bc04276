"""The phrases that the planner knows: the general ones, and a shop's own column names.

The files in `phrases/` hold `[role]`, then `meaning = "phrases"`, and are merged. A phrase may
stand under several roles, and the tagger chooses between them. Plurals of metrics and dimensions
are added on loading, and so are the synonyms in `domain/metrics.py`.
"""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.metrics import METRICS, is_offered
from insight_agents.planner.local.words import NUMBER_WORDS, Word, split
from insight_agents.planner.members import ByVersion

Phrase = tuple[str, ...]
Senses = dict[str, str]
"""A phrase's meaning in each role that it can play."""
Named = dict[Phrase, tuple[str, str]]
"""The role and the name of the column that each phrase names."""

LONGEST_PHRASE = 6
# A phrase's first role in this order is the hint that the tagger was trained with.
# fmt: off
_PRECEDENCE = (
    "metric", "verb", "money", "dimension", "member", "high", "low", "change", "versus",
    "not", "share", "statistic", "count", "test", "ordinal", "reference", "contains", "band",
    "running", "sort", "edit", "unknown", "time", "filler", "alias", "blank",
)
# fmt: on
OPTIONAL_COLUMNS = ("rating", "shipping_cost", "tax")
_SUFFIXES = ("name", "description", "title", "id", "no", "number", "code", "type", "method")

# Meanings that another column can stand in for, when the shop has none by that name.
_STAND_INS = {
    "product": ("sku", "asin"),
    "sku": ("product",),
    "customer": ("customer_id",),
    "customer_id": ("customer",),
    "place": ("store", "country", "state", "region", "city"),
    "store": ("channel",),
}


@cache
def entries() -> dict[str, dict[str, list[str]]]:
    """Role, then meaning, then its phrases."""
    listed: dict[str, dict[str, list[str]]] = {role: {} for role in _PRECEDENCE}
    for path in sorted(Path(__file__).with_name("phrases").glob("*.toml")):
        for role, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for meaning, text in table.items():
                listed[role].setdefault(meaning, []).extend(_listed(text))
    taken = {text for texts in listed["metric"].values() for text in texts}
    for metric in METRICS.values():
        names = [metric.label.lower(), *_listed(metric.synonyms)]
        listed["metric"].setdefault(metric.name, []).extend(n for n in names if n not in taken)
    return listed


def _listed(text: str) -> list[str]:
    return [item for part in text.split(",") if (item := part.strip())]


def phrase(text: str) -> Phrase:
    if text.replace(" ", "").isalnum():
        return tuple(text.casefold().split())
    return tuple(word.text for word in split(text))


def plural(word: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def _with_plural(words: Phrase) -> list[Phrase]:
    last = words[-1]
    if last.endswith(("s", "ly")) or not last.isalpha() or last in ("who", "where", "when"):
        return [words]
    if words[0] in ("average", "avg") and last == "order":  # "average orders" counts them
        return [words]
    return [words, (*words[:-1], plural(last))]


class Vocabulary:
    def __init__(self, senses: Mapping[Phrase, Senses], own: Iterable[Phrase] = ()) -> None:
        self.senses = senses
        self.own = frozenset(own)
        """The phrases that name the shop's own columns."""
        self.words = frozenset(word for words in senses for word in words) | NUMBER_WORDS
        self.spellings = sorted(word for word in self.words if len(word) > 3)

    def matches(self, texts: Sequence[str]) -> Iterator[tuple[int, int, Senses]]:
        """Every known phrase in the words, as start, end and senses."""
        for start in range(len(texts)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(texts)) + 1):
                if senses := self.senses.get(tuple(texts[start:end])):
                    yield start, end, senses

    def of(self, words: Sequence[Word]) -> Senses:
        return self.senses.get(tuple(word.text for word in words), {})

    def roles(self, text: str) -> Senses:
        return self.senses.get((text,), {})


@cache
def general() -> Vocabulary:
    senses: dict[Phrase, Senses] = {}
    for role, meanings in entries().items():
        for meaning, texts in meanings.items():
            for words in map(phrase, texts):
                for form in _with_plural(words) if role in ("metric", "dimension") else [words]:
                    senses.setdefault(form, {}).setdefault(role, meaning)
    return Vocabulary(senses)


def of_shop(catalogue: Catalogue) -> Vocabulary:
    """The general vocabulary, with its dimensions tied to this shop's columns."""
    return _of_shop(ByVersion(catalogue))


@lru_cache(maxsize=16)
def _of_shop(key: ByVersion) -> Vocabulary:
    catalogue = key.catalogue
    named: Named = {}
    for column in catalogue.columns:
        role = "dimension" if column.unit == "date" else "metric"
        for words in _names(column.name, column.label, *column.synonyms):
            named.setdefault(words, (role, column.name))
    for dimension in catalogue.dimensions:
        for words in _names(dimension.name, dimension.label):
            named[words] = ("dimension", dimension.name)
    for dimension in catalogue.dimensions:
        for words in _names(*dimension.synonyms):
            named.setdefault(words, ("dimension", dimension.name))

    ties = {"dimension": _tied_dimensions(catalogue, named), "metric": _tied_columns(named)}
    senses = {
        words: {role: ties.get(role, {}).get(meaning, meaning) for role, meaning in known.items()}
        for words, known in general().senses.items()
    }
    short = _short_names(named, senses)
    for words, (role, name) in (short | named).items():
        known = senses.get(words, {})
        if role != "metric" or not _outranks(known.get("metric"), catalogue):
            kept = {r: m for r, m in known.items() if r not in ("unknown", "band", role)}
            counted = {"metric": f"{name}s"} if name in ("order", "customer") else {}
            senses[words] = {role: name} | kept | counted
    for words, (role, name) in (short | named).items():  # "aged", "priced"
        if role == "metric" and len(words) == 1 and words[0].endswith("e"):
            senses.setdefault((f"{words[0]}d",), {role: name})
    return Vocabulary(senses, [*named, *short])


def _names(*texts: str) -> list[Phrase]:
    """Each name as written, in the other number, and without a remark such as "(kg)"."""
    found = []
    for text in texts:
        for variant in (text, text.split("(")[0], *text.split("/")):
            if words := tuple(word for word in phrase(variant) if word.isalnum()):
                found += _with_plural(words)
                if words[-1].endswith("s") and len(words[-1]) > 3:
                    found.append((*words[:-1], words[-1][:-1]))
    return found


def _outranks(meaning: str | None, catalogue: Catalogue) -> bool:
    """Whether a general meaning keeps its phrase against a column of the same name."""
    return meaning in ("price", "discounts") or (
        meaning is not None and meaning in METRICS and is_offered(meaning, catalogue)
    )


def _tied_dimensions(catalogue: Catalogue, named: Named) -> dict[str, str]:
    tied = {dimension.name: dimension.name for dimension in catalogue.dimensions}
    for meaning, texts in entries()["dimension"].items():
        if meaning in ("day", "week", "month", "quarter", "year", "line", "order", "time"):
            continue
        owners = (named.get(phrase(text)) for text in texts)
        name = next((o[1] for o in owners if o and catalogue.dimension(o[1])), None)
        if name:
            tied.setdefault(meaning, name)
    for meaning, others in _STAND_INS.items():
        for other in others:
            found = catalogue.dimension(tied.get(other, ""))
            if found and (meaning != "place" or found.count > 2):
                tied.setdefault(meaning, found.name)
    return tied


def _tied_columns(named: Named) -> dict[str, str]:
    """General words for columns that only some shops have: "postage" for their Freight."""
    owners = (
        (meaning, named.get(phrase(text)))
        for meaning in OPTIONAL_COLUMNS
        for text in reversed(entries()["metric"][meaning])
    )
    return {meaning: owner[1] for meaning, owner in owners if owner and owner[0] == "metric"}


def _short_names(named: Named, senses: Mapping[Phrase, Senses]) -> Named:
    """Parts of longer names that fit one column only: "tier" for "Loyalty Tier"."""
    owners: dict[Phrase, set[tuple[str, str]]] = {}
    for words, owner in named.items():
        for cut in range(1, len(words)):
            for part in (words[:cut], words[cut:]):
                is_stem = part == words[:-1] and words[-1] in _SUFFIXES
                roles = senses.get(part, {}).keys()
                is_free = roles <= {"unknown", "band", "sort"} or part[-1].startswith(
                    ("type", "group")
                )
                is_free |= is_stem and not roles & {"metric", "dimension", "verb", "time"}
                for form in _with_plural(part) if is_free and len("".join(part)) > 2 else ():
                    owners.setdefault(form, set()).add(owner)
    return {part: min(found) for part, found in owners.items() if len(found) == 1}
