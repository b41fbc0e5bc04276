"""What every statement shares: figures by group, and the conditions and order over them."""

from dataclasses import dataclass
from typing import Literal

from insight_agents.domain.plan import TIME, Condition, Order
from insight_agents.executor import fields, spans
from insight_agents.executor.fields import CURRENCY
from insight_agents.executor.figures import Figures
from insight_agents.executor.readings import read
from insight_agents.executor.scans import Slot
from insight_agents.executor.scene import Scene, share_groups
from insight_agents.executor.sql import clause

MAX_ROWS = 200_000

Role = Literal["key", "name", "cell", "total", "extra"]


@dataclass(frozen=True)
class Output:
    """A column of the statement. `aspect` is an Aspect, `running`, a summary or an extra's name."""

    role: Role
    ref: str
    aspect: str
    sql: str


class Query:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.plan = plan = scene.plan
        self.catalogue = scene.job.catalogue
        self.groups = scene.groups
        self.figures = Figures(scene.job, self.groups, scene.buckets)
        self.params = self.figures.params
        self.outputs: list[Output] = []
        self.currency = [CURRENCY] if len(scene.currencies) > 1 else []
        """Totals, shares and ranks stay within these groups."""
        self.within = list(dict.fromkeys(self.currency + plan.per))
        self.is_ranked = bool(self.groups and (plan.limit or plan.offset))
        self.order = plan.order or (Order(by=plan.metrics[0]) if self.is_ranked else None)
        self._windows: dict[str, str] = {}

    @property
    def most(self) -> int:
        """The rows that are shown. The statement gives one more, to tell a cut or a tie."""
        return MAX_ROWS

    def output(self, role: Role, ref: str, aspect: str, sql: str) -> None:
        self.outputs.append(Output(role, ref, aspect, sql))

    def output_groups(self, names: list[str], named: str = "{}") -> None:
        for name in names:
            key, shown = self.figures.key(name), self.figures.name(name)
            self.output("key", name, "", key)
            self.output("name", name, "", key if shown == key else named.format(shown))

    def output_extras(self, wrapped: str = "{}") -> None:
        scene = self.scene
        costed = [ref for ref, reading in scene.now.readings.items() if reading.uncosted]
        for ref in costed[:1]:
            uncosted = self.figures.uncosted(scene.now, ref, self.currency)
            self.output("extra", ref, "uncosted", wrapped.format(uncosted))
        if scene.whole and not share_groups(self.plan):
            for ref in scene.whole.readings:
                self.output("extra", ref, "whole", wrapped.format(self.whole(ref)))

    def selected(self) -> str:
        return ", ".join(
            o.sql if o.role in ("key", "name") else f"({o.sql})::DOUBLE" for o in self.outputs
        )

    def rows(self) -> str:
        """The first stage, to select from. It holds the figures that were asked for so far."""
        scene = self.scene
        if idle := self._asks_for_idle_members():
            earlier = ((spans.ALWAYS[0][0], scene.days[-1][1]),)
            for item in read(scene.formulas[idle.metric], earlier, scene.job).top[:1]:
                self.figures.scans.column(Slot(scene.job), item)
        rows = f"({self.figures.sql(self._fill())})"
        windows = ", ".join(f"{sql} AS {name}" for sql, name in self._windows.items())
        return f"(SELECT *, {windows} FROM {rows})" if windows else rows

    def aspect(self, ref: str, aspect: str) -> str:
        scene, figures = self.scene, self.figures
        value = figures.value(scene.now, ref)
        if aspect == "value":
            return value
        if aspect == "running":
            return figures.running(scene.now, ref)
        if aspect == "share":
            return divided(value, self.whole(ref))
        if aspect == "cumulative_share":
            return divided(self._window(f"sum({value})", self.sort()), self.whole(ref))
        assert scene.before, "validation requires a baseline for these aspects"
        return moved(aspect, value, figures.value(scene.before, ref))

    def whole(self, ref: str) -> str:
        scene = self.scene
        by = list(dict.fromkeys(self.currency + share_groups(self.plan)))
        return self.figures.total(scene.whole or scene.now, ref, by, own=not scene.whole)

    def listed(self) -> list[str]:
        """Lines with no member count in totals and are not listed."""
        return [f"{self.figures.key(name)} IS NOT NULL" for name in self.groups]

    def tests(self) -> list[str]:
        tests = [self._test(condition) for condition in self.plan.having]
        if self.is_ranked and self.order and self.order.by not in self.groups:
            # A member with no figure is neither the best nor the worst.
            tests.append(f"({self._ranked(self.order)}) IS NOT NULL")
        return tests

    def sort(self) -> list[str]:
        """The order within each currency and each member of `per`. Ties go by name."""
        figures, order = self.figures, self.order
        free = [name for name in self.groups if name not in self.within]
        ties = list(dict.fromkeys(c for n in free for c in (figures.name(n), figures.key(n))))
        if order:
            first = figures.name(order.by) if order.by in self.groups else self._ranked(order)
            return [f"{first} {'DESC' if order.descending else 'ASC'} NULLS LAST", *ties]
        largest = f"{self.aspect(self.plan.metrics[0], 'value')} DESC NULLS LAST"
        members = [fields.is_member_field(name, self.plan, self.catalogue) for name in free]
        last = max((i + 1 for i, is_member in enumerate(members) if not is_member), default=0)
        return [*map(figures.name, free[:last]), largest, *ties]

    def within_limit(self, *also: str) -> str:
        plan = self.plan
        window = f"{self.partition(self.within, *also)} ORDER BY {', '.join(self.sort())}"
        place = f"row_number() OVER ({window.strip()})"
        if plan.limit is None:
            return f"{place} > {plan.offset}"
        return f"{place} BETWEEN {plan.offset + 1} AND {plan.offset + plan.limit}"

    def partition(self, names: list[str], *also: str) -> str:
        return clause("PARTITION BY", [*map(self.figures.key, names), *also]).strip()

    def may_overflow(self) -> bool:
        """Whether the groups could make more rows than a table holds."""
        rows = len(self.figures.buckets) or 1
        for name in self.plan.dimensions:
            sizes = [
                len(keep.values)
                for keep in self.scene.job.selection.keeps
                if keep.field == name and keep.test in ("names", "keys") and not keep.exclude
            ]
            if dimension := self.catalogue.dimension(name):
                sizes.append(dimension.count)
            elif name in fields.CALENDAR_FIELDS:
                sizes.append(len(fields.CALENDAR_FIELDS[name].members))
            rows *= min(sizes, default=MAX_ROWS)
        return rows >= MAX_ROWS

    def _asks_for_idle_members(self) -> Condition | None:
        """Products with no sales in May are those that sold before and not then."""
        for condition in self.plan.having if self.plan.period and self.plan.dimensions else []:
            formula, test = self.scene.formulas[condition.metric], (condition.op, condition.value)
            is_none = test == ("=", 0) or (
                formula.kind == "count" and test in (("<=", 0), ("<", 1))
            )
            if is_none and condition.of == "value" and formula.is_flow and not self.plan.grain:
                return condition
        return None

    def _fill(self) -> list[str] | None:
        """The groups whose members show a zero in a covered time bucket without activity."""
        plan, scene = self.plan, self.scene
        if not plan.grain or not self.figures.buckets:
            return None
        others = [name for name in self.groups if name != TIME]
        if not plan.dimensions:
            return others
        if plan.summary and TIME in plan.summary.by:
            return self.currency
        # Where channels cover different days, a member's silence may be a gap.
        even = len({days for r in scene.now.readings.values() for days in r.cover.values()}) == 1
        named = all(fields.is_member_field(n, plan, self.catalogue) for n in plan.dimensions)
        # Each product's average month counts its quiet ones; the average customer's month does not.
        whole = set(plan.dimensions) <= set(plan.summary.by) if plan.summary else not self.is_ranked
        return others if even and named and whole and not self.may_overflow() else None

    def _test(self, condition: Condition) -> str:
        ref, op = condition.metric, condition.op
        figure = self.aspect(ref, condition.of)
        rounded = f"round(({figure})::DOUBLE, 9)"
        if condition.value != "average":
            bound = self.params(condition.value)
            if condition.of == "cumulative_share" and op in ("<", "<="):
                # The row that crosses the line is one of those that it takes to reach it.
                return f"round({figure} - {self.aspect(ref, 'share')}, 12) < {bound}"
            return f"{rounded} {op} {bound}"
        if self.scene.formulas[ref].bottom and condition.of == "value":
            average = self.figures.total(self.scene.now, ref, self.within)
        else:
            average = self._window(f"avg({figure})")
        if condition.of == "value" and not (self.plan.summary or self.plan.per):
            self.output("extra", ref, "average", average)
        return f"{rounded} {op} round({average}, 9)"

    def _ranked(self, order: Order) -> str:
        return self.aspect(order.by, "value" if order.of == "cumulative_share" else order.of)

    def _window(self, aggregate: str, order: list[str] | None = None) -> str:
        """An aggregate over the listed rows, before any condition drops some."""
        window = self.partition(self.within) + clause("ORDER BY", order or [])
        sql = f"{aggregate} FILTER ({' AND '.join(self.listed())}) OVER ({window.strip()})"
        return self._windows.setdefault(sql, f"s{len(self._windows)}")


def divided(part: str, whole: str) -> str:
    return f"({part})::DOUBLE / nullif({whole}, 0)"


def moved(aspect: str, value: str, before: str) -> str:
    """Growth is over the baseline's size, so that a smaller loss is a rise."""
    change = f"({value} - {before})"
    if aspect == "growth":
        return divided(change, f"abs({before})")
    return change if aspect == "change" else before
