"""Shares: which words name the part and which the whole. Also Pareto and running totals."""

from insight_agents.domain.plan import Condition, Order, Scope, Summary
from insight_agents.planner.local.compose.draft import Draft, column
from insight_agents.planner.local.compose.filters import EXCLUDED, merged
from insight_agents.planner.local.compose.metrics import count_of, is_total, metric_of, ratio
from insight_agents.planner.local.context import beyond, not_understood
from insight_agents.planner.local.spans import AND, EACH, GRAINS, RANKS, Span, Spans, about, use

_COPULAS = (
    *("is", "was", "are", "were", "does", "did", "do", "used"),
    *("came", "comes", "come", "went", "goes", "go", "happened", "happens"),
)
_NOUNS = ("share", "shares", "mix", "proportion", "contribution", "share of total")
"""Beside a change, these still mean a part of a whole, while "percent" means growth."""
_LOSSES = ("loss", "losses")
_WITHIN = ("in", "within", "among")


def read_whole(draft: Draft) -> None:
    """Notes what a share is a part of, before filters and periods are read."""
    spans = draft.spans
    word = spans.first("share")
    is_moved = spans.has("change") or spans.first("versus", *GRAINS)
    if not word or (is_moved and word.text not in _NOUNS) or _is_ratio(word, draft):
        return
    if loss := next((s for s in spans.all if s.text in _LOSSES and s.before is word), None):
        raise not_understood(loss)  # losses are not the profit that they are part of
    _count_members(word, draft)
    members = spans.of("member")
    kept = [span for span in members if span.meaning != EXCLUDED]
    whole = _whole(word, kept, spans)
    is_part_known = len(kept) > len(whole) or spans.has("dimension", *RANKS)
    whole += [
        s for s in members if s not in kept and is_part_known and not s.before.led_by(*_COPULAS)
    ]
    dated = [span for span in spans.of("period") if span.period and span.meaning != EXCLUDED]
    period = None
    if len(dated) > 1 and not (is_moved or spans.has("versus") or dated[1].led_by(*AND, "or")):
        larger = max(dated, key=lambda span: span.period.days if span.period else 0)
        period = larger.period
        use(larger)
    if not draft.share_of and (len(whole) < len(members) or period or draft.filters):
        draft.share_of = Scope(period=period, filters=merged(whole, draft))


def _count_members(word: Span, draft: Draft) -> None:
    """ "What share of products are Furniture" counts products."""
    spans = draft.spans
    noun = word.after.after if word.after.role in ("member", "period") else word.after
    is_rows = noun.role == "dimension" and noun.is_plural and word.after.led_by("of")
    is_picked = draft.filters or noun.later(lambda span: span.role == "member")
    is_plain = not (draft.having or spans.has("metric", "number", *RANKS))
    if is_rows and is_picked and is_plain and (draft.filters or word.lead[-1:] == ("what",)):
        noun.becomes("metric", count_of(noun.meaning))


def _is_ratio(word: Span, draft: Draft) -> bool:
    """ "Refunds as a share of sales", "what share of sales goes on fees"."""
    metrics = draft.spans.of("metric")
    whole = word.later(lambda span: span.role == "metric")
    if len(metrics) != 2 or not whole or len(draft.spans.of("share")) > 1:
        return False
    if metrics[1].led_by(*AND, "with") or word.led_by("and", "with"):
        return False
    part = metrics[0] if whole is metrics[1] else metrics[1]
    top, bottom = (metric_of(span, draft.catalogue) for span in (part, whole))
    if top == bottom or part.led_by("by"):
        return False
    part.meaning, part.counted = ratio(top, bottom), None
    use(word, whole)
    return True


