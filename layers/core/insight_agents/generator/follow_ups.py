"""Questions to ask next: whole ones, in plain words, that this shop's files can answer."""

from collections.abc import Iterator
from itertools import islice

from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Result
from insight_agents.domain.catalogue import Catalogue, Source
from insight_agents.domain.metrics import METRICS, is_offered
from insight_agents.domain.plan import MemberFilter, Period, Plan
from insight_agents.executor import fields, spans, terms
from insight_agents.executor.declined import Declined
from insight_agents.executor.sources import ON_ROWS_OF_THEIR_OWN
from insight_agents.generator import format as fmt

MOST = 3
_SPLITS = ("product", "category", "channel", "country", "region", "state", "campaign", "customer")
_RELATED = ("sales", "profit", "units", "orders", "conversion")


def follow_ups(result: Result, catalogue: Catalogue) -> list[str]:
    plan = result.plan
    if plan is None or result.covered is None:
        return []
    return list(dict.fromkeys(islice(_candidates(plan, result.covered, catalogue), MOST)))


def _candidates(plan: Plan, covered: Period, catalogue: Catalogue) -> Iterator[str]:
    ref = next((ref for ref in plan.metrics if ref in METRICS), "sales")
    if not is_offered(ref, catalogue):
        ref = "sales"
    if not is_offered(ref, catalogue):
        return
    if terms.formula(ref, plan, catalogue).is_level:
        if is_offered("days_of_cover", catalogue):
            yield "What should I reorder?"
        if "product" not in plan.dimensions and _serves(ref, ["product"], None, catalogue):
            yield "Show stock by product"
        return
    noun = fmt.lower(METRICS[ref].label)
    period = plan.period if plan.period and plan.period.start > calendar.EARLIEST else None
    when = f" {fmt.during(period.start, period.end)}" if period else ""
    named = [
        item
        for item in plan.filters
        if isinstance(item, MemberFilter) and not item.exclude and len(item.members) == 1
        if catalogue.dimension(item.dimension) and len(item.members[0]) <= 40
        if not any(character.isdigit() for character in item.members[0])
    ][:1]
    where = "".join(f" for {item.members[0]}" for item in named)
    used = [item.dimension for item in named]

    def serves(*dimensions: str, days: Period | None = period, daily: bool = False) -> bool:
        return _serves(ref, [*used, *dimensions], days, catalogue, daily)

    before = calendar.previous(period) if period else None
    comparable = bool(before and serves(days=before, daily=True) and _is_loaded(before, catalogue))
    if comparable and plan.compare == before:
        yield f"Why did {noun} change{where}{when}?"
    for name in _SPLITS:
        dimension = catalogue.dimension(name)
        filtered = {getattr(item, "dimension", None) for item in plan.filters}
        fresh = name not in (*plan.dimensions, *filtered) and "product" not in filtered
        if dimension and dimension.count > 1 and fresh and serves(name):
            members = fields.noun(name, plan, catalogue)
            if dimension.count > 12 and terms.formula(ref, plan, catalogue).is_amount:
                yield f"Top 10 {fmt.plural(members)} by {noun}{where}{when}"
                break
            if dimension.count <= 12:
                yield f"Show {noun} by {members}{where}{when}"
                break
    if not plan.grain and covered.days > 1 and serves(daily=True):
        grain = "day" if covered.days <= 45 else "week" if covered.days <= 120 else "month"
        yield f"Show {noun} by {grain}{where}{when}"
    if comparable and period and before and not plan.compare:
        names = [fmt.period(p.start, p.end) for p in (period, before)]
        if all(" to " not in name for name in names):
            yield f"Compare {noun}{where} in {names[0]} with {names[1]}"
        yield f"Why did {noun} change{where}{when}?"
    related = (
        name for name in _RELATED if name not in plan.metrics and is_offered(name, catalogue)
    )
    if other := next((name for name in related if _serves(name, used, period, catalogue)), None):
        yield f"Show {fmt.lower(METRICS[other].label)}{where}{when}"
    if serves(daily=True) and covered.days > 1:
        yield "How is my business doing?"


def _serves(
    ref: str, dimensions: list[str], days: Period | None, catalogue: Catalogue, daily: bool = False
) -> bool:
    """Whether every part of the metric has a source with these columns on these days."""

    def fits(source: Source, term: terms.Term) -> bool:
        whole = days is None or not spans.without(source.covered, spans.of(days))
        return (
            term.measure in source.measures
            and set(dimensions) <= set(source.dimensions)
            and not (
                dimensions and term.measure in ON_ROWS_OF_THEIR_OWN and "sales" in source.measures
            )
            and (source.grain == "day" or (whole and not daily))
            and bool(spans.shared(tuple(source.covered), spans.of(days)))
        )

    try:
        formula = terms.formula(ref, Plan(), catalogue)
    except Declined:  # a returns report has order ids, and no orders
        return False
    required = [t for side in (formula.top, formula.bottom) for r in side[:1] for t in r]
    return all(
        any(fits(source, term) for source in catalogue.sources)
        for term in required
        if not term.optional
    )


def _is_loaded(period: Period, catalogue: Catalogue) -> bool:
    sold = spans.union(*(s.covered for s in catalogue.sources if "sales" in s.measures))
    return spans.count(spans.without(spans.of(period), sold)) <= min(3, period.days // 10)
