"""Plans a question with no LLM: the tagger reads it, resolvers look it up, the composer builds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Brief, Planning, Question, Turn
from insight_agents.encoder.runtime import Encoder, load
from insight_agents.planner.local import vocabulary
from insight_agents.planner.local.compose import compose
from insight_agents.planner.local.dates import resolve_numbers, resolve_periods
from insight_agents.planner.local.edits import edit, is_follow_up
from insight_agents.planner.local.naming import resolve_members, resolve_references
from insight_agents.planner.local.replies import chosen, rewordings, starters
from insight_agents.planner.local.scope import scope
from insight_agents.planner.local.spans import Context, Refusal, Span, Spans, not_understood, use
from insight_agents.planner.local.tagging import Tagged, tag
from insight_agents.planner.local.clauses import clauses, rescue, without_reset
from insight_agents.planner.local.words import split
from insight_agents.planner.members import index_of

if TYPE_CHECKING:
    from insight_agents.wiring import Deps

ADAPTER = "tagger"
MOST_WORDS = 120
_OFF_TOPIC = 0.6
_OUT_OF_SCOPE = "I can only answer questions about your shop's own figures."


def plan_locally(question: Question, brief: Brief, catalogue: Catalogue, deps: "Deps") -> Planning:
    encoder = load(ADAPTER, deps.settings)
    context = Context(
        catalogue=catalogue,
        vocabulary=vocabulary.of_shop(catalogue),
        index=index_of(catalogue, deps.shops),
        today=question.today,
        week_start=question.week_start,
        is_word=encoder.knows,
        previous=next((turn for turn in reversed(question.history) if turn.plans), None),
    )
    text = question.text
    if question.history and question.history[-1].choices:
        text = chosen(text, question.history[-1].choices) or text
    if not 0 < len(split(text)) <= MOST_WORDS:
        message = f"Ask one question at a time, in at most {MOST_WORDS} words."
        return Planning(outcome="not_understood", message=message)
    tagged = tag(text, context, encoder)
    try:
        return Planning(outcome="planned", plans=_plans(tagged, brief, context, encoder))
    except Refusal as refusal:
        offers = rewordings(refusal, tagged.words)
        if not refusal.swaps and refusal.outcome != "not_mine":
            offers = [text for text in offers if _is_answerable(text, context, encoder)]
            offers = offers or starters(catalogue)
        return Planning(outcome=refusal.outcome, message=refusal.message, suggestions=offers)


def _is_answerable(text: str, context: Context, encoder: Encoder) -> bool:
    from insight_agents.executor.validate import faults

    try:
        plans = _figures(tag(text, context, encoder), replace(context, previous=None), False)
    except Refusal:
        return False
    return not any(faults(plan, context.catalogue) for plan in plans)


def _plans(tagged: Tagged, brief: Brief, context: Context, encoder: Encoder) -> list[Plan]:
    spans, operations = tagged.spans, tagged.operations
    rescue(spans, context)
    if operations["off_topic"] > _OFF_TOPIC:
        raise Refusal("out_of_scope", _OUT_OF_SCOPE)
    if without_reset(spans):
        context = replace(context, previous=None)
    is_judgement = operations["judgement"] > 0.5 and bool(spans.first("judgement"))
    if brief.route == "insight":
        return _insight(tagged, brief, context)
    if is_judgement and not brief.both:
        raise Refusal("not_mine")
    return _figures(tagged, context, brief.both)


def _figures(tagged: Tagged, context: Context, has_judgement: bool) -> list[Plan]:
    spans = tagged.spans
    if has_judgement and (first := spans.first("judgement")):
        numbers = [span for span in spans.all if span.start < first.start]
        spans.all = numbers or [span for span in spans.all if span.role != "judgement"]
    if strange := [span for span in spans if span.role in ("unknown", "judgement")]:
        raise not_understood(*strange)
    follows = is_follow_up(spans, tagged.operations["edit"])
    bases = _bases(context.previous) if follows else []
    plans: list[Plan] = []
    for clause, corrects in clauses(spans):
        if corrects:
            bases, plans = plans, []
        elif plans:
            first_plan = plans[0]
            bases = [
                Plan(
                    metrics=first_plan.metrics, period=first_plan.period, filters=first_plan.filters
                )
            ]
        plans += _clause(clause, context, bases)
    return [plan for at, plan in enumerate(plans) if plan not in plans[:at]]


def _bases(turn: Turn | None) -> list[Plan]:
    plans = turn.plans if turn else []
    figures = [plan for plan in plans if not plan.analysis]
    return figures or [
        Plan(metrics=p.metrics or ["sales"], period=p.period, filters=p.filters) for p in plans[:1]
    ]


def _resolve(spans: Spans, context: Context, base: Plan | None, future: bool = False) -> None:
    resolve_members(spans, context)
    resolve_numbers(spans)
    resolve_periods(spans, context, base.period if base else None, future)
    if base:
        resolve_references(spans, context)


def _clause(spans: Spans, context: Context, bases: Sequence[Plan]) -> list[Plan]:
    base = bases[-1] if bases else None
    _resolve(spans, context, base)
    asked = [span for span in spans if span.role not in ("aside", "edit")]
    if not base and not any(_is_request(span) for span in asked):
        raise Refusal("not_understood", "Which figure do you want, such as sales or orders?", asked)
    if (
        not asked
        and not spans.first("edit", "whole")
        and not spans.says("all", "overall", "total", "combined", "chart", "plot", "graph")
    ):
        raise Refusal("not_understood", "I couldn't tell what to change in the last question.")
    draft = compose(spans, context, base)
    plans = [edit(each, draft) for each in bases] or [draft.plan()]
    if len(plans) > 1 and (draft.filters or draft.groups or draft.order):
        plans = plans[-1:]
    return [variant for plan in plans for variant in draft.variants(plan)]


def _is_request(span: Span) -> bool:
    return (
        span.role
        in (
            "metric",
            "verb",
            "dimension",
            "count",
            "money",
            "versus",
            "change",
        )
        or span.meaning in ("sold", "more")
        or span.family
        or (span.role == "member" and span.led_by("much", "split", "breakdown"))
    )


def _insight(tagged: Tagged, brief: Brief, context: Context) -> list[Plan]:
    spans, operations = tagged.spans, tagged.operations
    if (
        operations["figures"] > 0.9
        and not spans.first("judgement")
        and not brief.both
        and brief.confidence < 0.9
    ):
        raise Refusal("not_mine")
    if operations["judgement"] < 0.5 and (strange := list(spans.of("unknown"))):
        raise not_understood(*strange)
    analyses = brief.analyses or ["performance"]
    is_own = any(span.role in ("metric", "member") for span in spans) and spans.first("judgement")
    points = spans.first("reference") or spans.first("edit", "same", "swap", "fix", "add")
    is_short = (
        len(tagged.words) <= 5
        and not is_own
        and not spans.says("business", "shop", "store", "we", "i")
    )
    follows = context.previous and (points or is_short or operations["edit"] > 0.5)
    base = context.previous.plans[-1] if context.previous and follows else None
    use(*spans.of("number"), *spans.of("ordinal") if not base else ())
    _resolve(spans, context, base, analyses[0] in ("forecast", "pace", "stock"))
    plan = scope(spans, context, analyses[0], base)
    return [plan.model_copy(update={"analysis": analysis}) for analysis in analyses]
