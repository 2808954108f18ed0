"""Entropy and information of discrete variables, in nats, from their int64 codes."""

import numpy as np
from scipy.integrate import quad
from scipy.special import digamma, entr

from infolens.columns.binning import joint_codes, pair_codes
from infolens.core.arrays import Array, Floats, Integers
from infolens.information.measures.kernels.balls import lonely_excesses


def count_entropy(counts: Array) -> Floats:
    """The entropy of the distributions that are proportional to `counts` along the last axis."""
    return np.asarray(entr(counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1))


def plugin_entropy(codes: Integers, weights: Floats | None = None) -> float:
    """The entropy of the observed frequencies."""
    return float(count_entropy(np.bincount(codes, weights)))


def corrected_entropy(codes: Integers, weights: Floats | None = None) -> float:
    """The estimator of Chao, Wang and Jost (2013), which allows for levels not yet seen."""
    counts = np.bincount(codes, weights)
    counts, rows = counts[counts > 0], int(counts.sum())
    seen = float(counts @ (digamma(rows) - digamma(counts))) / rows
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    if once == 0 or (twice == 0 and once == 1):
        return seen
    rate = (
        2 * twice / ((rows - 1) * once + 2 * twice) if twice else 2 / ((rows - 1) * (once - 1) + 2)
    )
    # Σ_{j≥1} (1 − rate)^j / (rows − 1 + j), as an integral that does not cancel at large samples.
    tail = quad(
        lambda t: np.exp(-t) * (1 - rate) / (1 - (1 - rate) * np.exp(-t / rows)) / rows, 0, np.inf
    )[0]
    return seen + once / rows * float(tail)


def plugin_information(
    x: Integers, y: Integers, z: Integers, weights: Floats | None = None
) -> float:
    """I(x; y | z) of the observed frequencies."""
    cell, x_count, y_count, stratum = _counts_by_row(x, y, z, weights)
    return float(np.average(np.log(cell / x_count * (stratum / y_count)), weights=weights))


def corrected_information(
    x: Integers, y: Integers, z: Integers, weights: Floats | None = None
) -> float:
    """I(x; y | z), unclipped and with mean 0 under independence. Weights count repeated rows."""
    return float(np.average(corrected_terms(x, y, z, weights), weights=weights))


def corrected_terms(x: Integers, y: Integers, z: Integers, weights: Floats | None = None) -> Floats:
    """What each row adds to `corrected_information`."""
    return _cell_terms(*_counts_by_row(x, y, z, weights))


def table_information(tables: Integers) -> Floats:
    """`corrected_information` of each table in a stack of shape (tables, x levels, y levels)."""
    table, x, y = np.nonzero(tables)
    cells, x_counts, y_counts = tables[table, x, y], tables.sum(axis=2), tables.sum(axis=1)
    rows = x_counts.sum(axis=1)
    terms = _cell_terms(cells, x_counts[table, x], y_counts[table, y], rows[table])
    return np.asarray(np.bincount(table, cells * terms) / rows)


def _counts_by_row(x: Integers, y: Integers, z: Integers, weights: Floats | None) -> list[Array]:
    """For each row, the rows that share its (x, y, z), its (x, z), its (y, z) and its z."""
    xz, yz = pair_codes(x, z), pair_codes(y, z)
    return [np.bincount(codes, weights)[codes] for codes in (pair_codes(xz, y), xz, yz, z)]


def _cell_terms(cell: Array, x_count: Array, y_count: Array, rows: Array) -> Floats:
    """The term of `ball_kernels`, with a cell as the ball."""
    terms = (digamma(cell) + digamma(rows)) - (digamma(x_count) + digamma(y_count))
    if (alone := cell == 1).any():
        # The rarer of the row's two levels grows, through the other rows, until it meets company.
        inside, hits = np.minimum(x_count, y_count)[alone], np.maximum(x_count, y_count)[alone] - 1
        misses = rows[alone] - inside - hits
        case = joint_codes(np.array([inside, misses, hits], float))
        first = np.unique(case, return_index=True)[1]
        terms[alone] -= lonely_excesses(inside[first], misses[first], hits[first])[case]
    return np.asarray(terms)
