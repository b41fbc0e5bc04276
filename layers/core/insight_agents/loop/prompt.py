"""What the model sees on each round: the rules, the shop, the question and its work so far."""

import re
from calendar import day_name, month_name
from collections.abc import Iterator
from functools import cache

from insight_agents.domain.answer import Cell, Result, TableColumn
from insight_agents.domain.catalogue import Catalogue, Source
from insight_agents.domain.plan import CALENDAR
from insight_agents.domain.question import Question
from insight_agents.generator.writer import STYLE
from insight_agents.llm.aliases import UNKNOWN, Aliases, named
from insight_agents.llm.calls import clipped, compact
from insight_agents.loop import limits, tools
from insight_agents.loop.state import LoopState, Move
from insight_agents.planner.llm import context
from insight_agents.ports.llm import Prompt

VIEWS_LENGTH = 6000


@cache
def _shared() -> str:
    return f"{context.text_of(__package__, 'task.md')}{STYLE}\n{context.language()}"


def prompt_for(
    state: LoopState, question: Question, catalogue: Catalogue, repair: str = ""
) -> Prompt:
    """With `repair`, the executor is asking, with an instruction of its own."""
    aliases, left = Aliases(state.aliases), limits.STEPS - state.turns
    closing = (
        "This is your last reply: finish or decline." if left <= 1 else f"{left} replies left."
    )
    lines = [
        context.dates(question),
        *context.conversation(question.history[-2:], aliases),
        f"Question: {compact(question.text)}",
        *(line for move in state.moves for line in _move(move, catalogue, aliases)),
        repair if repair and left > 1 else closing,
    ]
    views = clipped("\n".join(_view(s, catalogue) for s in catalogue.sources), VIEWS_LENGTH)
    system = (_shared(), f"{context.shop(catalogue)}\n## Views\n{views}")
    # The same tools on every call keep the cached prefix valid.
    return Prompt("repair" if repair else "think", system, "\n".join(lines), tools.ALL)


def _view(source: Source, catalogue: Catalogue) -> str:
    dimensions = filter(None, map(catalogue.dimension, source.dimensions))
    texts = [f"{d.name} (key {d.key})" if d.key else d.name for d in dimensions]
    dates = ["date", *(["end_date"] if source.grain != "day" else []), *source.dates]
    numbers = [*source.measures, *(["hour"] if source.has_hours else [])]
    covered = f"{source.covered[0][0]} to {source.covered[-1][1]}" if source.covered else "empty"
    return (
        f"{source.view}: platform {compact(source.platform)}, {source.rows} rows by "
        f"{source.grain}, {covered}{' with gaps' if source.covered[1:] else ''}, currency "
        f"{'/'.join(source.currencies) or 'unknown'}. DATE {', '.join(dates)}. "
        f"Text {', '.join([*texts, 'currency'])}. Numbers {', '.join(numbers)}."
    )


def _move(move: Move, catalogue: Catalogue, aliases: Aliases) -> Iterator[str]:
    if move.tool:
        yield f"\nYou called {move.tool} {clipped(compact(move.input), limits.SOURCE_LENGTH + 500)}"
    if move.result:
        yield from _result(move.name, move.result, catalogue, aliases)
    else:
        yield clipped(move.remark, 1500)


def _result(name: str, result: Result, catalogue: Catalogue, aliases: Aliases) -> Iterator[str]:
    source = " ".join([*result.sql, *result.code]) if result.ad_hoc else ""

    def brief(cell: Cell, column: TableColumn) -> Cell:
        if isinstance(cell, float):
            return round(cell, 4) if abs(cell) >= 10 else float(f"{cell:.6g}")
        if not isinstance(cell, str) or column.kind != "label":
            return cell
        is_known = not source or catalogue.dimension(column.name) or column.name in CALENDAR
        is_own = cell in (*day_name, *month_name) or re.search(
            f"['\"]{re.escape(cell)}['\"]", source
        )
        if is_own and not aliases.hides(cell):
            return cell
        return aliases.hide(column.name if is_known else UNKNOWN, cell)

    computed = "" if result.ad_hoc else result.interpretation
    found = result.text or " ".join(result.notes)
    for member, dimension in named(result).items():
        if member in computed or member in found:
            aliases.hide(dimension, member)
    if computed:
        yield f"Computed: {compact(aliases.mask(computed))}"
    if found:
        yield f"Found: {compact(clipped(aliases.mask(found), 1200))}"
    for table in result.tables[:1]:
        total = table.total_rows if table.artifact else len(table.rows)
        rows = table.rows[: limits.PREVIEW_ROWS]
        part = f", the first {len(rows)} shown" if total != len(rows) else ""
        yield f"{name}: {total} rows{part}, columns {compact([c.name for c in table.columns])}"
        for row in rows:
            cells = zip(row, table.columns, strict=True)
            yield clipped(compact([brief(cell, column) for cell, column in cells]), 400)
