"""Words to word pieces, in the same way for training and for answering."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from insight_agents.encoder.base import Floats

# Attention is quadratic, so longer text is read in windows of this many pieces.
WINDOW = 160
# Enough to tell what kind of thing a long code or address is.
PIECES_PER_WORD = 16


@dataclass(frozen=True)
class Window:
    """The encoder's input, and a matrix that averages its output over each word's pieces."""

    ids: NDArray[np.int64]
    hints: NDArray[np.int64]
    pooling: Floats


@lru_cache(maxsize=1)
def _compiled(definition: str) -> CompiledTokenizer:
    """Compiling is half of a model's start, and models on one base can share the result."""
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


class Splitter:
    def __init__(self, tokenizer_file: Path, hints: Sequence[str]) -> None:
        self._tokenizer = _compiled(tokenizer_file.read_text(encoding="utf-8"))
        self._first, self._last = self._tokenizer.encode("").ids
        self._unknown = self._tokenizer.token_to_id("[UNK]") or 0
        self._hints = {None: 0} | {hint: index for index, hint in enumerate(hints, 1)}
        self._pieces = lru_cache(maxsize=20_000)(self._split)

    def windows(
        self, words: Sequence[str], hints: Sequence[str | None] | None = None
    ) -> Iterator[Window]:
        """At least one window; between them they hold every word, in order."""
        held: list[tuple[list[int], int]] = []
        size = 2
        for word, hint in zip(words, hints or [None] * len(words), strict=True):
            pieces = self._pieces(word)
            if size + len(pieces) > WINDOW:
                yield self._window(held, size)
                held, size = [], 2
            held.append((pieces, self._hints.get(hint, 0)))
            size += len(pieces)
        yield self._window(held, size)

    def knows(self, word: str) -> bool:
        pieces = self._pieces(word)
        return len(pieces) == 1 and pieces[0] != self._unknown

    def _split(self, word: str) -> list[int]:
        # A lone surrogate, which JSON can carry, is not text to the tokenizer.
        text = word.encode(errors="replace").decode()
        encoding = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True
        )
        return list(encoding.ids[:PIECES_PER_WORD]) or [self._unknown]

    def _window(self, words: list[tuple[list[int], int]], size: int) -> Window:
        ids, hints = [self._first], [0]
        pooling = np.zeros((len(words), size), np.float32)
        for row, (pieces, hint) in enumerate(words):
            pooling[row, len(ids) : len(ids) + len(pieces)] = 1 / len(pieces)
            ids += pieces
            hints += [hint] * len(pieces)
        return Window(
            np.array([*ids, self._last], np.int64), np.array([*hints, 0], np.int64), pooling
        )
