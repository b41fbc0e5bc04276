"""Reads a question with the tagger, keeping to labels that the vocabulary can give a meaning."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from insight_agents.encoder.runtime import Encoder
from insight_agents.planner.local.context import Context
from insight_agents.planner.local.roles import hints
from insight_agents.planner.local.spans import Span, Spans
from insight_agents.planner.local.vocabulary import Senses
from insight_agents.planner.local.words import NUMBER_WORDS, Word, split

OPEN_ROLES = ("filler", "aside", "unknown", "judgement", "member", "period", "number")
"""Roles that any word may have. The others need a phrase from the vocabulary."""

# Scores are logarithms of the tagger's probabilities, plus these.
_FLOOR = 2e-3
_PHRASE_BONUS = 2.0
_NAME_BONUS = 3.5
_UNLIKELY = -3.0
# How sure the tagger must be to pass over a word that is not known to be filler.
_SURE_FILLER = 0.9
_WEIGHTY = frozenset(["not", "test", "high", "low", "change", "versus", "statistic", "member"])
"""A word with one of these senses is never filler, unless the vocabulary says that it may be."""
_PASSED_OVER = ("filler", "unknown", "edit")
_ASKING_FOR = ("which", "each", "every")
_BUYERS = ("buyer", "customer", "purchas", "shopper", "client", "order")
_EXCLUDING = ("excluding", "exclude", "excl", "except", "ignoring", "ignore", "omitting")
_NEVER_DATES = frozenset(["high", "low", "metric", "change", "statistic", "share", "not"])
_IN_NUMBERS = ("a", "am", "pm", "per", "half", "quarter", "quarters", "single", "minus", "to")

Chances = dict[str, float]


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    role: str
    score: float
    meaning: str = ""


@dataclass(frozen=True)
class Tagged:
    words: list[Word]
    operations: Chances
    chances: list[Chances]
    """Each word's roles."""
    names: list[tuple[int, int]]
    context: Context

    def spans(self) -> Spans:
        """The likeliest reading in which every span has a meaning."""
        pieces = [*self._words(), *self._phrases(), *self._names()]
        return self._joined(_best_path(pieces, len(self.words)))

    def is_foreign(self) -> bool:
        """Whether it is about something that no shop's data holds, such as the stock market."""
        named = {at for start, end in self.names for at in range(start, end)}
        named |= {at for at, chance in enumerate(self.chances) if chance["aside"] > 0.5}
        matches = self.context.vocabulary.matches([word.text for word in self.words])
        return any(s.get("unknown") == "foreign" and start not in named for start, _, s in matches)

    def as_figures(self) -> "Tagged":
        """The same, when it is known that no judgement is asked for."""
        chances = []
        for word, own in zip(self.words, self.chances, strict=True):
            senses = self.context.vocabulary.roles(word.text)
            roles = [role for role in ("filler", *senses) if role in senses and role in own]
            role = (
                roles[0]
                if roles and not (word.text in ("should", "will") and word is self.words[0])
                else None
            )
            moved = {role: own[role] + own["judgement"], "judgement": 0.0} if role else {}
            chances.append(own | moved)
        return replace(self, chances=chances)

    def otherwise(self, spans: Sequence[Span]) -> "Tagged | None":
        """The same, with these spans in another of their senses. None if they have none."""
        chances = list(self.chances)
        for span in (span for span in spans if span.role != "not"):
            others = span.senses.keys() & chances[0].keys() - {span.role, *_PASSED_OVER}
            is_listed_day = span.text.isdigit() and span.after.lead == (",",)
            if span.role == "period" or "time" in span.senses or is_listed_day:
                for at in self._run_of_time(span):
                    chances[at] = {role: float(role == "period") for role in chances[at]}
            for at in range(span.start, min(span.end, len(chances))) if others else ():
                total = sum(self.chances[at][role] for role in others) or 1
                chances[at] = {r: p / total * (r in others) for r, p in self.chances[at].items()}
        return replace(self, chances=chances) if chances != self.chances else None

    def _run_of_time(self, span: Span) -> range:
        """The span, with the words on both sides that could belong to the same period."""

        def fits(at: int) -> bool:
            text = self.words[at].text if 0 <= at < len(self.words) else ""
            senses = self.context.vocabulary.roles(text)
            return text.isdigit() or (len(text) > 3 and "time" in senses and text != "from")

        start, end = span.start, min(span.end, len(self.words))
        while fits(start - 1):
            start -= 1
        while fits(end):
            end += 1
        return range(max(start, 0), end)

    def _score(self, start: int, end: int, *roles: str) -> float:
        odds = (sum(chance[role] for role in roles) for chance in self.chances[start:end])
        return sum(math.log(max(chance, _FLOOR)) for chance in odds)

    def _words(self) -> Iterator[_Piece]:
        for at, (word, chance) in enumerate(zip(self.words, self.chances, strict=True)):
            senses = self.context.vocabulary.roles(word.text)
            barred = self._barred(at, senses)
            for role in (role for role in OPEN_ROLES if role not in barred):
                penalty = self._penalty(at, role, senses)
                yield _Piece(at, at + 1, role, self._score(at, at + 1, role) + penalty)
            if "filler" in barred and chance["filler"] > 0.5:
                for role in senses.keys() & _WEIGHTY:
                    yield _Piece(at, at + 1, role, _UNLIKELY - 1, senses[role])
            # The word is meant to carry a meaning, but not one that the vocabulary has.
            lost = max(chance.values()) / (20 if senses else 1.5)
            yield _Piece(at, at + 1, "unknown", math.log(max(lost, _FLOOR)))

    def _barred(self, at: int, senses: Senses) -> tuple[str, ...]:
        """The ways in which this word may not be passed over."""
        text, chance = self.words[at].text, self.chances[at]
        if (at, at + 1) in self.names and self.words[at].raw.isupper() and len(text) > 1:
            return ("filler",)
        if "filler" in senses or not text.isalnum():
            return ()
        if chance["filler"] + chance["aside"] <= _SURE_FILLER or text in _EXCLUDING:
            return ("filler", "aside")
        is_name = not senses and len(text) > 2 and (at, at + 1) in self.names
        return ("filler",) if senses.keys() & _WEIGHTY or text.isdigit() or is_name else ()

    def _penalty(self, at: int, role: str, senses: Senses) -> float:
        if role == "member" and senses.keys() & {"filler", "high", "low"}:
            beside = self.chances[max(at - 1, 0) : at] + self.chances[at + 1 : at + 2]
            is_long = "filler" in senses and len(self.words[at].text) > 3
            is_named = (at, at + 1) in self.names or any(c["member"] > 0.5 for c in beside)
            return 0 if is_named else _UNLIKELY * (1 if is_long else 4)
        is_odd = role in ("period", "number") and not _could_be(role, self.words[at], senses)
        return 2 * _UNLIKELY if senses and is_odd else 0

    def _phrases(self) -> Iterator[_Piece]:
        texts, vocabulary = [word.text for word in self.words], self.context.vocabulary
        for start, end, senses in vocabulary.matches(texts):
            if senses.get("time") == "all" and end - start > 2:
                score = self._score(start, end, "period", "filler", "unknown")
                yield _Piece(start, end, "period", score + _PHRASE_BONUS * (end - start - 1))
            is_own = tuple(texts[start:end]) in vocabulary.own
            for role in senses.keys() & self.chances[start].keys() - {"filler"}:
                # The tagger has never seen this shop's columns, and may not know what they are.
                alike = {"metric", "dimension", "unknown"} if is_own or end - start > 1 else set()
                alike = alike - senses.keys() if role in alike else set()
                alike |= {"filler"} if alike and end - start > 1 else set()
                score = self._score(start, end, role, *alike) + _PHRASE_BONUS * (end - start - 1)
                if is_own and role == "dimension" and start and texts[start - 1] in _ASKING_FOR:
                    score -= _UNLIKELY * 2
                yield _Piece(start, end, role, score + 0.01, senses[role])

    def _names(self) -> Iterator[_Piece]:
        for start, end in self.names:
            texts = [word.text for word in self.words[start:end]]
            if len(texts) > 3:  # nobody types a long name by accident
                bonus = 2 * _NAME_BONUS * len(texts)
            elif all(text in self.context.vocabulary.words or text.isdigit() for text in texts):
                bonus = _NAME_BONUS * (len(texts) - 1)
            else:
                bonus = _NAME_BONUS * len(texts)
            yield _Piece(start, end, "member", self._score(start, end, "member") + bonus)

    def _joined(self, pieces: Sequence[_Piece]) -> Spans:
        """Neighbours in an open role make one span, which its resolver may split again."""
        spans: list[Span] = []
        lead: list[str] = []
        for piece in pieces:
            own = self.words[piece.start : piece.end]
            if piece.role == "filler":
                lead.append(own[0].text)
                continue
            if spans and not lead and spans[-1].role == piece.role and piece.role in OPEN_ROLES:
                spans[-1].words += own
            else:
                spans.append(Span(piece.role, piece.meaning, own, piece.start, tuple(lead)))
            spans[-1].senses = self.context.vocabulary.of(spans[-1].words)
            lead = []
        return Spans(spans, tuple(lead))


