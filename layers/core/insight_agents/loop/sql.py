"""The SQL tool: one checked SELECT over this shop's views, in a locked-down DuckDB."""

import json
import os
import subprocess
import sys

from insight_agents.domain.answer import Table
from insight_agents.llm.calls import Mistake
from insight_agents.loop import limits
from insight_agents.loop.results import Found, records
from insight_agents.shops.warehouse import Warehouse, unglobbed

_TYPES = {"label": "VARCHAR", "time": "DATE"}
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")


def run_sql(source: str, warehouse: Warehouse, earlier: dict[str, Table], question: str) -> Found:
    """Raises Mistake with what went wrong."""
    job = {
        "query": source,
        "question": question,
        "files": [name for path in warehouse.files for name in (str(path), unglobbed(path))],
        "setup": list(warehouse.view_sql),
        "views": [source.view for source in warehouse.catalogue.sources],
        "tables": {
            name: {
                "types": {c.name: _TYPES.get(c.kind, "DOUBLE") for c in table.columns},
                "rows": records(table),
            }
            for name, table in earlier.items()
        },
        "rows": limits.ROWS,
        "memory_mb": limits.SQL_MEMORY_MB,
        "result_mb": limits.RESULT_MB,
    }
    # The process gets none of our environment, and so none of our credentials.
    env = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.sql_worker"],
            input=json.dumps(job).encode(),
            env=env | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            capture_output=True,
            timeout=limits.TOOL_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise Mistake(f"The query was stopped after {limits.TOOL_SECONDS:g} seconds.") from error
    if done.returncode:
        raise Mistake("The query crashed, most likely out of memory. Aggregate earlier.")
    outcome = json.loads(done.stdout)
    if "error" in outcome:
        raise Mistake(outcome["error"])
    if len(outcome["rows"]) > limits.ROWS:
        raise Mistake(f"The result has more than {limits.ROWS:,} rows. Aggregate it.")
    return Found(outcome["columns"], outcome["rows"])
