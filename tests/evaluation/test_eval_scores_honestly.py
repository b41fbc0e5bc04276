import json

import pytest
from click.testing import CliRunner

from insight_agents import wiring
from insight_local.cli.main import main
from tests.workflow import orders
from tests.workflow.orders import COUNTRIES, TODAY, sales


@pytest.fixture
def score(deps, tmp_path):
    orders.write(tmp_path / "orders.csv")

    def run(*cases):
        about = {"files": ["orders.csv"], "today": str(TODAY)}
        file = tmp_path / "cases.jsonl"
        file.write_text("\n".join(json.dumps({**about, **case}) for case in cases))
        with wiring.using(deps):
            return CliRunner().invoke(main, ["eval", str(file), "--json"], catch_exceptions=False)

    return run


def test_right_wrong_and_declined_are_told_apart(score):
    by_country = [[country, sales(country=country)] for country in COUNTRIES]
    result = score(
        {"turns": ["Sales by country"], "match": "all", "rows": by_country},
        {"turns": ["Sales last month"], "rows": [[sales("2025-03") + 0.01]]},
        {"turns": ["Sales in June 2019"], "rows": [[1]]},
        {"turns": ["Sales in June 2019"], "status": "declined"},
    )

    figures = json.loads(result.stdout)
    assert [figures[verdict] for verdict in ("right", "wrong", "declined")] == [0.5, 0.25, 0.25]
    assert figures["question_level_accuracy"] == figures["completeness"] == pytest.approx(1 / 3)
    assert figures["correctness"] == 0.5
    assert figures["p50_ms"] <= figures["p90_ms"]


def test_labels_measure_the_gate_and_the_router(score):
    result = score(
        {"text": "What is the capital of Peru?", "label": "out"},
        {"text": "Total sales", "label": "out"},
        {"text": "Sales by country", "label": "presenter"},
        {"text": "Sales by product", "label": "insight"},
    )

    figures = json.loads(result.stdout)
    assert figures["gate_precision"] == 1
    assert figures["gate_recall"] == figures["routing_accuracy"] == 0.5
    assert "right" not in figures


def test_a_broken_case_is_named_by_its_line(score):
    assert "cases.jsonl, line 2: match" in score({"text": "a"}, {"text": "b", "match": "?"}).stderr
