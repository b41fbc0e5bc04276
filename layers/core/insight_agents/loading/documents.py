"""The lists of records in a JSON document, as tables."""

import json
from collections.abc import Iterator
from typing import Any

from insight_agents.errors import InvalidInput
from insight_agents.loading import limits
from insight_agents.loading.files import File, NotATable, megabytes, printable


def records(file: File) -> Iterator[tuple[str, list[list[object]]]]:
    """Nested fields become dotted headers. Those of the document itself go on every row."""
    if file.path.stat().st_size > limits.MAX_JSON_BYTES:
        raise InvalidInput(f"{file.name} is larger than {megabytes(limits.MAX_JSON_BYTES)}.")
    try:
        document = json.loads(file.path.read_bytes())
        lists = document if isinstance(document, dict) else {"": document}
        common = dict(_flat(document)) if isinstance(document, dict) else {}
        tables = {
            key: [common | dict(_flat(item)) for item in items]
            for key, items in lists.items()
            if _is_records(items)
        }
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file.name} is not valid JSON: {error}.") from error
    if not tables:
        raise NotATable(f"{file.name}: it holds no list of records.")
    for key, rows in tables.items():
        headers = list(dict.fromkeys(header for row in rows for header in row))
        if len(headers) > limits.MAX_COLUMNS:
            raise NotATable(f"{file.name}: it has more than {limits.MAX_COLUMNS} columns.")
        name = f"{file.name} ({printable(key)})" if len(tables) > 1 else file.name
        yield name, [list(headers), *([row.get(header) for header in headers] for row in rows)]


def _is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif not isinstance(value, list):
            yield prefix + key, value
        elif not _is_records(value):
            yield prefix + key, " ".join(map(str, value))
