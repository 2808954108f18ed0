"""Contingency tables of many columns against one."""

import numpy as np
from numba import njit

from infolens.core.arrays import Integers


@njit(cache=True, nogil=True)
def count_tables(codes: Integers, target: Integers, levels: int, classes: int) -> Integers:
    """Count uint8 `codes` (columns, rows) against `target`, as (columns, levels, classes)."""
    tables = np.zeros((len(codes), levels, classes), np.int64)
    for j in range(len(codes)):
        for i in range(len(target)):
            tables[j, codes[j, i], target[i]] += 1
    return tables
