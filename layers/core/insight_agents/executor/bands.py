"""Gives every band its edges."""

import math

from insight_agents.domain.plan import Band
from insight_agents.executor import fields, spans
from insight_agents.executor.job import Job
from insight_agents.executor.relation import Relation, source_of
from insight_agents.executor.sql import Parameters
from insight_agents.executor.terms import Term

_BANDS = 8


def settle(job: Job) -> None:
    job.change(derived=[_edged(c, job) if isinstance(c, Band) else c for c in job.plan.derived])


def _edged(band: Band, job: Job) -> Band:
    if band.edges or band.width:
        return band.model_copy(update={"edges": sorted(set(band.edges))})
    stored = fields.stored_name(band.column)
    measure = stored if stored in job.catalogue.measures else "sales"
    wanted = job.wanted(spans.of(job.plan.period))
    params, parts = Parameters(), []
    for pick in job.chooser.choose(Term("sum", band.column, measure), wanted).picks:
        relation = Relation(job, params, source_of(pick, job))
        parts.append(
            relation.select([f"{relation.number(band.column)}::DOUBLE AS x"], pick, [measure])
        )
    low, high, whole = 0.0, 0.0, True
    if parts:
        # A few huge lines would otherwise put all the rest in one band.
        usual = "quantile_disc(x, 0.01), quantile_disc(x, 0.95), bool_and(x = floor(x))"
        low, high, whole = job.run.fetch(
            f"SELECT {usual} FROM ({' UNION ALL '.join(parts)})", params
        )[0]
    return band.model_copy(update={"edges": _round_edges(low or 0, high or 0, whole)})


def _round_edges(low: float, high: float, whole: bool) -> list[float]:
    rough = (high - low) / _BANDS or 1
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(step * power for step in (1, 2, 5, 10, 20) if step * power >= rough)
    width = max(width, 1) if whole else width
    steps = range(math.floor(round(low / width, 9)), math.floor(round(high / width, 9)) + 2)
    return [round(step * width, 12) for step in steps]
