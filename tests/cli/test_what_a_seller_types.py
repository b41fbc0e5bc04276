import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from insight_agents import wiring
from insight_local.cli.main import COMMANDS, main
from tests.workflow import orders
from tests.workflow.orders import TODAY, Line, sales

WHEN = ("--today", str(TODAY))


@pytest.fixture
def insight(deps):
    def run(*args, typed=None):
        with wiring.using(deps):
            return CliRunner().invoke(main, list(map(str, args)), typed, catch_exceptions=False)

    return run


@pytest.fixture
def file(tmp_path):
    return orders.write(tmp_path / "orders.csv")


def test_load_then_ask_uses_that_shop_and_not_the_demo(insight, file):
    insight("load", file, "--currency", "EUR")

    shown = insight("ask", "Sales by country last month", *WHEN).stdout

    assert f"€{sales('2025-03', country='Spain'):,}" in shown
    assert "2025-03-01 to 2025-03-31" in shown
    assert "Demo" not in shown


def test_asking_a_file_directly_keeps_nothing(insight, file, deps):
    result = insight("ask", "Total sales", "--data", file, "--json")

    assert json.loads(result.stdout)["tables"][0]["rows"] == [[sales()]]
    assert deps.shops.names() == []


def test_explain_shows_the_plan_and_the_sql(insight, file):
    shown = insight("ask", "Total sales", "--data", file, "--explain").stdout

    assert '"metrics":["sales"]' in shown
    assert "SELECT" in shown


def test_chat_prints_an_answer_a_line_and_new_forgets(insight, file):
    insight("load", file)
    typed = f"Sales in Spain last month\nand in January?\n/new\n\nSales in January\n{'x' * 3000}\n"

    lines = insight("chat", "--json", *WHEN, typed=typed).stdout.splitlines()

    _, spain, everywhere, too_long = map(json.loads, lines)
    assert spain["tables"][0]["rows"][0][-1] == sales("2025-01", country="Spain")
    assert everywhere["tables"][0]["rows"] == [[sales("2025-01")]]
    assert too_long["status"] == "error"
    assert "2,000 characters" in too_long["text"]


def test_a_title_is_never_markup_or_an_escape_code(insight, tmp_path):
    lines = [Line("1", TODAY, "[bold]Mug[/bold]\x1b[2J", "Spain", 1, 6), *orders.LINES[:9]]

    shown = insight("ask", "Sales by product", "--data", orders.write(tmp_path / "o.csv", lines))

    assert "[bold]Mug[/bold]" in shown.stdout
    assert "\x1b" not in shown.stdout


@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["ask", "sales", "--shop", "nowhere"], "There is no shop 'nowhere'"),
        (["ask"], "Give a question"),
        (["ask", "sales", "--currency", "EUR"], "need --data"),
        (["ask", "sales", "--today", "tomorrow"], "--today"),
    ],
)
def test_an_expected_failure_is_a_short_message(insight, args, says):
    result = insight(*args)

    assert result.exit_code != 0
    assert says in result.stderr


def test_with_several_shops_none_is_guessed(insight, file):
    for shop in ("north", "south"):
        insight("load", file, "--shop", shop)

    assert "north, south. Choose one with --shop" in insight("ask", "Total sales").stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(insight, command):
    assert f"{command} [OPTIONS]" in insight(command, "--help").stdout


def imported_by(*args):
    call = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        f"from {main.callback.__module__} import main; main()",
    ]
    done = subprocess.run([*call, *args], capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_help_and_everyday_answers_import_only_what_they_need(insight, file):
    insight("load", file)

    assert not imported_by("--help") & {"pydantic", "numpy", "duckdb", "rich"}
    asked = imported_by("ask", "Top 3 products last month", *WHEN)
    assert "duckdb" in asked
    assert not asked & {"pandas", "boto3", "aws_lambda_powertools", "fastapi", "huggingface_hub"}
