"""A plan's filters, dates and shape in words, so that the seller sees what was counted."""

from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Result
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import (
    ANY_DAYS,
    TIME,
    Condition,
    DaysBetween,
    Filter,
    MemberFilter,
    NumberFilter,
    Period,
    Plan,
    SubsetFilter,
    TextFilter,
)
from insight_agents.executor import fields, terms, validate
from insight_agents.generator import format as fmt

_OPERATORS = {
    ">": "above",
    ">=": "of at least",
    "<": "below",
    "<=": "of at most",
    "=": "of",
    "!=": "other than",
}
_IN = ("country", "state", "city", "currency", "month_of_year", "quarter_of_year")
_SELF_EVIDENT = ("product", "category", "sub_category", "brand", "customer", "channel")


def filters_words(
    plan: Plan,
    catalogue: Catalogue,
    chosen: dict[str, str] | None = None,
    filters: list[Filter] | None = None,
) -> str:
    """ "for Chairs in Texas", with no space before it; nothing when there are no filters."""
    items = plan.filters if filters is None else filters
    ordered = sorted(items, key=lambda item: getattr(item, "exclude", False))
    return " ".join(_filter(item, plan, catalogue, chosen or {}) for item in ordered)


def when(period: Period | None, covered: Period | None) -> str:
    """ "in November 2022". Without a start of its own, a period begins with the data."""
    if period and period.start > calendar.EARLIEST:
        return fmt.during(period.start, period.end)
    if covered:
        return fmt.during(covered.start, period.end if period else covered.end)
    return f"up to {fmt.day(period.end)}" if period else ""


def metric_noun(ref: str, plan: Plan, catalogue: Catalogue) -> str:
    return fmt.lower(terms.formula(ref, plan, catalogue).label)


def conditions_words(plan: Plan, catalogue: Catalogue, currency: str | None = None) -> str:
    """ "with sales above $100"."""
    unit = currency or fields.sole_currency(catalogue)
    parts = [_condition(condition, plan, catalogue, unit) for condition in plan.having]
    return " and ".join(parts).replace(" and with ", " and ")


def picked_words(plan: Plan, catalogue: Catalogue, noun: str, currency: str | None = None) -> str:
    """The rows that a plan keeps: "top 10 products by sales", "customers with 2 orders"."""
    words = fmt.plural(noun, plan.limit or 2)
    if plan.limit or plan.offset or plan.limit_share:
        order = plan.order
        ref = order.by if order else plan.metrics[0]
        end = "top" if not order or order.descending else "bottom"
        by = noun if ref in validate.groupings(plan) else metric_noun(ref, plan, catalogue)
        if order and order.of in ("change", "growth"):
            by = f"{order.of} in {by}"
        count = f" {plan.limit}" if plan.limit and plan.limit > 1 else ""
        if plan.limit_share:
            count, words = f" {fmt.percent(plan.limit_share)} of", fmt.plural(noun)
        elif plan.limit == 1 and plan.offset:
            return f"{fmt.ordinal(plan.offset + 1)} {noun} from the {end} by {by}"
        skipped = f" after the first {plan.offset}" if plan.offset else ""
        words = f"{end}{count} {words} by {by}{skipped}"
    return f"{words} {conditions_words(plan, catalogue, currency)}".strip()


def interpretation(result: Result, catalogue: Catalogue) -> str:
    """One line with the metric, the filters and the exact dates."""
    plan = result.plan
    assert plan
    head = fmt.join([metric_noun(ref, plan, catalogue) for ref in plan.metrics])
    if groups := [fields.noun(name, plan, catalogue) for name in validate.groupings(plan)]:
        head += f" by {fmt.join(groups)}"
    period = plan.period or result.covered
    parts = [head, filters_words(plan, catalogue, result.chosen)]
    parts.append(calendar.dates(period) if period else "")
    if plan.compare:
        parts.append(f"against {calendar.dates(plan.compare)}")
    parts += [name.replace("_", " ") for name in plan.transforms]
    if plan.share_of:
        whole = plan.share_of.period
        within = filters_words(plan, catalogue, result.chosen, plan.share_of.filters)
        parts.append(f"out of all {within} {calendar.dates(whole) if whole else 'the data'}")
    parts.append(conditions_words(plan, catalogue))
    if plan.order and (plan.order.by != plan.metrics[0] or plan.order.of != "value"):
        aspect = "" if plan.order.of == "value" else f" {plan.order.of.replace('_', ' ')}"
        parts.append(f"ordered by {plan.order.by.replace('_', ' ')}{aspect}")
    if plan.limit:
        end = "bottom" if plan.order and not plan.order.descending else "top"
        each = [fields.noun(name, plan, catalogue) for name in plan.per]
        parts.append(f"{end} {plan.limit}" + (f" in each {fmt.join(each)}" if each else ""))
    if plan.offset:
        parts.append(f"skipping {plan.offset}")
    if plan.summary:
        parts.append(f"then their {plan.summary.fn.replace('avg', 'average').replace('_', ' ')}")
    return ", ".join(" ".join(part.split()) for part in parts if part)


