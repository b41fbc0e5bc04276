"""The sheets of Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from insight_agents.errors import InvalidInput
from insight_agents.loading import limits
from insight_agents.loading.files import File, megabytes, printable

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def sheets(file: File) -> Iterator[tuple[str, Iterator[list[object]]]]:
    """Each visible sheet's name and rows."""
    try:
        if zipfile.is_zipfile(file.path):
            _check_size(file)
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        shown = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        for title in shown:
            name = f"{file.name} ({printable(title)})" if shown[1:] else file.name
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            if sheet.height:
                yield name, ([_written(cell) for cell in row] for row in sheet.iter_rows())
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InvalidInput(
            f"{file.name} cannot be opened as a workbook: it is damaged or has a password."
        ) from error


def _written(cell: object) -> object:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time.min:
        return cell.date()
    return cell


def _check_size(file: File) -> None:
    """A sheet is read as a full rectangle, so one far-off cell could take all the memory."""
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            most = megabytes(limits.MAX_WORKBOOK_BYTES)
            raise InvalidInput(f"{file.name} unpacks to more than {most}. Save it as CSV.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                width = height = 0
                with archive.open(name) as sheet:
                    while chunk := sheet.read(2**24):
                        cells = _FILLED_CELL.findall(chunk) or [(b"A", b"1")]
                        width = max(width, *map(_column_number, {cell[0] for cell in cells}))
                        height = max(height, int(cells[-1][1]))
                if width * height > limits.MAX_WORKBOOK_CELLS:
                    raise InvalidInput(
                        f"{file.name} has a sheet of more than {limits.MAX_WORKBOOK_CELLS:,} "
                        "cells. Save it as CSV."
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
