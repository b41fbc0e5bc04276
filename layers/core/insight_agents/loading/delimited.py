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

from insight_agents.errors import InvalidInput
from insight_agents.loading import limits
from insight_agents.loading.files import File, NotATable

Row = list[str]
_START = 2**18
_LONGEST_LINE = 20 * limits.MAX_CELL_CHARACTERS
_ENCODINGS = ["cp1252", "cp932", "cp1251", "gb18030", "cp949", "utf_16", "utf_16_le", "utf_8"]
_NUMBER = re.compile(r"[-\d.,/: ]+")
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

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with the number of its first line."""
        with self.path.open(encoding=self.encoding, errors="replace", newline="") as file:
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
                yield start, row if self.is_quoted else [_unquoted(cell) for cell in row]
                start = reader.line_num + 1
        except csv.Error as error:
            raise too_long(self.name, start) from error


def too_long(name: str, line: int) -> InvalidInput:
    return InvalidInput(
        f"{name}: line {line:,} has a quote that is never closed, or a cell of more than "
        f"{limits.MAX_CELL_CHARACTERS:,} characters."
    )


def sniff(file: File) -> Text:
    encoding = _encoding(file)
    with file.path.open(encoding=encoding, errors="replace", newline="") as stream:
        start = stream.read(_START)
    lines = io.StringIO(start, newline="").readlines()
    lines = lines[:-1] or lines if len(start) == _START else lines
    quoted = [Text(file.name, file.path, encoding, delimiter) for delimiter in ",;|\t"]
    unquoted = Text(file.name, file.path, encoding, "\t", is_quoted=False)
    best = max([unquoted, *quoted], key=lambda text: _evenness(text, lines[:400]))
    odd = (best.delimiter + ' "', "\0") if best.is_quoted else ('"', "\0")
    is_regular = encoding == "utf-8-sig" and not any(sign in start for sign in odd)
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
    cut_short = 0 if text.is_quoted else sum(len(row) != width for row in rows)
    return max(times - cut_short, 0.5) ** 2 * width * (1 if has_header else 0.1)


def _unquoted(cell: str) -> str:
    whole = _QUOTED.fullmatch(cell) if cell.startswith('"') else None
    return whole[1].replace('""', '"') if whole else cell


def _encoding(file: File) -> str:
    start = file.start(1024)
    decoder, foreign = codecs.getincrementaldecoder("utf-8")(), b""
    with file.path.open("rb") as stream:
        while not foreign and (chunk := stream.read(2**22)):
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError:
                foreign = chunk
    if start.count(0) > len(start) / 4 or start.startswith((b"\xff\xfe", b"\xfe\xff")):
        sample = file.start(_START)
    elif foreign:
        sample = b"\n".join(islice((x for x in foreign.splitlines() if not x.isascii()), 200))
    else:
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_ENCODINGS).best()
    if best is None:
        raise NotATable(f"{file.name}: it is not a table in any known encoding. Save it as UTF-8.")
    return best.encoding
