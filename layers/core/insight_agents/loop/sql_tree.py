"""Checks a query in the form that DuckDB's own parser gives it (`json_serialize_sql`)."""

import re
from collections.abc import Iterator
from typing import Any

from insight_agents.llm.calls import Mistake
from insight_agents.loop import literals

Node = dict[str, Any]

_TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
_FORBIDDEN = re.compile(
    r"current_\w+|getenv|getvariable|nextval|currval|write_log|now|today|random|\w*uuid\w*"
    r"|pg_\w+|duckdb_\w+|json_\w*serialize\w*|get_block_size|get_current_\w+|version|sleep_ms"
)
_STEERING = {
    "where_clause",
    "having",
    "qualify",
    "condition",
    "filter",
    "filter_expr",
    "when_expr",
    "modifiers",
    "group_expressions",
    "orders",
    "order_bys",
    "partitions",
    "start_expr",
    "end_expr",
    "type_expr",
}
_INTERVAL = re.compile(r"^\d+ (?:day|week|month)s?$")
_TESTS = {"COMPARISON", "BETWEEN", "CONJUNCTION"}
_COUNTING = {"count", "count_star", "count_if"}


def check(tree: Node, tables: set[str], question: str, query: str) -> set[float]:
    """Raises Mistake unless this is one SELECT that computes its figures from these tables.

    Returns the typed numbers that could still come out unchanged, as through `coalesce`.
    """
    if tree["error"] and tree.get("error_type") == "parser":
        raise Mistake(tree["error_message"])
    if tree["error"] or len(tree["statements"]) != 1:
        raise Mistake("Only one SELECT is allowed. Use FILTER or CASE in place of PIVOT.")
    root = tree["statements"][0]["node"]
    if not set(_tables(root, tables, frozenset())):
        raise Mistake(f"A query must read the data, from: {', '.join(sorted(tables))}.")
    nodes = list(_walk(root, flowing=True))
    for node in nodes:
        _check_literals(node, question, query)
    numbers = {number for number in map(_number, nodes) if number and number > literals.SMALL}
    return {number for number in numbers - {100} if not literals.is_year(number)}


def _walk(node: Any, *, flowing: bool) -> Iterator[Node]:
    """Every node, or with `flowing` only those whose values can reach the result."""
    if isinstance(node, list):
        for item in node:
            yield from _walk(item, flowing=flowing)
    elif isinstance(node, dict):
        if flowing and (node.get("class") in _TESTS or node.get("subquery_type") == "EXISTS"):
            return
        yield node
        for key, child in node.items():
            if not (flowing and key in _STEERING):
                yield from _walk(child, flowing=flowing)


def _tables(node: Any, allowed: set[str], defined: frozenset[str]) -> Iterator[str]:
    """The real tables that are read. A WITH name hides a table only where it is in scope."""
    if isinstance(node, list):
        for item in node:
            yield from _tables(item, allowed, defined)
    if not isinstance(node, dict):
        return
    for entry in node.get("cte_map", {}).get("map", []):
        yield from _tables(entry["value"], allowed, defined)
        defined |= {entry["key"].lower()}
    kind = node.get("type")
    if kind == "RECURSIVE_CTE_NODE":
        defined |= {node["cte_name"].lower()}
    elif kind == "BASE_TABLE":
        name = ".".join(node["qualified_name"]["path"]).lower()
        if name not in defined | allowed:
            raise Mistake(f"There is no table {name!r}. Use: {', '.join(sorted(allowed))}.")
        yield from {name} - defined
    elif kind == "SHOW_REF" or (isinstance(kind, str) and kind.endswith("_QUERY_NODE")):
        raise Mistake("Only SELECT is allowed.")
    elif kind == "TABLE_FUNCTION" and node["function"]["function_name"] not in _TABLE_FUNCTIONS:
        raise Mistake(f"{node['function']['function_name']}() is not allowed. Read the views.")
    elif _FORBIDDEN.fullmatch(name := _called(node)):
        raise Mistake(f"{name} is not allowed. Write dates out.")
    for key, child in node.items():
        if key != "cte_map":
            yield from _tables(child, allowed, defined)


def _called(node: Node) -> str:
    """`current_date` and its kin parse as columns."""
    bare = node.get("column_names", [""])[0].lower()
    return str(node.get("function_name", "")).lower() or bare * (
        bare in ("current_date", "current_timestamp")
    )


def _number(node: Node) -> float | None:
    if node.get("class") != "CONSTANT":
        return None
    try:
        return float(node["literal"].get("text", ""))
    except ValueError:
        return None


def _check_literals(node: Node, question: str, query: str) -> None:
    if (value := _number(node)) is not None:
        literals.require_round([value], question)
    elif node.get("class") == "CONSTANT" and node["literal"]["kind"] == "STRING":
        literals.require_plain(_INTERVAL.sub("", node["literal"].get("text", "")), question, query)
    columns = [*node.get("select_list", []), *(v for row in node.get("values", []) for v in row)]
    for expression in columns:
        _require_data(expression, set())
    # A flag is the one constant that a branch may give: CASE WHEN .. THEN 1 ELSE 0.
    for key in ("then_expr", "else_expr"):
        if key in node:
            _require_data(node[key], {-1, 0, 1, 100})
    arguments = [argument["expression"] for argument in node.get("arguments", [])]
    if node.get("function_name") == "*" and 0 in map(_number, arguments):
        raise literals.typed("Anything times 0")


def _require_data(expression: Node, excused: set[float]) -> None:
    """An expression with numbers in it must also depend on a column or a count of rows."""
    nodes = list(_walk(expression, flowing=True))
    has_data = any(
        node.get("class") in ("COLUMN_REF", "STAR", "WINDOW", "CASE", "SUBQUERY")
        or node.get("function_name") in _COUNTING
        for node in nodes
    )
    is_date = any(str(node.get("function_name")).startswith(("to_", "make_")) for node in nodes)
    is_text = expression.get("literal", {}).get("kind") == "STRING"
    if has_data or is_date or is_text:
        return
    for value in map(_number, nodes):
        if value is not None and value not in excused:
            raise literals.typed(f"{value:.12g}")
