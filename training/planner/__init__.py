"""Trains the planner's tagger: `python -m training --only tagger`."""

from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from insight_agents.encoder.base import Base

SENTENCES = 60_000


def train(base: "Base") -> None:
    from insight_agents.encoder.adapter import Head, adapter_path
    from insight_agents.planner.local.roles import OPERATIONS, ROLES
    from training.finetune import Example, Recipe, finetune
    from training.planner.sentences import english_words, sentences

    heads = [Head("role", "word", ROLES), Head("operation", "sentence", OPERATIONS)]
    examples = [
        Example(made.words, {"role": made.roles, "operation": made.operation}, made.hints)
        for made in islice(sentences(0, english_words(base)), SENTENCES)
    ]
    recipe = Recipe(rank=32, learning_rate=2e-3, smoothing=0.01)
    finetune(base, heads, examples, recipe).save(adapter_path("tagger"))
