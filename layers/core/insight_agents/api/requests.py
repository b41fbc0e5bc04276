"""A question as a caller puts it, by any door."""

from datetime import date
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from insight_agents.domain.base import Model
from insight_agents.domain.plan import Plan
from insight_agents.workflow.service import MAX_PLANS, MAX_QUESTION

ID = r"^[A-Za-z0-9_-]{1,64}$"
Id = Annotated[str, StringConstraints(pattern=ID)]


class Body(Model):
    """What a request holds. FastAPI warns about one whose validator is built late."""

    model_config = ConfigDict(defer_build=False)


class Ask(Body):
    question: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION)
    ] = Field(examples=["Top 5 products last month"])
    conversation: Id | None = Field(default=None, description="Continues this conversation.")
    today: date | None = Field(
        default=None,
        ge=date(1970, 1, 1),
        le=date(2200, 1, 1),
        description="In place of the shop's own date.",
    )
    plans: list[Plan] | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_PLANS,
        description="Runs these as they stand. The question is then only their title.",
    )
