"""The built-in candidates for tables and other vectors."""

from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA

from infolens.columns.encoder import Encoder, Ranks, fit_encoder
from infolens.columns.typed import read_columns
from infolens.core.arrays import Floats
from infolens.studies.ranking.problems import Problem

_WHITENING_FLOOR = 1e-3  # of the mean eigenvalue


def encoder_of(problem: Problem) -> Encoder:
    """How text, gaps and identifiers become numbers, learnt from the training rows."""
    return fit_encoder(read_columns(problem.training_inputs()))


def _raw(problem: Problem) -> Floats:
    encoder = encoder_of(problem)
    matrix = encoder.raw(problem.inputs)
    return np.where(np.isnan(matrix), encoder.mean, matrix)[:, encoder.weight > 0]


def _standardised(problem: Problem) -> Floats:
    encoder = encoder_of(problem)
    return encoder.standardised(problem.inputs)[:, encoder.weight > 0]


def _ranked(problem: Problem) -> Floats:
    """Ranks, scaled to unit variance."""
    scores = _standardised(problem)
    return np.asarray((Ranks.fit(scores[problem.train]).of(scores) - 0.5) * np.sqrt(12))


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
