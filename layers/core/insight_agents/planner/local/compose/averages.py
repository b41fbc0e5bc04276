"""Averages, medians and ratios: of what, and over what."""

from insight_agents.domain.plan import CALENDAR, TIME, Summary
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import (
    LAG,
    PER_ORDER,
    count_of,
    is_per_line,
    is_total,
    line_column,
    metric_of,
    ratio,
)
from insight_agents.planner.local.context import Refusal, beyond, not_understood
from insight_agents.planner.local.spans import AND, GRAINS, RANKS, WHICH, Span, Spans, drop, use

_PER = ("per", "/", "a", "an", "each", "every", "one", "single")
_UNITS = (*GRAINS, "order", "customer", "line", "product", "sku")
_DAILY = ("sessions", "page_views", "ad_spend", "ad_sales", "clicks", "impressions")
_EXTREMES = ("min", "max", "minimum", "maximum")
_WHOLE = ("the", "overall", "our", "my", "company", "shop", "store")
_DAY_KINDS = ("weekday", "day_type", "hour")
_TRADING_DAYS = ("trading day", "selling day", "active day")


def read_averages(draft: Draft) -> None:
    for word in draft.spans:
        if word.role in RANKS:
            _extreme_line(word, draft)
    units = []  # one may serve several: "average sales and average profit per order"
    for word in draft.spans.each("statistic"):
        if not (word.before.role == "test" and word.led_only_by(*_WHOLE)):
            units.append(_statistic(word, draft))
    use(*units)
    for bottom in draft.spans:
        if _is_divisor(bottom, draft.spans):
            _per_day(bottom, draft) if bottom.entity == "day" else _per(bottom, draft)
    for word in draft.spans.of("share", "ratio"):
        metrics = sorted(draft.spans.of("metric"), key=lambda s: abs(s.start - word.start))[:2]
        if len(metrics) == 2:
            top, bottom = sorted(metrics, key=lambda span: span.start)
            top.meaning = ratio(metric_of(top, draft.catalogue), metric_of(bottom, draft.catalogue))
            use(word, bottom)
        elif word.text != "/":
            raise not_understood(word)


def _extreme_line(word: Span, draft: Draft) -> None:
    """ "The highest profit on a single line", "the biggest line total"."""
    metric, line = word.after, word.after.after
    named = word.earlier(lambda s: s.role == "metric" and is_per_line(s.meaning, draft.catalogue))
    if named and word.text in _EXTREMES and metric.role not in ("metric", "number", "count"):
        named.statistic = word.text[:3]  # "delivery days: min and max"
        drop(word)
        return
    is_tested = word.led_by("whose", "a", "an") and (line.role == "test" or line.number)
    if is_tested and metric.role == "metric" and line_column(metric.meaning, draft.catalogue):
        metric.statistic = "max" if word.role == "high" else "min"  # "whose top price is over 5"
        metric.absorb(word)
        return
    if metric.entity == "line" and line.role == "metric" and not (line.lead or metric.is_plural):
        metric, line = line, metric  # "the highest single-line sales"
        metric.lead, line.lead = (), ("on",)
    is_on_line = line.entity == "line" and not line.is_plural and line.led_by("on", "in", "for")
    is_one = metric.role == "metric" and not (metric.lead or (metric.is_plural and not is_on_line))
    if is_one and (is_on_line or metric.text.startswith("line ")) and word.meaning == "top":
        is_ranked = word.follows("number") or draft.spans.says("which", "who")
        if line_column(metric.meaning, draft.catalogue) and not is_ranked:
            metric.statistic = "max" if word.role == "high" else "min"
            metric.absorb(word, *[line] * is_on_line)


