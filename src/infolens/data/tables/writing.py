"""Tables written in the format that the file's suffix names, whole or not at all."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from infolens.core.errors import InputError
from infolens.core.files import PathOrText, replacing
from infolens.core.frames import with_periods_as_dates
from infolens.core.notes import Note, counted, warn_of
from infolens.data.tables.cells import Cells
from infolens.data.tables.layout import listed
from infolens.data.tables.reading import Table
from infolens.data.tables.workbooks import write_workbook

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")
_TYPED = (".parquet", ".xlsx")
_FORMULA_START = r"[=@]|[-+].*[(!|]"


def check_table_output(*paths: PathOrText | None) -> None:
    """Refuse, before the work starts, a name that tells no format of tables."""
    for path in filter(None, paths):
        _suffix(path)


def write_table(frame: pd.DataFrame, path: PathOrText, *, delimiter: str = ",") -> None:
    """Write `frame` without its index. `delimiter` applies to CSV files."""
    suffix = _suffix(path)
    with replacing(path) as scratch:
        if suffix == ".parquet":
            frame.to_parquet(scratch, index=False)
        elif suffix == ".xlsx":
            write_workbook(frame, scratch)
        else:
            warn_of(_formula_notes(frame, Path(path).name))
            # The name in a gzip header would otherwise be the scratch file's.
            with scratch.open("wb") as file:
                frame.to_csv(
                    file,
                    sep="\t" if suffix.startswith(".tsv") else delimiter,
                    index=False,
                    compression={"method": "gzip", "filename": ""} if "gz" in suffix else None,
                )


def copy_columns(table: Table, names: Sequence[str], path: PathOrText) -> None:
    """Write some columns of `table` with their values unchanged.

    Text goes to text cell by cell, so 007, 1.50 and n/a stay as they are. Parquet goes to Parquet
    with its types. Other pairs of formats get the values as they were read.
    """
    suffix = _suffix(path)
    cells = table.reread() if table.reread else None
    if cells is None or cells.sparse is not None or (not cells.typed and suffix in _TYPED):
        write_table(pd.DataFrame({name: _as_given(table, cells, name) for name in names}), path)
    elif suffix == ".parquet":
        with replacing(path) as scratch:
            pq.write_table(cells.columns.select(names), scratch)
    else:
        frame = with_periods_as_dates(cells.columns.select(names)).to_pandas(
            integer_object_nulls=True
        )
        write_table(frame, path, delimiter=";" if cells.layout.delimiter == ";" else ",")


def _as_given(table: Table, cells: Cells | None, name: str) -> pd.Series:
    """A column as it was read, unless that lost what its cells say, as with <0.5 or Unix times."""
    column = table.originals.get(name, table.frame[name])
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if cells and not cells.typed and name in table.rewritten:
        return cells.columns[name].to_pandas().replace("", None)
    return column


def _formula_notes(frame: pd.DataFrame, name: str) -> list[Note]:
    """A text file cannot mark a cell as text, so a spreadsheet may take it for a formula."""
    cells: list[str] = []
    for values in [frame.columns, *(v for _, v in frame.items() if v.dtype.kind == "O")]:
        text = values.dropna().astype(str)
        cells += list(text[text.str.match(_FORMULA_START)])
    message = (
        f"a spreadsheet may run {counted(len(cells), 'cell')} as a formula: {listed(cells)}. "
        "The text is written unchanged; write an .xlsx file to keep it as text there"
    )
    return [Note("formula-like-text", name, message)] if cells else []


def _suffix(path: PathOrText) -> str:
    for suffix in SUFFIXES:
        if Path(path).name.lower().endswith(suffix):
            return suffix
    raise InputError(f"Cannot tell which format {path} is. End it in one of {', '.join(SUFFIXES)}.")
