"""A plan that cannot be answered, with the reason in the seller's words."""

from insight_agents.domain.answer import Status
from insight_agents.errors import InsightError


class Declined(InsightError):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status: Status = status
        self.message = message
