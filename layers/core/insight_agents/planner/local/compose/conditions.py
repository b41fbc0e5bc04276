"""Applies each test where it belongs: to lines, to the rows of the answer, or to pick a subset."""

from insight_agents.domain.plan import (
    Aspect,
    Condition,
    NumberFilter,
    Operator,
    SubsetFilter,
    Summary,
)
from insight_agents.planner.local.compose.draft import Draft, column, listing
from insight_agents.planner.local.compose.metrics import (
    PER_ORDER,
    count_of,
    discount_column,
    is_per_line,
    is_rate,
    line_column,
    metric_of,
)
from insight_agents.planner.local.compose.tests import Test, find_tests, is_subject, value_of
from insight_agents.planner.local.context import not_understood
from insight_agents.planner.local.spans import EACH, Span, Spans, use

_OPPOSITE: dict[Operator, Operator] = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "!="}
_MIRROR: dict[Operator, Operator] = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_IN_PASSING = ("from", "on", "for", "of", "among", "in", "to", "only", "were", "was", "is")


def read_conditions(draft: Draft) -> None:
    for test in find_tests(draft):
        _place(test, draft)


def _place(test: Test, draft: Draft) -> None:
    catalogue = draft.catalogue
    subject = _subject(test, draft)
    use(subject)
    if subject.role == "verb" or subject.meaning in ("discounts", "discount_rate"):
        plain = "discount_rate" if test.is_percent else "discounts"
        subject.meaning = discount_column(catalogue) or plain
    _negate(test, test.spans[0].before)
    owner = _owner(test, subject, draft.spans)
    entity = owner.entity if owner else None
    if subject.meaning in ("order_value", "basket_size"):
        owner = owner if entity == "order" else None
        subject.meaning, entity = PER_ORDER[subject.meaning], "order"
    is_line = entity == "line" or not (
        entity or draft.spans.has("dimension") or draft.inherits_rows
    )
    is_undiscounted_order = entity == "order" and test.bounds[0][0] == "="
    describes_line = is_per_line(subject.meaning, catalogue) or (
        test.meaning == "discounts" and not is_undiscounted_order
    )
    stored = line_column(subject.meaning, catalogue)
    if stored and (is_line or describes_line) and not subject.statistic and test.numbers:
        _on_lines(test, stored, owner, draft)
    elif is_line:
        raise not_understood(*test.spans)
    else:
        _on_groups(test, metric_of(subject, catalogue), owner, entity, draft)


def _negate(test: Test, denial: Span) -> None:
    if denial.is_a("not") and not denial.used:
        if len(test.bounds) > 1:
            raise not_understood(denial)
        test.bounds = [(_OPPOSITE[op], bound) for op, bound in test.bounds]
        use(denial)


def _subject(test: Test, draft: Draft) -> Span:
    """The span that names what is tested, or one made up for what the question implies."""
    first, last = test.spans[0], test.spans[-1]
    before, after = first.before, last.after
    is_money = any(number.money for number in test.numbers)
    if meaning := test.meaning or _implied_by_number(test, draft.spans):
        return first.implies("metric", meaning)
    if first is not last and first.after.role == "metric":  # "3 orders or more"
        return first.after
    has_owner = first.earlier(lambda span: span.entity)
    if after.role == "dimension" and not after.lead and not is_money and has_owner:
        after.becomes(
            "metric", "units" if after.text.startswith("item") else count_of(after.meaning)
        )
    is_named = before.role == "metric" and not before.used and not before.counted
    is_named &= not before.led_by("by") or first.led_only_by("is", "was", "of")
    if is_subject(after) and not (is_money and after.entity):
        if not (is_named and after.lead and not before.entity):
            return after
    # In "orders over 50" the orders are what is tested only if there are other rows: "days with".
    has_rows = before.earlier(lambda span: span.entity)
    if (is_named and (not before.entity or (has_rows and not is_money))) or before.is_a(
        "verb", "discounted"
    ):
        return before
    return first.implies("metric", _implied_by_question(test, is_money, draft))


def _implied_by_number(test: Test, spans: Spans) -> str | None:
    if any(span.meaning == "clock" for span in test.spans):
        return "hour"
    is_times = any(span.text in ("once", "twice") for span in test.spans)
    return "orders" if is_times or spans.next_word(test.spans[-1]) == "times" else None


