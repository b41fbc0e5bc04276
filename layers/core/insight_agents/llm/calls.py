"""Reads the tool call in a reply, and says what was wrong in words that a model can act on."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from insight_agents.ports.llm import Json, Prompt, Reply, ToolCall

_NUMBER = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")


class Mistake(Exception):
    """Something a model got wrong. The message is shown back to it, never to the seller."""


class Arguments(BaseModel):
    """A tool's arguments. Any that it does not know are ignored."""

    model_config = ConfigDict(defer_build=True)


A = TypeVar("A", bound=Arguments)


def call_in(reply: Reply, prompt: Prompt) -> ToolCall:
    """The first call. No model is forced to use a tool, so one written as JSON text counts too."""
    if reply.cut_off:
        raise Mistake("Your reply was cut off. Be briefer.")
    names = [tool.name for tool in prompt.tools]
    call = reply.calls[0] if reply.calls else _written(reply.text, names)
    if call is None or call.name not in names:
        raise Mistake(f"Reply with one tool call, with valid JSON: {', '.join(names)}.")
    return call


def _written(text: str, names: list[str]) -> ToolCall | None:
    try:
        found, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return None
    arguments = found.get("arguments", found.get("input"))
    if isinstance(arguments, dict) and isinstance(found.get("name"), str):
        return ToolCall(found["name"], arguments)
    return ToolCall(names[0], found) if len(names) == 1 else None


def parsed(kind: type[A], arguments: Json) -> A:
    try:
        return kind.model_validate({k: v for k, v in arguments.items() if v is not None})
    except ValidationError as error:
        raise explained(error) from error


def explained(error: ValidationError) -> Mistake:
    faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
    return Mistake("; ".join(faults))


def compact(value: Any) -> str:
    """JSON, which also keeps a seller's text inside its quotes and on one line."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return re.sub(r"<(?=/?\w+>)", r"\\u003c", text)


def numbers_in(text: str) -> set[float]:
    """Those that are not part of an ISO date."""
    found = _NUMBER.findall(_DATE.sub(" ", text))
    return {float(digits.replace(",", "")) for digits in found}


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def schema(required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": required.split()}


TEXT: Json = {"type": "string"}
TEXTS: Json = {"type": "array", "items": TEXT}
