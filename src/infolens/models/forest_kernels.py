"""The compiled loop of a forest's predictions."""

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.core.compiled import kernel, subroutine


@kernel(boundscheck=True)  # The nodes may come from a damaged file.
def add_answers(
    columns: Floats,
    feature: Array,
    threshold: Floats,
    children: Array,
    values: Floats,
    outputs: Array,
    starts: Array,
    totals: Floats,
    rows: Array,
    spans: Array,
) -> None:
    """Add to each row's `totals` the answer of its leaf in one `Tree`.

    Each node deals its span of the `rows` out to its children, which come after it. So it reads
    one of the `columns` only, which stays in the cache. The `spans` start as zeros.
    """
    spans[0, 1] = len(rows)
    for node in range(len(feature)):
        first, end = spans[node, 0], spans[node, 1]
        if first == end:
            continue
        left, right = children[node, 0], children[node, 1]
        if left == node:
            for entry in range(starts[node], starts[node + 1]):
                for row in rows[first:end]:
                    totals[row, outputs[entry]] += values[entry]
            continue
        middle = first + _partition(rows[first:end], columns[feature[node]], threshold[node])
        spans[left, 0], spans[left, 1] = first, middle
        spans[right, 0], spans[right, 1] = middle, end


@subroutine()
def _partition(rows: Array, column: Floats, cut: float) -> int:
    """Move the rows that are not above the `cut` to the front, without a branch, and count them."""
    below = np.uint64(0)
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[below] = rows[below], row
        below += np.uint64(not column[row] > cut)
    return int(np.int64(below))