def _statistic(word: Span, draft: Draft) -> Span | None:
    """Applies the word to its metrics, and gives what they are averaged over."""
    spans, after = draft.spans, word.after
    if after.role in RANKS and not after.lead and not word.led_by("on"):  # "average highest order"
        raise beyond("an average of highest or lowest figures")
    metric = _subject(word)
    if not metric and after.entity == "order" and not after.lead and not after.is_plural:
        metric = after
        metric.becomes("metric", "order_value")
    if after.text == "value" and metric and metric.start < word.start and not metric.entity:
        raise not_understood(after)  # the value of what?
    if not metric and _restate(word, draft):
        return None
    unsaid = draft.fallback.removeprefix("avg:").removeprefix("median:")
    metric = metric or spans.insert(word.implies("metric", unsaid, *word.lead), word)
    unit = _unit(word, metric, draft)
    if unit and unit.text in _TRADING_DAYS and word.meaning == "avg":
        metric.meaning, metric.counted = ratio(metric.meaning, count_of("day")), None
        use(word)
        return unit
    shared = [metric]
    while shared[-1].after.role == "metric" and shared[-1].after.led_by(*AND):
        if not unit and is_total(shared[-1].after.meaning, draft.catalogue):
            break
        shared.append(shared[-1].after)
    staged = (draft.summary, list(draft.transforms))
    for span in shared:
        if span.statistic:
            raise not_understood(word)
        _average(span, word.meaning, unit.entity if unit else None, draft)
    if staged != (draft.summary, draft.transforms):
        if staged[0] or staged[1]:
            raise beyond("two kinds of average at once")
        if metric.before.role == "change":
            raise beyond("an average of changes")
        _set_aside([*shared, unit], draft)
    parts = [word, *([unit] if unit and unit.start < metric.start else [])]
    if (metric.before in parts and not metric.lead) or metric.after is word:
        metric.absorb(*parts)
    use(word)
    return unit


def _restate(word: Span, draft: Draft) -> bool:
    """ "And the average?" is over the same rows as the median before it."""
    base = draft.base
    if not (base and base.summary and base.summary.fn in ("avg", "median")):
        return False
    if any(span is not word and span.role != "edit" for span in draft.spans):
        return False
    over = next((name for name in base.dimensions if name not in base.summary.by), base.grain)
    draft.groups += [str(base.grain) if name == TIME else name for name in base.summary.by]
    draft.summarise(str(over), Summary(fn="avg" if word.meaning == "avg" else "median"))
    use(word)
    return True


def _set_aside(averaged: list[Span | None], draft: Draft) -> None:
    """A second stage applies to every metric of its plan, so the others need their own."""
    others = [span for span in draft.spans.of("metric") if span not in averaged]
    if others and len(draft.spans.of("statistic")) > 1:
        raise beyond("two kinds of average at once")
    if not draft.spans.has(*RANKS, "test"):
        listed = [s for s in others if s.led_by(*AND) or s.after.led_by(*AND)]
        draft.plain = [metric_of(span, draft.catalogue) for span in listed]
        use(*listed)


def _subject(word: Span) -> Span | None:
    """The metric after the word, or for "on average" the one before it."""

    def is_metric(span: Span) -> bool:
        is_noun = (
            span.entity and not span.counted and (not span.is_plural or span.after.led_by("'"))
        )
        return span.role == "metric" and not is_noun and span.lead[-1:] != ("per",)

    later, earlier = word.later(is_metric), word.earlier(is_metric)
    is_trailing = word.led_by("on") or bool(
        later and later.led_by(*AND) and later is not word.after
    )
    return (earlier or later) if is_trailing else (later or earlier)


def _unit(word: Span, metric: Span, draft: Draft) -> Span | None:
    """What is averaged over: "average daily sales", "per customer", "the typical order"."""
    nouns = [s for s in draft.spans if s is not metric and s.entity and not s.is_plural]
    if word.after.entity and word.after.after is metric and metric.led_by("'"):
        return word.after  # "the median of customers' profit"
    for span in nouns:
        first = span.before if span.follows("member") else span
        is_beside = first.before is word and (not first.lead or span.text.endswith("ly"))
        is_before = span.after is word or (span.after is metric and metric.start == word.start)
        if is_beside or (is_before and not word.lead and span.text.endswith("ly")):
            return span
    adds_up = is_total(metric.meaning, draft.catalogue)
    is_on_lines = line_column(metric.meaning, draft.catalogue)
    for span in nouns if adds_up else [noun for noun in nouns if noun.entity == "order"]:
        lead = (span.before if span.follows("member") else span).lead
        is_each = lead[-1:] in (("each",), ("every",)) and bool({"for", "in", "of"} & set(lead))
        is_unit = span.entity in _UNITS and (not is_each or span.entity == "order")
        if lead and lead[-1] in _PER and is_unit and metric.meaning not in PER_ORDER:
            return span
    if adds_up and not is_on_lines:  # "average number of customers per state"
        return next((s for s in nouns if s.lead == ("per",) and s.entity not in CALENDAR), None)
    return None


