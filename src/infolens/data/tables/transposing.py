"""Tables that have a variable in each row and an example in each column, as in genomics."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from infolens.data.tables.cells import Cells, FileOptions, check_table_size
from infolens.data.tables.headings import find_heading
from infolens.data.tables.layout import tidy_cells
from infolens.data.tables.numbers import joined

_HEAD_ROWS = 15  # Rows are long here, and these few show any descriptions beside the names.


def transposed(cells: Cells, name: str, options: FileOptions) -> Cells:
    """`cells` turned so that rows become columns. Text must have been read as having no header.

    The first cell of each row names it, unless `options` say that there is no header.
    """
    table = _as_text(cells.columns) if cells.typed else cells.columns
    check_table_size(4 * table.get_total_buffer_size(), name)
    height, width = table.shape
    by_row = joined(table.columns).take(np.arange(height * width).reshape(width, height).T.ravel())
    columns = [by_row.slice(row * width, width).cast(pa.string()) for row in range(height)]
    turned = pa.table(columns, names=list(map(str, range(height))))

    head = list(zip(*(column[:_HEAD_ROWS].to_pylist() for column in columns), strict=True))
    heading = find_heading(head, name, replace(options, transpose=False))
    layout = replace(heading.layout, delimiter=cells.layout.delimiter, transpose=True)
    heading = replace(heading, notes=cells.notes + heading.notes, layout=layout)
    return tidy_cells(heading, turned[heading.end :], name, options.like)


def _as_text(table: pa.Table) -> pa.Table:
    """Typed columns as text below their names. Text goes first, as pandas stores an index last."""
    is_number = [pa.types.is_floating(t) or pa.types.is_integer(t) for t in table.schema.types]
    table = table.select(np.argsort(is_number, stable=True).tolist())
    columns = {
        name: pa.chunked_array([[name], *column.cast(pa.string()).fill_null("").chunks])
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return pa.table(columns)
