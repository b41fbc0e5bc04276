"""Parts of a question that pick members by a plan of their own: "our top ten", "who never…"."""

from collections.abc import Callable
from dataclasses import replace

from insight_agents.augmenter.calendar import DAY
from insight_agents.domain.plan import Condition, Filter, Period, Plan, SubsetFilter
from insight_agents.planner.local.compose.draft import Draft, column, listing
from insight_agents.planner.local.compose.superlatives import Superlative, superlatives
from insight_agents.planner.local.resolve.labels import GOODS
from insight_agents.planner.local.spans import GRAINS, TOGETHER, WHICH, Span, Spans, use

KINDS = ("new_customers", "repeat_customers", "returning_customers")
_INSIDE = ("of", "for", "from", "in", "within", "by", "among", "did", "on", "do", "does", "to")
_NEVER = ("not", "never", "no", "nothing", "none", "but not")
_LATELY = 30


def read_subsets(draft: Draft, compose: Callable[[Spans], Plan]) -> None:
    for phrase in superlatives(draft.spans):
        if parts := _nested(phrase, draft.spans):
            _nest(parts, compose, draft)
            break
    _kinds(draft.spans)
    for denial in draft.spans.each("not"):
        _absent(denial, draft)
    _both(draft)
    _holding(draft.spans)


def inherit(filters: list[Filter], draft: Draft) -> list[Filter]:
    """A subset with no period of its own is drawn from the question's period and members."""
    plain = [rule for rule in draft.filters if rule.kind != "subset"]
    found = []
    for rule in filters:
        if rule.kind == "subset" and not rule.plan.period:
            is_ranked = rule.plan.order or (rule.plan.having and rule.plan.metrics[0] not in KINDS)
            scope = rule.plan.filters + (plain if is_ranked else [])
            plan = rule.plan.model_copy(update={"period": draft.period, "filters": scope})
            rule = rule.model_copy(update={"plan": plan})
        found.append(rule)
    return found


def _nested(phrase: Superlative, spans: Spans) -> list[Span]:
    """The spans of a ranking that picks the question's members. None, if it is the question."""
    parts = _extent(phrase)
    noun = next((part for part in parts if part.role == "dimension"), None)
    if not noun:
        return []
    is_compared = spans.has("versus") or any(s not in parts for s in spans.of("change"))
    if len(spans.of("period")) > 1 + is_compared:
        before, after = parts[0].before, parts[-1].after
        if before.role == "period" and parts[0].led_only_by("'s"):
            return [before, *parts]
        if (
            after.role == "period"
            and not after.led_by("and", "or")
            and not after.after.led_by("and", "or")
        ):
            return [*parts, after]
    first = parts[0].before if parts[0].led_by("'s") else parts[0]
    outer = [span for span in spans if span not in parts]
    is_asked = any(span.role in ("metric", "verb") and not span.led_by("by") for span in outer)
    groups = [span for span in outer if span.role == "dimension" and span.meaning != noun.meaning]
    groups = [span for span in groups if span.text != "who" or span.start < first.start]
    is_split = any(s.start < first.start or not s.led_by("each", "every", "within") for s in groups)
    is_split &= is_asked or any(span.led_by(*WHICH) or span.is_governed for span in groups)
    is_rival = bool(groups) and any(
        s.role in ("high", "low") and not s.led_by("and") for s in outer
    )
    is_summed = spans.says(*TOGETHER) or any(s.counted and s.start < first.start for s in outer)
    is_summed |= first.led_by("total")
    is_summed &= phrase.is_many and is_asked and not spans.has("share")
    is_inner = first.led_by(*_INSIDE) and (is_split or is_rival or is_summed)
    return parts if is_inner or first.before.is_a("not") else []


def _extent(phrase: Superlative) -> list[Span]:
    """ "The top 3 products by profit", or "the product that sold the most units"."""
    parts = phrase.spans
    if not phrase.noun:
        first = parts[0].before if parts[0].before.role == "verb" else parts[0]
        noun = first.before
        if noun.role != "dimension" or not first.led_by("that", "which", "who", "with"):
            return []
        opening = [noun.before] * noun.follows("number") + [noun] + [first] * (first not in parts)
        return opening + parts
    after = parts[-1].after
    return parts + [after] * (after.role == "metric" and after.led_by("by"))


def _nest(parts: list[Span], compose: Callable[[Spans], Plan], draft: Draft) -> None:
    spans, first = draft.spans, parts[0]
    noun = next(part for part in parts if part.role == "dimension")
    is_shown = not (first.before.is_a("not") or noun.meaning in GRAINS or spans.has("share"))
    is_shown &= len(superlatives(spans)) == 1 and not spans.find(lambda span: span.counted)
    picked = spans.insert(Span("member", "subset", noun.words, first.start, first.lead), first)
    for part in parts:
        spans.all.remove(part)
    first.lead = ()
    plan = compose(Spans(parts))
    picked.filters = [SubsetFilter(dimension=column(noun.meaning), plan=plan)]
    use(*spans.of("reference"))
    if is_shown and (plan.limit == 1 or not spans.says(*TOGETHER)):
        draft.group(noun.meaning)
        draft.optional += [noun.meaning] * (plan.limit != 1 and not spans.says("each", "their"))


