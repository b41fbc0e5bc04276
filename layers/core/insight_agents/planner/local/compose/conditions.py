"""Applies each test where it belongs: to lines, to the rows of the answer, or to pick a subset."""

from dataclasses import replace
from itertools import pairwise, permutations

from insight_agents.domain.plan import (
    CALENDAR,
    Aspect,
    Condition,
    Filter,
    NumberFilter,
    Operator,
    SubsetFilter,
    Summary,
)
from insight_agents.planner.local.compose.draft import Draft, column, listing
from insight_agents.planner.local.compose.metrics import (
    LAG,
    PER_ORDER,
    count_of,
    discount_column,
    is_per_line,
    is_rate,
    line_column,
    metric_of,
)
from insight_agents.planner.local.compose.tests import (
    DENIED,
    Test,
    find_tests,
    is_subject,
    value_of,
)
from insight_agents.planner.local.context import Refusal, beyond, not_understood
from insight_agents.planner.local.spans import EACH, GRAINS, RANKS, Span, Spans, use
from insight_agents.planner.local.words import Number

_OPPOSITE: dict[Operator, Operator] = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "!="}
_MIRROR: dict[Operator, Operator] = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_IN_PASSING = ("from", "on", "for", "of", "among", "in", "to", "only", "were", "was", "is")


def read_conditions(draft: Draft) -> None:
    tests = find_tests(draft)
    for first, second in pairwise(tests):
        _check_joint(first, second, draft.spans)
    if len(tests) > 1 and draft.spans.has("versus") and len(draft.spans.of("period")) < 2:
        for test in tests:
            test.is_side = True
    for test in tests:
        _place(test, draft)
    _check_possible(draft.having)


def _check_possible(having: list[Condition]) -> None:
    """Tests that cannot all hold were meant as alternatives."""
    for low, high in permutations(having, 2):
        is_alike = (low.metric, low.of) == (high.metric, high.of)
        is_range = low.op in (">", ">=", "=") and high.op in ("<", "<=", "=")
        if is_alike and is_range and "average" not in (low.value, high.value):
            gap = float(high.value) - float(low.value)
            if gap < 0 or (gap == 0 and {low.op, high.op} & {"<", ">"}):
                raise beyond("those conditions at once: ask for bands, or for each on its own")


def _check_joint(first: Test, second: Test, spans: Spans) -> None:
    """Tests all hold at once, and of the same lines."""
    later = [span for span in spans.all if span.start > first.spans[-1].start]
    between = [span for span in later if span.start <= second.spans[0].start]
    if any(span.led_by("or") for span in between) and not spans.has("versus", *RANKS):
        raise beyond("conditions joined by “or”: ask for each on its own")
    scopes = [(s.role, s.dimension) for s in between if s.role in ("member", "period")]
    if any((span.role, span.dimension) in scopes for span in later[len(between) :]):
        raise beyond("conditions on different periods or members at once")


def _place(test: Test, draft: Draft) -> None:
    catalogue, first = draft.catalogue, test.spans[0]
    subject = _subject(test, draft)
    use(subject)
    _settle_subject(test, subject, draft)
    if first.before.role == "not":
        _negate(test, first.before)
    unit = _within_one(test, subject)
    owner = _owner(test, subject, draft.spans)
    entity = owner.entity if owner else None
    if subject.meaning in PER_ORDER and not (
        subject.meaning == "aov" or _is_compared(test, entity)
    ):
        owner = owner if entity == "order" else None
        subject.meaning, entity = PER_ORDER[subject.meaning], "order"
    elif subject.meaning == "aov" and entity == "order":
        subject.meaning = "sales"
    is_line = entity == "line" or not (
        entity or draft.spans.has("dimension") or draft.inherits_rows
    )
    is_line |= bool(unit and unit.entity == "line")
    never = _never(test)
    is_line |= bool(never and first.before.is_a("verb", "sold") and test.meaning == "profit")
    is_undiscounted_order = entity == "order" and test.bounds[0][0] == "="
    describes_line = is_per_line(subject.meaning, catalogue) or (
        test.meaning == "discounts" and not is_undiscounted_order
    )
    stored = line_column(subject.meaning, catalogue)
    metric = metric_of(subject, catalogue)
    if stored and (is_line or describes_line) and not subject.statistic and test.numbers:
        rules = _on_lines(test, stored, owner, draft)
    elif is_line:
        raise not_understood(*test.spans)
    elif unit and owner and (never or owner.counted or _is_in_passing(owner)):
        rules = [_in_any(unit, owner, metric, _conditions(test, metric, draft))]
    elif never and metric != "orders" and (entity != "order" or not owner):
        raise not_understood(never)  # on a line, in a month or in all?
    else:
        if never and entity != "order":
            _negate(test, never)
        rules = _on_groups(test, metric, owner, entity, draft)
    _keep(rules, test, owner, draft)


