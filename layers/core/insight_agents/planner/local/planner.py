"""Plans a question with no LLM: the tagger reads it, resolvers look it up, the composer builds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Brief, Planning, Question, Turn
from insight_agents.encoder.runtime import Encoder, load
from insight_agents.errors import InvalidInput
from insight_agents.executor.validate import faults
from insight_agents.planner.local import vocabulary
from insight_agents.planner.local.context import OUT_OF_SCOPE, Context, Refusal
from insight_agents.planner.local.figures import SURE, plan_figures, read, without_strangers
from insight_agents.planner.local.judgements import plan_judgement
from insight_agents.planner.local.replies import chosen, rewordings, starters
from insight_agents.planner.local.tagging import Tagged, tag
from insight_agents.planner.local.words import split
from insight_agents.planner.members import index_of

if TYPE_CHECKING:
    from insight_agents.wiring import Deps

ADAPTER = "tagger"
MOST_WORDS = 120
_OFF_TOPIC = 0.6


def plan_locally(question: Question, brief: Brief, catalogue: Catalogue, deps: "Deps") -> Planning:
    encoder = load(ADAPTER, deps.settings)
    context = _context(question, catalogue, deps, encoder)
    text, last = question.text, question.history[-1] if question.history else None
    text = (last and chosen(text, last.choices)) or text
    if not _is_readable(text):
        message = f"Ask one question at a time, in at most {MOST_WORDS} words."
        return Planning(outcome="not_understood", message=message)
    context = replace(context, previous=_previous(question.history, context, encoder))
    tagged = tag(text, context, encoder)
    if tagged.operations["off_topic"] > _OFF_TOPIC:
        is_plain = brief.route == "presenter" and not read(tagged).has("unknown")
        if is_plain and (plans := _sound_plans(tagged)):
            return Planning(outcome="planned", plans=plans)  # no word is strange to this shop
        offers = starters(catalogue)
        return Planning(outcome="out_of_scope", message=OUT_OF_SCOPE, suggestions=offers)
    try:
        plans = (plan_judgement if brief.route == "insight" else plan_figures)(tagged, brief)
    except Refusal as refusal:
        offers = _offers(refusal, tagged, encoder)
        return Planning(outcome=refusal.outcome, message=refusal.message, suggestions=offers)
    return Planning(outcome="planned", plans=plans)


def is_about_shop(question: Question, catalogue: Catalogue, deps: "Deps") -> bool:
    """Whether it asks, to the last word, for a figure by this shop's own members or columns.

    The gate does not know the shop, so this is its second opinion before it turns a question away.
    """
    if not _is_readable(question.text):
        return False
    encoder = load(ADAPTER, deps.settings)
    tagged = tag(question.text, _context(question, catalogue, deps, encoder), encoder)
    plans = _sound_plans(tagged) if tagged.operations["figures"] > SURE else []
    is_ours = [{*plan.dimensions} - {"product", "customer"} or plan.filters for plan in plans]
    return bool(plans) and all(is_ours)


def _context(question: Question, catalogue: Catalogue, deps: "Deps", encoder: Encoder) -> Context:
    return Context(
        catalogue=catalogue,
        vocabulary=vocabulary.of_shop(catalogue),
        index=index_of(catalogue, deps.shops),
        today=question.today,
        week_start=question.week_start,
        is_word=encoder.knows,
    )


def _sound_plans(tagged: Tagged) -> list[Plan]:
    """The plans for its figures, if the shop can answer them all."""
    with suppress(Refusal, InvalidInput):
        plans = plan_figures(tagged, Brief(route="presenter"))
        return [] if any(faults(plan, tagged.context.catalogue) for plan in plans) else plans
    return []


def _is_readable(text: str) -> bool:
    return 0 < len(split(text)) <= MOST_WORDS


def _previous(history: Sequence[Turn], context: Context, encoder: Encoder) -> Turn | None:
    """The turn that a follow-up edits. One that named a missing member counts without it."""
    answered = next((turn for turn in reversed(history) if turn.plans), None)
    for turn in history[-1:]:
        if turn is not answered and turn.route == "presenter" and _is_readable(turn.question):
            tagged = tag(turn.question, replace(context, previous=answered), encoder)
            if tagged.operations["off_topic"] <= _OFF_TOPIC:
                with suppress(Refusal, InvalidInput):
                    return Turn(question=turn.question, plans=without_strangers(tagged))
                return None  # an older answer is not what "and in March?" is about
    return answered


def _offers(refusal: Refusal, tagged: Tagged, encoder: Encoder) -> list[str]:
    offers = rewordings(refusal, tagged.words)
    if refusal.swaps or refusal.outcome == "not_mine":
        return offers
    context = replace(tagged.context, previous=None)
    offers = [text for text in offers if _sound_plans(tag(text, context, encoder))]
    return offers or starters(context.catalogue)
