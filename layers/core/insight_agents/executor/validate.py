"""Checks a plan against a catalogue without touching the data, so a planner can use it too."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import (
    TIME,
    Aspect,
    Band,
    DaysBetween,
    Filter,
    MemberFilter,
    NumberFilter,
    Plan,
    SubsetFilter,
)
from insight_agents.executor import fields, terms
from insight_agents.executor.declined import Declined
from insight_agents.executor.fields import CALENDAR_FIELDS, CURRENCY

MOST = {"metrics": 24, "dimensions": 6, "filters": 24, "having": 12, "derived": 8}
MAX_DEPTH = 3
MAX_LIMIT = 10**9
MOVES = ("previous", "change", "growth")
YEARS = range(1700, 2300)


def problems(plan: Plan, catalogue: Catalogue) -> list[str]:
    """Everything that stops this plan from running, each with its fix. Empty when it is sound."""
    return list(dict.fromkeys(fault.message for fault in faults(plan, catalogue)))


def faults(plan: Plan, catalogue: Catalogue, depth: int = 0) -> list[Declined]:
    if not catalogue.sources:
        return [Declined("no_data", "This shop has no data yet. Load an export first.")]
    # The later checks follow derived columns, so they wait until those are sound.
    found = [_invalid(reason) for reason in _size_and_derived(plan, catalogue, depth)]
    if found:
        return found
    checks: list[Callable[[], object]] = [
        partial(terms.formula, ref, plan, catalogue) for ref in metric_refs(plan)
    ]
    checks += [partial(_check_dimension, name, plan, catalogue) for name in plan.dimensions]
    checks += [
        partial(terms.numeric_kind, band.column, plan, catalogue)
        for band in plan.derived
        if isinstance(band, Band)
    ]
    for item in plan.filters + (plan.share_of.filters if plan.share_of else []):
        checks.append(partial(_check_filter, item, plan, catalogue))
        if isinstance(item, SubsetFilter):
            found += faults(item.plan.model_copy(update={"analysis": None}), catalogue, depth + 1)
    for check in checks:
        try:
            check()
        except Declined as fault:
            found.append(fault)
    if found or plan.analysis:
        return found
    return [_invalid(reason) for reason in (*_shape(plan), *_arithmetic(plan, catalogue))]


def groupings(plan: Plan) -> list[str]:
    """The columns that tell rows apart."""
    return list(dict.fromkeys(([TIME] if plan.grain else []) + plan.dimensions))


def metric_refs(plan: Plan) -> list[str]:
    """The metrics shown, then those that only a condition or the order uses."""
    hidden = [condition.metric for condition in plan.having]
    if plan.order and plan.order.by not in (*groupings(plan), TIME):
        hidden.append(plan.order.by)
    if plan.summary and plan.summary.band:
        hidden.append(plan.summary.band.column)
    return list(dict.fromkeys(plan.metrics + hidden))


def aspects(plan: Plan) -> list[tuple[str, Aspect]]:
    """Each metric that conditions or the order use, with the aspect that they use."""
    used = [(condition.metric, condition.of) for condition in plan.having]
    if plan.order and plan.order.by not in groupings(plan):
        used.append((plan.order.by, plan.order.of))
    return used


def wants_growth(plan: Plan) -> bool:
    return "growth" in plan.transforms or any(aspect in MOVES for _, aspect in aspects(plan))


def _invalid(reason: str) -> Declined:
    return Declined("unsupported", reason)


def _size_and_derived(plan: Plan, catalogue: Catalogue, depth: int) -> Iterator[str]:
    for name, most in MOST.items():
        if len(getattr(plan, name)) > most:
            yield f"A plan can have at most {most} entries in {name}."
    if max(plan.limit or 0, plan.offset) > MAX_LIMIT:
        yield f"A limit or an offset can be at most {MAX_LIMIT:,}."
    if depth > MAX_DEPTH:
        yield f"Subsets can be nested at most {MAX_DEPTH} deep."
    for period in (plan.period, plan.compare, plan.share_of and plan.share_of.period):
        if period and not (period.start.year in YEARS and period.end.year in YEARS):
            yield f"Dates must lie between the years {YEARS[0]} and {YEARS[-1]}."
    if not all(math.isfinite(c.value) for c in plan.having if c.value != "average"):
        yield "A condition's value must be a finite number."
    taken = {TIME, "date", "profit", CURRENCY, *CALENDAR_FIELDS, *catalogue.measures}
    taken |= {d.name for d in catalogue.dimensions} | {c.name for c in catalogue.columns}
    dates = sorted({"date"}.union(*(source.dates for source in catalogue.sources)))
    banded = [plan.summary.band] if plan.summary and plan.summary.band else []
    for column in [*plan.derived, *banded]:
        if column.name in taken:
            yield f"The derived column “{column.name}” needs a name that is not in use."
        taken.add(column.name)
        if isinstance(column, DaysBetween):
            for name in {column.start, column.end}.difference(dates):
                yield f"Your data has no date column “{name}”. It has: {', '.join(dates)}."
        elif isinstance(fields.derived(column.column, plan), Band):
            yield f"The band “{column.name}” must cut a numeric column, not a band."
        elif len(column.edges) > 100 or not _finite([*column.edges, column.width or 1]):
            yield f"The band “{column.name}” needs a finite width or at most 100 finite edges."


def _finite(values: Sequence[float]) -> bool:
    return all(map(math.isfinite, values))


def _check_dimension(name: str, plan: Plan, catalogue: Catalogue) -> None:
    if name in ("date", "day", "week", "month", "quarter", "year", TIME):
        if not (plan.grain if name == TIME else catalogue.dimension(name)):
            raise _invalid(f"“{name}” is not a dimension. Set the grain to group by time.")
    elif name == "hour" and not any(source.has_hours for source in catalogue.sources):
        raise Declined("no_data", "Your data has dates but no times, so I can't tell the hour.")
    elif not (
        name in (*CALENDAR_FIELDS, CURRENCY)
        or catalogue.dimension(name)
        or fields.derived(name, plan)
        or fields.stored_name(name) in catalogue.measures
        or any(name in source.dates for source in catalogue.sources)
    ):
        raise terms.missing_dimension(name, plan, catalogue)


def _check_filter(item: Filter, plan: Plan, catalogue: Catalogue) -> None:
    if isinstance(item, NumberFilter):
        terms.numeric_kind(item.column, plan, catalogue)
        if not math.isfinite(item.value):
            raise _invalid("A number filter's value must be a finite number.")
        return
    name = item.dimension
    if isinstance(item, SubsetFilter):
        inner = item.plan
        if name not in groupings(inner) or inner.summary:
            raise _invalid(f"A subset's plan must list “{name}” and have no summary.")
        if name == TIME:
            return
    if name == TIME:
        raise _invalid("Set the plan's period to choose dates.")
    _check_dimension(name, plan, catalogue)
    if name in CALENDAR_FIELDS or name == CURRENCY:
        if item.kind == "contains":
            raise _invalid(f"Filter “{name}” by its members, not by text.")
        field = CALENDAR_FIELDS.get(name)
        for member in item.members if isinstance(item, MemberFilter) else []:
            if field and field.number(member) is None:
                known = f"{field.members[0]} to {field.members[-1]}"
                raise _invalid(f"“{member}” is not a member of {name}, which runs from {known}.")
    elif not catalogue.dimension(name):
        raise _invalid(f"“{name}” has no named members: use a number filter on its column.")


def _shape(plan: Plan) -> Iterator[str]:
    groups = groupings(plan)
    if not plan.metrics:
        yield "A plan needs at least one metric, or an analysis."
    for name in set(plan.metrics) & set(groups):
        yield f"“{name}” can't be both a metric and a dimension."
    for part, names in (("per", plan.per), ("summary.by", plan.summary.by if plan.summary else [])):
        for name in names:
            if name not in groups:
                yield f"“{name}” in {part} must be one of the plan's dimensions, or its period."
    if plan.order and plan.order.by == TIME and not plan.grain:
        yield "Ordering by period needs a grain."
    if plan.summary and not set(groups) - set(plan.summary.by):
        yield "A summary needs rows to summarise: a dimension or grain that is not in summary.by."
    if not groups and (plan.having or plan.offset):
        yield "Conditions and offsets apply to rows, so they need a dimension or a grain."
    if any(c.of == "cumulative_share" and c.value == "average" for c in plan.having):
        yield "A condition on a cumulative share needs a number."
    if plan.limit_share and (plan.per or not groups):
        yield "A limit by share needs one list to rank: a dimension or a grain, and no per."
    if plan.compare and not plan.period:
        yield "A comparison needs a period as well as its baseline."
    if wants_growth(plan) and not (plan.period or plan.grain):
        yield "Growth needs a period to compare with the one before it, or a grain."
    if "running_total" in plan.transforms and not plan.grain:
        yield "A running total needs a grain."
    moved = any(aspect in MOVES for _, aspect in aspects(plan))
    over_time = {"running_total"} if moved else {"running_total", "growth"}
    if plan.summary and plan.grain and over_time & set(plan.transforms):
        yield "A summary has no growth or running total: compare it with another period instead."
    if "cumulative_share" in (*plan.transforms, *(of for _, of in aspects(plan))) and not groups:
        yield "A cumulative share needs a dimension or a grain."


def _arithmetic(plan: Plan, catalogue: Catalogue) -> Iterator[str]:
    """Refuses sums and shares of things that have none."""
    formulas = {ref: terms.formula(ref, plan, catalogue) for ref in metric_refs(plan)}
    shown = [formulas[ref] for ref in plan.metrics]
    summary = plan.summary.fn if plan.summary else None
    shared = [ref for ref, aspect in aspects(plan) if "share" in aspect and ref in formulas]
    wants_share = {"share", "cumulative_share"} & set(plan.transforms) or plan.share_of
    if (wants_share or summary == "share") and not any(f.is_amount for f in shown):
        shared += plan.metrics
    for ref in shared:
        if not formulas[ref].is_amount:
            yield f"{formulas[ref].label} is not a total, so it has no share."
    timed = any(name in CALENDAR_FIELDS for name in plan.dimensions)
    for item in formulas.values():
        if item.is_level and (timed or (plan.grain and (item.bottom or wants_share))):
            yield f"{item.label} is a level on one day, so it can't be split that way."
        elif item.is_level and plan.grain and summary in ("sum", "share"):
            yield f"{item.label} is a level on one day, so it can't be added across days."
    for item in shown if "running_total" in plan.transforms else []:
        if any(
            t.fn in ("median", "min", "max", "level", "repeat", "returning") for t in item.terms
        ):
            yield f"{item.label} can't be added up over time, so it has no running total."
