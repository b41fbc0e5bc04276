"""Every kind of file as tables of text."""

import csv
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

import duckdb

from insight_agents.errors import InvalidInput
from insight_agents.loading import delimited, limits
from insight_agents.loading.delimited import Row, Text
from insight_agents.loading.files import File, NotATable, Scratch, printable
from insight_agents.loading.options import Unclear
from insight_agents.shops.sql import text
from insight_agents.shops.warehouse import parquet, unglobbed

_SAMPLE_ROWS = 2000
_DIRECT_BYTES = 2**20
TOTAL = r"(?i)^\W*(?:grand |sub ?)?(?:totals?|totale|sum|summe|gesamt|合計)"
_SPELT = str.maketrans({"%": "percent", "ł": "l", "ı": "i"})
_MARKS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=8192)
def plain(header: str) -> str:
    """A header without its case, accents, spaces and punctuation."""
    letters = _MARKS.sub("", unicodedata.normalize("NFKD", header.casefold()))
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", letters).translate(_SPELT))


@dataclass
class Table:
    """Rows of text. `header_at` is set once the table has been recognised."""

    name: str
    start: list[Row]
    """Its first rows."""
    source: Text | Path
    """Delimited text, or Parquet."""
    is_named: bool = True
    is_typed: bool = False
    """Whether its numbers were numbers in the file, and so have a decimal point."""
    header_at: int = 0
    malformed: Counter[str] = field(default_factory=Counter)

    @cached_property
    def headers(self) -> list[str]:
        """Without empty ones at the end."""
        names = [printable(" ".join(cell.split()))[:200] for cell in self.start[self.header_at]]
        while names and not names[-1]:
            names.pop()
        return names

    @property
    def preamble(self) -> str:
        return "\n".join(" ".join(row) for row in self.start[: self.header_at])

    @cached_property
    def sample(self) -> list[Row]:
        """The first rows of data, trimmed and of full width, without totals and footers."""
        width, header = len(self.headers), self.start[self.header_at]
        rows = (
            list(map(str.strip, row[:width]))
            for row in self.start[self.header_at + 1 :]
            if row != header
        )
        full = [row + [""] * (width - len(row)) for row in rows if any(row)]
        return [row for row in full if all(row) or not _is_total(row)]

    @property
    def is_longer(self) -> bool:
        """Whether it may have more rows than its sample."""
        return len(self.start) >= _SAMPLE_ROWS

    def values(self, column: int) -> list[str]:
        return self._columns[column]

    @cached_property
    def _columns(self) -> list[list[str]]:
        columns = [list(filter(None, column)) for column in zip(*self.sample, strict=True)]
        return columns or [[] for _ in self.headers]

    def later_lines(self, order: int | None, day: int | None) -> list[Row]:
        """The sample's rows that have no date, and belong to an order that has one."""
        if order is None or day is None:
            return []
        dated = {row[order] for row in self.sample if row[day] and row[order]}
        return [row for row in self.sample if not row[day] and row[order] in dated]

    def digest(self) -> str:
        """The same for the same bytes. A checksum will do, as it is only compared in one shop."""
        path, checksum = self.source if isinstance(self.source, Path) else self.source.path, 0
        with path.open("rb") as file:
            while chunk := file.read(2**22):
                checksum = zlib.crc32(chunk, checksum)
            return f"{file.tell()}-{checksum:x}"

    def as_it_is(self) -> str | None:
        """SQL that reads a large, regular file directly. It fails on a row that is not."""
        if isinstance(self.source, Path):
            names = [f"c{at}" for at in range(len(self.start[0]))]
            cells = ", ".join(f"nullif({name}::VARCHAR, '') AS {name}" for name in names)
            return f"(SELECT {cells} FROM {parquet([self.source])} AS t({', '.join(names)}))"
        source = self.source
        if not source.is_regular or self.header_at or source.path.stat().st_size < _DIRECT_BYTES:
            return None
        names = [f"c{at}" for at in range(len(self.start[0]))]
        return _read_csv(source.path, names, source.delimiter, '"' * source.is_quoted, header=True)

    def tidied(self, scratch: Scratch, skip_unreadable: bool) -> str:
        """SQL that reads a regular copy, in which `line` is each row's line in the file."""
        assert isinstance(self.source, Text)
        path = scratch.path(".csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(self._regular(self.source, skip_unreadable))
        names = [*(f"c{at}" for at in range(len(self.headers))), "line"]
        return _read_csv(path, names, ",", '"', header=False)

    def _regular(self, source: Text, skip_unreadable: bool) -> Iterator[Row]:
        width, header = len(self.headers), self.start[self.header_at]
        short = 0
        for line, row in islice(source.rows(), self.header_at + 1, None):
            joined = "".join(row)
            if not joined.strip() or row == header:
                continue
            if len(joined) > limits.MAX_CELL_CHARACTERS and _is_too_long(row):
                raise delimited.too_long(self.name, line)
            if "\n" in joined or "\r" in joined:
                _check_quotes(source, line, row, width)
                row = [" ".join(cell.splitlines()) for cell in row]
            if len(row) > width and "".join(row[max(width, len(header)) :]).strip():
                self._malformed(line, "has more cells than the header", skip_unreadable)
                continue
            short += len(row) < width
            if short == 1 and 2 < len(row) < width and _ends_abruptly(source, line):
                self._malformed(line, "is cut short, as is the file", skip_unreadable)
                continue
            yield [*row[:width], *[""] * (width - len(row)), str(line)]

    def _malformed(self, line: int, fault: str, skip_unreadable: bool) -> None:
        if not skip_unreadable:
            raise Unclear(f"{self.name}: line {line:,} {fault}.", "skip_unreadable", self.headers)
        self.malformed[f"the row {fault}"] += 1


def _is_total(row: Row) -> bool:
    return any(re.fullmatch(TOTAL + r"\W*", cell) for cell in row[:3])


def _is_too_long(row: Row) -> bool:
    return max(map(len, row)) > limits.MAX_CELL_CHARACTERS


def _check_quotes(source: Text, line: int, row: Row, width: int) -> None:
    """A cell with whole rows in it comes from a quote that was left open."""
    for cell in row:
        is_wide = "\n" in cell and cell.count(source.delimiter) >= max(width - 1, 3)
        if is_wide and re.search(r"\d[-/.]\d+[-/.]\d", cell):
            raise InvalidInput(f"{source.name}: line {line:,} has a quote that is never closed.")


def _ends_abruptly(source: Text, line: int) -> bool:
    """Whether this is the last line, and has no line end."""
    with source.open() as file:
        return not next(islice(file, line - 1, None), "\n").endswith(("\n", "\r"))


def _read_csv(path: Path, names: list[str], delimiter: str, quote: str, *, header: bool) -> str:
    columns = ", ".join(f"{name}: 'VARCHAR'" for name in names)
    longest = limits.MAX_CELL_CHARACTERS if header else 20 * limits.MAX_CELL_CHARACTERS
    return (
        f"read_csv({text(unglobbed(path))}, auto_detect = false, columns = {{{columns}}}, "
        f"header = {header}, delim = {text(delimiter)}, quote = {text(quote)}, "
        f"escape = {text(quote)}, compression = 'none', hive_partitioning = false, "
        f"max_line_size = {longest}, buffer_size = {2**23})"
    )


def from_rows(name: str, rows: Iterable[Sequence[object]], scratch: Scratch) -> Table:
    path = scratch.path(".csv")
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows(rows)
    table = _from_text(Text(name, path, is_regular=True))
    table.is_typed = True
    return table


def _from_text(source: Text) -> Table:
    start, size, width = [], 0, 0
    for line, row in islice(source.rows(), _SAMPLE_ROWS):
        while len(row) > limits.MAX_COLUMNS and not row[-1]:
            row.pop()
        _check_width(source.name, len(row))
        _check_quotes(source, line, row, width := max(width, len(row)))
        start.append(row)
        if (size := size + sum(map(len, row))) > 2**23:
            break
    return Table(source.name, start, source)


def _check_width(name: str, width: int) -> None:
    if width > limits.MAX_COLUMNS:
        raise NotATable(f"{name}: it has more than {limits.MAX_COLUMNS} columns.")


def _from_parquet(file: File, db: duckdb.DuckDBPyConnection) -> Table:
    try:
        found = db.execute(f"SELECT COLUMNS(*)::VARCHAR FROM {parquet([file.path])} LIMIT 0")
        headers = [column[0] for column in found.description]
        _check_width(file.name, len(headers))
        table = Table(file.name, [headers], file.path, is_typed=True)
        rows = db.execute(f"FROM {table.as_it_is()} LIMIT {_SAMPLE_ROWS}").fetchall()
    except duckdb.Error as error:
        raise InvalidInput(f"{file.name} is a damaged Parquet file.") from error
    table.start += [[cell or "" for cell in row] for row in rows]
    return table


def tables_in(file: File, scratch: Scratch, db: duckdb.DuckDBPyConnection) -> list[Table]:
    """Goes by what is in the file: Amazon's `.txt` is a table, and many an `.xls` is text."""
    start = file.start(4096)
    content = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from insight_agents.loading.workbooks import sheets

        tables = [from_rows(name, rows, scratch) for name, rows in sheets(file)]
    elif start.startswith(b"PAR1"):
        tables = [_from_parquet(file, db)]
    elif re.match(rb'\{\s*["}]|\[\s*[{\]]', content):
        from insight_agents.loading.documents import records

        tables = [from_rows(name, rows, scratch) for name, rows in records(file)]
    elif content.startswith((b"%PDF", b"<", b"\x89PNG", b"\xff\xd8")):
        raise NotATable(f"{file.name}: it is a document or a web page, not a table.")
    else:
        tables = [_from_text(delimited.sniff(file))]
    tables = [table for table in tables if any("".join(row).strip() for row in table.start)]
    if not tables:
        raise NotATable(f"{file.name}: it is empty.")
    for table in tables:
        table.is_named = file.is_named and len(tables) == 1
    return tables
