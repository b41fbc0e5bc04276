"""What one question may use. Read as `limits.NAME`, at the moment of use."""

STEPS = 10
"""Replies from the model, wrong ones included."""
SECONDS = 90.0
TOKENS = 80_000
MALFORMED = 3
"""Replies in a row that could not be used."""

SQL_REPAIRS = 2
TOOL_SECONDS = 10.0
SQL_MEMORY_MB = 384
"""DuckDB's own limit. Its process may take twice as much, and a little for Python."""
PYTHON_MEMORY_MB = 256
ROWS = 50_000
"""A larger result is refused and never cut, because later steps would compute on a part."""
COLUMNS = 40
RESULT_MB = 16
SOURCE_LENGTH = 8000

INLINE_ROWS = 200
"""A larger table travels by reference, and only these rows stay in the state and the answer."""
PREVIEW_ROWS = 24
