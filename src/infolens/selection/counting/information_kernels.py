"""Compiled loops that turn contingency tables into conditional information and its chance level."""

import math
from typing import Any

import numpy as np

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.compiled import kernel, subroutine

_ASYMPTOTIC_COUNT = 10.0


def measure_tables(tables: Array, margins: Integers, x_log_x: Floats, floor: float) -> Floats:
    """G = 2n·I(X;Y|Z) of each (X, Z, Y) table, and its mean and spread by chance, as (3, tables).

    All tables share the (Z, Y) `margins`. Chance is X shuffled within each level of Z. The spread
    is the variance over twice the mean, which is 1 for a χ² variable. Both are left at 0 for a
    table whose G is at most `floor`.
    """
    sizes, result = margins.sum(axis=1), np.zeros((3, len(tables)))
    shared = x_log_x[sizes].sum() - x_log_x[margins].sum()
    _measure(tables, margins, sizes, shared, x_log_x, floor, result)
    return result


@kernel()
def _measure(
    tables: Array,
    margins: Integers,
    sizes: Integers,
    shared: float,
    x_log_x: Floats,
    floor: float,
    result: Floats,
) -> None:
    strata, classes = margins.shape
    for k in range(len(tables)):
        total = shared
        for x in range(tables.shape[1]):
            for z in range(strata):
                size, part = np.uint64(0), 0.0
                for y in range(classes):
                    size += tables[k, x, z, y]
                    part += x_log_x[tables[k, x, z, y]]
                total += part - x_log_x[size]
        result[0, k] = 2 * total if total > 0 else 0.0
        if result[0, k] > floor:
            result[1, k], result[2, k] = _chance(tables[k], margins, sizes, x_log_x)


@subroutine()
def _chance(
    table: Array, margins: Integers, sizes: Integers, x_log_x: Floats
) -> tuple[float, float]:
    mean = variance = 0.0
    for z in range(len(margins)):
        for x in range(len(table)):
            drawn: Any = np.int64(0)
            for y in range(margins.shape[1]):
                drawn += table[x, z, y]
            if not 0 < drawn < sizes[z]:
                continue
            for y in range(margins.shape[1]):
                if 0 < margins[z, y] < sizes[z]:
                    cell_mean, cell_variance = _cell_moments(
                        drawn, margins[z, y], sizes[z], x_log_x
                    )
                    mean += cell_mean
                    variance += cell_variance
    return mean, (variance / (2 * mean) if mean > 0 else 0.0)


@subroutine()
def _cell_moments(drawn: int, marked: int, rows: int, x_log_x: Floats) -> tuple[float, float]:
    """Mean and variance of a cell's share of G, 2(O ln(O/E) − O + E), for a hypergeometric O."""
    expected = drawn * marked / rows
    if expected >= _ASYMPTOTIC_COUNT:
        # Taylor series about E, to the fourth moment.
        a, b = drawn / rows, marked / rows
        ratio = (1 - a) * (1 - b) * rows / (rows - 1)
        mean = ratio * (1 + (ratio / 2 - (1 - 2 * a) * (1 - 2 * b) / 3) / expected)
        return mean, 2 * mean * mean
    log_expected = math.log(expected)
    weight, total, first, second = 1.0, 0.0, 0.0, 0.0
    for count in range(max(0, drawn + marked - rows), min(drawn, marked) + 1):
        share = 2 * (x_log_x[count] - count * (log_expected + 1) + expected)
        total += weight
        first += weight * share
        second += weight * share * share
        weight *= (drawn - count) * (marked - count)
        weight /= (count + 1.0) * (rows - drawn - marked + count + 1)
        if weight < 1e-9 * total:
            break
    mean = first / total
    return mean, second / total - mean * mean
