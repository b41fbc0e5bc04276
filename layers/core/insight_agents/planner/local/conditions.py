"""Tests on numbers: on each line, on the rows of the answer, or to pick a subset. Also bands."""

from dataclasses import dataclass
from typing import Literal

from insight_agents.domain.plan import (
    Aspect,
    Band,
    Condition,
    NumberFilter,
    Operator,
    SubsetFilter,
    Summary,
)
from insight_agents.planner.local.draft import Draft, column, listing
from insight_agents.planner.local.measures import (
    LAG,
    discount_column,
    has_own_profit,
    is_rate,
    line_column,
    metric_of,
)
from insight_agents.planner.local.naming import is_governed
from insight_agents.planner.local.spans import NOTHING, Span, Spans, beyond, not_understood, use
from insight_agents.planner.local.words import Number

_OPERATORS: dict[str, Operator] = {
    "above": ">",
    "at_least": ">=",
    "below": "<",
    "at_most": "<=",
    "exactly": "=",
}
_ON_THEIR_OWN: dict[str, tuple[Operator, float]] = {
    "negative": ("<", 0),
    "positive": (">", 0),
    "several": (">", 1),
}
_OPPOSITE: dict[Operator, Operator] = {
    ">": "<=",
    ">=": "<",
    "<": ">=",
    "<=": ">",
    "=": "!=",
    "!=": "=",
}
_MIRROR: dict[Operator, Operator] = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_SMALL_WORDS = frozenset(["in", "of", "worth", "total", "a", "an", "the", "different", "on"])

Bound = tuple[Operator, Number | Literal["average"]]


@dataclass
class Test:
    spans: list[Span]
    bounds: list[Bound]
    meaning: str | None = None
    """What is tested, when the test's own words say so."""


def read_conditions(draft: Draft) -> None:
    _bands(draft)
    for test in sorted(_states(draft) + _tests(draft.spans), key=lambda t: t.spans[0].start):
        _place(test, draft)


def _tests(spans: Spans) -> list[Test]:
    tests = []
    for word in spans.of("test"):
        before, after = spans.before(word), spans.after(word)
        third = spans.after(after)
        is_trailing = word.text.split()[0] in ("or", "and", "+", "plus")
        parts: list[Span] = []
        if word.meaning in _ON_THEIR_OWN:
            op, value = _ON_THEIR_OWN[word.meaning]
            bounds: list[Bound] = [(op, Number(value))]
        elif word.meaning == "between":
            if not (after.number and third.number):
                continue
            parts, bounds = [after, third], _between(after, third)
        elif after.number and not after.used and not is_trailing:
            parts, bounds = [after], [(_OPERATORS[word.meaning], after.number)]
            if after.meaning == "clock" and word.meaning == "above":
                bounds = [(">=", after.number)]
        elif after.is_a("statistic", "avg"):
            parts, bounds = [after], [(_OPERATORS[word.meaning], "average")]
        elif (near := before if before.number else spans.before(before)).number and not near.used:
            parts, bounds = [near], [(_OPERATORS[word.meaning], near.number)]
        else:
            use(word if word.text in ("only", "just", "exactly") else None)
            continue
        use(word, *parts)
        tests.append(Test(sorted([word, *parts], key=lambda span: span.start), bounds))
    for span in spans.of("number"):
        after, number = spans.after(span), span.number
        if not number:
            continue
        if after.number and after.led_by("to", "-") and not spans.first("sort"):
            use(span, after)
            tests.append(Test([span, after], _between(span, after)))
        elif (
            span.meaning == "clock"
            or span.text in ("once", "twice")
            or spans.trail(span)[:1] == ("times",)
            or (
                span.led_by("with", "at", "had", "have", "placed", "is", "was")
                and _is_subject(after)
            )
        ):
            use(span)
            tests.append(Test([span], [("=", number)]))
    return tests


def _between(low: Span, high: Span) -> list[Bound]:
    assert low.number and high.number
    first, is_clock = low.number, high.meaning == "clock"
    if high.number.percent and not first.percent:
        first = Number(first.value, percent=True)
    if is_clock and low.meaning != "clock" and first.value + 12 < high.number.value:
        first = Number(first.value + 12)
    return [(">=", first), ("<" if is_clock else "<=", high.number)]


def _is_subject(span: Span) -> bool:
    is_measure = span.role == "metric" or span.is_a("verb", "discounted")
    is_measure |= span.role == "dimension" and span.meaning in ("order", "line")
    return is_measure and not span.used and set(span.lead) <= _SMALL_WORDS


