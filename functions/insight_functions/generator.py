"""Words the results and draws their charts."""

from insight_agents import wiring
from insight_agents.workflow.generate import generate
from insight_agents.workflow.state import Json, Step
from insight_functions.observe import observed


@observed("generator")
def handler(event: Json, context: object) -> Json:
    return generate(Step("generator", event, wiring.current()))
