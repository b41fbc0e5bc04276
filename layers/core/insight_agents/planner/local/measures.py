"""Turns the words about what is measured into metrics: counts, averages, ratios and verbs."""

from insight_agents.domain.catalogue import MEASURES, Catalogue
from insight_agents.domain.metrics import METRICS, is_offered
from insight_agents.domain.plan import DaysBetween, Summary
from insight_agents.planner.local.draft import Draft
from insight_agents.planner.local.naming import dimension_of
from insight_agents.planner.local.spans import (
    GRAINS,
    NOTHING,
    Refusal,
    Span,
    Spans,
    beyond,
    not_understood,
    use,
)
from insight_agents.planner.local.words import Word

LAG = "days_taken"
_COUNT_OF = {
    "order": "orders",
    "customer": "customers",
    "customer_id": "customers",
    "line": "order_items",
    "day": "count:date",
}
_VERBS = {
    "sold": "sales",
    "money": "sales",
    "refunds": "refunds",
    "returned": "refunded_units",
    "profit": "profit",
    "visited": "sessions",
    "viewed": "page_views",
    "clicked": "clicks",
    "left": "stock",
    "shipped": "units",
    "delivered": "units",
}
# What a verb makes of the metric beside it: "units ... returned".
_WITH_VERB = {
    ("units", "refunds"): "refunded_units",
    ("units", "returned"): "refunded_units",
    ("units", "again"): "refunded_units",
    ("sales", "refunds"): "refunds",
    ("sales", "returned"): "refunds",
    ("units", "left"): "stock",
    ("customers", "new"): "new_customers",
    ("customers", "again"): "repeat_customers",
    ("customers", "visited"): "sessions",
    ("customers", "viewed"): "sessions",
}
_WITH_METRIC = {("units", "stock"): "stock", ("customers", "new_customers"): "new_customers"}
_STAGES = {
    "delivery": ("deliver", "arriv", "receiv"),
    "ship": ("ship", "dispatch", "despatch", "fulfil"),
    "payment": ("pay", "paid", "settle"),
    "due": ("due",),
}
_PER = ("per", "/", "a", "an", "each", "every")


def read_measures(draft: Draft) -> None:
    spans = draft.spans
    _lag(draft)
    _counts(draft)
    _net(draft)
    _adjacent(spans)
    _verbs(draft)
    for span in spans.of("metric"):
        span.meaning = _own_discount(span, draft)
    _statistics(draft)
    _ratios(draft)


def metric_of(span: Span, draft: Draft) -> str:
    """The metric that a span stands for when it is shown, ranked by or tested on groups."""
    meaning, catalogue = span.meaning, draft.context.catalogue
    if span.statistic and (column := line_column(meaning, catalogue)):
        is_plain = span.statistic == "avg" and meaning in ("price", "asp")
        return "asp" if is_plain else f"{span.statistic}:{column}"
    plain = {
        "price": "asp",
        "order_value": "aov",
        "basket_size": "units/orders",
        "discount_rate": "discounts/sales",
        "loss": "profit",
        "no_stock": "stock",
        "overview": "sales",
    }
    return plain.get(meaning, meaning)


def line_column(meaning: str, catalogue: Catalogue) -> str | None:
    """The number on each line that this meaning is made from, if there is just one."""
    if meaning in ("price", "asp"):
        return "unit_price"
    is_stored = meaning in MEASURES or meaning in (LAG, "hour") or catalogue.column(meaning)
    return meaning if is_stored or (meaning == "profit" and has_own_profit(catalogue)) else None


def has_own_profit(catalogue: Catalogue) -> bool:
    return "own_profit" in catalogue.measures


def is_rate(metric: str, catalogue: Catalogue) -> bool:
    name = metric.rpartition(":")[2]
    known = METRICS.get(name) or catalogue.column(name)
    return known.unit == "rate" if known else metric.endswith("/sales")


def is_total(metric: str, catalogue: Catalogue) -> bool:
    if metric in METRICS:
        return "/" not in METRICS[metric].formula and metric != "days_of_cover"
    own = catalogue.column(metric)
    return own.aggregate == "sum" if own else metric.startswith(("count:", "sum:"))


def count_of(dimension: str) -> str:
    return _COUNT_OF.get(dimension, f"count:{dimension}")


def discount_column(catalogue: Catalogue) -> str | None:
    rates = (c.name for c in catalogue.columns if "disc" in c.name and c.unit != "date")
    return next(rates, None)