def _whole(word: Span, members: list[Span], spans: Spans) -> list[Span]:
    """The members that narrow the whole. The others name the part."""
    noun = word.later(lambda span: span.role == "metric" or span.entity) or word
    ahead = [span for span in members if span.start < word.start]
    inside = [span for span in members if word.start < span.start < noun.start]
    trailing, last = [], noun
    while last.after.role in ("member", "period") and not last.after.led_by(*_COPULAS):
        last = last.after
        trailing += [last] * (last in members)
    further = [span for span in members if span.start > last.start]
    if word.follows(*RANKS) and _is_rate(word, noun, inside, trailing):
        return ahead + further if inside + trailing else ahead + further[1:]
    rows = [span for span in spans.of("dimension") if span.start < word.start]
    is_owned = word.led_by("as", "'s") or word.follows("member")
    if rows and not is_owned and not further + trailing:
        return ahead + inside  # "Kitchen sales by region, in percent"
    if trailing and trailing[0].after.role == "dimension" and trailing[0].after.led_by("each"):
        return inside  # "the share of Kitchen in each region"
    if inside and inside[0].after.role == "dimension" and inside[0].after.led_by("in", "within"):
        return inside[1:]
    if ahead and ahead[0].led_by(*_WITHIN, "for", "of") and (inside or trailing or further):
        return ahead  # "in Germany, what share …"
    if ahead and not (further and not inside + trailing):  # "Germany's share of Kitchen sales"
        return inside + trailing + [span for span in further if span.led_by(*_WITHIN)]
    is_split = any(span.led_by("by") for span in spans.of("dimension"))
    if is_split and further and not (further[0].led_by(*_COPULAS, "from") or spans.has("verb")):
        return members  # "the share of units by channel, Kitchen only"
    if further:  # "what share of Kitchen sales came from Germany"
        scoped = [span for span in further[1:] if span.lead[:1] and span.lead[0] in _WITHIN]
        return ahead + inside + trailing + scoped
    if inside and trailing:
        return inside
    if len(trailing) > 1 and not trailing[1].led_by(*AND, "or"):
        return trailing[1:] if trailing[1].led_by(*_WITHIN) else trailing[:1]
    has_other_part = spans.has("dimension", *RANKS) or len(spans.of("period")) > 1
    is_part = any(span.led_by("from") for span in trailing) and not spans.has(*RANKS)
    return inside + trailing if has_other_part and not is_part else []


def _is_rate(word: Span, noun: Span, inside: list[Span], trailing: list[Span]) -> bool:
    """ "The highest proportion of its orders paid by card" sets each row against its own total."""
    is_own = word.after.led_by("its", "their") or word.after.role == "reference"
    is_said = any(not span.led_by(*_WITHIN, "for") for span in trailing[:1])
    is_timed = word.earlier(lambda span: span.is_a("dimension", *GRAINS))
    is_kind = word.before.text in ("highest", "lowest") and (inside or noun is word)
    return bool(
        is_own
        or is_said
        or (is_kind and (noun is word or noun.entity or is_timed or word.text != "share"))
    )


def read_shares(draft: Draft) -> None:
    spans = draft.spans
    words, running = spans.take("share"), spans.take("running")
    is_moved = spans.had("change") or any(spans.had("versus", grain) for grain in GRAINS)
    _pareto(draft)
    if running:
        _running(running, bool(words), draft)
    elif words and is_moved and words[0].text in _NOUNS:
        _over_time(draft)
        _share(words[0], draft)
    elif words and not (is_moved or draft.summary):
        _share(words[0], draft)
    elif words and draft.summary and draft.summary.fn == "count":
        draft.summary = draft.summary.model_copy(update={"fn": "count_share"})


def _over_time(draft: Draft) -> None:
    """A plan has no change in share, so each period's own share is given."""
    if draft.order or draft.having:
        raise beyond("a ranking by change in share")
    draft.transforms = [name for name in draft.transforms if name != "growth"]


def _is_counted(word: Span, noun: Span) -> bool:
    """ "What share of orders", "what share of 2024 orders"."""
    return noun.before is word or (
        noun.before.role in ("period", "member") and noun.before.before is word
    )


