"""Follow-ups, as edits of the previous plan."""

import re
from typing import Any

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import (
    TIME,
    Filter,
    MemberFilter,
    Period,
    Plan,
    SubsetFilter,
    Summary,
)
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import metric_of
from insight_agents.planner.local.resolve.labels import GOODS
from insight_agents.planner.local.spans import RANKS, Span, Spans, about, use
from insight_agents.planner.members import PLACES

Update = dict[str, Any]

_NAMED = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[qh]\d)", re.IGNORECASE)
_CUES = ("and", "now", "but", "then", "only", "just")
_SPLITS = ("break", "split", "divide", "down", "further", "each")
_UNRANKED: Update = {
    "limit": None,
    "limit_share": None,
    "offset": 0,
    "order": None,
    "per": [],
    "having": [],
}
_SHAPE = ("dimensions", "grain", "summary", "transforms", *_UNRANKED)


def is_follow_up(spans: Spans, chance: float) -> bool:
    """`chance` is the tagger's. A whole question with no word that points back stands alone."""
    opening = spans.all[0].lead[:3] if spans.all else spans.tail
    is_cued = any(word in _CUES for word in opening) or any(map(_points_back, spans))
    counted = [span.after for span in spans.of("count")]
    has_metric = spans.has("metric", "verb")
    has_metric |= any(span.entity or (span.role == "member" and not span.lead) for span in counted)
    has_noun = any(span.entity for span in spans)
    is_scoped = has_metric and spans.has("period", "dimension", "member")
    if not is_scoped and not (has_noun and spans.has(*RANKS)):
        return is_cued or chance > 0.5 or not (has_metric or has_noun)
    is_pointed = spans.has("reference", "ordinal") and chance > 0.5
    return is_pointed or opening[:1] == ("and",) or (is_cued and chance > 0.1)


def _points_back(span: Span) -> bool:
    if span.role == "reference":
        return not span.earlier(lambda other: other.entity or other.role == "member")
    if span.role == "period" and span.text.startswith(("that ", "the same ", "then")):
        return not any(other.role == "period" for other in span.row if other is not span)
    return span.is_a("edit", "add", "swap", "same", "fix")


def read_removals(draft: Draft) -> None:
    """ "Drop the category" takes a split away, and "without profit" a column."""
    if not (base := draft.base):
        return
    for word in draft.spans:
        target = word.after
        if not (word.role == "not" or (word.text == "drop" and not word.before.role)):
            continue
        if target.is_a("dimension", *base.dimensions, base.grain or "") and not target.after.role:
            draft.ungrouped.append(target.meaning)
            use(word, target)
        elif target.role == "metric" and metric_of(target, draft.catalogue) in base.metrics[1:]:
            dropped = metric_of(target, draft.catalogue)
            draft.metrics += [metric for metric in base.metrics if metric != dropped]
            use(word, target)


def edit(base: Plan, draft: Draft) -> Plan:
    new = draft.plan()
    dimensions = [name for name in base.dimensions if name not in draft.ungrouped]
    grain = None if base.grain in draft.ungrouped else base.grain
    plan = base.model_copy(update={"dimensions": dimensions, "grain": grain})
    if draft.spans.had("member", "reference"):
        plan = plan.model_copy(update=_narrowed(plan, draft))
    for change in (_period, _filters, _shape, _metrics):
        plan = plan.model_copy(update=change(plan, new, draft))
    return plan


def _narrowed(plan: Plan, draft: Draft) -> Update:
    """After "that state", the old ranking has done its work."""
    named = {about(rule) for rule in draft.filters}
    is_many = any(span.family for span in draft.spans.all if span.meaning == "reference")
    is_kept = is_many and not draft.groups
    update: Update = _UNRANKED | {"summary": None, "transforms": []}
    update["dimensions"] = [name for name in plan.dimensions if is_kept or name not in named]
    if draft.metrics or draft.groups or draft.implied:
        update["compare"] = None
    if plan.limit or draft.period:
        update["grain"] = None
    return update


def _period(plan: Plan, new: Plan, draft: Draft) -> Update:
    if not new.period and not draft.all_time:
        return {}
    period = _in_year(plan.period, new.period) if not new.compare else new.period
    filters = [_moved(rule, plan.period, period) for rule in plan.filters]
    update: Update = {"period": period, "filters": filters}
    if plan.share_of and plan.share_of.period:
        is_own = plan.share_of.period == plan.period
        whole = period if is_own else _around(plan.share_of.period, period)
        update["share_of"] = plan.share_of.model_copy(update={"period": whole})
    return update | {"compare": new.compare or _baseline(plan, period)}


