"""Chooses between the data presenter and the insight generator, and names the analyses."""

from dataclasses import dataclass, field
from typing import Literal

from insight_agents.encoder.runtime import Reading
from insight_agents.manager import intent
from insight_agents.settings import Settings

_SECOND_ANALYSIS = 0.5


@dataclass(frozen=True)
class Routing:
    """Where a question goes.

    `confidence` is the probability that the other branch is not needed. It is low when the
    question asks for `both` numbers and a judgement, and for a `follow_up` such as "and in
    March?", which belongs to whichever branch answered last. `analyses` are the insight paths,
    best first; there is always one, also on the presenter's route.
    """

    route: Literal["presenter", "insight"]
    confidence: float
    analyses: list[str] = field(default_factory=list)
    both: bool = False
    follow_up: bool = False


def route(text: str, settings: Settings) -> Routing:
    return routing_of(intent.read(text, intent.encoder(settings)))


def routing_of(reading: Reading) -> Routing:
    kinds = reading.scores("route")
    kind, _ = reading.best("route")
    branch: Literal["presenter", "insight"] = (
        "insight" if kinds["insight"] + kinds["both"] > 0.5 else "presenter"
    )
    likeliest, asked = reading.scores("analysis"), reading.scores("analyses")
    first, second = sorted(asked, key=lambda name: asked[name] + likeliest[name], reverse=True)[:2]
    return Routing(
        route=branch,
        confidence=kinds[branch],
        analyses=[first, second] if asked[second] > _SECOND_ANALYSIS else [first],
        both=kind == "both",
        follow_up=kind == "follow_up",
    )
