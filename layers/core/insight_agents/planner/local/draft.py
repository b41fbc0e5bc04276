"""What the composer has made of a question so far."""

from dataclasses import dataclass, field
from typing import cast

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
from insight_agents.planner.local.spans import GRAINS, Context, Span, Spans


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
    offset: int = 0
    per: list[str] = field(default_factory=list)
    summary: Summary | None = None
    stage: tuple[str, Summary] | None = None
    """A group that exists only to be summarised: the orders of "the median order"."""
    sides: list[Span] = field(default_factory=list)
    """Members that are compared by a plan for each, because no one dimension holds them."""
    both_ends: bool = False
    """The best and the worst are both wanted."""

    @property
    def grain(self) -> Grain | None:
        return cast(Grain | None, next((name for name in self.groups if name in GRAINS), None))

    @property
    def fallback(self) -> str:
        """The metric of a question that names none."""
        inherited = self.base.metrics[0] if self.base and self.base.metrics else None
        if inherited and self.implied in (None, "sales") and not self.spans.first("verb", "money"):
            return inherited
        return self.implied or "sales"

    def group(self, name: str) -> None:
        if name not in self.groups:
            self.groups.append(name)

    def transform(self, name: Transform) -> None:
        if name not in self.transforms:
            self.transforms.append(name)

    def plan(self) -> Plan:
        groups, summary = list(self.groups), self.summary
        if self.stage:
            name, summary = self.stage
            kept = [column(group) for group in groups if group != name]
            groups, summary = [*groups, name], summary.model_copy(update={"by": kept})
        shown = self.metrics or ([] if self.tested and not self.implied else [self.fallback])
        if not self.metrics and self.tested and self.implied == "sales":
            shown = []
        hidden = self.tested if not (summary and shown) else []
        return Plan(
            metrics=list(dict.fromkeys(shown + hidden)),
            dimensions=list(dict.fromkeys(name for name in groups if name not in GRAINS)),
            grain=cast(Grain | None, next((name for name in groups if name in GRAINS), None)),
            period=self.period,
            compare=self.compare,
            filters=self.filters,
            derived=self.derived,
            transforms=self.transforms,
            share_of=self.share_of,
            having=self.having,
            order=self.order,
            limit=self.limit,
            offset=self.offset,
            per=self.per,
            summary=summary,
        )

    def variants(self, plan: Plan) -> list[Plan]:
        """The plans that answer the question, of which `plan` is the plainest reading."""
        if self.sides:
            return [
                plan.model_copy(update={"filters": plan.filters + s.filters}) for s in self.sides
            ]
        if self.both_ends and plan.order:
            other = plan.order.model_copy(update={"descending": not plan.order.descending})
            return [plan, plan.model_copy(update={"order": other})]
        if self.optional and not (plan.order or plan.summary or plan.per):
            dimensions = [name for name in plan.dimensions if name not in self.optional]
            grain = None if plan.grain in self.optional else plan.grain
            having = plan.having if dimensions or grain else []
            return [
                plan.model_copy(
                    update={"dimensions": dimensions, "grain": grain, "having": having}
                ),
                plan,
            ]
        return [plan]


def column(group: str) -> str:
    """The name by which the rest of a plan refers to a group."""
    return TIME if group in GRAINS else group


def listing(group: str, metric: str = "sales", **fields: object) -> Plan:
    """A plan with a row for each member of this group, for use as a subset."""
    shape = {"grain": group} if group in GRAINS else {"dimensions": [group]}
    return Plan.model_validate({"metrics": [metric], **shape, **fields})
