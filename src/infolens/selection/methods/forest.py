"""Information gain: how much of the target's entropy each column's splits remove in a forest."""

import math
import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from infolens.columns.binning import level_codes
from infolens.columns.typed import Columns, blocks
from infolens.core.arrays import Floats
from infolens.models.threads import MANY_CLASSES_WARNING
from infolens.selection.problem import SelectionProblem

_TREES = 100
_LEAF_ROWS = 5  # Smaller leaves mostly credit noise, to the columns with the most values.
_MOST_ROWS = 20_000
_SQUARABLE = 1e-140, 1e140


def forest_gains(problem: SelectionProblem) -> Floats:
    """Each column's gain in the mean tree: nats for classes, squared error for numbers."""
    problem = problem.sampled(_MOST_ROWS, "forest")
    numeric = not problem.target.discrete
    forest = (RandomForestRegressor if numeric else RandomForestClassifier)(
        _TREES,
        criterion="squared_error" if numeric else "entropy",
        max_features="sqrt",
        min_samples_leaf=min(_LEAF_ROWS, max(problem.columns.rows // 20, 1)),
        n_jobs=problem.n_jobs,
        random_state=problem.random_state,
    )
    problem.progress("Growing trees", 0, 1)
    table = _single_precision(problem.columns, problem.random_state)
    # Trees stop where the error is tiny, so a numeric target is learnt at about unit size.
    scale, y = problem.target.scale(), problem.target.values
    spread = 1.0 if scale is None else 2.0 ** round(math.log2(scale.spread[0]))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MANY_CLASSES_WARNING)
        forest.fit(table, y.ravel() / spread if numeric else y)
    problem.progress("Growing trees", 1, 1)
    gains = sum(tree.tree_.compute_feature_importances(normalize=False) for tree in forest) / _TREES
    if numeric:
        return np.asarray(gains * np.clip(spread, *_SQUARABLE) ** 2)
    return np.asarray(gains * math.log(2))  # scikit-learn counts in bits


def _single_precision(columns: Columns, random_state: int) -> Any:
    """The float32 table that trees need. As ranks, values that are huge or close stay apart."""
    if sparse.issparse(columns.matrix) and not np.isnan(columns.matrix.data).any():
        matrix = columns.matrix.astype(np.float64)
        largest = abs(matrix).max(axis=0).toarray().ravel()
        matrix.data /= np.repeat(np.where(largest > 0, largest, 1), np.diff(matrix.indptr))
        matrix = matrix.astype(np.float32)
        matrix.indices = matrix.indices.astype(np.int32)
        matrix.indptr = matrix.indptr.astype(np.int32)
        return matrix
    ranks = np.empty((len(columns), columns.rows), np.float32)
    for part in blocks(np.arange(len(columns)), columns.rows):
        ranks[part] = [level_codes(column) for column in columns.values(part)]
    # Categories are numbered as they first appear, which in a table sorted by y would leak it.
    rng = np.random.default_rng(random_state)
    for position in np.flatnonzero(columns.categorical):
        codes = ranks[position].astype(np.int64)
        ranks[position] = rng.permutation(codes.max() + 1)[codes]
    return ranks.T