def _own_discount(span: Span, draft: Draft) -> str:
    """Where discounts are a rate on each line, the word means that column."""
    catalogue, spans = draft.context.catalogue, draft.spans
    if span.meaning not in ("discounts", "discount_rate") or not (
        own := discount_column(catalogue)
    ):
        return span.meaning
    if span.meaning == "discount_rate":
        return own if is_rate(own, catalogue) else span.meaning
    is_sum = span.led_by("total", "much") or "amount" in span.text or spans.first("verb", "money")
    is_sum = is_sum and not any(s.role in ("statistic", "test", "band") for s in spans)
    return "discounts" if is_offered("discounts", catalogue) or is_sum else own


def _lag(draft: Draft) -> None:
    """Days between two dates: "time to ship", "days from order date to delivery date"."""
    spans, catalogue = draft.spans, draft.context.catalogue
    dates = [column.name for column in catalogue.columns if column.unit == "date"]
    stages = [
        span
        for span in spans
        if span.is_a("verb", "shipped", "delivered")
        or (span.role == "dimension" and span.meaning in dates)
    ]
    if any(span.text in ("days", "day") for span in spans.of("dimension")) and dates:
        stages += [
            s for s in spans.of("verb", "money") if s.text in ("pay", "paid") and _fits(s, dates)
        ]
    days = [s for s in spans.of("dimension", "day") if s.text in ("days", "day")]
    days = [s for s in days if not s.led_by("by", "per", "each", "which")]
    if (
        days
        and not stages
        and spans.before(days[0]).role == "number"
        and spans.says("shipped", "delivered")
    ):
        word = "shipped" if spans.says("shipped") else "delivered"
        stages.append(Span("verb", word, [Word(word, word, " ")], days[0].start))
    lags = list(spans.of("metric", "lag"))
    if not lags and not (stages and days):
        return
    lag, *repeats = lags + days
    if tested := next((s for s in days if spans.before(s).role == "number"), None):
        lag, repeats = tested, [s for s in lags + days if s is not tested]
    for span in spans.of("dimension", "day", "order"):
        is_stage = span.led_by("between", "from", "after", "of", "since") and not span.is_plural
        is_stage |= not span.is_plural and spans.after(span) in stages
        if span.text == "order date" or (span is not lag and is_stage):
            stages.append(span)
        elif span.meaning == "order" and span.led_by("do", "does", "an", "did", "for", "to"):
            use(span)
    stages += [s for s in spans.of("verb", "sold") if s.text.startswith(("order", "purchas"))]
    stages.sort(key=lambda span: span.start)
    named = list(dict.fromkeys(_stage(span, dates) for span in stages))
    if not set(named) - {"date"}:
        named = [_stage(lag, dates)]
    start, end = (
        named
        if len(named) == 2 and "date" not in named
        else ("date", max(named, key=lambda n: n != "date"))
    )
    use(*stages, *repeats, *spans.of("test", "between") if len(stages) > 1 else ())
    if (count := spans.before(lag)).is_a("count", "count") and not lag.lead:
        spans.absorb(lag, count)
    lag.role, lag.meaning = "metric", LAG
    draft.derived.append(DaysBetween(name=LAG, start=start, end=end))


def _stage_word(span: Span) -> str:
    return next((w for w, stems in _STAGES.items() if any(s in span.text for s in stems)), "")


def _fits(span: Span, dates: list[str]) -> list[str]:
    return [name for name in dates if any(s in name for s in _STAGES.get(_stage_word(span), ()))]


def _stage(span: Span, dates: list[str]) -> str:
    if span.meaning in dates:
        return span.meaning
    if span.meaning in ("day", "order", "sold"):
        return "date"
    wanted = _stage_word(span)
    if fits := _fits(span, dates) or (dates if len(dates) == 1 and wanted in ("", "ship") else []):
        return fits[0]
    if not dates or wanted:
        wanted = wanted or "ship"
        raise Refusal("no_data", f"Your data has no {wanted} date, so I can't count those days.")
    swaps = [f"days from order date to {name.replace('_', ' ')}" for name in dates]
    raise Refusal("clarify", "Days until which date?", [span], swaps)


