"""The executor's half of the loop: runs the tool that the model called."""

from insight_agents.domain.answer import Result
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Question
from insight_agents.executor.execute import execute
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import Mistake, parsed
from insight_agents.llm.meter import Meter
from insight_agents.loop import limits, tools
from insight_agents.loop.prompt import prompt_for
from insight_agents.loop.python import run_python
from insight_agents.loop.results import Results, table_of
from insight_agents.loop.sql import run_sql
from insight_agents.loop.state import LoopState, Move
from insight_agents.loop.turn import take_turn
from insight_agents.shops.warehouse import Warehouse
from insight_agents.wiring import Deps

REPAIR = "That query failed. Call sql again with it repaired."
FALL_BACK = "SQL keeps failing. Call python for the same result, reading rows()."


def act(
    state: LoopState, question: Question, warehouse: Warehouse, deps: Deps, meter: Meter
) -> LoopState:
    """Runs the pending call. A failed query is repaired here, and then tried as Python."""
    move, state.pending = state.pending, None
    results = Results(state, question.shop, meter.trace_id, deps.objects)
    aliases, remedies = Aliases(state.aliases), [*[REPAIR] * limits.SQL_REPAIRS, FALL_BACK]
    while move:
        try:
            results.keep(move, _run(move, question, warehouse, results, aliases, deps))
        except Mistake as mistake:
            move.remark = f"Error: {aliases.mask(str(mistake))}"
        state.moves.append(move)
        if move.result or move.tool != "sql" or not remedies:
            break
        prompt = prompt_for(state, question, warehouse.catalogue, remedies.pop(0))
        move = take_turn(state, prompt, meter)
        if move and move.tool not in ("sql", "python"):
            state.deferred, move = move, None
    return state


def _run(
    move: Move,
    question: Question,
    warehouse: Warehouse,
    results: Results,
    aliases: Aliases,
    deps: Deps,
) -> Result:
    if move.plan:
        return _run_plan(move.plan, question, warehouse, deps)
    call: tools.Sql | tools.Python
    if is_sql := move.tool == "sql":
        call = parsed(tools.Sql, move.input)
        source, run = aliases.restore_literals(call.query, _sql_text), run_sql
    else:
        call = parsed(tools.Python, move.input)
        source, run = aliases.restore_literals(call.code, repr), run_python
    found = run(source, warehouse, results.mentioned(source), question.text)
    table = table_of(found, call, warehouse.catalogue, question.text, source)
    table.title = aliases.restore(table.title)
    return Result(tables=[table], sql=[source] * is_sql, code=[source] * (not is_sql), ad_hoc=True)


def _sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _run_plan(plan: Plan, question: Question, warehouse: Warehouse, deps: Deps) -> Result:
    if plan.analysis:
        from insight_agents.insights.run import analyse

        result = analyse(plan, warehouse, question.today, deps.objects)
    else:
        result = execute(plan, warehouse, question.today)
    if result.status != "answered" or not result.tables:
        raise Mistake(result.text)
    result.plan = result.plan or plan
    return result