def _average(span: Span, fn: str, over: str | None, draft: Draft) -> None:
    catalogue = draft.catalogue
    if span.meaning in PER_ORDER:
        span.meaning, over = PER_ORDER[span.meaning], "order"
    adds_up = is_total(span.meaning, catalogue)
    is_by_day = fn != "avg" and not draft.context.has("order", "product")
    over = over or (_usual_unit(span, draft) if adds_up or is_by_day else "line")
    span.counted = None
    if over == "line" or (fn == "avg" and not adds_up and span.meaning != LAG):
        if line_column(span.meaning, catalogue):
            span.statistic = fn
        elif fn != "avg":
            raise not_understood(span)
        return
    is_distinct = span.meaning == "customers" or span.meaning.startswith("count:")
    is_distinct |= (span.meaning, over) in (("orders", "product"), ("orders", "sku"))
    is_distinct |= not adds_up
    if fn == "avg" and over == "day" and not is_distinct:
        draft.transform("per_day")
    elif fn == "avg" and over not in GRAINS and not is_distinct:
        span.meaning = ratio(span.meaning, count_of(over))
    else:
        draft.summarise(over, Summary(fn="avg" if fn == "avg" else "median"))


def _usual_unit(span: Span, draft: Draft) -> str:
    """What a total is averaged over when the question does not say."""
    if span.text in ("spend", "spending", "lifetime value") and draft.context.has("customer"):
        return "customer"
    noun = span.later(lambda other: other.entity in ("order", "customer") and other.is_plural)
    is_picked = span.later(lambda s: s.role == "test" or s.meaning in ("loss", "discounted"))
    if noun and is_picked and span.after.led_by("of", "for", "on", "among", "across"):
        return str(noun.entity)  # "the average profit on orders over 100"
    is_daily = any(s.entity in _DAY_KINDS or s.dimension in _DAY_KINDS for s in draft.spans)
    has_lines = draft.context.has("order", "product") and span.meaning not in _DAILY
    is_stored = line_column(span.meaning, draft.catalogue)
    is_split = any(s.role == "dimension" and s.meaning not in GRAINS for s in draft.spans)
    if has_lines and is_split and not (is_stored or is_daily):
        raise Refusal("clarify", "An average per day, per month or per customer? Say which.")
    return "line" if has_lines and is_stored and not is_daily else "day"


def _is_divisor(span: Span, spans: Spans) -> bool:
    if span.lead[-1:] == ("a",):
        return span.entity == "day" and spans.says("many", "much", "do")
    is_unit = (span.role == "metric" and not span.counted) or span.entity in (
        "order",
        "line",
        "customer",
        "day",
    )
    return span.lead[-1:] in (("per",), ("/",)) and is_unit and span.after.role != "band"


def _per_day(day: Span, draft: Draft) -> None:
    """ "Sales per day" is a series, unless it is what other things are ranked by."""
    is_rate = day.lead[-1] != "per" or (draft.base and not draft.spans.has("metric"))
    is_ranked_by = day.earlier(lambda span: span.role == "dimension" and span.led_by(*WHICH))
    if is_rate or is_ranked_by:
        draft.transform("per_day")
        use(day)


def _per(bottom: Span, draft: Draft) -> None:
    """ "Units per order", "page views per session"."""
    spans = draft.spans
    top = bottom.earlier(lambda span: span.role == "metric")
    if not top and bottom.after.role == "metric" and not bottom.after.lead:
        top = bottom.after  # "per-customer profit"
    if not top and (draft.base or draft.implied):
        top = spans.insert(bottom.implies("metric", draft.fallback), bottom)
    if top and top.meaning in ("price", "asp") and bottom.meaning == "units":
        drop(bottom)  # a price is per unit already
        return
    is_within = bottom.entity == "customer" and bottom.before is not top and spans.has(*RANKS)
    if not top or not is_total(top.meaning, draft.catalogue) or is_within:
        return
    if spans.has("band") and bottom.entity in ("order", "customer"):
        return  # a distribution is of each one's own total
    if top.meaning.startswith("count:") and bottom.entity:
        draft.summarise(bottom.entity, Summary(fn="avg"))
    else:
        top.meaning = ratio(
            top.meaning, count_of(bottom.entity) if bottom.entity else bottom.meaning
        )
    top.counted = None
    drop(bottom)
