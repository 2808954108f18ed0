"""Opening a table's file. Its first bytes tell its format, whatever its suffix."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import pyarrow as pa
from python_calamine import CalamineError

from infolens.core.errors import InputError
from infolens.core.files import declare_inputs
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.data.tables.arff import ARFF_START, read_arff
from infolens.data.tables.cells import Cells, FileOptions, check_table_size, enlarged, joined
from infolens.data.tables.folders import Opener, choose_files, files_in, is_parquet
from infolens.data.tables.json_lines import JSON_LINES_START, read_json_lines
from infolens.data.tables.layout import listed
from infolens.data.tables.libsvm import LIBSVM_START, read_libsvm
from infolens.data.tables.parquet import PARQUET_START, read_parquet, read_parts
from infolens.data.tables.parts import in_one_table
from infolens.data.tables.results import is_earlier_output
from infolens.data.tables.text import read_delimited
from infolens.data.tables.transposing import transposed
from infolens.data.tables.unpacking import unpacked
from infolens.data.tables.workbooks import read_workbook

_ZIP, _OLD_WORKBOOK = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
_NEEDS_SEEKING = (PARQUET_START, *_ZIP, _OLD_WORKBOOK)
# JSON, XML, HTML and pointers of Git LFS are text too, and would be cut into nonsense.
_OTHER_TEXT = re.compile(
    rb'(\xef\xbb\xbf)?\s*((\[\s*)?\{\s*"|\[\s*\[|(?i:<\?xml|<!doctype|<html|<table)|version https:)'
)
_FORMATS = "Tables are read from CSV, TSV, Parquet, JSON Lines, Excel, ARFF and libsvm files"
_MOST_LAYERS = 3  # Of archives and compression, one inside another.
_DAMAGE = (
    *(OSError, EOFError, UnicodeError, lzma.LZMAError),
    *(zlib.error, zipfile.BadZipFile, pa.ArrowException, CalamineError),
)


def read_cells(
    source: Path | bytes, name: str, options: FileOptions, progress: Progress = silent
) -> Cells:
    """The cells of a file of any format, or of the table in a folder."""
    upright = replace(options, like=None) if options.transpose else options
    with _explaining_failures(name):
        try:
            cells = joined(list(_Reader(name, upright, progress).read(source)))
        except pa.ArrowInvalid:  # A cell far down does not fit the type that was tried for speed.
            as_text = replace(upright, as_text=True)
            cells = joined(list(_Reader(name, as_text, progress).read(source)))
        _check_header(cells, name, options)
        return transposed(cells, name, options) if options.transpose else cells


def stream_cells(
    source: Path | bytes, name: str, options: FileOptions, progress: Progress = silent
) -> Iterator[Cells]:
    """The cells of `read_cells` in batches. Only CSV and Parquet give more than one."""
    if options.transpose:
        yield read_cells(source, name, options, progress)
        return
    reader = _Reader(name, replace(options, as_text=True, streamed=True), progress)
    with _explaining_failures(name):
        for cells in enlarged(reader.read(source)):
            _check_header(cells, name, options)
            yield cells


def _check_header(cells: Cells, name: str, options: FileOptions) -> None:
    if cells.typed and options.no_header:
        raise InputError(
            f"The format of {name} names its columns. Drop {option('no_header', True)}."
        )


@contextmanager
def _explaining_failures(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {error.filename}. Check the path.") from error
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    except NotImplementedError as error:
        raise InputError(
            f"{name} uses a feature that cannot be read ({str(error).strip()}). Save it again "
            "without that, or as CSV."
        ) from error
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged or cut short ({str(error).strip()}). Save or download it again."
        ) from error


def _open_input(path: Path) -> IO[bytes]:
    declare_inputs([path])
    return path.open("rb")


@dataclass(frozen=True)
class _Reader:
    """Finds the way from a path to the reader of its format. `layers` are those unpacked so far."""

    name: str
    options: FileOptions
    progress: Progress
    layers: int = 0

    def read(self, source: Path | bytes) -> Iterator[Cells]:
        if isinstance(source, Path) and source.is_dir():
            files = [file for file in files_in(source) if not is_earlier_output(source / file)]
            sizes = {file: (source / file).stat().st_size for file in files}
            yield from self._read_among(sizes, lambda file: _open_input(source / file))
            return
        with io.BytesIO(source) if isinstance(source, bytes) else _open_input(source) as file:
            size = file.seek(0, io.SEEK_END)
            file.seek(0)
            start = file.read(8)
            file.seek(0)
            if start.startswith(PARQUET_START):
                yield from read_parquet(file, self.name, self.options.streamed, self.progress)
            elif start.startswith(_ZIP):
                yield from self._read_zip(file)
            elif start.startswith(_OLD_WORKBOOK):
                yield read_workbook(file, self.name, self.options)
            else:
                yield from self._read_stream(file, size)

    def _read_zip(self, file: IO[bytes]) -> Iterator[Cells]:
        archive = zipfile.ZipFile(file)
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(f"{self.name} has a password. Unpack it first.")
        if any(member.startswith(("xl/", "content.xml")) for member in sizes):
            return iter([read_workbook(file, self.name, self.options, archive)])
        return self._read_among(sizes, archive.open)

    def _read_among(self, sizes: dict[str, int], open_file: Opener) -> Iterator[Cells]:
        files, notes = choose_files(list(sizes), open_file, self.name, self.options.sheet)
        if not self.options.streamed:
            check_table_size(sum(sizes[file] for file in files), self.name)
        # The name of a workbook was used to choose it, and is not that of its sheet.
        names_file = self.options.sheet in (files[0], Path(files[0]).name)
        options = replace(self.options, sheet=None) if names_file else self.options
        reader = replace(self, options=replace(options, as_text=options.as_text or len(files) > 1))

        def read(part: str) -> Iterator[Cells]:
            with open_file(part) as file:
                yield from reader._read_stream(file, sizes[part])

        if is_parquet(files[0], open_file):
            batches = read_parts(files, open_file, self.name, options.streamed, self.progress)
        elif len(files) == 1:
            batches = read(files[0])
        else:  # Spark leaves empty parts.
            batches = in_one_table(
                [file for file in files if sizes[file]] or files, read, self.name
            )
        return (replace(cells, notes=(*notes, *cells.notes)) for cells in batches)

    def _is_streamed(self, start: bytes) -> bool:
        """Whether a stream that starts so is delimited text, whose rows are not all kept."""
        others = (JSON_LINES_START, ARFF_START, *([] if self.options.delimiter else [LIBSVM_START]))
        is_other = start.startswith(_NEEDS_SEEKING) or any(form.match(start) for form in others)
        return self.options.streamed and not is_other

    def _read_stream(self, file: IO[bytes], size: int) -> Iterator[Cells]:
        stream = unpacked(file, size, self.name, self.progress, self._is_streamed)
        start = stream.peek()
        if start.startswith(_NEEDS_SEEKING):
            if self.layers == _MOST_LAYERS:
                raise InputError(f"{self.name} is an archive inside archives. Unpack it first.")
            yield from replace(self, layers=self.layers + 1).read(stream.read())
            return
        is_json_lines = JSON_LINES_START.match(start)
        if _OTHER_TEXT.match(start) and not is_json_lines:
            line = listed(start[:200].decode(errors="replace").strip().splitlines()[:1])
            raise InputError(f"{self.name} starts with {line}. {_FORMATS}: convert it to one.")
        if LIBSVM_START.match(start) and not self.options.delimiter:
            yield read_libsvm(stream, self.name, self.options)
            return
        encoding = self.options.encoding
        try:
            text = io.TextIOWrapper(stream, encoding, newline="")
        except LookupError as error:
            raise InputError(
                f"Unknown {option('encoding', encoding)}. Try cp1252 or utf-16."
            ) from error
        try:
            if is_json_lines:
                yield read_json_lines(text, self.name)
            elif ARFF_START.match(start):
                yield read_arff(text, self.name)
            else:
                yield from read_delimited(text, self.name, self.options)
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {encoding.upper()} text. Name its encoding, as in "
                f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}, or "
                f"convert it if it has another format. {_FORMATS}."
            ) from error
