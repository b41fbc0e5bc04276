"""Sentences for answers that are a table: rankings, breakdowns and series."""

from collections.abc import Iterator

from insight_agents.domain.plan import TIME, MemberFilter, Order
from insight_agents.executor import validate
from insight_agents.generator import format as fmt
from insight_agents.generator import scope
from insight_agents.generator.totals import amount, figures
from insight_agents.generator.view import Row, View

_NAMED = 3
"""How many rows are named when there are too many to name them all."""
_ALL_NAMED = 5
_BESIDE = 2
"""How many more metrics are given beside the one that rows are told by."""


def listing(view: View) -> Iterator[str]:
    plan = view.plan
    if not view.rows:
        yield _nothing(view)
    elif (plan.limit or plan.offset) and plan.per:
        yield _best_of_each(view)
    elif plan.limit or plan.offset:
        yield from _ranking(view)
    elif plan.having:
        yield from _matches(view)
    elif view.groups == [TIME]:
        yield from _series(view)
    else:
        yield from _breakdown(view)


def _order(view: View) -> Order:
    return view.plan.order or Order(by=view.plan.metrics[0])


def _lead(view: View) -> tuple[str, str]:
    """The metric that the sentence is about, and the column that its rows are told by."""
    plan, order = view.plan, view.plan.order
    if order and order.by not in validate.groupings(plan):
        moved = order.of in ("change", "growth")
        return order.by, f"{order.by}_{order.of}" if moved else order.by
    ref = plan.having[0].metric if plan.having else plan.metrics[0]
    return ref, ref


def _brief(view: View, row: Row, names: list[str] | None = None) -> str:
    """ "West ($5.00)", with its change or share if the question asked for one."""
    ref, column = _lead(view)
    others = [other for other in view.plan.metrics if other != ref][:_BESIDE]
    parts = [figures(view, row, [ref]) if others else view.cell(row, ref)]
    if change := view.number(row, f"{ref}_change"):
        by_amount = column == f"{ref}_change" or not view.number(row, f"{ref}_growth")
        aspect = f"{ref}_{'change' if by_amount else 'growth'}"
        size = view.show(abs(view.number(row, aspect) or 0), aspect)
        moved = f"{'up' if change > 0 else 'down'} {size}"
        parts = [*parts, moved] if column == ref else [f"{moved} to {parts[0]}"]
    if view.number(row, f"{ref}_share") is not None:
        parts.append(view.cell(row, f"{ref}_share"))
    parts += [figures(view, row, [other]) for other in others]
    return f"{view.name(row, names)} ({', '.join(parts)})"


def _named(view: View, rows: list[Row]) -> str:
    return fmt.join([_brief(view, row) for row in rows])


def _in_full(view: View, row: Row) -> str:
    """All of one row's figures."""
    ref, _ = _lead(view)
    words = figures(view, row, [ref])
    if f"{ref}_change" in view.columns:
        words += f", {view.row_moved(row, ref)}{view.then}"
    if view.number(row, f"{ref}_share") is not None:
        words += f" ({view.cell(row, f'{ref}_share')} of the total)"
    others = [other for other in view.plan.metrics if other != ref]
    return f"{words}, and {figures(view, row, others)}" if others else words


def _most(view: View, ref: str, descending: bool) -> str:
    ends = ("fewest", "most") if view.is_counted(ref) else ("lowest", "highest")
    return f"{ends[descending]} {view.noun(ref)}"


def _superlative(view: View) -> str:
    """ "highest sales", "biggest fall in profit"."""
    order, (ref, column) = _order(view), _lead(view)
    noun = view.noun(ref)
    if order.of == "share":
        return f"{'largest' if order.descending else 'smallest'} share of {noun}"
    if column == ref:
        return _most(view, ref, order.descending)
    rose = (view.number(view.rows[0], column) or 0) > 0
    sizes = ("biggest", "smallest") if order.of == "change" else ("fastest", "slowest")
    return f"{sizes[rose != order.descending]} {'rise' if rose else 'fall'} in {noun}"


