"""Shannon entropy and information, in nats, from Parzen windows. The time is quadratic in rows."""

import numpy as np
from scipy.spatial.distance import cdist

from infolens.columns.typed import blocks
from infolens.core.arrays import Floats
from infolens.information.measures.estimators.ranks import normal_scores
from infolens.information.measures.variables import Variable


def parzen_information(x: Variable, y: Variable, z: Variable, weights: Floats | None) -> float:
    """I(x; y | z), unclipped, with Gaussian windows of one width on the normal scores."""
    x, y, z = (Variable(part.codes, normal_scores(part.numbers)) for part in (x, y, z))
    shares, joint = _shares(weights, len(x.codes)), x & y & z
    width = _width(shares, joint.dimensions)
    xyz, given, xz, yz = (_log_mass(part, shares, width) for part in (joint, z, x & z, y & z))
    return float(shares @ (xyz + given - (xz + yz)))


def parzen_entropy(numbers: Floats, weights: Floats | None) -> float:
    """The differential entropy of a standardised (d, rows) block."""
    dimensions, rows = numbers.shape
    shares = _shares(weights, rows)
    width = _width(shares, dimensions)
    log_mass = _log_mass(Variable(np.zeros(rows, np.int64), numbers), shares, width)
    return float(dimensions * np.log(width * np.sqrt(2 * np.pi)) - shares @ log_mass)


def _shares(weights: Floats | None, rows: int) -> Floats:
    return np.full(rows, 1 / rows) if weights is None else weights / weights.sum()


def _width(shares: Floats, dimensions: int) -> float:
    """Scott's rule for the effective rows, narrowed: averaging logs removes noise, not bias."""
    return float(0.7 * (shares @ shares) ** (1 / (dimensions + 4)))


def _log_mass(variable: Variable, shares: Floats, width: float) -> Floats:
    """The log of the weight in each row's window, among the rows with its discrete levels."""
    mass = np.bincount(variable.codes, shares)[variable.codes]
    if variable.dimensions > 0:
        points = variable.numbers.T / width
        by_level = np.argsort(variable.codes, kind="stable")
        for members in np.split(by_level, np.cumsum(np.bincount(variable.codes))[:-1]):
            others, weights = points[members], shares[members]
            for part in blocks(members, max(len(members), 1)):
                mass[part] = np.exp(-cdist(points[part], others, "sqeuclidean") / 2) @ weights
    # Leaving the row out biases the log down, and keeping it up. This much of it, half of
    # ∫K² / ∫K, cancels the bias to first order.
    own = 2 ** (-variable.dimensions / 2) / 2
    return np.asarray(np.log(np.maximum(mass - shares, 0) + own * shares))
