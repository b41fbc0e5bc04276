"""The statement for a plan that lists its groups: conditions, order, limit and totals."""

from insight_agents.executor import fields, validate
from insight_agents.executor.query import MAX_ROWS, Query, moved
from insight_agents.executor.sql import where


class Listing(Query):
    @property
    def most(self) -> int:
        return MAX_ROWS if self.within else min(self.plan.limit or MAX_ROWS, MAX_ROWS)

    def statement(self) -> str:
        self.output_groups(self.groups)
        # A metric that decides which rows are listed is shown too.
        for ref in validate.metric_refs(self.plan):
            for aspect in self._aspects(ref):
                self.output("cell", ref, aspect, self.aspect(ref, aspect))
        if set(self.groups) - set(self.currency):
            self._output_totals()
        self.output_extras()
        if self.is_ranked or self.may_overflow():
            self.output("extra", "", "rows", f"count(*) OVER ({self.partition(self.currency)})")
        tests, tail = self.tests(), self._order_and_limit()
        return f"SELECT {self.selected()}\nFROM {self.rows()}{where(self.listed() + tests)}{tail}"

    def _order_and_limit(self) -> str:
        if not self.groups:
            return ""
        order = ", ".join([*map(self.figures.name, self.within), *self.sort()])
        tail = f"\nORDER BY {order} LIMIT {self.most + 1}"
        if self.is_ranked and self.within:
            return f"\nQUALIFY {self.within_limit()}{tail}"
        return f"{tail} OFFSET {self.plan.offset}" if self.plan.offset else tail

    def _aspects(self, ref: str) -> list[str]:
        plan, formula = self.plan, self.scene.formulas[ref]
        used: set[str] = {aspect for metric, aspect in validate.aspects(plan) if metric == ref}
        aspects = ["value"]
        if self.scene.before:
            aspects += ["previous", "change"]
            if formula.kind != "rate" or "growth" in used:
                aspects.append("growth")
        if ref in plan.metrics:
            used.update(plan.transforms, ["share"] if self.scene.whole else [])
        if "running_total" in used:
            aspects.append("running")
        if formula.is_amount and used & {"share", "cumulative_share"}:
            aspects += ["share", "cumulative_share"] if "cumulative_share" in used else ["share"]
        return aspects

    def _output_totals(self) -> None:
        scene, figures, plan = self.scene, self.figures, self.plan
        for ref in plan.metrics:
            if scene.formulas[ref].is_level and plan.grain:
                continue
            now = figures.total(scene.now, ref, self.currency)
            self.output("total", ref, "value", now)
            if scene.before and not scene.rolling:
                before = figures.total(scene.before, ref, self.currency)
                for aspect in self._aspects(ref):
                    if aspect in validate.MOVES:
                        self.output("total", ref, aspect, moved(aspect, now, before))
        ref = plan.metrics[0]
        if scene.formulas[ref].is_flow and scene.formulas[ref].adds_up:
            for name in plan.dimensions[:2]:
                if fields.stored_columns(name, plan):
                    unlisted = figures.unlisted(scene.now, ref, self.currency, name)
                    self.output("extra", ref, f"unlisted:{name}", unlisted)