def _counts(draft: Draft) -> None:
    spans = draft.spans
    for count in spans.of("count"):
        parts, noun = [count], spans.after(count)
        while noun.role in ("count", "member", "reference") or _is_adjective(noun, spans):
            following = spans.after(noun)
            parts += [noun] * (noun.role == "count")
            if noun.role == "member" and (
                following.lead or following.role not in ("metric", "dimension", "member")
            ):
                break
            noun = following
        before = spans.before(count)
        if count.text == "count" and not count.lead and before.role in ("metric", "dimension"):
            noun = before
        elif count.text in ("how often", "often", "frequently") or spans.trail(count)[:1] == (
            "times",
        ):
            count.role, count.meaning = "metric", "orders"
            continue
        elif noun.role not in ("metric", "dimension") or not set(noun.lead) <= {
            "of",
            "my",
            "our",
            "the",
            "total",
            "active",
            "all",
        }:
            if count.meaning == "distinct":
                use(count)
            else:
                inherited = draft.base and noun.role != "member" and not spans.first("verb")
                count.role, count.meaning = "metric", "units"
                if inherited and draft.base and (draft.base.dimensions and draft.base.having):
                    count.counted = draft.base.dimensions[0]
                    count.meaning = count_of(count.counted)
                use(*parts[1:])
            continue
        is_distinct = any(part.meaning == "distinct" for part in parts)
        if spans.before(noun) in parts or noun is before:
            spans.absorb(noun, *parts)
        use(*parts)
        _count(noun, is_distinct, draft)


def _is_adjective(span: Span, spans: Spans) -> bool:
    after = spans.after(span)
    is_kind = span.is_a("verb") or span.is_a("metric", "loss") or span.text == "profitable"
    return is_kind and not span.lead and not after.lead and bool(after.entity)


def _count(noun: Span, is_distinct: bool, draft: Draft) -> None:
    spans = draft.spans
    entity = noun.entity or (noun.senses.get("dimension") if is_distinct else None)
    is_tested = any(
        s.start > noun.start and s.role in ("test", "not", "change", "number") for s in spans
    )
    is_tested |= bool(spans.first("metric", "loss", "no_stock") or spans.first("verb", "loss"))
    if noun.text in ("items", "things", "item") and not is_distinct and not (is_tested and entity):
        noun.meaning = "units"
    elif entity:
        noun.meaning, noun.counted = count_of(entity), entity
    elif noun.meaning == "sales":
        noun.meaning, noun.counted = "orders", "order"
    elif noun.meaning == "refunds":
        if noun.text.startswith("return") or not draft.context.catalogue.dimension("order"):
            noun.meaning = "refunded_units"
        else:
            noun.meaning, noun.counted = "orders", "order"
            verb = Span("verb", "refunds", noun.words, noun.start)
            spans.all.insert(spans.all.index(noun) + 1, verb)
    noun.role = "metric"


def _net(draft: Draft) -> None:
    """ "Sales less refunds" are net sales, and "after costs" is profit."""
    spans, catalogue = draft.spans, draft.context.catalogue
    for word in spans:
        is_minus = word.text in ("net of", "less", "minus", "after", "net")
        if not is_minus and not (
            word.role == "not" and word.text in ("excluding", "taking out", "take out")
        ):
            continue
        taken = [spans.after(word)]
        while (more := spans.after(taken[-1])).role == "metric" and more.led_by("and", ","):
            taken.append(more)
        names = {span.meaning for span in taken if span.role == "metric"}
        sales = next(
            (s for s in spans.of("metric", "sales", "net_sales", "profit") if s is not word), None
        )
        if "cogs" in names:
            meaning = "profit"
        elif names and names <= {"refunds", "discounts"}:
            parts = {name for name in ("refunds", "discounts") if is_offered(name, catalogue)}
            if (
                word.text == "excluding"
                and "refunds" not in names
                or not (parts <= names or (sales and sales.meaning != "sales"))
            ):
                continue
            meaning = sales.meaning if sales and sales.meaning == "profit" else "net_sales"
        else:
            continue
        use(*taken)
        if sales:
            use(word)
            sales.meaning = meaning
        elif not any(span is not word for span in spans.of("metric")):
            word.role, word.meaning = "metric", meaning
    for span in spans.of("metric", "refunds", "discounts"):
        if span.led_by("before", "gross") and (
            spans.first("metric", "sales") or spans.first("verb")
        ):
            use(span)  # sales are before both already


