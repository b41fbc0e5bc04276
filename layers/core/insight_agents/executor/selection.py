"""Which lines a plan is about: its filters, checked against the data and ready for SQL."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from insight_agents.augmenter.calendar import end_of
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import (
    TIME,
    Filter,
    MemberFilter,
    NumberFilter,
    Plan,
    SubsetFilter,
    TextFilter,
)
from insight_agents.executor import fields, spans
from insight_agents.executor.declined import Declined
from insight_agents.executor.fields import CALENDAR_FIELDS, CURRENCY
from insight_agents.executor.probe import Probe
from insight_agents.executor.spans import Days
from insight_agents.generator import format as fmt

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
}
SubsetKeys = Callable[[SubsetFilter], list[Any]]
"""Runs a subset's plan and gives the keys of its members."""


@dataclass(frozen=True)
class Keep:
    """One test on each line: `names`, `keys`, `contains`, or a comparison with a number."""

    field: str
    test: str
    values: Sequence[Any]
    exclude: bool = False


@dataclass
class Selection:
    plan: Plan
    catalogue: Catalogue
    groups: list[str]
    week_start: int
    keeps: list[Keep] = field(default_factory=list)
    days: Days = spans.ALWAYS
    """Narrower than the period when a subset chooses the time buckets."""
    currencies: set[str] | None = None
    """The currencies that a filter leaves."""

    @property
    def used_fields(self) -> list[str]:
        return self.groups + [keep.field for keep in self.keeps]

    @property
    def has_calendar_filter(self) -> bool:
        return any(keep.field in CALENDAR_FIELDS for keep in self.keeps)

    def keeps_day(self, day: date) -> bool:
        for keep in self.keeps:
            calendar = CALENDAR_FIELDS.get(keep.field)
            if calendar and calendar.of_day and calendar.of_day(day) not in keep.values:
                return False
        return True

    def count_days(self, days: Days) -> int:
        """How many of these days the filters on weekdays and months leave."""
        if not self.has_calendar_filter:
            return spans.count(days)
        return sum(map(self.keeps_day, spans.each(days)))

    def add(self, item: Filter, probe: Probe, subset_keys: SubsetKeys) -> Filter:
        """Applies a filter, and gives it back with its members spelt as the data has them."""
        match item:
            case NumberFilter(column=name) if name in fields.NUMBERED:
                members = enumerate(CALENDAR_FIELDS[name].members)
                passes = COMPARISONS[item.op]
                self._keep(name, [n for n, member in members if passes(int(member), item.value)])
            case NumberFilter():
                self.keeps.append(Keep(item.column, item.op, [item.value]))
            case TextFilter(dimension=name):
                if not probe.find(name, "contains(lower(name), lower($value))", item.text):
                    raise self._unknown(
                        name, f"whose name contains “{item.text}”", item.text, probe
                    )
                self.keeps.append(Keep(name, "contains", [item.text], item.exclude))
            case SubsetFilter():
                keys = subset_keys(item)
                if item.dimension == TIME and (grain := item.plan.grain):
                    chosen = spans.union((key, end_of(key, grain, key.weekday())) for key in keys)
                    self.days = (spans.without if item.exclude else spans.shared)(self.days, chosen)
                else:
                    self._keep(item.dimension, keys, item.exclude)
            case MemberFilter(dimension=name) if name in CALENDAR_FIELDS:
                self._keep(
                    name, [CALENDAR_FIELDS[name].number(m) for m in item.members], item.exclude
                )
            case MemberFilter(dimension=name):
                names = list(dict.fromkeys(self._member(name, m, probe) for m in item.members))
                if name == CURRENCY:
                    self._keep(name, names, item.exclude)
                else:
                    self.keeps.append(Keep(name, "names", names, item.exclude))
                return item.model_copy(update={"members": names})
        return item

    def _keep(self, name: str, keys: list[Any], exclude: bool = False) -> None:
        if name == CURRENCY:
            known = self._known_currencies() if self.currencies is None else self.currencies
            left = known - set(keys) if exclude else known & set(keys)
            self.currencies = None if left == self._known_currencies() else left
        elif name in CALENDAR_FIELDS:
            numbers = range(len(CALENDAR_FIELDS[name].members))
            self.keeps.append(Keep(name, "keys", [n for n in numbers if (n in keys) != exclude]))
        else:
            self.keeps.append(Keep(name, "keys", keys, exclude))

    def _known_currencies(self) -> set[str]:
        return {code for source in self.catalogue.sources for code in source.currencies}

    def _member(self, name: str, member: str, probe: Probe) -> str:
        if name == CURRENCY:
            known = sorted(self._known_currencies())
            if member.upper() in known:
                return member.upper()
            loaded = f"Its amounts are in {fmt.join(known)}" if known else "It names no currency"
            raise Declined("no_data", f"Your data has nothing in “{member}”. {loaded}.")
        dimension = self.catalogue.dimension(name)
        if dimension and member in dimension.examples:
            return member
        found = probe.find(name, "name = $value", member)
        found = found or probe.find(name, "lower(name) = lower(trim($value))", member)
        if found is None:
            raise self._unknown(name, f"called “{member}”", member, probe)
        return found

    def _unknown(self, name: str, described: str, text: str, probe: Probe) -> Declined:
        noun = fmt.lower(fields.label(name, self.plan, self.catalogue))
        message = f"Your data has no {noun} {described}."
        if near := probe.nearest(name, text):
            message += f" The nearest {'is' if len(near) == 1 else 'are'} {fmt.join(near)}."
        return Declined("no_data", message)
