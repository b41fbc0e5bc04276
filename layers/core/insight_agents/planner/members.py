"""Finds the products, places and other members that a seller's words name."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from insight_agents.domain.catalogue import Catalogue
from insight_agents.shops.places import aliases

if TYPE_CHECKING:
    from insight_agents.shops.store import ShopStore

PLACES = ("country", "region", "state", "city")
MOST_OFFERED = 5
LONGEST_NAME = 40
_MANY_WORDS = 20_000
_JOINERS = frozenset(["the", "of", "and", "a", "with", "in", "for"])
_ACCENTS = re.compile("[\u0300-\u036f'’]")
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\n")


@dataclass(frozen=True)
class Match:
    dimension: str
    name: str
    sure: bool
    """False for one of several candidates, and for a name that is only near."""


@dataclass(frozen=True)
class Found:
    """The members of one dimension that some words fit."""

    dimension: str
    names: list[str]
    """Largest first."""
    whole: bool
    """The words are the whole name, not a part of it."""
    respelled: bool = False
    words: tuple[str, ...] = ()
    """As the names spell them."""


def tokens(text: str) -> list[str]:
    """Runs of letters or of digits, without case or accents. A line break is a token too."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text)
    return _TOKEN.findall(_ACCENTS.sub("", text).casefold().replace("&", " and "))


def forms(word: str) -> list[str]:
    """The word, then its other number."""
    if len(word) < 3 or not word.isalpha():
        return [word]
    found = [word, word + "s"]
    if word.endswith(("s", "x", "h", "o")):
        found.append(word + "es")
    for ending, other in (("ies", "y"), ("y", "ies"), ("ves", "f"), ("f", "ves"), ("ves", "fe")):
        if word.endswith(ending):
            found.append(word.removesuffix(ending) + other)
    if word.endswith("s") and not word.endswith("ss"):
        found.append(word[:-1])
    if word.endswith(("ses", "xes", "hes", "oes")):
        found.append(word[:-2])
    return found


def _numbers_of(key: str) -> list[str]:
    """A whole name without its spaces, in the singular and the plural."""
    return forms(key) if key.isalpha() else [key, key.removesuffix("s")]


