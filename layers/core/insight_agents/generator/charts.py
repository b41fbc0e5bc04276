"""Plotly figures as plain JSON, built from the tables that an answer shows.

Columns are named as in the table. `split` is a label column with one trace for each member.
"""

import html
from collections.abc import Collection, Sequence
from typing import Any

from insight_agents.domain.answer import Cell, Figure, Table, TableColumn
from insight_agents.generator.format import symbol

MAX_BARS = 25
MAX_TRACES = 10
MAX_POINTS = 1500
"""What a reader can take in. A chart that shows less than its table says so in its title."""

_LABEL_LENGTH = 42
Trace = dict[str, Any]


def escape(text: Cell) -> str:
    """Plotly reads tags and %{templates} in its labels, so a seller's text is made inert."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def axis(column: TableColumn) -> dict[str, Any]:
    """An axis that shows this column's cells in their unit."""
    shown: dict[str, Any] = {"title": {"text": escape(column.label)}, "automargin": True}
    match column.kind:
        case "label":
            return {"type": "category", "automargin": True}
        case "time":
            return {"type": "date", "automargin": True}
        case "rate" | "points":
            shown |= {"tickformat": ",.2~%", "hoverformat": ",.2%"}
        case "money":
            shown |= {"tickprefix": escape(symbol(column.unit)), "hoverformat": ",.2f"}
        case _:
            shown |= {"hoverformat": ",.2~f"}
    return shown | {"rangemode": "tozero"}


def figure(traces: list[Trace], title: str, **layout: Any) -> Figure:
    """The frame that every chart shares. Text inside `traces` must be escaped already."""
    frame = {
        "title": {"text": escape(title)},
        "showlegend": len(traces) > 1,
        "legend": {"orientation": "h", "y": -0.2},
    }
    return {"data": traces, "layout": frame | layout}


def line(
    table: Table, x: str, ys: Sequence[str], *, split: str | None = None, title: str | None = None
) -> Figure:
    """A series over time. A gap stays a gap, and a second unit gets an axis of its own."""
    traces, cut = _traces(table, x, ys, split, MAX_POINTS, latest=True)
    layout = {"xaxis": axis(_column(table, x))} | _value_axes(table, ys, traces)
    for trace in traces:
        trace |= {"type": "scatter", "mode": "lines+markers" if len(trace["x"]) <= 36 else "lines"}
    return figure(traces, (title or table.title) + cut, hovermode="x unified", **layout)


def bar(
    table: Table,
    x: str,
    ys: Sequence[str],
    *,
    split: str | None = None,
    title: str | None = None,
    horizontal: bool | None = None,
    stacked: bool = False,
) -> Figure:
    """Bars in the table's order, for columns of one unit. Long names lie on their side."""
    labels = _column(table, x)
    timed = labels.kind == "time"
    traces, cut = _traces(table, x, ys, split, MAX_POINTS if timed else MAX_BARS, latest=timed)
    names = list(dict.fromkeys(name for trace in traces for name in trace["x"]))
    if horizontal is None:
        horizontal = not timed and any(len(name) > 12 for name in names)
    label_axis, value_axis = axis(labels), axis(_column(table, ys[0]))
    if len(ys) > 1:
        del value_axis["title"]
    if not timed:
        label_axis |= {"tickvals": names, "ticktext": [_shortened(name) for name in names]}
    for trace in traces:
        trace["type"] = "bar"
        if horizontal:
            trace |= {"x": trace["y"], "y": trace["x"], "orientation": "h"}
    layout = {"xaxis": label_axis, "yaxis": value_axis}
    if horizontal:
        layout = {"xaxis": value_axis, "yaxis": label_axis | {"autorange": "reversed"}}
    mode = "relative" if stacked else "group"
    return figure(traces, (title or table.title) + cut, barmode=mode, **layout)


def mark_partial(chart: Figure, places: Collection[str], words: str) -> Figure:
    """Draws unfinished time buckets hollow or pale, so that they do not look like a collapse."""
    marked = [
        {"x": x, "y": 1, "yref": "paper", "text": escape(words), "showarrow": False}
        for x in dict.fromkeys(x for trace in chart["data"] for x in trace["x"] if x in places)
    ]
    for trace in chart["data"] if marked else []:
        partial = [x in places for x in trace["x"]]
        if trace["type"] == "bar":
            trace["marker"] = {"opacity": [0.4 if is_part else 1 for is_part in partial]}
        else:
            usual = 6 if "markers" in trace["mode"] else 0
            trace["mode"] = "lines+markers"
            trace["marker"] = {
                "symbol": ["circle-open" if is_part else "circle" for is_part in partial],
                "size": [11 if is_part else usual for is_part in partial],
            }
    if marked:
        chart["layout"]["annotations"] = marked[-1:]
    return chart


