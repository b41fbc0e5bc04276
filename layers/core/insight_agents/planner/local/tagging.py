"""Reads a question with the tagger, keeping to labels that the vocabulary can give a meaning."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from insight_agents.encoder.runtime import Encoder
from insight_agents.planner.local.roles import hints
from insight_agents.planner.local.spans import Context, Span, Spans
from insight_agents.planner.local.words import Word, split

OPEN_ROLES = ("filler", "aside", "unknown", "judgement", "member", "period", "number")
"""Roles that any word may have. The others need a phrase from the vocabulary."""

_FLOOR = 2e-3
_PHRASE_BONUS = 2.0
_NAME_BONUS = 3.5
# How sure the tagger must be to pass over a word that is not known to be filler.
_SURE_FILLER = 0.9


@dataclass(frozen=True)
class Tagged:
    words: list[Word]
    spans: Spans
    operations: dict[str, float]


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    role: str
    meaning: str = ""


def tag(text: str, context: Context, encoder: Encoder) -> Tagged:
    words = [_respelled(word, context) for word in split(text)]
    texts = [word.text for word in words]
    names = whole_names(words, context)
    name_words = [at for at, word in enumerate(texts) if context.index.has_word(word)]
    reading = encoder.read(texts, hints(texts, context.vocabulary, names, name_words))
    labels = reading.heads["role"].labels
    chances = [
        dict(zip(labels, row, strict=True)) for row in reading.probabilities["role"].tolist()
    ]
    pieces = _best_path(list(_candidates(words, names, chances, context)), len(words))
    return Tagged(words, _spans(pieces, words, context), reading.scores("operation"))


def whole_names(words: Sequence[Word], context: Context) -> list[tuple[int, int]]:
    """Where members are named. "In" is Indiana only in capitals, and "us" only after "the"."""
    texts = [word.text for word in words]
    is_shouted = all(word.raw == word.raw.upper() for word in words)

    def is_meant(start: int, end: int) -> bool:
        own = texts[start:end]
        if len(own) > 1 and all(text in context.vocabulary.words for text in own):
            return all(context.index.has_word(text) for text in own if text.isalnum())
        if len("".join(own)) > 3 or not all("filler" in context.vocabulary.roles(t) for t in own):
            return True
        is_capitals = words[start].raw.isupper() and not is_shouted and own != ["i"]
        return is_capitals or texts[start - 1 : end] == ["the", "us"]

    return [name for name in context.index.whole_names(texts) if is_meant(*name)]


def _respelled(word: Word, context: Context) -> Word:
    text, vocabulary = word.text, context.vocabulary
    if len(text) < 4 or not text.isalpha() or text in vocabulary.words:
        return word
    if context.is_word(text) or context.index.has_word(text):
        return word
    most = 1 if len(text) < 8 else 2
    near = process.extract(text, vocabulary.spellings, scorer=OSA.distance, score_cutoff=most)
    if not near or any(fit.whole for fit in context.index.find(text)):
        return word
    # People seldom miss the first letter, and more often drop or swap letters than add one.
    best = min(near, key=lambda hit: (hit[1], hit[0][0] != text[0], len(set(hit[0]) ^ set(text))))
    return replace(word, text=best[0]) if best[0][0] == text[0] or len(text) > 5 else word


def _candidates(
    words: Sequence[Word],
    names: Sequence[tuple[int, int]],
    chances: Sequence[dict[str, float]],
    context: Context,
) -> Iterator[tuple[_Piece, float]]:
    texts = [word.text for word in words]

    def score(start: int, end: int, *roles: str) -> float:
        odds = (sum(chance[role] for role in roles) for chance in chances[start:end])
        return sum(math.log(max(chance, _FLOOR)) for chance in odds)

    for at, text in enumerate(texts):
        senses = context.vocabulary.roles(text)
        is_filler = "filler" in senses or not text.isalnum()
        for role in OPEN_ROLES:
            passed = chances[at]["filler"] + chances[at]["aside"]
            if role not in ("filler", "aside") or is_filler or passed > _SURE_FILLER:
                yield _Piece(at, at + 1, role), score(at, at + 1, role)
        # A word that is meant to carry meaning, but has none that is known.
        lost = max(chances[at].values()) / (20 if senses else 1.5)
        yield _Piece(at, at + 1, "unknown"), math.log(lost)
    for start, end, senses in context.vocabulary.matches(texts):
        bonus = _PHRASE_BONUS * (end - start - 1)
        is_own = tuple(texts[start:end]) in context.vocabulary.own
        for role, meaning in senses.items():
            if role in chances[start] and role != "filler":
                roles = [role]
                if role in ("metric", "dimension") and (is_own or end - start > 1):
                    roles = ["metric", "dimension", "unknown"]
                    roles = [other for other in roles if other == role or other not in senses]
                yield _Piece(start, end, role, meaning), score(start, end, *roles) + bonus + 0.01
    for start, end in names:
        is_plain = all(text in context.vocabulary.words for text in texts[start:end])
        is_plain |= all(text.isdigit() for text in texts[start:end])
        bonus = _PHRASE_BONUS * (end - start - 1) if is_plain else _NAME_BONUS * (end - start)
        if end - start > 3:  # nobody types a long name by accident
            bonus = 7.0 * (end - start)
        yield _Piece(start, end, "member", "name"), score(start, end, "member") + bonus


def _best_path(candidates: list[tuple[_Piece, float]], length: int) -> list[_Piece]:
    best: list[tuple[float, list[_Piece]]] = [(0.0, [])] + [(-math.inf, [])] * length
    for piece, score in sorted(candidates, key=lambda candidate: candidate[0].end):
        total, path = best[piece.start]
        if total + score > best[piece.end][0]:
            best[piece.end] = (total + score, [*path, piece])
    return best[length][1]


def _spans(pieces: Sequence[_Piece], words: list[Word], context: Context) -> Spans:
    """Neighbouring words of an open role make one span, which its resolver may split again."""
    spans: list[Span] = []
    lead: list[str] = []
    for piece in pieces:
        own = words[piece.start : piece.end]
        last = spans[-1] if spans and not lead else None
        if piece.role == "filler":
            lead.append(own[0].text)
        elif last and last.role == piece.role and piece.role in OPEN_ROLES:
            last.words = last.words + own
            last.meaning, last.senses = "", {}
        else:
            senses = context.vocabulary.senses.get(tuple(word.text for word in own), {})
            spans.append(Span(piece.role, piece.meaning, own, piece.start, tuple(lead), senses))
            lead = []
    return Spans(spans, tuple(lead))
