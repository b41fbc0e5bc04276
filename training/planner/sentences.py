"""Labelled sentences for the tagger, roughened the way that people type."""

import json
import random
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from insight_agents.encoder.base import Base
from insight_agents.planner.local.roles import hints
from insight_agents.planner.local.vocabulary import Vocabulary, general
from insight_agents.planner.local.words import split
from training.planner.grammar import Grammar, Piece
from training.planner.inventions import Inventor

MIX = {"figures": 66, "edit": 15, "judgement": 14, "off_topic": 5}
LONGEST = 36
_DROPPABLE = frozenset(["the", "a", "my", "our", "did", "do", "is", "was", "in", "for", "we", "i"])


@dataclass(frozen=True)
class Sentence:
    words: list[str]
    roles: list[str]
    hints: list[str | None]
    operation: str


def english_words(base: Base) -> list[str]:
    """The encoder's commoner whole words."""
    pieces = json.loads((base.folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    words = [word for word in sorted(pieces, key=pieces.get) if word.isascii() and word.isalpha()]
    return [word for word in words if len(word) > 3][300:15_000]


def sentences(seed: int, english: Sequence[str]) -> Iterator[Sentence]:
    """An endless stream. `english` is a list of ordinary words, for names and chatter."""
    rng = random.Random(seed)
    grammar = Grammar(rng, Inventor(rng, english))
    while True:
        operation = rng.choices(list(MIX), list(MIX.values()))[0]
        words = _roughen(_words(grammar.expand(f"message_{operation}")), rng)
        # Most real questions are short, and short ones train faster.
        if words and len(words) <= rng.triangular(10, LONGEST, LONGEST):
            texts, roles = [word.text for word in words], [word.role for word in words]
            yield Sentence(texts, roles, _hints(words, rng), operation)


def _words(pieces: Sequence[Piece]) -> list[Piece]:
    return [
        Piece(word.text, role, known)
        for (role, known), run in groupby(pieces, lambda piece: (piece.role, piece.known))
        for word in split("".join(piece.text for piece in run))
    ]


def _roughen(words: Sequence[Piece], rng: random.Random) -> list[Piece]:
    terse = rng.random() < 0.15
    kept = []
    for word in words:
        if terse and word.role == "filler" and word.text in _DROPPABLE and rng.random() < 0.6:
            continue
        if len(word.text) > 3 and word.text.isalpha() and rng.random() < 0.01:
            word = Piece(_mistype(word.text, rng), word.role)
        kept.append(word)
    return kept


def _mistype(text: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(text) - 1)
    middle = rng.choice(["", text[at] * 2, rng.choice(string.ascii_lowercase)])
    swapped = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    return rng.choice([text[:at] + middle + text[at + 1 :], swapped])


def _hints(words: Sequence[Piece], rng: random.Random) -> list[str | None]:
    """Hints as a real catalogue gives them: mostly right, with accidents and gaps."""
    texts = [word.text for word in words]
    names, name_words, own = [], set[int](), {}
    at = 0
    for (known, _), run in groupby(words, lambda word: (word.known, word.role)):
        end = at + len(list(run))
        if known == "name":
            names.append((at, end))
        if known in ("name", "name_word"):
            name_words.update(range(at, end))
        if known is None and words[at].role == "dimension" and end == at + 1:
            known = "dimension" if "dimension" not in general().roles(texts[at]) else None
        if known in ("dimension", "metric"):
            own[tuple(texts[at:end])] = {known: "own"}
        at = end
    for at, word in enumerate(words):
        if word.known is None and word.text.isalnum():
            if rng.random() < (0.08 if word.role == "member" else 0.2):
                name_words.add(at)
            if len(word.text) > 2 and rng.random() < 0.006:
                names.append((at, at + 1))
    found = hints(texts, general(), names, name_words)
    for start, end, senses in Vocabulary(own).matches(texts):
        found[start:end] = [*senses] * (end - start)
    # A word that the vocabulary lacks must still be read from its context.
    return [None if rng.random() < 0.06 else hint for hint in found]