def _filter(item: Filter, plan: Plan, catalogue: Catalogue, chosen: dict[str, str]) -> str:
    if isinstance(item, NumberFilter):
        kind = terms.numeric_kind(item.column, plan, catalogue)
        column = fmt.lower(fields.label(item.column, plan, catalogue))
        bound = _bound(item.value, kind, fields.sole_currency(catalogue))
        return f"on lines with {column} {_OPERATORS[item.op]} {bound}"
    noun = fields.noun(item.dimension, plan, catalogue)
    if isinstance(item, SubsetFilter) and (known := _known(item, plan, noun, catalogue)):
        return known
    if isinstance(item, TextFilter):
        lead, members = "for", f"{fmt.plural(noun)} with “{item.text}” in the name"
    elif isinstance(item, SubsetFilter):
        lead, members = "in" if item.dimension == TIME else "for", _subset(item, catalogue, chosen)
    else:
        lead, members = _members(item, noun)
    return f"{'excluding' if item.exclude else lead} {members}"


def _known(item: SubsetFilter, plan: Plan, noun: str, catalogue: Catalogue) -> str | None:
    """Words for a subset that only tells lines with a value from lines without."""
    inner, some = item.plan, "no" if item.exclude else "a"
    if inner.order or inner.having or inner.period != plan.period:
        return None
    match inner.derived, inner.filters:
        case [], [] if item.dimension != TIME:
            return f"with {some} known {noun}"
        case [DaysBetween(end=end)], [NumberFilter(value=value)] if value == ANY_DAYS:
            column = fields.noun(end, inner, catalogue)
            return f"on {fmt.plural(noun)} with {some} {column}"
    return None


def _members(item: MemberFilter, noun: str) -> tuple[str, str]:
    name, members = item.dimension, item.members
    if name in ("weekday", "day_type"):
        days = [member.capitalize() if name == "weekday" else member.lower() for member in members]
        return "on", fmt.join([f"{day}s" for day in days])
    listed, nouns = fmt.some(members, 4), fmt.plural(noun, len(members))
    if name in _IN:
        return "in", listed
    if name in ("sku", "asin", "order") or all(member.isdigit() for member in members):
        return "for", f"{nouns} {listed}"
    if name in _SELF_EVIDENT:
        return "on" if name == "channel" else "for", listed
    return "in" if name == "region" else "for", f"the {listed} {nouns}"


def _subset(item: SubsetFilter, catalogue: Catalogue, chosen: dict[str, str]) -> str:
    inner = item.plan
    is_plain = not (inner.order or inner.having or inner.filters)
    if item.dimension == TIME and inner.period and is_plain:
        return fmt.period(inner.period.start, inner.period.end)
    noun = fields.noun(item.dimension, inner, catalogue)
    parts = [picked_words(inner, catalogue, noun)]
    if not (inner.limit or inner.limit_share or inner.offset or inner.having):
        parts.append(f"with {metric_noun(inner.metrics[0], inner, catalogue)}")
    parts += [filters_words(inner, catalogue), when(inner.period, None)]
    described = f"the {' '.join(part for part in parts if part)}"
    names = chosen.get(item.dimension, "")
    is_count = not names or names.endswith(f" {fmt.plural(noun)}")
    return described if is_count else f"{names} ({described})"


def _condition(condition: Condition, plan: Plan, catalogue: Catalogue, unit: str | None) -> str:
    formula = terms.formula(condition.metric, plan, catalogue)
    noun, aspect, value = fmt.lower(formula.label), condition.of, condition.value
    if "per_day" in plan.transforms and formula.is_flow:
        noun += " per day"
    if aspect in ("change", "growth") and value == 0 and condition.op in ("<", ">"):
        return f"with a {'rise' if condition.op == '>' else 'fall'} in {noun}"
    if (aspect, condition.op, value) == ("value", "=", 0):
        return f"with no {noun}"
    if aspect == "cumulative_share" and value != "average" and condition.op in ("<", "<="):
        return f"making up the first {fmt.percent(value)} of {noun}"
    subject = {
        "value": noun,
        "previous": f"earlier {noun}",
        "change": f"a change in {noun}",
        "growth": f"growth in {noun}",
    }.get(aspect, f"a {aspect.replace('_', ' ')} of {noun}")
    kind = formula.kind if aspect in ("value", "previous", "change") else "rate"
    bound = "the average" if value == "average" else _bound(value, kind, unit)
    if aspect == "value" and kind == "count" and value != "average":
        amount = {">": "more than", ">=": "at least", "<": "fewer than", "<=": "at most"}
        how = amount.get(condition.op, "exactly" if condition.op == "=" else "other than")
        return f"with {how} {bound} {noun.removesuffix('s') if value == 1 else noun}"
    return f"with {subject} {_OPERATORS[condition.op]} {bound}"


def _bound(value: float, kind: str, unit: str | None) -> str:
    return fmt.show(value, kind, unit).removesuffix(".00")
