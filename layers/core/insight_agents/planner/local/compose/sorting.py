"""Orders and positions without a superlative: "ranked by profit", "which came second"."""

from insight_agents.domain.plan import TIME, Aspect, Condition, Order
from insight_agents.planner.local.compose.draft import Draft, column
from insight_agents.planner.local.compose.metrics import metric_of
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import GRAINS, Span, about, use

PLURAL = 10
"""How many rows a ranking has when no number is given."""


def read_sorting(draft: Draft) -> None:
    spans = draft.spans
    words, metrics = spans.take("sort"), spans.of("metric")
    by = [span for span in metrics if span.led_by("by") or span.before in words]
    metric = metric_of((by or metrics)[0], draft.catalogue) if metrics else draft.fallback
    if places := [word for word in words if word.text == "rank" and word.led_by("their", "its")]:
        raise not_understood(*places)
    if spans.says("rank", "ranks") or any(word.text.startswith("rank") for word in words):
        _refuse_one_place(draft)
    if draft.groups and read_places(draft):
        draft.order = Order(by=metric)
    elif ordinal := spans.first("ordinal"):
        _position(ordinal, metric, draft)
    _rows(bool(words), draft)
    if words:
        draft.order = _order({word.meaning for word in words}, metric, bool(by), draft)
        within = [span for span in draft.named[1:] if span.led_by("within", "each", "every")]
        draft.per = [column(span.meaning) for span in within]


def read_places(draft: Draft) -> bool:
    """ "The 2nd and 3rd", "6th to 10th"."""
    ordinals = draft.spans.of("ordinal")
    if len(ordinals) != 2 or ordinals[1].before is not ordinals[0]:
        return False
    first, last = (int(span.meaning) for span in ordinals)
    if not 0 < first < last or not (last == first + 1 or ordinals[1].led_by("to", "through", "-")):
        return False
    draft.offset, draft.limit = first - 1, last - first + 1
    use(*ordinals)
    return True


def _refuse_one_place(draft: Draft) -> None:
    """ "Where does Spain rank" would be answered with Spain alone."""
    for rule in draft.filters:
        is_one = rule.kind == "members" and len(rule.members) == 1 and not rule.exclude
        if is_one and set(draft.groups) <= {about(rule)} and not draft.inherits_rows:
            raise beyond("one member's place. Ask for the whole ranking")


def offset_of(ordinal: Span) -> int:
    """In "second after Spain", leaving Spain out has already passed one place."""
    is_passed = any(span.is_a("not") and span.text == "after" for span in ordinal.row)
    return max(abs(int(ordinal.meaning)) - 1 - is_passed, 0)


def whole(span: Span) -> int:
    number = span.number
    if not number or number.value < 1 or number.value % 1 or number.money or number.percent:
        raise not_understood(span)
    return int(number.value)


def _position(ordinal: Span, metric: str, draft: Draft) -> None:
    base, place = draft.base, int(ordinal.meaning)
    group = draft.named[0] if draft.named else None
    number = next((span for span in (ordinal.after, ordinal.before) if span.number), None)
    is_end = abs(place) == 1 and group and group.before in (ordinal, number)  # "last five orders"
    size = whole(number) if number and is_end else 1
    if group and group.text in ("when", "date") and abs(place) == 1:  # the first or last sale
        draft.groups[:] = [draft.grain or "day"]
        draft.having.append(Condition(metric=metric, op=">", value=0))
        draft.order, draft.limit = Order(by=TIME, descending=place < 0), 1
    elif group and group.meaning == "order" and is_end:
        draft.group("day")
        draft.order, draft.limit = Order(by=TIME, descending=place < 0), size
        use(number)
    elif (
        number and is_end and group and group.after.led_by("by", "in") and draft.spans.has("metric")
    ):
        draft.order, draft.limit = Order(by=metric, descending=place > 0), size
        use(number)
    elif ordinal.text == "next" and base:
        draft.offset, draft.limit = base.offset + (base.limit or PLURAL), base.limit or PLURAL
    elif base and base.order and base.limit and place > 1 and not group:
        draft.limit, draft.offset = 1, place - 1
    elif group and (place > 1 or ordinal.start > group.start):
        draft.order = Order(by=metric, descending=place > 0)
        draft.limit, draft.offset = 1, offset_of(ordinal)
    else:
        return
    use(ordinal)


def _rows(is_sorted: bool, draft: Draft) -> None:
    """ "Ranked 6 to 10", and in a follow-up "make it 20"."""
    numbers = [span for span in draft.spans if span.number and not span.number.percent]
    if len(numbers) == 2 and is_sorted and whole(numbers[0]) <= whole(numbers[1]):
        draft.offset = whole(numbers[0]) - 1
        draft.limit = whole(numbers[1]) - draft.offset
    elif len(numbers) == 1 and (is_sorted or (draft.inherits_rows and not draft.groups)):
        draft.limit = whole(numbers[0])
    else:
        return
    use(*numbers)


def _order(meanings: set[str], metric: str, is_named: bool, draft: Draft) -> Order:
    spans, base = draft.spans, draft.base
    names = draft.groups or (base.dimensions if base else [])
    if "alphabetical" in meanings and names:
        return Order(by=column(names[0]), descending=False)
    inherited = base.order if base and not is_named else None
    descending = "ascending" not in meanings
    if "reverse" in meanings:
        descending = bool(inherited and not inherited.descending)
    if inherited:
        return inherited.model_copy(update={"descending": descending})
    aspect: Aspect = "value"
    for change in spans.of("change"):
        aspect = "growth" if spans.take("share") or change.meaning == "growth" else "change"
        change.meaning = "change"
    is_timed = not is_named and spans.had("sort", "ascending") and set(names) <= set(GRAINS)
    return Order(by=TIME if is_timed and names else metric, of=aspect, descending=descending)
