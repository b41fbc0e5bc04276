"""The Python tool. A model's code runs in Monty, another interpreter in another process."""

import ast
import operator
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import permutations
from typing import Any

from pydantic_monty import CollectString, Monty, MontyError, ResourceLimits

from insight_agents.domain.answer import Table
from insight_agents.executor.sql import quoted
from insight_agents.llm.calls import Mistake, numbers_in
from insight_agents.loop import hosted, limits, literals
from insight_agents.loop.hosted import Row
from insight_agents.loop.results import Found, records
from insight_agents.loop.sql import run_sql
from insight_agents.shops.warehouse import Warehouse

_ARITHMETIC = (operator.add, operator.sub, operator.mul, operator.truediv)
_STEERING_CALLS = {"range", "enumerate", "date", "timedelta"}

Reader = Callable[[str, list[str]], list[Row]]


def run_python(
    source: str, warehouse: Warehouse, earlier: dict[str, Table], question: str
) -> Found:
    """Raises Mistake with what went wrong."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Mistake(f"SyntaxError: {error}") from error

    @cache
    def read(view: str, *columns: str) -> list[Row]:
        query = f"SELECT {', '.join(map(quoted, columns)) or '*'} FROM {quoted(view)}"
        found = run_sql(query, warehouse, {}, question)
        return [dict(zip(found.columns, row, strict=True)) for row in found.rows]

    inputs = {name: records(table) for name, table in earlier.items()}
    found = _found(_sandboxed(source, inputs, lambda view, columns: read(view, *columns)))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if not (names & inputs.keys() or read.cache_info().currsize):
        raise Mistake("Code must read the data: an earlier result such as r1, or rows().")

    constants = list(_constants(tree))
    numbers = {float(value) for value in constants if isinstance(value, int | float)}
    literals.require_round(numbers, question)
    cells = {cell for row in found.rows for cell in row if isinstance(cell, str | int | float)}
    for text in (value for value in constants if isinstance(value, str)):
        if any(isinstance(cell, str) and text in cell for cell in cells):
            literals.require_plain(text, question, source)
    # A figure that equals a typed one may be a coincidence. If so, it moves when the data does.
    reachable = _reachable(numbers | _numerals(constants))
    large = {number for number in reachable if abs(number) > literals.SMALL}
    if suspects := (large & cells) | literals.filling(found.rows, reachable):
        altered = {name: _altered(rows) for name, rows in inputs.items()}
        again: set[Any] = suspects
        with suppress(Mistake):
            rerun = _found(_sandboxed(source, altered, lambda v, c: _altered(read(v, *c))))
            again = {cell for row in rerun.rows for cell in row if isinstance(cell, int | float)}
        if fixed := suspects & again:
            raise literals.typed(f"{fixed.pop():.12g}")
    return found


def _sandboxed(code: str, inputs: dict[str, list[Row]], reader: Reader) -> Any:
    seconds = limits.TOOL_SECONDS
    deadline = time.monotonic() + seconds

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        # Monty's clock stops while one of our functions runs.
        def call(*args: Any, **kwargs: Any) -> Any:
            if time.monotonic() > deadline:
                raise TimeoutError(f"time limit exceeded: {seconds:g} seconds")
            return function(*args, **kwargs)

        return call

    def rows(view: str, columns: list[str] | None = None) -> list[Row]:
        return reader(str(view), [str(column) for column in columns or []])

    bounds = ResourceLimits(
        max_feed_duration_secs=seconds,
        max_memory=limits.PYTHON_MEMORY_MB * 2**20,
        max_total_sleep_secs=0,
    )
    functions = {name: timed(f) for name, f in {**hosted.FUNCTIONS, "rows": rows}.items()}
    try:
        with Monty(request_timeout=seconds + 2) as pool, pool.checkout(limits=bounds) as session:
            return session.feed_run(
                code, inputs=inputs, external_lookup=functions, print_callback=CollectString(2**20)
            )
    except MontyError as error:
        display = getattr(error, "display", None)
        raise Mistake((display() if display else str(error))[-1200:]) from error


def _found(value: Any) -> Found:
    rows = [value] if isinstance(value, dict) else value
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Mistake("End with an expression that is a dict or a list of dicts; do not print.")
    if len(rows) > limits.ROWS:
        raise Mistake(f"The result has more than {limits.ROWS:,} rows. Aggregate it.")
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if len(keys) > limits.COLUMNS:
        raise Mistake(f"The result has more than {limits.COLUMNS} columns. Use rows.")
    cells = [[row.get(key) for key in keys] for row in rows]
    return Found(
        [str(key) for key in keys],
        [[str(cell) if isinstance(cell, date) else cell for cell in row] for row in cells],
    )


def _constants(node: ast.AST) -> Iterator[object]:
    """The literals that can flow into a result, and not those that only steer."""
    match node:
        case ast.Constant():
            yield node.value
        case ast.Compare() | ast.Slice():
            return
        case ast.Subscript():
            yield from _constants(node.value)
        case ast.Dict():
            for value in node.values:
                yield from _constants(value)
        case ast.Call(func=ast.Name(id="round" | "forecast" | "histogram"), args=[value, *_]):
            yield from _constants(value)
        case ast.Call(func=ast.Name(id=name)) if name in _STEERING_CALLS:
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _constants(child)


def _numerals(constants: list[object]) -> set[float]:
    texts = (value for value in constants if isinstance(value, str))
    return {n for text in texts if text.replace(".", "").isdigit() for n in numbers_in(text)}


def _reachable(numbers: set[float]) -> set[float]:
    """What typed numbers come to by themselves. 0, 1 and 100 are too common in real results."""
    numbers = numbers - {0, 1}
    made = {f(a, b) for a, b in permutations(numbers, 2) for f in _ARITHMETIC}
    values = {*numbers, *made, sum(numbers)}
    signed = {v for value in values for v in (value, -value) if not literals.is_year(value)}
    return signed - {0, 1, -1, 100}


def _altered(rows: list[Row]) -> list[Row]:
    """Other data of the same shape: every number moved, and every other row repeated."""

    def moved(value: Any, position: int) -> Any:
        return value * (2 + position % 3) + 1 if isinstance(value, int | float) else value

    more = [*rows, *rows[::2]]
    return [{key: moved(value, i) for key, value in row.items()} for i, row in enumerate(more)]
