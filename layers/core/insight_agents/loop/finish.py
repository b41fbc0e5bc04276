"""Makes one result of the loop's work, however it ended."""

from insight_agents.domain.answer import Result, Table, TableColumn
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Plan
from insight_agents.generator import format as words
from insight_agents.generator.presenter import present
from insight_agents.guardrail.screen import is_harmless
from insight_agents.loop.state import LoopState

AD_HOC = (
    "This is an ad hoc analysis by a language model: check the steps shown before acting on it."
)
STOPS = {
    "steps": "it reached its limit on steps",
    "time": "it reached its time limit",
    "tokens": "it reached its limit on tokens",
    "malformed": "the language model's replies could not be used",
    "unavailable": "the language model became unavailable",
}
WORDED_ROWS = 3
PARTIAL_RESULTS = 3


def finish(state: LoopState, catalogue: Catalogue) -> tuple[Result, str | None]:
    """The result with template text, and the model's own prose if it finished."""
    results = state.results
    if state.ending == "declined" or not results:
        return _refusal(state), None
    finished = state.ending == "finished"
    names = state.shown if finished else list(reversed(results))[:PARTIAL_RESULTS]
    parts = {name: _worded(results[name], catalogue) for name in names}
    notes = list(dict.fromkeys(note for part in parts.values() for note in part.notes))
    sentences = [_without(part.text, notes) for part in parts.values()]
    if not finished:
        reason = STOPS[str(state.ending)]
        sentences.insert(0, f"I could not finish this analysis: {reason}. Here is what it found.")
    drawn = [state.charts[name] for name in names if name in state.charts]
    main = parts[names[0]]
    result = Result(
        plan=main.plan if len(parts) == 1 else None,
        text=" ".join([*sentences, *notes, AD_HOC]),
        interpretation="; ".join(part.interpretation for part in parts.values()),
        tables=[_scoped(t, part, len(parts)) for part in parts.values() for t in part.tables],
        # With several parts, a fact's metric alone would not say which part it is from.
        facts=[fact for part in parts.values() for fact in part.facts if fact.subject or fact.when]
        if len(parts) > 1
        else main.facts,
        causes=next((part.causes for part in parts.values() if part.causes is not None), None),
        notes=[*notes, AD_HOC],
        sources=list(dict.fromkeys(s for part in results.values() for s in part.sources)),
        charts=drawn or main.charts,
        sql=[sql for part in results.values() for sql in part.sql],
        code=[code for part in results.values() for code in part.code],
        ad_hoc=True,
    )
    return result, state.prose if finished else None


def _refusal(state: LoopState) -> Result:
    if state.ending == "unavailable":
        return Result(status="error", text=f"I could not work that out. {state.prose}")
    if state.ending == "declined":
        reason = f" {state.prose.strip()}" if is_harmless(state.prose) else ""
        return Result(status="unsupported", text=f"I can't answer that from your data.{reason}")
    reason = STOPS[str(state.ending)]
    return Result(status="unsupported", text=f"I could not work that out, because {reason}.")


def _worded(result: Result, catalogue: Catalogue) -> Result:
    if not result.ad_hoc:
        return result if result.text else present(result, catalogue)
    table = result.tables[0]
    total = table.total_rows or len(table.rows)
    count = f" ({WORDED_ROWS} of {words.counted(total, 'row')})" if total > WORDED_ROWS else ""
    rows = "; ".join(_row(table, index) for index in range(min(total, WORDED_ROWS)))
    text = f"{table.title.rstrip('.')}{count}: {rows}."
    return result.model_copy(update={"text": text, "interpretation": table.title})


def _row(table: Table, index: int) -> str:
    cells = list(zip(table.columns, table.rows[index], strict=True))
    labels = [words.cell(v, c) for c, v in cells if c.kind in ("label", "time")]
    figures = [
        f"{words.lower(c.label)} {words.cell(v, c)}"
        for c, v in cells
        if c.kind not in ("label", "time")
    ]
    return ", ".join(labels + figures)


def _without(text: str, notes: list[str]) -> str:
    for note in notes:
        text = text.replace(note, "")
    return text.strip()


def _scoped(table: Table, part: Result, parts: int) -> Table:
    """Beside other tables, one must say by itself whose figures it holds, and of when."""
    if parts == 1 or part.plan is None:
        return table
    scope = _single_members(part.plan, table)
    columns = [TableColumn(name=name, label=words.upper(name.replace("_", " "))) for name in scope]
    period = part.plan.period
    when = words.period(period.start, period.end) if period else ""
    return table.model_copy(
        update={
            "title": table.title if when in table.title else f"{table.title}, {when}",
            "columns": [*columns, *table.columns],
            "rows": [[*scope.values(), *row] for row in table.rows],
        }
    )


def _single_members(plan: Plan, table: Table) -> dict[str, str]:
    shown = {column.name for column in table.columns}
    return {
        rule.dimension: rule.members[0]
        for rule in plan.filters
        if rule.kind == "members" and not rule.exclude and len(rule.members) == 1
        if rule.dimension not in shown
    }
