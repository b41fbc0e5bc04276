"""Rankings inside a question, which pick its members: "the sales of last year's best product"."""

from collections.abc import Callable

from insight_agents.domain.plan import Condition, Filter, Plan, SubsetFilter
from insight_agents.planner.local.compose.draft import Draft, column, listing
from insight_agents.planner.local.compose.metrics import count_of
from insight_agents.planner.local.compose.sets import all_time, read_sets
from insight_agents.planner.local.compose.superlatives import Superlative, superlatives
from insight_agents.planner.local.context import beyond
from insight_agents.planner.local.resolve.labels import GOODS
from insight_agents.planner.local.spans import (
    GRAINS,
    RANKS,
    TOGETHER,
    WHICH,
    Span,
    Spans,
    about,
    use,
)

KINDS = ("new_customers", "repeat_customers", "returning_customers")
_INSIDE = ("of", "for", "from", "in", "within", "by", "among", "did", "on", "do", "does", "to")
_AMONG = ("of", "among", "amongst", "within", "from")
_COPULAS = ("is", "are", "was", "were")
_STILL = ("in", "also", "still")
_OWNS = (("'",), ("'s",))

Compose = Callable[[Spans], Plan]


def read_subsets(draft: Draft, compose: Compose) -> None:
    spans = draft.spans
    read_sets(draft)
    _newcomers(spans)
    _kinds(spans)
    found = superlatives(spans)
    # Of two rankings the later picks the members, unless the question opens "in the best region".
    opens = found and _opening(found[0].spans).lead[:1] in {(word,) for word in _INSIDE}
    for phrase in found if opens else reversed(found):
        if not (parts := _extent(phrase)):
            continue
        _contents(phrase, spans)
        _beside(parts, spans)
        if _is_sifted(phrase, parts, draft):
            _sift(parts + _own_period(parts, spans, 1), compose, draft)
        elif (dated := _own_period(parts, spans, _compared(parts, spans))) or _is_inner(
            phrase, parts, spans
        ):
            _nest(parts + dated, compose, draft)
        else:
            continue
        return


def inherit(filters: list[Filter], draft: Draft) -> list[Filter]:
    """A subset is drawn from the question's members, and its period if it has none of its own."""
    picked = [span for span in draft.spans.all if span.is_a("member", "subset")]
    said = {member.dimension for span in picked for member in _said_of([span], draft.spans)}
    plain = [rule for rule in draft.filters if rule.kind != "subset" and about(rule) not in said]
    found = []
    for rule in filters:
        if rule.kind == "subset":
            plan = rule.plan
            is_ranked = plan.order and (not plan.period or any(rule in s.filters for s in picked))
            is_tested = plan.having and not plan.period and plan.metrics[0] not in KINDS
            scope = plan.filters + (plain if is_ranked or is_tested else [])
            plan = plan.model_copy(update={"period": plan.period or draft.period, "filters": scope})
            rule = rule.model_copy(update={"plan": plan})
        found.append(rule)
    return found


def _extent(phrase: Superlative) -> list[Span]:
    """ "The top 3 products by profit", or "the product that sold the most units"."""
    parts = phrase.spans
    if not phrase.noun:
        first = parts[0].before if parts[0].before.role == "verb" else parts[0]
        noun = first.before
        is_described = first.led_by("that", "which", "who", "with") or noun.led_by("whichever")
        if noun.role != "dimension" or not is_described:
            return []
        opening = [noun.before] * noun.follows("number") + [noun] + [first] * (first not in parts)
        return opening + parts
    after = parts[-1].after
    if after.role in ("period", "member") and after.after.lead == ("by",):
        after = after.after
    is_measure = after.role == "metric" and after.led_by("by")
    return parts + [after] * is_measure if phrase.noun.role == "dimension" else []


def _noun(parts: list[Span]) -> Span:
    return next(part for part in parts if part.role == "dimension")


def _opening(parts: list[Span]) -> Span:
    """The first span, counting an owner: "May's top five"."""
    first = parts[0]
    is_owned = first.led_by("'s") or first.follows("period")
    return first.before if is_owned and first.before.role in ("period", "member") else first


def _compared(parts: list[Span], spans: Spans) -> int:
    """How many periods the rest of the question needs."""
    return 1 + (spans.has("versus") or any(span not in parts for span in spans.of("change")))


