"""Runs a plan on a shop's data and gives its figures. Wording is the generator's job."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Any

from insight_agents.domain.answer import Result
from insight_agents.domain.plan import TIME, Period, Plan, Scope, SubsetFilter, Summary
from insight_agents.executor import bands, caveats, fields, summaries, validate
from insight_agents.executor.declined import Declined
from insight_agents.executor.job import Job, Run
from insight_agents.executor.listing import Listing
from insight_agents.executor.probe import Probe, Warehouse
from insight_agents.executor.query import MAX_ROWS
from insight_agents.executor.scene import stage
from insight_agents.executor.second_stage import SecondStage
from insight_agents.executor.tables import Tabulation
from insight_agents.generator import format as fmt


@dataclass
class Outcome:
    result: Result
    tabulation: Tabulation


def execute(plan: Plan, warehouse: Warehouse, today: date) -> Result:
    """A plan that the data can't answer gives a result with the reason, not an exception."""
    try:
        return evaluate(*begin(plan, warehouse, today)).result
    except Declined as declined:
        return Result(status=declined.status, text=declined.message, plan=plan)


def begin(plan: Plan, warehouse: Warehouse, today: date) -> tuple[Plan, Run]:
    """Raises Declined for a plan that is not sound."""
    plan = plan.model_copy(update={"analysis": None}) if plan.analysis else plan
    if faults := validate.faults(plan, warehouse.catalogue):
        raise faults[0]
    return plan, Run(Probe(warehouse), today, subset_keys)


def evaluate(plan: Plan, run: Run) -> Outcome:
    if plan.summary and summaries.needs_recount(plan, run.probe.catalogue):
        return evaluate(_recounted(plan), run)
    job = Job(plan, run)
    if plan.derived:
        bands.settle_lines(job)
    if plan.summary and summaries.is_compared(plan):
        return _compared_summary(job)
    if plan.limit_share:
        job.change(limit=max(1, math.ceil(round(plan.limit_share * _count_rows(plan, run), 9))))
    scene = stage(job)
    bands.settle_rows(scene)
    query = SecondStage(scene) if plan.summary else Listing(scene)
    tabulation = Tabulation(query, run.fetch(query.statement(), query.params))
    table, days = tabulation.table(), scene.days
    if not query.groups and all(cell is None for row in table.rows for cell in row):
        raise caveats.no_figure(scene.now.readings[plan.metrics[0]])
    if table.total_rows:
        run.note(f"The table holds the first {MAX_ROWS:,} of {table.total_rows:,} rows.")
    for note in tabulation.notes():
        run.note(note)
    result = Result(
        plan=job.plan,
        covered=Period(start=days[0][0], end=days[-1][1]),
        partial=[bucket.isoformat() for bucket in scene.partial()],
        tables=[table],
        facts=list(tabulation.facts()),
        notes=run.notes,
        sources=list(dict.fromkeys(s.label for s in caveats.sources_of(scene.readings, job))),
        sql=run.sql,
        chosen=run.chosen,
    )
    return Outcome(result, tabulation)


def subset_keys(subset: SubsetFilter, run: Run) -> list[Any]:
    """The members that another plan lists."""
    outcome = evaluate(subset.plan.model_copy(update={"analysis": None}), run.inner())
    table, name = outcome.result.tables[0], subset.dimension
    noun = fields.noun(name, subset.plan, run.probe.catalogue)
    if table.total_rows:
        raise Declined(
            "unsupported", f"That picks out over {MAX_ROWS:,} {fmt.plural(noun)}. Narrow it."
        )
    keys = list(dict.fromkeys(outcome.tabulation.keys(name)))
    if not keys and not subset.exclude:
        raise Declined(
            "no_data", f"No {noun} meets that description, so there is nothing to add up."
        )
    at = [column.name for column in table.columns].index(name)
    names = list(dict.fromkeys(str(row[at]) for row in table.rows)) if len(keys) <= 3 else []
    if name == TIME and subset.plan.grain:
        names = [fmt.bucket(day, subset.plan.grain) for day in names]
    run.chosen[name] = fmt.join(names) or fmt.counted(len(keys), noun)
    return keys


def _count_rows(plan: Plan, run: Run) -> int:
    unlimited = {"limit": None, "limit_share": None, "offset": 0, "summary": Summary(fn="count")}
    table = evaluate(plan.model_copy(update=unlimited), run.inner()).result.tables[0]
    if len(table.rows) > 1:
        raise Declined("clarify", "Your sales are in several currencies: say which one to rank.")
    at = [column.name for column in table.columns].index("count")
    return sum(int(row[at] or 0) for row in table.rows)


def _recounted(plan: Plan) -> Plan:
    """A sum of distinct counts, as one count over the kept rows' lines."""
    assert plan.summary
    groups = validate.groupings(plan)
    if len(groups) > 1 or plan.summary.band:
        raise Declined("unsupported", "That can't be added up across groups, as they may overlap.")
    subset = SubsetFilter(dimension=groups[0], plan=plan.model_copy(update={"summary": None}))
    is_share = plan.summary.fn == "share"
    return Plan(
        metrics=plan.metrics,
        period=plan.period,
        derived=plan.derived,
        filters=[*plan.filters, subset],
        transforms=["share"] if is_share else [],
        share_of=(plan.share_of or Scope(filters=plan.filters)) if is_share else None,
    )


def _compared_summary(job: Job) -> Outcome:
    """Each period has its own rows to summarise: last year's orders are not this year's."""
    plan = summaries.with_baseline(job)
    plain = {"compare": None, "transforms": [t for t in plan.transforms if t != "growth"]}
    now = evaluate(plan.model_copy(update=plain), job.run)
    before = evaluate(plan.model_copy(update=plain | {"period": plan.compare}), job.run)
    now.result.tables = [
        summaries.side_by_side(now.result.tables[0], before.result.tables[0], plan)
    ]
    now.result.plan, now.result.notes, now.result.sql = plan, job.run.notes, job.run.sql
    return now
