"""Labelled sentences for the gate and the router, split by template."""

import random
import zlib
from collections.abc import Sequence
from typing import Literal

from insight_agents.encoder.adapter import Head
from insight_agents.manager.intent import words_of
from training.finetune import Example
from training.intent.templates import FOLDER, Writer, read_sections
from training.scored import is_scored

ANALYSES = (
    *("performance", "why", "trend", "seasonality", "anomalies", "benchmark", "forecast", "pace"),
    *("stock", "profit", "discounts", "ads", "refunds", "customers", "cohorts", "lapsed"),
    *("concentration", "basket", "recommendations"),
)
HEADS = (
    Head("domain", "sentence", ("in", "out")),
    Head("route", "sentence", ("presenter", "insight", "both", "follow_up")),
    # Choosing one is learnt much sooner than nineteen yes-or-no questions, which find a second.
    Head("analysis", "sentence", ANALYSES),
    Head("analyses", "sentence", ANALYSES, multi=True),
)

# Shares of the sentences. "mixed" joins a real question to something off topic: the paper
# counts a question as in scope when any part of it can be answered.
_MIX = {
    "out": 41,
    "presenter": 27,
    "follow_up": 5,
    "insight": 20,
    "both": 3.5,
    "two": 2.5,
    "mixed": 1,
}


Part = Literal["all", "kept", "held_out"]


def _part_of(template: str) -> Part:
    return "kept" if zlib.crc32(template.encode()) % 6 else "held_out"


class Corpus:
    """Draws from all the templates, from the `kept` five in six, or from the `held_out` sixth."""

    def __init__(self, vocabulary: Sequence[str], part: Part, seed: int = 0) -> None:
        self.rng = random.Random(seed)
        self.writer = Writer(self.rng, vocabulary)
        sections = read_sections(*sorted(FOLDER.glob("*.txt")))
        self.endings = [
            (heading.removeprefix("ending "), line)
            for heading, lines in sections.items()
            if heading.startswith("ending ")
            for line in lines
        ]
        self.templates = {
            heading: [line for line in lines if part in ("all", _part_of(line))]
            for heading, lines in sections.items()
        }
        self.insights = [(name, line) for name in ANALYSES for line in self.templates[name]]

    def draw(self, count: int) -> list[Example]:
        examples = map(self._example, self.rng.choices([*_MIX], [*_MIX.values()], k=count))
        return [example for example in examples if not is_scored(" ".join(example.words))]

    def _example(self, kind: str) -> Example:
        route: str | None = kind
        analyses = None
        if kind == "insight":
            name, template = self.rng.choice(self.insights)
            analyses = [name]
        elif kind == "two":
            (one, first), (other, second) = self.rng.sample(self.insights, 2)
            template, route, analyses = f"{first} {{and}} {second}", "insight", [one, other]
        elif kind == "both":
            name, second = self.rng.choice(self.rng.choice([self.endings, self.insights]))
            template, analyses = f"{self._pick('presenter')} {{and}} {second}", [name]
        elif kind == "mixed":
            parts = self.rng.sample([self._pick("presenter"), self._pick("out")], 2)
            template, route = " {and} ".join(parts), "presenter"
        else:
            template, route = self._pick(kind), None if kind == "out" else kind
        text = self.writer.dress(self.writer.fill(template))
        labels = {
            "domain": "out" if kind == "out" else "in",
            "route": route,
            "analysis": analyses[0] if analyses and len(analyses) == 1 else None,
            "analyses": analyses,
        }
        return Example(words_of(text), labels)

    def _pick(self, heading: str) -> str:
        # Of two templates take the longer, which can give more different sentences.
        return max(self.rng.choices(self.templates[heading], k=self.rng.choice([1, 2])), key=len)
