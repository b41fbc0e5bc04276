"""Sentences for answers that are one figure, or a few: totals, shares and summaries."""

from collections.abc import Iterator

from insight_agents.domain.plan import Summary
from insight_agents.executor import validate
from insight_agents.generator import format as fmt
from insight_agents.generator import scope
from insight_agents.generator.view import Row, View

_VERBS = {"units": "sold", "count:product": "sold", "count:sku": "sold"}
_LISTED = 4


def totals(view: View) -> Iterator[str]:
    row, plan = view.rows[0], view.plan
    first, *others = plan.metrics
    if plan.compare:
        for ref in plan.metrics:
            lead = f"your {view.noun(ref)}{view.where}" if ref == first else view.noun(ref)
            when, then = (view.when, view.then) if ref == first else ("", "")
            figure = f"{view.was(ref)} {view.cell(row, ref)}{when}"
            stated = f"{lead} {figure}"
            if ref == first and view.is_counted(ref):
                stated = _single(view, row, ref).removesuffix(".")
            yield f"{stated}, {view.row_moved(row, ref)}{then}."
    elif not plan.share_of:
        had = f"{view.scope.strip()}, you had {figures(view, row, plan.metrics)}."
        yield had if others else _single(view, row, first)
    for ref in plan.metrics if plan.share_of else []:
        yield _share(view, row, ref)


def figures(view: View, row: Row, refs: list[str]) -> str:
    """ "sales of $5.00 and 3 orders"."""
    return fmt.join([amount(view, view.number(row, ref), ref) for ref in refs])


def amount(view: View, value: float | None, ref: str) -> str:
    noun, shown = view.noun(ref), view.show(value, ref)
    if value is None:
        return f"no figure for {noun}"
    if ref == "days_of_cover":
        return f"{shown} of cover"
    if ref == "stock":
        return f"{fmt.counted(value, 'unit')} in stock"
    if view.is_counted(ref):
        different = (
            "different " if ref.startswith("count:") and value > 1 and " " not in noun else ""
        )
        return f"{shown} {different}{noun.removesuffix('s') if value == 1 else noun}"
    is_one = (
        view.was(ref) == "was" and (view.formula(ref).bottom or ":" in ref) and " per " not in noun
    )
    article = ("an " if noun[0] in "aeioA" else "a ") if is_one else ""
    return f"{article}{noun} of {shown}"


def summary(view: View, stage: Summary) -> Iterator[str]:
    plan = view.plan
    rows = [name for name in validate.groupings(plan) if name not in stage.by]
    noun = view.kind_of(rows)
    picked = scope.picked_words(plan, view.catalogue, noun, view.currency)
    counts = stage.fn in ("count", "count_share")
    ref = stage.fn if counts else plan.metrics[0]
    if stage.fn == "share" and f"{ref}_share" in view.columns:
        ref = f"{ref}_share"
    is_picked = bool(plan.limit or plan.offset or plan.having)
    among = f" among the {picked}" if is_picked else ""
    if view.groups:
        what = f"number of {picked}" if ref == "count" else f"{view.noun(ref)}{among}"
        yield from _grouped(view, stage, ref, what, picked)
        return
    row = view.rows[0]
    kept, everyone = view.fact("rows") or 0, view.fact("groups") or 0
    moved = f", {view.row_moved(row, ref)}{view.then}" if f"{ref}_change" in view.columns else ""
    if counts:
        yield _count(view, noun, picked, (kept, everyone), moved if ref == "count" else "")
        if moved and ref != "count":
            yield f"that share is {moved[2:]}."
    elif not kept:
        yield f"there were no {picked}{view.scope}."
    elif stage.fn in ("sum", "share"):
        who = fmt.counted(kept, noun) + picked.removeprefix(fmt.plural(noun))
        who = picked if plan.limit or plan.offset else who
        had = figures(view, row, plan.metrics)
        if ref.endswith("_share"):
            share = f"{view.cell(row, ref)} of your {view.noun(plan.metrics[0])}"
            yield f"the {who} made up {share}{view.scope}{moved}, with {had}."
        else:
            yield f"the {who}{view.scope} had {had} in all{moved}."
    else:
        rest = f", with {figures(view, row, plan.metrics[1:])}" if plan.metrics[1:] else ""
        figure = f"{view.was(ref)} {view.cell(row, ref)}{moved}{rest}"
        yield f"your {view.noun(ref)}{among}{view.scope} {figure}."
        yield f"that is across {fmt.counted(kept, noun)}{view.when if moved else ''}."
    yield from view.partial()


def _grouped(view: View, stage: Summary, ref: str, what: str, picked: str) -> Iterator[str]:
    known = [row for row in view.rows if view.number(row, ref) is not None]
    known.sort(key=lambda row: view.number(row, ref) or 0, reverse=stage.descending)
    named = [f"{view.name(row)} ({view.cell(row, ref)})" for row in known[:_LISTED]]
    if not named:
        yield f"there were no {picked}{view.scope}."
        return
    followed = f", followed by {fmt.join(named[1:])}" if named[1:] else ""
    was = "was" if ref == "count" else view.was(ref)
    end = "highest" if stage.descending else "lowest"
    yield f"the {what}{view.scope} {was} {end} for {named[0]}{followed}."
    yield from view.partial()


def _count(view: View, noun: str, picked: str, counts: tuple[float, float], moved: str) -> str:
    kept, everyone = counts
    condition = picked.removeprefix(fmt.plural(noun))
    if view.plan.limit or view.plan.offset:
        condition = f" among the {picked}"
    elif not condition and not view.plan.grain:
        condition = f" with {scope.metric_noun(view.plan.metrics[0], view.plan, view.catalogue)}"
    against = f" against{view.then.replace(' in ', ' ', 1).replace(' from ', ' ', 1)}"
    against = against if view.plan.compare and "count_change" not in view.columns else ""
    had = f"you had {fmt.counted(kept, noun)}{condition}{view.scope}{against}{moved}."
    if not everyone or (kept == everyone and "count_share" not in view.columns):
        return had
    return f"{had} That is {fmt.percent(kept / everyone)} of {fmt.counted(everyone, noun)}."


def _single(view: View, row: Row, ref: str) -> str:
    value, noun = view.number(row, ref), view.noun(ref)
    if value is None:
        return f"there is no figure for {noun}{view.scope}."
    counted = amount(view, value, ref)
    if view.is_counted(ref) or view.formula(ref).is_level:
        return f"you {_VERBS.get(ref, 'had')} {counted}{view.scope}."
    loss = ", a loss" if ref == "profit" and value < 0 else ""
    return f"your {noun}{view.scope} {view.was(ref)} {view.cell(row, ref)}{loss}."


def _share(view: View, row: Row, ref: str) -> str:
    whole, share = view.plan.share_of, view.number(row, f"{ref}_share")
    if whole is None or share is None:
        return _single(view, row, ref)
    noun, plan = view.noun(ref), view.plan
    own = [item for item in plan.filters if item not in whole.filters]
    part, within = (
        scope.filters_words(plan, view.catalogue, view.result.chosen, filters)
        for filters in (own, whole.filters)
    )
    if whole.period != plan.period:
        part += view.when
    of = f"all your {noun} {within} {scope.when(whole.period, None)}"
    amounts = f"{view.cell(row, ref)} out of {view.show(view.fact(f'{ref}_whole'), ref)}"
    loaded = view.when if not whole.period and not plan.period else ""
    sentence = f"{noun} {part} made up {fmt.percent(share)} of {of.strip()}{loaded}"
    return f"{' '.join(sentence.split())}: {amounts}."
