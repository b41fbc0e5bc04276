"""Builds a plan from resolved spans, and refuses if any of them is left over."""

from insight_agents.domain.plan import CALENDAR, Condition, Filter, MemberFilter, Plan, Summary
from insight_agents.planner.local.conditions import read_conditions
from insight_agents.planner.local.draft import Draft
from insight_agents.planner.local.measures import metric_of, read_measures
from insight_agents.planner.local.naming import dimension_of, is_governed
from insight_agents.planner.local.ranking import prepare_ranking, read_ranking
from insight_agents.planner.local.shares import read_shares, split_share
from insight_agents.planner.local.spans import (
    GRAINS,
    Context,
    Refusal,
    Span,
    Spans,
    beyond,
    not_understood,
    use,
)
from insight_agents.planner.local.subsets import inherit, read_subsets
from insight_agents.planner.local.timing import read_periods

_LIST = frozenset(
    ["and", "or", ",", "&", "+", "the", "nor", "/", "plus", "also", "in", "for", "from", "to"]
)
_TOGETHER = ("combined", "together", "altogether")
_APART = ("each", "separately", "respectively", "individually", "respective", "split")
_PLAIN_VERBS = ("sold", "money", "shipped", "delivered")
_EVERYDAY = ("customer", "order", "product", "line")


def compose(spans: Spans, context: Context, base: Plan | None = None) -> Draft:
    draft = Draft(spans, context, base)
    read_measures(draft)
    prepare_ranking(draft)
    read_subsets(draft, lambda inner: compose(inner, context).plan())
    read_conditions(draft)
    read_denials(draft)
    split_share(draft)
    _entities(draft)
    groups = _groups(draft)
    read_filters(draft)
    _count_changes(draft)
    read_ranking(draft, groups)
    read_periods(draft)
    _settle_time(draft, groups)
    read_shares(draft, groups)
    _metrics(draft)
    draft.filters = inherit(draft.filters, draft)
    if left := [span for span in spans if span.role not in ("edit", "aside")]:
        raise not_understood(*left)
    return draft


def read_denials(draft: Draft) -> None:
    """Marks what "not" applies to: members and periods to leave out, or a slip to ignore."""
    spans = draft.spans
    for denial in spans.of("not"):
        before, after = spans.before(denial), spans.after(denial)
        if (
            after.is_a("not")
            or after.is_a("verb", *_PLAIN_VERBS)
            or (
                after.entity
                and spans.after(after).role == "member"
                and not after.counted
                and after.is_plural
                and spans.after(after).lead
            )
        ):
            use(after if after.role != "not" and not after.used else None)
            after = spans.after(after) if after.role != "not" else after
        if (
            after.is_a("metric", "sales")
            and spans.after(after).role == "member"
            and len(list(spans.of("metric"))) > 1
        ):
            use(after)
            after = spans.after(after)
        is_slip = (
            denial.text in ("not", "rather than", "instead of")
            and any(
                other is not after
                and other.role == after.role
                and (after.role != "member" or dimension_of(other) == dimension_of(after))
                and not (
                    after.period
                    and other.period
                    and other.period.start
                    <= after.period.start
                    <= after.period.end
                    <= other.period.end
                    and after.period.days < other.period.days
                )
                for other in spans
            )
            and not denial.led_by("but")
        )
        if is_slip and after.role in ("metric", "dimension", "member", "period", "share", "money"):
            use(denial, after)
        elif (
            after.role in ("member", "period")
            and not after.used
            and (
                len(after.lead) < 4
                and not (
                    denial.text.endswith(("ed", "out", "aside"))
                    and before.role == "member"
                    and not denial.lead
                    and after.role == "period"
                )
            )
        ):
            _exclude(after, spans, 1)
            use(denial)
        elif before.role == "member" and before.meaning == "excluded" and denial.text == "out":
            use(denial)
        elif before.role == "member" and not before.used and not spans.first("versus"):
            _exclude(before, spans, -1)
            use(denial)


def _exclude(first: Span, spans: Spans, step: int) -> None:
    span = first
    while True:
        span.meaning = "excluded"
        if len(span.filters) > 1 or any(rule.kind == "number" for rule in span.filters):
            raise not_understood(span)
        span.filters = [rule.model_copy(update={"exclude": True}) for rule in span.filters]
        other = spans.after(span) if step > 0 else spans.before(span)
        link = other.lead if step > 0 else span.lead
        is_listed = bool({"and", "or", "&", "nor"} & set(link)) or (
            link == (",",) and dimension_of(other) == dimension_of(span)
        )
        if other.role != span.role or not is_listed or not set(link) <= _LIST:
            return
        span = other