def _around(whole: Period, part: Period | None) -> Period:
    """After "Q4's share of 2024", "and Q4 2023?" is a share of 2023."""
    if part and whole.unit and not whole.start <= part.start <= whole.end:
        return calendar.whole(part.start, whole.unit, whole.start.weekday())
    return whole


def _in_year(old: Period | None, new: Period | None) -> Period | None:
    """After "March 2024", a bare "2023" is March 2023."""
    is_year = new and (new.words.isdigit() or new.words in ("last year", "this year"))
    if not (old and new and is_year and old.days < 360 and _NAMED.search(old.words)):
        return new
    if new.end.year == old.end.year:
        return new
    period = calendar.moved(old, "year", new.end.year - old.end.year)
    return period.model_copy(update={"words": calendar.name(period)})


def _baseline(plan: Plan, period: Period | None) -> Period | None:
    """A comparison moves with its period."""
    if not (plan.compare and plan.period and period):
        return None
    is_yearly = plan.compare.start == calendar.year_earlier(plan.period).start
    return calendar.year_earlier(period) if is_yearly else calendar.previous(period)


def _moved(rule: Filter, old: Period | None, new: Period | None) -> Filter:
    """A subset that was drawn from the question's period follows it."""
    if isinstance(rule, SubsetFilter) and rule.plan.period == old:
        return rule.model_copy(update={"plan": rule.plan.model_copy(update={"period": new})})
    return rule


def _filters(plan: Plan, new: Plan, draft: Draft) -> Update:
    spans = draft.spans
    if spans.had("edit", "whole") or (not spans.all and spans.says("overall")):
        lifted = {about(rule) for rule in new.filters} if spans.had("not") else set()
        rest = [rule for rule in plan.filters if about(rule) not in lifted]
        return {"filters": rest if lifted else new.filters}
    lifted = set(new.dimensions if spans.says("all") else ())  # "and for all countries?"
    filters = [rule for rule in plan.filters if about(rule) not in lifted]
    adds = spans.had("edit", "add") or (spans.had("versus", "versus") and not new.compare)
    dimensions = list(plan.dimensions)
    for rule in new.filters:
        replaced = _replaced(rule, [old for old in filters if old not in new.filters], spans)
        old, added = next((r for r in replaced if about(r) == about(rule)), None), [rule]
        if isinstance(old, MemberFilter) and isinstance(rule, MemberFilter):
            if old.exclude and _goes_on_excluding(rule, old, spans):
                rule = rule.model_copy(update={"exclude": True})
            added = _combined(old, rule, adds)
            dimensions += [rule.dimension] * (adds and not old.exclude and not rule.exclude)
        filters = [other for other in filters if other not in replaced] + added
    update: Update = {"filters": filters, "dimensions": list(dict.fromkeys(dimensions))}
    if plan.share_of and plan.share_of.filters:
        kept = {about(rule) for rule in plan.share_of.filters}
        whole = [rule for rule in filters if about(rule) in kept]
        update["share_of"] = plan.share_of.model_copy(update={"filters": whole})
    return update


def _replaced(new: Filter, filters: list[Filter], spans: Spans) -> list[Filter]:
    """The filters that a new one takes the place of, or is combined with."""
    same = [old for old in filters if about(old) == about(new)]
    if new.kind != "number" and new.exclude:
        return [old for old in same if {old.kind, new.kind} == {"members"}][:1]
    narrows = spans.says("only", "just", "within") or spans.had("reference")
    narrows |= spans.had("member", "reference")
    return same or [old for old in filters if not narrows and _is_rival(old, new)]


def _goes_on_excluding(new: MemberFilter, old: MemberFilter, spans: Spans) -> bool:
    """After "without Dublin", "and Cork too" leaves out both."""
    is_more = any(span.text in ("too", "as well", "also") for span in spans.all)
    return is_more and not set(new.members) & set(old.members)


def _is_rival(old: Filter, new: Filter) -> bool:
    """ "And Texas?" replaces the West region, as it would another state."""
    is_kin = any({about(old), about(new)} <= set(kin) for kin in (GOODS, PLACES))
    return is_kin and old.kind != "number" and not old.exclude


def _combined(old: MemberFilter, new: MemberFilter, adds: bool) -> list[Filter]:
    if old.exclude == new.exclude:
        members = old.members + new.members if adds or new.exclude else new.members
        return [new.model_copy(update={"members": list(dict.fromkeys(members))})]
    if old.exclude and not adds:
        return [new]
    if left := [member for member in old.members if member not in new.members]:
        return [old.model_copy(update={"members": left})]
    return [new] if new.exclude else []