def _adjacent(spans: Spans) -> None:
    """Words that only narrow the metric beside them: "sales in dollars", "order value"."""
    for span in spans.of("metric"):
        other = spans.nearest(span, lambda s: s.role == "metric", 1)
        if other and (joint := _WITH_METRIC.get((span.meaning, other.meaning))):
            if not other.led_by("and", ",", "&", "with", "from"):
                span.meaning, span.counted = joint, None
                use(other)
        before = spans.before(span)
        if span.meaning == "overview" and len(list(spans.of("metric"))) > 1:
            use(span)
        elif before.entity == "order" and not before.is_plural and not span.lead:
            if span.meaning in ("sales", "order_value") and not before.led_by("by", "per", "each"):
                span.meaning = "order_value"
                spans.absorb(span, before)
    for span in spans.of("money"):
        metrics = list(spans.of("metric"))
        counts = [s for s in metrics if s.meaning in ("orders", "refunded_units", "units", "stock")]
        if (
            (after := spans.after(span)) in counts
            and after.led_by("of")
            and span.text in ("value", "amount")
        ):
            if after.meaning == "stock":
                raise beyond("the value of stock")
            after.meaning = "refunds" if after.meaning == "refunded_units" else "sales"
            after.counted = None
        elif span.led_by("by") and not spans.first("change"):
            is_refund = spans.first("verb", "refunds", "returned") or spans.first(
                "metric", "refunds"
            )
            span.role, span.meaning = "metric", "refunds" if is_refund else "sales"


def _verbs(draft: Draft) -> None:
    spans = draft.spans
    for verb in spans.of("verb"):
        for span in spans.of("metric"):
            joint = _WITH_VERB.get((span.meaning, verb.meaning))
            is_part = spans.first("share") and span.start < verb.start and joint
            if is_part and joint:
                verb.role, verb.meaning = "metric", joint
            elif joint and not (span.meaning == "sales" and verb.start < span.start and span.lead):
                span.meaning, span.counted = joint, None
                use(verb, *(spans.of("dimension", "order") if joint == "new_customers" else ()))
        implied = _VERBS.get(verb.meaning) if verb.role == "verb" and not verb.used else None
        if implied == "refunded_units" and (spans.first("money") or spans.says("much")):
            implied = "refunds"
        if implied == "units" and spans.says("much"):
            implied = "sales"
        if implied and draft.implied in (None, "sales"):
            draft.implied = implied
    if spans.first("money") and not draft.implied and not spans.first("change"):
        draft.implied = "sales"


def _statistics(draft: Draft) -> None:
    spans = draft.spans
    for word in spans.of("statistic"):
        if spans.before(word).role == "test" and set(word.lead) <= {"the", "overall", "our", "my"}:
            continue  # "above average" is a condition
        after = spans.after(word)
        metric = spans.nearest(word, lambda s: s.role == "metric", 1)
        if not metric or (word.led_by("on") and word.start > 1) or (metric.led_by("and", ",")):
            metric = spans.nearest(word, lambda s: s.role == "metric") or metric
        unit = _unit(word, metric, spans)
        if after.entity == "order" and not after.lead and not after.is_plural and not metric:
            after.role, after.meaning, metric, unit = "metric", "order_value", after, None
        if not metric:
            metric = Span("metric", draft.fallback, word.words, word.start, word.lead)
            spans.all.insert(spans.all.index(word), metric)
            unit = unit or _unit(word, metric, spans)
        shared = [metric]
        while (
            (more := spans.after(shared[-1])).role == "metric" and more.led_by("and", ",") and unit
        ):
            shared.append(more)
        for span in shared:
            _average(span, word.meaning, unit, draft)
        use(unit)
        if spans.after(word) is metric or (
            unit and spans.after(word) is unit and spans.after(unit) is metric
        ):
            spans.absorb(metric, word, *([unit] if unit and unit.start < metric.start else []))
        use(word)


def _unit(word: Span, metric: Span | None, spans: Spans) -> Span | None:
    """What is averaged over: "average daily sales", "per customer", "the typical order"."""
    candidates = [span for span in spans if span is not metric and span.entity]
    for span in candidates:
        is_beside = (spans.after(word) is span and not span.lead) or (
            spans.before(word) is span and not word.lead and span.text.endswith("ly")
        )
        if is_beside and not span.is_plural:
            return span
    units = [s for s in candidates if s.lead[-1:] in [(w,) for w in _PER] and not s.is_plural]
    is_plain = not metric or metric.meaning not in ("price", "order_value", "basket_size", LAG)
    for span in units:
        is_unit = span.entity in (*GRAINS, "order", "customer", "line", "product", "sku")
        is_each = span.lead[-1] in ("each", "every") and span.led_by("for", "in", "of")
        is_ratio = metric and metric.meaning in METRICS and "/" in METRICS[metric.meaning].formula
        if is_plain and is_unit and not is_ratio and not (is_each and span.entity != "order"):
            return span
    return None


