"""The scope of a question that asks for a judgement: its metric, period, baseline and filters."""

from typing import Literal, cast

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import Analysis, Grain, Order, Plan
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.edits import edit
from insight_agents.planner.local.compose.filters import EXCLUDED, merged, read_denials
from insight_agents.planner.local.compose.measures import read_measures
from insight_agents.planner.local.compose.metrics import metric_of
from insight_agents.planner.local.compose.superlatives import superlatives
from insight_agents.planner.local.compose.timing import leave_out
from insight_agents.planner.local.context import Context, beyond
from insight_agents.planner.local.resolve.dates import halves
from insight_agents.planner.local.spans import GRAINS, RANKS, Span, Spans, use


def scope(
    spans: Spans, context: Context, analysis: Analysis, base: Plan | None, is_surplus: bool
) -> Plan:
    """Loose wording is forgiven here, but no member, exclusion or period is passed over."""
    draft = Draft(spans, context, base)
    use(*spans.of("count"), *spans.of("statistic"), *spans.of("metric", "lag", "overview"))
    is_ranked = any(phrase.noun and phrase.number for phrase in superlatives(spans))
    if is_ranked and analysis != "concentration":
        raise beyond("that analysis for only the top of a list")
    read_measures(draft)
    read_denials(spans)
    draft.metrics = list(dict.fromkeys(metric_of(s, context.catalogue) for s in spans.of("metric")))
    if not draft.metrics and draft.implied not in (None, "sales"):
        draft.metrics = [draft.fallback]
    draft.implied, draft.filters = None, merged(spans.of("member"), draft)
    _periods(draft, analysis)
    plan = edit(base, draft) if base else draft.plan().model_copy(update={"metrics": draft.metrics})
    groups = [span.meaning for span in spans.of("dimension") if span.is_governed]
    return Plan(
        metrics=plan.metrics,
        dimensions=[name for name in groups if context.has(name)][:1],
        grain=next((cast(Grain, name) for name in groups if name in GRAINS), None),
        period=plan.period,
        compare=plan.compare,
        filters=plan.filters,
        analysis=analysis,
        order=Order(by="days_of_cover") if analysis == "stock" and is_surplus else None,
        premise=_premise(spans) if analysis == "why" else None,
    )


def _premise(spans: Spans) -> Literal["up", "down"] | None:
    said = {span.meaning for span in spans.of("change", "up", "down")}
    said = said or {"up" if span.role == "high" else "down" for span in spans if span.role in RANKS}
    if len(said) != 1 or spans.has("not"):
        return None
    return "up" if "up" in said else "down"


def _periods(draft: Draft, analysis: Analysis) -> None:
    spans = draft.spans
    dated = [span for span in spans.of("period") if span.period and span.meaning != EXCLUDED]
    periods = [span.period for span in dated if span.period]
    draft.all_time = spans.had("period", "all")
    if len(dated) == 1 and analysis == "why":
        pair = halves(dated[0], draft.context)
        periods = list(pair) if pair and pair[0].days > 1 else periods
    periods.sort(key=lambda period: period.start)
    if len(periods) == 1 and analysis in ("why", "performance") and _is_baseline(dated[0]):
        today = draft.context.today
        now = calendar.whole(today, periods[0].unit or "month", draft.context.week_start)
        periods.append((draft.base and draft.base.period) or now.model_copy(update={"end": today}))
    if periods:
        draft.period = periods[-1]
    if (
        len(periods) > 1
        and periods[0].end < periods[-1].start
        and analysis not in ("forecast", "stock")
    ):
        draft.compare = periods[0]
    elif draft.period and (step := spans.first("versus", *GRAINS)):
        draft.compare = calendar.moved(draft.period, cast(Grain, step.meaning), -1)
    for span in spans.of("period", EXCLUDED):
        leave_out(span, draft)


def _is_baseline(span: Span) -> bool:
    is_moved = span.before.text in ("up", "down") and span.led_by("on") and "last" in span.text
    return is_moved or span.before.is_a("versus", "versus")