def _implied_by_question(test: Test, is_money: bool, draft: Draft) -> str:
    first = test.spans[0]
    if draft.implied and (draft.implied != "sales" or first.before.role == "verb"):
        return draft.implied
    nearest = first.earlier(lambda span: span.role == "metric" or span.entity)
    if nearest and not nearest.entity and not is_money:
        return nearest.meaning
    later = first.later(lambda span: span.role == "metric" and span.led_by("in"))
    if later and not nearest is None and draft.spans.has("change"):
        return later.meaning
    return "sales" if is_money and not draft.base else draft.fallback


def _owner(test: Test, subject: Span, spans: Spans) -> Span | None:
    """The kind of thing that the test is about: the orders of "orders over 100"."""
    first, after = test.spans[0], test.spans[-1].after
    if after.entity and not after.lead and not after.used:  # "discounted orders"
        if not (after.counted or after.is_governed):
            after.lead = first.lead
        return after
    nouns = [span for span in spans.all if span.start <= first.start and span.entity]
    nouns = [span for span in nouns if span is not subject and (span.counted or not span.used)]
    nouns = [span for span in nouns if span.role == "dimension" or not span.led_by("by")]
    if len(nouns) > 1 and nouns[-1].led_by(*EACH) and nouns[0].counted:
        return nouns[0]
    return nouns[-1] if nouns else None


def _is_in_passing(owner: Span) -> bool:
    """In "sales from orders over 100", the orders pick lines and are not the answer's rows."""
    first = owner.before if owner.follows("member", "period") else owner
    is_repeated = owner.earlier(lambda span: span.is_a("dimension", owner.entity or ""))
    if owner.counted or owner.is_governed or is_repeated:
        return False
    is_asked = owner.earlier(lambda span: span.role in ("metric", "dimension", "verb"))
    is_asked = is_asked or (
        owner.led_by("for", "on", "among")
        and not owner.later(lambda span: span.led_by("which") or span.text == "who")
        and owner.later(lambda span: span.role == "metric" and span.led_by("what", ","))
    )
    return first.before.is_a("not") or bool(is_asked and first.led_by(*_IN_PASSING))


def _on_lines(test: Test, stored: str, owner: Span | None, draft: Draft) -> None:
    if owner and _is_in_passing(owner):
        _negate(test, owner.before)
        use(owner if owner.role == "dimension" or len(draft.spans.of("metric")) > 1 else None)
    rate = is_rate(stored, draft.catalogue)
    is_points = "disc" in stored and stored != "discounts" and not rate  # a column of 0 to 100
    first = test.spans[0]
    # As a member, the test can be the part in a share or one side of a comparison.
    part = draft.spans.insert(first.implies("member", "test", "is", *first.lead), first)
    part.filters = [
        NumberFilter(column=stored, op=op, value=n.value if is_points else value_of(n, rate, first))
        for (op, _), n in zip(test.bounds, test.numbers, strict=True)
    ]


def _on_groups(
    test: Test, metric: str, owner: Span | None, entity: str | None, draft: Draft
) -> None:
    conditions = _conditions(test, metric, draft)
    if entity and (not owner or _is_in_passing(owner)):
        denial = owner.before if owner and owner.before.is_a("not") else None
        plan = listing(entity, metric, having=conditions)
        draft.filters.append(
            SubsetFilter(dimension=column(entity), plan=plan, exclude=bool(denial))
        )
        use(owner, denial)
        return
    draft.having += conditions
    draft.tested.append(metric)
    if owner and entity and owner.counted:
        draft.summarise(entity, Summary(fn="count"))
        use(owner)
    elif owner and entity:
        owner.becomes("dimension", entity)


def _conditions(test: Test, metric: str, draft: Draft) -> list[Condition]:
    first, after = test.spans[0], test.spans[-1].after
    change = after if after.role == "change" else first.earlier(lambda s: s.role == "change")
    aspect: Aspect = "value"
    sign = 1
    if change and not test.meaning:
        aspect = "growth" if test.is_percent else "change"
        sign, change.meaning = -1 if change.meaning == "down" else 1, "change"
    elif test.is_percent and not is_rate(metric, draft.catalogue):
        aspect = "share"
        use(*draft.spans.of("share"))
    rate = aspect in ("growth", "share") or is_rate(metric, draft.catalogue)
    return [
        Condition(
            metric=metric,
            op=op if sign > 0 else _MIRROR.get(op, op),
            value=bound if bound == "average" else sign * value_of(bound, rate, first),
            of=aspect,
        )
        for op, bound in test.bounds
    ]