def _states(draft: Draft) -> list[Test]:
    """Tests that need no number: "lost money", "out of stock", "discounted", "no refunds"."""
    spans, tests = draft.spans, []
    ranked = any(span.role in ("high", "low") and span.text != "at" for span in spans)
    counted = next((span for span in spans if span.counted), None)
    has_rows = any(span.entity for span in spans) or bool(draft.base and draft.base.dimensions)
    for span in spans:
        before, after = spans.before(span), spans.after(span)
        is_ranked = before.role in ("high", "low") and not span.lead
        is_numbered = before.role == "number" or after.role in ("test", "number")
        found: tuple[str, Operator] | None = None
        if span.is_a("metric", "loss") or span.is_a("verb", "loss"):
            found = ("profit", "<") if has_rows and not ranked and span.role == "metric" else None
            others = [s for s in spans.of("metric") if not s.entity and s.start > span.start]
            if span.role == "verb" and has_rows and not ranked and not others and not is_numbered:
                found = ("profit", "<")
            if span.role == "metric" and ranked and has_rows and not is_ranked and after.entity:
                found = ("profit", "<") if before.role not in ("number", "high") else None
        elif span.is_a("metric", "no_stock"):
            found = ("stock", "<=")
            if not has_rows:
                spans.all.insert(0, Span("dimension", "product", span.words, -1, ("which",)))
        elif span.text == "profitable" and has_rows and not ranked and not spans.says("how"):
            found = ("profit", ">")
        elif span.is_a("verb", "discounted", "full_price") and not is_numbered and not is_ranked:
            found = ("discounts", ">" if span.meaning == "discounted" else "=")
        elif span.is_a("verb", "refunds", "returned") and not ranked and not is_numbered:
            is_shared = spans.first("share") and any(s.entity for s in spans)
            found = (
                ("refunds", ">") if (counted and counted.start <= span.start) or is_shared else None
            )
        elif span.role == "metric" and _is_discount(span, draft) and not span.statistic:
            is_bare = (
                span.led_by("with", "had", "have", "at", "used", "got")
                and not is_numbered
                and not ranked
            )
            if is_bare and (span.led_by("a", "any") or counted):
                found = ("discounts", ">")
        if (
            span.role == "metric"
            and before.is_a("not")
            and before.text in ("no", "zero", "without")
        ):
            is_drop = draft.base and metric_of(span, draft) in draft.base.metrics
            if (
                set(span.lead) <= {"a", "any"}
                and not is_drop
                and (has_rows or _is_discount(span, draft))
            ):
                use(span, before)
                tests.append(Test([before, span], [("=", Number(0))], span.meaning))
                continue
        if found:
            use(span)
            tests.append(Test([span], [(found[1], Number(0))], found[0]))
    return tests


def _is_discount(span: Span, draft: Draft) -> bool:
    return span.meaning in ("discounts", "discount_rate", discount_column(draft.context.catalogue))


def _subject(test: Test, draft: Draft) -> Span:
    """The span that names what is tested, or a made-up one."""
    spans, first, last = draft.spans, test.spans[0], test.spans[-1]
    numbers = [bound for _, bound in test.bounds if bound != "average"]
    texts = {span.text for span in test.spans}
    before, after = spans.before(first), spans.after(last)
    inside = [s for s in spans if first.start < s.start < last.start and s.role == "metric"]
    is_money = any(number.money for number in numbers)

    def made(meaning: str) -> Span:
        return Span("metric", meaning, first.words, first.start)

    if test.meaning:
        return made(test.meaning)
    if any(span.meaning == "clock" for span in test.spans):
        return made("hour")
    if texts & {"once", "twice"} or spans.trail(last)[:1] == ("times",):
        return made("orders")
    is_owned = spans.before(before).role == "metric" or not before.entity
    has_before = before.role == "metric" and not before.used and not before.counted
    if inside:
        return inside[0]
    if (
        after.role == "dimension"
        and not after.lead
        and not is_money
        and spans.nearest(first, lambda s: s.entity)
    ):
        from insight_agents.planner.local.measures import count_of

        after.role = "metric"
        after.meaning = "units" if after.text in ("items", "item") else count_of(after.meaning)
    if (
        _is_subject(after)
        and not (is_money and after.entity)
        and not (has_before and after.lead and not before.entity)
    ):
        return after
    if has_before and (is_owned or (not is_money and spans.nearest(before, lambda s: s.entity))):
        if not (before.led_by("by") and first.lead and not first.led_by("is", "was", "of")):
            return before
    if before.is_a("verb", "discounted"):
        return before
    if draft.implied not in (None, "sales") or (draft.implied and before.role == "verb"):
        return made(draft.implied or "sales")
    metric = spans.nearest(first, lambda s: s.role == "metric" and not s.entity)
    if (
        metric
        and not is_money
        and not spans.nearest(metric, lambda s: s.entity and s.start < first.start, 1)
    ):
        return made(metric.meaning)
    return made("sales" if is_money and not draft.base else draft.fallback)