def _is_compared(test: Test, entity: str | None) -> bool:
    """ "Customers with an order value above the average" compares each one's own average."""
    return not test.numbers and entity != "order"


def _settle_subject(test: Test, subject: Span, draft: Draft) -> None:
    if subject.meaning == "loss" and not test.meaning:  # "lost more than 100"
        if len(test.numbers) != len(test.bounds):
            raise not_understood(subject)
        test.bounds = [
            (_MIRROR.get(op, op), replace(number, value=-abs(number.value)))
            for (op, _), number in zip(test.bounds, test.numbers, strict=True)
        ]
        test.bounds += [("<", Number(0))] * all(op[0] == ">" for op, _ in test.bounds)
        subject.meaning = "profit"
    elif subject.role == "verb" or subject.meaning in ("discounts", "discount_rate"):
        plain = "discount_rate" if test.is_percent else "discounts"
        subject.meaning = discount_column(draft.catalogue) or plain
    is_counted = subject.before in test.spans and subject.text.endswith(("ratings", "reviews"))
    if is_counted and not subject.text.startswith("star"):
        raise beyond(f"the number of {subject.written}")
    is_timed = any(span.text in ("before", "after") for span in test.spans)
    if is_timed and subject.meaning not in ("hour", LAG):
        raise not_understood(*test.spans)


def _never(test: Test) -> Span | None:
    """Gives a "never" that is still to be placed. "Didn't" simply turns the test round."""
    denial = test.spans[0].earlier(lambda span: span.role == DENIED)
    if denial and denial.text != "never":
        _negate(test, denial)
        return None
    return denial


def _within_one(test: Test, subject: Span) -> Span | None:
    """The order of "spent over 100 in a single order"."""
    last = subject if subject.before in test.spans else test.spans[-1]
    unit = last.after
    is_one = unit.led_by("in", "on") and unit.led_by("a", "an", "any", "one", "single")
    return unit if unit.entity and is_one and not unit.is_plural else None


def _in_any(unit: Span, owner: Span, metric: str, having: list[Condition]) -> Filter:
    inner, outer = str(unit.entity), str(owner.entity)
    if outer in GRAINS:
        raise not_understood(unit)
    use(unit)
    plan = listing(inner, metric, having=having)
    if (inner, outer) == ("order", "customer"):
        return SubsetFilter(dimension=inner, plan=plan)
    plan = plan.model_copy(update={"dimensions": [outer, *plan.dimensions]})
    return SubsetFilter(dimension=outer, plan=plan)


def _keep(rules: list[Filter], test: Test, owner: Span | None, draft: Draft) -> None:
    """As a member, the test can be the part in a share or one side of a comparison."""
    first = test.spans[0]
    if not rules:
        return
    if never := first.earlier(lambda span: span.role == DENIED):
        owner = never.earlier(lambda span: span.entity) or owner
        rules = [_none_of(owner, rules, never)]
        use(never)
    elif owner and test.meaning and _is_wholly_undiscounted(test, owner):
        rules = [_none_of(owner, [rules[0].model_copy(update={"op": ">"})], first)]
    part = draft.spans.insert(first.implies("member", "test", "is", *first.lead), first)
    part.filters = rules


def _is_wholly_undiscounted(test: Test, owner: Span) -> bool:
    """An order with no discount has none on any line."""
    is_none = test.spans[0].role == "not" and "disc" in test.spans[-1].meaning
    return is_none and not owner.used and owner.entity in ("order", "customer", "product")


