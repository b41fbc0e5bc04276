"""What a format declares. Everything else about reading a file is shared."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from insight_agents.domain.catalogue import Column, Span
from insight_agents.loading.options import DateOrder
from insight_agents.loading.tables import plain
from insight_agents.shops.manifest import Grain, Replacing

if TYPE_CHECKING:
    from insight_agents.loading.cells import Cells


@dataclass
class Shape:
    """How a table's rows become a view's rows. Every value is SQL over what `Cells` gives."""

    columns: dict[str, str | None]
    """By their names in the view. A None is dropped. With no `date`, the user gives a period."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The test for each reason why a row does not count."""
    refund: dict[str, str] = field(default_factory=dict)
    """Where `refunds` here is not NULL, a row also gives a refund row with these columns."""
    grain: Grain | Literal["spaced"] = "day"
    """`spaced` is a day, a week or a month, whichever the dates are apart."""
    period: Span | None = None
    """The days that the file says it covers."""
    own: list[Column] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    """Measures that are on offer only once some row has one."""
    scope: dict[str, str] = field(default_factory=dict)
    """Files that differ in these never replace each other's rows."""
    platform: str | None = None
    replacing: Replacing | None = None


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    platform: str
    rank: int
    """Where sources of a platform overlap, the lowest is used."""
    replacing: Replacing
    headers: dict[str, str]
    """Each role's headers, best first and separated by `|`. Case and punctuation do not count."""
    needs: str
    """The roles by which it is recognised, separated by spaces."""
    shape: Callable[["Cells"], Shape]
    ranks: dict[str, int] = field(default_factory=dict)
    naming: Literal["platform", "plain", "sheet"] = "platform"
    date_order: DateOrder | None = None
    """How it writes dates, for a file whose own dates leave that open."""
    locate: Callable[[list[list[str]]], dict[str, int]] | None = None
    """Finds the roles from a header and the rows under it, where the names alone do not."""

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {role: [plain(h) for h in names.split("|")] for role, names in self.headers.items()}

    def roles(self, rows: list[list[str]]) -> dict[str, int] | None:
        """Where each role is, if the first of these rows is the format's header."""
        places = {plain(header[:200]): at for at, header in reversed(list(enumerate(rows[0])))}
        found = {
            role: at
            for role, names in self._names.items()
            if (at := next((places[name] for name in names if name in places), None)) is not None
        }
        if self.locate:
            found = self.locate(rows) | found
        return found if found.keys() >= set(self.needs.split()) else None