def tag(text: str, context: Context, encoder: Encoder) -> Tagged:
    words = [_respelled(word, context) for word in split(text)]
    for at, (count, word) in enumerate(pairwise(words), 1):
        is_once = count.text in ("one", "1") and (word.gap, word.text) == (" ", "time")
        if is_once and not any(later.text.startswith(_BUYERS) for later in words[at + 1 : at + 2]):
            words[at] = replace(word, text="times")
    texts, names = [word.text for word in words], whole_names(words, context)
    names += [(at, at + 1) for at, text in enumerate(texts) if _is_misspelt_name(text, context)]
    name_words = [at for at, word in enumerate(texts) if context.index.has_word(word)]
    reading = encoder.read(texts, hints(texts, context.vocabulary, names, name_words))
    labels, rows = reading.heads["role"].labels, reading.probabilities["role"].tolist()
    chances = [dict(zip(labels, row, strict=True)) for row in rows]
    return Tagged(words, reading.scores("operation"), chances, names, context)


def whole_names(words: Sequence[Word], context: Context) -> list[tuple[int, int]]:
    """Where members are named, leaving out everyday words that spell a name by accident."""
    texts = [word.text for word in words]
    found = []
    for start, end in context.index.whole_names(texts):
        own = texts[start:end]
        if not all(text in context.vocabulary.words for text in own):
            is_meant = True
        elif len(own) > 1:  # "on line" is not Online
            is_meant = all(context.index.has_word(text) for text in own if text.isalnum())
        else:
            is_meant = _is_word_meant(words, start, context)
        found += [(start, end)] * is_meant
    return found


