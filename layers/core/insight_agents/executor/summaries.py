"""The summaries that one statement over the first stage's rows would get wrong."""

from insight_agents.domain.answer import Cell, Table, TableColumn
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import TIME, Plan
from insight_agents.executor import baselines, terms, validate
from insight_agents.executor.declined import Declined
from insight_agents.executor.fields import CURRENCY
from insight_agents.executor.job import Job
from insight_agents.generator import format as fmt


def needs_recount(plan: Plan, catalogue: Catalogue) -> bool:
    """Whether it would add up figures that do not add, such as each product's customers."""
    return bool(plan.summary and plan.summary.fn in ("sum", "share")) and not all(
        terms.formula(ref, plan, catalogue).adds_up for ref in plan.metrics
    )


def is_compared(plan: Plan) -> bool:
    """Whether the summary itself is compared, and not the rows: "how many grew" is not."""
    moved = any(aspect in validate.MOVES for _, aspect in validate.aspects(plan))
    return not moved and bool(plan.compare or ("growth" in plan.transforms and not plan.grain))


def with_baseline(job: Job) -> Plan:
    summary = job.plan.summary
    assert summary
    unsettled = summary.band and not (summary.band.edges or summary.band.width)
    if TIME in summary.by or summary.limit or unsettled:
        raise Declined("unsupported", "That summary can't be compared: ask for each period.")
    baselines.settle(job)
    return job.plan


def side_by_side(now: Table, before: Table, plan: Plan) -> Table:
    assert plan.summary and plan.period and plan.compare
    groups = {*plan.summary.by, CURRENCY, plan.summary.band and plan.summary.band.name}
    width = sum(column.name in groups for column in now.columns)
    if [(c.name, c.unit) for c in now.columns] != [(c.name, c.unit) for c in before.columns]:
        raise Declined("no_data", "The two periods are in different currencies: ask for each.")
    names = [fmt.period(period.start, period.end) for period in (plan.period, plan.compare)]
    columns = now.columns[:width]
    for column in now.columns[width:]:
        name, label, is_rate = column.name, column.label, column.kind == "rate"
        change = {"name": f"{name}_change", "label": f"Change in {fmt.lower(label)}"}
        columns += [
            column.model_copy(update={"label": f"{label}, {names[0]}"}),
            column.model_copy(update={"name": f"{name}_previous", "label": f"{label}, {names[1]}"}),
            column.model_copy(update=change | ({"kind": "points"} if is_rate else {})),
        ]
        if not is_rate:
            growth = f"Growth in {fmt.lower(label)}"
            columns.append(TableColumn(name=f"{name}_growth", label=growth, unit="%", kind="rate"))
    sides = [{tuple(row[:width]): row for row in table.rows} for table in (now, before)]
    rows = []
    for key in sides[0] | sides[1]:
        row = list(key)
        for at, column in enumerate(now.columns[width:], width):
            value, previous = (side[key][at] if key in side else None for side in sides)
            row += [value, previous, *_moves(value, previous)[: 1 if column.kind == "rate" else 2]]
        rows.append(row)
    return Table(title=now.title, columns=columns, rows=rows)


def _moves(value: Cell, previous: Cell) -> list[Cell]:
    if not isinstance(value, int | float) or not isinstance(previous, int | float):
        return [None, None]
    change = round(value - previous, 9)
    return [change, change / abs(previous) if previous else None]
