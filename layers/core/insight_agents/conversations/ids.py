"""Ids of conversations and answers."""

import re
import secrets
import time

from insight_agents.errors import InvalidInput


def new_id() -> str:
    """Later ids sort after earlier ones."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def checked(name: str) -> str:
    """Ids become parts of keys, so one from a caller may hold nothing else."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,80}", name):
        raise InvalidInput("An id has 1 to 80 letters, digits, dashes and underscores.")
    return name


def answer_prefix(shop: str, answer_id: str) -> str:
    return f"shops/{shop}/answers/{checked(answer_id)}/"
