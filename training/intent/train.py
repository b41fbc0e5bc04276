"""Trains the adapter of the gate and the router.

A short pilot run leaves some templates out, and the gate is calibrated on those. The adapter
that ships is then trained on every template, so that no topic is missing from it.
"""

import json
import logging
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from insight_agents.encoder.adapter import Adapter, adapter_path
from insight_agents.encoder.base import Base
from insight_agents.encoder.runtime import Encoder, Reading
from insight_agents.manager import intent
from training.finetune import Example, Recipe, finetune
from training.intent.calibration import calibrate, with_autoencoder
from training.intent.corpus import HEADS, Corpus

log = logging.getLogger(__name__)

RECIPE = Recipe(rank=16, learning_rate=2e-3, dropout=0.1, smoothing=0.02)
PILOT_SENTENCES = 24_000
SENTENCES = 84_000
REFINING_SENTENCES = 36_000


def train(base: Base) -> None:
    vocabulary = _uncommon_words(base)
    pilot = _fit(base, Corpus(vocabulary, "kept"), PILOT_SENTENCES)
    unseen = Corpus(vocabulary, "held_out").draw(3000)
    out = [example.labels["domain"] == "out" for example in unseen]
    constants = calibrate(pilot, _read(base, pilot, unseen), out)
    log.info("calibrated: %s", constants)
    adapter = _fit(base, Corpus(vocabulary, "all"), SENTENCES)
    adapter = replace(adapter, constants={**adapter.constants, **constants})
    adapter.save(adapter_path(intent.ADAPTER))


def refine(base: Base) -> None:
    """Teach the present adapter the sentences as they are now. It keeps its calibration."""
    path = adapter_path(intent.ADAPTER)
    start = Adapter.load(path)
    # Seeded by the weights, so that each refinement sees new sentences.
    corpus = Corpus(_uncommon_words(base), "all", zlib.crc32(path.read_bytes()))
    adapter = _fit(base, corpus, REFINING_SENTENCES, start)
    replace(adapter, constants={**start.constants, **adapter.constants}).save(path)


def _fit(base: Base, corpus: Corpus, count: int, start: Adapter | None = None) -> Adapter:
    examples = corpus.draw(count)
    recipe = replace(RECIPE, learning_rate=RECIPE.learning_rate / 2) if start else RECIPE
    adapter = finetune(base, HEADS, examples, recipe, start)
    in_domain = [example for example in examples if example.labels["domain"] == "in"]
    return with_autoencoder(adapter, _read(base, adapter, corpus.rng.sample(in_domain, 3000)))


def _read(base: Base, adapter: Adapter, examples: Sequence[Example]) -> list[Reading]:
    """Read with the quantised model, since that is what the gate will see."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch) / "draft.npz"
        adapter.save(draft)
        encoder = Encoder(draft, Path(scratch), base.folder)
        return [encoder.read(example.words) for example in examples]


def _uncommon_words(base: Base) -> list[str]:
    """Stand-ins for unknown names. The vocabulary is in order of frequency."""
    vocabulary = json.loads((base.folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    return [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 3][
        2000:
    ]
