"""Shares: which words name the part and which the whole. Also Pareto and running totals."""

from insight_agents.domain.plan import Condition, Order, Scope, Summary
from insight_agents.planner.local.draft import Draft, column
from insight_agents.planner.local.measures import is_total, metric_of, ratio
from insight_agents.planner.local.spans import Span, Spans, not_understood, use

_COPULAS = (
    "is",
    "was",
    "are",
    "were",
    "came",
    "comes",
    "come",
    "went",
    "goes",
    "go",
    "does",
    "did",
    "do",
    "from",
    "used",
    "happened",
    "fell",
)


def split_share(draft: Draft) -> None:
    """Takes the spans that name the whole, before filters and periods are read."""
    spans = draft.spans
    word = spans.first("share")
    if (
        not word
        or spans.first("change")
        or spans.first("versus", "year", "month", "quarter", "week")
    ):
        return
    metrics = list(spans.of("metric"))
    following = [span for span in metrics if span.start > word.start]
    if len(metrics) == 2 and following and not metrics[1].led_by("and", ",", "&", "with"):
        whole = following[0]
        part = metrics[0] if whole is metrics[1] else metrics[1]
        if metric_of(part, draft) != metric_of(whole, draft):
            part.meaning = ratio(metric_of(part, draft), metric_of(whole, draft))
            part.counted = None
            use(word, whole)
            return
    members = [span for span in spans.of("member") if span.meaning != "excluded"]
    whole_members = _whole(word, following[0] if following else None, members, spans)
    whole_members += [
        s
        for s in spans.of("member", "excluded")
        if len(members) > len(whole_members) and not s.led_by(*_COPULAS)
    ]
    dated = [span for span in spans.of("period") if span.period]
    period = None
    if len(dated) == 2 and not spans.first("versus"):
        larger = max(dated, key=lambda span: span.period.days if span.period else 0)
        if not dated[1].led_by("and", "or"):
            period = larger.period
            use(larger)
    filters = [rule for span in whole_members for rule in span.filters]
    if len(whole_members) < len(list(spans.of("member"))) or period or draft.filters:
        draft.share_of = Scope(period=period, filters=filters)


def _whole(word: Span, metric: Span | None, members: list[Span], spans: Spans) -> list[Span]:
    inside = [s for s in members if metric and word.start < s.start < metric.start]
    is_named_first = any(span.start < word.start for span in members)
    last = metric or word
    trailing: list[Span] = []
    while (after := spans.after(last)).role in ("member", "period") and not after.led_by(
        *_COPULAS[:-4]
    ):
        trailing += [after] * (after in members)
        last = after
    has_other = any(s not in inside + trailing and s.start > word.start for s in members)
    has_rows = any(s.role in ("high", "low") or s.is_a("dimension") for s in spans) or bool(
        spans.first("test")
    )
    if is_named_first and not (has_other and not inside + trailing):
        first = next(span for span in members if span.start < word.start)
        if first.led_by("in", "for", "within", "of", "among") and (has_other or inside or trailing):
            return [span for span in members if span.start < word.start]
        return (
            inside
            + trailing
            + [s for s in members if s.start > last.start and s.led_by("in", "within")]
        )
    if is_named_first:
        return [span for span in members if span.start < word.start]
    if has_other:
        later = [s for s in members if s.start > last.start]
        return (
            inside
            + trailing
            + [s for s in later[1:] if s.lead[:1] in (("in",), ("within",), ("among",))]
        )
    if inside and trailing:
        return inside
    if len(trailing) > 1 and not trailing[1].led_by("and", "or", ","):
        return trailing[1:] if trailing[1].led_by("in", "within") else trailing[:1]
    is_scope = has_rows and not any(s.led_by("from") for s in trailing)
    return inside + trailing if is_scope or len(list(spans.of("period"))) > 1 else []


def read_shares(draft: Draft, groups: list[Span]) -> None:
    spans = draft.spans
    words = spans.take("share")
    if running := spans.take("running"):
        _running(running, bool(words), draft)
        return
    _pareto(draft)
    if (
        not words
        or draft.compare
        and any(s.role == "change" for s in spans.all)
        or "growth" in draft.transforms
    ):
        return
    shown = [metric_of(s, draft) for s in spans.of("metric")] or draft.metrics or [draft.fallback]
    if not any(is_total(metric, draft.context.catalogue) for metric in shown) and not draft.having:
        if draft.share_of:
            raise not_understood(*words)
        return  # "margin in percent"
    is_each = spans.says("each", "their", "every") or words[0].led_by("with", "and")
    owner = next(
        (
            s
            for s in groups
            if spans.before(s) is words[0] or s.led_by("of") and s.start > words[0].start
        ),
        None,
    )
    if draft.having and not is_each and owner and not draft.limit:
        draft.stage = (owner.meaning, Summary(fn="count_share"))
        draft.share_of = None
    elif draft.limit and not is_each and not draft.per and _is_of_top(words[0], draft):
        draft.summary, draft.share_of = Summary(fn="share"), None
    else:
        draft.transform("share")
        if draft.share_of and draft.groups and not draft.share_of.period:
            is_part = [
                s
                for s in groups
                if s.led_by("by", "each", "every", "per", "which", "within")
                or s.text.endswith("ly")
            ]
            draft.per = draft.per or [column(span.meaning) for span in is_part]
            if draft.order and not draft.order.of != "value":
                draft.order = draft.order.model_copy(update={"of": "share"})
        elif len(draft.groups) > 1 and not draft.per:
            within = [
                s
                for s in groups
                if s.led_by("within", "in", "for") and s.led_by("each", "every", "within")
            ]
            within = within or [s for s in groups if s.meaning == draft.grain]
            draft.per = [column(span.meaning) for span in within[-1:]]


def _is_of_top(word: Span, draft: Draft) -> bool:
    return (
        bool(draft.limit and draft.limit > 1)
        and not word.led_by("by", "highest")
        and not (draft.spans.before(word).role in ("high", "low"))
    )


def _running(words: list[Span], is_share: bool, draft: Draft) -> None:
    base = draft.base
    has_grain = draft.grain or (base and base.grain and not draft.groups)
    if any(word.meaning == "pareto" for word in words) or (is_share and not has_grain):
        if not draft.groups and not (base and base.dimensions):
            draft.group("product")
        draft.transforms += ["share", "cumulative_share"]
        _pareto(draft)
    else:
        if not has_grain:
            period = draft.period or (base.period if base else None)
            draft.group("day" if period and period.days <= 62 else "month")
        draft.transform("cumulative_share" if is_share else "running_total")


def _pareto(draft: Draft) -> None:
    """ "How many products make up 80% of sales"."""
    spans = draft.spans
    target = next((s for s in spans.of("number") if s.number and s.number.percent), None)
    counted = next((span for span in spans if span.counted), None)
    if not target or not target.number or not (counted or draft.groups):
        return
    shown = [span for span in spans.of("metric") if span is not counted]
    metric = metric_of(shown[0], draft) if shown else draft.fallback
    value = target.number.value / 100
    draft.having.append(Condition(metric=metric, op="<=", value=value, of="cumulative_share"))
    draft.order = Order(by=metric)
    use(target, counted, *spans.of("ordinal", "1"))
    if counted and counted.counted:
        draft.stage = (counted.counted, Summary(fn="count"))
    elif "cumulative_share" not in draft.transforms:
        draft.transforms += ["share", "cumulative_share"]
