"""The planning prompt: what all shops share, then this shop, then this question."""

from functools import cache

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.question import Brief, Question
from insight_agents.feedback.examples import Example
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import TEXT, TEXTS, clipped, compact, schema
from insight_agents.planner.llm import context
from insight_agents.planner.llm.drafts import exactly, to_draft
from insight_agents.planner.llm.mentions import Mention
from insight_agents.ports.llm import Prompt, Tool

CONTEXT_LENGTH = 2000
"""Characters for the question with its conversation and examples, which give way to it."""

OUTCOMES = ["planned", "beyond", "no_data", "clarify", "out_of_scope", "not_mine"]
SUBMIT = Tool(
    "submit",
    "Hand over the plans, or the reason that there are none.",
    schema(
        "outcome",
        steps=TEXTS,
        outcome={"type": "string", "enum": OUTCOMES},
        plans={"type": "array", "items": {"type": "object"}},
        unused=TEXTS,
        missing=TEXT,
        choices=TEXTS,
    ),
)
_PARTS = {
    "presenter": "Plan only the part that asks for numbers, with no analysis.",
    "insight": "Plan only the part that asks for a judgement, cause or forecast, as analyses.",
}


@cache
def _shared() -> str:
    return f"{context.text_of(__package__, 'task.md')}\n{context.language()}"


def planning_prompt(
    question: Question,
    brief: Brief,
    catalogue: Catalogue,
    aliases: Aliases,
    examples: list[Example],
    mentions: list[Mention],
) -> Prompt:
    homes = {m.words: dict.fromkeys(match.dimension for match in m.members) for m in mentions}
    hints = {words: "/".join(dimensions) for words, dimensions in homes.items() if dimensions}
    last = [f"Members in it: {clipped(compact(hints), 300)}"] if hints else []
    if brief.both:
        last.append(_PARTS[brief.route])
    asked = [f"Question: {compact(question.text)}", *last]
    confirmed = [
        f"This seller confirmed: {compact(example.question)} "
        + compact([to_draft(p, lambda d: d.words or exactly(d), aliases) for p in example.plans])
        for example in examples
    ]
    turns = question.history[-3:]
    # A follow-up means nothing without the last turn, so that is the one thing never left out.
    while True:
        lines = [context.dates(question), *confirmed, *context.conversation(turns, aliases), *asked]
        if sum(map(len, lines)) <= CONTEXT_LENGTH or not (confirmed or turns[1:]):
            break
        if turns[1:]:
            del turns[0]
        else:
            confirmed.pop()
    return Prompt("plan", (_shared(), context.shop(catalogue)), "\n".join(lines), (SUBMIT,))