def _is_word_meant(words: Sequence[Word], at: int, context: Context) -> bool:
    word, fits = words[at], context.find(words[at].text)
    senses = context.vocabulary.roles(word.text).keys()
    if senses & {"high", "low"}:  # "top" is not Tops
        return any(name.casefold() == word.text for fit in fits for name in fit.names)
    if "filler" in senses and len(word.text) <= 3:  # "in" is Indiana only in capitals
        is_shouted = all(other.raw == other.raw.upper() for other in words)
        is_country = word.text == "us" and at > 0 and words[at - 1].text == "the"
        return is_country or (word.raw.isupper() and not is_shouted and word.text != "i")
    # Stock corrections are often entered as products called "returned" or "check".
    is_note = senses & {"verb", "filler", "change"} and all(f.dimension == "product" for f in fits)
    return not (is_note and (word.raw.islower() or at == 0))


def _is_misspelt_name(text: str, context: Context) -> bool:
    if len(text) < 5 or not text.isalpha() or text in context.vocabulary.words:
        return False
    is_known = context.is_word(text) or context.index.has_word(text)
    return not is_known and any(fit.whole for fit in context.find(text))


def _could_be(role: str, word: Word, senses: Senses) -> bool:
    """Whether a word that the vocabulary knows can be part of a period, or of a number."""
    if word.text in NUMBER_WORDS or not word.text.isalpha():
        return True
    if role == "number":
        return bool(senses.keys() & {"money", "share", "ordinal"}) or word.text in _IN_NUMBERS
    return not senses.keys() & _NEVER_DATES or "time" in senses or word.text == "most"


def _respelled(word: Word, context: Context) -> Word:
    text, vocabulary = word.text, context.vocabulary
    if len(text) < 4 or not text.isalpha() or text in vocabulary.words:
        return word
    if context.is_word(text) or context.index.has_word(text):
        return word
    is_inflected = context.is_word(re.sub("(s|ed|ing|ers?|ly)$", "", text))
    most = 1 if len(text) < 8 or is_inflected else 2
    near = process.extract(text, vocabulary.spellings, scorer=OSA.distance, score_cutoff=most)
    if not near or any(fit.whole for fit in context.find(text)):
        return word
    # People seldom miss the first letter, and more often drop or swap letters than change one.
    best = min(near, key=lambda hit: (hit[1], hit[0][0] != text[0], len(set(hit[0]) ^ set(text))))
    return replace(word, text=best[0]) if best[0][0] == text[0] or len(text) > 5 else word


def _best_path(pieces: list[_Piece], length: int) -> list[_Piece]:
    best: list[tuple[float, list[_Piece]]] = [(0.0, [])]
    best += [(-math.inf, []) for _ in range(length)]
    for piece in sorted(pieces, key=lambda piece: (piece.end, piece.role)):
        total, path = best[piece.start]
        if total + piece.score > best[piece.end][0]:
            best[piece.end] = (total + piece.score, [*path, piece])
    return best[length][1]
