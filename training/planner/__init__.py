"""Trains the planner's tagger: `python -m training --only tagger`."""

from itertools import islice
from typing import TYPE_CHECKING
from zlib import crc32

if TYPE_CHECKING:
    from insight_agents.encoder.adapter import Adapter
    from insight_agents.encoder.base import Base

SENTENCES = 300_000
REFINING_SENTENCES = 50_000


def train(base: "Base") -> None:
    _fit(base, SENTENCES, 2e-3, None)


def refine(base: "Base") -> None:
    """Continues from the present weights, on sentences that they have not seen."""
    from insight_agents.encoder.adapter import Adapter, adapter_path

    _fit(base, REFINING_SENTENCES, 1.2e-3, Adapter.load(adapter_path("tagger")))


def _fit(base: "Base", count: int, learning_rate: float, start: "Adapter | None") -> None:
    from insight_agents.encoder.adapter import Head, adapter_path
    from insight_agents.planner.local.roles import OPERATIONS, ROLES
    from training.finetune import Example, Recipe, finetune
    from training.planner.sentences import english_words, sentences
    from training.scored import is_scored

    seed = crc32(start.arrays["hints"].tobytes()) if start else 0
    unscored = (s for s in sentences(seed, english_words(base)) if not is_scored(" ".join(s.words)))
    examples = [
        Example(made.words, {"role": made.roles, "operation": made.operation}, made.hints)
        for made in islice(unscored, count)
    ]
    heads = [Head("role", "word", ROLES), Head("operation", "sentence", OPERATIONS)]
    recipe = Recipe(rank=32, learning_rate=learning_rate, smoothing=0.01)
    finetune(base, heads, examples, recipe, start).save(adapter_path("tagger"))
