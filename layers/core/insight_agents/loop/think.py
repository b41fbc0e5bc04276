"""The planner's half of the loop: asks the model what to do next.

Tools that need no data engine are answered here, so they cost no trip to the executor.
"""

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.question import Question
from insight_agents.executor.validate import problems
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import Mistake, compact, parsed
from insight_agents.llm.meter import Meter
from insight_agents.loop import tools
from insight_agents.loop.chart import draw
from insight_agents.loop.prompt import prompt_for
from insight_agents.loop.state import LoopState, Move
from insight_agents.loop.turn import take_turn
from insight_agents.planner.llm.drafts import to_plan
from insight_agents.planner.llm.names import Names, Unresolved
from insight_agents.wiring import Deps


def think(
    state: LoopState, question: Question, catalogue: Catalogue, deps: Deps, meter: Meter
) -> LoopState:
    """Returns with `pending` set for the executor, or done."""
    aliases = Aliases(state.aliases)
    names = Names(catalogue, deps.shops, aliases)
    while not (state.done or state.pending):
        move, state.deferred = state.deferred, None
        if not (move := move or take_turn(state, prompt_for(state, question, catalogue), meter)):
            continue
        try:
            _answer(move, state, question, catalogue, names)
        except Mistake as mistake:
            move.remark = f"Error: {aliases.mask(str(mistake))}"
        except Unresolved as unresolved:
            move.remark = f"Error: {unresolved} Call inspect, or decline."
        if move.remark:
            state.moves.append(move)
    state.prose = aliases.restore(state.prose)
    return state


def _answer(
    move: Move, state: LoopState, question: Question, catalogue: Catalogue, names: Names
) -> None:
    match move.tool:
        case "plan":
            move.plan = to_plan(move.input.get("plan"), question, names.members)
            if found := problems(move.plan, catalogue):
                raise Mistake(" ".join(found))
            state.pending = move
        case "sql" | "python":
            parsed(tools.Sql if move.tool == "sql" else tools.Python, move.input)
            state.pending = move
        case "inspect":
            asked = parsed(tools.Inspect, move.input)
            move.remark = f"Members: {compact(names.search(asked.search, asked.dimension))}"
        case "chart":
            chart = parsed(tools.Chart, move.input)
            _require(state, [chart.result])
            state.charts[chart.result] = draw(chart, state.results[chart.result].tables[0])
            move.remark = "Drawn."
        case "finish":
            answer = parsed(tools.Finish, move.input)
            _require(state, answer.results)
            state.ending, state.prose = "finished", answer.answer
            state.shown = list(dict.fromkeys([*answer.results, *state.charts]))
        case _:
            state.ending, state.prose = "declined", str(move.input.get("reason", ""))


def _require(state: LoopState, names: list[str]) -> None:
    if not set(names) <= state.results.keys():
        raise Mistake(f"The results so far are: {', '.join(state.results) or 'none'}.")