def _none_of(owner: Span | None, rules: list[Filter], word: Span) -> Filter:
    if not owner or not owner.entity or owner.entity == "line":
        raise not_understood(word)
    return _with_lines(owner.entity, rules, exclude=True)


def _with_lines(entity: str, rules: list[Filter], exclude: bool) -> Filter:
    having = [Condition(metric="order_items", op=">", value=0)]
    plan = listing(entity, "order_items", filters=rules, having=having)
    return SubsetFilter(dimension=column(entity), plan=plan, exclude=exclude)


def _negate(test: Test, denial: Span) -> None:
    if denial.role in ("not", DENIED) and not denial.used:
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
    if before.meaning == "loss" and not before.used and not is_subject(after):
        return before
    is_named = before.role == "metric" and not before.entity
    if after.role == "member" and not (after.lead or is_money or test.is_percent or is_named):
        return first.implies("metric", "units")  # "fewer than 50 dresses"
    has_owner = first.earlier(lambda span: span.entity)
    if after.role == "dimension" and not after.lead and not is_money and has_owner:
        if after.meaning in GRAINS[1:]:
            raise beyond(f"the number of {after.written} with a sale")
        after.becomes(
            "metric", "units" if after.text.startswith("item") else count_of(after.meaning)
        )
    is_named = before.role == "metric" and not before.used and not before.counted
    is_named &= not before.led_by("by") or first.led_only_by("is", "was", "of")
    is_elsewhere = is_named and (after.lead or after.entity) and not before.entity
    if is_subject(after) and not (is_money and after.entity) and not is_elsewhere:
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
    if test.is_percent and spans.next_word(test.spans[-1]) == "off":
        return "discounts"
    is_times = any(span.text in ("once", "twice") for span in test.spans)
    return "orders" if is_times or spans.next_word(test.spans[-1]) == "times" else None


def _implied_by_question(test: Test, is_money: bool, draft: Draft) -> str:
    first = test.spans[0]
    if is_money and first.before.entity == "product" and first.led_only_by("at", "for"):
        if test.bounds[0][0][0] == ">" and len(test.bounds) == 1 and not first.before.lead:
            raise Refusal("clarify", "Do you mean their price or their sales? Name one.")
        return "price"
    if first.led_by("cost", "costs"):
        return "price"
    if draft.implied in ("refunded_units", "refunds") and (is_money or test.is_percent):
        draft.implied = "refunds" if is_money else "refund_rate"
    if is_money and draft.implied == "units":
        return "sales"
    if draft.implied and (draft.implied != "sales" or first.before.role == "verb"):
        return draft.implied
    nearest = first.earlier(lambda span: span.role == "metric" or span.entity)
    if nearest and not nearest.entity and not is_money:
        return nearest.meaning
    later = first.later(lambda span: span.role == "metric" and span.led_by("in"))
    if later and nearest is not None and draft.spans.has("change"):
        return later.meaning
    return "sales" if is_money and not draft.base else draft.fallback


def _owner(test: Test, subject: Span, spans: Spans) -> Span | None:
    """The kind of thing that the test is about: the orders of "orders over 100"."""
    first, after = test.spans[0], test.spans[-1].after
    if after.entity and not after.lead and not after.used:  # "discounted orders"
        if not (after.counted or after.is_governed):
            after.lead = ("for",) if first.before.role in ("versus", "not") else first.lead
        return after
    if (
        first.before is not subject
        and first.before.used
        and first.before.entity == "order"
        and first.follows("metric")
    ):
        return first.implies("dimension", "order", "with")  # "at least two orders over 100"
    nouns = [span for span in spans.all if span.start <= first.start and span.entity]
    is_free = test.is_side and first.before.role == "versus"  # "orders over 50 vs under 50"
    nouns = [s for s in nouns if s is not subject and (s.counted or not s.used or is_free)]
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
    is_had = owner.entity == "order" and first.led_by("with", "had", "have", "placed", "an", "a")
    if owner not in owner.row or (is_had and owner.earlier(lambda span: span.entity)):
        return True  # "customers who placed an order over 100"
    is_asked = owner.earlier(lambda span: span.role in ("metric", "dimension", "verb", "money"))
    is_asked = is_asked or (
        owner.led_by("for", "on", "among")
        and not owner.later(lambda span: span.led_by("which") or span.text == "who")
        and owner.later(lambda span: span.role == "metric" and span.led_by("what", ","))
    )
    if owner.entity == "order" and owner.later(lambda s: s.role == "metric" and s.led_by("total")):
        return True
    return first.before.is_a("not") or bool(is_asked and first.led_by(*_IN_PASSING))


