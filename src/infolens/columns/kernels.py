"""Compiled loops that survey and bin columns. A block has the shape (columns, rows)."""

import numpy as np
from numba import njit

from infolens.core.arrays import Array, Floats, Integers


@njit(cache=True, nogil=True)
def survey_block(ordered: Floats) -> Floats:
    """The fields of `survey.Survey` for each sorted column, as (4, columns)."""
    result = np.zeros((4, len(ordered)))
    for j in range(len(ordered)):
        column = ordered[j, : _count_present(ordered[j])]
        levels, singles, whole, last = 0, 0, True, len(column) - 1
        for i in range(len(column)):
            opens = i == 0 or column[i] != column[i - 1]
            levels += opens
            singles += opens and (i == last or column[i] != column[i + 1])
            whole &= column[i] == np.floor(column[i])
        span = min(column[last] - column[0], 1e300) if whole and levels > 0 else np.nan
        if levels > 0 and (np.isinf(column[0]) or np.isinf(column[last])):
            span = np.inf
        result[0, j], result[1, j], result[2, j], result[3, j] = levels, singles, len(column), span
    return result


@njit(cache=True, nogil=True)
def _count_present(ordered: Floats) -> int:
    present = len(ordered)
    while present > 0 and np.isnan(ordered[present - 1]):
        present -= 1
    return present


@njit(cache=True, nogil=True)
def bin_block(block: Floats, ordered: Floats, bins: int, codes: Array, levels: Integers) -> None:
    """Write each column's quantile bins to `codes`, and their number to `levels`.

    Missing values take the last code. `ordered` is the block with each column sorted.
    """
    cuts = np.empty(bins)
    for j in range(len(block)):
        column, code = block[j], codes[j]
        present = _count_present(ordered[j])
        count = _find_cuts(ordered[j, :present], bins, cuts)
        filled = count + (present > 0)
        for i in range(len(column)):
            code[i] = filled if np.isnan(column[i]) else 0
        for cut in cuts[:count]:
            for i in range(len(column)):
                code[i] += column[i] >= cut
        levels[j] = filled + (present < len(column))


@njit(cache=True, nogil=True)
def _find_cuts(ordered: Floats, bins: int, cuts: Floats) -> int:
    """Write the values that open the second and later bins to `cuts`, and return their number.

    Each bin aims at an equal share of the rows that are left, and ends between two values.
    """
    rows, start, count = len(ordered), 0, 0
    while count < bins - 1 and start < rows:
        aim = start + max((rows - start) // (bins - count), 1)
        if aim >= rows:
            break
        before = after = aim
        while before > start and ordered[before - 1] == ordered[aim]:
            before -= 1
        while after < rows and ordered[after] == ordered[aim]:
            after += 1
        cut_before = before > start and (aim - before <= after - aim or after == rows)
        start = before if cut_before else after
        if start < rows:
            cuts[count] = ordered[start]
            count += 1
    return count


@njit(cache=True, nogil=True)
def close_gaps(codes: Array, levels: Integers) -> None:
    """Renumber each column's codes, all below its `levels`, so that every level occurs."""
    new = np.empty(256, np.uint8)
    for j in range(len(codes)):
        column, seen = codes[j], 0
        new[: levels[j]] = 0
        for code in column:
            if new[code] == 0:
                new[code] = 1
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
