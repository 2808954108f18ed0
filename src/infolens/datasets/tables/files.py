"""Opening a table's file. Its first bytes tell its format, whatever its suffix."""

import gzip
import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import pyarrow as pa
from python_calamine import CalamineError

from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.datasets.tables.frames import read_parquet
from infolens.datasets.tables.layout import Cells, check_table_size
from infolens.datasets.tables.text import read_delimited
from infolens.datasets.tables.workbooks import read_workbook

_QUICK_BYTES = 10**7  # Less is read too fast to show progress.
_GZIP, _PARQUET, _ZIP, _OLD_WORKBOOK = b"\x1f\x8b", b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Peak memory of reading, as a multiple of the cells as text and of a workbook's unpacked XML.
_TEXT_COST, _WORKBOOK_COST = 2.5, 4
_DAMAGE = (
    *(OSError, EOFError, UnicodeError, NotImplementedError),
    *(zlib.error, zipfile.BadZipFile, pa.ArrowException, CalamineError),
)


def read_cells(
    source: Path | bytes,
    name: str,
    encoding: str,
    delimiter: str | None,
    sheet: str | None,
    as_text: bool,
    progress: Progress = silent,
) -> Cells:
    """The cells of a file of any format. With `as_text`, no cell of a text file is parsed."""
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
            gzipped = start.startswith(_GZIP)
            return _read_text(file, gzipped, name, encoding, delimiter, as_text, progress)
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
    as_text: bool,
    progress: Progress,
) -> Cells:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)

    def on_batch(held: int) -> None:
        check_table_size(_TEXT_COST * held * size / file.tell(), name)
        if size > _QUICK_BYTES:
            progress(f"Reading {name}", file.tell() // 10**6, size // 10**6, "MB")

    stream = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if gzipped else file
    try:
        text = io.TextIOWrapper(stream, encoding, newline="")
    except LookupError as error:
        raise InputError(
            f"Unknown {option('encoding', encoding)}. Try cp1252 or utf-16."
        ) from error
    try:
        with suppress(pa.ArrowInvalid):
            return read_delimited(text, name, delimiter, as_text, on_batch)
        text.seek(0)
        return read_delimited(text, name, delimiter, True, on_batch)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding.upper()} text. Name its encoding, as in "
            f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}."
        ) from error
