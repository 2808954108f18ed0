"""Compiled loops that code columns. A block has the shape (columns, rows)."""

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.compiled import kernel, subroutine


@kernel()
def bin_block(
    block: Floats,
    ordered: Floats,
    zeros: int,
    bins: int,
    cuts: Floats,
    codes: Array,
    levels: Integers,
) -> None:
    """Write each column's quantile bins to `codes`, and their number to `levels`.

    Missing values take the last code. `ordered` is the block with each column sorted. A column
    that has a 0 is taken to have so many more `zeros`. No more cuts are made than fit in `cuts`.
    """
    rows = block.shape[1]
    for j in range(len(block)):
        column, code, present = block[j], codes[j], rows
        while present > 0 and ordered[j, present - 1] != ordered[j, present - 1]:
            present -= 1
        count = _find_cuts(ordered[j], present, zeros, bins, cuts)
        filled = count + (present > 0)
        for i in range(rows):
            code[i] = 0 if column[i] == column[i] else filled
        for index in range(count):
            cut = cuts[index]
            for i in range(rows):
                code[i] += column[i] >= cut
        levels[j] = filled + (present < rows)


@subroutine()
def _find_cuts(ordered: Floats, present: int, zeros: int, bins: int, cuts: Floats) -> int:
    """Write the values that open the second and later bins to `cuts`, and return their number.

    Each bin aims at an equal share of the rows that are left, and ends between two values.
    """
    rows, count, start = present + zeros, 0, 0
    # The run of equal values from `first` to `last` holds the ranks from `before` to `after`.
    first = last = before = after = 0
    while count < bins - 1 and count < len(cuts):
        share = (rows - start) // (bins - count)
        aim = start + (share if share > 1 else 1)
        if aim >= rows:
            break
        while after <= aim:
            first, before, last = last, after, last + 1
            while last < present and ordered[last] == ordered[first]:
                last += 1
            after += last - first + (zeros if ordered[first] == 0 else 0)
        if before > start and (aim - before <= after - aim or after == rows):
            start, cuts[count] = before, ordered[first]
        elif after < rows:
            start, cuts[count] = after, ordered[last]
        else:
            break
        count += 1
    return count


@kernel()
def close_gaps(codes: Array, levels: Integers, new: Array) -> None:
    """Renumber each column's codes, all below its `levels`, so that every level occurs.

    `new` has room for a number for each level.
    """
    for j in range(len(codes)):
        column, seen = codes[j], 0
        for level in range(levels[j]):
            new[level] = 0
        for i in range(len(column)):
            if new[column[i]] == 0:
                new[column[i]] = 1
                seen += 1
                if seen == levels[j]:
                    break
        if seen < levels[j]:
            seen = 0
            for level in range(levels[j]):
                occurs = new[level]
                new[level] = seen
                seen += occurs
            for i in range(len(column)):
                column[i] = new[column[i]]
            levels[j] = seen
