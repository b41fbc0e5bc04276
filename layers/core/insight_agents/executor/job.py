"""A checked plan with its filters applied and its sources at hand."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Plan, SubsetFilter
from insight_agents.executor import validate
from insight_agents.executor.probe import Probe, Row
from insight_agents.executor.selection import Selection
from insight_agents.executor.sources import Chooser, Cover
from insight_agents.executor.spans import Days
from insight_agents.executor.sql import Parameters


@dataclass
class Run:
    """What the jobs behind one answer share: a subset or a share's whole is a job of its own."""

    probe: Probe
    today: date
    subset: Callable[[SubsetFilter, "Run"], list[Any]]
    sql: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    chosen: dict[str, str] = field(default_factory=dict)

    def fetch(self, sql: str, params: Parameters) -> list[Row]:
        used = params.used_by(sql)
        self.sql.append(used.explained(sql))
        return self.probe.fetch(sql, used)

    def inner(self) -> "Run":
        """For a plan within the plan: its statements are shown, and its caveats are its own."""
        return Run(self.probe, self.today, self.subset, self.sql)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)


class Job:
    def __init__(self, plan: Plan, run: Run) -> None:
        self.run = run
        self.catalogue = catalogue = run.probe.catalogue
        self.selection = Selection(
            plan, catalogue, validate.groupings(plan), _week_start(catalogue)
        )
        if plan.filters:
            filters = [
                self.selection.add(item, run.probe, lambda subset: run.subset(subset, run))
                for item in plan.filters
            ]
            self.change(filters=filters)
        self.chooser = Chooser(self.selection, run.probe, run.today)

    @property
    def plan(self) -> Plan:
        return self.selection.plan

    def change(self, **parts: object) -> None:
        """Records a default that was filled in, or a period that was cut."""
        self.selection.plan = self.plan.model_copy(update=parts)

    def wanted(self, days: Days) -> Cover:
        return self.chooser.everywhere(days)


def _week_start(catalogue: Catalogue) -> int:
    """A shop with only weekly reports has no weeks but theirs."""
    dated = [s for s in catalogue.sources if s.grain in ("day", "week") and s.covered]
    if dated and all(source.grain == "week" for source in dated):
        return dated[0].covered[0][0].weekday()
    return catalogue.settings.week_start
