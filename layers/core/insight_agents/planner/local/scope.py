"""The scope of a question that asks for a judgement: its metric, period, baseline and filters."""

from typing import Literal

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Analysis, Grain, Plan
from insight_agents.planner.local.compose import read_denials, read_filters
from insight_agents.planner.local.dates import halves
from insight_agents.planner.local.draft import Draft
from insight_agents.planner.local.edits import edit
from insight_agents.planner.local.measures import metric_of, read_measures
from insight_agents.planner.local.naming import is_governed
from insight_agents.planner.local.spans import GRAINS, Context, Spans, use

_COMPARED = ("why", "performance")
_STEPS: dict[str, Grain] = {"week": "week", "month": "month", "quarter": "quarter", "year": "year"}


def scope(spans: Spans, context: Context, analysis: Analysis, base: Plan | None) -> Plan:
    """Loose wording is forgiven here, but no member, exclusion or period is passed over."""
    draft = Draft(spans, context, base)
    use(*spans.of("count"), *spans.of("statistic"), *spans.of("metric", "lag", "overview"))
    read_measures(draft)
    read_denials(draft)
    groups = [s.meaning for s in spans.of("dimension") if is_governed(s, spans)]
    premise = _premise(spans)
    draft.metrics = list(dict.fromkeys(metric_of(s, draft) for s in spans.of("metric")))
    if not draft.metrics and draft.implied not in (None, "sales"):
        draft.metrics = [draft.fallback]
    use(*spans.of("versus", "versus"), *spans.of("high"), *spans.of("low"), *spans.of("not"))
    read_filters(draft)
    _periods(draft, analysis)
    draft.groups, draft.implied, draft.transforms, draft.stage = [], None, [], None
    plan = edit(base, draft) if base else draft.plan().model_copy(update={"metrics": draft.metrics})
    return Plan(
        metrics=plan.metrics,
        dimensions=[name for name in groups if context.catalogue.dimension(name)][:1],
        grain=next((_STEPS.get(name, "day") for name in groups if name in GRAINS), None),
        period=plan.period,
        compare=plan.compare,
        filters=plan.filters,
        analysis=analysis,
        premise=premise if analysis == "why" else None,
    )


def _premise(spans: Spans) -> Literal["up", "down"] | None:
    said = {s.meaning for s in spans.of("change", "up", "down")}
    if not said:
        said = {"up" if s.role == "high" else "down" for s in spans if s.role in ("high", "low")}
    if len(said) != 1 or spans.first("not"):
        return None
    return "up" if "up" in said else "down"


def _periods(draft: Draft, analysis: Analysis) -> None:
    spans = draft.spans
    dated = [span for span in spans.of("period") if span.period and span.meaning != "excluded"]
    periods = [span.period for span in dated if span.period]
    draft.all_time = bool(spans.first("period", "all"))
    if len(periods) == 1 and analysis == "why":
        pair = halves(dated[0], draft.context)
        periods = list(pair) if pair and pair[0].days > 1 else periods
    periods.sort(key=lambda period: period.start)
    is_baseline = len(dated) == 1 and spans.before(dated[0]).is_a("versus", "versus")
    if len(periods) > 1:
        draft.period, draft.compare = periods[-1], periods[0]
        if analysis in ("forecast", "stock"):
            draft.compare = None
    elif is_baseline and analysis in _COMPARED:
        then, today = periods[0], draft.context.today
        now = calendar.whole(today, then.unit or "month", draft.context.week_start)
        draft.period = (draft.base and draft.base.period) or now.model_copy(update={"end": today})
        draft.compare = then
    elif periods:
        draft.period = periods[0]
    step = spans.first("versus", *_STEPS)
    if step and draft.period and not draft.compare:
        draft.compare = calendar.moved(draft.period, _STEPS[step.meaning], -1)