class Names:
    """One dimension's members. They are searched as one text, which is quick to build."""

    def __init__(self, dimension: str, names: Sequence[str]) -> None:
        self.dimension, self.names = dimension, names
        lines = "\n".join(name.replace("\n", " ") for name in names)
        text = " ".join(tokens(lines))
        self._text = f" {text} "
        self._lines = self._text.split("\n")
        self._keys = text.replace(" ", "").split("\n")
        self.counts = Counter(text.split())
        self._repeated = len(set(self._keys)) < len(self._keys)
        self._rows = dict(zip(self._keys, range(len(names)), strict=False))
        for row, name in enumerate(names if dimension in PLACES else ()):
            for alias in aliases(dimension, name):
                self._rows.setdefault("".join(tokens(alias)), row)

    @cached_property
    def _starts(self) -> list[int]:
        """Where each line begins in the text."""
        return list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    @cached_property
    def _folded(self) -> list[str]:
        return [name.casefold() for name in self.names]

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for word in self.counts:
            if len(word) > 2 and word.isalpha():
                found.setdefault(word[0], []).append(word)
        return found

    def _spellings(self, word: str) -> list[str]:
        """The words that this one could be a slip for. Among very many, those that start alike."""
        initials = dict.fromkeys(word[:2]) if len(self.counts) > _MANY_WORDS else self._by_initial
        return [other for initial in initials for other in self._by_initial.get(initial, ())]

    def has_name(self, keys: Sequence[str]) -> bool:
        return not self._rows.keys().isdisjoint(keys)

    def find(self, words: Sequence[str], is_word: Callable[[str], bool]) -> Found | None:
        for last in forms(words[-1]):
            if (row := self._rows.get("".join([*words[:-1], last]))) is not None:
                return Found(self.dimension, self._same_as(row), True)
        wanted = self._regrouped([w for w in words if w not in _JOINERS or len(words) == 1])
        options = [[form for form in forms(word) if form in self.counts] for word in wanted]
        if options and all(options) and (found := self._holding(options, False)):
            return found
        slips = [
            known or self._respellings(word, is_word(word) and len(wanted) < 3)
            for word, known in zip(wanted, options, strict=True)
        ]
        if slips != options and all(slips) and (found := self._holding(slips, True)):
            return found
        if len(wanted) < 2:
            return None
        # A slip can happen to spell a word of some other name.
        slips = [
            known + self._respellings(word, is_word(word))
            for word, known in zip(wanted, options, strict=True)
        ]
        found = self._holding(slips, True) if all(slips) else None
        return found or self._by_sound(wanted, options, is_word)

    def _by_sound(
        self, words: list[str], options: list[list[str]], is_word: Callable[[str], bool]
    ) -> Found | None:
        """One word spelt as it sounds, where the others leave few names: "nite light"."""
        odd = [word for word, known in zip(words, options, strict=True) if not known]
        if len(words) < 3 or len(odd) != 1 or is_word(odd[0]) or not odd[0].isalpha():
            return None
        rest = self._holding([known for known in options if known], True)
        others = {word for name in rest.names[:50] for word in tokens(name)} if rest else set()
        like = [
            w for w in others if w[0] == odd[0][0] and Indel.normalized_similarity(w, odd[0]) > 0.6
        ]
        return self._holding([known or like for known in options], True) if like else None

    def containing(self, text: str) -> list[str]:
        wanted = text.casefold()
        return [name for name, low in zip(self.names, self._folded, strict=True) if wanted in low]

    def near(self, words: Sequence[str]) -> list[tuple[float, str]]:
        """Names with a word like one of these, and how much of the words each has."""
        scores: dict[int, float] = {}
        for word in words:
            if len(word) < 3 or word in _JOINERS or not word.isalpha():
                continue
            scorer = OSA.normalized_similarity
            if like := process.extractOne(
                word, self._spellings(word), scorer=scorer, score_cutoff=0.7
            ):
                for row in self._rows_with([like[0]])[:500]:
                    scores[row] = scores.get(row, 0) + like[1] / len(words)
        best = sorted(scores, key=lambda row: (-scores[row], row))[:MOST_OFFERED]
        return [(scores[row], self.names[row]) for row in best]

    def _same_as(self, row: int) -> list[str]:
        if not self._repeated:
            return [self.names[row]]
        key = self._keys[row]
        return [name for name, other in zip(self.names, self._keys, strict=True) if other == key]

    def _regrouped(self, words: list[str]) -> list[str]:
        """Joins or splits words as the names do: "cake stand", "tshirt"."""
        for at, pair in enumerate(pairwise(words)):
            if self._has("".join(pair)) and f" {pair[0]} {pair[1]}" not in self._text:
                return self._regrouped([*words[:at], "".join(pair), *words[at + 2 :]])
        return [part for word in words for part in self._parts(word)]

    def _parts(self, word: str) -> list[str]:
        if word.isalpha() and len(word) > 5 and not self._has(word):
            for cut in range(1, len(word) - 2):
                head, tail = word[:cut], word[cut:]
                together = (f" {head} {form} " for form in forms(tail) if form in self.counts)
                if head in self.counts and any(pair in self._text for pair in together):
                    return [head, tail]
        return [word]

    def _has(self, word: str) -> bool:
        return any(form in self.counts for form in forms(word))

    def _respellings(self, word: str, is_real: bool) -> list[str]:
        """A real word is only ever a slip for one with the same letters: "chili", "chilli"."""
        if len(word) < 4 or not word.isalpha():
            return []
        most = 1 if len(word) < 8 else 2
        near = [
            hit
            for form in dict.fromkeys([word, word.removesuffix("s")])
            for hit in process.extract(
                form, self._spellings(word), scorer=OSA.distance, score_cutoff=most, limit=8
            )
            if not is_real or set(hit[0]) == set(form)
        ]
        least = min((distance for _, distance, _ in near), default=0)
        return [other for other, distance, _ in near if distance == least]

    def _rows_with(self, words: Sequence[str], rows: Sequence[int] | None = None) -> list[int]:
        lines, found = self._lines, set[int]()
        for word in words:
            spaced = f" {word} "
            if rows is None and self.counts[word] < len(lines) / 50:
                places = re.finditer(re.escape(spaced), self._text)
                found.update(bisect_right(self._starts, place.start()) - 1 for place in places)
            elif rows is None:
                found.update([row for row, line in enumerate(lines) if spaced in line])
            else:
                found.update([row for row in rows if spaced in lines[row]])
        return sorted(found)

    def _holding(self, options: list[list[str]], respelled: bool) -> Found | None:
        rows: list[int] | None = None
        for words in sorted(options, key=lambda words: sum(self.counts[word] for word in words)):
            rows = self._rows_with(words, rows)
        if not rows:
            return None
        size = len(options)
        whole = [
            row
            for row in rows[:2000]
            if sum(word not in _JOINERS for word in self._lines[row].split()) == size
        ]
        names = [self.names[row] for row in whole or rows]
        spelled = tuple(min(words, key=len) for words in options)
        return Found(self.dimension, names, bool(whole), respelled, spelled)


