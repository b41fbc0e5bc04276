"""What a model is told about each resolution path. The text lives in `paths/`, to be edited."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from insight_agents.domain.plan import Analysis


@dataclass(frozen=True)
class Knowledge:
    description: str
    """One sentence on when this path is the right one."""
    notes: str
    """What an experienced seller knows about the subject."""
    prompt: str
    """How to word the answer."""
    examples: list[str]
    """Questions that belong to this path."""


@cache
def load(analysis: Analysis) -> Knowledge:
    """Reads a title, a description, and the sections Notes, Prompt and Examples."""
    text = files(__package__).joinpath("paths", f"{analysis}.md").read_text(encoding="utf-8")
    head, *rest = re.split(r"^## +(.+?)\s*$", text, flags=re.MULTILINE)
    sections = {
        name.lower(): body.strip() for name, body in zip(rest[::2], rest[1::2], strict=True)
    }
    return Knowledge(
        description=" ".join(head.partition("\n")[2].split()),
        notes=sections.get("notes", ""),
        prompt=sections.get("prompt", ""),
        examples=re.findall(r"^[-*] +(.+)$", sections.get("examples", ""), flags=re.MULTILINE),
    )