def _on_lines(test: Test, stored: str, owner: Span | None, draft: Draft) -> list[Filter]:
    first, spans = test.spans[0], draft.spans
    if owner and _is_in_passing(owner):
        if owner.before.role == "not":
            _negate(test, owner.before)
        use(owner if owner.role == "dimension" or len(spans.of("metric")) > 1 else None)
    if spans.has("share") and not (spans.has("metric", "money", "verb") or owner or draft.base):
        raise not_understood(*test.spans)  # a share of what?
    rate = is_rate(stored, draft.catalogue)
    is_points = "disc" in stored and stored != "discounts" and not rate  # a column of 0 to 100
    if stored in ("units", "sales") and test.bounds == [("<", Number(0))]:
        raise beyond("lines below zero, which count as refunds: ask for refunds")
    rules: list[Filter] = [
        NumberFilter(column=stored, op=op, value=n.value if is_points else value_of(n, rate, first))
        for (op, _), n in zip(test.bounds, test.numbers, strict=True)
    ]
    is_order_valued = draft.summarised == "order" or spans.first("metric", "aov", "order_value")
    if is_order_valued and "disc" in stored and not draft.having:  # an order's value is all of it
        is_none = test.bounds == [("=", Number(0))]
        rules = [NumberFilter(column=stored, op=">", value=0)] if is_none else rules
        return [_with_lines("order", rules, exclude=is_none)]
    return rules


def _on_groups(
    test: Test, metric: str, owner: Span | None, entity: str | None, draft: Draft
) -> list[Filter]:
    conditions = _conditions(test, metric, draft)
    if entity and (not owner or test.is_side or _is_in_passing(owner)):
        denial = owner.before if owner and owner.before.is_a("not") else None
        plan = listing(entity, metric, having=conditions, **_own_scope(test, draft.spans))
        use(owner, denial)
        if test.is_side and not draft.spans.has("metric", "money"):
            draft.metrics = [count_of(entity)]
        return [SubsetFilter(dimension=column(entity), plan=plan, exclude=bool(denial))]
    draft.having += conditions
    draft.tested.append(metric)
    if owner and entity and owner.counted:
        draft.summarise(entity, Summary(fn="count"))
        use(owner)
    elif owner and entity:
        owner.becomes("dimension", entity)
    return []


def _own_scope(test: Test, spans: Spans) -> dict[str, object]:
    """In "2024 sales to those who spent over 100 on tea in 2023", tea and 2023 pick the people."""
    scope: dict[str, object] = {}
    span = test.spans[-1].after
    while span.used and span.role == "metric":
        span = span.after
    if span.role == "member" and span.lead == ("on",) and span.dimension not in CALENDAR:
        scope["filters"] = span.filters
        use(span)
        span = span.after
    if span.period and len(spans.of("period")) > 1 and not spans.has("versus", "change"):
        scope["period"] = span.period
        use(span)
    return scope


def _conditions(test: Test, metric: str, draft: Draft) -> list[Condition]:
    first, after = test.spans[0], test.spans[-1].after
    change = after if after.role == "change" else first.earlier(lambda s: s.role == "change")
    aspect: Aspect = "value"
    sign = 1
    if change and not test.meaning:
        aspect = "growth" if test.is_percent else "change"
        sign, change.meaning = -1 if change.meaning == "down" else 1, "change"
    elif test.is_percent and not is_rate(metric, draft.catalogue):
        if not (draft.spans.next_word(test.spans[-1]) == "of" or draft.spans.has("share")):
            raise not_understood(*test.spans)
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