class Index:
    """A shop's members. Each dimension is read when it is first needed."""

    def __init__(self, catalogue: Catalogue, read: Callable[[str], Sequence[str]]) -> None:
        self._read = read
        self._names: dict[str, Names] = {}
        self._found = lru_cache(maxsize=64)(self._find)
        self.dimensions = [dimension.name for dimension in catalogue.dimensions]
        self.everyday = [name for name in self.dimensions if name != "order"]
        """Order ids can run to millions, and are searched only when the question says "order"."""

    def names(self, dimension: str) -> Names:
        if dimension not in self._names:
            self._names[dimension] = Names(dimension, self._read(dimension))
        return self._names[dimension]

    def has_word(self, word: str) -> bool:
        counts = [self.names(dimension).counts for dimension in self.everyday]
        parts = tokens(word)
        return bool(parts) and all(
            any(form in known for form in forms(part) for known in counts) for part in parts
        )

    def whole_names(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The stretches of these words that spell some member's whole name."""
        keys = ["".join(tokens(word)) for word in words]
        every = [self.names(dimension) for dimension in self.everyday]
        for start in range(len(keys)):
            key = ""
            for end in range(start + 1, min(start + LONGEST_NAME, len(keys)) + 1):
                key += keys[end - 1]
                spellings = _numbers_of(key) if keys[start] and keys[end - 1] else []
                if any(names.has_name(spellings) for names in every):
                    yield start, end

    def find(
        self,
        text: str,
        dimensions: Sequence[str] | None = None,
        is_word: Callable[[str], bool] = lambda _: False,
    ) -> list[Found]:
        """The best fits alone: whole names before parts, and exact spellings before slips."""
        words = tuple(tokens(text.replace("\n", " "))[:LONGEST_NAME])
        return self._found(words, tuple(dimensions or self.everyday), is_word) if words else []

    def _find(
        self, words: tuple[str, ...], dimensions: tuple[str, ...], is_word: Callable[[str], bool]
    ) -> list[Found]:
        every = [self.names(name) for name in dimensions]
        spellings = _numbers_of("".join(words))
        exact = [names for names in every if names.has_name(spellings)]
        found = [fit for names in exact or every if (fit := names.find(words, is_word))]
        best = min(map(_grade, found), default=0)
        return [fit for fit in found if _grade(fit) == best]

    def near(self, text: str, dimensions: Sequence[str] | None = None) -> list[Match]:
        words = tokens(text)[:8]
        scored = [
            (score, Match(dimension, name, False))
            for dimension in dimensions or self.everyday
            for score, name in self.names(dimension).near(words)
            if score >= 0.4
        ]
        scored.sort(key=lambda item: -item[0])
        return [match for _, match in scored[:MOST_OFFERED]]


def _grade(found: Found) -> int:
    return 2 * found.respelled + (not found.whole)


def is_sure(found: Found) -> bool:
    """A part of a place's name is another place: Mexico is not New Mexico."""
    if found.whole or len(found.names) > 1:
        return found.whole
    if found.dimension in PLACES:
        return tokens(found.names[0]) == [*found.words, "city"]
    return len(found.words) > 1 or len(found.words[0]) > 2


@dataclass(frozen=True)
class ByVersion:
    """A catalogue as the key of a cache."""

    catalogue: Catalogue

    def __hash__(self) -> int:
        return hash((self.catalogue.shop, self.catalogue.version))


def index_of(catalogue: Catalogue, store: "ShopStore") -> Index:
    return _index_of(ByVersion(catalogue), store)


@lru_cache(maxsize=8)
def _index_of(key: ByVersion, store: "ShopStore") -> Index:
    return Index(key.catalogue, partial(store.members, key.catalogue))


def find_members(
    text: str, catalogue: Catalogue, store: "ShopStore", dimension: str | None = None
) -> list[Match]:
    """What the text names, best first; failing that, candidates or near names to offer."""
    index = index_of(catalogue, store)
    if dimension and dimension not in index.dimensions:
        return []
    within = [dimension] if dimension else None
    found = index.find(text, within)
    sure = [Match(fit.dimension, name, True) for fit in found if is_sure(fit) for name in fit.names]
    offered = [Match(fit.dimension, name, False) for fit in found for name in fit.names[:20]]
    return sure or offered or index.near(text, within)
