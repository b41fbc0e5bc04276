"""Gives every band its edges, and each of its members a name."""

import math

from insight_agents.domain.plan import Band
from insight_agents.executor import fields, spans
from insight_agents.executor.job import Job
from insight_agents.executor.relation import Relation, source_of
from insight_agents.executor.scene import Scene
from insight_agents.executor.second_stage import SecondStage
from insight_agents.executor.sql import Parameters
from insight_agents.executor.terms import Term
from insight_agents.generator import format as fmt

_BANDS = 8


def settle_lines(job: Job) -> None:
    """The bands that cut a number on each line."""
    derived = [_of_lines(c, job) if isinstance(c, Band) else c for c in job.plan.derived]
    job.change(derived=derived)


def settle_rows(scene: Scene) -> None:
    """The band that cuts a summary's first-stage rows."""
    summary = scene.plan.summary
    if summary and (band := summary.band):
        query = SecondStage(scene)
        value = query.aspect(band.column, "value")
        values = f"SELECT {value}::DOUBLE AS x FROM {query.flagged()} WHERE kept"
        band = _edged(band, values, query.params, scene.job)
        scene.job.change(summary=summary.model_copy(update={"band": band}))


def member(band: Band, key: int, kind: str, currency: str | None, whole: bool) -> str | int:
    """`whole` says that the numbers are whole, so that a band has a last one."""

    def edge(value: float) -> str:
        text = fmt.show(round(value, 9), "count" if kind == "days" else kind, currency)
        return text.removesuffix(".00")

    if band.edges and key == 0:
        high = band.edges[0]
        return f"{edge(high)} or less" if high in band.up_to else f"Under {edge(high)}"
    if band.edges and key == len(band.edges):
        low = band.edges[-1]
        return f"Over {edge(low)}" if low in band.up_to else f"{edge(low)} and over"
    width = band.width or 1
    low, high = band.edges[key - 1 : key + 1] or (key * width, (key + 1) * width)
    is_open, is_closed = low in band.up_to, high in band.up_to
    if whole and low == int(low) and high == int(high):
        first, last = low + is_open, high - (not is_closed)
        return int(first) if first == last else f"{edge(first)} to {edge(last)}"
    return f"{'Over ' * is_open}{edge(low)} to {'' if is_closed else 'under '}{edge(high)}"


def _of_lines(band: Band, job: Job) -> Band:
    stored = fields.stored_name(band.column)
    measure = stored if stored in job.catalogue.measures else "sales"
    wanted = job.wanted(spans.of(job.plan.period))
    params, parts = Parameters(), []
    for pick in job.chooser.choose(Term("sum", band.column, measure), wanted).picks:
        relation = Relation(job, params, source_of(pick, job))
        number = f"{relation.number(band.column)}::DOUBLE AS x"
        parts.append(relation.select([number], pick, [measure]))
    return _edged(band, " UNION ALL ".join(parts) or "SELECT 0.0 AS x", params, job)


def _edged(band: Band, values: str, params: Parameters, job: Job) -> Band:
    if band.edges or band.width:
        return band.model_copy(update={"edges": sorted(set(band.edges))})
    # A few huge values would otherwise put all the rest in one band.
    usual = "quantile_disc(x, 0.01), quantile_disc(x, 0.95), bool_and(x = floor(x))"
    low, high, whole = job.run.fetch(f"SELECT {usual} FROM ({values})", params)[0]
    return band.model_copy(update={"edges": _round_edges(low or 0, high or 0, whole)})


def _round_edges(low: float, high: float, whole: bool) -> list[float]:
    rough = (high - low) / _BANDS or 1
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(step * power for step in (1, 2, 5, 10, 20) if step * power >= rough)
    width = max(width, 1) if whole else width
    steps = range(math.floor(round(low / width, 9)), math.floor(round(high / width, 9)) + 2)
    return [round(step * width, 12) for step in steps]
