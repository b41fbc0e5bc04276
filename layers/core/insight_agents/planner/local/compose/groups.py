"""Decides which dimension words ask for rows, and which only describe."""

from insight_agents.domain.plan import TIME, Condition, MemberFilter, Summary
from insight_agents.planner.local.compose.draft import Draft, place_in
from insight_agents.planner.local.compose.subsets import KINDS
from insight_agents.planner.local.context import Refusal, beyond, not_understood
from insight_agents.planner.local.spans import EACH, GRAINS, RANKS, WHICH, Span, Spans, use

_EVERYDAY = ("customer", "order", "product", "line")
_LABELS = ("shipping", "delivery", "payment", "market", "category", "collection", "department")
_OBJECT = ("from", "to", "for", "of", "on", "did", "do", "have", "in", "among", "over")


def read_groups(draft: Draft) -> None:
    _implied_rows(draft)
    _mistaken_for_counts(draft)
    _each_ranked(draft.spans)
    spans = [span for span in draft.spans.of("dimension") if not _describes(span, draft)]
    use(*draft.spans.of("dimension"))
    for span in spans:
        if span.meaning == "line":
            raise beyond("a list of single lines")
        if span.meaning == "place":
            raise Refusal("no_data", "Your data has no column for places, such as country.")
        if span.text == "weekdays" and not span.is_governed:
            draft.filters.append(MemberFilter(dimension="day_type", members=["Weekday"]))
            continue
        if span.meaning in GRAINS and draft.grain not in (None, span.meaning):
            _two_grains(span, draft)
        if span.text == "when" and any(other.meaning == "order" for other in spans):
            span.meaning = "day"
        draft.named.append(span)
        draft.group(span.meaning)
        if _is_doubtful(span, draft):
            if draft.catalogue.column(span.meaning):  # a date column, such as the due date
                raise not_understood(span)
            draft.optional.append(span.meaning)
    _counted_changes(draft)


def settle_time(draft: Draft) -> None:
    """ "Over time" gets a grain that suits the period, and listed periods a ranking each."""
    is_listed = draft.grain and not any(span.meaning in GRAINS for span in draft.named)
    if is_listed and draft.limit and draft.spans.had("period") and len(draft.groups) > 1:
        is_by_time = draft.order and draft.order.by == TIME
        draft.per += [TIME] * (TIME not in draft.per and not is_by_time)
    if "time" not in draft.groups:
        return
    period = draft.period or (draft.base.period if draft.base else None)
    loaded = draft.catalogue.span()
    days = period.days if period else (loaded[1] - loaded[0]).days if loaded else 366
    grain = "day" if days <= 45 else "week" if days <= 120 and not draft.order else "month"
    at = draft.groups.index("time")
    draft.groups[at : at + 1] = [] if draft.grain else [grain]
    draft.per = [TIME if name == "time" else name for name in draft.per]


def _each_ranked(spans: Spans) -> None:
    """ "The top three in Spain and in Italy" are three for each."""
    named = [span for span in spans if span.role in ("member", "period")]
    for span in named if spans.has(*RANKS) else ():
        twin = next(
            (s for s in named if (s.role, s.dimension) == (span.role, span.dimension)), span
        )
        stretch = [other for other in spans if twin.start < other.start <= span.start]
        is_ranked = any(other.role in RANKS for other in stretch)
        is_again = is_ranked or (stretch == [span] and span.led_by("in", "for"))
        is_moved = span.role == "period" and spans.has("change", "versus")
        if is_again and not is_moved and any(other.led_by("and") for other in stretch):
            span.lead += ("and", "each")


def _implied_rows(draft: Draft) -> None:
    """ "What did Ada buy" lists products, and "who are my regulars" customers."""
    spans = draft.spans
    verb = spans.first("verb", "sold")
    if verb and not any(
        span.role in ("metric", "dimension", "money", *RANKS) for span in spans.all
    ):
        is_listed = verb.text.startswith(("buy", "bought", "order", "purchas"))
        is_listed |= verb.text.endswith("selling") and not spans.has("member")
        if is_listed and spans.says("what", "whats") and not spans.says("much", "total", "amount"):
            spans.insert(verb.implies("dimension", "product", "which"))
    who = spans.find(lambda span: span.text == "who")
    for kind in spans.of("metric", *KINDS):
        if who or (kind.led_by("list", "which") and not spans.has("dimension")):
            draft.having.append(Condition(metric=kind.meaning, op=">", value=0))
            kind.becomes("dimension", "customer")
            kind.lead = ("which",)
            use(who)


