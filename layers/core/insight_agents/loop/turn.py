"""One reply from the model, counted against the loop's limits."""

from insight_agents.errors import Unavailable
from insight_agents.llm.calls import Mistake, call_in
from insight_agents.llm.meter import Meter
from insight_agents.loop.state import LoopState, Move
from insight_agents.ports.llm import Prompt


def take_turn(state: LoopState, prompt: Prompt, meter: Meter) -> Move | None:
    """None when the reply was unusable, or when the loop has just ended."""
    if ending := state.limit_reached():
        state.ending = ending
        return None
    try:
        reply = meter.complete(prompt)
    except Unavailable as error:
        state.ending, state.prose = "unavailable", str(error)
        return None
    state.turns += 1
    state.tokens += reply.tokens.input + reply.tokens.output
    try:
        call = call_in(reply, prompt)
    except Mistake as mistake:
        state.malformed += 1
        state.moves.append(Move(tool="", remark=f"\nError: {mistake}"))
        return None
    state.malformed = 0
    return Move(tool=call.name, input=call.input)
