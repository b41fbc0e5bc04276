"""Plans a request for figures, which is answered only if every word is accounted for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Brief, Turn
from insight_agents.planner.local.chat import starts_afresh, without_chat
from insight_agents.planner.local.clauses import clauses
from insight_agents.planner.local.compose.composer import compose
from insight_agents.planner.local.compose.edits import edit, is_follow_up
from insight_agents.planner.local.context import OUT_OF_SCOPE, Context, Refusal, not_understood
from insight_agents.planner.local.resolve.labels import GOODS, read_blanks
from insight_agents.planner.local.resolve.resolver import resolve
from insight_agents.planner.local.spans import RANKS, Span, Spans, drop
from insight_agents.planner.local.tagging import Tagged

SURE = 0.9
_ASKING = ("metric", "verb", "dimension", "count", "money", "versus", "change", "share", "running")
_ADVICE = frozenset(["should", "focus", "fix", "improve", "things"])
_BARE_EDITS = ("all", "overall", "total", "combined", "chart", "plot", "graph", "list", "which")


def plan_figures(tagged: Tagged, brief: Brief) -> list[Plan]:
    if tagged.is_foreign():
        raise Refusal("out_of_scope", OUT_OF_SCOPE)
    # A router that is sure knows better than the tagger.
    is_ours = brief.confidence >= SURE or ranks_some(tagged) or weighs_members(tagged.spans())
    if is_ours and not brief.both:
        tagged = tagged.as_figures()
    try:
        return _attempt(tagged, brief)
    except Refusal as refusal:
        if refusal.outcome == "not_understood" and (other := tagged.otherwise(refusal.spans)):
            with suppress(Refusal):
                return _attempt(other, brief)
        raise


def ranks_some(tagged: Tagged) -> bool:
    """Whether it is about "the top 20", to which no analysis can keep."""
    texts = [word.text for word in tagged.words]
    is_advice = not _ADVICE.isdisjoint(texts)  # "the top 3 things that I should do"
    counts = (count for word, count in pairwise(texts) if word in ("top", "best", "biggest"))
    return not is_advice and any(count.isdigit() for count in counts)


def weighs_members(spans: Spans) -> bool:
    """Whether it sets two members against each other, which an analysis would add up."""
    return any(span.before.role == span.after.role == "member" for span in spans.of("versus"))


def without_strangers(tagged: Tagged) -> list[Plan]:
    """The plans of a question, leaving out the words and names that the shop does not know."""
    spans, context = read(tagged), tagged.context
    strangers = [s for s in spans.of("member") if not any(f.whole for f in context.find(s.text))]
    drop(*strangers, *spans.of("unknown"))
    return _requests(spans, tagged)


def read(tagged: Tagged) -> Spans:
    spans = tagged.spans()
    without_chat(spans, tagged.context)
    return spans


def _attempt(tagged: Tagged, brief: Brief) -> list[Plan]:
    spans = read(tagged)
    opinions = spans.of("judgement")
    if opinions == spans.all[:1] and opinions and opinions[0].after.led_by("?"):
        drop(opinions.pop())  # a musing, and then the real question
    if opinions and brief.both:
        numbers = [span for span in spans if span.start < opinions[0].start]
        drop(*(span for span in spans if span in opinions or (numbers and span not in numbers)))
    elif opinions and tagged.operations["judgement"] > 0.5:
        raise Refusal("not_mine")
    return _requests(spans, tagged)


def _requests(spans: Spans, tagged: Tagged) -> list[Plan]:
    context = replace(tagged.context, previous=None) if starts_afresh(spans) else tagged.context
    read_blanks(spans, context)
    if strange := spans.of("unknown") + spans.of("judgement"):
        raise not_understood(*strange)
    bases = _bases(context.previous) if is_follow_up(spans, tagged.operations["edit"]) else []
    plans: list[Plan] = []
    for clause in clauses(spans):
        if clause.corrects:
            bases, plans = plans, []
        elif plans:
            bases = [_scope_of(plans[0])]
        for reading in clause.readings:
            plans += _request(reading, context, bases)
    return [plan for at, plan in enumerate(plans) if plan not in plans[:at]]


def _bases(turn: Turn | None) -> list[Plan]:
    plans = turn.plans if turn else []
    return [plan for plan in plans if not plan.analysis] or [*map(_scope_of, plans[:1])]


def _scope_of(plan: Plan) -> Plan:
    return Plan(metrics=plan.metrics or ["sales"], period=plan.period, filters=plan.filters)


def _request(spans: Spans, context: Context, bases: Sequence[Plan]) -> list[Plan]:
    base = bases[-1] if bases else None
    resolve(spans, context, base)
    said = [span for span in spans if span.role != "edit" or span.meaning in ("whole", "all")]
    is_correction = spans.had("edit", "fix") and len(said) < 2
    if not base and (is_correction or not any(_asks(span, spans) for span in said)):
        raise Refusal("not_understood", "Which figure do you want, such as sales or orders?")
    if not said and not spans.says(*_BARE_EDITS):
        raise Refusal("not_understood", "I couldn't tell what to change in the last question.")
    draft = compose(spans, context, base)
    if draft.filters or draft.groups or draft.order:
        bases = bases[-1:]
    plans = [edit(each, draft) for each in bases] or [draft.plan()]
    return [variant for plan in plans for variant in draft.variants(plan)]


def _asks(span: Span, spans: Spans) -> bool:
    """Whether a question with this span is a request for figures, and not only a name or a date."""
    is_weighed = span.meaning in ("sold", "more") or (
        span.dimension in GOODS and span.follows("number", *RANKS)
    )
    is_valued = span.led_by("much", "split", "breakdown") or spans.says("total")
    # A product with a period, as typed into a search box, asks for its sales.
    is_valued |= span.dimension in GOODS and spans.has("period")
    return span.role in _ASKING or is_weighed or (span.role in ("member", "period") and is_valued)
