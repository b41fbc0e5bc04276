"""Plans a request for a judgement. The router names the analysis; this finds its scope."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Brief
from insight_agents.planner.local.chat import starts_afresh
from insight_agents.planner.local.compose.scope import scope
from insight_agents.planner.local.context import (
    OUT_OF_SCOPE,
    Context,
    Refusal,
    beyond,
    not_understood,
)
from insight_agents.planner.local.figures import (
    SURE,
    plan_figures,
    ranks_some,
    read,
    weighs_members,
)
from insight_agents.planner.local.resolve.dates import reads
from insight_agents.planner.local.resolve.resolver import resolve
from insight_agents.planner.local.spans import Span, Spans, drop, use
from insight_agents.planner.local.tagging import Tagged
from insight_agents.planner.local.words import Word, as_read

_OF_ONE_METRIC = ("why", "performance", "trend", "seasonality", "anomalies", "forecast")
_AHEAD = ("forecast", "pace", "stock")
_LEVELS = {"low": "down", "weak": "down", "slow": "down", "high": "up", "strong": "up"}
_SURPLUS = re.compile(
    r"\b(dead|overstock\w*|excess|surplus|slow\w*|idle|sitting|stale|aged|unsold|dust|too much"
    r"|(not|isnt|arent) (moving|selling)|clear)\b"
)
_THE_SHOP = frozenset(["business", "shop", "store", "we", "i", "things"])


def plan_judgement(tagged: Tagged, brief: Brief) -> list[Plan]:
    spans = read(tagged)
    context = replace(tagged.context, previous=None) if starts_afresh(spans) else tagged.context
    if not brief.both and (ranks_some(tagged) or weighs_members(spans)):
        if _is_planned(tagged):
            raise Refusal("not_mine")
        if weighs_members(spans):
            raise beyond("that analysis for two things at once")
        if set(brief.analyses[:1]) <= set(_OF_ONE_METRIC) and spans.has("dimension", "change"):
            raise beyond("that analysis for only the top of a list")
    if _is_only_figures(spans, tagged, brief):
        raise Refusal("not_mine")
    analyses = brief.analyses or ["performance"]
    if "benchmark" not in analyses and tagged.is_foreign():
        raise Refusal("out_of_scope", OUT_OF_SCOPE)
    if strange := _strangers(spans, tagged, brief):
        raise not_understood(*strange)
    drop(*(span for span in spans if _is_loose(span, context)))
    if analyses[0] in _OF_ONE_METRIC and not spans.has("metric"):
        _find_metric(spans, tagged)
    _find_pointers(spans, context)
    base = context.previous.plans[-1] if context.previous and _leans_back(spans, tagged) else None
    use(*spans.of("number"), *(() if base else spans.of("ordinal")))
    resolve(spans, context, base, future=analyses[0] in _AHEAD)
    is_surplus = bool(_SURPLUS.search(as_read(tagged.words)))
    plan = scope(spans, context, analyses[0], base, is_surplus)
    return [plan.model_copy(update={"analysis": analysis}) for analysis in analyses]


def _is_only_figures(spans: Spans, tagged: Tagged, brief: Brief) -> bool:
    """Against a router that is sure, it takes a question that is planned to the last word."""
    if tagged.operations["figures"] <= SURE or spans.has("judgement"):
        return False
    if brief.confidence < SURE or brief.both:
        return True
    if spans.has("change") or spans.had("dimension", "time") or not spans.has("metric"):
        return False
    return _is_planned(tagged)


def _is_planned(tagged: Tagged) -> bool:
    with suppress(Refusal):
        return bool(plan_figures(tagged, Brief(route="presenter")))
    return False


def _strangers(spans: Spans, tagged: Tagged, brief: Brief) -> list[Span]:
    """Unknown words are forgiven in a plain request for a judgement, unless they are names."""
    unknown = spans.of("unknown")
    is_ours = brief.confidence >= SURE and spans.has("metric", "period")
    if tagged.operations["judgement"] < 0.5 and not is_ours:
        return unknown
    return [s for s in unknown if s.start and s.written[0].isupper() and s.written != "I"]


def _is_loose(span: Span, context: Context) -> bool:
    """Words that were taken for a name or a date, but are only part of how a worry is put."""
    senses = [context.vocabulary.roles(word.text) for word in span.words]
    if span.role == "member":
        naming = {"member", "alias", "unknown"}
        is_plain = all(own and not own.keys() & naming for own in senses)
        is_verb = span.before.role == "judgement" and span.led_only_by("and", "to")
        is_verb &= len(span.words) == 1 and span.written.islower() and span.after.role != "change"
        is_verb &= bool(span.lead) or span.before.words[-1].text == "to"
        return (is_plain or is_verb) and not context.find(span.text)
    if span.text == "new":
        return True
    if (
        span.role != "period"
        or span.senses.get("time", "part") != "part"
        or any(map(str.isdigit, span.text))
    ):
        return False
    is_dated = any(own.get("time") == "sure" for own in senses)
    is_dated |= span.words[0].text in ("last", "past", "next", "since")
    return not is_dated and not reads(span.words, context)


def _find_metric(spans: Spans, tagged: Tagged) -> None:
    """In "I worry about the Buy Box. Why is it low?", the metric is named only in passing."""
    named = spans.of("member") + spans.of("period")
    taken = {at for span in named for at in range(span.start, span.end)}
    matches = tagged.context.vocabulary.matches([word.text for word in tagged.words])
    found = [
        Span("metric", senses["metric"], tagged.words[start:end], start)
        for start, end, senses in matches
        if senses.keys() == {"metric"} and start not in taken
    ]
    if found:
        spans.insert(max(found, key=lambda span: len(span.words)))


def _find_pointers(spans: Spans, context: Context) -> None:
    """ "The first one", "that state" and "so low" may be read as part of the asking."""
    for span in spans.of("judgement"):
        for word, following in pairwise([*span.words, Word("", spans.next_word(span), " ")]):
            senses, noun = (
                context.vocabulary.roles(word.text),
                context.vocabulary.roles(following.text),
            )
            if context.previous and "ordinal" in senses and following.text == "one":
                spans.insert(
                    Span("ordinal", senses["ordinal"], [word], span.start, span.lead), span
                )
                span.lead = ("one",)
            elif (
                context.previous and word.text == "that" and context.has(noun.get("dimension", ""))
            ):
                spans.insert(Span("reference", "one", [word], span.start), span)
                spans.insert(Span("dimension", noun["dimension"], [following], span.start), span)
            elif word.text == "so" and following.text in _LEVELS:
                spans.insert(Span("change", _LEVELS[following.text], [following], span.start), span)


def _leans_back(spans: Spans, tagged: Tagged) -> bool:
    """Whether it is about the last answer, as "why?" and "is that good?" are."""
    is_placed = any(spans.next_word(span) == "one" for span in spans.of("ordinal"))
    if is_placed or spans.has("reference") or spans.first("edit", "same", "swap", "fix", "add"):
        return True
    texts = {word.text for word in tagged.words}
    is_own = spans.has("metric", "member") or bool(texts & _THE_SHOP)
    is_pointed = bool(texts & {"that", "it", "this"}) and not spans.has("period")
    return tagged.operations["edit"] > 0.5 or (not is_own and (len(texts) <= 5 or is_pointed))
