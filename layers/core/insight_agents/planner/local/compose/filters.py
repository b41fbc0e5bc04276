"""Members as filters: kept or left out, added up or set side by side."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from insight_agents.domain.plan import Filter, MemberFilter, Period
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.context import not_understood
from insight_agents.planner.local.spans import RANKS, TOGETHER, Span, Spans, drop, use

EXCLUDED = "excluded"
"""The meaning of a member or period that the question leaves out."""
_LISTS = ("and", "or", "&", "nor")
_IN_LIST = (*_LISTS, ",", "+", "the", "/", "plus", "also", "in", "for", "from", "to")
_APART = ("each", "separately", "respectively", "individually", "respective", "split")
_AWAY = ("out", "aside")
_PASSED = ("sold", "shipped", "money")
_CORRECTS = ("not", "rather than", "instead of")


def settle_choices(spans: Spans) -> None:
    """ "More coffee or more tea" weighs once."""
    for span in spans:
        is_again = span.meaning == "more" and span.earlier(lambda other: other.meaning == "more")
        if is_again and span.lead == ("or",) and span.after.role == "member":
            span.after.lead = span.lead
            drop(span)


def read_denials(spans: Spans) -> None:
    """Finds what each "not" applies to: members and periods to leave out, or a slip to ignore."""
    _settle_but(spans)
    for denial in spans.each("not"):
        before, target = denial.before, _target(denial)
        ending = denial.words[-1].text
        is_trailing = denial.follows("member") and (ending.endswith("ed") or ending in _AWAY)
        if target.role == "member" and _is_both_ways(denial):
            kept = spans.insert(replace(target, lead=("with",)), denial)
            spans.insert(denial.implies("versus", "versus"), denial)
            kept.meaning = "side"
            use(*(span for span in [before] if span.role == "versus"))
        if _is_slip(denial, target, spans):
            use(denial, target)
        elif denial.text == "out" and before.meaning == EXCLUDED:  # "leave Germany out"
            use(denial)
        elif target.role in ("member", "period") and len(target.lead) < 4 and not is_trailing:
            _exclude(target, forwards=True)
            use(denial)
        elif before.role == "member" and not before.used and not spans.has("versus"):
            _exclude(before, forwards=False)
            use(denial)


def _is_both_ways(denial: Span) -> bool:
    """ "With and without a coupon"."""
    link = denial.before.lead if denial.follows("versus") else denial.lead[:-1]
    return denial.text == "without" and link[-1:] == ("with",)


def _settle_but(spans: Spans) -> None:
    """ "But" leaves something out after "every" or "all", and not in "the same but for France"."""
    for span in spans:
        is_all = span.before.led_by("every", "all", "any", "each") or span.led_by("all")
        is_but = span.lead[:1] == ("but",) and span.led_only_by("but", "the")
        if span.is_a("not") and span.text == "but" and not is_all:
            use(span)
        elif span.role == "member" and is_all and is_but:
            spans.insert(span.implies("not", "not"), span)


def _target(denial: Span) -> Span:
    """Skips the noun in "excluding sales to Germany" and the verb in "not sold in Germany"."""
    span = denial.after
    is_noun = (span.entity or span.is_a("metric", "sales")) and not span.counted
    is_asked = denial.earlier(lambda other: other.role in ("metric", "verb", "dimension"))
    is_between = (is_noun and is_asked and span.after.lead) or span.is_a("verb", *_PASSED)
    if span.after.role == "member" and is_between:
        use(span)
        return span.after
    return span


def _is_slip(denial: Span, target: Span, spans: Spans) -> bool:
    """ "By units, not revenue" and "March, not April" leave nothing out."""
    if denial.text not in _CORRECTS or denial.led_by("but") or target.used:
        return False
    if target.role in ("share", "money", "statistic"):
        return True
    rivals = [s for s in spans if s is not target and s.role == target.role]
    if target.role in ("member", "period") and (len(rivals) > 1 or spans.has("metric", "verb")):
        rivals = [span for span in rivals if span.start < denial.start]  # the rest are its list
    rivals = [span for span in rivals if span.start < denial.start or not span.led_by(*_LISTS)]
    return target.role in ("metric", "dimension", "member", "period") and any(
        rival.dimension == target.dimension and not _is_inside(target.period, rival.period)
        for rival in rivals
    )


def _is_inside(inner: Period | None, outer: Period | None) -> bool:
    return bool(inner and outer and outer.start <= inner.start and inner.end <= outer.end)


def _exclude(span: Span, forwards: bool) -> None:
    """Leaves out this span, and the others in its list."""
    if len(span.filters) > 1 or any(rule.kind == "number" for rule in span.filters):
        raise not_understood(span)
    span.meaning = EXCLUDED
    span.filters = _opposite(span.filters)
    other = span.after if forwards else span.before
    second = other if forwards else span
    is_listed = second.led_by(*_LISTS) or (
        second.lead == (",",) and other.dimension == span.dimension
    )
    if other.role == span.role and is_listed and second.led_only_by(*_IN_LIST):
        _exclude(other, forwards)


def _opposite(filters: list[Filter]) -> list[Filter]:
    return [r.model_copy(update={"exclude": not r.exclude}) for r in filters if r.kind != "number"]


def read_filters(draft: Draft) -> None:
    _the_others(draft)
    members = draft.spans.take("member")
    named = [span for span in members if span.meaning != EXCLUDED and span.filters]
    sides = _sides(named, members, draft)
    draft.sides += [span.filters for span in sides]
    rest = [span for span in members if span not in sides]
    draft.filters += merged(rest, draft)
    for dimension in dict.fromkeys(span.dimension for span in named if span not in sides):
        alike = [
            s for s in named if s.dimension == dimension and s.meaning not in ("test", "subset")
        ]
        if len(alike) > 1 or any(span.meaning == "reference" and span.family for span in alike):
            _listed(dimension, alike, draft)


def _the_others(draft: Draft) -> None:
    """As a follow-up, "and everywhere else?" turns the last filter round."""
    rest = draft.spans.find(lambda s: s.role == "not" and s.words[-1].text in ("else", "others"))
    named = [r for r in (draft.base.filters if draft.base else ()) if r.kind == "members"]
    if rest and len(named) == 1 and not (named[0].exclude or draft.spans.has("member", "versus")):
        rest.becomes("member", EXCLUDED)
        rest.filters = [named[0].model_copy(update={"exclude": True})]


def merged(spans: Sequence[Span], draft: Draft) -> list[Filter]:
    """Members of one dimension are alternatives, so they make one filter."""
    rules = [rule for span in spans for rule in span.filters]
    named = [
        rule.dimension
        for rule in rules
        if rule.kind in ("members", "contains") and not rule.exclude
    ]
    members: dict[tuple[str, bool], list[str]] = {}
    others: list[Filter] = []
    for rule in rules:
        if rule.kind == "members":
            members.setdefault((rule.dimension, rule.exclude), []).extend(rule.members)
        elif rule.kind == "contains" and not rule.exclude and named.count(rule.dimension) > 1:
            names = draft.context.index.names(rule.dimension).containing(rule.text)
            members.setdefault((rule.dimension, False), []).extend(names)
        else:
            others.append(rule)
    return [
        MemberFilter(dimension=dimension, members=list(dict.fromkeys(names)), exclude=exclude)
        for (dimension, exclude), names in members.items()
    ] + others


def _compared(named: Sequence[Span], spans: Spans) -> tuple[Span, Span] | None:
    """The two members that "vs", "than" or "or" stands between."""
    is_weighed = spans.has("versus") or any(span.meaning == "more" for span in spans)
    is_weighed |= spans.has(*RANKS) and not spans.had("dimension")
    is_dated = len(spans.of("period")) > 1 or any(s.meaning != "versus" for s in spans.of("versus"))
    for first, second in pairwise(named):
        link = second.earlier(lambda span: span.role in ("versus", "member", "period"))
        if link and link.is_a("versus", "versus"):
            return first, second
        links = ("or", "and", "with", "to", "&") if spans.has("versus") else ("or",)
        if is_weighed and not is_dated and second.led_by(*links):
            return first, second
    return None


def _sides(named: list[Span], members: list[Span], draft: Draft) -> list[Span]:
    """Compared things that are not plain members of one dimension each get a plan."""
    spans = draft.spans
    rest = spans.first("not")
    if rest and rest.before.is_a("versus") and named and named[-1].filters[0].kind != "number":
        other = rest.implies("member", EXCLUDED)  # "Germany vs the rest"
        other.filters = _opposite(named[-1].filters)
        use(rest)
        pair: tuple[Span, Span] | None = (named[-1], other)
    else:
        pair = _compared(members, spans)
    if not pair:
        return []
    is_plain = all(
        s.meaning in ("", "reference") and not (s.family and not s.meaning) for s in pair
    )
    if is_plain and pair[0].dimension == pair[1].dimension:
        draft.group(pair[0].dimension)
        return []
    use(*spans.of("versus", "versus"), *(span for span in spans if span.meaning == "more"))
    alike = [s for s in named if s.dimension == pair[0].dimension == pair[1].dimension]
    return list(dict.fromkeys([*alike, *pair]))


def _listed(dimension: str, alike: list[Span], draft: Draft) -> None:
    """Several members of one dimension: shown apart, added up, or both when it is not said."""
    spans = draft.spans
    is_gap = alike[0].led_by("between") and len(spans.of("period")) < 2
    if is_gap:
        use(*spans.of("change"))
    if dimension in draft.groups or any(s.family and s.meaning != "reference" for s in alike):
        return
    is_pointed = alike[0].meaning == "reference" and not (spans.says(*TOGETHER) or draft.named)
    if is_gap or is_pointed or spans.says(*_APART):
        draft.group(dimension)
    elif not (spans.says(*TOGETHER) or spans.has("share", *RANKS) or draft.summary):
        draft.group(dimension)
        draft.optional.append(dimension)
