"""A plan's own lines, after filters and source precedence, for an analysis's SQL to read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from insight_agents.domain.plan import Plan
from insight_agents.executor import caveats, fields, spans, terms
from insight_agents.executor.execute import begin
from insight_agents.executor.fields import CURRENCY
from insight_agents.executor.job import Job
from insight_agents.executor.probe import Probe, Warehouse
from insight_agents.executor.readings import read
from insight_agents.executor.relation import NO_CURRENCY, Relation, currencies_of, source_of
from insight_agents.executor.sources import Pick
from insight_agents.executor.spans import Days
from insight_agents.executor.sql import Parameters, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass
class Lines:
    query: str
    """Selects `date`, `currency`, each column (a dimension also as `<name>_key`) and each measure.
    A measure is NULL on a row that is not read for it."""
    params: Parameters
    days: dict[str, Days]
    """The covered days of each measure."""
    currencies: list[str]
    sources: list[str]
    notes: list[str]
    sql: list[str]
    """The statements run so far."""
    probe: Probe

    def run(self, sql: str, params: Mapping[str, object] | None = None) -> "DuckDBPyConnection":
        """Runs a query that reads `lines`, and gives the cursor to fetch from."""
        statement = f"WITH lines AS NOT MATERIALIZED ({self.query})\nFROM ({sql})"
        values = self.params.used_by(statement)
        values.update(params or {})
        self.sql.append(values.explained(statement))
        return self.probe.cursor.execute(statement, values or None)


def lines(
    plan: Plan,
    warehouse: Warehouse,
    today: date,
    columns: Sequence[str] = (),
    measures: Sequence[str] = ("sales",),
) -> Lines:
    """Raises Declined when the first measure can't be had for the plan's period and filters."""
    catalogue = warehouse.catalogue
    columns = [name for name in dict.fromkeys(columns) if name not in ("date", CURRENCY, *measures)]
    scope = Plan(
        metrics=[f"sum:{measures[0]}"],
        dimensions=columns,
        period=plan.period,
        filters=plan.filters,
        derived=plan.derived,
    )
    scope, run = begin(scope, warehouse, today)
    job = Job(scope.model_copy(update={"grain": plan.grain}), run)
    job.selection.groups = list(columns)
    readings = {m: read(terms.stored(m, catalogue), spans.of(plan.period), job) for m in measures}
    caveats.require(readings[measures[0]], job)

    picked: dict[Pick, list[str]] = defaultdict(list)
    for measure, reading in readings.items():
        for pick in reading.top[0].picks if reading.top else ():
            picked[pick].append(measure)
    params, parts = Parameters("line"), []
    for pick, carried in picked.items():
        relation = Relation(job, params, source_of(pick, job))
        selected = ["date", f"nullif({relation.key(CURRENCY)}, '{NO_CURRENCY}') AS currency"]
        for name in columns:
            if fields.is_member_field(name, scope, catalogue):
                selected += [quoted(name), f"{relation.key(name)} AS {quoted(name + '_key')}"]
            else:
                selected.append(f"{relation.key(name)} AS {quoted(name)}")
        selected += [
            quoted(m) if m in carried else f"NULL::DECIMAL(18, 6) AS {quoted(m)}" for m in measures
        ]
        parts.append(relation.select(selected, pick, carried))
    codes = {c for p in picked for c in currencies_of(source_of(p, job), p.currencies, job) if c}
    return Lines(
        query=" UNION ALL ".join(parts),
        params=params,
        days={measure: reading.days for measure, reading in readings.items()},
        currencies=sorted(codes),
        sources=list(dict.fromkeys(s.label for s in caveats.sources_of([*readings.values()], job))),
        notes=list(dict.fromkeys(caveats.notes([readings[measures[0]]], job))),
        sql=run.sql,
        probe=run.probe,
    )
