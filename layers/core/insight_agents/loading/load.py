"""Loads files into a shop, all or nothing, and takes loads back."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from insight_agents.augmenter.calendar import today_in
from insight_agents.errors import InvalidInput, NotFound
from insight_agents.executor import spans
from insight_agents.generator import format as fmt
from insight_agents.loading import series
from insight_agents.loading.cells import Context
from insight_agents.loading.files import Finder, NotATable, Scratch
from insight_agents.loading.options import LoadOptions, Unclear
from insight_agents.loading.parts import Files, Rebuild
from insight_agents.loading.recognise import Match, recognise
from insight_agents.loading.report import FileReport, LoadReport
from insight_agents.loading.stage import Staged, stage
from insight_agents.loading.tables import plain, tables_in
from insight_agents.shops.manifest import History, Load
from insight_agents.shops.names import DEMO, check_name
from insight_agents.shops.store import ShopStore
from insight_agents.shops.views import COSTS
from insight_agents.shops.warehouse import connect

Progress = Callable[[str], None]
_MEMORY = "1GB"
_ENDED_KEPT = 500


class _ShopWasMade(Exception):
    """Another load made the shop meanwhile, so customers' stand-ins must use its secret."""


def load_files(
    store: ShopStore,
    shop: str,
    paths: Sequence[Path],
    options: LoadOptions | None = None,
    progress: Progress | None = None,
    *,
    load_id: str | None = None,
    replaces: str | None = None,
    given_at: datetime | None = None,
) -> LoadReport:
    """A `load_id` is loaded only once. The load that it `replaces` goes in the same step.

    Where two loads disagree, the one with the later `given_at` is right.
    """
    options = options or LoadOptions()
    if check_name(shop) == DEMO and not options.demo:
        raise InvalidInput("The demo shop takes no files. Load them into a shop of your own.")
    while True:
        load = Load(id=load_id or secrets.token_hex(4), at=given_at or datetime.now(UTC))
        try:
            with _workspace(store, shop) as (db, files):
                return _Loading(db, files, load, options, progress, replaces).run(paths)
        except _ShopWasMade:
            continue


def undo(store: ShopStore, shop: str, load_id: str) -> Load:
    """Leaves the shop's data as if this load had never been made."""
    removed: list[Load] = []

    def apply(history: History) -> bool:
        removed[:] = [load for load in history.loads if load.id == load_id]
        if not removed:
            raise NotFound(f"The shop {shop!r} has no load {load_id[:80]!r}.")
        before = history.current
        _remove(history, load_id)
        Rebuild(db, files, history, before)
        files.store_all(history.files())
        return True

    with _workspace(store, shop) as (db, files):
        store.change(shop, apply)
    return removed[0]


@contextmanager
def _workspace(store: ShopStore, shop: str) -> Iterator[tuple[duckdb.DuckDBPyConnection, Files]]:
    with (
        TemporaryDirectory(prefix="insight-") as folder,
        connect(Path(folder, "spill"), memory_limit=_MEMORY) as db,
    ):
        yield db, Files(store, shop, Scratch(Path(folder)))


def _remove(history: History, load_id: str) -> None:
    history.loads = [load for load in history.loads if load.id != load_id]
    history.pieces = [piece for piece in history.pieces if piece.load != load_id]
    history.ended = [*history.ended, load_id][-_ENDED_KEPT:]


