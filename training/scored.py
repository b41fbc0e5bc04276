"""The questions that the project is scored on, which must stay out of training."""

import json
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
FILES = [
    *(_ROOT / "benchmarks/accuracy").rglob("*.jsonl"),
    *(_ROOT / "layers/core/insight_agents/evaluation").glob("*.jsonl"),
]


def is_scored(text: str) -> bool:
    """Templates can produce a short scored question by chance."""
    return _plain(text) in _questions()


@cache
def _questions() -> set[str]:
    cases = [json.loads(line) for file in FILES for line in file.read_bytes().splitlines()]
    return {_plain(text) for case in cases for text in case.get("turns") or [case["text"]]}


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
