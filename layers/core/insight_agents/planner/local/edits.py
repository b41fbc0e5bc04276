"""Follow-ups, as edits of the previous plan."""

from typing import Any

from insight_agents.augmenter import calendar
from insight_agents.domain.plan import TIME, Filter, MemberFilter, Period, Plan, SubsetFilter
from insight_agents.planner.local.draft import Draft
from insight_agents.planner.local.naming import GOODS
from insight_agents.planner.local.spans import GRAINS, Spans
from insight_agents.planner.members import PLACES

_CUES = ("and", "now", "but", "then", "only", "just")
_UNRANKED: dict[str, Any] = {"limit": None, "offset": 0, "order": None, "per": [], "having": []}
_SHAPE = ("dimensions", "grain", "limit", "offset", "order", "per", "having", "summary")


def is_follow_up(spans: Spans, chance: float) -> bool:
    """`chance` is the tagger's. A whole question with no word that points back stands alone."""
    if not spans.all:
        return True
    opening = spans.all[0].lead[:3]
    is_cued = any(word in _CUES for word in opening) or any(
        span.role == "reference"
        and not any(s.entity or s.role == "member" for s in spans.all if s.start < span.start)
        or span.is_a("edit", "add", "swap", "same", "fix")
        or (
            span.role == "period"
            and span.text.startswith(("that ", "the same "))
            and len(list(spans.of("period"))) == 1
        )
        for span in spans.all
    )
    has_metric = any(span.role in ("metric", "verb", "count") for span in spans)
    has_scope = any(span.role in ("period", "dimension", "member") for span in spans)
    is_ranking = any(s.role in ("high", "low") for s in spans) and any(s.entity for s in spans)
    if any(s.role == "reference" for s in spans.all[:2]) and chance > 0.5:
        return True
    if (has_metric and has_scope) or is_ranking:
        return is_cued and (chance > 0.1 or "and" in opening[:1])
    return is_cued or chance > 0.5 or not (has_metric or any(span.entity for span in spans))


def edit(base: Plan, draft: Draft) -> Plan:
    spans, new = draft.spans, draft.plan()
    adds = any(span.is_a("edit", "add") for span in spans.all)
    pointed = [span for span in spans.all if span.meaning == "reference" and span.role == "member"]
    plan = base
    if pointed and not all(
        span.used and any(getattr(r, "exclude", False) for r in span.filters) for span in pointed
    ):
        plan = _narrowed(base, draft)
    plan = _with_scope(plan, new, draft, adds)
    plan = _with_shape(plan, new, draft, adds)
    return _with_metrics(plan, draft, adds)


def _narrowed(base: Plan, draft: Draft) -> Plan:
    """After "that state", the old ranking has done its work."""
    named = {rule.dimension for rule in draft.filters if rule.kind == "members"}
    dimensions = [name for name in base.dimensions if name not in named]
    if any(s.family for s in draft.spans.all if s.meaning == "reference") and not draft.groups:
        dimensions = base.dimensions
    update = {"dimensions": dimensions, "summary": None, "transforms": [], **_UNRANKED}
    if draft.metrics or draft.groups or draft.implied:
        update["compare"] = None
    if base.grain and (base.limit or draft.period):
        update["grain"] = None
    return base.model_copy(update=update)


