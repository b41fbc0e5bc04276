"""Compiles a plan to one statement: figures by group, then conditions, order, limit and summary."""

from dataclasses import dataclass
from typing import Literal

from insight_agents.domain.plan import TIME, Aspect, Condition, Order, Summary
from insight_agents.executor import fields, spans, validate
from insight_agents.executor.fields import CURRENCY
from insight_agents.executor.figures import Figures, by_currency
from insight_agents.executor.readings import read
from insight_agents.executor.scans import Slot
from insight_agents.executor.scene import Scene, share_groups
from insight_agents.executor.sql import clause, where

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
        self.groups = scene.groups()
        self.figures = Figures(scene.job, self.groups, scene.buckets())
        self.params = self.figures.params
        self.outputs: list[Output] = []
        # A currency that was asked for is a group like any other, unless money is ranked by it.
        self.currency = by_currency(self.groups) if len(scene.currencies()) > 1 else []
        self.within = list(dict.fromkeys(self.currency + plan.per))
        self.order = plan.order or (
            Order(by=plan.metrics[0]) if plan.limit or plan.offset else None
        )
        self._windows: dict[str, str] = {}
        self.is_sliced = False
        """Whether the statement leaves the limit to its reader, who is given one row more."""
        self.sql = self._summary(plan.summary) if plan.summary else self._rows()

    def _rows(self) -> str:
        plan, figures = self.plan, self.figures
        self._output_groups(self.groups)
        for ref in self._shown():
            for aspect in self._aspects(ref):
                self.outputs.append(Output("cell", ref, aspect, self._aspect(ref, aspect)))
        if set(self.groups) - set(self.currency):
            self._output_totals()
        self._output_extras()
        ranked = plan.limit or plan.offset
        tests = [self._test(condition) for condition in plan.having] + self._has_rank()
        sort = self._sort()
        tail = f"LIMIT {MAX_ROWS + 1}" if self.groups else ""
        if ranked or self._may_overflow():
            matched = f"count(*) OVER ({self._partition(self.currency)})"
            self.outputs.append(Output("extra", "", "rows", matched))
        if ranked and self.within:
            tail = f"QUALIFY {self._within_limit(sort)} "
            tail += f"ORDER BY {', '.join([*map(figures.name, self.within), *sort])} "
            tail += f"LIMIT {MAX_ROWS + 1}"
        elif self.groups:
            self.is_sliced = bool(ranked)
            most = min(plan.limit or MAX_ROWS, MAX_ROWS) + 1
            order = ", ".join([*map(figures.name, self.within), *sort])
            tail = f"ORDER BY {order} LIMIT {most}{f' OFFSET {plan.offset}' if plan.offset else ''}"
        listed = self._listed()
        rows = f"({self._first_stage()})"
        if self._windows:
            rows = f"(SELECT *, {self._window_columns()} FROM {rows}{where(listed)})"
            listed = []
        return f"SELECT {self._selected()}\nFROM {rows}{where(listed + tests)}\n{tail}".strip()

    def _summary(self, summary: Summary) -> str:
        plan, figures, now = self.plan, self.figures, self.scene.now
        by = list(dict.fromkeys(summary.by + self.currency))
        self._output_groups(by, "min({})")
        tests = [self._test(condition) for condition in plan.having] + self._has_rank()
        listed = " AND ".join(self._listed()) or "true"
        count, everyone = "count(*) FILTER (kept)", "count(*) FILTER (listed)"
        if summary.fn in ("count", "count_share"):
            self.outputs.append(Output("cell", "", "count", count))
        if summary.fn == "count_share":
            self.outputs.append(
                Output("cell", "", "count_share", f"{count} / nullif({everyone}, 0)")
            )
        for ref in plan.metrics if summary.fn not in ("count", "count_share") else []:
            formula, value = self.scene.formulas[ref], figures.value(now, ref)
            if (
                formula.adds_up
                and formula.bottom
                and (
                    summary.fn in ("sum", "share")
                    or (summary.fn == "avg" and formula.kind == "rate")
                )
            ):
                self.outputs.append(Output("cell", ref, "sum", figures.pooled(now, ref, "kept")))
            elif summary.fn in ("sum", "share"):
                added = f"coalesce(sum({value}) FILTER (kept), 0)"
                self.outputs.append(Output("cell", ref, "sum", added))
                if summary.fn == "share" and formula.is_amount:
                    share = _divided(added, f"any_value({self._whole(ref)})")
                    self.outputs.append(Output("cell", ref, "share", share))
            else:
                figure = f"{summary.fn}({value}::DOUBLE) FILTER (kept)"
                self.outputs.append(Output("cell", ref, summary.fn, figure))
        figures.value(now, plan.metrics[0])
        self.outputs += [
            Output("extra", "", "rows", count),
            Output("extra", "", "groups", everyone),
        ]
        self._output_extras("any_value({})")
        if plan.limit or plan.offset:
            sort = ", ".join(self._sort())
            passes = f"coalesce({' AND '.join([listed, *tests])}, false)"
            tests.append(self._within_limit([sort], passes))
        rows = f"({self._first_stage()})"
        if self._windows:
            rows = f"(SELECT *, {self._window_columns()} FROM {rows})"
        kept = " AND ".join([listed, *tests])
        rows = f"(SELECT *, {listed} AS listed, {kept} AS kept FROM {rows})"
        keys = [figures.key(name) for name in by]
        ordered = [self.outputs.index(o) + 1 for o in self.outputs if o.role in ("name", "cell")]
        ordinal = all(not fields.is_member_field(n, plan, self.catalogue) for n in summary.by)
        order = [figures.key(name) for name in self.currency]
        order += [] if ordinal else [f"{ordered[len(by)]} DESC NULLS LAST"]
        return (
            f"SELECT {self._selected()}\nFROM {rows}{where(f'{key} IS NOT NULL' for key in keys)}"
            f"{clause('GROUP BY', keys)}{clause('ORDER BY', order + keys)} LIMIT {MAX_ROWS + 1}"
        )

    def _selected(self) -> str:
        return ", ".join(
            o.sql if o.role in ("key", "name") else f"({o.sql})::DOUBLE" for o in self.outputs
        )

    def _first_stage(self) -> str:
        plan, scene = self.plan, self.scene
        if self._wants_idle_members():
            earlier = ((spans.ALWAYS[0][0], scene.days[-1][1]),)
            for item in read(scene.formulas[plan.having[0].metric], earlier, scene.job).top[:1]:
                self.figures.scans.column(Slot(scene.job), item)
        return self.figures.sql(self._fill())

    def _wants_idle_members(self) -> bool:
        """Products with no sales in May are those that sold before and not then."""
        plan = self.plan
        return bool(plan.period and plan.dimensions) and any(
            c.of == "value"
            and self.scene.formulas[c.metric].is_flow
            and (c.op, c.value) in (("=", 0), ("<=", 0), ("<", 1))
            and (c.op == "=" or self.scene.formulas[c.metric].kind == "count")
            for c in plan.having
        )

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
        ranked = plan.limit and not plan.summary
        return others if even and named and not ranked and not self._may_overflow() else None

    def _may_overflow(self) -> bool:
        """Whether the groups could make more rows than a table holds."""
        rows = len(self.figures.buckets) or 1
        for name in self.plan.dimensions:
            dimension, calendar = self.catalogue.dimension(name), fields.CALENDAR_FIELDS.get(name)
            sizes = [
                dimension.count if dimension else len(calendar.members) if calendar else MAX_ROWS
            ]
            sizes += [
                len(keep.values)
                for keep in self.scene.job.selection.keeps
                if keep.field == name and keep.test in ("names", "keys") and not keep.exclude
            ]
            rows *= min(sizes)
        return rows >= MAX_ROWS

    def _shown(self) -> list[str]:
        """A metric that decides which rows are listed is shown too."""
        return validate.metric_refs(self.plan)

    def _aspects(self, ref: str) -> list[str]:
        plan, formula = self.plan, self.scene.formulas[ref]
        used = {aspect for metric, aspect in validate.aspects(plan) if metric == ref}
        aspects = ["value"]
        if self.scene.before:
            aspects += ["previous", "change"]
            if formula.kind != "rate" or "growth" in used:
                aspects.append("growth")
        if ref in plan.metrics:
            used |= set(plan.transforms) | ({"share"} if self.scene.whole else set())  # type: ignore[arg-type]
            if "running_total" in plan.transforms:
                aspects.append("running")
        if formula.is_amount and used & {"share", "cumulative_share"}:
            aspects += ["share", "cumulative_share"] if "cumulative_share" in used else ["share"]
        return aspects

    def _aspect(self, ref: str, aspect: Aspect | str) -> str:
        scene, figures = self.scene, self.figures
        value = figures.value(scene.now, ref)
        if aspect == "value":
            return value
        if aspect == "running":
            return figures.running(scene.now, ref)
        if aspect == "share":
            return _divided(value, self._whole(ref))
        if aspect == "cumulative_share":
            window = f"{self._partition(self.within)} ORDER BY {', '.join(self._sort())}"
            added = f"sum({value}) FILTER ({' AND '.join(self._listed())})"
            return _divided(self._window(f"{added} OVER ({window.strip()})"), self._whole(ref))
        assert scene.before, "validation requires a baseline for these aspects"
        return _moved(aspect, value, figures.value(scene.before, ref))

    def _whole(self, ref: str) -> str:
        scene = self.scene
        by = list(dict.fromkeys(self.currency + share_groups(self.plan)))
        return self.figures.total(scene.whole or scene.now, ref, by, own=not scene.whole)

    def _test(self, condition: Condition) -> str:
        ref, formula = condition.metric, self.scene.formulas[condition.metric]
        figure = self._aspect(ref, condition.of)
        if condition.value != "average":
            bound = self.params(condition.value)
            if condition.of == "cumulative_share" and condition.op in ("<", "<="):
                # The row that crosses the line is one of those that it takes to reach it.
                return f"round({figure} - {self._aspect(ref, 'share')}, 12) < {bound}"
            return f"round(({figure})::DOUBLE, 9) {condition.op} {bound}"
        if formula.bottom and condition.of == "value":
            average = self.figures.total(self.scene.now, ref, self.within)
        else:
            listed = " AND ".join(self._listed())
            average = self._window(
                f"avg({figure}) FILTER ({listed}) OVER ({self._partition(self.within)})"
            )
        self.outputs.append(
            Output("extra", ref, "average", average)
        ) if not self.plan.summary else None
        return f"round(({figure})::DOUBLE, 9) {condition.op} round({average}, 9)"

    def _sort(self) -> list[str]:
        """The order within each currency and each member of `per`. Ties go by name."""
        figures, order = self.figures, self.order
        free = [name for name in self.groups if name not in self.within]
        ties = list(dict.fromkeys(c for n in free for c in (figures.name(n), figures.key(n))))
        if order:
            first = figures.name(order.by) if order.by in self.groups else self._ranked(order)
            return [f"{first} {'DESC' if order.descending else 'ASC'} NULLS LAST", *ties]
        largest = f"{self._aspect(self.plan.metrics[0], 'value')} DESC NULLS LAST"
        members = [fields.is_member_field(name, self.plan, self.catalogue) for name in free]
        last = max((i + 1 for i, is_member in enumerate(members) if not is_member), default=0)
        return [*map(figures.name, free[:last]), largest, *ties]

    def _ranked(self, order: Order) -> str:
        return self._aspect(order.by, "value" if order.of == "cumulative_share" else order.of)

    def _has_rank(self) -> list[str]:
        """A member with no figure is neither the best nor the worst."""
        order = self.order
        by_metric = order and order.by not in self.groups and (self.plan.limit or self.plan.offset)
        return [f"({self._ranked(order)}) IS NOT NULL"] if order and by_metric else []

    def _within_limit(self, sort: list[str], *also: str) -> str:
        plan = self.plan
        partition = clause("PARTITION BY", [*map(self.figures.key, self.within), *also])
        place = f"row_number() OVER ({partition.strip()} ORDER BY {', '.join(sort)})"
        if plan.limit is None:
            return f"{place} > {plan.offset}"
        return f"{place} BETWEEN {plan.offset + 1} AND {plan.offset + min(plan.limit, 10**12)}"

    def _listed(self) -> list[str]:
        """Lines with no member count in totals and are not listed."""
        return [f"{self.figures.key(n)} IS NOT NULL" for n in self.groups if n != CURRENCY] or [
            "true"
        ]

    def _partition(self, names: list[str]) -> str:
        return clause("PARTITION BY", map(self.figures.key, names)).strip()

    def _window(self, sql: str) -> str:
        return self._windows.setdefault(sql, f"s{len(self._windows)}")

    def _window_columns(self) -> str:
        return ", ".join(f"{sql} AS {name}" for sql, name in self._windows.items())

    def _output_groups(self, names: list[str], named: str = "{}") -> None:
        for name in names:
            key, shown = self.figures.key(name), self.figures.name(name)
            self.outputs.append(Output("key", name, "", key))
            self.outputs.append(
                Output("name", name, "", key if shown == key else named.format(shown))
            )

    def _output_totals(self) -> None:
        scene, figures = self.scene, self.figures
        for ref in self.plan.metrics:
            formula = scene.formulas[ref]
            if formula.is_level and self.plan.grain:
                continue
            now = figures.total(scene.now, ref, self.currency)
            self.outputs.append(Output("total", ref, "value", now))
            if scene.before and not scene.rolling:
                before = figures.total(scene.before, ref, self.currency)
                self.outputs += [
                    Output("total", ref, aspect, _moved(aspect, now, before))
                    for aspect in self._aspects(ref)
                    if aspect in ("previous", "change", "growth")
                ]
        ref = self.plan.metrics[0]
        if scene.formulas[ref].is_flow and scene.formulas[ref].adds_up:
            for name in self.plan.dimensions[:2]:
                if fields.is_member_field(name, self.plan, self.catalogue):
                    unlisted = figures.unlisted(scene.now, ref, self.currency, name)
                    self.outputs.append(Output("extra", ref, f"unlisted:{name}", unlisted))

    def _output_extras(self, wrapped: str = "{}") -> None:
        scene = self.scene
        costed = [ref for ref, reading in scene.now.readings.items() if reading.uncosted]
        for ref in costed[:1]:
            uncosted = self.figures.uncosted(scene.now, ref, self.currency)
            self.outputs.append(Output("extra", ref, "uncosted", wrapped.format(uncosted)))
        if scene.whole and not share_groups(self.plan):
            for ref in scene.whole.readings:
                self.outputs.append(Output("extra", ref, "whole", wrapped.format(self._whole(ref))))


def _divided(part: str, whole: str) -> str:
    return f"({part})::DOUBLE / nullif({whole}, 0)"


def _moved(aspect: str, value: str, before: str) -> str:
    """Growth is over the baseline's size, so that a smaller loss is a rise."""
    change = f"({value} - {before})"
    return {"previous": before, "change": change, "growth": _divided(change, f"abs({before})")}[
        aspect
    ]
