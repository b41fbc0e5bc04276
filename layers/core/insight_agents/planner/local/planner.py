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
from insight_agents.planner.local.clauses import clauses, hidden_metric, starts_afresh, without_chat
from insight_agents.planner.local.compose.composer import compose
from insight_agents.planner.local.compose.edits import edit, is_follow_up
from insight_agents.planner.local.compose.scope import scope
from insight_agents.planner.local.context import Context, Refusal, not_understood
from insight_agents.planner.local.replies import chosen, rewordings, starters
from insight_agents.planner.local.resolve.dates import reads, resolve_periods
from insight_agents.planner.local.resolve.names import resolve_members
from insight_agents.planner.local.resolve.numbers import resolve_numbers
from insight_agents.planner.local.resolve.references import resolve_references
from insight_agents.planner.local.spans import RANKS, Span, Spans, drop, use
from insight_agents.planner.local.tagging import Tagged, tag
from insight_agents.planner.local.words import split
from insight_agents.planner.members import index_of

if TYPE_CHECKING:
    from insight_agents.wiring import Deps

ADAPTER = "tagger"
MOST_WORDS = 120
_SURE = 0.9
_OFF_TOPIC = 0.6
_OUT_OF_SCOPE = "I can only answer questions about your shop's own figures."
_ASKING = ("metric", "verb", "dimension", "count", "money", "versus", "change")


def plan_locally(question: Question, brief: Brief, catalogue: Catalogue, deps: "Deps") -> Planning:
    encoder = load(ADAPTER, deps.settings)
    context = Context(
        catalogue=catalogue,
        vocabulary=vocabulary.of_shop(catalogue),
        index=index_of(catalogue, deps.shops),
        today=question.today,
        week_start=question.week_start,
        is_word=encoder.knows,
    )
    text, last = question.text, question.history[-1] if question.history else None
    text = (last and chosen(text, last.choices)) or text
    if not 0 < len(split(text)) <= MOST_WORDS:
        message = f"Ask one question at a time, in at most {MOST_WORDS} words."
        return Planning(outcome="not_understood", message=message)
    context = replace(context, previous=_previous(question.history, context, encoder))
    tagged = tag(text, context, encoder)
    try:
        plans = _judgement(tagged, brief) if brief.route == "insight" else _figures(tagged, brief)
    except Refusal as refusal:
        offers = _offers(refusal, tagged, encoder)
        return Planning(outcome=refusal.outcome, message=refusal.message, suggestions=offers)
    return Planning(outcome="planned", plans=plans)


def _previous(history: Sequence[Turn], context: Context, encoder: Encoder) -> Turn | None:
    """The turn that a follow-up edits. One that named a missing member counts without it."""
    answered = next((turn for turn in reversed(history) if turn.plans), None)
    if history and history[-1] is not answered and history[-1].route == "presenter":
        tagged = tag(history[-1].question, replace(context, previous=answered), encoder)
        with suppress(Refusal, InvalidInput):
            spans = tagged.spans()
            without_chat(spans, context)
            drop(*(s for s in spans.of("member") if not any(f.whole for f in context.find(s.text))))
            return Turn(question=history[-1].question, plans=_requests(spans, tagged))
    return answered


def _offers(refusal: Refusal, tagged: Tagged, encoder: Encoder) -> list[str]:
    offers = rewordings(refusal, tagged.words)
    if refusal.swaps or refusal.outcome == "not_mine":
        return offers
    context = replace(tagged.context, previous=None)
    for text in offers:
        with suppress(Refusal, InvalidInput):
            plans = _figures(tag(text, context, encoder), Brief(route="presenter"))
            if not any(faults(plan, context.catalogue) for plan in plans):
                return [text]
    return starters(context.catalogue)


def _read(tagged: Tagged) -> Spans:
    if tagged.operations["off_topic"] > _OFF_TOPIC:
        raise Refusal("out_of_scope", _OUT_OF_SCOPE)
    spans = tagged.spans()
    without_chat(spans, tagged.context)
    return spans


def _figures(tagged: Tagged, brief: Brief) -> list[Plan]:
    spans = _read(tagged)
    opinions = spans.of("judgement")
    if opinions and brief.both:
        numbers = [span for span in spans if span.start < opinions[0].start]
        drop(*(span for span in spans if span in opinions or (numbers and span not in numbers)))
    elif opinions and brief.confidence >= _SURE:  # the router knows better than the tagger
        spans = _read(tagged.as_figures())
    if spans.has("judgement") and tagged.operations["judgement"] > 0.5:
        raise Refusal("not_mine")
    return _requests(spans, tagged)


