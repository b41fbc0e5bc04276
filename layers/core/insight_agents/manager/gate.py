"""Turns away what is not a question about the shop's data.

Two detectors read the same sentence vector: the paper's autoencoder, which has seen only
in-domain questions, and a supervised head. A logistic model, fitted on sentence patterns that
neither had seen, joins them. docs/models.md compares the three.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from insight_agents.encoder.adapter import Adapter
from insight_agents.encoder.base import Floats
from insight_agents.encoder.runtime import Reading
from insight_agents.manager import intent
from insight_agents.settings import Settings

# Above a half because turning a real question away is the costly error: what slips through is
# still declined by the planner.
THRESHOLD = 0.8
_PLAIN_NAME = ("blue", "mug")

FindNames = Callable[[Sequence[str]], Iterable[tuple[int, int]]]
"""Gives the stretches of some words that spell the whole name of something in the shop."""


@dataclass(frozen=True)
class GateVerdict:
    """`score` is the probability that the text is out of domain."""

    out: bool
    score: float


def check(text: str, settings: Settings, names: FindNames | None = None) -> GateVerdict:
    """Judge the text. `names` is consulted only before turning it away."""
    model = intent.encoder(settings)
    verdict = verdict_of(intent.read(text, model), model.adapter)
    if verdict.out and names and (plain := _with_plain_name(intent.words_of(text), names)):
        return verdict_of(model.read(plain), model.adapter)
    return verdict


def _with_plain_name(words: list[str], names: FindNames) -> list[str] | None:
    """The words with a dull name in place of one such as "How to Train Your Dragon DVD"."""
    start, end = max(names(words), key=lambda span: span[1] - span[0], default=(0, 0))
    # A short name in a longer text is often chance: "what's the weather in New York".
    is_telling = end - start >= 3 or 2 * (end - start) > len(words)
    return [*words[:start], *_PLAIN_NAME, *words[end:]] if is_telling else None


def verdict_of(reading: Reading, adapter: Adapter) -> GateVerdict:
    constants = adapter.constants
    logit = (
        constants["head_weight"] * head_log_odds(reading)
        + constants["novelty_weight"] * novelty(reading, adapter)
        + constants["offset"]
    )
    score = 1 / (1 + math.exp(-logit))
    return GateVerdict(score > THRESHOLD, score)


def head_log_odds(reading: Reading) -> float:
    scores = reading.scores("domain")
    return math.log(scores["out"] / scores["in"])


def novelty(reading: Reading, adapter: Adapter) -> float:
    """The reconstruction error, in standard deviations above its mean: the paper tests it > λ."""
    error = float(reconstruction_error(reading.vector, adapter))
    return (error - adapter.constants["error_mean"]) / adapter.constants["error_deviation"]


def reconstruction_error(vectors: Floats, adapter: Adapter) -> Floats:
    arrays = adapter.arrays
    unit = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    hidden = np.tanh(unit @ arrays["autoencoder.0.weight"].T + arrays["autoencoder.0.bias"])
    rebuilt = hidden @ arrays["autoencoder.2.weight"].T + arrays["autoencoder.2.bias"]
    errors: Floats = np.linalg.norm(rebuilt - unit, axis=-1)
    return errors