def _place(test: Test, draft: Draft) -> None:
    spans, catalogue, first = draft.spans, draft.context.catalogue, test.spans[0]
    subject = _subject(test, draft)
    if subject.role == "verb" or subject.meaning in ("discounts", "discount_rate"):
        is_percent = any(b != "average" and b.percent for _, b in test.bounds)
        plain = "discount_rate" if is_percent else "discounts"
        subject.meaning = discount_column(catalogue) or plain
    use(subject)
    if (denial := spans.before(first)).is_a("not") and not denial.used and not test.meaning == "":
        use(denial)
        test.bounds = [(_OPPOSITE[op], bound) for op, bound in test.bounds[:1]] + test.bounds[1:]
        if len(test.bounds) > 1:
            raise not_understood(denial)
    owner = _owner(test, subject, spans)
    entity = owner.entity if owner else None
    denial = spans.before(owner) if owner else NOTHING
    is_excluded = denial.is_a("not") and not denial.used
    if subject.meaning in ("order_value", "basket_size"):
        if entity != "order":
            owner, entity = None, "order"
        subject.meaning = "sales" if subject.meaning == "order_value" else "units"
    stored = line_column(subject.meaning, catalogue)
    own = catalogue.column(subject.meaning)
    is_per_line = subject.meaning in ("price", LAG, "hour") or (own and own.aggregate == "avg")
    is_per_line = is_per_line or (
        test.meaning == "discounts"
        and not (owner and owner.counted and entity == "order" and test.bounds[0][0] == "=")
    )
    has_groups = any(s.role == "dimension" for s in spans) or bool(
        draft.base and (draft.base.dimensions or draft.base.grain)
    )
    is_average = any(bound == "average" for _, bound in test.bounds)
    is_line = entity == "line" or (not entity and not has_groups)
    if stored and not subject.statistic and not is_average and (is_per_line or is_line):
        _on_lines(test, stored, owner, is_excluded, draft)
        return
    if entity == "line" and subject.meaning == "profit" and not has_own_profit(catalogue):
        raise beyond("the profit of single lines")
    if entity == "line" or (not entity and not has_groups):
        raise not_understood(*test.spans)
    metric = metric_of(subject, draft)
    conditions = _conditions(test, metric, draft)
    is_pick = entity and (not owner or _is_in_passing(owner, spans))
    if entity and is_pick:
        plan = listing(entity, metric, having=conditions)
        draft.filters.append(SubsetFilter(dimension=column(entity), plan=plan, exclude=is_excluded))
        use(owner, denial if is_excluded else None)
        return
    draft.having += conditions
    draft.tested.append(metric)
    if owner and entity and owner.role == "metric":
        owner.role, owner.meaning = "dimension", entity
        if owner.counted:
            draft.stage = (entity, Summary(fn="count"))
            use(owner)


def _owner(test: Test, subject: Span, spans: Spans) -> Span | None:
    """The kind of thing that the test is about: the orders of "orders over 100"."""
    first, last = test.spans[0], test.spans[-1]
    after = spans.after(last)
    if test.meaning and after.entity and not after.lead and not after.used:
        if not (after.counted or is_governed(after, spans)):
            after.lead = first.lead
        return after
    earlier = [s for s in spans.all if s.start <= first.start and s.entity and s is not subject]
    earlier = [s for s in earlier if not s.used or s.counted]
    named = [s for s in earlier if s.role == "dimension" or s.counted or not s.led_by("by")]
    if len(named) > 1 and named[-1].led_by("by", "each", "per") and named[0].counted:
        return named[0]
    return named[-1] if named else None


def _is_in_passing(owner: Span, spans: Spans) -> bool:
    """In "sales from orders over 100", the orders pick lines and are not the answer's rows."""
    if owner.counted or is_governed(owner, spans):
        return False
    earlier = [span for span in spans if span.start < owner.start]
    if any(span.entity == owner.entity and span.role == "dimension" for span in earlier):
        return False
    is_asked = any(span.role in ("metric", "dimension", "verb") for span in earlier)
    is_denied = spans.before(owner).is_a("not")
    return is_denied or (
        is_asked
        and owner.led_by(
            "from", "on", "for", "of", "among", "in", "to", "only", "were", "was", "is"
        )
    )


def _value(number: Number, rate: bool, test: Test) -> float:
    if number.percent and not rate:
        raise not_understood(*test.spans)
    return (
        number.value / 100 if number.percent or (rate and abs(number.value) > 1) else number.value
    )


