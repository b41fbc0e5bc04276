"""Applies each test where it belongs: to lines, to the rows of the answer, or to pick a subset."""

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
from insight_agents.planner.local.compose.filters import merged
from insight_agents.planner.local.compose.metrics import (
    LAG,
    PER_ORDER,
    count_of,
    is_per_line,
    is_rate,
    line_column,
    metric_of,
)
from insight_agents.planner.local.compose.subjects import (
    is_in_passing,
    owner_of,
    settle_subject,
    subject_of,
)
from insight_agents.planner.local.compose.tests import (
    DENIED,
    MIRROR,
    Test,
    find_tests,
    value_of,
)
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.resolve.labels import GOODS
from insight_agents.planner.local.spans import AND, GRAINS, NOTHING, RANKS, Span, Spans, use
from insight_agents.planner.local.words import Number

_OPPOSITE: dict[Operator, Operator] = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "!="}


def read_conditions(draft: Draft) -> None:
    tests = find_tests(draft)
    for first, second in pairwise(tests):
        _check_joint(first, second, draft.spans)
    if len(tests) == 1 and _retest(tests[0], draft):
        return
    are_sides = len(tests) > 1 and draft.spans.has("versus") and len(draft.spans.of("period")) < 2
    rival = None
    for test in tests:
        test.is_side, test.rival = are_sides, rival if are_sides else None
        subject = subject_of(test, draft)
        rival = subject.meaning
        _place(test, subject, draft)
    _check_possible(draft.having)
    if draft.summarised and draft.having and draft.spans.has("share"):
        _of_everyone(draft.summarised, draft)


def _of_everyone(entity: str, draft: Draft) -> None:
    """Those who bought tea twice are a share of all customers, not of those who bought tea."""
    noun = next((span for span in draft.spans.all if span.counted), NOTHING)
    parts = [s for s in draft.spans.of("member") if s.meaning == "test" or s.dimension in GOODS]
    parts = [span for span in parts if span.start >= noun.end]
    if not parts or (entity not in ("customer", "order") and parts[0].meaning != "test"):
        return
    rules = merged(parts, draft)
    plan = listing(entity, filters=rules, having=draft.having, derived=draft.derived)
    use(*parts[1:])
    parts[0].meaning, parts[0].lead = "test", ("is",)
    parts[0].filters = [SubsetFilter(dimension=column(entity), plan=plan)]
    noun.used, draft.having, draft.tested = False, [], []
    draft.summary = draft.summarised = None


def _retest(test: Test, draft: Draft) -> bool:
    """A bare "and over 50?" moves the one limit in the filters of the question before."""
    base = draft.base
    if not base or base.having or test.meaning or any(s.role != "edit" for s in draft.spans):
        return False
    columns = {rule.column for rule in base.filters if rule.kind == "number"}
    subsets = [rule for rule in base.filters if rule.kind == "subset" and rule.plan.having]
    if len(columns) + len(subsets) != 1 or base.dimensions or base.grain or not test.numbers:
        return False
    if columns:
        _keep(_on_lines(test, columns.pop(), None, draft), test, None, draft)
    else:
        plan = subsets[0].plan
        plan = plan.model_copy(update={"having": _conditions(test, plan.having[0].metric, draft)})
        _keep([subsets[0].model_copy(update={"plan": plan})], test, None, draft)
    return True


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
    opener = second.spans[0]
    if opener.lead in (("on",), ("in",)) and second.spans[-1].after.entity:
        raise not_understood(*second.spans)  # "a loss on more than 5 orders"
    scopes = [(s.role, s.dimension) for s in between if s.role in ("member", "period")]
    if any((span.role, span.dimension) in scopes for span in later[len(between) :]):
        raise beyond("conditions on different periods or members at once")


