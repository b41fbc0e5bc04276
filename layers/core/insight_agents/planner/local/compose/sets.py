"""Members picked by what they did or did not do: "bought in 2021 but not in 2022"."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from insight_agents.augmenter import calendar
from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import TIME, Condition, Filter, Grain, Period, Scope, SubsetFilter
from insight_agents.planner.local.compose.draft import Draft, listing
from insight_agents.planner.local.compose.filters import merged
from insight_agents.planner.local.compose.metrics import count_of
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.resolve.labels import GOODS
from insight_agents.planner.local.spans import GRAINS, RANKS, Span, Spans, drop, use

_NEVER = ("not", "never", "no", "nothing", "none", "but not", "neither", "zero", "without")
_CONTRASTS = ("but", "and", "yet")
_BREAKS = ("by", "with", ",", "?", ".", ":", "who", "that", "which", "what", "but", "each", "per")
_ASKING = ("did", "do", "does", "has", "have")
_HOLDS = ("had", "have", "with", "contain", "contained", "include", "included")
_TRADES = ("sold", "money")
_RETURNS = ("again", "returned")
_LATELY = 30
_MOST_BUCKETS = 12


def read_sets(draft: Draft) -> None:
    spans = draft.spans
    for denial in spans.of("not"):
        if denial.text == "but" and denial.after.role == "not":
            denial.after.lead += ("but",)
            drop(denial)
        elif denial.text == "nor" and denial.before.role == denial.after.role:
            denial.after.lead += ("or",)
            drop(denial)
    _out_of(spans)
    for denial in spans.each("not"):
        _absent(denial, draft)
    _in_every(draft)
    _only(draft)
    _both(draft)
    _cohort(draft)
    _holding(spans)


def _out_of(spans: Spans) -> None:
    """ "Of the customers who bought A, how many bought B" counts those customers."""
    owner = spans.find(lambda span: span.entity and span.led_by("of", "among"))
    ask = owner and owner.later(lambda span: span.role == "share" or span.text == "how many")
    if not (owner and ask and owner.after.is_a("verb", "sold") and ask.led_by(",", "what")):
        return
    if ask.after.role in ("verb", "not") and not spans.has(*RANKS):
        owner.counted = owner.entity
        owner.becomes("metric", count_of(str(owner.counted)))
        ask.after.lead += ("but",)
        drop(ask)
        if ask.role == "share":
            spans.insert(replace(ask, used=False, start=owner.start - 1, lead=("what",)), owner)


def all_time(draft: Draft) -> Period | None:
    """For a subset that must not be drawn from the question's own period."""
    loaded = draft.catalogue.span()
    return Period(start=loaded[0], end=loaded[1]) if loaded else None


def _owner(span: Span) -> Span | None:
    """The kind of thing that a later part of the question describes."""
    nouns = [s for s in span.row if s.start < span.start and not s.used and s.entity]
    nouns = [noun for noun in nouns if noun.entity not in GRAINS]
    described = [noun for noun in nouns if noun.after.led_by("who", "that")]
    return next(iter(described or nouns), None)


def _keep(
    draft: Draft, owner: Span, period: Period | None, filters: list[Filter], exclude: bool = False
) -> None:
    name = str(owner.entity)
    is_opening = owner is draft.spans.all[0] and not (owner.counted or owner.led_by("total"))
    if is_opening and not draft.spans.has("dimension", "share"):
        owner.becomes("dimension", name)  # nobody asked how many
    plan = listing(name, period=period, filters=filters)
    draft.filters.append(SubsetFilter(dimension=name, plan=plan, exclude=exclude))


def _are_kin(one: Span, other: Span) -> bool:
    return one.dimension == other.dimension or {one.dimension, other.dimension} <= set(GOODS)


def _scope(until: Span, own: Sequence[Span], draft: Draft) -> list[Filter]:
    """Its own members, and the earlier ones that still hold: "Chairs in May but not in June"."""
    members = [span for span in own if span.role == "member"]
    earlier = [
        span
        for span in draft.spans.of("member")
        if span.start < until.start and span.before.role != "not" and span not in own
    ]
    held = [span for span in earlier if not any(_are_kin(span, other) for other in members)]
    return merged([*held, *members], draft)


def _is_trade(span: Span) -> bool:
    """The noun in "no sales" and "never placed an order"."""
    is_sales = span.is_a("metric", "sales") or span.entity == "order"
    return is_sales and not span.counted


def _breaks(span: Span) -> bool:
    return span.led_by(*_BREAKS) and not (span.role == "member" and span.lead[:1] == ("by",))


