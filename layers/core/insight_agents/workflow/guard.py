"""The last step: every outcome, failures included, leaves through the guardrail."""

import json
from typing import Literal

from insight_agents.domain.answer import Answer, Result, Route, StepTime, Usage
from insight_agents.guardrail.review import review
from insight_agents.ports.parcel import pack, unpack
from insight_agents.workflow.merge import has_answered, merge, refusal, speakers, total
from insight_agents.workflow.metering import metered
from insight_agents.workflow.state import Json, Step, Work

OUT_OF_SCOPE = Result(
    status="out_of_scope",
    text="I can only answer from your shop's own data: totals, rankings, trends and comparisons,"
    " why a figure changed, what is coming and what to do about it.",
    follow_ups=["How is my business doing?", "What were my sales last month?"],
)
FAILED = "Something went wrong while working that out, so I have no figures for it. Try again."
BLOCKED = "I cannot show that answer, because it held personal data or offensive text."


def guard(step: Step) -> Json:
    step.tell("Checking the answer…")
    screen, branches = step.event.get("screen"), step.event.get("branches", [])
    works = [unpack(Work, b["work"], step.deps.objects) for b in branches if b.get("work")]
    failures = [state["failure"] for state in (step.event, *branches) if "failure" in state]
    spent = [usage for work in works for usage in work.usage]
    steps = [StepTime.model_validate(part["step"]) for part in (screen or {}).values()]
    choice: Route = screen["routing"]["route"] if screen else "presenter"

    if screen and screen["gate"]["out"]:
        answer = merge([OUT_OF_SCOPE], None)
        answer.trace.gate = "out"
    elif failures and not any(w.brief.both or w.lane == 0 for w in works):
        answer = merge([_failure(failures[0])], choice)
    else:
        heard = speakers(works, choice)
        lost = [_failure(failure) for failure in failures if heard[0].brief.both]
        answer = _reviewed(step, heard, lost, choice, spent)

    steps += [time for work in works for time in work.steps] + [step.timed()]
    answer.trace = answer.trace.model_copy(update={**total(spent), "steps": steps})
    parcel = pack(answer, step.deps.objects, f"{step.request.scratch}answer.json")
    spilled = "object" in parcel or any(branch.get("spilled") for branch in branches)
    return {"answer": parcel, "spilled": spilled or bool(failures), "counts": _counts(answer)}


def _counts(answer: Answer) -> dict[str, float]:
    outcome = answer.status.title().replace("_", "")
    trace = answer.trace
    return {"Questions": 1, outcome: 1, "LlmCalls": trace.llm_calls, "LlmCostUsd": trace.cost_usd}


def _reviewed(
    step: Step, works: list[Work], lost: list[Result], choice: Route, spent: list[Usage]
) -> Answer:
    results: list[Result] = []
    writer: Literal["template", "llm"] = "template"
    for work in works:
        for index, result in enumerate(work.results or [refusal(work.planning)]):
            prose = work.prose.get(index)
            with metered(step, spent, needed=prose is not None) as meter:
                reviewed = review(step.question, result, prose, step.deps, meter)
            if reviewed.blocked:
                return merge([Result(status="blocked", text=BLOCKED)], choice)
            writer = "llm" if reviewed.writer == "llm" else writer
            results.append(result.model_copy(update={"text": reviewed.text + _cut_note(result)}))
    answering = [work for work in works if has_answered(work)]
    answer = merge(results + lost, answering[0].brief.route if len(answering) == 1 else choice)
    answer.trace.planner, answer.trace.writer = (answering or works)[0].planner, writer
    if not step.request.plans:
        answer.trace.planned = [p for work in works if work.planning for p in work.planning.plans]
    return answer


def _cut_note(result: Result) -> str:
    return "".join(
        f" The table shows the first {len(table.rows):,} of {table.total_rows:,} rows;"
        " a download has the rest."
        for table in result.tables
        if table.artifact
    )


def _failure(caught: Json) -> Result:
    """Only an outage's own message is fit to show; see `insight_functions.observe`."""
    is_outage = caught["Error"] == "Unavailable"
    return Result(
        status="error", text=json.loads(caught["Cause"])["errorMessage"] if is_outage else FAILED
    )
