"""Where the ascent sets out from: three informed guesses, and then random directions."""

from collections.abc import Iterator

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.information.projection.ascent import orthonormal

_TIE_BREAK = 1e-3


def starts(
    basis: Floats, groups: Integers, dims: int, rng: np.random.Generator
) -> Iterator[tuple[str, Floats]]:
    """Named orthonormal directions in a whitened `basis`, without end.

    "means" is where the classes' means differ most, as in LDA. "spreads" is where their second
    moments do (Cook and Weisberg's SAVE), which finds rings and XOR. "variance" is PCA.
    """
    rows, axes = basis.shape
    total = basis.T @ basis / rows
    means, spreads = np.zeros((axes, axes)), -total @ total
    for group in np.unique(groups):
        members = basis[groups == group]
        sums, scale = members.sum(axis=0), rows * len(members)
        means += np.outer(sums, sums) / scale
        spreads += np.linalg.multi_dot([members.T, members, members.T, members]) / scale
    # K classes' means span K − 1 directions; the spreads choose any further ones.
    yield "means", _leading(means + _TIE_BREAK * spreads, dims)
    yield "spreads", _leading(spreads, dims)
    yield "variance", np.eye(axes, dims)
    while True:
        yield "random", orthonormal(rng.standard_normal((axes, dims)))


def _leading(symmetric: Floats, count: int) -> Floats:
    return np.linalg.eigh(symmetric)[1][:, : -count - 1 : -1]
