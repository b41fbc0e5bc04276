"""A model chooses a chart's kind and columns. Its points come only from the result's table."""

from insight_agents.domain.answer import Figure, Table
from insight_agents.generator import charts
from insight_agents.llm.calls import Mistake, compact
from insight_agents.loop.tools import Chart


def draw(chart: Chart, table: Table) -> Figure:
    kinds = {column.name: column.kind for column in table.columns}
    if not {chart.x, *chart.y, chart.split or chart.x} <= kinds.keys():
        raise Mistake(f"{chart.result} has the columns {compact(list(kinds))}.")
    measured = [*chart.y, *([chart.x] if chart.kind == "scatter" else [])]
    if any(kinds[name] in ("label", "time") for name in measured):
        raise Mistake("y, and a scatter's x, must be numeric columns.")
    if table.artifact:
        raise Mistake(f"{chart.result} has too many rows to draw. Aggregate it first.")
    if chart.kind == "scatter":
        return _scatter(table, chart.x, chart.y[0])
    places = [list(kinds).index(name) for name in (chart.x, chart.split or chart.x)]
    if len({tuple(row[i] for i in places) for row in table.rows}) < len(table.rows):
        raise Mistake("Several rows share one x. Aggregate them, or give split.")
    if chart.kind == "line":
        return charts.line(table, chart.x, chart.y, split=chart.split or None)
    if len({kinds[name] for name in chart.y}) > 1:
        raise Mistake("The bars of one chart must share a unit.")
    return charts.bar(table, chart.x, chart.y, split=chart.split or None)


def _scatter(table: Table, x: str, y: str) -> Figure:
    names = [column.name for column in table.columns]
    across, up = names.index(x), names.index(y)
    labels = [i for i, column in enumerate(table.columns) if column.kind in ("label", "time")]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [row[across] for row in table.rows],
        "y": [row[up] for row in table.rows],
        "text": [", ".join(charts.escape(row[i]) for i in labels) for row in table.rows],
    }
    axes = {"xaxis": charts.axis(table.columns[across]), "yaxis": charts.axis(table.columns[up])}
    return charts.figure([trace], table.title, **axes)
