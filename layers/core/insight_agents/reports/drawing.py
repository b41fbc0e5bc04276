"""Lays out an answer's Plotly figures as static shapes, so that a report needs no plotly.js.

Positions are percentages of the plot, and labels are the page's own text, so a chart fits a phone
as well as paper. Kinds that are not drawn here, such as heat maps, are left to their tables.
"""

import html
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from typing import Any

from insight_agents.domain.answer import Figure
from insight_agents.generator import format as fmt

COLOURS = (
    *("#2563c9", "#e08a1e", "#1f9d78", "#b5489b", "#6b7785"),
    *("#7a5cd6", "#3aa7c9", "#8c6d31", "#d1495b", "#76a21e"),
)
_UP, _DOWN = "#1f9d78", "#d1495b"
_MOST_LABELS = 5
_MOST_BARS = 12

Trace = dict[str, Any]
Axis = dict[str, Any]
Point = tuple[float, float]


@dataclass
class Bar:
    label: str
    value: str
    start: float
    size: float
    colour: str


@dataclass
class Shape:
    kind: str
    """`line`, `dashed`, `dots`, `area` or `column`."""
    colour: str
    path: str


@dataclass
class Drawing:
    """Either `bars`, one to a row, or `shapes` on a plot with ticks."""

    title: str
    legend: list[tuple[str, str]] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    x_ticks: list[tuple[float, str]] = field(default_factory=list)
    y_ticks: list[tuple[float, str]] = field(default_factory=list)


def drawings(figure: Figure) -> list[Drawing]:
    """One drawing for each value axis of a figure."""
    layout = figure.get("layout", {})
    title = html.unescape(layout.get("title", {}).get("text", ""))
    made = []
    for name, key in (("y", "yaxis"), ("y2", "yaxis2")):
        traces = [
            trace
            for trace in figure["data"]
            if trace.get("yaxis", "y") == name
            and trace.get("type") in ("bar", "scatter", "waterfall")
            and any(y is not None for y in trace["y"])
        ]
        if not traces:
            continue
        axis, timed = layout.get(key, {}), layout.get("xaxis", {}).get("type") == "date"
        if traces[0].get("orientation") == "h":
            traces = [trace | {"x": trace["y"], "y": trace["x"]} for trace in traces]
            axis = layout.get("xaxis", {})
        if timed or any(trace["type"] == "scatter" for trace in traces):
            stacked = layout.get("barmode") in ("relative", "stack")
            drawing = _plot(title, traces, axis, timed=timed, stacked=stacked)
        else:
            if len(traces) == 1 and len(traces[0]["x"]) > _MOST_BARS and "measure" not in traces[0]:
                title += f" (first {_MOST_BARS})"
                traces = [traces[0] | {side: traces[0][side][:_MOST_BARS] for side in "xy"}]
            drawing = Drawing(title, bars=_bars(traces, axis))
        if len(figure["data"]) > 1:
            drawing.legend = [
                (html.unescape(trace["name"]), _colour(index))
                for index, trace in enumerate(traces)
                if trace.get("name") and trace.get("showlegend", True)
            ]
        made.append(drawing)
    return made


def _bars(traces: list[Trace], axis: Axis) -> list[Bar]:
    rows: dict[str, list[tuple[float, float, str]]] = {}
    for index, trace in enumerate(traces):
        level, steps = 0.0, trace.get("measure")
        for n, (label, value) in enumerate(zip(trace["x"], trace["y"], strict=True)):
            if value is None:
                continue
            if steps and steps[n] == "relative":
                span = (level, level + value, _UP if value >= 0 else _DOWN)
            else:
                span = (0, level if steps and steps[n] == "total" else value, _colour(index))
            level = span[1]
            rows.setdefault(html.unescape(str(label)), []).append(span)
    ends = [end for spans in rows.values() for span in spans for end in span[:2]]
    at = _scale(min(ends, default=0), max(ends, default=0))
    return [
        Bar("" if n else label, _show(b - a, axis), at(min(a, b)), abs(at(b) - at(a)), colour)
        for label, spans in rows.items()
        for n, (a, b, colour) in enumerate(spans)
    ]


