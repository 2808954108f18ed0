"""The built-in candidates for tables and other vectors."""

from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import QuantileTransformer

from infolens.columns.typed import read_columns
from infolens.core.arrays import Floats
from infolens.core.notes import Note
from infolens.projection.design import Design, fit_design
from infolens.scoring.problems import Problem

_WHITENING_FLOOR = 1e-3  # of the mean eigenvalue


def _raw(problem: Problem) -> Floats:
    design, _ = design_of(problem)
    matrix = design.raw(problem.inputs)
    return np.where(np.isnan(matrix), design.mean, matrix)[:, design.weight > 0]


def _standardised(problem: Problem) -> Floats:
    design, _ = design_of(problem)
    return design(problem.inputs)[:, design.weight > 0]


def _ranked(problem: Problem) -> Floats:
    matrix = _standardised(problem)
    ranks = QuantileTransformer(n_quantiles=min(len(problem.train), 1000), random_state=0)
    uniform = ranks.fit(matrix[problem.train]).transform(matrix)
    return np.asarray((uniform - 0.5) * np.sqrt(12))


def _whitened(problem: Problem) -> Floats:
    matrix = _standardised(problem)
    axes = PCA().fit(matrix[problem.train])
    variances = axes.explained_variance_
    scale = np.sqrt(variances + _WHITENING_FLOOR * variances.mean())
    return np.asarray(axes.transform(matrix) / scale)


VECTOR_MAPS: dict[str, Callable[[Problem], Floats]] = {
    "raw": _raw,
    "standardised": _standardised,
    "ranked": _ranked,
    "whitened": _whitened,
}


def design_of(problem: Problem) -> tuple[Design, tuple[Note, ...]]:
    """How text, gaps and identifiers become numbers, learnt from the training rows."""
    training = problem.training_inputs()
    return fit_design(training, read_columns(training))
