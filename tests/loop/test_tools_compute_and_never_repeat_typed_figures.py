import json
import statistics

import duckdb
import plotly.graph_objects as go
import pytest

from insight_agents.domain.answer import Table, TableColumn
from insight_agents.llm.calls import Mistake
from insight_agents.loop import hosted, limits, sql_worker
from insight_agents.loop.chart import draw
from insight_agents.loop.python import run_python
from insight_agents.loop.tools import Chart

pytestmark = pytest.mark.analysis_loop

KINDS = {"product": "label", "sales": "money", "units": "count"}
ROWS = [["Lamp", 120.5, 2], ["Mat", 30.25, 7], ["Bowl", 75.0, 9], ["Rug", 410.0, 3]]
TABLE = Table(
    title="Sales",
    columns=[TableColumn(name=name, label=name, kind=kind) for name, kind in KINDS.items()],
    rows=ROWS,
)


def job(query, **more):
    """The worker's job, to run in this process; the loop's own tests cross the process boundary."""
    types = {"product": "VARCHAR", "sales": "DOUBLE", "units": "DOUBLE"}
    table = {"types": types, "rows": [dict(zip(KINDS, row, strict=True)) for row in ROWS]}
    fixed = {"question": "Sales over 123.45?", "rows": 100, "memory_mb": 100}
    empty = {"files": [], "setup": [], "views": []}
    return {"query": query, "tables": {"r1": table}, **fixed, **empty, **more}


def python(code):
    return run_python(code, None, {"r1": TABLE}, "Sales?").rows


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("SELECT count(*) FROM r1 WHERE sales > 74.99", 3),
        ("SELECT round(100.0 * max(units) / sum(units), 2) FROM r1", 42.86),
        ("SELECT sum(CASE WHEN units >= 3 THEN 1 ELSE 0 END) FROM r1", 3),
        ("SELECT min(sales) + 123.45 FROM r1", 153.7),
        ("SELECT floor(sales / 50) * 50 AS band FROM r1 ORDER BY 1 DESC", 400),
        ("WITH t AS (SELECT * FROM r1) SELECT quantile_cont(units, 0.5) FROM t", 5),
        ("SELECT CASE WHEN sales > 100 THEN 'Over 100' END FROM r1", "Over 100"),
    ],
)
def test_sql_may_steer_and_scale_with_literals(query, first):
    assert sql_worker.run(job(query))["rows"][0][0] == pytest.approx(first)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 4321.5 FROM r1",
        "SELECT 2000 + 3000 FROM r1",
        "SELECT sum(sales) + 4321.5 FROM r1",
        "SELECT sum(sales) * 0 + 20 FROM r1",
        "SELECT greatest(max(sales), 5000) FROM r1",
        "SELECT CASE WHEN sales > 0 THEN 5000 END FROM r1",
        "SELECT n FROM r1, (VALUES (5000)) AS t(n)",
        "SELECT 'Sales were $4,321' FROM r1",
    ],
)
def test_a_figure_typed_into_sql_is_refused(query):
    assert "typed in" in sql_worker.run(job(query))["error"]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT 1", "must read the data"),
        ("DELETE FROM r1", "Only one SELECT"),
        ("SET memory_limit = '9GB'", "Only one SELECT"),
        ("LOAD json", "Only one SELECT"),
        ("DESCRIBE r1", "Only SELECT"),
        ("SELECT * FROM information_schema.tables", "no table"),
        ("SELECT * FROM r1, duckdb_settings()", "not allowed"),
        ("SELECT current_setting('allowed_paths') FROM r1", "not allowed"),
        ("SELECT * FROM r1 WHERE EXISTS (SELECT * FROM sqlite_master)", "no table"),
    ],
)
def test_only_a_select_over_the_shops_tables_runs(query, reason):
    assert reason in sql_worker.run(job(query))["error"]