def _with_scope(plan: Plan, new: Plan, draft: Draft, adds: bool) -> Plan:
    spans = draft.spans
    update: dict[str, Any] = {}
    if new.period or draft.all_time:
        update = {"period": new.period, "compare": new.compare or _baseline(plan, new.period)}
        if (
            new.period
            and plan.grain
            and new.period.unit == plan.grain
            and not plan.limit
            and new.period
            == calendar.whole(new.period.start, plan.grain, draft.context.week_start).model_copy(
                update={"words": new.period.words}
            )
        ):
            update["grain"] = None if not plan.transforms else plan.grain
    filters = [_moved(rule, plan.period, new.period) for rule in plan.filters]
    if any(span.is_a("edit", "whole") for span in spans.all) or (
        not spans.all and spans.says("overall")
    ):
        dropped = {_about(rule) for rule in new.filters}
        is_one = dropped and any(span.role == "not" for span in spans.all)
        return plan.model_copy(
            update=update
            | {
                "filters": [r for r in filters if _about(r) not in dropped]
                if is_one
                else new.filters
            }
        )
    is_versus = any(s.is_a("versus", "versus") for s in spans.all) and not new.compare
    is_narrowing = spans.says("only", "just", "within") or any(
        s.role == "reference" or s.meaning == "reference" for s in spans.all
    )
    for rule in new.filters:
        same = [old for old in filters if _about(old) == _about(rule)]
        old = same[0] if same else None
        if not old and not is_narrowing and rule.kind != "number" and not rule.exclude:
            same = [other for other in filters if _is_rival(other, rule)]
        if isinstance(rule, MemberFilter) and isinstance(old, MemberFilter):
            merged = _merged(old, rule, adds or is_versus)
            if (
                (adds or is_versus)
                and not old.exclude
                and not rule.exclude
                and rule.dimension not in plan.dimensions
            ):
                update["dimensions"] = [*plan.dimensions, rule.dimension]
            filters = [other for other in filters if other not in same] + merged
        else:
            kept = rule.kind != "number" and rule.exclude
            filters = [
                other for other in filters if kept or other not in same or other in new.filters
            ] + [rule]
    return plan.model_copy(update=update | {"filters": filters})


def _about(rule: Filter) -> str:
    return rule.column if rule.kind == "number" else rule.dimension


def _is_rival(old: Filter, new: Filter) -> bool:
    """ "And Texas?" replaces the West region, as it would another state."""
    if old.kind == "number" or old.exclude:
        return False
    return any({_about(old), _about(new)} <= set(kin) for kin in (GOODS, PLACES))


def _merged(old: MemberFilter, new: MemberFilter, adds: bool) -> list[Filter]:
    if old.exclude == new.exclude:
        members = old.members + new.members if adds or new.exclude else new.members
        return [new.model_copy(update={"members": list(dict.fromkeys(members))})]
    if old.exclude and not adds:
        return [new]
    left = [member for member in old.members if member not in new.members]
    if left:
        return [old.model_copy(update={"members": left})]
    return [new] if new.exclude else []


def _moved(rule: Filter, old: Period | None, new: Period | None) -> Filter:
    """A subset that was drawn from the question's period follows it."""
    if isinstance(rule, SubsetFilter) and new and rule.plan.period == old:
        return rule.model_copy(update={"plan": rule.plan.model_copy(update={"period": new})})
    return rule


def _baseline(plan: Plan, period: Period | None) -> Period | None:
    """A comparison moves with its period."""
    if not (plan.compare and plan.period and period):
        return None
    if plan.compare.start == calendar.year_earlier(plan.period).start:
        return calendar.year_earlier(period)
    return calendar.previous(period)


