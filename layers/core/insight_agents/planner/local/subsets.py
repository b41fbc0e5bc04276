"""Parts of a question that pick members by a plan of their own: "our top ten", "who never…"."""

from collections.abc import Callable

from datetime import timedelta

from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Condition, Filter, Period, Plan, SubsetFilter
from insight_agents.planner.local.draft import Draft, column, listing
from insight_agents.planner.local.naming import dimension_of, is_governed
from insight_agents.planner.local.ranking import Phrase, phrases
from insight_agents.planner.local.spans import GRAINS, Span, Spans, use

Compose = Callable[[Spans], Plan]
_KINDS = ("new_customers", "repeat_customers", "returning_customers")
_INSIDE = ("of", "for", "from", "in", "within", "by", "among", "did", "on", "do", "does", "to")
_TOGETHER = ("together", "combined", "altogether", "total")
_ABSENT = (
    "not",
    "never",
    "no",
    "nothing",
    "none",
    "didnt",
    "havent",
    "hasnt",
    "dont",
    "doesnt",
    "hadnt",
    "but not",
)


def read_subsets(draft: Draft, compose: Compose) -> None:
    spans = draft.spans
    found = phrases(spans)
    for phrase in found:
        if phrase.noun and (periods := _nesting(phrase, found, spans)) is not None:
            _nest(phrase, periods, draft, compose)
            break
    _kinds(draft)
    _absent(draft)
    _both(draft)
    _holding(draft)


def _nesting(phrase: Phrase, found: list[Phrase], spans: Spans) -> list[Span] | None:
    """The periods that belong to a nested ranking, or None if it is the question's own."""
    first, noun = phrase.spans[0], phrase.noun
    assert noun
    before = spans.before(first)
    owned = before if before.role == "period" and first.lead == ("'s",) else None
    opener = owned or first
    after = spans.after(noun)
    after = spans.after(after) if after.role == "metric" and after.led_by("by") else after
    dated = list(spans.of("period"))
    is_compared = spans.first("versus") or spans.first("change")
    has_own = len(dated) > (2 if is_compared else 1)
    own = [owned or after] if has_own and (owned or after.role == "period") else []
    is_inside = opener.led_by(*_INSIDE)
    others = [s for s in spans.of("dimension") if s.meaning != noun.meaning]
    rivals = [p for p in found if p is not phrase and not p.word.led_by("and")]
    has_metric = any(
        s.role in ("metric", "verb") and s not in phrase.modifiers and not s.led_by("by")
        for s in spans
    )
    is_split = any(not s.led_by("each", "every", "within") or s.start < first.start for s in others)
    is_split = is_split and (has_metric or any(s.led_by("which", "what") for s in others))
    is_many = bool(phrase.number) or noun.is_plural
    is_whole = (
        is_many
        and has_metric
        and not spans.first("share")
        and (spans.says(*_TOGETHER[:3]) or any(s.counted and s.start < first.start for s in spans))
    )
    is_denied = spans.before(opener).is_a("not")
    if (
        is_denied
        or own
        or (
            is_inside
            and (
                is_split
                or is_whole
                or (rivals and others)
                or (is_compared and has_metric and not spans.first("change"))
            )
        )
    ):
        return own
    return None


def _nest(phrase: Phrase, periods: list[Span], draft: Draft, compose: Compose) -> None:
    spans, noun = draft.spans, phrase.noun
    assert noun
    parts = phrase.spans + periods
    if (after := spans.after(noun)).role == "metric" and after.led_by("by"):
        parts.append(after)
    parts.sort(key=lambda span: span.start)
    is_denied = spans.before(parts[0]).is_a("not")
    is_many = (bool(phrase.number) or noun.is_plural) and not is_denied
    is_ranked = len(phrases(spans)) > 1 or any(s.counted for s in spans)
    lead, place = parts[0].lead, spans.all.index(parts[0])
    parts[0].lead = ()
    spans.all = [span for span in spans.all if span not in parts]
    plan = compose(Spans(parts))
    picked = Span("member", "subset", noun.words, parts[0].start, lead)
    picked.filters = [SubsetFilter(dimension=column(noun.meaning), plan=plan)]
    spans.all.insert(place, picked)
    for pointer in spans.of("reference"):
        use(pointer)
    if noun.meaning not in GRAINS and not is_denied and not is_ranked and not spans.first("share"):
        if not is_many or spans.says("each", "their"):
            draft.group(noun.meaning)
        elif not spans.says(*_TOGETHER):
            draft.group(noun.meaning)
            draft.optional.append(noun.meaning)


def _kinds(draft: Draft) -> None:
    """ "Sales from new customers"."""
    spans = draft.spans
    for span in spans.of("metric", *_KINDS):
        asked = spans.nearest(span, lambda s: s.role in ("metric", "verb", "dimension"))
        is_source = span.led_by(
            "from", "by", "for", "to", "among", "of", "did", "do"
        ) and not spans.first("high")
        after = spans.after(span)
        is_source |= after.role == "metric" and not after.lead
        if (
            is_source
            and (asked or after.role in ("metric", "verb"))
            and not (asked and asked.meaning == "customers")
        ):
            having = [Condition(metric=span.meaning, op=">", value=0)]
            plan = listing("customer", span.meaning, having=having)
            span.role, span.meaning, span.counted = "member", "subset", None
            span.filters = [SubsetFilter(dimension="customer", plan=plan)]


