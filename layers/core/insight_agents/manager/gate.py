"""Turns away what is not a question about the shop's data.

Two detectors read the same sentence vector: the paper's autoencoder, which has seen only
in-domain questions, and a supervised head. A logistic model, fitted on sentence patterns that
neither had seen, joins them. docs/models.md compares the three.
"""

import math
from dataclasses import dataclass

import numpy as np

from insight_agents.encoder.adapter import Adapter
from insight_agents.encoder.base import Floats
from insight_agents.encoder.runtime import Reading
from insight_agents.manager import intent
from insight_agents.settings import Settings

# Above a half because turning a real question away is the costly error: what slips through is
# still declined by the planner.
THRESHOLD = 0.7


@dataclass(frozen=True)
class GateVerdict:
    """`score` is the probability that the text is out of domain."""

    out: bool
    score: float


def check(text: str, settings: Settings) -> GateVerdict:
    model = intent.encoder(settings)
    return verdict_of(intent.read(text, model), model.adapter)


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
