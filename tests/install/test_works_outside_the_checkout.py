"""Installs into a new environment, with the pinned dependencies, and asks a question there."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.workflow import orders

ROOT = Path(__file__).parents[2]


def run(*args, cwd):
    done = subprocess.run(list(map(str, args)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_answers(source, tmp_path):
    uv, env = (sys.executable, "-m", "uv"), tmp_path / "env"
    run(*uv, "venv", "--python", sys.executable, env, cwd=tmp_path)
    pins = ("-c", ROOT / "requirements.txt")
    run(*uv, "pip", "install", "--python", env, *pins, source(tmp_path), cwd=tmp_path)
    insight = env / "bin" / "insight"
    run(insight, "load", orders.write(tmp_path / "orders.csv"), cwd=tmp_path)

    total, why = (
        json.loads(run(insight, "ask", text, "--today", orders.TODAY, "--json", cwd=tmp_path))
        for text in ("Sales last month", "Why did sales change last month?")
    )

    assert total["tables"][0]["rows"] == [[orders.sales("2025-03")]]
    assert (why["status"], why["route"]) == ("answered", "insight")
