import re
from datetime import date
from typing import get_args

import pandas as pd
import plotly.graph_objects as go
import pytest

from insight_agents.demo.simulation import write_exports
from insight_agents.domain.plan import Analysis, Plan
from insight_agents.executor.execute import execute
from insight_agents.insights import knowledge
from insight_agents.shops.warehouse import open_warehouse
from tests.insights.shops import Shop, flat

DEMO_DAY = date(2026, 3, 12)
every = pytest.mark.parametrize("analysis", get_args(Analysis))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    files = write_exports(tmp_path_factory.mktemp("exports"), DEMO_DAY)
    return Shop(tmp_path_factory.mktemp("demo"), **{file.stem: pd.read_csv(file) for file in files})


@pytest.fixture(scope="module")
def first_day(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("new"), orders=flat("2025-05-31").assign(customer_id="C1"))


@every
def test_it_gives_text_facts_a_table_a_chart_and_what_to_ask_next(demo, analysis):
    result = demo.ask(analysis, today=DEMO_DAY)
    assert result.status == "answered"
    assert result.facts and result.tables and result.charts and result.follow_ups and result.sql
    assert all(note in result.text for note in result.notes)
    assert not re.search(r"\b(nan|inf|None|n/a)\b", result.text)
    for chart in result.charts:
        go.Figure(chart)


@every
@pytest.mark.parametrize("only", [{"country": "France"}, {"product": "Marble Bookends"}])
def test_a_filter_is_kept_or_the_question_is_declined(demo, analysis, only):
    result = demo.ask(analysis, today=DEMO_DAY, only=only)
    (member,) = only.values()
    assert member in result.interpretation if result.status == "answered" else result.text
    assert not re.search(r"\b(nan|inf|None|n/a)\b", result.text)


@pytest.mark.parametrize(
    "analysis",
    ["why", "trend", "seasonality", "anomalies", "benchmark", "forecast", "cohorts", "lapsed"],
)
def test_one_day_of_data_is_too_thin(first_day, analysis):
    result = first_day.ask(analysis)
    assert (result.status, result.tables) == ("no_data", [])


@pytest.mark.parametrize("analysis", ["stock", "profit", "discounts", "ads", "refunds"])
def test_a_missing_source_is_named(first_day, analysis):
    assert "Load " in first_day.ask(analysis).text


def test_an_unknown_product_is_declined_with_the_nearest(demo):
    result = demo.ask("why", today=DEMO_DAY, only={"product": "Stoneware Mugg"})
    assert result.status == "no_data" and "Stoneware Mug" in result.text.split("nearest")[1]


@every
def test_it_has_notes_a_prompt_and_examples(analysis):
    path = knowledge.load(analysis)
    assert path.description and path.notes and path.prompt and len(path.examples) >= 3


@pytest.mark.parametrize("only", [{}, {"category": "Garden"}])
def test_customers_are_counted_as_the_metrics_count_them(demo, only):
    result = demo.ask("customers", today=DEMO_DAY, only=only)
    names = ["customers", "returning_customers", "new_customers"]
    plan = Plan(metrics=names, period=result.plan.period, filters=result.plan.filters)
    counted = execute(plan, open_warehouse(demo.store, demo.name), DEMO_DAY)
    assert result.tables[0].rows[0][1:] == counted.tables[0].rows[0]