def _requests(spans: Spans, tagged: Tagged) -> list[Plan]:
    context = replace(tagged.context, previous=None) if starts_afresh(spans) else tagged.context
    if strange := spans.of("unknown") + spans.of("judgement"):
        raise not_understood(*strange)
    follows = is_follow_up(spans, tagged.operations["edit"])
    bases = _bases(context.previous) if follows else []
    plans: list[Plan] = []
    for clause in clauses(spans):
        if clause.corrects:
            bases, plans = plans, []
        elif plans:
            bases = [_scope_of(plans[0])]
        plans += _request(clause.spans, context, bases)
    return [plan for at, plan in enumerate(plans) if plan not in plans[:at]]


def _bases(turn: Turn | None) -> list[Plan]:
    plans = turn.plans if turn else []
    return [plan for plan in plans if not plan.analysis] or [*map(_scope_of, plans[:1])]


def _scope_of(plan: Plan) -> Plan:
    return Plan(metrics=plan.metrics or ["sales"], period=plan.period, filters=plan.filters)


def _resolve(spans: Spans, context: Context, base: Plan | None, future: bool = False) -> None:
    resolve_members(spans, context)
    resolve_numbers(spans)
    resolve_periods(spans, context, base.period if base else None, future)
    if base and context.previous:
        resolve_references(spans, context.previous, context)


def _request(spans: Spans, context: Context, bases: Sequence[Plan]) -> list[Plan]:
    base = bases[-1] if bases else None
    _resolve(spans, context, base)
    said = [span for span in spans if span.role != "edit" or span.meaning in ("whole", "all")]
    if not base and (
        spans.first("edit", "fix", "swap")
        and spans.all[0].role == "edit"
        or not any(_asks(span, spans) for span in said)
    ):
        raise Refusal("not_understood", "Which figure do you want, such as sales or orders?")
    if not said and not spans.says("all", "overall", "total", "combined", "chart", "plot", "graph"):
        raise Refusal("not_understood", "I couldn't tell what to change in the last question.")
    draft = compose(spans, context, base)
    if draft.filters or draft.groups or draft.order:
        bases = bases[-1:]
    plans = [edit(each, draft) for each in bases] or [draft.plan()]
    return [variant for plan in plans for variant in draft.variants(plan)]


def _asks(span: Span, spans: Spans) -> bool:
    """Whether a question with this span is a request for figures, and not only a name or a date."""
    is_weighed = span.meaning in ("sold", "more") or (span.family and spans.has(*RANKS))
    is_valued = span.role in ("member", "period") and span.led_by(
        "much", "total", "split", "breakdown"
    )
    return span.role in _ASKING or is_weighed or is_valued


def _judgement(tagged: Tagged, brief: Brief) -> list[Plan]:
    spans, operations = _read(tagged), tagged.operations
    context = replace(tagged.context, previous=None) if starts_afresh(spans) else tagged.context
    is_plain = operations["figures"] > _SURE and not spans.has("judgement")
    if is_plain and not brief.both and brief.confidence < _SURE:
        raise Refusal("not_mine")
    if brief.confidence < _SURE and operations["judgement"] < 0.5 and spans.has("unknown"):
        raise not_understood(*spans.of("unknown"))
    drop(*(span for span in spans if _is_loose(span, context)))
    analyses = brief.analyses or ["performance"]
    if analyses[0] in ("why", "performance", "trend", "seasonality", "anomalies", "forecast"):
        hidden_metric(tagged.words, spans, context)
    base = context.previous.plans[-1] if context.previous and _leans_back(spans, tagged) else None
    use(*spans.of("number"), *spans.of("ordinal") if not base else ())
    _resolve(spans, context, base, future=analyses[0] in ("forecast", "pace", "stock"))
    plan = scope(spans, context, analyses[0], base)
    return [plan.model_copy(update={"analysis": analysis}) for analysis in analyses]


def _is_loose(span: Span, context: Context) -> bool:
    """Words that were taken for a name or a date, but are only part of how a worry is put."""
    senses = [context.vocabulary.roles(word.text) for word in span.words]
    if span.role == "member":
        is_plain = all(
            own and not own.keys() & {"member", "nationality", "unknown"} for own in senses
        )
        return is_plain and not context.find(span.text)
    is_dated = any(own.get("time") == "sure" for own in senses) or any(map(str.isdigit, span.text))
    is_dated = (
        is_dated
        or span.words[0].text in ("last", "past", "next", "since")
        or span.senses.get("time")
    )
    return span.role == "period" and not is_dated and not reads(span.words, context)


def _leans_back(spans: Spans, tagged: Tagged) -> bool:
    """ "Why?", "is that good?" and "and in March?" are about the last answer."""
    texts = {word.text for word in tagged.words}
    is_pointed = spans.has("reference") or spans.first("edit", "same", "swap", "fix", "add")
    is_own = spans.has("metric", "member") or texts & {
        "business",
        "shop",
        "store",
        "we",
        "i",
        "things",
    }
    is_short = not is_own and (
        len(tagged.words) <= 5 or texts & {"that", "it", "this"} and not spans.has("period")
    )
    return bool(is_pointed or is_short) or tagged.operations["edit"] > 0.5
