"""The only ways in which a value gets into a query."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import date

from insight_agents.executor import spans
from insight_agents.executor.spans import Days

_LISTED = 20
_TYPES: dict[type, str] = {str: "VARCHAR", date: "DATE"}


class Parameters(dict[str, object]):
    """Collects the values of one query. Calling it with a value gives that value's placeholder."""

    def __init__(self, prefix: str = "p") -> None:
        super().__init__()
        self.prefix = prefix

    def __call__(self, value: object) -> str:
        for name, known in self.items():
            if type(known) is type(value) and known == value:
                return f"${name}"
        name = f"{self.prefix}{len(self) + 1}"
        self[name] = value
        return f"${name}"

    def among(self, column: str, values: Sequence[object]) -> str:
        if len(values) <= _LISTED:
            return f"{column} IN ({', '.join(map(self, values))})" if values else "false"
        # One text is bound far faster than a long list.
        kind = _TYPES.get(type(values[0]), "DOUBLE")
        listed = self(json.dumps(list(values), default=str))
        return f"{column} IN (SELECT unnest({listed}::JSON::{kind}[]))"

    def used_by(self, sql: str) -> "Parameters":
        """DuckDB refuses a value that the statement has no place for."""
        used = Parameters(self.prefix)
        names = set(re.findall(r"\$(\w+)", sql)) if self else set()
        used.update((name, value) for name, value in self.items() if name in names)
        return used

    def explained(self, sql: str) -> str:
        """The query for a person to read, with its values below it."""
        values = (
            f"-- ${name} = {json.dumps(value, default=str, ensure_ascii=False)[:300]}"
            for name, value in self.items()
        )
        return "\n".join([sql, *values])


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(day: date) -> str:
    return f"DATE '{day.isoformat()}'"


def literals(days: Iterable[date | None]) -> str:
    """A list of dates as one token, since DuckDB's parser is slow over many."""
    return f"('[{', '.join(day.isoformat() if day else 'NULL' for day in days)}]'::DATE[])"


def on_days(days: Days, column: str = "date") -> str:
    if len(days) > _LISTED:
        hull = on_days(((days[0][0], days[-1][1]),), column)
        return f"({hull} AND {column} IN (SELECT unnest({literals(spans.each(days))})))"
    return any_of(f"{column} BETWEEN {literal(start)} AND {literal(end)}" for start, end in days)


def any_of(tests: Iterable[str]) -> str:
    unique = list(dict.fromkeys(tests))
    return unique[0] if len(unique) == 1 else f"({' OR '.join(unique) or 'false'})"


def clause(keyword: str, items: Iterable[str], separator: str = ", ") -> str:
    """A clause with a space before it, or nothing when it has no items."""
    body = separator.join(items)
    return f" {keyword} {body}" if body else ""


def where(tests: Iterable[str]) -> str:
    return clause("WHERE", tests, " AND ")
