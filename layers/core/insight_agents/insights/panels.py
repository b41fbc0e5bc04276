"""Reads a metric's quantities by member and date, for the tests that look at every member."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from insight_agents.domain.plan import Period
from insight_agents.executor import spans
from insight_agents.executor.spans import Days
from insight_agents.executor.sql import on_days, quoted
from insight_agents.executor.terms import Recipe, Term
from insight_agents.insights.stats.arrays import Floats, Mask
from insight_agents.insights.stats.attribution import SMALLEST_SHARE, Overlap, Panel, Suspect
from insight_agents.insights.study import Study

MOST_DIMENSIONS = 10
FEW_MEMBERS = 100
_TWINS = {"sku": "product", "asin": "product", "product_id": "product", "customer_id": "customer"}


@dataclass(frozen=True)
class Reader:
    study: Study
    quantities: Mapping[str, Recipe]
    """The first says how large a member is, and is never negative."""
    days: Days
    periods: Sequence[Period]
    """A member is listed if it is large enough in one of these."""

    @cached_property
    def dimensions(self) -> list[str]:
        """Those worth testing, the most specific first, from the source that has most of them."""
        study = self.study
        lead = next(iter(self.quantities.values()))[0]
        usable = max(
            (
                [name for name in source.dimensions if self._can_split(name)]
                for source in study.holders(lead.measure, lead.column)
            ),
            key=len,
            default=[],
        )
        counts = {d.name: d.count for d in study.catalogue.dimensions if d.name in usable}
        names = [
            name
            for name, count in counts.items()
            if count > 1
            and name != "order"
            and not any(word in name for word in ("postal", "zip", "status"))
            and count > 1.3 * counts.get(_TWINS.get(name, ""), 0)
        ]
        names = [study.split] if study.split in counts else names[:MOST_DIMENSIONS]
        return sorted(filter(None, names), key=lambda n: (n != study.product, -counts[n]))

    @cached_property
    def dates(self) -> pd.DatetimeIndex:
        """Every date with any activity. For coarser data, each row's first day."""
        return pd.DatetimeIndex(self._overall["date"]).sort_values()

    @cached_property
    def total(self) -> dict[str, Floats]:
        values = self._arrays(self._overall, pd.Index([0]))
        return {name: rows[0] for name, rows in values.items()}

    def within(self, period: Period) -> Mask:
        start, end = pd.Timestamp(period.start), pd.Timestamp(period.end)
        return np.asarray((self.dates >= start) & (self.dates <= end))

    def panel(self, dimension: str) -> Panel:
        column, known = quoted(dimension), self.study.catalogue.dimension(dimension)
        is_long = not known or known.count > FEW_MEMBERS
        listed = f"{column} IN (SELECT unnest($listed::VARCHAR[]))"
        large = {"listed": self._large(dimension)} if is_long else {}
        if subtracts := is_long and self._adds_up:
            found = self._read([dimension], column, large, listed)
        else:
            member = f"CASE WHEN {listed} THEN {column} END" if is_long else column
            found = self._read([dimension], member, large)
        members = sorted(found["member"].dropna().unique())
        values = self._arrays(found, pd.Index(members), rest=True)
        for name, rows in values.items() if subtracts else ():
            rows[-1] = np.round(self.total[name] - rows.sum(axis=0), 6)
        return Panel(dimension, members, values)

    def overlap(self, suspects: Sequence[Suspect]) -> Overlap:
        flags = " + ".join(
            f"coalesce({quoted(suspect.dimension)} = $suspect{n}, false)::INT * {1 << n}"
            for n, suspect in enumerate(suspects)
        )
        names = {f"suspect{n}": suspect.member for n, suspect in enumerate(suspects)}
        found = self._read(sorted({suspect.dimension for suspect in suspects}), flags, names)
        codes = np.unique(found["member"].to_numpy(int))
        belongs = (codes[:, None] >> np.arange(len(suspects))) & 1 == 1
        return Overlap(belongs, self._arrays(found, pd.Index(codes)))

    @cached_property
    def _overall(self) -> pd.DataFrame:
        return self._read([], "0", {})

    @cached_property
    def _adds_up(self) -> bool:
        """Whether the small members need not be read, being the total less the large ones."""
        terms = (term for recipe in self.quantities.values() for term in recipe)
        return all(t.fn != "distinct" and len(self.study.holders(t.measure)) == 1 for t in terms)

    def _can_split(self, *dimensions: str) -> bool:
        needed = [self.quantities[name] for name in ("top", "bottom") if name in self.quantities]
        return all(self.study.recipe((r,), *dimensions, within=self.periods) for r in needed)

    def _large(self, dimension: str) -> list[str]:
        lead = next(iter(self.quantities.values()))[0]
        size = f"abs({quoted(lead.measure)}::DOUBLE)"
        sizes = ", ".join(
            f"sum({size}) FILTER ({on_days(spans.of(period))}) AS size{n}"
            for n, period in enumerate(self.periods)
        )
        large = " OR ".join(
            f"size{n} >= {SMALLEST_SHARE} * sum(size{n}) OVER () AND size{n} > 0"
            for n in range(len(self.periods))
        )
        days = spans.union(*map(spans.of, self.periods))
        rows = self.study.lines(_bounds(days), [dimension], lead.measure).run(
            f"SELECT name FROM (SELECT {quoted(dimension)} AS name, {sizes} FROM lines "
            f"WHERE {on_days(days)} GROUP BY name) QUALIFY {large}"
        )
        return [row[0] for row in rows.fetchall() if row[0] is not None]

    def _read(
        self, dimensions: list[str], member: str, params: Mapping[str, object], kept: str = "true"
    ) -> pd.DataFrame:
        """A quantity that cannot be split by these dimensions is left out."""
        recipes = {
            name: usable
            for name, recipe in self.quantities.items()
            if (usable := self.study.recipe((recipe,), *dimensions, within=self.periods))
        }
        terms = [term for recipe in recipes.values() for term in recipe]
        selected = ", ".join(
            f"({' + '.join(map(_aggregate, recipe))})::DOUBLE AS {quoted(name)}"
            for name, recipe in recipes.items()
        )
        columns = [*dimensions, *(term.column for term in terms)]
        read = self.study.lines(
            _bounds(self.days), columns, *dict.fromkeys(t.measure for t in terms)
        )
        sql = f"SELECT {member} AS member, date, {selected} FROM lines WHERE {on_days(self.days)}"
        return read.run(f"{sql} AND {kept} GROUP BY 1, 2", params).df()

    def _arrays(
        self, found: pd.DataFrame, members: pd.Index, *, rest: bool = False
    ) -> dict[str, Floats]:
        """With `rest`, a last row takes the lines of no listed member."""
        row = members.get_indexer(pd.Index(found["member"]))
        column = self.dates.get_indexer(pd.Index(found["date"]))
        known = column >= 0
        values = {}
        for name in found.columns[2:]:
            values[name] = np.zeros((len(members) + rest, len(self.dates)))
            values[name][row[known], column[known]] = found[name].to_numpy(float)[known]
        return values


def _aggregate(term: Term) -> str:
    column = quoted(term.column)
    counts = {
        "lines": f"count({column})",
        "distinct": f"count(DISTINCT {column}) FILTER ({quoted(term.measure)} IS NOT NULL)",
    }
    return f"{term.sign} * " + counts.get(term.fn, f"coalesce(sum({column}), 0)")


def _bounds(days: Days) -> Period:
    return Period(start=days[0][0], end=days[-1][1])