def _share(word: Span, draft: Draft) -> None:
    spans = draft.spans
    shown = [metric_of(span, draft.catalogue) for span in spans.of("metric")]
    shown = shown or draft.metrics or [draft.fallback]
    is_each = spans.says("each", "their", "every") or word.led_by("with", "and")
    is_each |= any(span.text == "their" for span in spans.all)
    is_each |= not draft.per and any(span.led_by("by") for span in draft.named)
    noun = next((s for s in draft.named if s.start > word.start and not s.led_by(*EACH)), None)
    is_top = (draft.limit_share or (draft.limit or 0) > 1) and not word.follows(*RANKS)
    if draft.share_of and draft.share_of.period and draft.grain in draft.optional:
        draft.groups.remove(str(draft.grain))  # "May and June" are one part
    if draft.compare and draft.period and any(is_total(name, draft.catalogue) for name in shown):
        draft.apart, draft.compare = [draft.compare, draft.period], None
    if draft.having and noun and not draft.order and _is_counted(word, noun):
        draft.summarise(noun.meaning, Summary(fn="count_share"))
    elif not any(is_total(metric, draft.catalogue) for metric in shown):
        if draft.share_of:
            raise not_understood(word)  # else it is only "margin in percent"
    elif is_top and not word.led_by("by") and (draft.per or not is_each):
        draft.summary, draft.share_of = Summary(fn="share", by=draft.per), None
    elif draft.having and not draft.order and noun and not is_each:
        draft.summary = Summary(fn="share")  # "what share of sales came from products that…"
    else:
        only = [r for r in draft.filters if r.kind == "members" and len(r.members) == 1]
        if not draft.share_of and any([about(r)] == draft.groups and not r.exclude for r in only):
            raise beyond("each one's share of a single other")
        draft.transform("share")
        _within(word, draft)


def _within(word: Span, draft: Draft) -> None:
    """The groups inside which shares add up."""
    seasons = [r for r in draft.filters if about(r) in ("month_of_year", "quarter_of_year")]
    if seasons and draft.grain == "year":  # "Q4's share of each year"
        draft.share_of = Scope(filters=[rule for rule in draft.filters if rule not in seasons])
    if draft.share_of and draft.groups and not draft.share_of.period:
        # The part is a filter, so each row is a whole of its own: "Kitchen's share by year".
        if draft.order and draft.order.of == "value":
            draft.order = draft.order.model_copy(update={"of": "share"})
        else:
            draft.per = draft.per or [*dict.fromkeys(column(s.meaning) for s in draft.named)]
    elif len(draft.groups) > 1 and not draft.per:
        later = [span for span in draft.named if span.start > word.start]
        named = [s for s in later if s.led_by("within", "its") or s.before.role == "reference"]
        named += [
            s for s in draft.named if s.led_by("in", "for", "of") and s.led_by("each", "every")
        ][::-1]
        named += [span for span in draft.named if span.led_by("each", "every")][1:]
        named += [span for span in later if span.led_by("of") and not span.is_plural]
        named += [span for span in draft.named if span.meaning == draft.grain]
        draft.per = [column(span.meaning) for span in named[:1]]


def _running(words: list[Span], is_share: bool, draft: Draft) -> None:
    base = draft.base
    has_grain = draft.grain or (base and base.grain and not draft.groups)
    if any(word.meaning == "pareto" for word in words) or (is_share and not has_grain):
        if not draft.groups and not draft.inherits_rows:
            draft.group("product")
        draft.transform("share", "cumulative_share")
        return
    if not has_grain:
        period = draft.period or (base.period if base else None)
        draft.group("day" if period and period.days <= 62 else "month")
    draft.transform("cumulative_share" if is_share else "running_total")


def _pareto(draft: Draft) -> None:
    """ "How many products make up 80% of sales"."""
    spans = draft.spans
    target = spans.find(lambda span: span.number and span.number.percent)
    counted = spans.find(lambda span: span.counted or span.text == "how many")
    if not target or not target.number or not (counted or draft.groups):
        return
    shown = [span for span in spans.of("metric") if span is not counted]
    metric = metric_of(shown[0], draft.catalogue) if shown else draft.fallback
    value = target.number.value / 100
    draft.having.append(Condition(metric=metric, op="<=", value=value, of="cumulative_share"))
    draft.order, draft.limit = Order(by=metric), None
    use(target, counted, *spans.of("ordinal", "1"))
    if counted and (counted.counted or draft.groups):
        draft.summarise(counted.counted or draft.groups[0], Summary(fn="count"))
    elif spans.had("share") and draft.named and draft.named[0].before.role == "share":
        draft.summarise(draft.named[0].meaning, Summary(fn="count_share"))
    else:
        draft.transform("share", "cumulative_share")
