"""Runs the analysis that a plan names, and gives its result with the text already written."""

from datetime import date
from importlib import import_module

from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Result
from insight_agents.domain.plan import Plan
from insight_agents.executor.declined import Declined
from insight_agents.executor.probe import Warehouse
from insight_agents.executor.validate import faults
from insight_agents.generator import format as fmt
from insight_agents.insights.story import Story, name
from insight_agents.insights.study import Study
from insight_agents.ports.objects import Objects

MOST_FOLLOW_UPS = 4


def analyse(plan: Plan, warehouse: Warehouse, today: date, objects: Objects) -> Result:
    """Each analysis is the module of its name. Thin data is a status, not an error."""
    try:
        for fault in faults(plan, warehouse.catalogue):
            raise fault
        study, notes = Study(plan, warehouse, today, objects, None).in_one_currency()
        analysis = import_module(f"insight_agents.insights.analyses.{plan.analysis}")
        story: Story = analysis.analyse(study)
    except Declined as declined:
        return Result(status=declined.status, plan=plan, text=declined.message)
    return _result(story, plan, notes)


def _result(story: Story, asked: Plan, notes: list[str]) -> Result:
    trail = story.study.trail
    notes = list(dict.fromkeys(story.notes + _cut_notes(story, asked) + _gaps(story) + notes))
    paragraphs = [" ".join(sentences) for sentences in [*story.paragraphs, notes] if sentences]
    metrics = story.study.plan.metrics or ([story.metric.ref] if story.metric else [])
    subject = f": {name(story.metric)}" if story.metric else ""
    against = f", against {calendar.dates(story.baseline)}" if story.baseline else ""
    reads = [(f.result.sources, f.result.sql) for f in trail.frames]
    reads += [(read.sources, read.sql) for read in trail.lines]
    return Result(
        plan=asked.model_copy(
            update={
                "metrics": metrics,
                "period": asked.period or story.period,
                "compare": story.baseline,
            }
        ),
        covered=story.period,
        text="\n\n".join(paragraphs),
        interpretation=(
            f"{asked.analysis}{subject}{story.scope}, {calendar.dates(story.period)}{against}"
        ),
        tables=story.tables,
        facts=story.facts,
        causes=story.causes,
        notes=notes,
        sources=list(dict.fromkeys(label for labels, _ in reads for label in labels)),
        charts=story.charts,
        follow_ups=list(dict.fromkeys(story.follow_ups))[:MOST_FOLLOW_UPS],
        sql=list(dict.fromkeys(query for _, queries in reads for query in queries)),
    )


def _gaps(story: Story) -> list[str]:
    """What the executor says is missing from the totals of the periods that the answer is about."""
    told = [(p.start, p.end) for p in (story.period, story.baseline) if p]
    return [
        note
        for frame in story.study.trail.frames
        if (plan := frame.result.plan) and plan.period and not plan.dimensions and not plan.grain
        if (plan.period.start, plan.period.end) in told
        and len(plan.filters) == len(story.study.plan.filters)
        for note in frame.result.notes
    ]


def _cut_notes(story: Story, asked: Plan) -> list[str]:
    """Says so when the data reaches only part of the period that was asked about."""
    wanted, period = asked.period, story.period
    if wanted is None or asked.analysis in ("forecast", "pace", "stock"):
        return []
    late = wanted.start < period.start and wanted.start != calendar.EARLIEST
    early = period.end < min(wanted.end, story.study.today - calendar.DAY)
    if late or early:
        return [f"Of {calendar.name(wanted)}, this covers {fmt.span(period.start, period.end)}."]
    return []