def _kinds(spans: Spans) -> None:
    """ "Sales from new customers"."""
    kinds = spans.of("metric", *KINDS)
    asked = [s for s in spans if s.role in ("metric", "verb", "dimension") and s not in kinds]
    asked = [span for span in asked if span.entity != "customer" and span.entity not in GRAINS]
    is_source = any(
        span.led_by("from", "for", "to", "among", "of", "did", "do", "by", "between")
        or (span.after in asked and span.after.role == "metric" and not span.after.lead)
        for span in kinds
        if not span.counted and span.before.role not in ("high", "low")
    )
    for span in kinds if is_source and any(s.role != "dimension" for s in asked) else ():
        having = [Condition(metric=span.meaning, op=">", value=0)]
        plan = listing("customer", span.meaning, having=having)
        span.becomes("member", "subset")
        span.filters = [SubsetFilter(dimension="customer", plan=plan)]


def _owner(span: Span) -> Span | None:
    nouns = (s for s in span.row if s.start < span.start and not s.used)
    return next((noun for noun in nouns if noun.entity and noun.entity not in GRAINS), None)


def _absent(denial: Span, draft: Draft) -> None:
    """ "Products that didn't sell in May", "bought in 2021 but not in 2022"."""
    spans, after, owner = draft.spans, denial.after, _owner(denial)
    is_placed = after.entity == "order" and after.led_by("placed", "place", "made", "make")
    has_verb = after.is_a("verb", "sold", "money") or is_placed
    has_verb &= denial.text in _NEVER or denial.text.endswith(("nt", " not"))
    is_second = denial.text in _NEVER and (
        denial.led_by("but", "and", "yet") or "but" in denial.text
    )
    is_second &= bool(denial.earlier(lambda s: s.is_a("verb", "sold") or s.is_a("metric", "sales")))
    if has_verb and not owner and denial.earlier(lambda span: span.entity in GRAINS):
        denial.words = [replace(denial.words[0], text="no")]  # "days when we didn't sell"
        after.becomes("metric", "sales")
        return
    if has_verb and not owner and spans.says("what", "whats"):
        owner = spans.insert(denial.implies("dimension", "product", "which"))
    later = [s for s in spans if s.start > denial.start and s.role in ("period", "member", "verb")]
    filters = [rule for span in later for rule in span.filters]
    period = next((span.period for span in later if span.period), None)
    is_alike = any(
        denial.earlier(lambda s, d=span.dimension: d and s.dimension == d) for span in later
    )
    if (
        not owner
        or not owner.entity
        or not (has_verb or (is_second and (period or is_alike or "since" in spans.tail)))
    ):
        return
    earlier, today = denial.earlier(lambda span: span.period), draft.context.today
    if "since" in spans.tail and earlier and earlier.period:
        period = Period(start=min(earlier.period.end + DAY, today), end=today)
    elif not (period or filters or earlier or denial.text == "never"):
        period = Period(start=today - _LATELY * DAY, end=today)
    elif earlier and not is_second:
        period = earlier.period
        use(earlier)
    use(denial, *later, after if has_verb else None, *(s for s in spans if s.text == "once"))
    plan = listing(owner.entity, period=period, filters=filters)
    draft.filters.append(SubsetFilter(dimension=owner.entity, plan=plan, exclude=True))
    draft.all_time = not spans.has("period")


def _both(draft: Draft) -> None:
    """ "Customers who bought in both 2021 and 2022", "orders with both A and B"."""
    for first in draft.spans:
        links, second = [], first.after
        while second.is_a("edit", "add", "same") or second.is_a("verb", "sold", "again"):
            links, second = [*links, second], second.after
        owner = _owner(first)
        is_pair = first.role == second.role and first.role in ("member", "period")
        is_both = first.led_by("both") or bool(links) or second.led_by("also", "again")
        is_both |= bool(
            owner and owner.counted and first.dimension == "product" and second.lead == ("and",)
        )
        if is_pair and is_both and owner and owner.entity in ("customer", "order", "product"):
            if first.dimension != owner.entity:
                plan = listing(owner.entity, period=first.period, filters=first.filters)
                draft.filters.append(SubsetFilter(dimension=owner.entity, plan=plan))
                use(first, *links)


def _holding(spans: Spans) -> None:
    """ "The average value of orders that include X" is about those orders, whole."""
    for owner in spans:
        verb = owner.after if owner.after.is_a("verb", "sold") else None
        member = (verb or owner).after
        is_linked = owner.after.led_by("who", "that", "which", "with", "including", "having")
        is_linked |= bool(verb and verb.text.startswith("contain"))
        is_asked = owner.earlier(lambda span: span.role in ("metric", "dimension"))
        is_whole = owner.entity in ("customer", "order") and not (
            owner.counted or owner.is_governed
        )
        if owner.entity and is_whole and is_asked and is_linked and member.dimension in GOODS:
            plan = listing(owner.entity, filters=member.filters)
            member.filters = [SubsetFilter(dimension=owner.entity, plan=plan)]
            use(owner, verb)
