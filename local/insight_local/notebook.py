"""A small typed API for notebooks and scripts.

>>> shop = Shop("teas")
>>> shop.load("orders.csv")
>>> shop.ask("top 5 products last month").table()
"""

import html
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from insight_agents import wiring
from insight_agents.conversations.store import Conversations
from insight_agents.domain.answer import Answer, Status, Table
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Plan
from insight_agents.errors import NotFound
from insight_agents.generator.format import cell
from insight_agents.loading.options import LoadOptions
from insight_agents.loading.report import LoadReport
from insight_agents.settings import Settings
from insight_local.app import choose_shop, local_service, own_shop

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_SHOWN_ROWS = 20


class Shop:
    """The same shops, conversations and workflow as the `insight` command."""

    def __init__(
        self, name: str | None = None, *, home: Path | str | None = None, today: date | None = None
    ) -> None:
        deps = wiring.Deps(Settings(home=Path(home).expanduser()) if home else Settings())
        self._service, self._name, self._today = local_service(deps), name, today

    @property
    def name(self) -> str:
        return choose_shop(self._service.deps, self._name, self._today)

    @property
    def catalogue(self) -> Catalogue:
        return self._service.deps.shops.catalogue(self.name)

    def load(self, *paths: Path | str, options: LoadOptions | None = None) -> LoadReport:
        """Loads files or folders, all or nothing, and makes the shop if it is new."""
        from insight_agents.loading.load import load_files

        deps = self._service.deps
        files = [Path(path).expanduser() for path in paths]
        return load_files(deps.shops, own_shop(deps, self._name), files, options or LoadOptions())

    def ask(self, question: str, *, conversation: str | None = None) -> "Reply":
        """Starts a conversation, unless one is named. `Reply.ask` follows it up."""
        return self._ask(question, conversation, None)

    def run(self, plan: Plan, title: str = "A typed plan") -> "Reply":
        """Runs a plan exactly as given."""
        return self._ask(title, None, [plan])

    def _ask(self, text: str, conversation: str | None, plans: list[Plan] | None) -> "Reply":
        name, service = self.name, self._service
        answer = service.ask(name, text, conversation=conversation, today=self._today, plans=plans)
        return Reply(answer, self, Conversations(service.deps, name))


@dataclass(frozen=True, repr=False)
class Reply:
    answer: Answer
    _shop: Shop
    _stored: Conversations

    @property
    def text(self) -> str:
        return self.answer.text

    @property
    def status(self) -> Status:
        return self.answer.status

    def ask(self, question: str) -> "Reply":
        """A follow-up, such as "and in March?"."""
        return self._shop.ask(question, conversation=self.answer.conversation)

    def table(self, index: int = 0) -> "pd.DataFrame":
        """The whole table, unrounded, with rates as fractions. Its units are in `.attrs`."""
        import pandas as pd

        if not self.answer.tables:
            raise NotFound(f"This answer has no table. {self.text}")
        table = self._stored.table(self.answer.id, index)
        frame = pd.DataFrame(table.rows, columns=[column.name for column in table.columns])
        for column in table.columns:
            if column.kind == "time":
                frame[column.name] = pd.to_datetime(frame[column.name])
        frame.attrs = {"title": table.title, "units": {c.name: c.unit for c in table.columns}}
        return frame

    def chart(self, index: int = 0) -> "Figure":
        from plotly.graph_objects import Figure

        if not 0 <= index < len(self.answer.charts):
            raise NotFound("This answer has no such chart.")
        return Figure(self.answer.charts[index])

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # Without these classes a notebook would typeset what lies between two dollar signs.
        parts = [_tag("p", self.text), _tag("small", self.answer.interpretation)]
        body = "".join(parts + [_html(table) for table in self.answer.tables])
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"


def _html(table: Table) -> str:
    total = table.total_rows or len(table.rows)
    cut = f" (first {_SHOWN_ROWS} of {total:,})" if total > _SHOWN_ROWS else ""
    rows = ["".join(_tag("th", column.label) for column in table.columns)] + [
        "".join(_tag("td", text) for text in map(cell, row, table.columns))
        for row in table.rows[:_SHOWN_ROWS]
    ]
    lines = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table>{_tag('caption', table.title + cut)}{lines}</table>"