def _ranking(view: View) -> Iterator[str]:
    plan, rows, kind = view.plan, view.rows, view.kind_of()
    order, (ref, _) = _order(view), _lead(view)
    count = f"{len(rows):,} " if len(rows) > 1 else ""
    nouns = count + fmt.plural(kind, len(rows))
    if order.by in validate.groupings(plan):
        subject = f"the {'last' if order.descending else 'first'} {nouns}"
    elif order == Order(by="sales") and not plan.offset and not plan.grain:
        matched = 0 if plan.having else view.fact("rows") or 0
        if matched > len(rows) > 1:
            nouns = f"{count}of {fmt.counted(matched, kind)}"
        subject = f"your top {nouns} by {view.noun(ref)}"
    else:
        place = f"{fmt.ordinal(plan.offset + 1)} " if plan.offset and not count else ""
        subject = f"the {nouns} with the {place}{_superlative(view)}"
    if plan.offset and (count or order.by in view.groups):
        subject += f", after the first {plan.offset},"
    if conditions := scope.conditions_words(plan, view.catalogue, view.currency):
        subject += f", of those {conditions},"
    subject += view.scope
    if len(rows) == 1:
        yield f"{subject} was {view.name(rows[0])}, with {_in_full(view, rows[0])}."
    elif len(rows) <= _ALL_NAMED:
        yield f"{subject} were {_named(view, rows)}."
    else:
        yield f"{subject} start with {_named(view, rows[:_NAMED])}."
    if plan.compare and len(rows) > 1:
        yield _against(view)
    yield from _part_of_total(view, plan.metrics[0])
    if plan.limit and len(rows) < plan.limit and not plan.offset:
        yield f"there {'was' if len(rows) == 1 else 'were'} only {fmt.counted(len(rows), kind)}."
    yield from view.partial()


def _against(view: View) -> str:
    return f"changes are against {view.then.split(' ', 2)[2]}."


def _part_of_total(view: View, ref: str) -> Iterator[str]:
    total, formula = view.fact(ref), view.formula(ref)
    if total is None or _lead(view)[1].endswith(("_change", "_growth")):
        return
    shown, part = view.show(total, ref), sum(view.number(row, ref) or 0 for row in view.rows)
    adds = formula.is_amount and formula.adds_up and "per_day" not in view.plan.transforms
    if not adds or view.plan.share_of or not 0 < part < total or view.result.tables[0].total_rows:
        if not (adds and round(part - total, 6) == 0):
            yield f"overall, you had {amount(view, total, ref)}."
        return
    whole = f"your {amount(view, total, ref)}"
    whole = whole if view.is_counted(ref) else f"total {view.noun(ref)} of {shown}"
    share = f"{fmt.percent(part / total)} of {whole}"
    if len(view.rows) > 1:
        yield f"together they make {view.show(part, ref)}, or {share}."
    elif f"{ref}_share" not in view.columns:
        yield f"that is {share}."


def _best_of_each(view: View) -> str:
    plan = view.plan
    per = [name for name in view.groups if name in plan.per]
    rest = [name for name in view.groups if name not in plan.per]
    if not per or not rest:
        return next(_breakdown(view))
    firsts: dict[str, Row] = {}
    for row in view.rows:
        firsts.setdefault(view.name(row, per), row)
    named = list(firsts.items())[: _ALL_NAMED if len(firsts) <= _ALL_NAMED else _NAMED]
    parts = [f"{_brief(view, row, rest)} for {name}" for name, row in named]
    place = f"{fmt.ordinal(plan.offset + 1)} " if plan.offset else ""
    subject = f"the {view.kind_of(rest)} with the {place}{_superlative(view)}{view.scope}"
    listed = "that" if plan.limit == 1 else f"{plan.limit or 'the rest'}"
    each = f"each of {fmt.counted(len(firsts), view.kind_of(per))}"
    more = f" The table has {listed} for {each}." if len(view.rows) > len(named) else ""
    return f"{subject} was {fmt.join(parts)}.{more}"