def heatmap(table: Table, x: str, y: str, z: str, *, title: str | None = None) -> Figure:
    """One figure for each pair of labels, such as weekday by hour."""
    across, down, value = (_index(table, name) for name in (x, y, z))
    cells = {(row[across], row[down]): row[value] for row in table.rows}
    xs = list(dict.fromkeys(key[0] for key in cells))
    ys = list(dict.fromkeys(key[1] for key in cells))
    most = 2 * MAX_BARS
    cut = f" (first {most})" if max(len(xs), len(ys)) > most else ""
    trace = {
        "type": "heatmap",
        "x": [escape(name) for name in xs[:most]],
        "y": [escape(name) for name in ys[:most]],
        "z": [[cells.get((i, j)) for i in xs[:most]] for j in ys[:most]],
        "colorscale": "Blues",
        "hoverongaps": False,
    }
    if table.columns[value].kind == "rate":
        trace |= {"zhoverformat": ".1%", "colorbar": {"tickformat": ".0%"}}
    return figure(
        [trace],
        (title or table.title) + cut,
        xaxis=axis(table.columns[across]),
        yaxis=axis(table.columns[down]) | {"autorange": "reversed"},
    )


def waterfall(table: Table, x: str, y: str, *, total: str = "", title: str | None = None) -> Figure:
    """Signed steps that add up, closed by a bar named `total` when one is given."""
    labels, values = _index(table, x), _index(table, y)
    closing = [total] if total else []
    trace = {
        "type": "waterfall",
        "x": [escape(name) for name in [row[labels] for row in table.rows] + closing],
        "y": [row[values] for row in table.rows] + [0] * len(closing),
        "measure": ["relative"] * len(table.rows) + ["total"] * len(closing),
    }
    layout = {"xaxis": axis(table.columns[labels]), "yaxis": axis(table.columns[values])}
    return figure([trace], title or table.title, **layout)


def _traces(
    table: Table, x: str, ys: Sequence[str], split: str | None, most: int, *, latest: bool
) -> tuple[list[Trace], str]:
    """The x and y of each trace, and the words for the title if anything was left off."""
    across = _index(table, x)
    places = list(dict.fromkeys(row[across] for row in table.rows))
    kept = set(places[-most:] if latest else places[:most])
    cuts = [f"{'latest' if latest else 'first'} {most}"] if len(places) > most else []
    groups: dict[Cell, list[list[Cell]]] = {}
    member = _index(table, split) if split else None
    for row in table.rows:
        if row[across] in kept:
            groups.setdefault(None if member is None else row[member], []).append(row)
    if len(groups) > MAX_TRACES:
        first = _index(table, ys[0])
        sizes = {k: sum(abs(float(row[first] or 0)) for row in rows) for k, rows in groups.items()}
        cuts.append(f"largest {MAX_TRACES} of {len(groups)}")
        groups = {k: groups[k] for k in sorted(sizes, key=lambda k: -sizes[k])[:MAX_TRACES]}
    traces = []
    for y in ys:
        value = _index(table, y)
        label = table.columns[value].label
        for name, rows in groups.items():
            shown = label if split is None else name if len(ys) == 1 else f"{name}: {label}"
            xs = [escape(row[across]) for row in rows]
            traces.append({"name": escape(shown), "x": xs, "y": [row[value] for row in rows]})
    return traces, f" ({', '.join(cuts)})" if cuts else ""


def _value_axes(table: Table, ys: Sequence[str], traces: list[Trace]) -> dict[str, Any]:
    columns = [_column(table, y) for y in ys]
    axes = {"yaxis": axis(columns[0])}
    each = len(traces) // len(ys)
    for position, column in enumerate(columns):
        if (column.kind, column.unit) != (columns[0].kind, columns[0].unit):
            right = {"overlaying": "y", "side": "right", "showgrid": False}
            axes.setdefault("yaxis2", axis(column) | right)
            for trace in traces[position * each : (position + 1) * each]:
                trace["yaxis"] = "y2"
    return axes


def _shortened(escaped: str) -> str:
    name = html.unescape(escaped)
    return escape(name[: _LABEL_LENGTH - 1] + "…") if len(name) > _LABEL_LENGTH else escaped


def _index(table: Table, name: str) -> int:
    return [column.name for column in table.columns].index(name)


def _column(table: Table, name: str) -> TableColumn:
    return table.columns[_index(table, name)]
