"""Turns away what is not a question about the shop's data."""

from dataclasses import dataclass

from insight_agents.manager import intent
from insight_agents.settings import Settings


@dataclass(frozen=True)
class GateVerdict:
    """`score` is the probability that the text is out of domain."""

    out: bool
    score: float


def check(text: str, settings: Settings) -> GateVerdict:
    score = intent.read(text, intent.encoder(settings)).scores("domain")["out"]
    return GateVerdict(score > 0.7, score)