def _entities(draft: Draft) -> None:
    """Rows that the wording implies: "what did Ada buy", and "what about customers" in a list."""
    spans, base = draft.spans, draft.base
    verb = spans.first("verb", "sold")
    if verb and not any(s.role in ("metric", "dimension", "high", "low", "money") for s in spans):
        is_buyer = verb.text.startswith(("buy", "bought", "order", "purchas"))
        is_listing = spans.says("what", "whats") and not spans.says("much", "total", "amount")
        if is_listing and (is_buyer or (verb.text == "selling" and not spans.first("member"))):
            spans.all.insert(0, Span("dimension", "product", verb.words, -1, ("which",)))
    asked = [span for span in spans if span.role != "edit"]
    if base and base.limit and len(asked) == 1 and asked[0].entity == "customer":
        if not asked[0].counted and not asked[0].led_by("by") and "customer" not in base.dimensions:
            asked[0].role, asked[0].meaning = "dimension", "customer"
    for kind in spans.of("metric", "repeat_customers", "new_customers", "returning_customers"):
        who = spans.first("dimension", "customer")
        if (who and who.text == "who") or kind.led_by("list", "which"):
            draft.having.append(Condition(metric=kind.meaning, op=">", value=0))
            use(who)
            kind.role, kind.meaning, kind.lead = "dimension", "customer", ("which",)


def _groups(draft: Draft) -> list[Span]:
    spans, groups = draft.spans, []
    for span in spans.of("metric"):
        # "Which customers…" and "list orders" name rows, whatever the tagger took them for.
        is_rows = span.led_by("which", "list", "each") or (
            span.led_by("by")
            and not span.is_plural
            and span.text in ("customer", "order", "client", "buyer", "invoice")
        )
        if (
            span.entity
            and not span.counted
            and is_rows
            and not span.led_by("with", "by")
            or (span.entity and is_rows and not span.is_plural)
        ):
            span.role, span.meaning = "dimension", span.entity
    for span in spans.take("dimension"):
        if _is_descriptive(span, draft):
            continue
        if span.meaning == "line":
            raise beyond("a list of single lines")
        if (
            span.meaning == "weekday"
            and span.is_plural
            and span.text == "weekdays"
            and not is_governed(span, spans)
        ):
            draft.filters.append(MemberFilter(dimension="day_type", members=["Weekday"]))
            continue
        if span.meaning in GRAINS and draft.grain not in (None, span.meaning):
            _two_grains(span, groups, draft)
        groups.append(span)
        draft.group(span.meaning)
        if (
            span.led_by("all")
            and not is_governed(span, spans)
            and not span.led_by("list", "show")
            and spans.first("metric")
        ):
            draft.optional.append(span.meaning)
    return groups


def _two_grains(span: Span, groups: list[Span], draft: Draft) -> None:
    """ "The best month of each year": the finer unit becomes a place in the coarser."""
    other = next(group for group in groups if group.meaning == draft.grain)
    fine, coarse = sorted((span, other), key=lambda group: GRAINS.index(group.meaning))
    name = f"{fine.meaning}_of_{coarse.meaning}"
    if name not in CALENDAR and name != "day_of_week":
        raise beyond(f"{fine.meaning}s within each {coarse.meaning}")
    if fine.meaning in draft.groups:
        draft.groups.remove(fine.meaning)
    fine.meaning = "weekday" if name == "day_of_week" else name
    draft.group(coarse.meaning)
    draft.group(fine.meaning)