def test_duckdb_itself_refuses_files_and_settings_if_the_parser_were_fooled(tmp_path, monkeypatch):
    monkeypatch.setattr(sql_worker, "check", lambda *_: set())
    ours, theirs = (str(tmp_path / f"{name}.parquet") for name in ("ours", "theirs"))
    for path in (ours, theirs):
        duckdb.connect().execute(f"COPY (SELECT 7 AS n) TO '{path}'")

    assert sql_worker.run(job(f"FROM '{ours}'", files=[ours]))["rows"] == [(7,)]
    for query in (f"FROM '{theirs}'", "SET enable_external_access = true"):
        assert "error" in sql_worker.run(job(query, files=[ours]))


def test_python_may_steer_and_scale_with_literals():
    code = """big = [r for r in r1 if r["sales"] > 74.99]
[{"rank": n, "square": round(r["units"] ** 2, 2)} for n, r in enumerate(big[:2], 1)]"""
    assert python(code) == [[1, 4], [2, 81]]


def test_a_computed_figure_may_happen_to_equal_a_typed_one():
    assert python('{"sales": max(min(r["sales"] for r in r1[2:]), 75)}') == [[75]]


@pytest.mark.parametrize(
    "code",
    [
        '{"sales": 4321.5 + len(r1)}',
        'r1\n{"sales": 5000}',
        'r1\n{"sales": 2000 + 3000}',
        'r1\n{"sales": float("4321.5")}',
        '[{"sales": r1[0]["sales"]}, {"sales": 5000}]',
        'r1\n{"note": "Sales were $4,321"}',
    ],
)
def test_a_figure_typed_into_python_is_refused(code):
    with pytest.raises(Mistake, match="typed in"):
        python(code)


@pytest.mark.parametrize("code", ["import os\nos.environ", "import subprocess", "import socket"])
def test_python_has_no_environment_processes_or_network(code):
    with pytest.raises(Mistake, match=r"not supported|No module"):
        python(code)


def test_too_many_rows_are_refused_and_never_cut(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    with pytest.raises(Mistake, match="more than 3 rows"):
        python("r1")


def test_host_functions_agree_with_the_standard_library():
    xs, ys = [1.0, 2.0, 4.0, 9.0, 30.0], [3.0, 1.0, 8.0, 9.0, 20.0]
    line = statistics.linear_regression(xs, ys)

    assert hosted.correlation([*xs, None], [*ys, 5]) == {
        "r": pytest.approx(statistics.correlation(xs, ys)),
        "n": 5,
    }
    assert hosted.correlation(xs, ys, "spearman")["r"] == pytest.approx(0.9)
    assert hosted.regression(xs, ys)["slope"] == pytest.approx(line.slope)
    assert hosted.distribution(xs)["std"] == pytest.approx(statistics.stdev(xs))
    assert [row["count"] for row in hosted.histogram(xs, 2)] == [4, 1]
    assert hosted.outliers([{"x": x} for x in xs], "x") == [{"x": 30.0}]


def test_pivots_and_forecasts_come_back_as_plain_rows():
    cells = [
        {"a": "x", "b": "p", "n": 1},
        {"a": "x", "b": "p", "n": 2},
        {"a": "y", "b": "q", "n": 5},
    ]
    ahead = hosted.forecast([10, 10, 10, 10, 10, 30, 30] * 12, 7)

    assert hosted.pivot(cells, "a", "b", "n") == [
        {"a": "x", "p": 3, "q": None},
        {"a": "y", "p": None, "q": 5},
    ]
    assert [day["value"] for day in ahead] == pytest.approx([10] * 5 + [30] * 2, rel=0.15)
    assert json.loads(json.dumps(ahead)) == ahead


def test_a_charts_points_are_its_tables_cells():
    (points,) = go.Figure(
        draw(Chart(result="r1", kind="scatter", x="units", y=["sales"]), TABLE)
    ).data
    assert list(zip(points.text, points.y, points.x, strict=True)) == [*map(tuple, ROWS)]


@pytest.mark.parametrize("y", [["profit"], ["product"], ["sales", "units"]])
def test_a_chart_that_its_table_cannot_bear_is_refused(y):
    with pytest.raises(Mistake):
        draw(Chart(result="r1", kind="bar", x="product", y=y), TABLE)
