"""The statement for a plan that summarises its groups: the median order, customers by band."""

from insight_agents.domain.plan import Summary
from insight_agents.executor import fields
from insight_agents.executor.query import MAX_ROWS, Query, divided
from insight_agents.executor.relation import band_key
from insight_agents.executor.sql import clause, where

_KEPT = "count(*) FILTER (kept)"
_LISTED = "count(*) FILTER (listed)"


class SecondStage(Query):
    """Rows are flagged and not dropped, so that a group with none kept still counts zero."""

    def statement(self) -> str:
        summary = self.plan.summary
        assert summary
        by = list(dict.fromkeys(summary.by + self.currency))
        self.output_groups(by, "min({})")
        keys, banded = [self.figures.key(name) for name in by], ""
        everyone = _LISTED
        if summary.band:
            value = self.aspect(summary.band.column, "value")
            banded = (
                f", CASE WHEN kept THEN {band_key(summary.band, value, self.params)} END AS band"
            )
            everyone = f"sum({_KEPT}) OVER ({self.partition(by)})"
            self.output("key", summary.band.name, "", "band")
            self.output("name", summary.band.name, "", "band")
            keys.append("band")
        lead = self._output_cells(summary, everyone)
        self.output("extra", "", "rows", _KEPT)
        self.output("extra", "", "groups", _LISTED)
        self.output_extras("any_value({})")
        rows = f"(SELECT *{banded} FROM {self.flagged()})" if banded else self.flagged()
        return (
            f"SELECT {self.selected()}\nFROM {rows}{where(f'{key} IS NOT NULL' for key in keys)}"
            f"{clause('GROUP BY', keys)}{self._order(summary, keys, lead)} LIMIT {MAX_ROWS + 1}"
        )

    def flagged(self) -> str:
        """The first stage's rows, with whether each is `listed` and whether it is `kept`."""
        self.aspect(self.plan.metrics[0], "value")
        listed = " AND ".join(self.listed())
        kept = f"coalesce({' AND '.join([listed, *self.tests()])}, false)"
        if self.is_ranked:
            kept += f" AND {self.within_limit(kept)}"
        return f"(SELECT *, {listed} AS listed, {kept} AS kept FROM {self.rows()})"

    def _output_cells(self, summary: Summary, everyone: str) -> str:
        """Gives the figure that the summary's own rows are ranked by."""
        first = len(self.outputs)
        if summary.fn in ("count", "count_share"):
            self.output("cell", "", "count", _KEPT)
            if summary.fn == "count":
                return _KEPT
            self.output("cell", "", "count_share", divided(_KEPT, everyone))
            return _KEPT if summary.band else self.outputs[-1].sql
        for ref in self.plan.metrics:
            formula, value = self.scene.formulas[ref], self.aspect(ref, "value")
            adds = summary.fn in ("sum", "share")
            # An average of rates is the ratio of their sums.
            pools = adds or (summary.fn == "avg" and formula.kind == "rate")
            if pools and formula.bottom and formula.adds_up:
                self.output("cell", ref, "sum", self.figures.pooled(self.scene.now, ref, "kept"))
            elif adds:
                added = f"coalesce(sum({value}) FILTER (kept), 0)"
                self.output("cell", ref, "sum", added)
                if summary.fn == "share":
                    self.output(
                        "cell", ref, "share", divided(added, f"any_value({self.whole(ref)})")
                    )
            else:
                self.output("cell", ref, summary.fn, f"{summary.fn}({value}::DOUBLE) FILTER (kept)")
        shares = [output for output in self.outputs[first:] if output.aspect == "share"]
        return (shares or self.outputs[first:])[0].sql

    def _order(self, summary: Summary, keys: list[str], lead: str) -> str:
        named = any(fields.is_member_field(n, self.plan, self.catalogue) for n in summary.by)
        order = list(keys)
        if summary.limit or not summary.descending or (named and not summary.band):
            order.insert(0, f"{lead} {'DESC' if summary.descending else 'ASC'} NULLS LAST")
        currency = [self.figures.key(name) for name in self.currency]
        place = f"row_number() OVER ({self.partition(self.currency)}{clause('ORDER BY', order)})"
        limited = f" QUALIFY {place} <= {min(summary.limit, MAX_ROWS)}" if summary.limit else ""
        return limited + clause("ORDER BY", currency + order)
