"""Finds the files in folders and archives."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from insight_agents.errors import InvalidInput
from insight_agents.loading import limits

_MOST_NESTED = 3
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_BROKEN = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)


class NotATable(InvalidInput):
    """A file that is none of ours. In a folder, an archive or a workbook it is only listed."""


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    is_named: bool
    """Whether the user chose this very file, and not just its folder or archive."""

    def start(self, size: int = 8) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)


class Scratch:
    """A load's temporary folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._numbers = folder, count()

    def path(self, suffix: str = "") -> Path:
        return self.folder / f"{next(self._numbers)}{suffix}"


def megabytes(size: int) -> str:
    return f"{size / 2**30:g} GB" if size >= 2**30 else f"{size / 2**20:g} MB"


def printable(name: str) -> str:
    """A file's name may hold control characters, and bytes that are not text."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


class Finder:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch, self.skipped = scratch, list[str]()
        self._room, self._seen = limits.MAX_UNPACKED_BYTES, 0

    def files(self, path: Path) -> Iterator[File]:
        if not path.is_dir():
            if not path.is_file():
                raise InvalidInput(f"There is no file {printable(path.name)}.")
            yield from self._opened(File(printable(path.name), path, is_named=True))
            return
        for inner in sorted(path.rglob("*")):
            if inner.is_file() and self._is_wanted(name := inner.relative_to(path).as_posix()):
                yield from self._opened(File(printable(name), inner, is_named=False))

    def _is_wanted(self, name: str) -> bool:
        path = PurePosixPath(name)
        if any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts):
            return False
        self._seen += 1
        if self._seen > limits.MAX_FILES:
            raise InvalidInput(f"One load takes at most {limits.MAX_FILES:,} files.")
        if path.suffix.lower() not in limits.SUFFIXES:
            self.skipped.append(f"{printable(name)}: it is not a table.")
        return path.suffix.lower() in limits.SUFFIXES

    def _opened(self, file: File, depth: int = 0) -> Iterator[File]:
        if depth == 0 and file.path.stat().st_size > limits.MAX_FILE_BYTES:
            most = megabytes(limits.MAX_FILE_BYTES)
            raise InvalidInput(f"{file.name} is larger than {most}. Split it by date.")
        if depth > _MOST_NESTED:
            raise InvalidInput(f"{file.name} is inside too many archives. Unpack it first.")
        try:
            inner = self._unpacked(file)
        except _BROKEN as error:
            raise InvalidInput(
                f"{file.name} is damaged or cut short ({error}). Download it again."
            ) from error
        if inner is None:
            yield file
        for member in inner or []:
            yield from self._opened(member, depth + 1)

    def _unpacked(self, file: File) -> list[File] | None:
        start = file.start()
        room = min(self._room, max(100 * 2**20, file.path.stat().st_size * limits.MAX_PACKING))
        if start.startswith(b"\x1f\x8b"):
            with gzip.open(file.path) as stream:
                return [File(file.name, self._saved(stream, file, room), file.is_named)]
        if not start.startswith(b"PK\x03\x04"):
            return None
        with zipfile.ZipFile(file.path) as archive:
            if _WORKBOOK_MEMBERS & set(archive.namelist()):
                return None
            members = [m for m in archive.infolist() if not m.is_dir()]
            members = [member for member in members if self._is_wanted(member.filename)]
            if sum(member.file_size for member in members) > room:
                raise _too_large(file)
            if any(member.flag_bits & 1 for member in members):
                raise InvalidInput(f"{file.name} has a password. Unpack it first.")
            files = []
            for member in sorted(members, key=lambda member: member.filename):
                with archive.open(member) as packed:
                    path = self._saved(packed, file, room)
                is_named = file.is_named and len(members) == 1
                files.append(File(printable(member.filename), path, is_named))
            return files

    def _saved(self, stream: IO[bytes] | gzip.GzipFile, archive: File, room: int) -> Path:
        path = self.scratch.path()
        with path.open("wb") as out:
            while chunk := stream.read(2**20):
                room, self._room = room - len(chunk), self._room - len(chunk)
                if room < 0:
                    raise _too_large(archive)
                out.write(chunk)
        return path


def _too_large(file: File) -> InvalidInput:
    return InvalidInput(
        f"{file.name} unpacks to more than {megabytes(limits.MAX_UNPACKED_BYTES)}, or to more "
        f"than {limits.MAX_PACKING} times its size. Unpack it and load the files in turn."
    )
