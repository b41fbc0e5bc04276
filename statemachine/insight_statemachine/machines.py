"""The state machine definitions, and the handler behind each of their tasks."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def path(machine: str) -> Path:
    return Path(__file__).with_name(f"{machine}.asl.json")


def handlers(machine: str) -> dict[str, str]:
    """A task that invokes `${name}` is served by `insight_functions.name.handler`."""
    names = re.findall(r'"FunctionName": "\$\{(\w+)\}"', path(machine).read_text(encoding="utf-8"))
    return {name: f"insight_functions.{name}.handler" for name in names}


def definition(machine: str, substitutions: Mapping[str, str]) -> dict[str, Any]:
    """The definition with its `${placeholders}` filled, as CloudFormation fills them."""
    text = path(machine).read_text(encoding="utf-8")
    filled: dict[str, Any] = json.loads(
        re.sub(r"\$\{(\w+)\}", lambda placeholder: substitutions[placeholder[1]], text)
    )
    return filled
