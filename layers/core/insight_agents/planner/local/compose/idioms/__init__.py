"""Rewrites set phrases into the plain form that the later steps read."""

from insight_agents.planner.local.compose.idioms.counting import read_counting
from insight_agents.planner.local.compose.idioms.limits import read_limits
from insight_agents.planner.local.compose.idioms.statistics import read_statistics
from insight_agents.planner.local.spans import Spans


def read_idioms(spans: Spans) -> None:
    read_limits(spans)
    read_counting(spans)
    read_statistics(spans)
