"""Picks the figure that fits a table's shape, if any does."""

from datetime import date
from itertools import product

from insight_agents.augmenter.calendar import shift
from insight_agents.domain.answer import Cell, Figure, Table, TableColumn
from insight_agents.domain.plan import CALENDAR, TIME, Grain
from insight_agents.executor import fields
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.generator.view import View

_MOST_ROWS = 20_000
_FEW_BUCKETS = 6


def chart(view: View, title: str) -> Figure | None:
    plan, groups = view.plan, view.groups
    measured = [name for name in view.columns if name not in (*groups, fields.CURRENCY)]
    if not view.rows or len(view.rows) > _MOST_ROWS or len(groups) > 2:
        return None
    if not groups:
        return _two_bars(view, measured[0], title)
    if len(view.rows) < 2:
        return None
    ys = _plotted(view, measured)
    picked = bool(plan.limit or plan.offset or plan.having) and not plan.summary
    if TIME in groups and plan.grain and not picked:
        return _over_time(view, title, ys, plan.grain)
    table = _table(view, title, groups)
    ys = _alike(view, ys)
    if len(groups) == 1:
        return charts.bar(table, groups[0], ys)
    first, second = (view.columns[name][0] for name in groups)
    if picked:
        for row in table.rows:
            row[first] = f"{row[first]}: {row[second]}"
        return charts.bar(table, groups[0], ys)
    if len({row[second] for row in table.rows}) > _FEW_BUCKETS:
        return charts.heatmap(table, groups[1], groups[0], ys[0])
    return charts.bar(table, groups[0], ys[:1], split=groups[1])


def _over_time(view: View, title: str, ys: list[str], grain: Grain) -> Figure:
    """A line, or bars where there are only a few buckets."""
    split = next((name for name in view.groups if name != TIME), None)
    labelled, ys = ([split], ys[:1]) if split else ([], ys[:3])
    partial = view.result.partial
    if len({row[0] for row in view.rows}) > _FEW_BUCKETS:
        table = _table(view, title, labelled)
        # Days that a weekday filter drops are not gaps.
        if not any(getattr(item, "dimension", "") in CALENDAR for item in view.plan.filters):
            table.rows = _with_gaps(table, grain, view.columns[split][0] if split else None)
        figure = charts.line(table, TIME, ys, split=split)
    else:
        table = _table(view, title, [TIME, *labelled])
        figure = charts.bar(table, TIME, _alike(view, ys), split=split, horizontal=False)
        partial = [fmt.upper(fmt.bucket(day, grain)) for day in partial]
    return charts.mark_partial(figure, partial, f"part {grain}")


def _alike(view: View, ys: list[str]) -> list[str]:
    """The columns that can share the first one's axis."""
    return [y for y in ys if view.columns[y][1].kind == view.columns[ys[0]][1].kind][:3]


def _plotted(view: View, measured: list[str]) -> list[str]:
    """What the question is about: the change that it ranks by, or the running total."""
    plan, order = view.plan, view.plan.order
    refs = [ref for ref in plan.metrics if ref in measured] or measured
    if order and order.by in measured:
        if f"{order.by}_{order.of}" in measured:
            return [f"{order.by}_{order.of}"]
        refs = list(dict.fromkeys([order.by, *refs]))
    ref = refs[0]
    if plan.compare and f"{ref}_previous" in measured:
        return [ref, f"{ref}_previous"]
    for aspect in ("running", "growth", "share"):
        if f"{ref}_{aspect}" in measured:
            return [f"{ref}_{aspect}"]
    units = list(dict.fromkeys(view.columns[ref][1].kind for ref in refs))[:2]
    return [ref for ref in refs if view.columns[ref][1].kind in units]


def _table(view: View, title: str, labelled: list[str]) -> Table:
    """A copy in the view's currency, with these groups as names that are all different."""
    columns = [
        TableColumn(name=c.name, label=c.label)
        if c.name in labelled
        else c.model_copy(update={"unit": view.currency})
        if c.kind == "money"
        else c
        for _, c in view.columns.values()
    ]
    table = Table(title=title, columns=columns, rows=[])
    table.rows = [list(row) for row in view.rows]
    for name in labelled:
        at, column = view.columns[name]
        for row in table.rows:
            timed = name == TIME and view.plan.grain
            row[at] = fmt.upper(view.name(row, [TIME])) if timed else fmt.cell(row[at], column)
    if len(view.groups) == 1 and labelled:
        seen: dict[Cell, int] = {}
        for row in table.rows:
            seen[row[at]] = count = seen.get(row[at], 0) + 1
            row[at] = f"{row[at]} ({count})" if count > 1 else row[at]
    return table


def _with_gaps(table: Table, grain: Grain, split: int | None) -> list[list[Cell]]:
    """Rows in time order, with empty ones where a gap in the data starts."""
    rows = list(table.rows)
    listed = {date.fromisoformat(str(row[0])) for row in rows}
    gaps = {shift(day, grain, 1) for day in listed} - listed - {shift(max(listed), grain, 1)}
    members = {None: rows[0]} if split is None else {row[split]: row for row in rows}
    for day, row in product(gaps, members.values()):
        blank = [cell if at == split else None for at, cell in enumerate(row)]
        rows.append([day.isoformat(), *blank[1:]])
    return sorted(rows, key=lambda row: str(row[0]))


def _two_bars(view: View, ref: str, title: str) -> Figure | None:
    plan, row = view.plan, view.rows[0]
    if not (plan.period and plan.compare and f"{ref}_previous" in view.columns):
        return None
    unit = view.currency if view.columns[ref][1].kind == "money" else view.columns[ref][1].unit
    value = view.columns[ref][1].model_copy(
        update={"label": fmt.upper(view.noun(ref)), "unit": unit}
    )
    sides = sorted(
        [(plan.compare, f"{ref}_previous"), (plan.period, ref)], key=lambda s: s[0].start
    )
    table = Table(
        title=title,
        columns=[TableColumn(name=TIME, label="Period"), value],
        rows=[[fmt.period(p.start, p.end), view.number(row, name)] for p, name in sides],
    )
    return charts.bar(table, TIME, [ref], horizontal=False)