def _own_period(parts: list[Span], spans: Spans, needed: int) -> list[Span]:
    """The period beside a ranking, if the question has one to spare."""
    if len(spans.of("period")) <= needed:
        return []
    if _opening(parts).role == "period":
        return [_opening(parts)]
    after = _noun(parts).after if _noun(parts).after.role == "period" else parts[-1].after
    is_paired = after.after.role == "versus"
    is_paired |= after.after.role == "period" and after.after.led_by("and", "or", "to")
    return [after] if after.role == "period" and not (is_paired or after.led_by("and")) else []


def _beside(parts: list[Span], spans: Spans) -> None:
    """Second periods that make no second stage."""
    first, dated = spans.all[0], spans.of("period")
    is_guess = first.lead[:1] in {(word,) for word in _COPULAS} and first.after in parts
    if first in dated and is_guess and _noun(parts).meaning in GRAINS:
        use(first)  # "was May our best month?"
    elif len(dated) == 2 and not (_opening(parts).led_by(*_INSIDE) or spans.has("versus")):
        shown = [s for s in spans if parts[-1].start < s.start <= dated[1].start]
        if any(span.led_by("with", "showing") for span in shown):
            # "The top ten in 2022, with their 2021 sales"
            spans.insert(dated[1].implies("versus", "versus"), dated[1])


def _contents(phrase: Superlative, spans: Spans) -> None:
    """ "What did our best customer buy" and "what was in the biggest order" list products."""
    noun, first = phrase.noun, spans.all[0]
    if not noun or noun.meaning in GOODS or not first.led_by("what", "whats"):
        return
    verb = spans.first("verb", "sold")
    is_bought = verb and verb not in phrase.modifiers and not spans.says("much", "many", "total")
    is_inside = noun.meaning == "order" and first is phrase.spans[0] and first.led_by("in")
    is_named = any(s.role in ("metric", "dimension") and s not in _extent(phrase) for s in spans)
    if (is_bought or is_inside) and not is_named:
        spans.insert(first.implies("dimension", "product", "which")).start = -1


def _said_of(parts: list[Span], spans: Spans) -> list[Span]:
    """Members that are said of the ranked rows, and do not narrow their ranking: "are in Spain"."""
    later = [span for span in spans.all if span.start > parts[0].start and span not in parts]
    for at, span in enumerate(later):
        is_bought = span.role == "verb" and span.after.dimension in GOODS
        if is_bought or (span.role in ("member", "not") and span.led_by(*_COPULAS)):
            return [other for other in later[at:] if other.role == "member"]
    return []


def _is_sifted(phrase: Superlative, parts: list[Span], draft: Draft) -> bool:
    """ "Of the top ten, which lost money?" asks a second thing about the same rows."""
    meaning = _noun(parts).meaning
    outer = [span for span in draft.spans if span not in parts]
    if not phrase.is_many or any(span.entity not in (None, meaning, "order") for span in outer):
        return False
    if _noun(parts).after.lead[:1] in _OWNS:
        return False
    is_ranked = any(part.role == "metric" for part in parts)
    if is_ranked and any(s.role == "sort" and s.after.role == "metric" for s in outer):
        return True
    is_asked = draft.spans.says(*WHICH, "who", "any") or any(
        span.text in ("how many", "who") for span in outer
    )
    is_asked |= any(span.role in RANKS and span.start < parts[0].start for span in outer)
    is_tested = bool(draft.filters or _said_of(parts, draft.spans)) or any(
        span.role in (*RANKS, "test", "change") or span.meaning == "loss" for span in outer
    )
    return is_asked and is_tested and _opening(parts).led_by(*_AMONG)


