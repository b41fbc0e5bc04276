"""Shop names become parts of object keys and URLs, so only a safe few are allowed."""

import re

from insight_agents.errors import InvalidInput

DEMO = "demo"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}")


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def check_name(name: str) -> str:
    if not is_name(name):
        raise InvalidInput(
            f"{name[:80]!r} cannot be a shop's name. Use up to 63 letters, digits, dashes and "
            "underscores, starting with a letter or digit."
        )
    return name
