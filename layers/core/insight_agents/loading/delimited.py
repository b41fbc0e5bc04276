"""Reads delimited text as people save it."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from insight_agents.errors import InvalidInput
from insight_agents.loading import limits
from insight_agents.loading.files import File

Row = list[str]
_START = 2**18
_LONGEST_LINE = 20 * limits.MAX_CELL_CHARACTERS
_EASTERN = {
    "cp932": ("日付", "注文", "商品", "数量", "売上", "Amazon.co.jp", "JPY"),
    "gb18030": ("日期", "订单", "商品", "数量"),
}
"""The reports of Amazon Japan, and Japanese and Chinese sheets, are known by their words."""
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
        return self.path.open(encoding=self.encoding, errors="insight-windows", newline="")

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
    encoding = _encoding(file.start(_START))
    with Text(file.name, file.path, encoding).open() as stream:
        start = stream.read(_START)
    lines = io.StringIO(start, newline="").readlines()
    lines = lines[:-1] or lines if len(start) == _START else lines
    quoted = [Text(file.name, file.path, encoding, delimiter) for delimiter in ",;|\t"]
    unquoted = Text(file.name, file.path, encoding, "\t", is_quoted=False)
    ways = [unquoted, *quoted] if _AMAZON.search(start[:2000]) else [*quoted, unquoted]
    best = max(ways, key=lambda text: _evenness(text, lines[:400]))
    odd = f'\0|{re.escape(best.delimiter)} "' if best.is_quoted else '\0|"[^\t]*"[\t\r\n]'
    is_regular = encoding == "utf-8-sig" and not re.search(odd, start)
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


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start[1:40:2] == bytes(20):
        return "utf-16-le"
    if not start.startswith(codecs.BOM_UTF8) and start.decode(errors="replace").count("\ufffd") > 1:
        for encoding, words in _EASTERN.items():
            if any(word.encode(encoding) in start for word in words):
                return encoding
    return "utf-8-sig"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """What is not UTF-8 is Windows-1252, which Excel and Amazon's older reports write."""
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error("insight-windows", _as_windows)
