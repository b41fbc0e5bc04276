"""A result as a file for a spreadsheet, in which text stays text."""

import csv
import re
from datetime import date
from pathlib import Path
from typing import Literal

from insight_agents.domain.answer import Cell, Table, TableColumn
from insight_agents.errors import InvalidInput

Format = Literal["csv", "xlsx"]

_EXCEL_ROWS = 1_048_575
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER_FORMATS = {"money": "#,##0.00", "rate": "0.00%", "points": "0.00%", "time": "yyyy-mm-dd"}


def write_table(table: Table, folder: Path, kind: Format) -> Path:
    name = "-".join(re.findall(r"[a-z0-9]+", table.title.lower()))[:80] or "result"
    path = folder / f"{name}.{kind}"
    (_write_csv if kind == "csv" else _write_excel)(table, path)
    return path


def _heading(column: TableColumn) -> str:
    has_currency = column.kind == "money" and column.unit
    return f"{column.label} ({column.unit})" if has_currency else column.label


def _inert(cell: Cell) -> Cell:
    """CSV has no types, so only a leading apostrophe keeps a spreadsheet from running it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_csv(table: Table, path: Path) -> None:
    # Excel reads UTF-8 only after a byte order mark. Where it splits on semicolons, the quotes
    # keep the rest of a name from becoming a cell of its own.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(_inert(_heading(column)) for column in table.columns)
        writer.writerows(map(_inert, row) for row in table.rows)


def _write_excel(table: Table, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import Cell as SheetCell
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    if len(table.rows) > _EXCEL_ROWS:
        raise InvalidInput("This result has more rows than Excel can hold. Download it as CSV.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Result")
    sheet.freeze_panes = "A2"

    def typed(value: Cell, kind: str) -> SheetCell:
        cell: SheetCell = WriteOnlyCell(sheet)
        if not isinstance(value, str):
            cell.value = value
        elif kind == "time" and _ISO_DAY.fullmatch(value):
            cell.value = date.fromisoformat(value)
        else:
            cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
            cell.data_type = "s"
            cell.number_format = "@"
        if kind in _NUMBER_FORMATS:
            cell.number_format = _NUMBER_FORMATS[kind]
        return cell

    headings = [typed(_heading(column), "label") for column in table.columns]
    for at, heading in enumerate(headings):
        heading.font = Font(bold=True)
        longest = max(len(str(v)) for v in [heading.value, *(r[at] for r in table.rows[:200])])
        sheet.column_dimensions[get_column_letter(at + 1)].width = min(max(longest + 3, 12), 60)
    sheet.append(headings)
    for row in table.rows:
        sheet.append([typed(v, column.kind) for v, column in zip(row, table.columns, strict=True)])
    book.save(path)
