"""What the composer has made of a question so far."""

from dataclasses import dataclass, field
from typing import cast

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import (
    TIME,
    Condition,
    Derived,
    Filter,
    Grain,
    Order,
    Period,
    Plan,
    Scope,
    Summary,
    Transform,
)
from insight_agents.planner.local.context import Context, beyond
from insight_agents.planner.local.spans import GRAINS, Span, Spans


@dataclass
class Draft:
    spans: Spans
    context: Context
    base: Plan | None = None
    """The plan that a follow-up edits."""
    metrics: list[str] = field(default_factory=list)
    implied: str | None = None
    """The metric that a verb suggests, for a question that names none."""
    tested: list[str] = field(default_factory=list)
    """Metrics that only conditions name. They are shown last."""
    groups: list[str] = field(default_factory=list)
    """Dimensions, and at most one grain."""
    named: list[Span] = field(default_factory=list)
    """The spans that ask for groups."""
    optional: list[str] = field(default_factory=list)
    """Groups that may or may not be wanted, as in "sales for Spain and Italy"."""
    period: Period | None = None
    all_time: bool = False
    compare: Period | None = None
    filters: list[Filter] = field(default_factory=list)
    derived: list[Derived] = field(default_factory=list)
    transforms: list[Transform] = field(default_factory=list)
    share_of: Scope | None = None
    having: list[Condition] = field(default_factory=list)
    order: Order | None = None
    limit: int | None = None
    limit_share: float | None = None
    offset: int = 0
    per: list[str] = field(default_factory=list)
    summary: Summary | None = None
    summarised: str | None = None
    """A group that exists only for the summary: the orders of "the median order"."""
    sides: list[list[Filter]] = field(default_factory=list)
    """Things that are compared by a plan for each, because no one dimension holds them."""
    apart: list[Period] = field(default_factory=list)
    """Periods that each get a plan, because no one grain holds them: "this week and this year"."""
    with_total: bool = False
    """The ranked rows are also wanted as one figure: "how much did the top five make"."""
    also_ranked: list[Order] = field(default_factory=list)
    """More rankings of the same rows: from the other end, or by another metric."""
    ungrouped: list[str] = field(default_factory=list)
    """The splits that a follow-up takes away."""
    plain: list[str] = field(default_factory=list)
    """Metrics beside an average that it does not cover: "total sales and the median order"."""

    @property
    def catalogue(self) -> Catalogue:
        return self.context.catalogue

    @property
    def grain(self) -> Grain | None:
        return _grain(self.groups)

    @property
    def inherits_rows(self) -> bool:
        return bool(self.base and (self.base.dimensions or self.base.grain))

    @property
    def fallback(self) -> str:
        """The metric of a question that names none."""
        is_unsaid = self.implied in (None, "sales") and not self.spans.had("verb", "money")
        if self.base and self.base.metrics and is_unsaid and not self.spans.says("much"):
            return self.base.metrics[0]
        return self.implied or "sales"

    def group(self, name: str) -> None:
        if name not in self.groups:
            self.groups.append(name)

    def transform(self, *names: Transform) -> None:
        self.transforms += [name for name in names if name not in self.transforms]

    def summarise(self, group: str, summary: Summary) -> None:
        self.summarised, self.summary = group, summary

    def plan(self) -> Plan:
        shown = self.metrics
        if not shown and not (self.tested and self.implied in (None, "sales")):
            shown = [self.fallback]
        groups = self._all_groups()
        plan = Plan(
            metrics=list(dict.fromkeys(shown + ([] if self.summary and shown else self.tested))),
            dimensions=[name for name in groups if name not in GRAINS],
            grain=_grain(groups),
            period=self.period,
            compare=self.compare,
            filters=self.filters,
            derived=self.derived,
            transforms=self.transforms,
            share_of=self.share_of,
            having=self.having,
            order=self.order,
            limit=self.limit,
            limit_share=self.limit_share,
            offset=self.offset,
            per=self.per,
            summary=self.summary,
        )
        return self._summarised(plan) if self.summarised else plan

    def _all_groups(self) -> list[str]:
        inner = self.summarised
        if inner in GRAINS and self.grain not in (None, inner):
            inner = place_in(inner, str(self.grain))
        return list(dict.fromkeys(self.groups + ([inner] if inner else [])))

    def _summarised(self, plan: Plan) -> Plan:
        """The other groups stay, and a ranking of them ranks the summary."""
        assert self.summary
        kept = [column(name) for name in self.groups if name != self.summarised]
        summary = self.summary.model_copy(update={"by": kept})
        if not (kept and self.order and self.order.of == "value"):
            return plan.model_copy(update={"summary": summary})
        if self.offset or self.per:
            raise beyond("that ranking of an average or a count")
        ranked = summary.model_copy(
            update={"descending": self.order.descending, "limit": self.limit}
        )
        return plan.model_copy(update={"summary": ranked, "order": None, "limit": None})

    def variants(self, plan: Plan) -> list[Plan]:
        """The plans that answer the question, of which `plan` is the plainest reading."""
        if self.sides:
            return [plan.model_copy(update={"filters": plan.filters + s}) for s in self.sides]
        if self.apart:
            return [plan.model_copy(update={"period": period}) for period in self.apart]
        if self.with_total and not (plan.summary or plan.per or plan.compare or plan.transforms):
            return [plan.model_copy(update={"summary": Summary(fn="sum")}), plan]
        if self.also_ranked:
            if not plan.order or plan.summary:
                raise beyond("two rankings of an average or a count")
            return [plan, *(plan.model_copy(update={"order": by}) for by in self.also_ranked)]
        if self.plain:
            groups = [name for name in self.groups if name != self.summarised]
            shape = {"dimensions": [n for n in groups if n not in GRAINS], "grain": _grain(groups)}
            totals = {"metrics": self.plain, "summary": None, "transforms": []}
            return [plan.model_copy(update=shape | totals), plan]
        if self.optional and not (plan.order or plan.summary or plan.per or plan.transforms):
            dimensions = [name for name in plan.dimensions if name not in self.optional]
            grain = None if plan.grain in self.optional else plan.grain
            having = plan.having if dimensions or grain else []
            total = {"dimensions": dimensions, "grain": grain, "having": having}
            return [plan.model_copy(update=total), plan]
        return [plan]


def _grain(groups: list[str]) -> Grain | None:
    return cast(Grain | None, next((name for name in groups if name in GRAINS), None))


def place_in(fine: str, coarse: str) -> str:
    """The calendar dimension that stands for one unit within another: the month of the year."""
    places = {
        ("day", "week"): "weekday",
        ("day", "month"): "day_of_month",
        ("month", "year"): "month_of_year",
        ("month", "quarter"): "month_of_year",
        ("quarter", "year"): "quarter_of_year",
    }
    if (fine, coarse) not in places:
        raise beyond(f"{fine}s within each {coarse}")
    return places[fine, coarse]


def column(group: str) -> str:
    """The name by which the rest of a plan refers to a group."""
    return TIME if group in GRAINS else group


def listing(group: str, metric: str = "sales", **fields: object) -> Plan:
    """A plan with a row for each member of this group, for use as a subset."""
    shape = {"grain": group} if group in GRAINS else {"dimensions": [group]}
    return Plan.model_validate({"metrics": [metric], **shape, **fields})