def _matches(view: View) -> Iterator[str]:
    rows, kind = view.rows, view.kind_of()
    count = view.result.tables[0].total_rows or len(rows)
    conditions = scope.conditions_words(view.plan, view.catalogue, view.currency)
    had = f"you had {fmt.counted(count, kind)} {conditions}{view.scope}"
    first = view.plan.having[0]
    if (
        not view.plan.order
        and first.op in ("<", "<=")
        and first.of in ("value", "change", "growth")
    ):
        column = first.metric + f"_{first.of}" * (first.of != "value")
        rows = sorted(rows, key=lambda row: view.number(row, column) or 0)
    if len(rows) <= _ALL_NAMED:
        yield f"{had}: {_named(view, rows)}."
    else:
        yield f"{had}, starting with {_named(view, rows[:_NAMED])}."
    if view.plan.compare:
        yield _against(view)
    for condition in view.plan.having:
        average = view.fact(f"{condition.metric}_average")
        if average is not None and condition.of == "value":
            yield f"the average is {view.show(average, condition.metric)}."
    yield from _part_of_total(view, view.plan.metrics[0])
    yield from view.partial()


def _series(view: View) -> Iterator[str]:
    plan, ref = view.plan, view.plan.metrics[0]
    rows = [row for row in view.rows if view.number(row, ref) is not None]
    if not rows:
        yield _nothing(view)
        return
    at, grain = view.columns[TIME][0], plan.grain or "day"
    latest = max(rows, key=lambda row: str(row[at]))
    on = "on" if grain == "day" else "in"
    if f"{ref}_change" in view.columns and not plan.compare:
        figure = f"{view.was(ref)} {view.cell(latest, ref)} {on} {view.name(latest)}"
        moved = view.row_moved(latest, ref)
        yield f"your {view.noun(ref)}{view.where} {figure}, {moved}{view.then}."
    elif plan.share_of and f"{ref}_share" in view.columns:
        share = f"{view.cell(latest, f'{ref}_share')} of the total {on} {view.name(latest)}"
        yield f"{view.noun(ref)}{view.where} made up {share}."
    elif f"{ref}_running" in view.columns:
        reached = f"{view.cell(latest, f'{ref}_running')} by {view.name(latest)}"
        yield f"your running total of {view.noun(ref)}{view.scope} reached {reached}."
    elif view.formula(ref).is_level:
        yield f"you had {figures(view, latest, [ref])}{view.where} {on} {view.name(latest)}."
    else:
        yield from _overall(view, view.scope)
    whole = [row for row in rows if row[at] not in view.result.partial]
    whole = whole if len(whole) > 1 else rows
    whole.sort(key=lambda row: view.number(row, ref) or 0)
    if 1 < len(rows) <= 4:
        yield f"{view.noun(ref)} by {grain}: {_named(view, rows)}."
    elif view.number(whole[0], ref) != view.number(whole[-1], ref):
        about = f" for {view.noun(ref)}" if len(plan.metrics) > 1 else ""
        which = f"lowest whole {grain}" if len(whole) < len(rows) else "lowest"
        best = max(rows, key=lambda row: view.number(row, ref) or 0)
        lows = sum(view.number(row, ref) == view.number(whole[0], ref) for row in whole)
        low = f"the {which} was {_brief(view, whole[0])}"
        if lows > 1:
            low = f"{fmt.counted(lows, grain)} shared the lowest, {view.cell(whole[0], ref)}"
        yield f"the highest {grain}{about} was {_brief(view, best)}, and {low}."
    yield from view.partial()