def _shape(plan: Plan, new: Plan, draft: Draft) -> Update:
    spans = draft.spans
    names = {column.name for column in new.derived}
    update: Update = {
        "derived": [column for column in plan.derived if column.name not in names] + new.derived,
        "transforms": list(dict.fromkeys(plan.transforms + new.transforms)),
        "share_of": new.share_of or plan.share_of,
    }
    is_same = (plan.dimensions, plan.grain) == (new.dimensions, new.grain)
    if new.summary and (is_same or not (new.dimensions or new.grain)) and not new.having:
        return update | {"summary": new.summary}
    if new.summary or (draft.groups and (new.order or new.having) and not is_same):
        return update | {name: getattr(new, name) for name in _SHAPE} | {"compare": new.compare}
    if plan.summary and plan.summary.fn == "count" and spans.had("share") and not draft.groups:
        share = plan.summary.model_copy(update={"fn": "count_share"})
        return {"summary": share}
    is_listed = spans.says("list", "which", "show", "name") and {s.role for s in spans.all} <= {
        "reference"
    }
    if plan.summary and is_listed:  # "list them"
        return {"summary": None}
    is_bare = not (new.period or new.filters or draft.all_time or draft.metrics or new.transforms)
    is_total = is_bare and spans.says("total", "combined", "altogether")
    if draft.groups and not is_same:
        update |= _regrouped(plan, new, draft)
    elif is_total and not (plan.limit or plan.having):
        update |= _UNRANKED | {"dimensions": [], "grain": None, "transforms": []}
    elif is_total and plan.dimensions:
        update["summary"] = Summary(fn="sum")
    elif is_bare and (spans.had("edit", "all") or spans.says("all", "full")):
        update |= {"limit": None, "offset": 0}
    if new.order:
        update["order"] = new.order
    if new.limit:
        update |= {"limit": new.limit, "offset": new.offset}
    if new.having:
        tested = {condition.metric for condition in new.having}
        update["having"] = [c for c in plan.having if c.metric not in tested] + new.having
    return update


def _regrouped(plan: Plan, new: Plan, draft: Draft) -> Update:
    """A new split replaces one of its own kind, unless it is added or the old one is ranked."""
    spans = draft.spans
    swaps = spans.had("edit", "swap", "fix")
    splits = not swaps and (spans.had("edit", "add") or spans.says(*_SPLITS))
    is_like = (bool(new.grain), bool(new.dimensions)) == (bool(plan.grain), bool(plan.dimensions))
    within = [name for name in plan.dimensions if name in plan.per]
    if plan.limit and (splits or not (is_like or swaps or within)):
        picked = plan.model_copy(update={"transforms": []})
        subset = SubsetFilter(
            dimension=plan.dimensions[-1] if plan.dimensions else TIME, plan=picked
        )
        shown = dict.fromkeys((plan.dimensions if plan.limit > 1 else []) + new.dimensions)
        return _UNRANKED | {
            "dimensions": list(shown),
            "grain": new.grain,
            "filters": [*plan.filters, subset],
        }
    if plan.summary:
        inner = [name for name in plan.dimensions if name not in plan.summary.by]
        summary = plan.summary.model_copy(update={"by": new.dimensions + [TIME] * bool(new.grain)})
        grain = new.grain or (None if TIME in plan.summary.by else plan.grain)
        return {"dimensions": new.dimensions + inner, "grain": grain, "summary": summary}
    if swaps and not (plan.grain and plan.dimensions):
        untimed = [name for name in plan.transforms if name not in ("growth", "running_total")]
        transforms = plan.transforms if new.grain else untimed
        return {"dimensions": new.dimensions, "grain": new.grain, "transforms": transforms}
    kept = plan.dimensions if splits or not new.dimensions else within
    return {
        "dimensions": list(dict.fromkeys(kept + new.dimensions)),
        "grain": new.grain or plan.grain,
    }


def _metrics(plan: Plan, new: Plan, draft: Draft) -> Update:
    spans = draft.spans
    named = draft.metrics or ([draft.fallback] if draft.implied else [])
    if not named or named == plan.metrics:
        return {} if plan.summary else {"metrics": list(dict.fromkeys(plan.metrics + draft.tested))}
    is_beside = plan.limit and spans.says("with", "their") and not spans.says("by", "that")
    is_beside = is_beside and not spans.had("edit") and not spans.had("reference")
    if is_beside or spans.had("edit", "add") or spans.had("sort"):
        return {"metrics": list(dict.fromkeys(plan.metrics + named))}
    order = plan.order
    if order and not new.order and order.by not in (*plan.dimensions, TIME):
        order = order.model_copy(update={"by": named[0]})
    return {"metrics": named, "order": order}
