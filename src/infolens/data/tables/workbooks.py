"""Workbooks: one sheet read as cells, and a table written as one sheet."""

import datetime
import math
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import xlsxwriter
from python_calamine import CalamineWorkbook, SheetVisibleEnum
from xlsxwriter.exceptions import FileCreateError

from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.data.tables.cells import Cells, FileOptions, check_table_size
from infolens.data.tables.headings import find_heading
from infolens.data.tables.layout import HEAD_ROWS, cell_text, listed, tidy_cells
from infolens.data.tables.sheets import inspect_sheet

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_COST = 4  # The peak memory of reading, as a multiple of the unpacked XML.
_SIXTEEN_DIGITS = 10**15  # Spreadsheets keep fifteen digits of a number.


def read_workbook(
    file: IO[bytes], name: str, options: FileOptions, archive: zipfile.ZipFile | None = None
) -> Cells:
    """The cells of the chosen sheet, or of the only one with a table. `archive` is its zip."""
    if archive:
        check_table_size(_COST * sum(member.file_size for member in archive.infolist()), name)
    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    titles = _sheets_to_consider(workbook, name, options.sheet)
    notes = {title: inspect_sheet(archive, title, name) if archive else [] for title in titles}
    sheets = list(map(workbook.get_sheet_by_name, titles))
    sheet, *others = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1] or sheets[
        :1
    ]
    if others:
        tables = listed([table.name for table in (sheet, *others)], 10)
        raise InputError(f"{name} has tables on {tables}. Choose one with {option('sheet')}.")

    values = sheet.to_python()
    head = [[cell_text(value) for value in row] for row in values[:HEAD_ROWS]]
    heading = find_heading(head, name, options)
    heading = replace(heading, notes=(*notes[sheet.name], *heading.notes))
    rows = values[heading.end :]
    columns = {
        str(position): pa.array([cell_text(row[position]) for row in rows], pa.string())
        for position in range(len(heading.names))
    }
    return tidy_cells(heading, pa.table(columns), name, options.like)


def _sheets_to_consider(workbook: CalamineWorkbook, name: str, sheet: str | None) -> list[str]:
    titles = workbook.sheet_names
    if not titles:
        raise InputError(f"{name} has no sheets. Save it again.")
    if sheet is not None:
        for title in titles:
            if title.strip().casefold() == sheet.strip().casefold():
                return [title]
        raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {listed(titles, 10)}.")
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    return shown or titles[:1]


def check_workbook_size(rows: int, columns: int) -> None:
    """Refuse a table that no sheet can hold."""
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"A workbook holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. "
            "Write a .csv or .parquet file instead."
        )


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` to one sheet. Text is never taken for a formula, a link or a number."""
    workbook = xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"})
    sheet = workbook.add_worksheet()
    for position, (name, column) in enumerate(frame.items()):
        for row, value in enumerate([str(name), *column.tolist()]):
            _write_cell(sheet, row, position, value)
    try:
        workbook.close()
    except FileCreateError as error:
        raise OSError(*error.args[0].args) from error


class _EveryDigit(float):
    """XlsxWriter formats numbers to 16 digits, and a double may need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).removesuffix(".0")


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    """What a workbook has no exact type for, such as a 16-digit ID, is written as text."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif _is_long_whole_number(value):
        sheet.write_string(row, column, str(int(value)))
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, _EveryDigit(value))
    elif isinstance(value, datetime.date) and value.year > 1900 and not _has_zone(value):
        sheet.write_datetime(row, column, value)
    elif len(text := str(value)) <= _LONGEST_TEXT:
        sheet.write_string(row, column, text)
    else:
        raise InputError(
            f"Row {row:,} has a cell of {len(text):,} characters, and a workbook holds at most "
            f"{_LONGEST_TEXT:,}. Write a .csv or .parquet file instead."
        )


def _is_long_whole_number(value: Any) -> bool:
    """IDs with gaps are held as floats, which have every digit up to 2**53."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= 2**53
    return (is_whole or isinstance(value, int)) and abs(value) >= _SIXTEEN_DIGITS


def _has_zone(value: datetime.date) -> bool:
    return isinstance(value, datetime.datetime) and value.tzinfo is not None