def _mistaken_for_counts(draft: Draft) -> None:
    """ "Which customers" names rows, whatever the tagger took it for."""
    base = draft.base
    is_alone = len([span for span in draft.spans if span.role != "edit"]) == 1
    for span in draft.spans.of("metric"):
        is_rows = span.led_by("which", "list", "each") and not span.led_by("with", "by", "the most")
        is_rows |= span.led_by("by") and not span.is_plural and len(span.words) == 1
        # After "top 5 products", "what about customers" ranks the customers.
        is_rows |= bool(
            base
            and base.limit
            and is_alone
            and span.entity == "customer"
            and "customer" not in base.dimensions
            and not span.led_by("by")
        )
        if span.entity and not span.counted and is_rows:
            span.becomes("dimension", span.entity)


def _describes(span: Span, draft: Draft) -> bool:
    """In "sales to Corporate customers", nobody asks for a list of customers."""
    spans = draft.spans
    others = [other for other in spans if other is not span]
    if span.text == "who":  # "who is my top rep"
        noun = span.later(lambda other: other.role == "dimension")
        first = span.after.lead[:1] in (("is",), ("was",), ("are",), ("were",), ("'s",))
        return bool(noun and first and not noun.led_by(*EACH, "in", "for"))
    if span.meaning == "line" and draft.spans.had("statistic") | any(
        s.statistic for s in spans.all
    ):
        return True  # "line by line" is how an average is taken anyway
    if span.is_governed or span.text in ("where", "when") or span.before.role == "share":
        return False
    if span.meaning not in _EVERYDAY:
        is_shop = span.text in ("store", "shop", "site", "market") and span.led_by(
            "my", "our", "the"
        )
        return is_shop or (span.follows("member") and span.text in _LABELS)
    is_asked = any(other.role in ("metric", "verb", "dimension") for other in others)
    if span.follows("member", "period"):
        return is_asked and not draft.having
    is_dated = span.follows("ordinal") and any(s.text in ("when", "date") for s in others)
    if span.meaning == "order" and (span.led_by("an", "a", "their") or is_dated):
        return not spans.has(*RANKS)
    if (
        draft.having
        or not is_asked
        or span.led_by("list", "breakdown")
        or not span.led_by(*_OBJECT)
    ):
        return False
    is_actor = span.led_by("did", "do", "have") or span.after.role == "verb"
    is_picked = spans.has("member") or bool(draft.filters)
    return (
        is_actor
        or is_picked
        or (span.meaning == "customer" and span.led_by("to"))
        or span.meaning == "line"
    )


def _is_doubtful(span: Span, draft: Draft) -> bool:
    """Whether nothing in the wording asks to split by it. The total is then given too."""
    if span.led_by("all") and not span.led_by("list", "show", "by"):
        return draft.spans.has("metric")
    is_timed = span.meaning in (*GRAINS, "time", "hour")
    is_band = draft.derived and span.meaning.endswith("band")
    is_asked = span.is_governed or span.text in ("who", "where") or draft.having or draft.base
    is_paired = any(
        other.is_a("dimension") and link.led_by("x", "and", "by", "/", "\N{MULTIPLICATION SIGN}")
        for other, link in ((span.before, span), (span.after, span.after))
    )
    is_split = draft.spans.says("breakdown", "split", "wise", "level", "list", "their", "each")
    is_subject = span.is_plural and (span.start <= 2 or span.before.role == "sort")
    return not (is_timed or is_band or is_asked or is_paired or is_split or is_subject)


def _two_grains(span: Span, draft: Draft) -> None:
    """ "The best month of each year": the finer unit becomes a place in the coarser."""
    other = next((group for group in draft.named if group.meaning == draft.grain), None)
    if not other:
        raise beyond("two kinds of period at once")
    fine, coarse = sorted((span, other), key=lambda group: GRAINS.index(group.meaning))
    draft.groups.remove(other.meaning)
    fine.meaning = place_in(fine.meaning, coarse.meaning)
    draft.groups += [coarse.meaning, fine.meaning]


def _counted_changes(draft: Draft) -> None:
    """ "How many products grew" counts rows, and "which sold more than last year" lists them."""
    spans = draft.spans
    more = spans.find(lambda span: span.meaning == "more")
    counted = spans.find(lambda span: span.counted not in (None, "order", "line"))
    is_listed = any(span.is_plural and span.led_by(*WHICH) for span in draft.named)
    is_listed |= bool(counted and spans.has("verb") and more and more.start > counted.start)
    is_dated = len(spans.of("period")) == 2 or (spans.has("versus") and spans.has("period"))
    if more and is_listed and is_dated:
        more.becomes("change", "up" if more.role == "high" else "down")
    change = spans.first("change", "up", "down")
    if not (counted and counted.counted and change and counted.start < change.start):
        return
    if counted.counted != "customer" or not spans.says("did", "has", "have"):
        draft.summarise(counted.counted, Summary(fn="count"))
        use(counted)