def _predicate(denial: Span) -> list[Span]:
    """The unbroken stretch that a "not" denies."""
    parts = [denial.before] * (denial.follows("period") and denial.before.led_by("but"))
    span = denial.after
    while not span.used and not _breaks(span):
        is_listed = parts and span.role == parts[-1].role
        is_part = span.role in ("period", "member", "verb") or span.text == "once"
        is_part |= span.text == "before" and not span.after.role
        is_trade = _is_trade(span) and not any(p.role == "period" or _is_trade(p) for p in parts)
        if not (is_part or is_trade) or (span.led_by("and") and not is_listed):
            break
        parts, span = [*parts, span], span.after
    return parts


def _has_verb(denial: Span, parts: list[Span], is_second: bool) -> bool:
    """Whether it says that nothing was bought. A plain "no sales" is a test on the rows."""
    if not parts or not (denial.text in _NEVER or denial.text.endswith(("nt", " not"))):
        return False
    first = parts[0]
    is_back = first.is_a("verb", *_RETURNS) and denial.earlier(lambda span: span.period)
    is_placed = first.entity == "order" and first.led_by("placed", "place", "made", "make")
    is_narrowed = is_second or any(span.role == "member" for span in parts)
    is_none = is_narrowed and denial.text in ("no", "zero") and any(map(_is_trade, parts))
    is_lacking = denial.before.entity == "order" and first.dimension in GOODS
    is_lacking &= denial.text == "no" and denial.led_by(*_HOLDS)
    return bool(first.is_a("verb", *_TRADES) or is_back or is_placed or is_none or is_lacking)


def _absent(denial: Span, draft: Draft) -> None:
    """ "Products that didn't sell in May", "bought in 2021 but not in 2022"."""
    spans, owner, parts = draft.spans, _owner(denial), _predicate(denial)
    affirmed = denial.earlier(lambda s: s.is_a("verb", *_TRADES) or s.is_a("metric", "sales"))
    placed = denial.earlier(lambda span: span.entity == "order" and span is not owner)
    placed = placed if placed and placed.before.role not in ("number", "test") else None
    affirmed = affirmed or placed
    is_contrast = denial.led_by(*_CONTRASTS) or "but" in denial.text or denial.before in parts
    is_twin = denial.before.role == "member" and denial.before.dimension == denial.after.dimension
    is_second = bool(affirmed or is_twin) and is_contrast and denial.text in _NEVER
    has_verb = _has_verb(denial, parts, is_second)
    if has_verb and not owner and denial.earlier(lambda span: span.entity in GRAINS):
        if parts[0].role == "verb":  # "days when we didn't sell"
            denial.words = [replace(denial.words[0], text="no")]
            parts[0].becomes("metric", "sales")
        return
    if has_verb and not owner and spans.says("what", "whats"):
        owner = spans.insert(denial.implies("dimension", "product", "which"))
    if has_verb and owner and not affirmed and _has_subject(owner):
        # "Which products did customers in Spain never buy"
        between = [span for span in spans if owner.start < span.start < denial.start]
        parts += [span for span in between if span.role == "member" or span.entity == "customer"]
    members = [span for span in parts if span.role == "member"]
    dated = [span for span in parts if span.period]
    is_rival = any(
        span not in parts and _are_kin(span, member)
        for member in members
        for span in spans.of("member")
    )
    is_timed = dated or "since" in spans.tail or denial.after.text == "before"
    if not owner or not (has_verb or (is_second and (is_timed or is_rival))):
        return
    if is_rival and len(dated) == len(spans.of("period")) == 1:
        parts.remove(dated.pop())  # "A and not B in 2021": the year is for both
    until = affirmed if has_verb and affirmed else denial
    filters = _scope(until, members, draft)
    periods = [span.period for span in dated] or [_unsaid(denial, members, is_second, draft)]
    for period in periods:
        _keep(draft, owner, period, filters, exclude=True)
    use(denial, *parts, placed if placed and placed.role == "dimension" else None)
    if spans.has("share") and is_second and owner.after.led_by("who", "that"):
        draft.share_of = Scope(filters=merged(spans.of("member"), draft))
    draft.all_time = not spans.has("period")


def _has_subject(owner: Span) -> bool:
    """Whether someone else does the buying: "products that Spain has not ordered"."""
    after = owner.after
    return after.led_by(*_ASKING) or (after.role == "member" and after.led_only_by("that", "which"))


