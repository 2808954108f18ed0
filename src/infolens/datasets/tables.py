"""Tables from disk: CSV and TSV, gzipped or not, Parquet and workbooks."""

import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import IO, cast

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note, counted
from infolens.core.progress import Progress, silent
from infolens.datasets.table_frames import frame_from_arrow, read_parquet, tidy_frame
from infolens.datasets.table_layout import Cells, check_table_size, listed
from infolens.datasets.table_text import read_delimited
from infolens.datasets.table_types import type_columns
from infolens.datasets.table_workbooks import read_workbook

_MOST_NOTES = 20
_GZIP, _PARQUET, _ZIP, _OLD_WORKBOOK = b"\x1f\x8b", b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Peak memory of reading, as a multiple of the cells as text and of a workbook's unpacked XML.
_TEXT_COST, _WORKBOOK_COST = 2.5, 4
_DAMAGE = (
    *(OSError, EOFError, UnicodeError, NotImplementedError),
    *(zlib.error, zipfile.BadZipFile, pa.ArrowException, CalamineError),
)


@dataclass(frozen=True)
class Table:
    """A table with typed columns.

    Attributes
    ----------
    name : str
        What messages and reports call it.
    frame : DataFrame
        Its column names are unique strings.
    notes : tuple of Note
        What reading skipped or assumed.
    reread : callable or None
        Gives the cells as the file holds them, so that they can be copied unchanged.
    """

    name: str
    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    reread: Callable[[], Cells] | None = field(default=None, repr=False, compare=False)


def read_table(
    source: PathOrText | bytes,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    progress: Progress = silent,
) -> Table:
    """Read a table, whose format is told by its content.

    Parameters
    ----------
    source : path or bytes
    name : str, optional
        What messages call the table: the file's name by default.
    encoding, delimiter : str
        Of a text file. The delimiter is found where it is a comma, semicolon, tab or bar.
    decimal : {".", ","}, optional
        Settles cells such as 1,234, where no other number in the file does.
    sheet : str, optional
        Settles which table to read, where a workbook has several.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes a point or a comma, not {decimal!r}.")
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    if not isinstance(source, bytes):
        source = Path(source).expanduser()
        if source.is_fifo():
            source = source.read_bytes()
    read = partial(_read_cells, source, name, encoding, delimiter, sheet)
    cells = read(progress)
    if cells.typed:
        frame, notes = frame_from_arrow(cells.columns, name)
    else:
        frame, notes = type_columns(cells, name, decimal, progress)
    return Table(name, frame, _first_notes([*cells.notes, *notes], name), partial(read, silent))


def table_from_frame(frame: pd.DataFrame, name: str = "table") -> Table:
    """A user's DataFrame as a `Table`. The DataFrame itself is left as it is."""
    frame, notes = tidy_frame(frame, name)
    return Table(name, frame, _first_notes(notes, name))


def find_column(frame: pd.DataFrame, name: Hashable) -> str:
    """The column called `name`, in any letter case if that leaves no doubt."""
    name = str(name)
    if name in frame.columns:
        return name
    names = [str(column) for column in frame.columns]
    spellings: dict[str, list[str]] = {}
    for column in names:
        spellings.setdefault(_folded(column), []).append(column)
    same = spellings.get(_folded(name), [])
    if len(same) == 1:
        return same[0]
    if same:
        raise InputError(f"{name!r} could be any of {listed(same)}. Give the exact name.")
    if nearest := get_close_matches(_folded(name), spellings):
        hint = f"Did you mean {' or '.join(repr(spellings[key][0]) for key in nearest)}?"
    elif len(names) == 1:
        hint = f"The only column is {listed(names)}. If that is several, use --delimiter."
    else:
        hint = f"The columns are {listed(names, 12)}."
    raise InputError(f"There is no column {name!r}. {hint}")


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _first_notes(notes: list[Note], name: str) -> tuple[Note, ...]:
    if len(notes) <= _MOST_NOTES:
        return tuple(notes)
    rest = [note.subject for note in notes[_MOST_NOTES:]]
    message = f"{counted(len(rest), 'more note')} from reading, on {listed(rest)}"
    return (*notes[:_MOST_NOTES], Note(name, message))


def _read_cells(
    source: Path | bytes,
    name: str,
    encoding: str,
    delimiter: str | None,
    sheet: str | None,
    progress: Progress,
) -> Cells:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            start = file.read(8)
            file.seek(0)
            if start.startswith(_PARQUET):
                return read_parquet(file, name)
            if start.startswith(_ZIP):
                _check_workbook(file, name)
            if start.startswith((_ZIP, _OLD_WORKBOOK)):
                return read_workbook(file, name, sheet)
            return _read_text(file, start.startswith(_GZIP), name, encoding, delimiter, progress)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {source!s}. Check the path.") from error
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged or cut short ({str(error).strip()}). Save or download it again."
        ) from error


def _check_workbook(file: IO[bytes], name: str) -> None:
    members = zipfile.ZipFile(file).infolist()
    if not any(member.filename.startswith(("xl/", "content.xml")) for member in members):
        raise InputError(f"{name} is a zip archive, not a workbook. Unpack the table first.")
    check_table_size(_WORKBOOK_COST * sum(member.file_size for member in members), name)
    file.seek(0)


def _read_text(
    file: IO[bytes],
    gzipped: bool,
    name: str,
    encoding: str,
    delimiter: str | None,
    progress: Progress,
) -> Cells:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)

    def on_batch(held: int) -> None:
        check_table_size(_TEXT_COST * held * size / file.tell(), name)
        progress(f"Reading {name}", file.tell(), size)

    stream = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if gzipped else file
    try:
        text = io.TextIOWrapper(stream, encoding, newline="")
    except LookupError as error:
        raise InputError(f"Unknown --encoding {encoding!r}. Try cp1252 or utf-16.") from error
    try:
        return read_delimited(text, name, delimiter, on_batch)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding.upper()} text. Name its encoding with --encoding, "
            "such as --encoding cp1252 or --encoding utf-16."
        ) from error
