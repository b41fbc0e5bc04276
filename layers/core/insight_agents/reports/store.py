"""A shop's finished reports: a record to list, a page to read, and the answers behind it."""

import re
from datetime import date as Date
from datetime import datetime

from insight_agents.domain.answer import Answer
from insight_agents.domain.base import Model
from insight_agents.domain.plan import Period
from insight_agents.errors import NotFound
from insight_agents.reports.tiles import Tile
from insight_agents.wiring import Deps

_PREFIX = "report/"


class Report(Model):
    format: int = 1
    id: str
    title: str
    date: Date
    """The shop's day when it was made."""
    start: Date
    end: Date
    created: datetime


class Section(Model):
    title: str
    answer: Answer
    saved: bool = False


class Contents(Model):
    """All that the page and the email are drawn from."""

    shop: str
    report: Report
    notices: list[str] = []
    tiles: list[Tile] = []
    against: Period | None = None
    """What the tiles' changes are measured from."""
    sections: list[Section]


class Reports:
    def __init__(self, deps: Deps, shop: str) -> None:
        self._deps, self._shop = deps, shop

    def find(self, report_id: str) -> Report | None:
        record = self._deps.records.get(self._shop, _PREFIX + report_id)
        return None if record is None else Report.model_validate(record)

    def key(self, report_id: str) -> str:
        """The object that holds a finished report's page."""
        if self.find(report_id) is None:
            raise NotFound("There is no such report.")
        return self._object(report_id, "html")

    def html(self, report_id: str) -> str:
        return self._deps.objects.get(self.key(report_id)).decode()

    def contents(self, report_id: str) -> Contents:
        return Contents.model_validate_json(self._deps.objects.get(self._object(report_id, "json")))

    def save(self, contents: Contents, page: str) -> None:
        """The record comes last, so a report that is listed can be read."""
        report, objects = contents.report, self._deps.objects
        objects.put(self._object(report.id, "json"), contents.model_dump_json().encode())
        objects.put(self._object(report.id, "html"), page.encode(), "text/html; charset=utf-8")
        self._deps.records.put(self._shop, _PREFIX + report.id, report.model_dump(mode="json"))

    def _object(self, report_id: str, suffix: str) -> str:
        if not re.fullmatch(r"[\w-]{1,80}", report_id):
            raise NotFound("There is no such report.")
        return f"shops/{self._shop}/reports/{report_id}.{suffix}"

    def list(self) -> list[Report]:
        """Newest first."""
        found = self._deps.records.scan(self._shop, _PREFIX)
        reports = [Report.model_validate(record) for _, record in found]
        return sorted(reports, key=lambda report: report.created, reverse=True)