def _unsaid(denial: Span, members: list[Span], is_second: bool, draft: Draft) -> Period | None:
    """When they were absent, if the words after "not" do not say."""
    earlier, today = denial.earlier(lambda span: span.period), draft.context.today
    is_after = "since" in draft.spans.tail or denial.after.is_a("verb", *_RETURNS)
    if earlier and earlier.period and is_after:
        return Period(start=min(earlier.period.end + DAY, today), end=today)
    if before := denial.later(lambda span: span.text == "before"):
        loaded = all_time(draft)
        if not (earlier and earlier.period and loaded and loaded.start < earlier.period.start):
            raise not_understood(before)
        return Period(start=loaded.start, end=earlier.period.start - DAY)
    if denial.text == "never":
        is_own = earlier and not is_second and earlier.start < 2
        return earlier.period if earlier and is_own else all_time(draft) if earlier else None
    if earlier and not is_second and not members:
        use(earlier)
        return earlier.period
    return None if members or earlier else Period(start=today - _LATELY * DAY, end=today)


def _buyer(span: Span, spans: Spans) -> Span | None:
    """The owner in a question that only says who bought or what sold, and asks for no measure."""
    owner = _owner(span)
    has_verb = any(s.is_a("verb", *_TRADES) or s.entity == "order" for s in spans if s is not owner)
    is_measured = any(s is not owner and not s.entity for s in spans.of("metric"))
    is_measured |= spans.says("much") or spans.has(*RANKS, "change", "test")
    return owner if has_verb and not is_measured else None


def _in_every(draft: Draft) -> None:
    """ "Customers who ordered in every year", "products sold in all four regions"."""
    spans = draft.spans
    for span in spans.of("period"):  # "in each of the last three years"
        owner, unit = _buyer(span, spans), span.period and span.period.unit
        is_each = span.led_by("all", "every") or (
            span.led_by("each") and owner and not owner.counted
        )
        if owner and unit and is_each and span.is_plural and span.before.is_a("verb", *_TRADES):
            for bucket in _buckets(unit, draft):
                _keep(draft, owner, bucket, _scope(span, [], draft))
            span.lead = ("in",)
    for span in spans.of("dimension"):
        number = span.before if span.follows("number") else None
        first = number or span
        known = draft.catalogue.dimension(span.meaning)
        if not first.led_by("every", "all") and not (number and first.led_by("each", "of")):
            continue
        is_bought = first.before.is_a("verb", *_TRADES)
        if number and number.number and known and number.number.value == known.count:
            span.absorb(number)
        owner = _buyer(span, spans)
        if not owner or not is_bought or owner.entity == span.meaning:
            continue
        if owner.role == "metric" and not first.led_by("all") and not owner.after.led_by("who"):
            continue  # "how many customers ordered every month" may ask for a series
        if known:
            having = [Condition(metric=count_of(span.meaning), op=">=", value=known.count)]
            plan = listing(str(owner.entity), having=having)
            draft.filters.append(SubsetFilter(dimension=str(owner.entity), plan=plan))
            use(span)
        elif span.meaning in GRAINS:
            buckets = _buckets(cast(Grain, span.meaning), draft)
            for bucket in buckets:
                _keep(draft, owner, bucket, _scope(span, [], draft))
            is_size = number and number.number and number.number.value == len(buckets)
            use(span, number if is_size else None)


def _buckets(grain: Grain, draft: Draft) -> list[Period]:
    loaded, dated = all_time(draft), draft.spans.find(lambda span: span.period)
    period = dated.period if dated else loaded
    if not (period and loaded):
        return []
    buckets, day = [], max(period.start, loaded.start)
    while day <= min(period.end, loaded.end):
        buckets.append(calendar.whole(day, grain, draft.context.week_start))
        day = buckets[-1].end + DAY
        if len(buckets) > _MOST_BUCKETS:
            raise beyond(f"who is in every one of over {_MOST_BUCKETS} {grain}s")
    return buckets


def _is_sole(span: Span, word: Span | None, spans: Spans) -> bool:
    """Whether it is what a verb acts on, with "only" beside the two."""
    link = span.before.before if span.before is word else span.before
    is_object = link.is_a("verb", "sold") or span.led_by("use", "used", "uses")
    is_object |= link.entity == "order" and link.after.led_by(*_HOLDS) and span.dimension in GOODS
    leads = (link.lead if link.role == "verb" else ()) + span.lead
    is_beside = word in (link.before, span.before, span.after) or spans.next_word(span) == "only"
    return is_object and (is_beside or "only" in leads or "solely" in leads)


