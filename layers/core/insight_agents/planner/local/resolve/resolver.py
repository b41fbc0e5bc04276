"""Runs the resolvers in order."""

from insight_agents.domain.plan import Plan
from insight_agents.planner.local.context import Context
from insight_agents.planner.local.resolve.dates import resolve_periods
from insight_agents.planner.local.resolve.names import resolve_members
from insight_agents.planner.local.resolve.numbers import resolve_numbers
from insight_agents.planner.local.resolve.references import point_at_periods, resolve_references
from insight_agents.planner.local.spans import Spans


def resolve(spans: Spans, context: Context, base: Plan | None, *, future: bool = False) -> None:
    """`base` is the plan that this question follows; `future` reads "May" as the coming one."""
    resolve_members(spans, context)
    resolve_numbers(spans)
    if base and context.previous:
        point_at_periods(spans, context.previous)
    resolve_periods(spans, context, base.period if base else None, future)
    if base and context.previous:
        resolve_references(spans, context.previous, context)
