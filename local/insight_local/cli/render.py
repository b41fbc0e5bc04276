"""An answer as a terminal shows it."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from insight_agents.domain.answer import Answer, Table, Trace
from insight_agents.generator import format

ROWS_ON_SCREEN = 60
PIPED_WIDTH = 160


def render(answer: Answer, *, explain: bool) -> None:
    console = Console(width=None if sys.stdout.isatty() else PIPED_WIDTH)
    console.print(_plain(answer.text), soft_wrap=not console.is_terminal)
    for table in answer.tables:
        if len(table.rows) > 1 or len(table.columns) > 1:  # a lone figure is in the text already
            _print_table(console, table)
    console.print()
    if answer.interpretation:
        console.print(_plain(f"Read as: {answer.interpretation}", "dim"))
    if answer.sources:
        console.print(_plain(f"From: {', '.join(answer.sources)}", "dim"))
    lead = "Try" if answer.status != "answered" else "Next"
    for number, question in enumerate(answer.follow_ups, 1):
        mark = f"{number}." if answer.status == "clarify" else f"{lead}:"
        console.print(_plain(f"{mark} {question}", "cyan"))
    if explain or answer.ad_hoc:
        console.print(_plain(_working(answer.trace), "dim"), soft_wrap=True)


def _plain(text: str, style: str = "") -> Text:
    """Sellers' text is never read as markup, nor as the terminal's escape codes."""
    return Text("".join(c if c.isprintable() or c == "\n" else " " for c in text), style=style)


def _print_table(console: Console, table: Table) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        is_figure = column.kind not in ("label", "time")
        grid.add_column(
            _plain(column.label), justify="right" if is_figure else "left", overflow="fold"
        )
    rows = table.rows[: ROWS_ON_SCREEN if console.is_terminal else None]
    for row in rows:
        cells = zip(row, table.columns, strict=True)
        grid.add_row(*(_plain(format.cell(value, column)) for value, column in cells))
    console.print(_plain(f"\n{table.title}", "bold"))
    console.print(grid)
    if len(rows) < (total := table.total_rows or len(table.rows)):
        console.print(_plain(f"First {len(rows):,} of {total:,} rows.", "dim"))


def _working(trace: Trace) -> str:
    parts = [f"Plan: {plan.model_dump_json(exclude_defaults=True)}" for plan in trace.plans]
    parts += [f"SQL:\n{sql}" for sql in trace.sql] + [f"Python:\n{code}" for code in trace.code]
    steps = ", ".join(f"{step.name} {step.ms:.1f} ms" for step in trace.steps)
    parts.append(f"Steps: {steps}. Planner: {trace.planner or 'none'}.")
    if trace.llm_calls:
        tokens = trace.input_tokens + trace.output_tokens
        parts.append(f"LLM: {trace.llm_calls} calls, {tokens:,} tokens, ${trace.cost_usd:.4f}.")
    return "\n" + "\n\n".join(parts)
