"""The coordinates in which a projection is sought: whitened columns, and radial functions."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from infolens.core.arrays import Floats
from infolens.information.projection.ascent import draw
from infolens.information.projection.windows import overlaps

_RIDGE = 1.0
_WIDTH = 2.0
_MOST_CENTRES = 100
_ROWS_FOR_A_CENTRE = 8
_CLUSTERED_ROWS = 5000
_ROWS_FOR_AN_AXIS = 3
_FEWEST_AXES, _MOST_AXES = 10, 1000
_NEGLIGIBLE_VARIANCE = 1e-11


def axis_limit(rows: int) -> int:
    """The most principal axes to search. With as many axes as rows, any labels can be fitted."""
    return min(max(rows // _ROWS_FOR_AN_AXIS, _FEWEST_AXES), _MOST_AXES)


def whitening(centred: Floats, most: int) -> Floats:
    """Up to `most` principal axes as columns, each scaled to a little under unit variance.

    The ridge is of the size of the sampling error in the variances. It keeps the faintest axes,
    which are mostly noise, from counting as much as the others.
    """
    rows, columns = centred.shape
    solver = "covariance_eigh" if rows >= columns else "full"
    pca = PCA(min(most, rows, columns), svd_solver=solver).fit(centred)
    variances = pca.explained_variance_
    kept = variances > _NEGLIGIBLE_VARIANCE * variances[0]
    return np.asarray(pca.components_[kept].T / np.sqrt(variances[kept] + _RIDGE * columns / rows))


@dataclass(frozen=True, eq=False)
class RadialBasis:
    """Appends Gaussian bumps round `centres` to the columns, which `factors` weigh in distances."""

    factors: Floats
    centres: Floats
    bandwidth: float
    mean: Floats
    spread: float

    @classmethod
    def fit(cls, matrix: Floats, factors: Floats, rng: np.random.Generator) -> "RadialBasis":
        """Place the centres by k-means, and let each bump reach past its nearest neighbours."""
        points = matrix[draw(len(matrix), _CLUSTERED_ROWS, rng)] * factors
        distinct = len(np.unique(points, axis=0))
        count = min(_MOST_CENTRES, max(len(points) // _ROWS_FOR_A_CENTRE, 2), distinct)
        clusters = KMeans(count, max_iter=10, random_state=int(rng.integers(2**31))).fit(points)
        centres = clusters.cluster_centers_
        gap = np.median(np.sort(squareform(pdist(centres)))[:, min(count - 1, 1)])
        bandwidth = float(_WIDTH * gap / np.sqrt(2)) or 1.0
        bumps = overlaps(points, centres, bandwidth)
        spread = float(np.sqrt(bumps.var(axis=0).mean())) or 1.0
        return cls(factors, centres, bandwidth, bumps.mean(axis=0), spread)

    def __call__(self, matrix: Floats) -> Floats:
        bumps = overlaps(matrix * self.factors, self.centres, self.bandwidth)
        return np.hstack([matrix, (bumps - self.mean) / self.spread])