def _owner(spans: Spans, before: Span) -> Span | None:
    owners = [s for s in spans if s.entity and s.start < before.start and s.entity not in GRAINS]
    return owners[0] if owners else None


def _absent(draft: Draft) -> None:
    """ "Products that didn't sell in May", "bought in 2021 but not in 2022"."""
    spans = draft.spans
    for denial in spans.of("not"):
        after = spans.after(denial)
        has_verb = after.is_a("verb", "sold", "money") or (
            after.entity == "order"
            and denial.text not in ("no", "without")
            and after.led_by("placed", "place", "made")
        )
        is_second = bool(
            spans.nearest(denial, lambda s: s.is_a("verb", "sold") or s.is_a("metric", "sales"))
        ) and (denial.led_by("but", "and", "yet") or denial.text == "but not")
        if denial.text not in _ABSENT and not has_verb:
            continue
        owner = _owner(spans, denial)
        days = spans.first("dimension", *GRAINS) or next(
            (s for s in spans if s.counted in GRAINS), None
        )
        if not owner and days and has_verb:
            after.role, after.meaning, after.lead, denial.words = "metric", "sales", (), _no(denial)
            continue
        if not owner and has_verb and spans.says("what"):
            owner = Span("dimension", "product", denial.words, -1, ("which",))
            spans.all.insert(0, owner)
        if not owner or not owner.entity or not (has_verb or is_second):
            continue
        later = [
            s for s in spans if s.start > denial.start and s.role in ("period", "member", "verb")
        ]
        when = next((span for span in later if span.period), None)
        if (
            is_second
            and not has_verb
            and not when
            and not any(
                dimension_of(s) == dimension_of(o)
                for s in later
                for o in spans.of("member")
                if o.start < denial.start
            )
        ):
            continue
        filters = [rule for span in later for rule in span.filters]
        if not when and not filters and "since" not in spans.tail and not spans.first("period"):
            start = draft.context.today - timedelta(days=30)
            when = Span("period", "", [], 0, period=Period(start=start, end=draft.context.today))
        plan = listing(owner.entity, period=when and when.period, filters=filters)
        if "since" in spans.tail and (earlier := spans.first("period")) and earlier.period:
            start = earlier.period.end + DAY
            plan = listing(
                owner.entity, period=Period(start=start, end=max(start, draft.context.today))
            )
        use(
            denial,
            *later,
            after if has_verb else None,
            *(s for s in spans.of("number") if s.text == "once"),
        )
        draft.filters.append(SubsetFilter(dimension=owner.entity, plan=plan, exclude=True))
        draft.all_time = not is_second or not spans.first("period")


def _no(denial: Span) -> list:  # type: ignore[type-arg]
    from dataclasses import replace

    return [replace(denial.words[0], text="no")]


def _both(draft: Draft) -> None:
    """ "Customers who bought in both 2021 and 2022", "orders with both A and B"."""
    spans = draft.spans
    for first in spans:
        second = spans.after(first)
        if second.is_a("edit", "add", "same") or second.is_a("verb", "sold"):
            second = spans.after(second)
        is_pair = first.role == second.role and first.role in ("member", "period")
        is_again = spans.before(second) is not first or second.led_by("also", "again")
        owner = _owner(spans, first)
        if not (is_pair and owner and owner.entity and (first.led_by("both") or is_again)):
            continue
        if (
            owner.entity not in ("customer", "order", "product")
            or dimension_of(first) == owner.entity
        ):
            continue
        plan = listing(owner.entity, period=first.period, filters=first.filters)
        draft.filters.append(SubsetFilter(dimension=owner.entity, plan=plan))
        use(first, spans.before(second))


def _holding(draft: Draft) -> None:
    """ "The average value of orders that include X" is about those orders, whole."""
    spans = draft.spans
    for owner in spans:
        after = spans.after(owner)
        verb = after if after.is_a("verb", "sold") or after.role == "contains" else None
        member = spans.after(after) if verb else after
        is_asked = spans.nearest(owner, lambda s: s.role in ("metric", "dimension"))
        if owner.entity not in ("customer", "order") or owner.counted or not is_asked:
            continue
        is_linked = after.led_by("who", "that", "which") or member.led_by(
            "including", "included", "include", "with"
        )
        is_linked |= after.role == "contains"
        if member.role != "member" or not is_linked or is_governed(owner, spans):
            continue
        if dimension_of(member) not in ("product", "sku", "category", "sub_category", "brand"):
            continue
        plan = listing(owner.entity, filters=member.filters)
        member.filters = [SubsetFilter(dimension=owner.entity, plan=plan)]
        use(owner, verb)


def inherit(filters: list[Filter], draft: Draft) -> list[Filter]:
    """A subset with no period of its own is drawn from the question's period and members."""
    plain = [rule for rule in filters if rule.kind != "subset"]
    found = []
    for rule in filters:
        if rule.kind == "subset" and not rule.plan.period:
            is_ranked = rule.plan.limit or rule.plan.having
            scope = rule.plan.filters + (plain if is_ranked else [])
            plan = rule.plan.model_copy(update={"period": draft.period, "filters": scope})
            rule = rule.model_copy(update={"plan": plan})
        found.append(rule)
    return found