def _with_shape(plan: Plan, new: Plan, draft: Draft, adds: bool) -> Plan:
    spans = draft.spans
    swaps = any(span.is_a("edit", "swap", "fix") for span in spans.all)
    update: dict[str, Any] = {
        "derived": [d for d in plan.derived if d.name not in {n.name for n in new.derived}]
        + new.derived,
        "transforms": list(dict.fromkeys(plan.transforms + new.transforms)),
        "share_of": new.share_of or plan.share_of,
    }
    if new.summary or (draft.groups and (draft.order or draft.having) and not _is_same(plan, new)):
        update |= {name: getattr(new, name) for name in _SHAPE} | {"transforms": new.transforms}
        if draft.summary or (draft.stage and draft.stage[0] in plan.dimensions and not new.having):
            update = {"summary": new.summary}
        return plan.model_copy(update=update | {"compare": plan.compare if new.compare else None})
    if draft.groups:
        is_split = adds or spans.says("break", "split", "divide", "down", "further", "each")
        update |= _regrouped(plan, new, is_split and not swaps, swaps)
    elif spans.says("total", "combined", "altogether") and not (new.transforms or draft.metrics):
        if plan.limit is None and not plan.having and not new.period and not new.filters:
            update |= {"dimensions": [], "grain": None, "transforms": [], **_UNRANKED}
    if draft.order:
        update["order"] = draft.order
    if draft.limit:
        update |= {"limit": draft.limit, "offset": draft.offset}
    elif spans.says("all", "full") and not (
        new.period or new.filters or draft.all_time or draft.metrics
    ):
        update |= {"limit": None, "offset": 0}
    if draft.having:
        tested = {condition.metric for condition in draft.having}
        update["having"] = [c for c in plan.having if c.metric not in tested] + draft.having
    return plan.model_copy(update=update)


def _is_same(plan: Plan, new: Plan) -> bool:
    return (plan.dimensions, plan.grain) == (new.dimensions, new.grain)


def _regrouped(plan: Plan, new: Plan, splits: bool, swaps: bool) -> dict[str, Any]:
    if _is_same(plan, new):
        return {}
    is_like = bool(new.grain) == bool(plan.grain) and bool(new.dimensions) == bool(plan.dimensions)
    kept = [name for name in plan.dimensions if name in plan.per]
    if plan.limit and (splits or not (is_like or swaps or kept)):
        picked = plan.model_copy(update={"transforms": []})
        name = plan.dimensions[-1] if plan.dimensions else TIME
        subset = SubsetFilter(dimension=name, plan=picked)
        dimensions = list(
            dict.fromkeys((plan.dimensions if plan.limit > 1 else []) + new.dimensions)
        )
        return _UNRANKED | {
            "dimensions": dimensions,
            "grain": new.grain,
            "filters": [*plan.filters, subset],
        }
    if plan.summary:
        inner = [name for name in plan.dimensions if name not in plan.summary.by]
        by = new.dimensions + [TIME] * bool(new.grain)
        grain = new.grain or (plan.grain if TIME not in plan.summary.by else None)
        summary = plan.summary.model_copy(update={"by": by})
        return {"dimensions": new.dimensions + inner, "grain": grain, "summary": summary}
    if splits:
        return {
            "dimensions": list(dict.fromkeys(plan.dimensions + new.dimensions)),
            "grain": new.grain or plan.grain,
        }
    if swaps and not (plan.grain and plan.dimensions):
        timed = [t for t in plan.transforms if new.grain or t not in ("growth", "running_total")]
        return {"dimensions": new.dimensions, "grain": new.grain, "transforms": timed}
    dimensions = kept + new.dimensions if new.dimensions else plan.dimensions
    return {"dimensions": dimensions, "grain": new.grain or plan.grain}


def _with_metrics(plan: Plan, draft: Draft, adds: bool) -> Plan:
    named = draft.metrics or ([draft.fallback] if draft.implied else [])
    is_sort = any(span.role == "sort" for span in draft.spans.all)
    if not named or named == plan.metrics:
        return (
            plan.model_copy(update={"metrics": list(dict.fromkeys(plan.metrics + draft.tested))})
            if not plan.summary
            else plan
        )
    is_beside = (
        draft.spans.says("with", "their")
        and plan.limit
        and not draft.spans.says("by", "that", "same")
    )
    is_beside = is_beside and not any(span.role == "edit" for span in draft.spans.all)
    if adds or is_sort or is_beside:
        return plan.model_copy(update={"metrics": list(dict.fromkeys(plan.metrics + named))})
    order = plan.order
    if order and not draft.order and order.by not in (*plan.dimensions, TIME, *GRAINS):
        order = order.model_copy(update={"by": named[0]})
    return plan.model_copy(update={"metrics": named, "order": order})
