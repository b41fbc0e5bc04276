"""Runs a built model on one thread and reads its heads."""

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from insight_agents.encoder.adapter import Adapter, Head, adapter_path
from insight_agents.encoder.base import EncoderError, Floats
from insight_agents.encoder.build import built
from insight_agents.encoder.pieces import Splitter

if TYPE_CHECKING:
    from insight_agents.settings import Settings


@dataclass(frozen=True)
class Reading:
    """What the model made of one text."""

    heads: Mapping[str, Head]
    probabilities: Mapping[str, Floats]
    vector: Floats
    word_vectors: Floats

    def scores(self, head: str) -> dict[str, float]:
        return dict(zip(self.heads[head].labels, self.probabilities[head].tolist(), strict=True))

    def best(self, head: str) -> tuple[str, float]:
        row = self.probabilities[head]
        return self.heads[head].labels[row.argmax()], float(row.max())


class Encoder:
    """One adapter's model. `read` may be called from many threads."""

    def __init__(
        self, adapter_file: Path, model_dir: Path, encoder_dir: Path | None = None
    ) -> None:
        # onnxruntime reports usage to its makers unless this is set before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        folder = built(adapter_file, model_dir, encoder_dir)
        self.adapter = Adapter.load(adapter_file, deltas=False)
        self.heads = {head.name: head for head in self.adapter.heads}
        options = onnxruntime.SessionOptions()
        # With one thread there is no pool, so nothing spins between questions.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # The graph is written already fused; optimising it would only slow the start.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        try:
            self._splitter = Splitter(folder / "tokenizer.json", self.adapter.hints)
            self._session = onnxruntime.InferenceSession(
                folder / "model.onnx", options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise EncoderError(
                f"The language model in {folder} could not be loaded. "
                "Delete that folder, and it will be built again."
            ) from error

    def read(self, words: Sequence[str], hints: Sequence[str | None] | None = None) -> Reading:
        """Classify the sentence and its words. `hints` gives each word a category or None."""
        pieces, pooled = [], []
        for window in self._splitter.windows(words, hints):
            feed = {"ids": window.ids[None], "hints": window.hints[None]}
            hidden = self._session.run(None, feed)[0][0]
            pieces.append(hidden)
            pooled.append(window.pooling @ hidden)
        vector, word_vectors = np.concatenate(pieces).mean(axis=0), np.concatenate(pooled)
        probabilities = {
            name: self._classify(head, word_vectors if head.level == "word" else vector)
            for name, head in self.heads.items()
        }
        return Reading(self.heads, probabilities, vector, word_vectors)

    def knows(self, word: str) -> bool:
        """Whether the word is whole in the base's vocabulary, and so probably no typo."""
        return self._splitter.knows(word)

    def _classify(self, head: Head, vectors: Floats) -> Floats:
        arrays = self.adapter.arrays
        logits = vectors @ arrays[f"head.{head.name}.weight"].T + arrays[f"head.{head.name}.bias"]
        if head.multi:
            return sigmoid(logits)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return shares


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = np.exp(-np.logaddexp(0, -logits))
    return chances


_loaded: dict[tuple[str, Path], Encoder] = {}
_loading = threading.Lock()


def load(name: str, settings: "Settings") -> Encoder:
    """The package's model of this name, loaded once per process and built on first use."""
    key = (name, settings.model_dir)
    with _loading:
        if key not in _loaded:
            _loaded[key] = Encoder(adapter_path(name), settings.model_dir, settings.encoder_dir)
        return _loaded[key]
