"""The executor's half of the loop: runs the tool that the model called."""

from insight_agents.domain.answer import Result
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Question
from insight_agents.executor.execute import execute
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import Mistake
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

REPAIR = (tools.SQL, "That query failed. Call sql again with it repaired.")
FALL_BACK = (tools.PYTHON, "SQL keeps failing. Call python for the same result, reading rows().")


def act(
    state: LoopState, question: Question, warehouse: Warehouse, deps: Deps, meter: Meter
) -> LoopState:
    """Runs the pending call. A failed query is repaired here, and then tried as Python."""
    move, state.pending = state.pending, None
    results = Results(state, question.shop, meter.trace_id, deps.objects)
    remedies = [*[REPAIR] * limits.SQL_REPAIRS, FALL_BACK]
    while move:
        try:
            results.keep(move, _run(move, question, warehouse, results, deps))
        except Mistake as mistake:
            move.remark = f"Error: {mistake}"
        state.moves.append(move)
        if move.result or move.tool != "sql" or not remedies:
            break
        prompt = prompt_for(state, question, warehouse.catalogue, Aliases(), remedies.pop(0))
        call, move = take_turn(state, prompt, meter), None
        if call and call.name in ("sql", "python"):
            move = Move(tool=call.name, input=call.input)
        elif call:
            # Only the planner can look up names or finish, so it takes this call over.
            state.deferred = Move(tool=call.name, input=call.input)
    return state


def _run(
    move: Move, question: Question, warehouse: Warehouse, results: Results, deps: Deps
) -> Result:
    if move.plan:
        return _run_plan(move.plan, question, warehouse, deps)
    if move.tool == "sql":
        sql = tools.parsed(tools.Sql, move.input)
        found = run_sql(sql.query, warehouse, results.mentioned(sql.query), question.text)
        table = table_of(found, sql, warehouse.catalogue, question.text, sql.query)
        return Result(tables=[table], sql=[sql.query], ad_hoc=True)
    python = tools.parsed(tools.Python, move.input)
    found = run_python(python.code, warehouse, results.mentioned(python.code), question.text)
    table = table_of(found, python, warehouse.catalogue, question.text, python.code)
    return Result(tables=[table], code=[python.code], ad_hoc=True)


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
