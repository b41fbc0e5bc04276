"""Runs one query in a process of its own: a job as JSON on stdin, the outcome on stdout.

DuckDB's memory limit and `interrupt()` do not reach inside a single function call, such as
building an enormous string. A process can always be capped and killed.
"""

import json
import sys
from contextlib import suppress
from typing import Any

from insight_agents.llm.calls import Mistake
from insight_agents.loop import literals
from insight_agents.loop.sql_tree import check

Job = dict[str, Any]


def run(job: Job) -> dict[str, Any]:
    import duckdb

    try:
        db = duckdb.connect(config={"threads": 2, "memory_limit": f"{job['memory_mb']}MB"})
        _prepare(db, job)
        serialize = "SELECT json_serialize_sql(?, skip_null := true, skip_empty := true)"
        tree = json.loads(db.execute(serialize, [job["query"]]).fetchall()[0][0])
        tables = set(job["views"]) | set(job["tables"])
        numbers = check(tree, tables, job["question"], job["query"])
        rows = db.execute(job["query"]).fetchmany(job["rows"] + 1)
        # Several different ones are the edges of bands.
        if len(fixed := literals.filling(rows, numbers)) == 1:
            raise literals.typed(f"{fixed.pop():.12g}")
    except (duckdb.OutOfMemoryException, MemoryError):
        return {"error": "The query ran out of memory. Aggregate earlier."}
    except (duckdb.Error, Mistake, RecursionError) as error:
        return {"error": str(error)}
    return {"columns": [column[0] for column in db.description], "rows": rows}


def _prepare(db: Any, job: Job) -> None:
    db.execute("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false")
    db.execute("SET temp_directory = ''; SET python_enable_replacements = false")
    db.execute("SET allowed_paths = ?", [job["files"]])
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    for statement in job["setup"]:
        db.execute(statement)
    for name, table in job["tables"].items():
        db.execute(
            f"CREATE TABLE {name} AS SELECT unnest(from_json(?, ?), recursive := true)",
            [json.dumps(table["rows"]), json.dumps([table["types"]])],
        )


def _plain(value: object) -> object:
    """What JSON has no word for: decimals, dates and intervals."""
    from datetime import date, timedelta
    from decimal import Decimal

    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if isinstance(value, Decimal):
        return float(value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, date) else str(value)


def main() -> None:
    job = json.loads(sys.stdin.buffer.read())
    with suppress(ImportError, ValueError, OSError):  # not every system can cap a process
        import resource

        most = (2 * job["memory_mb"] + 200) * 2**20
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    # DuckDB imports these, if it can, to bind any parameter: half a second for nothing.
    sys.modules.update(dict.fromkeys(("pandas", "numpy", "pyarrow")))  # type: ignore[arg-type]
    outcome = json.dumps(run(job), default=_plain)
    if len(outcome) > job["result_mb"] * 2**20:
        outcome = json.dumps({"error": "The result is too large. Aggregate it."})
    sys.stdout.write(outcome)


if __name__ == "__main__":
    main()
