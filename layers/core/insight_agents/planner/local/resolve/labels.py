"""Dimension words that belong to a member: "customer 14646", "with gift wrap", "in the name"."""

from insight_agents.domain.plan import (
    ANY_DAYS,
    DaysBetween,
    MemberFilter,
    NumberFilter,
    Plan,
    SubsetFilter,
    TextFilter,
)
from insight_agents.planner.local.context import Context
from insight_agents.planner.local.spans import EACH, RANKS, WHICH, Span, Spans, drop, use
from insight_agents.planner.local.vocabulary import OPTIONAL_COLUMNS
from insight_agents.planner.local.words import as_written, read_number

GOODS = ("category", "sub_category", "brand", "product", "sku", "asin")
"""Coarsest first, which is how a name that two of them share is read."""
PEOPLE = ("customer", "customer_id")
_KIN = (GOODS[3:], PEOPLE)
_BETWEEN = ("is", "was", "=", ":", "#", "no", "number", "id", "of", "the", ".")
_YES = frozenset(["yes", "y", "true"])
_WITH = ("with", "using", "used", "use", "had", "have", "having")
_OPTIONAL = ("coupon", "promo", "discount", "voucher", "gift", "referr", "affiliate", "campaign")
_THEMES = ("christmas", "xmas", "easter", "halloween", "valentines", "summer", "winter")
_MOST_CODES = 500


def labels_of(span: Span, context: Context) -> list[str]:
    """The dimensions that the words beside a member suggest."""
    beside = [span.before] * span.led_only_by(*_BETWEEN) + [span.after] * (not span.after.lead)
    names = [other.entity for other in beside if other.entity]
    if not any(letter.isdigit() for letter in span.text):
        names = [name for name in names if name != "order"]
    names += [name for kin in _KIN if set(names) & set(kin) for name in kin]
    return [name for name in dict.fromkeys(names) if context.has(name)]


def split_off_label(span: Span, spans: Spans, context: Context) -> bool:
    """Parts "gold tier" into a label and its member. False if neither end is a label."""
    words = span.words
    ends = [(words[-size:], words[:-size]) for size in (2, 1)]
    ends += [(words[:size], words[size:]) for size in (2, 1)]
    for label, name in ends:
        senses = context.vocabulary.of(label)
        is_spare = "dimension" in senses or senses.keys() == {"filler"} or "more" in senses.values()
        if name and is_spare and any(fit.whole for fit in context.find(as_written(name))):
            meaning = senses.get("dimension", "")
            if any(fit.dimension == meaning for fit in context.find(as_written(name))):
                spans.insert(Span("dimension", meaning, label, span.start, span.lead), span)
                span.lead = ()
            span.words, span.senses = name, context.vocabulary.of(name)
            return True
    return False


def read_blanks(spans: Spans, context: Context) -> None:
    """Lines that lack a value: "with no customer id", "guest orders", "unpaid invoices"."""
    for span in spans:
        name = span.senses.get("blank") if span.role in ("member", "unknown") else None
        if name and not any(fit.whole for fit in context.find(span.text)):
            columns = [column.name for column in context.catalogue.columns if name in column.name]
            _blank(span, next(iter(columns), name), context)
        elif (
            span.role == "dimension"
            and span.before.text in ("no", "without")
            and not span.is_plural
        ):
            is_known = span.meaning in PEOPLE or context.catalogue.column(span.meaning)
            if (
                is_known
                and span.led_only_by("a", "any", "known")
                and not (span.after.entity and not span.after.lead)
            ):
                span.absorb(span.before)
                _blank(span, span.meaning, context)


def _blank(span: Span, name: str, context: Context) -> None:
    """Leaves out the customers that are known, or the orders that have this date."""
    if context.has(name):
        known = Plan(metrics=["sales"], dimensions=[name])
    elif context.catalogue.column(name) and context.has("order"):
        days = DaysBetween(name="days_taken", end=name)
        dated = NumberFilter(column=days.name, op=">=", value=ANY_DAYS)
        known = Plan(metrics=["sales"], dimensions=["order"], derived=[days], filters=[dated])
    else:
        return
    span.becomes("member", "blank")
    span.filters = [SubsetFilter(dimension=known.dimensions[0], plan=known, exclude=True)]


def read_states(spans: Spans, context: Context) -> None:
    """In a shop with a status column, "delivered" and "returned" name its members."""
    has_refunds = "refunds" in context.catalogue.measures
    for span in spans.of("verb", "shipped", "delivered", "returned", "refunds"):
        is_measured = (
            has_refunds if span.meaning in ("returned", "refunds") else spans.has("number")
        )
        if not is_measured and any(
            fit.whole and not fit.respelled and fit.dimension not in GOODS
            for fit in context.find(span.text)
        ):
            span.becomes("member", "")


