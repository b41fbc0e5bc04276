"""Brings the files that views read into line with a shop's pieces, rewriting as few as it can."""

from collections import defaultdict
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from duckdb import DuckDBPyConnection

from insight_agents.loading import tally
from insight_agents.loading.files import Scratch
from insight_agents.loading.naming import Names
from insight_agents.loading.overlap import Losses
from insight_agents.shops.manifest import History, Members, Part, Piece
from insight_agents.shops.sql import quoted
from insight_agents.shops.store import ShopStore
from insight_agents.shops.views import COSTS
from insight_agents.shops.warehouse import parquet

_SMALL = 250_000
_MOST_SMALL = 4
"""A view's small parts are merged once there are more than this, since each costs every query."""


class Files:
    """A shop's stored files, and the new ones that wait in the scratch folder."""

    def __init__(self, store: ShopStore, shop: str, scratch: Scratch) -> None:
        self.store, self.shop, self.scratch = store, shop, scratch
        self._new: dict[str, Path] = {}
        self._stored: set[str] = set()

    def add(self, path: Path) -> str:
        key = self.store.new_key(self.shop, path.suffix)
        self._new[key] = path
        return key

    def path(self, key: str) -> Path:
        return self._new.get(key) or self.store.objects.local_path(key)

    def rows(self, holder: Part | Piece) -> str:
        return parquet([self.path(holder.file)])

    def store_all(self, keys: set[str]) -> None:
        for key in keys & self._new.keys() - self._stored:
            self.store.objects.put_file(key, self._new[key])
            self._stored.add(key)


@dataclass
class Replaced:
    loser: int
    winners: set[int]
    rows: int


@dataclass
class _Draft:
    part: Part
    rows: str | None = None
    """SQL for its rows, where they are not simply those of the part's file."""


class Rebuild:
    """`before` are the pieces that the history's parts were made from.

    A view that has only gained pieces at its end goes on from its parts. Any other starts again
    from its pieces.
    """

    def __init__(
        self,
        db: DuckDBPyConnection,
        files: Files,
        history: History,
        before: list[Piece],
    ) -> None:
        self.db, self.files, self.history = db, files, history
        self.replaced: list[Replaced] = []
        self.without_costs: list[str] = []
        self.pieces = {piece.id: piece for piece in history.current if piece.file}
        views = defaultdict(list)
        for piece in self.pieces.values():
            views[piece.view].append(piece)
        drafts = []
        for view, pieces in views.items():
            settled = [piece.id for piece in before if piece.view == view]
            numbers = [piece.id for piece in pieces]
            fresh = set(numbers) - set(settled if numbers[: len(settled)] == settled else [])
            drafts += self._merged(self._drafts(pieces, fresh))
        history.parts = [draft.part for draft in drafts]
        self._write(drafts)

    def _drafts(self, pieces: list[Piece], fresh: set[int]) -> list[_Draft]:
        old = [part for part in self.history.parts if part.view == pieces[0].view]
        whole = {part.pieces[0]: part for part in old if part.is_whole}
        settled = {piece.id for piece in pieces} - fresh
        parts = [part for part in old if settled >= set(part.pieces)]
        parts += [whole.get(piece.id) or _as_part(piece) for piece in pieces if piece.id in fresh]
        losses = Losses(self.db, pieces, fresh, parts, self.files.rows)
        drafts = []
        for part in parts:
            lost = losses.of(part)
            self.replaced += [Replaced(n, losses.winners(n), rows) for n, rows in lost.items()]
            part.rows -= sum(lost.values())
            part.is_whole = part.is_whole and not lost
            # A cancelled order with a stamp must stay, to win against an older copy loaded later.
            if part.rows or (part.has_dead and "_updated" in part.columns):
                drafts.append(_Draft(part, losses.kept(part) if lost else None))
        return drafts

    def _merged(self, drafts: list[_Draft]) -> list[_Draft]:
        small = [draft for draft in drafts if draft.part.rows < _SMALL]
        if len(small) <= _MOST_SMALL or small[0].part.view == COSTS:
            return drafts
        parts = [draft.part for draft in small]
        rows = " UNION ALL BY NAME ".join(
            f"SELECT {', '.join(map(quoted, self._written(draft.part)))} FROM {self._rows(draft)}"
            for draft in small
        )
        merged = parts[0].model_copy(
            update={
                "pieces": [number for part in parts for number in part.pieces],
                "columns": list(dict.fromkeys(c for part in parts for c in self._written(part))),
                "rows": sum(part.rows for part in parts),
                "has_dead": any(part.has_dead for part in parts),
                "is_whole": False,
            }
        )
        large = [draft for draft in drafts if draft.part.rows >= _SMALL]
        return [*large, _Draft(merged, f"(FROM ({rows}) ORDER BY date)")]

    def _written(self, part: Part) -> list[str]:
        """The columns that came from the files, without those that were added for showing."""
        return list(dict.fromkeys(c for n in part.pieces for c in self.pieces[n].columns))

    def _rows(self, draft: _Draft) -> str:
        return draft.rows or self.files.rows(draft.part)

    def _write(self, drafts: list[_Draft]) -> None:
        if not drafts:
            self.history.members = {}
            return
        for draft in drafts:
            if draft.rows:
                self._count(draft.part, draft.rows)
        tallies = [self.files.path(part.tally) for part in self.history.parts]
        names = Names(self.db, self.history.parts, tallies, self.history.pieces)
        for number, draft in enumerate(drafts):
            part, changes = draft.part, names.changes[number].digest
            digest = blake2b(changes.encode(), digest_size=8).hexdigest() if changes else ""
            if draft.rows or digest != part.shown:
                query, part.columns = names.rewritten(
                    number, self._rows(draft), self._written(part)
                )
                if "_updated" not in part.columns and not part.is_whole:
                    query, part.has_dead = f"{query} WHERE _out IS NULL", False
                tally.copy(self.db, query, path := self.files.scratch.path(".parquet"))
                part.file, part.shown = self.files.add(path), digest
                part.kinds = tally.kinds(self.db, path)
        self.history.members = {}
        for dimension, count, listed in names.members():
            (path := self.files.scratch.path(".txt")).write_bytes(listed.encode())
            largest = listed.split("\n", 12)[:12]
            file = self.files.add(path) if count > len(largest) else ""
            self.history.members[dimension] = Members(file=file, count=count, largest=largest)
        if any(part.view == COSTS for part in self.history.parts):
            self.without_costs = names.without_costs()

    def _count(self, part: Part, rows: str) -> None:
        dimensions = list(dict.fromkeys(d for n in part.pieces for d in self.pieces[n].dimensions))
        path = self.files.scratch.path(".parquet")
        part.distinct = tally.write(self.db, rows, self._written(part), dimensions, path)
        part.tally = self.files.add(path)


def _as_part(piece: Piece) -> Part:
    shared = piece.model_dump(include=set(Part.model_fields))
    return Part(pieces=[piece.id], **shared)