def _plot(title: str, traces: list[Trace], axis: Axis, *, timed: bool, stacked: bool) -> Drawing:
    labels = list(dict.fromkeys(str(x) for trace in traces for x in trace["x"]))
    if timed:
        labels.sort()
    places = {x: _day(x).toordinal() if timed else n for n, x in enumerate(labels)}
    first, last = places[labels[0]], places[labels[-1]]
    slot = (last - first) / max(len(labels) - 1, 1) or 1
    across = _scale(first - slot / 2, last + slot / 2)

    levels: dict[tuple[str, bool], float] = {}
    spans = []
    for trace in traces:
        own: list[tuple[float, float, float] | None] = []
        for x, y in zip(map(str, trace["x"]), trace["y"], strict=True):
            base = 0.0
            if y is not None and stacked and trace["type"] == "bar":
                base = levels.get((x, y < 0), 0)
                levels[x, y < 0] = base + y
            own.append(None if y is None else (across(places[x]), base, base + y))
        spans.append(own)
    ticks = _ticks([0, *(span[2] for own in spans for span in own if span)])
    down = _scale(ticks[-1], ticks[0])

    drawing = Drawing(title, y_ticks=[(down(tick), _short(tick, axis)) for tick in ticks])
    columns = [index for index, trace in enumerate(traces) if trace["type"] == "bar"]
    lanes = 1 if stacked else max(len(columns), 1)
    width = 80 / len(labels) / lanes
    before: list[Point] = []
    for index, (trace, own) in enumerate(zip(traces, spans, strict=True)):
        points = [(span[0], down(span[2])) if span else None for span in own]
        if index in columns:
            offset = width * (columns.index(index) % lanes - lanes / 2)
            path = "".join(
                f"M{x + offset:.2f},{down(a):.2f}V{down(b):.2f}h{width:.2f}V{down(a):.2f}z"
                for x, a, b in filter(None, own)
            )
            drawing.shapes.append(Shape("column", _colour(index), path))
        else:
            drawing.shapes += _strokes(trace, points, before, _colour(index))
        before = list(filter(None, points))
    every = math.ceil(len(labels) / _MOST_LABELS)
    for x in labels[::-every]:
        drawing.x_ticks.append((across(places[x]), _label(x, last - first, timed=timed)))
    return drawing


def _strokes(
    trace: Trace, points: list[Point | None], before: list[Point], colour: str
) -> list[Shape]:
    known = list(filter(None, points))
    if trace.get("fill") in ("tonexty", "toself"):
        outline = known + before[::-1] if trace["fill"] == "tonexty" else known
        return [Shape("area", colour, _path(outline) + "z")]
    shapes, mode, style = [], trace.get("mode", "lines"), trace.get("line", {})
    if "lines" in mode and style.get("width") != 0:
        runs = [list(filter(None, run)) for present, run in groupby(points, bool) if present]
        kind = "dashed" if style.get("dash") else "line"
        shapes.append(Shape(kind, colour, "".join(map(_path, runs))))
    if "markers" in mode:
        shapes.append(Shape("dots", colour, "".join(_path([point]) + "h0" for point in known)))
    return shapes


def _path(points: Sequence[Point]) -> str:
    return "M" + "L".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _scale(start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(100 * (value - start) / (end - start or 1), 2) or 0


def _ticks(values: list[float]) -> list[float]:
    """Round numbers that enclose the values, in at most six steps."""
    low, high = min(values), max(values)
    rough = (high - low or 1) / 4
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= rough)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _show(value: float, axis: Axis) -> str:
    if "%" in axis.get("tickformat", ""):
        return fmt.percent(value)
    if "tickprefix" in axis:
        return _signed(value, axis, fmt.money(abs(value)))
    return fmt.number(value)


def _short(value: float, axis: Axis) -> str:
    if "%" in axis.get("tickformat", ""):
        return fmt.percent(value)
    size, suffix = next(
        (pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if abs(value) >= pair[0]), (1, "")
    )
    return _signed(value, axis, fmt.number(abs(value) / size) + suffix)


def _signed(value: float, axis: Axis, digits: str) -> str:
    return f"{'-' if value < 0 else ''}{html.unescape(axis.get('tickprefix', ''))}{digits}"


def _label(x: str, days: int, *, timed: bool) -> str:
    if not timed:
        return html.unescape(x)
    day = _day(x)
    return f"{day:%b %Y}" if days > 300 else f"{day.day} {day:%b}"


def _day(x: str) -> date:
    return date.fromisoformat(x[:10])


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]
