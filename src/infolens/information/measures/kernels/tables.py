"""Compiled loops that fill contingency tables, from dense codes and from sparse ones.

Each adds to zeroed `tables` of shape (len(positions), levels, cells): for the columns at
`positions`, how many rows have each level in each cell of a partition of the rows.
"""

from infolens.core.arrays import Array, Integers
from infolens.core.compiled import kernel


@kernel()
def count_codes(codes: Array, positions: Integers, cell: Array, tables: Array) -> None:
    """Count (columns, rows) `codes`, where row i lies in `cell[i]`."""
    for k in range(len(positions)):
        column, table = codes[positions[k]], tables[k]
        for i in range(len(column)):
            table[column[i], cell[i]] += 1


@kernel()
def count_entries(
    starts: Integers, rows: Integers, codes: Array, positions: Integers, cell: Array, tables: Array
) -> None:
    """Count the stored entries of compressed columns, which leaves level 0 empty."""
    for k in range(len(positions)):
        for entry in range(starts[positions[k]], starts[positions[k] + 1]):
            tables[k, codes[entry], cell[rows[entry]]] += 1


@kernel()
def fill_level_zero(totals: Integers, tables: Array) -> None:
    """Give level 0 the rows of each cell, `totals` in all, that the other levels left."""
    for k in range(len(tables)):
        for cell in range(len(totals)):
            rest = totals[cell]
            for level in range(1, tables.shape[1]):
                rest -= tables[k, level, cell]
            tables[k, 0, cell] = rest
