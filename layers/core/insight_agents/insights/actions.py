"""What an analysis suggests doing, for recommendations to rank."""

from dataclasses import dataclass

MONTH = 30
"""Days. Every stake is for a month, so that they can be compared."""


@dataclass(frozen=True)
class Action:
    what: str
    evidence: str
    stake: float
    of: str
    """What the stake is an amount of: sales or profit."""
    assumption: str
    question: str
    """Leads to the analysis behind it."""
    once: bool = False
    """Whether the stake is a single sum, and not one that comes every month."""