def _is_descriptive(span: Span, draft: Draft) -> bool:
    """In "sales to Corporate customers", nobody asks for a list of customers."""
    spans = draft.spans
    if is_governed(span, spans) or span.text in ("who", "where", "when"):
        return False
    before, after = spans.before(span), spans.after(span)
    is_asked = any(s is not span and s.role in ("metric", "verb", "dimension") for s in spans.all)
    if span.meaning not in _EVERYDAY:
        is_shop = span.text in ("store", "shop", "site", "market") and span.led_by(
            "my", "our", "the"
        )
        is_label = before.role == "member" and not span.lead and not span.is_plural
        return is_shop or (
            is_label
            and span.text
            in (
                "shipping",
                "delivery",
                "payment",
                "market",
                "category",
                "collection",
                "department",
                "channel",
                "area",
                "region",
            )
        )
    if before.role == "member" and not span.lead:
        is_listed = before.led_by("list", "which") or not is_asked
        return not is_listed
    if (
        span.meaning == "order"
        and not span.is_plural
        and (span.led_by("an", "a", "their") or before.role == "ordinal")
    ):
        return not any(s.role in ("high", "low") for s in spans)
    has_filter = bool(spans.first("member")) or bool(draft.filters)
    is_object = span.led_by("from", "to", "for", "of", "on", "did", "do", "have", "in") and is_asked
    is_bare = not span.led_by("all") or has_filter
    return (
        is_object
        and is_bare
        and not draft.having
        and (has_filter or after.role == "verb" or span.meaning == "customer" and span.led_by("to"))
        and not span.led_by("list", "breakdown")
    )


def read_filters(draft: Draft) -> None:
    spans = draft.spans
    members = spans.take("member")
    rest = spans.first("not") if spans.first("versus") and members else None
    is_versus = any(s.is_a("versus", "versus") or s.meaning == "more" for s in spans)
    is_versus |= (
        any(s.role in ("high", "low") for s in spans)
        and any(s.led_by("or") for s in members)
        and not draft.groups
    )
    merged: dict[tuple[str, bool], list[str]] = {}
    others: list[Filter] = []
    for span in members:
        for rule in span.filters:
            if rule.kind == "members":
                merged.setdefault((rule.dimension, rule.exclude), []).extend(rule.members)
            else:
                others.append(rule)
    named = [span for span in members if span.meaning != "excluded" and span.filters]
    for dimension in dict.fromkeys(map(dimension_of, named)):
        alike = [
            span for span in named if dimension_of(span) == dimension and span.meaning != "test"
        ]
        if len(alike) > 1 or (alike and alike[0].meaning == "reference" and alike[0].family):
            _listed(dimension, alike, merged, others, is_versus, draft)
    if is_versus and len({dimension_of(s) for s in named}) == len(named) > 1 and not draft.groups:
        if (
            len(list(spans.of("period"))) < 2
            and not draft.base
            and len(list(spans.of("metric"))) < 2
        ):
            draft.sides = named
    if rest and len(named) == 1:
        use(rest, *spans.of("versus"), *spans.of("edit"))
        opposite = [rule.model_copy(update={"exclude": True}) for rule in named[0].filters]
        draft.sides = [named[0], Span("member", "", rest.words, rest.start, filters=opposite)]
    kept: list[Filter] = [
        MemberFilter(dimension=dimension, members=list(dict.fromkeys(names)), exclude=exclude)
        for (dimension, exclude), names in merged.items()
    ]
    draft.filters += kept + others
    if draft.sides:
        _sides(draft, named)


def _listed(
    dimension: str,
    alike: list[Span],
    merged: dict[tuple[str, bool], list[str]],
    others: list[Filter],
    is_versus: bool,
    draft: Draft,
) -> None:
    """Several members of one dimension: compared, added up, or both when it is not said."""
    spans = draft.spans
    for rule in [rule for span in alike for rule in span.filters if rule.kind == "contains"]:
        others.remove(rule)
        names = draft.context.index.names(dimension).names
        merged.setdefault((dimension, False), []).extend(
            name for name in names if rule.text.casefold() in name.casefold()
        )
    if dimension in draft.groups or (dimension, False) not in merged:
        return
    is_between = (
        any(s.role == "change" for s in spans)
        and len(list(spans.of("period"))) < 2
        and alike[0].led_by("between")
    )
    if is_between:
        use(*spans.of("change"))
    is_ranked = any(span.role in ("high", "low") and span.meaning != "more" for span in spans)
    is_ours = is_versus and (
        len(list(spans.of("period"))) < 2 or any(spans.before(s).role == "versus" for s in alike)
    )
    if is_ours and any(span.family and span.meaning != "reference" for span in alike):
        draft.sides = alike
    elif (
        is_ours
        or is_between
        or spans.says(*_APART)
        or alike[0].meaning == "reference"
        and not draft.groups
    ):
        draft.group(dimension)
    elif not (
        spans.says(*_TOGETHER) or is_ranked or draft.groups or spans.first("share") or draft.stage
    ):
        if not any(span.family for span in alike):
            draft.group(dimension)
            draft.optional.append(dimension)