def _only(draft: Draft) -> None:
    """ "Customers who only bought Furniture" bought nothing else."""
    spans = draft.spans
    word = spans.find(lambda s: s.text in ("only", "nothing else") and not s.after.number)
    target = spans.find(
        lambda span: span.role in ("member", "period") and _is_sole(span, word, spans)
    )
    owner = _owner(target) if target else None
    if not target or not owner or spans.has(*RANKS):
        return
    others: list[Filter] = []
    if target.period:
        days = listing("day", period=target.period)
        others = [SubsetFilter(dimension=TIME, plan=days, exclude=True)]
    elif target.role == "member":
        alike = [span for span in spans.of("member") if span.dimension == target.dimension]
        rules = [rule for rule in merged(alike, draft) if rule.kind != "number"]
        others = [rule.model_copy(update={"exclude": True}) for rule in rules]
    if len(others) == 1:
        _keep(draft, owner, all_time(draft) if target.period else None, others, exclude=True)
        use(word)


def _both(draft: Draft) -> None:
    """ "Customers who bought in both 2021 and 2022", "orders with both A and B"."""
    for first in draft.spans:
        links: list[Span] = []
        second = first.after
        while second.is_a("edit", "add", "same") or second.is_a("verb", "sold", "again"):
            links, second = [*links, second], second.after
        owner = _owner(first)
        is_pair = first.role == second.role and first.role in ("member", "period")
        if not (is_pair and owner and owner.entity != first.dimension):
            continue
        is_bought = owner.entity in ("customer", "order") and first.dimension in GOODS
        is_bought &= first.before.is_a("verb", "sold") or first.before.used
        is_bought |= bool(owner.counted) and first.dimension == "product"
        is_said = first.led_by("both") or links or second.led_by("also", "again", "well")
        is_said = is_said or draft.spans.next_word(second) == "both"
        is_joint = owner.entity in ("customer", "order", "product") or _buyer(first, draft.spans)
        is_placed = (first.led_by("both") or links) and not first.before.is_a("verb")
        if draft.spans.has(*RANKS) and is_placed:
            raise beyond("one ranking across both. Ask for each in turn")
        if not (is_joint and (is_said or (is_bought and second.lead == ("and",)))):
            continue
        # A share is of the first of the two, which therefore stays the question's own.
        picked = second if draft.spans.has("share") and (links or first.period) else first
        if picked is second and first.led_by("both"):
            raise not_understood(second)
        _keep(draft, owner, picked.period, _scope(first, [picked], draft))
        use(picked, *links)
        if picked is second and owner.after.led_by("who", "that"):
            draft.share_of = Scope(filters=first.filters)


def _cohort(draft: Draft) -> None:
    """ "How many of May's customers came back in June", "June's sales to May's buyers"."""
    spans = draft.spans
    dated = [span for span in spans.of("period") if span.period]
    owner = spans.find(lambda span: span.entity == "customer")
    if len(dated) != 2 or not owner or spans.has("versus", "change", "not", *RANKS):
        return
    first, second = dated
    verbs = [s for s in spans.of("verb", *_TRADES, *_RETURNS) if s.after is second]
    if not verbs or second.led_by("and", "or") or owner.start > verbs[0].start:
        return
    is_measured = any(s.role == "metric" and not s.entity for s in (first.before, first.after))
    picked = second if is_measured or spans.has("share") else first
    _keep(draft, owner, picked.period, [])
    use(picked, *spans.of("verb", *_RETURNS), *spans.of("edit", "add", "same"))


def _holding(spans: Spans) -> None:
    """ "The average value of orders that include X" is about those orders, whole."""
    for owner in spans:
        verb = owner.after if owner.after.is_a("verb", "sold") else None
        member = (verb or owner).after
        is_linked = owner.after.led_by("who", "that", "which", "with", "including", "having")
        is_linked |= bool(verb and verb.text.startswith("contain"))
        is_asked = bool(owner.earlier(lambda span: span.role in ("metric", "dimension")))
        is_asked |= owner.led_by("much") and bool(member.later(lambda span: span.role == "verb"))
        is_agent = owner.lead == ("by",) and owner.before.role == "verb"
        is_rows = owner.counted or (owner.is_governed and not is_agent)
        is_whole = owner.entity in ("customer", "order") and not is_rows
        if owner.entity and is_whole and is_asked and is_linked and member.dimension in GOODS:
            plan = listing(owner.entity, filters=member.filters)
            member.filters = [SubsetFilter(dimension=owner.entity, plan=plan)]
            use(owner, verb)