def _breakdown(view: View) -> Iterator[str]:
    ref, order = _lead(view)[0], view.plan.order
    rows = [row for row in view.rows if view.number(row, ref) is not None]
    if not rows:
        yield _nothing(view)
        return
    is_ranked = order is not None and order.by not in view.groups
    if not is_ranked:
        rows.sort(key=lambda row: -(view.number(row, ref) or 0))
    if len(view.rows) == 1:
        yield f"{view.name(rows[0])} had {_in_full(view, rows[0])}{view.scope}."
    elif view.result.tables[0].total_rows and not is_ranked:
        # The largest row may be among those that were cut off.
        yield from _overall(view, view.scope)
    elif TIME in view.groups and not is_ranked:
        yield from _overall(view, view.scope)
        yield f"the highest figure was for {_brief(view, rows[0])}."
    else:
        yield _leaders(view, rows, is_ranked)
        count = view.result.tables[0].total_rows
        if len(rows) > _ALL_NAMED and not count:
            kind = view.kind_of() if len(view.groups) == 1 else "row"
            yield f"last of the {fmt.counted(len(rows), kind)} was {_brief(view, rows[-1])}."
        yield from _overall(view, "", "overall, ")
    yield from _absent(view)
    yield from view.partial()


def _leaders(view: View, rows: list[Row], is_ranked: bool) -> str:
    ref, column = _lead(view)
    most = _superlative(view) if is_ranked else _most(view, ref, True)
    tied = [row for row in rows if view.number(row, column) == view.number(rows[0], column)]
    if len(tied) > 1:
        named = [_brief(view, row) for row in tied[: _NAMED + 1]]
        if len(tied) > len(named):
            named[-1] = fmt.counted(len(tied) - _NAMED, "other")
        return f"there was a tie for the {most}{view.scope}: {fmt.join(named)}."
    rest = rows[1:] if len(rows) <= _ALL_NAMED else rows[1:_NAMED]
    followed = f", followed by {_named(view, rest)}" if rest else ""
    return f"{_brief(view, rows[0])} had the {most}{view.scope}{followed}."


def _overall(view: View, where: str, lead: str = "") -> Iterator[str]:
    first, *others = [ref for ref in view.plan.metrics if view.fact(ref) is not None] or [""]
    if not first:
        return
    is_sum = view.formula(first).is_flow and "per_day" not in view.plan.transforms
    total, verb = view.fact(first), "came to" if is_sum else view.was(first)
    sentence = f"{lead}your {view.noun(first)}{where} {verb} {view.show(total, first)}"
    if view.formula(first).is_level or (is_sum and view.is_counted(first)):
        sentence = f"{lead}you had {amount(view, total, first)}{where}"
    if view.plan.compare:
        moves = {key: view.fact(f"{first}_{key}") for key in validate.MOVES}
        sentence += f", {view.moved(first, moves)}{view.then}"
    rest = [amount(view, view.fact(ref), ref) for ref in others]
    yield f"{sentence}{f', with {fmt.join(rest)}' if rest else ''}."


def _absent(view: View) -> Iterator[str]:
    """A member that was asked for by name and has no row."""
    for item in view.plan.filters:
        if isinstance(item, MemberFilter) and not item.exclude and item.dimension in view.groups:
            at = view.columns[item.dimension][0]
            listed = {str(row[at]).casefold() for row in view.rows}
            if idle := [name for name in item.members if name.casefold() not in listed]:
                yield f"there was nothing for {fmt.some(idle)}."


def _nothing(view: View) -> str:
    plan = view.plan
    kind = view.kind_of() if view.groups else "row"
    if plan.having:
        conditions = scope.conditions_words(plan, view.catalogue, view.currency)
        return f"you had no {fmt.plural(kind)} {conditions}{view.scope}."
    if plan.offset:
        return f"there were no more than {fmt.counted(plan.offset, kind)} to rank{view.scope}."
    noun = view.noun(_lead(view)[1])
    return f"no {kind} has a figure for {noun}{view.scope}."
