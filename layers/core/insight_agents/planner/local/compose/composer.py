"""Runs the steps in order, and refuses if any span is left over."""

from insight_agents.domain.plan import Plan
from insight_agents.planner.local.compose.averages import read_averages
from insight_agents.planner.local.compose.bands import read_bands
from insight_agents.planner.local.compose.conditions import read_conditions
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.edits import read_removals
from insight_agents.planner.local.compose.filters import read_denials, read_filters, settle_choices
from insight_agents.planner.local.compose.groups import read_groups, settle_time
from insight_agents.planner.local.compose.idioms import read_idioms
from insight_agents.planner.local.compose.lags import read_lag
from insight_agents.planner.local.compose.measures import read_measures
from insight_agents.planner.local.compose.metrics import is_bad, metric_of
from insight_agents.planner.local.compose.ranking import read_ranking
from insight_agents.planner.local.compose.shares import read_shares, read_whole
from insight_agents.planner.local.compose.subsets import inherit, read_subsets
from insight_agents.planner.local.compose.superlatives import settle_nouns
from insight_agents.planner.local.compose.timing import read_periods, settle_baselines
from insight_agents.planner.local.context import Context, not_understood
from insight_agents.planner.local.spans import Span, Spans

_COUNTS = {"orders", "units", "customers", "order_items", "refunded_units", "stock"}
_OVERVIEW = ["sales", "units", "orders"]
_PLAIN_VERBS = (
    "sold",
    "money",
    "shipped",
    "delivered",
    "profit",
    "left",
    "visited",
    "viewed",
    "clicked",
)


def compose(spans: Spans, context: Context, base: Plan | None = None) -> Draft:
    draft = Draft(spans, context, base)
    read_idioms(spans)
    read_removals(draft)
    settle_baselines(spans)
    settle_choices(spans)
    read_lag(draft)
    read_measures(draft)
    read_averages(draft)
    settle_nouns(spans)
    read_subsets(draft, lambda inner: compose(inner, context).plan())
    read_bands(draft)
    read_conditions(draft)
    read_denials(spans)
    read_whole(draft)
    read_groups(draft)
    read_filters(draft)
    read_ranking(draft)
    read_periods(draft)
    settle_time(draft)
    read_shares(draft)
    _read_metrics(draft)
    draft.filters = inherit(draft.filters, draft)
    draft.sides = [inherit(side, draft) for side in draft.sides]
    if left := [span for span in spans if not _adds_nothing(span, draft)]:
        raise not_understood(*left)
    return draft


def _read_metrics(draft: Draft) -> None:
    spans = draft.spans
    for span in spans.take("metric"):
        names = _OVERVIEW if span.meaning == "overview" else [metric_of(span, draft.catalogue)]
        draft.metrics += [name for name in names if name not in draft.metrics]
    is_asked = any(verb.led_by("what", "much") for verb in spans.of("verb", "money", "sold"))
    if is_asked and draft.order and draft.metrics and set(draft.metrics) <= _COUNTS:
        is_second = any(verb.led_by("and", "show", "with", ",") for verb in spans.of("verb"))
        draft.metrics += ["sales"] * is_second  # "by orders, and what they spent"
    if not draft.metrics and spans.first("verb", "loss"):
        draft.metrics.append("profit")


def _adds_nothing(span: Span, draft: Draft) -> bool:
    """Whether the plan already says what this leftover span does."""
    metrics = draft.metrics + draft.tested
    if span.is_a("verb", "refunds", "returned"):
        return not draft.metrics or any("refund" in name for name in metrics)
    if span.is_a("verb", "loss"):
        return any(name in ("profit", "margin") or is_bad(name) for name in metrics)
    if span.role == "reference":  # "top products and their profit"
        if (
            span.text in ("that", "this", "those", "these")
            and span.after.entity
            and not span.after.lead
        ):
            return False  # "that customer", with nothing to point at
        is_subject = span.led_by("for", "of", "in", "from", "did", "does") and not span.after.used
        return bool(draft.groups or draft.filters) or (span.start > 0 and not is_subject)
    if span.role == "edit":
        return bool(draft.base) or span.text not in ("more", "the rest", "no")
    if span.role == "money":
        return not draft.metrics or not set(metrics) <= _COUNTS or span.text == "amount"
    return span.is_a("verb", *_PLAIN_VERBS)
