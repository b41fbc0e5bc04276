"""Says what a test measures, and of which kind of thing: the sales, of orders."""

from dataclasses import replace

from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import LAG, count_of, discount_column
from insight_agents.planner.local.compose.tests import MIRROR, TIMES, Test, is_subject
from insight_agents.planner.local.context import Refusal, beyond, not_understood
from insight_agents.planner.local.spans import AND, EACH, GRAINS, Span, Spans, use
from insight_agents.planner.local.words import Number

_COUNTABLE = ("ratings", "reviews", "refunds", "discounts", "credit notes")
_LINKS = (*AND, *EACH, "with", "for", "from", "in", "on", "what", ":", "-", "?", ".", ";", "(")
_APART = [(",",), ("for",), ("on",), ("from",), ("among",), ("only",)]
_IN_PASSING = ("from", "on", "for", "of", "among", "in", "to", "only", "were", "was", "is")


def subject_of(test: Test, draft: Draft) -> Span:
    """The span that names what is tested, or one made up for what the question implies."""
    first, last = test.spans[0], test.spans[-1]
    before, after = first.before, last.after
    is_money = any(number.money for number in test.numbers)
    if meaning := test.meaning or _implied_by_number(test, draft.spans):
        return first.implies("metric", meaning)
    if after.role == "share" and after.after.role == "metric" and not after.lead:
        after = after.after  # "under 5% share of units"
    if first is not last and first.after.role == "metric":  # "3 orders or more"
        return first.after
    if before.meaning in ("loss", "discounted") and not before.used:
        if after.entity and not (after.lead or is_money or test.is_percent):
            raise not_understood(before)  # "discounted on more than 5 orders"
        if not is_subject(after):
            return before
    is_named = before.role == "metric" and not before.entity
    if after.role == "member" and not (after.lead or is_money or test.is_percent or is_named):
        if not after.after.entity or after.after.lead:
            return first.implies("metric", "units")  # "fewer than 50 dresses"
        after = after.after  # "at least one Technology order"
    has_owner = first.earlier(lambda span: span.entity)
    if after.role == "dimension" and not after.lead and not is_money and has_owner:
        if after.meaning in GRAINS[1:] or (has_owner.entity, after.meaning) == ("order", "day"):
            raise beyond(f"the number of {after.written} with a sale")
        after.becomes(
            "metric", "units" if after.text.startswith("item") else count_of(after.meaning)
        )
    is_named = before.role == "metric" and not before.used and not before.counted
    is_named &= not before.led_by("by") or first.led_only_by("is", "was", "of")
    is_near = not first.led_by("with")
    is_elsewhere = (
        is_named and is_near and (after.lead or before.meaning == LAG) and not before.entity
    )
    if is_subject(after) and not (is_money and after.entity) and not is_elsewhere:
        use(before if is_named and before.meaning == after.meaning else None)  # "rated 3 stars"
        return after
    # In "orders over 50" the orders are what is tested only if there are other rows: "days with".
    has_rows = before.earlier(lambda span: span.entity)
    if before.lead[-1:] in _APART and not before.before.used:
        has_rows = None
    if (is_named and (not before.entity or (has_rows and not is_money))) or before.is_a(
        "verb", "discounted"
    ):
        return before
    is_cut_off = after.role == "metric" and len(after.lead) == 1 and not after.led_by(*_LINKS)
    if is_cut_off or (test.bounds == [("=", Number(1))] and not draft.implied):
        raise not_understood(*test.spans)  # the number has lost its noun
    return first.implies("metric", _implied_by_question(test, is_money, draft))


def _implied_by_number(test: Test, spans: Spans) -> str | None:
    if any(span.meaning == "clock" for span in test.spans):
        return "hour"
    if test.is_percent and spans.next_word(test.spans[-1]) == "off":
        return "discounts"
    is_times = any(span.text in ("once", "twice") for span in test.spans)
    return "orders" if is_times or spans.next_word(test.spans[-1]) in TIMES else None


def _implied_by_question(test: Test, is_money: bool, draft: Draft) -> str:
    first = test.spans[0]
    if test.rival:
        return test.rival
    if test.spans[-1].after.is_a("verb", "shipped", "delivered") and is_money:
        raise not_understood(test.spans[-1].after)  # "paid over 8 for shipping"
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


