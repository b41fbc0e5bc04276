"""Bands of a number: of one on each line, or of a total for each order or customer."""

from insight_agents.domain.plan import Band, Summary
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import (
    PER_ORDER,
    is_per_line,
    is_rate,
    is_total,
    line_column,
)
from insight_agents.planner.local.compose.tests import value_of
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import RANKS, Span, Spans, use
from insight_agents.planner.local.words import Number

_CUT_BY = ("by", "each", "per", "across")


def read_bands(draft: Draft) -> None:
    spans = draft.spans
    for span in spans.of("dimension"):  # "price tier", in a shop that has a tier column too
        if span.follows("metric") and span.before.led_by(*_CUT_BY):
            span.role = (
                "band" if span.text.rstrip("s") in ("tier", "band", "group", "range") else span.role
            )
    words = spans.of("band") or _listed_edges(spans)
    if not (cut := _cut(words, spans)):
        if words:
            raise not_understood(*words)
        return
    use(*(span for span in spans.of("number") if span.after is cut and cut.after in words))
    for span in spans.of("metric", cut.meaning):  # "no discount, up to 20%, ..."
        if span is not cut and span.start > cut.start:
            use(span)
            if span.before.role == "not":
                span.before.role, span.before.number = "number", Number(0)
    numbers = [span for span in spans.of("number") if words or span.start > cut.start]
    rate = is_rate(cut.meaning, draft.catalogue)
    values = [value_of(span.number, rate, span) for span in numbers if span.number]
    use(*words, *numbers, *spans.of("test"))
    band = Band(
        name=f"{PER_ORDER.get(cut.meaning, cut.meaning)}_band".replace(":", "_"),
        column=cut.meaning,
        edges=_edges(values, numbers) if len(values) > 1 else [],
        width=values[0] if len(values) == 1 and values[0] > 0 else None,
    )
    if owner := _owner(cut, draft):
        _of_totals(cut, owner, band, draft)
    else:
        _of_lines(cut, band, bool(words or values), draft)


def _listed_edges(spans: Spans) -> list[Span]:
    """ "Orders under 50, 50 to 100 and over 100" asks for bands without the word."""
    numbers = spans.of("number")
    values = [span.number.value for span in numbers if span.number]
    if len(values) < 3 or values != sorted(values) or spans.has(*RANKS):
        return []
    first = numbers[0].before if numbers[0].follows("test") else numbers[0]
    if any(first.start < span.start < numbers[-1].start for span in spans.of("metric")):
        return []
    if numbers[-1].after.role == "metric" and not numbers[-1].after.lead:
        first = numbers[-1].after
    elif first.before.entity == "order":
        spans.insert(first.implies("metric", "order_value"), first)
    return [spans.insert(first.implies("band", "band"), first)]


def _cut(words: list[Span], spans: Spans) -> Span | None:
    """The metric that is cut. Without a word for bands it is the second in "sales by price"."""
    metrics = spans.of("metric")
    if words:
        free = [span for span in metrics if not span.counted or span.led_by(*_CUT_BY, "of")]
        return min(
            free,
            key=lambda span: abs(span.row.index(span) - span.row.index(words[0]) + 0.2),
            default=None,
        )
    if spans.has(*RANKS, "sort"):
        return None
    return next(
        (
            s
            for s in metrics[1:]
            if s.led_by("by", "each", "across")
            and (s.counted or not s.entity)
            or s.led_by("per")
            and s.meaning != "units"
            and not s.entity
        ),
        None,
    )


def _owner(cut: Span, draft: Draft) -> str | None:
    """Whose totals are cut, unless it is a number on each line."""
    if cut.meaning in PER_ORDER:
        return "order"
    if is_per_line(cut.meaning, draft.catalogue) or not is_total(cut.meaning, draft.catalogue):
        return None
    nouns = [
        s for s in draft.spans if s is not cut and s.entity in ("order", "customer", "product")
    ]
    nouns = [span for span in nouns if span.lead[-1:] == ("per",) or not span.led_by(*_CUT_BY)]
    if nouns and not (
        nouns[0].entity == "order"
        and cut.meaning == "units"
        and not cut.counted
        and nouns[0].start < cut.start
        and cut.text in ("quantity", "qty")
    ):
        return nouns[0].entity
    return "customer" if cut.meaning == "orders" or cut.text in ("spend", "spending") else None


def _of_totals(cut: Span, owner: str, band: Band, draft: Draft) -> None:
    metric = PER_ORDER.get(cut.meaning, cut.meaning)
    use(cut, *(span for span in draft.spans if span.entity == owner))
    is_count = metric != "sales" and not band.edges and not band.width
    band = band.model_copy(update={"column": metric} | ({"width": 1} if is_count else {}))
    others = draft.spans.of("metric")
    if any(not is_total(span.meaning, draft.catalogue) for span in others):
        raise beyond(f"a rate for bands of {cut.written}")
    draft.metrics += [metric] * (not others)
    fn = "count_share" if draft.spans.take("share") else "count"
    draft.summarise(owner, Summary.model_validate({"fn": "sum" if others else fn, "band": band}))


def _of_lines(cut: Span, band: Band, is_banded: bool, draft: Draft) -> None:
    spans = draft.spans
    if not (stored := line_column(cut.meaning, draft.catalogue)):
        raise beyond(f"bands of {cut.written}")
    if len(spans.of("metric")) == 1 and not draft.implied:
        counted = spans.first("dimension", "order", "line")
        draft.metrics.append("orders" if counted and counted.meaning == "order" else "order_items")
        use(counted)
    is_banded |= stored in ("unit_price", "sales")
    cut.becomes("dimension", f"{stored}_band" if is_banded else stored)
    cut.lead, cut.counted = ("by",), None
    if is_banded:
        draft.derived.append(band.model_copy(update={"name": cut.meaning, "column": stored}))


def _edges(values: list[float], numbers: list[Span]) -> list[float]:
    """In "1-5, 6-10" each band's own start is the edge, and its end is not another."""
    edges = set()
    for value, following, span in zip(values, [*values[1:], None], numbers, strict=True):
        is_end = span is not numbers[0] and span.led_by("-", "to")
        is_end |= span.before.is_a("test", "at_most")
        if not (is_end and following is not None and 0 <= following - value <= 1):
            edges.add(value)
    starts_open = numbers[0].before.role == "test" or len(edges) == 1
    return sorted(edges if starts_open or min(edges) not in (0, 1) else edges - {min(edges)})
