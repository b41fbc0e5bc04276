"""Reads delimited text as people save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import chardet

from insight_agents.errors import InvalidInput
from insight_agents.loading import limits
from insight_agents.loading.files import File

Row = list[str]
_START = 2**18
_LONGEST_LINE = 20 * limits.MAX_CELL_CHARACTERS
_BLOCK = 2**16
_WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
_EASTERN = {
    "cp932": ("日付", "注文", "商品", "数量", "売上", "Amazon.co.jp", "JPY"),
    "gb18030": ("日期", "订单", "商品", "数量"),
}
"""Considered only for reports with these words: "Crème" in Windows-1252 is also valid in both."""
_NUMBER = re.compile(r"[-\d.,/: ]+")
_AMAZON = re.compile("order-id|settlement-id|fnsku")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass(frozen=True)
class Text:
    name: str
    path: Path
    encoding: str = "utf-8-sig"
    delimiter: str = ","
    is_quoted: bool = True
    """Amazon's tab-separated reports are not: a title may open a quote and never close it."""
    is_regular: bool = False
    """Whether its start is plain enough for DuckDB to read the file as it is."""

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding, errors="replace", newline="")

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with the number of its first line."""
        with self.open() as file:
            yield from self.parse(iter(lambda: file.readline(_LONGEST_LINE), ""))

    def parse(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS))
        reader = csv.reader(
            (line.replace("\0", "") for line in lines),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
        )
        start = 1
        try:
            for row in reader:
                is_done = self.is_quoted or '"' not in "".join(row)
                yield start, row if is_done else [_unquoted(cell) for cell in row]
                start = reader.line_num + 1
        except csv.Error as error:
            raise too_long(self.name, start) from error


def too_long(name: str, line: int) -> InvalidInput:
    return InvalidInput(
        f"{name}: line {line:,} has a quote that is never closed, or a cell of more than "
        f"{limits.MAX_CELL_CHARACTERS:,} characters."
    )


def sniff(file: File) -> Text:
    encoding = _encoding(file.path)
    with Text(file.name, file.path, encoding).open() as stream:
        start = stream.read(_START)
    lines = io.StringIO(start, newline="").readlines()
    lines = lines[:-1] or lines if len(start) == _START else lines
    quoted = [Text(file.name, file.path, encoding, delimiter) for delimiter in ",;|\t"]
    unquoted = Text(file.name, file.path, encoding, "\t", is_quoted=False)
    ways = [unquoted, *quoted] if _AMAZON.search(start[:2000]) else [*quoted, unquoted]
    best = max(ways, key=lambda text: _evenness(text, lines[:400]))
    odd = f'\0|{re.escape(best.delimiter)} "' if best.is_quoted else '\0|"[^\t]*"[\t\r\n]'
    is_regular = encoding.startswith(("ascii", "utf-8")) and not re.search(odd, start)
    return Text(file.name, file.path, encoding, best.delimiter, best.is_quoted, is_regular)


def _evenness(text: Text, lines: list[str]) -> float:
    """The right delimiter cuts most lines into the same many cells, under a header."""
    try:
        rows = [row for _, row in text.parse(lines) if len(row) > 1]
    except InvalidInput:
        return 0
    if not rows:
        return 0
    width, times = Counter(map(len, rows)).most_common(1)[0]
    widest = (row for row in islice(rows, 50) if len(row) >= width)
    has_header = any(not any(map(_NUMBER.fullmatch, row)) for row in widest)
    return times * times * width * (1 if has_header else 0.1)


def _unquoted(cell: str) -> str:
    whole = _QUOTED.fullmatch(cell) if cell.startswith('"') else None
    return whole[1].replace('""', '"') if whole else cell


def _encoding(path: Path) -> str:
    """Judged on the first lines that are more than ASCII, which may come late."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b"")
        start = next(blocks, b"")
        sample = next((block for block in chain([start], blocks) if not block.isascii()), start)
    eastern = [
        name for name, words in _EASTERN.items() if any(w.encode(name) in start for w in words)
    ]
    found = chardet.detect(sample, include_encodings=[*_WESTERN, *eastern], compat_names=False)
    return str(found["encoding"] or "utf-8")