def _place(test: Test, subject: Span, draft: Draft) -> None:
    catalogue, first = draft.catalogue, test.spans[0]
    use(subject)
    settle_subject(test, subject, draft)
    if first.before.role == "not":
        _negate(test, first.before)
    unit = _within_one(test, subject)
    owner = owner_of(test, subject, draft.spans)
    entity = owner.entity if owner else None
    if owner and owner.before.role == "not" and not (is_in_passing(owner) or owner.counted):
        _negate(test, owner.before)  # "top days, ignoring days with under 3 orders"
    # "Customers with an order value above the average" compares each one's own average.
    is_each_order = subject.meaning != "aov" and (test.numbers or entity == "order")
    if subject.meaning in PER_ORDER and is_each_order:
        owner = owner if entity == "order" else None
        subject.meaning, entity = PER_ORDER[subject.meaning], "order"
    elif subject.meaning == "aov" and entity == "order":
        subject.meaning = "sales"
    is_line = entity == "line" or not (
        entity or draft.spans.has("dimension") or draft.inherits_rows
    )
    is_line |= not entity and subject.led_by("where", "when") and not draft.inherits_rows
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
    elif unit and owner and (never or owner.counted or is_in_passing(owner)):
        rules = [_in_any(unit, owner, metric, _conditions(test, metric, draft))]
    elif never and metric != "orders" and (entity != "order" or not owner):
        raise not_understood(never)  # on a line, in a month or in all?
    else:
        if never and entity != "order":
            _negate(test, never)
        rules = _on_groups(test, metric, owner, entity, draft)
    _keep(rules, test, owner, draft)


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
    if unit.entity and unit.led_by("every") and last.earlier(lambda span: span.entity):
        raise beyond(f"a test that holds in every {unit.written}")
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
        rules = [_none_of(owner, rules, never, draft)]
        use(never)
    elif owner and test.meaning and _is_wholly_undiscounted(test, owner):
        rules = [_none_of(owner, [rules[0].model_copy(update={"op": ">"})], first, draft)]
    part = draft.spans.insert(first.implies("member", "test", "is", *first.lead), first)
    part.filters = rules


def _is_wholly_undiscounted(test: Test, owner: Span) -> bool:
    """An order with no discount has none on any line."""
    is_none = test.spans[0].role == "not" and "disc" in test.spans[-1].meaning
    return is_none and not owner.used and owner.entity in ("order", "customer", "product")


def _none_of(owner: Span | None, rules: list[Filter], word: Span, draft: Draft) -> Filter:
    if not owner or not owner.entity or owner.entity == "line":
        raise not_understood(word)
    return _with_lines(owner.entity, rules, draft, exclude=True)


def _with_lines(entity: str, rules: list[Filter], draft: Draft, *, exclude: bool) -> Filter:
    # With a condition, the subset is also drawn from the question's own members.
    is_narrowed = any(span.meaning != "test" for span in draft.spans.of("member"))
    having = [Condition(metric="order_items", op=">", value=0)] if is_narrowed else []
    plan = listing(entity, filters=rules, having=having, derived=draft.derived)
    return SubsetFilter(dimension=column(entity), plan=plan, exclude=exclude)


def _negate(test: Test, denial: Span) -> None:
    if denial.role in ("not", DENIED) and not denial.used:
        if len(test.bounds) > 1:
            raise not_understood(denial)
        test.bounds = [(_OPPOSITE[op], bound) for op, bound in test.bounds]
        use(denial)