def _average(span: Span, fn: str, unit: Span | None, draft: Draft) -> None:
    catalogue, spans = draft.context.catalogue, draft.spans
    over = unit.entity if unit else None
    if span.meaning in ("order_value", "aov", "basket_size"):
        span.meaning, over = "units" if span.meaning == "basket_size" else "sales", "order"
    is_daily = any(
        s.is_a("dimension", "weekday", "day_type") or dimension_of(s) in ("weekday", "day_type")
        for s in spans
    )
    if not over and is_total(span.meaning, catalogue):
        has_lines = catalogue.dimension("order") or catalogue.dimension("product")
        is_line = line_column(span.meaning, catalogue) and span.meaning not in (
            "sessions",
            "page_views",
            "ad_spend",
            "clicks",
        )
        if span.text in ("spend", "spending") and catalogue.dimension("customer"):
            over = "customer"
        elif is_daily or not has_lines or not is_line:
            over = "day"
    span.counted = None
    if not over or over == "line" or not is_total(span.meaning, catalogue):
        if line_column(span.meaning, catalogue):
            span.statistic = fn
        elif fn != "avg" and not over:
            raise not_understood(span)
        if not over or over == "line" or fn == "avg":
            return
    is_additive = span.meaning != "customers" and not span.meaning.startswith("count:")
    if fn == "avg" and over == "day" and is_additive:
        draft.transform("per_day")
    elif (
        fn == "avg"
        and over not in GRAINS
        and (is_additive and (span.meaning, over) != ("orders", "product"))
    ):
        span.meaning = ratio(span.meaning, count_of(over))
    else:
        draft.stage = (over, Summary(fn="avg" if fn == "avg" else "median"))


def ratio(top: str, bottom: str) -> str:
    named = (m.name for m in METRICS.values() if m.formula == f"{top} / {bottom}")
    return next(named, f"{top}/{bottom}")


def _ratios(draft: Draft) -> None:
    """ "Units per order", "page views per session", "the ratio of refunds to sales"."""
    spans, catalogue = draft.spans, draft.context.catalogue
    for bottom in spans:
        is_per = bottom.lead[-1:] in (("per",), ("/",)) or (
            bottom.lead[-1:] == ("a",)
            and bottom.entity == "day"
            and spans.says("many", "much", "do")
        )
        is_unit = bottom.role == "metric" or bottom.entity in ("order", "line", "customer", "day")
        if not is_per or not is_unit or spans.after(bottom).role == "band":
            continue
        top = spans.nearest(bottom, lambda s: s.role == "metric")
        if bottom.entity == "day":
            is_rate_asked = (
                bottom.lead[-1] != "per"
                or (draft.base and not top)
                or any(
                    s.entity
                    and s.entity != "day"
                    and s.role == "dimension"
                    and s.led_by("which", "what")
                    for s in spans
                )
            )
            if is_rate_asked and not any(
                s.role in ("high", "low") and s.start < bottom.start and not s.led_by("has", "had")
                for s in spans
            ):
                draft.transform("per_day")
                use(bottom)
            continue
        if not top and (draft.base or draft.implied):
            top = Span("metric", draft.fallback, bottom.words, bottom.start)
            spans.all.insert(spans.all.index(bottom), top)
        ranks_other = any(
            s.role in ("high", "low") and spans.after(s).role in ("number", "dimension")
            for s in spans
        )
        if (
            not top
            or not is_total(top.meaning, catalogue)
            or (ranks_other and bottom.entity == "customer" and spans.before(bottom) is not top)
        ):
            continue
        name = count_of(bottom.entity) if bottom.entity else bottom.meaning
        if top.meaning.startswith("count:") and bottom.entity:
            draft.stage = (bottom.entity, Summary(fn="avg"))
        else:
            top.meaning = ratio(top.meaning, name)
        top.counted = None
        spans.absorb(top, bottom) if spans.after(top) is bottom else use(bottom)
    for word in spans.of("share", "ratio"):
        metrics = sorted(spans.of("metric"), key=lambda s: abs(s.start - word.start))[:2]
        if len(metrics) == 2 and word is not NOTHING:
            top, bottom = sorted(metrics, key=lambda s: s.start)
            top.meaning = ratio(metric_of(top, draft), metric_of(bottom, draft))
            use(word, bottom)