def _sides(draft: Draft, named: list[Span]) -> None:
    """Things that no one dimension holds are compared by a plan for each."""
    spans = draft.spans
    linked = [
        s
        for s in draft.sides
        if spans.before(s).role == "versus" or s.led_by("or", "and", "with", "to")
    ]
    if len(draft.sides) > 2 and linked:
        second = linked[-1]
        draft.sides = (
            [s for s in draft.sides if s is second or s is spans.nearest(second, lambda _: True)]
            if False
            else [draft.sides[draft.sides.index(second) - 1], second]
        )
    taken = {dimension_of(span) for span in draft.sides}
    draft.filters = [
        rule
        for rule in draft.filters
        if (rule.column if rule.kind == "number" else rule.dimension) not in taken
    ]
    use(*spans.of("versus", "versus"), *(s for s in spans if s.meaning == "more"))


def _count_changes(draft: Draft) -> None:
    """ "How many products grew" counts rows, and "which sold more than last year" lists them."""
    spans = draft.spans
    more = next((span for span in spans if span.meaning == "more"), None)
    asked = next(
        (
            s
            for s in spans.all
            if s.role == "dimension" and s.is_plural and s.led_by("which", "what")
        ),
        None,
    )
    counted = next((span for span in spans if span.counted), None)
    if (
        more
        and (asked or counted and spans.first("verb"))
        and len(list(spans.of("period"))) == 2
        and counted is not spans.after(more)
    ):
        more.role, more.meaning = "change", "up" if more.role == "high" else "down"
    change = spans.first("change", "up", "down")
    if (
        counted
        and counted.counted
        and change
        and counted.start < change.start
        and counted.counted not in ("order", "line")
    ):
        if (
            not change.led_by("did", "has", "have")
            or spans.first("metric") is not counted
            or counted.counted != "customer"
        ):
            draft.stage = (counted.counted, Summary(fn="count"))
            use(counted)


def _settle_time(draft: Draft, groups: list[Span]) -> None:
    """ "Over time" gets a grain that suits the period, and "where" the shop's own places."""
    if "time" in draft.groups:
        period = draft.period or (draft.base.period if draft.base else None)
        span = draft.context.catalogue.span()
        days = period.days if period else (span[1] - span[0]).days if span else 366
        grain = "day" if days <= 45 else "week" if days <= 120 and not draft.order else "month"
        at = draft.groups.index("time")
        draft.groups[at : at + 1] = [] if draft.grain else [grain]
        draft.per = ["period" if name == "time" else name for name in draft.per]
    if "place" in draft.groups:
        raise Refusal("no_data", "Your data has no column for places, such as country or state.")


def _metrics(draft: Draft) -> None:
    spans = draft.spans
    for denial in spans.of("not"):
        after = spans.after(denial)
        if draft.base and after.role == "metric" and metric_of(after, draft) in draft.base.metrics:
            draft.metrics += [m for m in draft.base.metrics if m != metric_of(after, draft)]
            use(denial, after)
    for span in spans.take("metric"):
        names = (
            ["sales", "units", "orders"] if span.meaning == "overview" else [metric_of(span, draft)]
        )
        draft.metrics += [name for name in names if name not in draft.metrics]
    for verb in spans.of("verb"):
        if verb.meaning == "loss" and not draft.metrics:
            draft.metrics.append("profit")
        is_plain = verb.meaning in _PLAIN_VERBS or verb.meaning in (
            "loss",
            "profit",
            "left",
            "visited",
            "viewed",
            "clicked",
        )
        is_refund = verb.meaning in ("refunds", "returned") and (
            not draft.metrics or any("refund" in name for name in draft.metrics + draft.tested)
        )
        if verb.meaning == "loss" and not set(draft.metrics) & {
            "profit",
            "refunds",
            "fees",
            "discounts",
            "margin",
            "ad_spend",
        }:
            continue
        if is_plain or is_refund:
            use(verb)
    if draft.metrics == ["sales"] and spans.all and draft.implied in ("profit",):
        draft.metrics = ["profit"]
    use(*spans.of("money"), *spans.of("test", "exactly"), *spans.of("count", "distinct"))
    use(
        *(
            s
            for s in spans.of("reference")
            if s.start > 0
            and (draft.groups or draft.filters or draft.metrics)
            and not s.led_by("for", "of", "in", "from", "did", "does")
        )
    )
