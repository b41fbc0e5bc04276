"""A question with its context, and what a planner makes of it."""

from datetime import date
from typing import Literal

from insight_agents.domain.answer import Route
from insight_agents.domain.base import Model
from insight_agents.domain.plan import Analysis, Plan


class Turn(Model):
    """An earlier exchange, as much of it as a follow-up needs."""

    question: str
    route: Route | None = None
    plans: list[Plan] = []
    """As they ran. Empty when the question was declined."""
    shown: list[dict[str, str]] = []
    """The label cells of the first rows, by column name: "the second one", "that state"."""
    choices: list[str] = []
    """The whole questions offered when the turn ended in `clarify`."""


class Question(Model):
    shop: str
    text: str
    today: date
    week_start: int = 0
    history: list[Turn] = []
    """The last few turns, oldest first."""


class Brief(Model):
    """What one branch of the workflow is asked to plan."""

    route: Route
    analyses: list[Analysis] = []
    """The router's paths for the insight branch, best first."""
    both: bool = False
    """The question asks for numbers and a judgement, and this branch plans only its own part."""
    confidence: float = 1.0
    """The router's confidence that the question belongs to this branch."""


class Planning(Model):
    """Plans to run, or the reason that there are none."""

    outcome: Literal[
        "planned",
        "not_mine",  # it belongs to the other branch
        "not_understood",  # an LLM may do better; without one the seller is asked to rephrase
        "beyond",  # understood, but more than plans can say: a job for the analysis loop
        "clarify",
        "no_data",  # it names a member, column or source that is not loaded
        "out_of_scope",
    ]
    plans: list[Plan] = []
    message: str = ""
    """For the seller, when nothing was planned."""
    suggestions: list[str] = []
    """Whole questions that can be answered."""