def _on_lines(test: Test, stored: str, owner: Span | None, excluded: bool, draft: Draft) -> None:
    spans, catalogue = draft.spans, draft.context.catalogue
    if excluded and owner:
        if len(test.bounds) > 1:
            raise not_understood(spans.before(owner))
        use(spans.before(owner))
    is_points = "disc" in stored and stored != "discounts" and not is_rate(stored, catalogue)
    rules = [
        NumberFilter(
            column=stored,
            op=_OPPOSITE[op] if excluded else op,
            value=bound.value if is_points else _value(bound, is_rate(stored, catalogue), test),
        )
        for op, bound in test.bounds
        if bound != "average"
    ]
    # As a member, the test can be the part in a share.
    part = Span("member", "test", test.spans[0].words, test.spans[0].start, ("is",))
    part.filters = list(rules)
    spans.all.insert(spans.all.index(test.spans[0]), part)
    if owner and owner.role == "dimension" and _is_in_passing(owner, spans):
        use(owner)


def _conditions(test: Test, metric: str, draft: Draft) -> list[Condition]:
    spans, catalogue = draft.spans, draft.context.catalogue
    is_percent = any(bound != "average" and bound.percent for _, bound in test.bounds)
    change = spans.nearest(test.spans[0], lambda span: span.role == "change")
    after = spans.after(test.spans[-1])
    change = after if after.role == "change" else change
    aspect: Aspect = "value"
    if change and not test.meaning:
        aspect = "growth" if is_percent else "change"
        change.meaning, falls = "change", change.meaning == "down"
        if falls:
            return [
                Condition(
                    metric=metric,
                    op=_MIRROR.get(op, op),
                    value=-_value(b, is_percent, test),
                    of=aspect,
                )
                for op, b in test.bounds
                if b != "average"
            ]
    elif is_percent and not is_rate(metric, catalogue):
        aspect = "share"
        use(*spans.of("share"))
    rate = aspect in ("growth", "share") or is_rate(metric, catalogue)
    return [
        Condition(
            metric=metric,
            op=op,
            value=bound if bound == "average" else _value(bound, rate, test),
            of=aspect,
        )
        for op, bound in test.bounds
    ]


def _bands(draft: Draft) -> None:
    spans, catalogue = draft.spans, draft.context.catalogue
    words = list(spans.of("band"))
    metrics = [span for span in spans.of("metric") if not span.counted]
    if words:
        cut = min(metrics, key=lambda s: abs(s.end - words[0].start - 0.2), default=None)
    else:
        if any(span.role in ("high", "low", "sort") for span in spans) or not metrics:
            return
        cut = next((s for s in metrics if s.led_by("by", "each", "per", "across")), None)
        has_other = any(s.role == "metric" and cut and s.start < cut.start for s in spans)
        if not cut or not has_other:
            return
    if not cut:
        raise not_understood(*words)
    stored = line_column(cut.meaning, catalogue)
    if not stored:
        raise beyond(f"bands of {cut.written}")
    numbers = [span for span in spans.of("number") if span.start > cut.start or words]
    rate = is_rate(stored, catalogue)
    values = [_value(s.number, rate, Test([s], [])) for s in numbers if s.number]
    use(*words, *numbers, *spans.of("test"))
    if not any(span.role == "metric" and span is not cut for span in spans) and not draft.implied:
        counted = spans.first("dimension", "order", "line")
        is_order = counted and counted.meaning == "order"
        draft.metrics.append("orders" if is_order else "order_items")
        use(counted)
    cut.role, cut.meaning, cut.lead = "dimension", stored, ("by",)
    if words or values or stored == "unit_price":
        cut.meaning = f"{stored}_band"
        edges = _edges(values, numbers, spans) if len(values) > 1 else []
        width = values[0] if len(values) == 1 and values[0] > 0 else None
        draft.derived.append(Band(name=cut.meaning, column=stored, edges=edges, width=width))


def _edges(values: list[float], numbers: list[Span], spans: Spans) -> list[float]:
    """In "1-5, 6-10" each band's own start is the edge, and its end is not another."""
    edges = []
    for at, (value, span) in enumerate(zip(values, numbers, strict=True)):
        ends_range = span.led_by("-", "to") and at > 0
        following = values[at + 1] if at + 1 < len(values) else None
        if not (ends_range and following is not None and 0 <= following - value <= 1):
            edges.append(value)
    edges = sorted(set(edges))
    starts_open = spans.before(numbers[0]).role == "test"
    return edges if starts_open or edges[0] not in (0, 1) or len(edges) == 1 else edges[1:]
