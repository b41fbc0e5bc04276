"""Turns the names that a model writes into the shop's exact members."""

from insight_agents.domain.catalogue import Catalogue
from insight_agents.generator import format as words
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import Mistake, clipped, compact
from insight_agents.planner.members import find_members, index_of
from insight_agents.shops.store import ShopStore

OFFERED = 5
LISTED = 20
SHOWN_LENGTH = 80


class Unresolved(Exception):
    """A name that fits no member, or several. Only the seller can say which was meant."""

    def __init__(self, noun: str, name: str, near: list[str], is_ambiguous: bool) -> None:
        self.name, self.near, self.is_ambiguous = name, near, is_ambiguous
        super().__init__(
            f"More than one {noun} matches “{name}”."
            if self.is_ambiguous
            else f"Your data has no {noun} called “{name}”."
        )


class Names:
    def __init__(self, catalogue: Catalogue, store: ShopStore, aliases: Aliases) -> None:
        self._catalogue, self._store, self._aliases = catalogue, store, aliases

    def members(self, dimension: str, name: str) -> list[str]:
        """Raises Unresolved, or Mistake when the name belongs to another dimension."""
        known = self._catalogue.dimension(dimension)
        if known is None:  # a weekday, a currency or a slip: the plan's validation knows which
            return [name]
        if (restored := self._aliases.restore(name)) != name:
            return [restored]
        matches = find_members(name, self._catalogue, self._store, dimension)
        if sure := [match.name for match in matches if match.sure]:
            return sure
        index = index_of(self._catalogue, self._store)
        if homes := {fit.dimension for fit in index.find(name) if fit.whole}:
            raise Mistake(f"{compact(name)} is in {' and '.join(sorted(homes))}, not {dimension}.")
        near = [match.name for match in matches[:OFFERED]]
        is_ambiguous = any(fit.names[1:] for fit in index.find(name, [dimension]))
        raise Unresolved(words.lower(known.label), clipped(name, SHOWN_LENGTH), near, is_ambiguous)

    def search(self, text: str, dimension: str) -> list[list[str]]:
        """Dimension and name of the members that match, or with no text of the largest."""
        names = [known.name for known in self._catalogue.dimensions]
        if dimension not in names and (dimension or not text):
            raise Mistake(f"Give text to search for, or one of the dimensions {compact(names)}.")
        if not text:
            largest = self._store.members(self._catalogue, dimension)[:LISTED]
            return [[dimension, self._aliases.hide(dimension, name)] for name in largest]
        matches = find_members(text, self._catalogue, self._store, dimension or None)[:LISTED]
        return [[match.dimension, self._shown(match.dimension, match.name)] for match in matches]

    def _shown(self, dimension: str, name: str) -> str:
        """Enough of a title to choose by, after the alias that stands for the whole of it."""
        alias = self._aliases.hide(dimension, name)
        return name if alias == name else f"{alias} {clipped(name, SHOWN_LENGTH)}"
