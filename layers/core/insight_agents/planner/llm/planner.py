"""Plans with a language model: validates its reply, shows it the error, and gives up honestly."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from insight_agents.domain.answer import Result
from insight_agents.domain.catalogue import Catalogue, Column, Dimension
from insight_agents.domain.metrics import is_offered
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Brief, Planning, Question
from insight_agents.executor.validate import problems
from insight_agents.feedback.examples import similar
from insight_agents.generator.format import join
from insight_agents.guardrail.screen import objection
from insight_agents.guardrail.words import METRIC_OF
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import Arguments, Mistake, call_in, clipped, compact, parsed
from insight_agents.llm.meter import Meter
from insight_agents.loop.literals import require_plain
from insight_agents.planner.llm.drafts import to_plan
from insight_agents.planner.llm.mentions import Mention, dropped, mentions
from insight_agents.planner.llm.names import Names, Unresolved
from insight_agents.planner.llm.prompt import planning_prompt
from insight_agents.wiring import Deps

ATTEMPTS = 3
MAX_PLANS = 4
MAX_CHOICES = 4
CHOICE_LENGTH = 200
GAVE_UP = (
    "I could not turn that into a query that I trust, so I have no figures for it. "
    "Try naming a measure and a period, or ask one part at a time."
)
OUT_OF_SCOPE = "I answer questions about your own shop's figures, and that one is outside them."


class Submission(Arguments):
    outcome: Literal["planned", "beyond", "no_data", "clarify", "out_of_scope", "not_mine"]
    plans: list[Any] = []
    unused: list[str] = []
    missing: str = ""
    choices: list[str] = []


def plan_with_llm(
    question: Question, brief: Brief, catalogue: Catalogue, deps: Deps, meter: Meter
) -> Planning:
    """Raises Unavailable."""
    aliases = Aliases()
    found = mentions(question, catalogue, deps.shops)
    first = planning_prompt(question, brief, catalogue, aliases, similar(question, deps), found)
    names = Names(catalogue, deps.shops, aliases)
    reader = _Reader(question, brief, catalogue, aliases, names, found)
    prompt = first
    for _ in range(ATTEMPTS):
        reply, given = meter.complete(prompt), None
        try:
            given = parsed(Submission, call_in(reply, prompt).input)
            return reader.planning(given)
        except Mistake as mistake:
            shown = f"Your plans: {clipped(compact(given.plans), 600)}\n" if given else ""
            error = f"Error: {clipped(aliases.mask(str(mistake)), 400)} Submit again, in full."
            prompt = replace(first, user=f"{first.user}\n\n{shown}{error}")
    return Planning(outcome="not_understood", message=GAVE_UP)


@dataclass(frozen=True)
class _Reader:
    """Believes a submission only as far as code can check it. Its methods raise Mistake."""

    question: Question
    brief: Brief
    catalogue: Catalogue
    aliases: Aliases
    names: Names
    mentions: list[Mention]

    def planning(self, given: Submission) -> Planning:
        match given.outcome:
            case "planned":
                try:
                    plans = self._plans(given)
                except Unresolved as unresolved:
                    return _ask_about(unresolved, self.question)
                return Planning(outcome="planned" if plans else "not_mine", plans=plans)
            case "no_data":
                return Planning(outcome="no_data", message=self._lacking(given.missing.strip()))
            case "clarify":
                message = "That can be read in more than one way. Which do you mean?"
                return Planning(outcome="clarify", message=message, suggestions=self._offer(given))
            case "out_of_scope":
                return Planning(outcome="out_of_scope", message=OUT_OF_SCOPE)
            case "not_mine" if not self.brief.both:
                raise Mistake("The whole question is yours to plan.")
        return Planning(outcome=given.outcome)

    def _plans(self, given: Submission) -> list[Plan]:
        if not 1 <= len(given.plans) <= MAX_PLANS:
            raise Mistake(f"Give from 1 to {MAX_PLANS} plans, or another outcome.")
        plans = [to_plan(draft, self.question, self.names.members) for draft in given.plans]
        if found := [problem for plan in plans for problem in problems(plan, self.catalogue)]:
            raise Mistake(" ".join(found))
        if self.brief.both:  # what it leaves out may be the other branch's
            return [
                plan for plan in plans if bool(plan.analysis) == (self.brief.route == "insight")
            ]
        written = self.aliases.restore(compact(given.plans))
        excused = {words.casefold() for words in given.unused}
        if left := [
            w for w in dropped(self.mentions, plans, written) if w.casefold() not in excused
        ]:
            raise Mistake(
                f"No plan uses {compact(left)} from the question. Use it, or list it in `unused` "
                "if the plans are right without it."
            )
        return plans

    def _lacking(self, missing: str) -> str:
        """Only the seller's own words are quoted back."""
        if metric := METRIC_OF.get(missing.casefold()):
            if is_offered(metric, self.catalogue):
                raise Mistake(f"The shop has the metric {metric}.")
            if found := problems(Plan(metrics=[metric]), self.catalogue):
                return found[0]
        columns: list[Dimension | Column] = [*self.catalogue.dimensions, *self.catalogue.columns]
        for own in columns:
            if missing.casefold() in map(str.casefold, (own.name, own.label, *own.synonyms)):
                raise Mistake(f"The shop has the column {own.name}.")
        is_quoted = missing and missing.casefold() in self.question.text.casefold()
        about = f"“{missing}”" if is_quoted else "what that question needs"
        return f"I found nothing in your data on {about}. Load an export that holds it."

    def _offer(self, given: Submission) -> list[str]:
        choices = list(dict.fromkeys(given.choices))[:MAX_CHOICES]
        if len(choices) < 2 or not all(0 < len(choice) <= CHOICE_LENGTH for choice in choices):
            raise Mistake("Give two or more choices, each a short, whole question.")
        for choice in choices:
            if reason := objection(choice, Result(), by_model=True):
                raise Mistake(f"A choice holds {reason}.")
            require_plain(choice, self.question.text, "")
        return [self.aliases.restore(choice) for choice in choices]


def _ask_about(unresolved: Unresolved, question: Question) -> Planning:
    """The seller's question again, with each near name in place of theirs."""
    parts = re.split(re.escape(unresolved.name), question.text, maxsplit=1, flags=re.IGNORECASE)
    if not (unresolved.name and parts[1:]):  # the model's own idea, such as one Nordic country
        raise Mistake(f"{unresolved} Write it as the seller did, or drop it from a longer list.")
    suggestions = [name.join(parts) for name in unresolved.near]
    if unresolved.is_ambiguous:
        message = f"{unresolved} Which do you mean?"
        return Planning(outcome="clarify", message=message, suggestions=suggestions)
    hint = f" Did you mean {join(unresolved.near, 'or')}?" if unresolved.near else ""
    return Planning(outcome="no_data", message=f"{unresolved}{hint}", suggestions=suggestions)
