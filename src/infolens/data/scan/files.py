"""A table on disk: read whole if it is short, and otherwise scanned and sampled."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa

from infolens.core.arrays import Integers
from infolens.core.files import PathOrText
from infolens.core.progress import Progress, silent
from infolens.data.scan.drawing import Draw
from infolens.data.scan.hashing import without_views
from infolens.data.scan.plan import Request, make_plan
from infolens.data.scan.reservoir import collect
from infolens.data.tables.cells import Cells, FileOptions, check_table_size, joined
from infolens.data.tables.layout import is_empty
from infolens.data.tables.reading import Table, TableFile

_TYPING_COST = 3  # The peak memory of typing cells, as a multiple of their size.


def scan_table(
    path: PathOrText,
    request: Request,
    *,
    decimal: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Table:
    """`read_table`, but for a long table only the sample that is requested."""
    file = TableFile.of(path, FileOptions(**options), decimal=decimal)
    if isinstance(file.source, bytes):  # A pipe could not be read again for the other rows.
        return file.read(progress)
    batches = (replace(c, columns=without_views(c.columns)) for c in file.batches(progress))
    first, is_long = _first_batches(batches, file.name, request)
    if not is_long:
        whole = joined(first)
        # An empty column without a name is no column, and so changes the names of later ones.
        return file.read(progress) if _empty_columns(whole) else file.typed(whole, progress)

    plan = make_plan(pa.concat_tables(cells.columns for cells in first), file.name, request)
    outline = joined([_without_rows(cells) for cells in first])

    def rows() -> Iterator[pa.Table]:
        nonlocal outline
        for cells in chain((first.pop(0) for _ in range(len(first))), batches):
            outline = joined([outline, _without_rows(cells)])
            yield cells.columns

    reservoir = collect(rows(), plan, outline.typed)
    # The witnesses show whether a column was ever filled.
    empty = _empty_columns(replace(outline, columns=reservoir.rows))
    notes = tuple(note for note in outline.notes if note.subject not in empty)

    def cells_of(rows: pa.Table) -> Cells:
        return replace(outline, columns=rows.drop_columns(empty), notes=notes)

    def typed(rows: pa.Table, positions: Integers) -> Table:
        return file.typed(cells_of(rows), silent, positions)

    draw = Draw(reservoir, request, typed)
    cells = cells_of(reservoir.rows.filter(draw.chosen))
    return replace(draw.table(), reread=lambda: cells)


def _first_batches(
    batches: Iterator[Cells], name: str, request: Request
) -> tuple[list[Cells], bool]:
    """All the batches of a short table, or enough to show that it is long."""
    first, rows, size = [], 0, 0
    for cells in batches:
        first.append(cells)
        rows, size = rows + len(cells.columns), size + cells.columns.get_total_buffer_size()
        if cells.sparse is None and request.is_long(rows, cells.columns.num_columns, size):
            return first, True
        check_table_size(_TYPING_COST * size, name)
    return first, False


def _without_rows(cells: Cells) -> Cells:
    """Not a slice, which would hold on to the rows."""
    return replace(cells, columns=pa.Table.from_batches([], cells.columns.schema))


def _empty_columns(cells: Cells) -> list[str]:
    return [name for name in cells.unnamed if is_empty(cells.columns[name])]