class _Loading:
    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        files: Files,
        load: Load,
        options: LoadOptions,
        progress: Progress | None,
        replaces: str | None,
    ) -> None:
        self.db, self.files, self.load, self.options = db, files, load, options
        self.tell, self.replaces = progress or (lambda message: None), replaces
        history = files.store.history(files.shop)
        timezone = options.timezone or history.settings.timezone
        self.is_done = self._is_in(history)
        self.context = Context(
            db=db,
            scratch=files.scratch,
            options=options,
            salt=history.salt,
            today=today_in(timezone, load.at) if timezone else load.at.astimezone().date(),
            currency=options.currency or history.settings.currency,
            timezone=timezone,
            usual_zone=next(
                (p.zone for p in history.pieces if p.platform == "amazon" and p.zone), None
            ),
            readings=history.readings,
        )
        self.staged: list[Staged] = []

    def _is_in(self, history: History) -> bool:
        done = next((load for load in history.loads if load.id == self.load.id), None)
        self.load = done or self.load
        return done is not None or self.load.id in history.ended

    def run(self, paths: Sequence[Path]) -> LoadReport:
        if not self.is_done:
            self._read(paths)
            self.tell("Adding them to the shop…")
            self.files.store.change(self.files.shop, self._apply)
        return LoadReport(id=self.load.id, files=self.load.files, skipped=self.load.skipped)

    @contextmanager
    def _skipping(self, is_named: bool, faults: list[NotATable]) -> Iterator[None]:
        try:
            yield
        except NotATable as fault:
            if is_named:
                raise
            faults.append(fault)

    def _read(self, paths: Sequence[Path]) -> None:
        finder, matches, faults = Finder(self.files.scratch), list[Match](), list[NotATable]()
        for file in (file for path in paths for file in finder.files(path)):
            found, known = len(matches), len(faults)
            with self._skipping(file.is_named, faults):
                for table in tables_in(file, self.files.scratch, self.db):
                    with self._skipping(table.is_named, faults):
                        matches += recognise(table, self.context)
            if file.is_named and len(matches) == found:
                raise faults[known]
        self._check_corrections(matches)
        for match in sorted(matches, key=lambda match: match.format.rank):
            self.tell(f"Reading {match.table.name}…")
            with self._skipping(match.table.is_named, faults):
                self.staged.append(staged := stage(match, self.context))
                if staged.piece.platform == "amazon":
                    self.context.usual_zone = self.context.usual_zone or staged.piece.zone
        if not self.staged:
            raise faults[0] if faults else InvalidInput("There are no tables there to load.")
        self.load.skipped = [*map(str, faults), *finder.skipped]
        self._ready()

    def _check_corrections(self, matches: list[Match]) -> None:
        used = {plain(header) for match in matches for header in match.reading.columns}
        headers = [header for match in matches if match.roles for header in match.table.headers]
        for header in self.options.columns:
            if matches and plain(header) not in used:
                message = f"No plain table here has a column called {header[:80]!r}."
                raise Unclear(message, "columns", headers)

    def _ready(self) -> None:
        period = self.options.period
        is_for_all = not any(staged.is_undated for staged in self.staged)
        order = {id(staged): at for at, staged in enumerate(self.staged)}
        for staged in self.staged:
            piece = staged.piece
            piece.load = self.load.id
            if staged.path and staged.tally:
                piece.file, piece.tally = self.files.add(staged.path), self.files.add(staged.tally)
            is_lines = piece.grain == "day" and piece.covered and "sessions" not in piece.measures
            if period and is_for_all and is_lines and not spans.without(piece.covered, [period]):
                piece.covered = [period]
        # Of two downloads, the one that reaches further was made later.
        self.staged.sort(key=lambda s: (s.piece.rank, s.piece.span[1], order[id(s)]))

    def _apply(self, history: History) -> bool:
        if self._is_in(history):
            return False
        if history.salt != self.context.salt:
            if history.loads or history.ended:
                raise _ShopWasMade
            history.salt = self.context.salt
        before = history.current
        if self.replaces:
            _remove(history, self.replaces)
        pieces = [staged.piece.model_copy(deep=True) for staged in self.staged]
        reports = [staged.report.model_copy(deep=True) for staged in self.staged]
        for piece, report, staged in zip(pieces, reports, self.staged, strict=True):
            if any(piece.digest and piece.digest == old.digest for old in before):
                report.notes.append("It was loaded before, and is counted once.")
            if piece.file:
                channel = self.options.channel
                note = series.place(self.db, piece, history.pieces, channel, self.files.rows)
                report.notes += [note] if note else []
            history.pieces.append(piece)
            history.readings[staged.match.layout] = staged.match.reading
        self.load.files = reports
        history.loads = sorted([*history.loads, self.load], key=lambda load: load.at)
        places = {load.id: at for at, load in enumerate(history.loads)}
        history.pieces.sort(key=lambda piece: places[piece.load])
        history.demo = self.options.demo
        history.settings.currency = history.settings.currency or self.options.currency
        history.settings.timezone = self.options.timezone or history.settings.timezone
        rebuild = Rebuild(self.db, self.files, history, before)
        for piece, report in zip(pieces, reports, strict=True):
            _explain(report, piece.id, rebuild)
        self.files.store_all(history.files())
        return True


def _explain(report: FileReport, number: int, rebuild: Rebuild) -> None:
    """Says what a new piece did to the rest of the shop."""
    if (piece := rebuild.pieces.get(number)) is None:
        return
    lost = [r for r in rebuild.replaced if number in r.winners and r.rows]
    if lost:
        what = {"dates": "for the same dates", "keys": "that it repeats"}
        names = list(dict.fromkeys(rebuild.pieces[r.loser].name for r in lost))
        report.notes.append(
            f"It replaces {fmt.counted(sum(r.rows for r in lost), 'row')} "
            f"{what.get(piece.replacing, 'of the same orders')} from "
            f"{fmt.some(names, 3, 'other')}."
        )
        if piece.replacing == "dates" and piece.naming != "platform":
            report.notes.append("If it is another channel's, undo this and name the channel.")
    if stale := sum(r.rows for r in rebuild.replaced if r.loser == number):
        report.notes.append(f"A newer file stands in for {fmt.counted(stale, 'row')} of it.")
    if piece.apart:
        others = fmt.some([rebuild.pieces[other].name for other in piece.apart], 3, "other")
        report.notes.append(f"It shares dates and no lines with {others}, so they are added up.")
    if piece.view == COSTS and rebuild.without_costs:
        report.notes.append(f"There is no cost for {fmt.some(rebuild.without_costs, 3, 'other')}.")
