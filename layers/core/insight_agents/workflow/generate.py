"""The generator step: words and charts for a branch's results."""

from contextlib import suppress

from insight_agents.conversations.ids import answer_prefix
from insight_agents.domain.answer import Table
from insight_agents.errors import Unavailable
from insight_agents.generator.presenter import present
from insight_agents.workflow.metering import metered
from insight_agents.workflow.state import Json, Step, Work

SHOWN_ROWS = 2000


def generate(step: Step) -> Json:
    work = step.branch
    step.tell("Writing the answer…")
    catalogue = step.deps.shops.catalogue(step.question.shop)
    if work.loop is not None:
        from insight_agents.loop.finish import finish
        from insight_agents.loop.state import LoopState

        result, prose = finish(LoopState.model_validate(work.loop), catalogue)
        work.results, work.prose, work.loop = [result], {0: prose} if prose else {}, None
    else:
        work.results = [
            present(r, catalogue) if r.status == "answered" and not r.text else r
            for r in work.results
        ]
        if work.brief.route == "insight" or step.deps.settings.planner == "llm":
            _write(step, work)
    tables = (table for result in work.results for table in result.tables)
    for number, table in enumerate(tables):
        _cut(step, table, f"table-{work.lane}-{number}.json")
    return step.hand_over(work, "end")


def _write(step: Step, work: Work) -> None:
    """The template's text stands when the LLM is down."""
    with metered(step, work.usage) as meter, suppress(Unavailable):
        if meter:
            from insight_agents.generator.writer import write

            for index, result in enumerate(work.results):
                if result.status == "answered":
                    work.prose[index] = write(step.question, result, meter)


def _cut(step: Step, table: Table, name: str) -> None:
    if len(table.rows) > SHOWN_ROWS:
        key = answer_prefix(step.question.shop, step.request.id) + name
        step.deps.objects.put(key, table.model_dump_json().encode(), "application/json")
        table.total_rows = table.total_rows or len(table.rows)
        table.rows, table.artifact = table.rows[:SHOWN_ROWS], key
