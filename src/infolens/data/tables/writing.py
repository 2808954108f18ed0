"""Tables written in the format that the file's suffix names, whole or not at all."""

import gzip
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from infolens.core.errors import InputError
from infolens.core.files import PathOrText, replacing
from infolens.core.frames import with_periods_as_dates
from infolens.core.notes import Note, counted, warn_of
from infolens.data.tables.layout import listed
from infolens.data.tables.workbooks import check_workbook_size, write_workbook

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")
_TYPED = (".parquet", ".xlsx")
_FORMULA_START = r"[=@]|[-+].*[(!|]"
_SHOWN_FORMULAS = 3
_GZIP_LEVEL = 6

Write = Callable[[pd.DataFrame | pa.Table], None]


def check_table_output(*paths: PathOrText | None) -> None:
    """Refuse, before the work starts, a name that tells no format of tables."""
    for path in filter(None, paths):
        _suffix(path)


def write_table(frame: pd.DataFrame, path: PathOrText, *, delimiter: str = ",") -> None:
    """Write `frame` without its index. `delimiter` applies to CSV files."""
    with writing_table(path, delimiter=delimiter) as write:
        write(frame)


@contextmanager
def writing_table(path: PathOrText, *, delimiter: str = ",") -> Iterator[Write]:
    """Yield a function that adds rows to the table, which `path` gets if the block succeeds.

    Every batch of rows needs the columns of the first one, and for Parquet also their types.
    """
    suffix = _suffix(path)
    with replacing(path) as scratch:
        if suffix == ".parquet":
            writer = _writing_parquet(scratch)
        elif suffix == ".xlsx":
            writer = _writing_workbook(scratch)
        else:
            delimiter = "\t" if suffix.startswith(".tsv") else delimiter
            writer = _writing_text(scratch, Path(path).name, delimiter)
        with writer as write:
            yield write


@contextmanager
def _writing_parquet(path: Path) -> Iterator[Write]:
    with ExitStack() as stack:
        writer: pq.ParquetWriter | None = None

        def write(rows: pd.DataFrame | pa.Table) -> None:
            nonlocal writer
            if isinstance(rows, pd.DataFrame):
                rows = pa.Table.from_pandas(rows, preserve_index=False)
            if writer is None:
                schema = pa.schema(map(_text_if_untyped, rows.schema), rows.schema.metadata)
                writer = stack.enter_context(pq.ParquetWriter(path, schema))
            writer.write_table(rows if rows.schema == writer.schema else rows.cast(writer.schema))

        yield write


def _text_if_untyped(field: pa.Field) -> pa.Field:
    """In pandas 2, a batch of text that is all missing has no type."""
    return field.with_type(pa.string()) if field.type == pa.null() else field


@contextmanager
def _writing_workbook(path: Path) -> Iterator[Write]:
    frames = []

    def write(rows: pd.DataFrame | pa.Table) -> None:
        frames.append(_as_frame(rows))
        check_workbook_size(sum(map(len, frames)), rows.shape[1])

    yield write
    write_workbook(pd.concat(frames), path)


@contextmanager
def _writing_text(path: Path, name: str, delimiter: str) -> Iterator[Write]:
    formulas, count, is_first = list[str](), 0, True
    with ExitStack() as stack:
        file: Any = stack.enter_context(path.open("wb"))
        if name.lower().endswith(".gz"):  # Its header would otherwise name the scratch file.
            file = stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, file))

        def write(rows: pd.DataFrame | pa.Table) -> None:
            nonlocal count, is_first
            frame = _as_frame(rows)
            found = _formulas(frame, with_header=is_first)
            formulas.extend(found[: _SHOWN_FORMULAS - len(formulas)])
            if is_first:
                file.write(frame[:0].to_csv(sep=delimiter, index=False).encode())
            file.write(_lines(rows, delimiter))
            count, is_first = count + len(found), False

        yield write
    if count:
        shown = listed(formulas) + f" and {count - len(formulas):,} more" * (count > len(formulas))
        message = (
            f"a spreadsheet may run {counted(count, 'cell')} as a formula: {shown}. "
            "The text is written unchanged; write an .xlsx file to keep it as text there"
        )
        warn_of([Note("formula-like-text", name, message)])


def _as_frame(rows: pd.DataFrame | pa.Table) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    return with_periods_as_dates(rows).to_pandas(integer_object_nulls=True)


def keeps_types(path: PathOrText) -> bool:
    """Whether the format that `path` names tells numbers and dates from text."""
    return _suffix(path) in _TYPED


def _lines(rows: pd.DataFrame | pa.Table, delimiter: str) -> bytes | pa.Buffer:
    """Arrow's own writer would quote all text, and that of pandas is slow on cells of text."""
    if isinstance(rows, pd.DataFrame) or set(rows.schema.types) != {pa.string()} or not len(rows):
        return bytes(_as_frame(rows).to_csv(sep=delimiter, index=False, header=False).encode())
    needs_quotes = rf'["\r\n{delimiter}]' + "|^$" * (rows.num_columns == 1)
    cells = [_quoted(column.fill_null(""), needs_quotes) for column in rows.columns]
    lines = pc.binary_join_element_wise(
        pc.binary_join_element_wise(*cells, delimiter), "", os.linesep
    )
    lines = lines.cast(pa.large_string()).combine_chunks()
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _quoted(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    if not pc.any(is_special := pc.match_substring_regex(cells, pattern)).as_py():
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(is_special, quoted, cells)


def _formulas(frame: pd.DataFrame, with_header: bool) -> list[str]:
    """A text file cannot mark a cell as text, so a spreadsheet may take it for a formula."""
    cells: list[str] = []
    texts = [values for _, values in frame.items() if values.dtype.kind == "O"]
    for values in [frame.columns, *texts] if with_header else texts:
        text = values.dropna().astype(str)
        cells += list(text[text.str.match(_FORMULA_START)])
    return cells


def _suffix(path: PathOrText) -> str:
    for suffix in SUFFIXES:
        if Path(path).name.lower().endswith(suffix):
            return suffix
    raise InputError(f"Cannot tell which format {path} is. End it in one of {', '.join(SUFFIXES)}.")