def _is_inner(phrase: Superlative, parts: list[Span], spans: Spans) -> bool:
    first, noun = _opening(parts), _noun(parts)
    outer = [span for span in spans if span not in parts]
    is_asked = any(span.role in ("metric", "verb") and not span.led_by("by") for span in outer)
    groups = [span for span in outer if span.role == "dimension" and span.meaning != noun.meaning]
    groups = [span for span in groups if span.text != "who" or span.start < first.start]
    is_split = any(s.start < first.start or not s.led_by("each", "every", "within") for s in groups)
    is_split &= is_asked or any(span.led_by(*WHICH) or span.is_governed for span in groups)
    is_rival = bool(groups) and any(s.role in RANKS and not s.led_by("and") for s in outer)
    is_summed = spans.says(*TOGETHER) or any(s.counted and s.start < first.start for s in outer)
    is_summed |= first.led_by("total")
    is_summed &= phrase.is_many and is_asked and not spans.has("share")
    is_owner = noun.after.lead[:1] in _OWNS and noun.after in outer
    is_owner |= parts[-1].after.role == "metric" and parts[-1].after.lead[:1] == (",",)
    is_placed = spans.tail[:1] in (("in",), ("from",)) and noun.meaning != "order"
    is_inside = first.led_by(*_INSIDE) or is_owner or is_placed
    is_left_out = first.before.is_a("not") and not first.before.used
    is_doing = (is_owner or first.led_by("did", "do", "does")) and bool(_said_of(parts, spans))
    is_left_out |= parts[-1].after.role == "versus" and parts[-1].after.after.role == "not"
    return is_left_out or is_doing or (is_inside and (is_split or is_rival or is_summed))


def _pick(parts: list[Span], compose: Compose, draft: Draft) -> tuple[Span, Plan]:
    """Puts one member in place of a ranking's spans."""
    spans, parts = draft.spans, sorted(parts, key=lambda part: part.start)
    first, noun = parts[0], _noun(parts)
    picked = spans.insert(Span("member", "subset", noun.words, first.start, first.lead), first)
    for part in parts:
        spans.all.remove(part)
    first.lead = ()
    plan = compose(Spans(parts))
    if any(part.is_a("period", "all") for part in parts):
        plan = plan.model_copy(update={"period": all_time(draft)})
    picked.filters = [SubsetFilter(dimension=column(noun.meaning), plan=plan)]
    use(*spans.of("reference"))
    return picked, plan


def _nest(parts: list[Span], compose: Compose, draft: Draft) -> None:
    spans, noun = draft.spans, _noun(parts)
    picked, plan = _pick(parts, compose, draft)
    if picked.led_by("each", "every"):
        spans.insert(noun.implies("dimension", noun.meaning, "each"), picked)
        return
    is_figure = "not" in (picked.before.role, picked.after.after.role) or spans.has("share", *RANKS)
    is_figure |= noun.meaning in GRAINS or bool(spans.find(lambda span: span.counted))
    if not is_figure and (plan.limit == 1 or not spans.says(*TOGETHER)):
        draft.group(noun.meaning)
        draft.optional += [noun.meaning] * (plan.limit != 1 and not spans.says("each", "their"))


def _sift(parts: list[Span], compose: Compose, draft: Draft) -> None:
    spans, noun = draft.spans, _noun(parts)
    picked, plan = _pick(parts, compose, draft)
    if any(other.number and other.spans[0].led_by(*_STILL) for other in superlatives(spans)):
        raise beyond("who is in two rankings at once")
    count = spans.find(lambda span: span.text == "how many")
    draft.implied = draft.implied or plan.metrics[0]
    draft.tested += plan.metrics if spans.has("sort") else []
    if count:
        count.meaning, count.counted = count_of(noun.meaning), noun.meaning
    elif not spans.find(lambda span: span.entity == noun.meaning):
        rank = spans.find(lambda span: span.role in RANKS)
        is_one = rank and not spans.says("are", "were", "have", "ones")
        rows = (rank if rank and is_one else noun).implies("dimension", noun.meaning, "which")
        spans.insert(rows, picked).start = picked.start - 1


def _newcomers(spans: Spans) -> None:
    """ "Sales to customers whose first order was in 2024" are not only that year's."""
    for span in spans:
        is_verb = span.is_a("verb", "new") and span.before.entity == "customer"
        is_first = is_verb or (
            span.is_a("metric", "new_customers") and span.after.is_a("verb", "new")
        )
        dated = span.after if is_verb else span.after.after
        is_asked = span.earlier(lambda other: other.role == "metric" and not other.entity)
        if is_first and dated.period and (is_verb or is_asked):
            having = [Condition(metric="new_customers", op=">", value=0)]
            plan = listing("customer", "new_customers", having=having, period=dated.period)
            span.becomes("member", "subset")
            span.filters = [SubsetFilter(dimension="customer", plan=plan)]
            use(dated)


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
