"""What is stored about a shop.

A *piece* is one loaded table as Parquet, and is kept until its load is undone. A *part* is a file
that a view reads: a piece as it is, or what is left of some pieces once newer rows have replaced
theirs. A part keeps the file's own spelling in a column such as `product`, and holds what is shown
in `_product` where the two differ.

The `Manifest` is the only object that is ever rewritten. It is small, and points to the rest.
"""

from datetime import date, datetime
from typing import Literal

from insight_agents.domain.base import Model
from insight_agents.domain.catalogue import (
    Benchmark,
    Catalogue,
    Column,
    ShopSettings,
    Span,
)
from insight_agents.loading.options import Reading
from insight_agents.loading.report import LoadReport

FORMAT = 1
SHEETS = "sheets"
"""The platform of plain sheets of ads, traffic and stock, which go with any sales."""

Grain = Literal["day", "week", "month", "range", "snapshot"]
Replacing = Literal["orders", "lines", "keys", "dates", "nothing"]
"""What a newer piece replaces: whole orders, orders of the same dates, equal rows, or days."""


class Piece(Model):
    id: int
    """Its rows carry this in `_piece`."""
    load: str = ""
    file: str = ""
    tally: str = ""
    name: str
    """The loaded file's name."""
    digest: str = ""
    """Of the table's bytes. The same table loaded again takes the place of this piece."""
    format: str
    label: str
    platform: str
    channel: str | None = None
    """The one that the user named for it."""
    series: str = ""
    """Pieces of one series share a view, and may replace each other's rows."""
    view: str = ""
    rank: int
    ranks: dict[str, int] = {}
    grain: Grain = "day"
    replacing: Replacing
    naming: Literal["platform", "plain", "sheet"]
    """Whether its products are SKUs, names, or only references to either."""
    headers: list[str] = []
    scope: dict[str, str] = {}
    """What all its rows have in common, such as one store. Pieces that differ here add up."""
    apart: list[int] = []
    """Pieces of the same load that share its dates and none of its sales."""
    covered: list[Span] = []
    earliest: date | None = None
    """Of its rows, where some are from before the days that it covers."""
    zone: str | None = None
    """The time zone in which UTC stamps were made into dates."""
    utc: tuple[datetime, datetime] | None = None
    rows: int = 0
    has_dead: bool = False
    distinct: dict[str, int] = {}
    """About how many members it has, for each dimension that may have too many to list."""
    columns: list[str] = []
    """Every stored column."""
    kinds: str = ""
    """A digest of their types, since only files that agree in these can be read together."""
    measures: list[str] = []
    unseen: list[str] = []
    """Measures that it would show if there were any, and that nothing says it records."""
    dimensions: dict[str, str] = {}
    """Each with the header that it came from."""
    own: list[Column] = []
    currencies: dict[str, int] = {}
    """Rows in each. The empty code is an unknown currency."""
    benchmarks: list[Benchmark] = []

    @property
    def span(self) -> Span:
        if not self.covered:
            return date.min, date.max
        return self.earliest or self.covered[0][0], self.covered[-1][1]


class Part(Model):
    view: str
    pieces: list[int]
    file: str
    tally: str
    """A small file of its members and their sizes."""
    columns: list[str]
    rows: int
    has_dead: bool
    """Whether it holds rows that views must skip, such as cancelled lines."""
    is_whole: bool = True
    """Whether it is one piece with nothing replaced."""
    shown: str = ""
    """A digest of the names and costs that were written into it."""
    distinct: dict[str, int] = {}
    kinds: str


class Members(Model):
    file: str
    count: int
    largest: list[str]


class Load(LoadReport):
    at: datetime


class History(Model):
    """Everything from which the manifest is made."""

    salt: str
    demo: bool = False
    settings: ShopSettings = ShopSettings()
    loads: list[Load] = []
    ended: list[str] = []
    """The latest loads that were undone or corrected, so that a late repeat is not loaded."""
    pieces: list[Piece] = []
    """In order of precedence: where two disagree, the later one is right."""
    parts: list[Part] = []
    members: dict[str, Members] = {}
    readings: dict[str, Reading] = {}
    """What the user settled about each layout of columns."""
    retired: dict[str, datetime] = {}
    """Files that are no longer used, and that a reader may still have open."""

    @property
    def current(self) -> list[Piece]:
        """The pieces, without those whose very table was loaded again."""
        latest = {piece.digest: piece.load for piece in self.pieces}
        return [p for p in self.pieces if not p.digest or latest[p.digest] == p.load]

    def files(self) -> set[str]:
        return {
            *(file for piece in self.pieces for file in (piece.file, piece.tally)),
            *(file for part in self.parts for file in (part.file, part.tally)),
            *(members.file for members in self.members.values()),
        } - {""}


class Scan(Model):
    """`SELECT select FROM files WHERE where`. A view is the union of its scans."""

    files: list[str]
    select: str
    where: str = ""


class Manifest(Model):
    format: int = FORMAT
    catalogue: Catalogue
    views: dict[str, list[Scan]]
    members: dict[str, str]
    history: str
