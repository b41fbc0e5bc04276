"""Values as SQL text, for statements such as CREATE VIEW that take no parameters."""

from collections.abc import Iterable

from insight_agents.executor.sql import quoted

__all__ = ["MONEY", "listed", "quoted", "text"]

MONEY = "DECIMAL(18, 6)"


def text(value: object) -> str:
    if value is None:
        return "NULL::VARCHAR"
    return "'" + str(value).replace("\0", "").replace("'", "''") + "'"


def listed(values: Iterable[object]) -> str:
    return ", ".join(map(text, values))