def read_namesakes(spans: Spans, context: Context) -> None:
    """Words that name products here: "postage" with no such column, "Christmas products"."""
    for span in spans.of("metric", *OPTIONAL_COLUMNS):
        is_product = any(fit.whole for fit in context.find(span.text))
        if is_product and not context.catalogue.column(span.meaning):
            span.becomes("member", "")
    for span in spans.of("period"):
        is_kind = span.after.is_a("dimension", "product") and not span.after.lead
        if is_kind and span.text in _THEMES and context.find(span.text):
            span.becomes("member", "")


def read_numbered(spans: Spans, context: Context) -> None:
    """A number after a label is a member, if there is one so numbered: "rep 3" for Rep-03."""
    for span in spans.of("number"):
        known, number = context.catalogue.dimension(span.after.meaning), read_number([span.text])
        is_all = known and number and number.value == known.count and span.led_by("the", "our")
        if is_all and not span.after.lead and not spans.has(*RANKS):  # "the three segments"
            span.after.lead = span.lead
            drop(span)
        label = span.before
        if not (span.text.isdigit() and label.entity and span.led_only_by("#", "no", "number")):
            continue
        if label.is_plural or label.is_governed or not context.has(label.entity):
            continue
        numbers = [span.text.zfill(width) for width in range(1, 5)]
        for text in [span.text, *(f"{label.text} {number}" for number in numbers)]:
            if fits := [fit for fit in context.find(text, labels_of(span, context)) if fit.whole]:
                span.becomes("member", "")
                span.filters = [MemberFilter(dimension=fits[0].dimension, members=fits[0].names)]
                break


def drop_label(span: Span) -> None:
    """A label has done its work, unless the question also ranks or counts that dimension."""
    if span.meaning == "blank":
        return
    kin = next((kin for kin in _KIN if span.dimension in kin), (span.dimension,))
    before, after = span.before, span.after
    if after.is_a("dimension", *kin) and not after.lead:
        if not (after.is_governed and (span.family or after.is_plural)):
            span.absorb(after)
    elif before.entity in kin and not before.used and span.led_only_by(*_BETWEEN):
        is_counted = before.role == "metric" and (before.is_plural or bool(span.lead))
        is_asked = before.led_by(*WHICH, "each") and bool(span.lead or span.family)
        if not (is_counted or is_asked or (before.is_governed and (span.family or span.lead))):
            span.absorb(before)


def read_literals(spans: Spans, context: Context) -> None:
    """Text to look for as it is written: products with "oak" in the name."""
    for marker in spans.of("contains"):
        sides = [marker.after, marker.before][:: -1 if marker.text.startswith("in ") else 1]
        text = next((s for s in sides if s.role in ("member", "unknown", "period", "number")), None)
        label = text and text.earlier(lambda span: span.entity)
        dimension = label.entity if label and label.entity else "product"
        if not text or dimension == "order":  # an order contains products, not letters
            marker.becomes("verb", "sold")
            continue
        use(marker)
        text.role, wanted = "member", text.written.strip("\"'")
        if marker.text in ("named", "called") and any(fit.whole for fit in context.find(wanted)):
            continue
        text.family = True
        if context.has(dimension) and context.index.names(dimension).containing(wanted):
            text.filters = [TextFilter(dimension=dimension, text=wanted)]
            if label and not label.is_governed and not label.before.is_a("count"):
                text.absorb(label)
        drop(marker)


def read_flags(spans: Spans, context: Context) -> None:
    """A column stands for its yes, or for having any value: "orders with a coupon"."""
    for span in spans.of("dimension"):
        known = context.catalogue.dimension(span.meaning)
        is_labelled = span.follows("member") or (
            span.after.role == "member" and span.after.led_only_by(*_BETWEEN)
        )
        is_adjective = (
            span.after.role == "metric" and not span.after.lead and not span.led_by(*EACH)
        )
        if not known or (span.is_governed and not is_adjective) or is_labelled:
            continue
        members = [name for name in known.examples if name.casefold() in _YES]
        is_having = span.led_by(*_WITH) or span.before.is_a("not")
        if not members and is_having and not span.is_plural and known.count <= _MOST_CODES:
            is_optional = any(stem in known.name for stem in _OPTIONAL)
            members = list(context.index.names(known.name).names) if is_optional else []
        if members:
            span.becomes("member", "flag")
            span.filters = [MemberFilter(dimension=known.name, members=members)]
