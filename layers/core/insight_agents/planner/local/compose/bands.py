"""Bands of a number: of one on each line, or of a total for each order or customer."""

from dataclasses import replace

from insight_agents.domain.plan import Band, Summary
from insight_agents.planner.local.compose.draft import Draft
from insight_agents.planner.local.compose.metrics import (
    PER_ORDER,
    is_per_line,
    is_rate,
    is_total,
    line_column,
)
from insight_agents.planner.local.compose.tests import TRAILING, value_of
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import RANKS, Span, Spans, drop, use
from insight_agents.planner.local.words import Number

_CUT_BY = ("by", "each", "per", "across")
_COUNTS = ("orders", "units", "order_items", "customers")
_THROUGH = ("-", "to")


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
    if _is_spread(words, cut, draft):
        stored = line_column(cut.meaning, draft.catalogue)
        draft.metrics += [f"min:{stored}", f"max:{stored}"]
        use(cut, *words)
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
    edges = _edges(values, numbers) if len(values) > 1 else {}
    band = Band(
        name=f"{PER_ORDER.get(cut.meaning, cut.meaning)}_band".replace(":", "_"),
        column=cut.meaning,
        edges=sorted(edges),
        up_to=sorted(edge for edge, is_last in edges.items() if is_last),
        width=values[0] if len(values) == 1 and values[0] > 0 else None,
    )
    for count in spans.of("metric", "orders", "customers"):  # "order count" names no rows
        if count is not cut and not count.entity:
            count.counted = count.meaning.removesuffix("s")
    if owner := _owner(cut, draft):
        _of_totals(cut, owner, band, draft)
    else:
        _of_lines(cut, band, bool(words or values), draft)


def _is_spread(words: list[Span], cut: Span, draft: Draft) -> bool:
    """ "The price range of dresses" is the lowest and the highest."""
    is_alone = draft.spans.of("metric") == [cut] and not draft.spans.has("number", "verb", *RANKS)
    is_range = [word.text for word in words] == ["range"] and not cut.led_by(*_CUT_BY, "which")
    return is_alone and is_range and is_per_line(cut.meaning, draft.catalogue) and not draft.base


def _listed_edges(spans: Spans) -> list[Span]:
    """ "Orders under 50, 50 to 100 and over 100" asks for bands without the word."""
    for none in spans.of("not"):  # "no discount, up to 20% and over 20%"
        cut = none.after
        is_listed = cut.after.led_by(",") and len(spans.of("number")) > 1
        if none.text == "no" and cut.role == "metric" and is_listed:
            none.role, none.number = "number", Number(0)
            drop(cut)
            spans.insert(replace(cut, used=False, lead=("by",), start=none.start - 1), none)
    numbers = spans.of("number")
    values = [span.number.value for span in numbers if span.number]
    if len(values) < 3 or values != sorted(values) or spans.has(*RANKS):
        return []
    first = numbers[0].before if numbers[0].follows("test") else numbers[0]
    inside = [span for span in spans.of("metric") if first.start < span.start < numbers[-1].start]
    last = numbers[-1].later(lambda span: span.role == "metric")
    if any(not last or span.meaning != last.meaning for span in inside):
        return []
    drop(*inside)  # "1 order, 2-5 orders and 6+ orders"
    if last and (inside or (last is numbers[-1].after and not last.lead)):
        first, last.lead = last, ()
    elif first.before.entity == "order":
        spans.insert(first.implies("metric", "order_value"), first)
    return [spans.insert(first.implies("band", "band"), first)]


def _cut(words: list[Span], spans: Spans) -> Span | None:
    """The metric that is cut. Without a word for bands it is the second in "sales by price"."""
    metrics = spans.of("metric")
    if words:
        free = [span for span in metrics if not span.counted or span.led_by(*_CUT_BY, "of")]
        at = spans.all.index(words[0])
        named = [s for s in free if s.after is words[0]] or [s for s in free if s.led_by("by")]
        return min(named or free, key=lambda s: abs(spans.all.index(s) - at + 0.2), default=None)
    if spans.has(*RANKS, "sort"):
        return None
    return next(filter(_is_cut_by, metrics[1:]), None)


def _is_cut_by(span: Span) -> bool:
    is_split = span.led_by("by", "each", "across") or (
        span.led_by("per") and span.meaning != "units"
    )
    return is_split and bool(span.counted or not span.entity)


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
    is_count = (
        (metric in _COUNTS or metric.startswith("count:")) and not band.edges and not band.width
    )
    band = band.model_copy(update={"column": metric} | ({"width": 1} if is_count else {}))
    others = draft.spans.of("metric")
    if not all(is_total(s.meaning, draft.catalogue) or s.meaning == "margin" for s in others):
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


def _edges(values: list[float], numbers: list[Span]) -> dict[float, bool]:
    """Each edge, and whether it belongs to the band below: "up to 20", the 5 of "1-5, 6-10"."""
    edges: dict[float, bool] = {}
    shared = []
    written = [span.number.value for span in numbers if span.number]
    for at, (value, span) in enumerate(zip(values, numbers, strict=True)):
        is_next = at > 0 and 0 < written[at] - written[at - 1] <= 1 and not span.led_by(*_THROUGH)
        if word := _bound(span):
            if is_next and word.meaning == "at_least":  # "6-10, 11+"
                edges[values[at - 1]] = True
            else:
                edges.setdefault(value, word.meaning in ("above", "at_most"))
        elif is_next:
            edges[values[at - 1]] = True
            edges |= {value: True} if span is numbers[-1] else {}
        elif at == 0 and value == 0 and not numbers[1].led_by(*_THROUGH):
            edges[0] = True  # none at all is a band of its own
        elif at == len(values) - 1 and span.led_by(*_THROUGH):
            edges[value] = True
        elif at > 0 or value not in (0, 1):
            shared.append(value)
    # An edge that two bands both name goes the way that all the others do.
    return dict.fromkeys(shared, bool(edges) and all(edges.values())) | edges


def _bound(number: Span) -> Span | None:
    """The word that makes a limit of this number: "under 50", "50 or more"."""
    after = number.after if not number.after.lead else None
    if after and after.role == "test" and after.words[0].text in TRAILING:
        return after
    before = number.before
    return before if number.follows("test") and before.words[0].text not in TRAILING else None