def _on_lines(test: Test, stored: str, owner: Span | None, draft: Draft) -> list[Filter]:
    first, spans = test.spans[0], draft.spans
    if owner and is_in_passing(owner):
        if owner.before.role == "not":
            _negate(test, owner.before)
        use(owner if owner.role == "dimension" or len(spans.of("metric")) > 1 else None)
    if spans.has("share") and not (spans.has("metric", "money", "verb") or owner or draft.base):
        raise not_understood(*test.spans)  # a share of what?
    verb = first.before
    if verb.is_a("verb", "sold") and (verb.led_by("only") or verb.before.text.startswith("only")):
        raise beyond("who bought nothing else")
    rate = is_rate(stored, draft.catalogue)
    is_points = "disc" in stored and stored != "discounts" and not rate  # a column of 0 to 100
    if stored in ("units", "sales") and test.bounds == [("<", Number(0))]:
        raise beyond("lines below zero, which count as refunds: ask for refunds")
    rules: list[Filter] = [
        NumberFilter(column=stored, op=op, value=n.value if is_points else value_of(n, rate, first))
        for (op, _), n in zip(test.bounds, test.numbers, strict=True)
    ]
    is_order_valued = draft.summarised == "order" or spans.find(_is_order_valued)
    if is_order_valued and "disc" in stored and not draft.having:  # an order's value is all of it
        is_none = test.bounds == [("=", Number(0))]
        rules = [NumberFilter(column=stored, op=">", value=0)] if is_none else rules
        return [_with_lines("order", rules, draft, exclude=is_none)]
    return rules


def _is_order_valued(span: Span) -> bool:
    return span.meaning in PER_ORDER or span.meaning.endswith("/orders")


def _on_groups(
    test: Test, metric: str, owner: Span | None, entity: str | None, draft: Draft
) -> list[Filter]:
    conditions = _conditions(test, metric, draft)
    if entity and (not owner or test.is_side or is_in_passing(owner)):
        denial = owner.before if owner and owner.before.is_a("not") else None
        scope = _own_scope(test, draft.spans) | {"derived": draft.derived * (LAG in metric)}
        plan = listing(entity, metric, having=conditions, **scope)
        use(owner, denial)
        if test.is_side and not draft.spans.has("metric", "money"):
            draft.metrics = [count_of(entity)]
        return [SubsetFilter(dimension=column(entity), plan=plan, exclude=bool(denial))]
    if draft.summarised not in (None, entity):
        raise beyond("a test on that kind of average or count")
    if owner and owner.counted and entity not in GRAINS and draft.spans.find(_is_added):
        plan = listing(str(entity), metric, having=conditions, derived=draft.derived)
        return [SubsetFilter(dimension=str(entity), plan=plan)]
    draft.having += conditions
    draft.tested.append(metric)
    if entity in ("customer", "order"):
        _bought_too(test, entity)
    if owner and entity and owner.counted:
        draft.summarise(entity, Summary(fn="count"))
        buyers = draft.spans.of("dimension", "customer")  # "from Corporate customers"
        use(owner, *draft.spans.of("verb", "sold"), *(s for s in buyers if s.follows("member")))
    elif owner and entity:
        owner.becomes("dimension", entity)
        owner.lead = ("list",) if owner.led_by("an") and entity == "order" else owner.lead
    return []


def _bought_too(test: Test, entity: str) -> None:
    """Who "bought tea and spent over 100" may have spent it on anything."""
    first = test.spans[0]
    first = first.before if first.before.role in ("verb", "metric") and not first.lead else first
    verb = test.spans[-1].later(lambda span: span.is_a("verb", "sold"))
    for goods in (first.led_by("and") and first.before, verb and verb.after):
        if goods and goods.role == "member" and goods.dimension in GOODS:
            plan = listing(entity, filters=goods.filters)
            goods.filters = [SubsetFilter(dimension=entity, plan=plan)]


def _is_added(span: Span) -> bool:
    """A figure that is wanted beside a count: "and their total value"."""
    is_listed = span.role == "metric" and span.led_by(*AND) and span.led_by("their", "total")
    return is_listed and span.after.role not in ("test", "number")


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
    between = [s for s in first.row if change and change.start < s.start <= first.start]
    if any(span.led_by("with", "among", "having") for span in between):
        change = None  # "the fastest growing, with over 100 in sales"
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
            op=op if sign > 0 else MIRROR.get(op, op),
            value=bound if bound == "average" else sign * value_of(bound, rate, first),
            of=aspect,
        )
        for op, bound in test.bounds
    ]