def settle_subject(test: Test, subject: Span, draft: Draft) -> None:
    if subject.meaning == "loss" and not test.meaning:  # "lost more than 100"
        if len(test.numbers) != len(test.bounds):
            raise not_understood(subject)
        test.bounds = [
            (MIRROR.get(op, op), replace(number, value=-abs(number.value)))
            for (op, _), number in zip(test.bounds, test.numbers, strict=True)
        ]
        test.bounds += [("<", Number(0))] * all(op[0] == ">" for op, _ in test.bounds)
        subject.meaning = "profit"
    elif subject.role == "verb" or subject.meaning in ("discounts", "discount_rate"):
        plain = "discount_rate" if test.is_percent else "discounts"
        subject.meaning = discount_column(draft.catalogue) or plain
    is_counted = subject.before in test.spans and subject.text in _COUNTABLE and not subject.lead
    if is_counted and not any(number.money or number.percent for number in test.numbers):
        raise beyond(f"the number of {subject.written}")
    if subject.text == "sale" and subject.before in test.spans:
        subject.meaning = "orders"
    if subject.text == "how many":
        raise beyond("two counts at once: ask for each on its own")
    is_timed = any(span.text in ("before", "after") for span in test.spans)
    if is_timed and subject.meaning not in ("hour", LAG):
        raise not_understood(*test.spans)


def owner_of(test: Test, subject: Span, spans: Spans) -> Span | None:
    """The kind of thing that the test is about: the orders of "orders over 100"."""
    first, after = test.spans[0], test.spans[-1].after
    if after.entity and not after.lead and not after.used:  # "discounted orders"
        if not (after.counted or after.is_governed):
            after.lead = ("for",) if first.before.role in ("versus", "not") else first.lead
        return after
    start = subject if subject is first.before else first
    noun = start.before.before if start.before.text == "worth" else start.before
    if (
        noun.used
        and noun.entity
        and noun.before.role in ("number", "test")
        and _describes(test, start, noun)
    ):
        return first.implies("dimension", noun.entity, "with")  # "at least two orders over 100"
    nouns = [span for span in spans.all if span.start <= first.start and span.entity]
    is_free = test.is_side and first.before.role == "versus"  # "orders over 50 vs under 50"
    nouns = [s for s in nouns if s is not subject and (s.counted or not s.used or is_free)]
    nouns = [span for span in nouns if span.role == "dimension" or not span.led_by("by")]
    if len(nouns) > 1 and nouns[-1].led_by(*EACH) and nouns[0].counted:
        return nouns[0]
    if not nouns and test.is_side:  # "profitable vs unprofitable orders"
        return next((s for s in spans.all if s.entity and s.is_plural and not s.lead), None)
    return nouns[-1] if nouns else None


def _describes(test: Test, start: Span, noun: Span) -> bool:
    """Whether a test is about the things that the one before it counts."""
    if noun.entity == "line":
        return start.led_only_by("that", "which", "were", "of", "with", "a", "an", "where")
    if test.meaning:
        return start.led_by("that", "which") and not start.led_by("and", ",")
    is_bare = start is test.spans[0] and start.led_only_by("that", "which", "were", "of")
    return is_bare and noun.entity == "order"


def is_in_passing(owner: Span) -> bool:
    """In "sales from orders over 100", the orders pick lines and are not the answer's rows."""
    first = owner.before if owner.follows("member", "period") else owner
    is_repeated = owner.earlier(lambda span: span.is_a("dimension", owner.entity or ""))
    if owner.counted or owner.is_governed or is_repeated:
        return False
    is_had = owner.entity == "order" and first.led_by("with", "had", "have", "placed", "an", "a")
    if owner not in owner.row or (is_had and owner.earlier(lambda span: span.entity)):
        return True  # "customers who placed an order over 100"
    is_asked: object = owner.earlier(
        lambda span: span.role in ("metric", "dimension", "verb", "money")
    )
    is_asked = is_asked or (
        owner.led_by("for", "on", "among")
        and not owner.later(lambda span: span.led_by("which") or span.text == "who")
        and owner.later(lambda span: span.role == "metric" and span.led_by("what", ","))
    )
    is_aside = is_asked and owner.lead == (",",)  # "sales by month, orders over 100 only"
    is_summed = owner.later(lambda span: span.role == "metric" and span.led_by("total"))
    if owner.entity == "order" and (is_aside or is_summed):
        return True
    return first.before.is_a("not") or bool(is_asked and first.led_by(*_IN_PASSING))
