"""Every row of some columns of a table, also where only a sample of it is held."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from infolens.core.files import PathOrText
from infolens.core.progress import Progress, silent
from infolens.data.tables.cells import Cells
from infolens.data.tables.conforming import Conformer
from infolens.data.tables.numbers import MISSING, MISSING_AMONG_NUMBERS
from infolens.data.tables.reading import Table, known_columns
from infolens.data.tables.schema import Schema
from infolens.data.tables.writing import keeps_types, writing_table

_LABELS = tuple(mark for mark in MISSING_AMONG_NUMBERS if mark not in MISSING)


def copy_columns(
    table: Table, names: Sequence[str], path: PathOrText, progress: Progress = silent
) -> None:
    """Write some columns of `table` with their values unchanged.

    Text goes to text cell by cell, so 007, 1.50 and n/a stay as they are. Parquet goes to Parquet
    with its types. Other pairs of formats get the values as they were read.
    """
    cells = table.reread() if table.reread else None
    is_verbatim = cells and cells.sparse is None and (cells.typed or not keeps_types(path))
    delimiter = ";" if is_verbatim and table.layout.delimiter == ";" else ","
    with writing_table(path, delimiter=delimiter) as write:
        if cells and is_verbatim:
            for batch in table.file.batches(progress) if table.scan and table.file else [cells]:
                write(batch.columns.select(names))
            return
        given = replace(table, frame=table.frame.assign(**table.originals))
        typed = typed_batches(given, names, progress) if table.scan else [(given.frame, cells)]
        for frame, text in typed:
            write(pd.DataFrame({name: _as_given(table, frame[name], text) for name in names}))


def typed_batches(
    table: Table, names: Sequence[str], progress: Progress
) -> Iterator[tuple[pd.DataFrame, Cells]]:
    """Some columns of the file that `table` is a sample of: with its types, and as cells."""
    assert table.file is not None
    like = _for_the_same_file(table.schema.only(names))
    reader = Conformer(like, table.name, table.file.decimal, table.layout.delimiter)
    for cells in table.file.batches(progress):
        wanted = replace(cells, columns=cells.columns.select(names))
        yield reader.conform(known_columns(wanted, like, table.name)), wanted


def _for_the_same_file(schema: Schema) -> Schema:
    """Text stays as it is, even if the sample has no label such as NA, and only codes like 007."""
    columns = {
        name: replace(form, digits=0, spellings=(*_LABELS, *form.spellings), usual_mark="")
        for name, form in schema.columns.items()
    }
    return replace(schema, names=tuple(columns), columns=columns)


def _as_given(table: Table, column: pd.Series, cells: Cells | None) -> pd.Series:
    """A column as it was read, unless that lost what its cells say, as with <0.5."""
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if cells and not cells.typed and column.name in table.rewritten:
        return cells.columns[column.name].to_pandas().replace("", None)
    return column
