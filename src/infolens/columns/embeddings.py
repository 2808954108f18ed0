"""Embeddings and n-grams as models take them: whole for a kernel, and as a few scores for the rest.

The scores are a ridge regression's predictions of the target. Those of a training row are made
without its own label, or the models that learn from them would trust them too much.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from infolens.core.arrays import Floats, Integers
from infolens.core.state import stored
from infolens.targets.base import Target

_MOST_DEVIATIONS = 5
_WIDEST_EXACT, _SKETCHED_AXES = 400, 200
_MOST_SCORES = 8
_PENALTIES = (100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)  # for rows of unit length


@stored("standardisation")
@dataclass(frozen=True, eq=False)
class Standardisation:
    """Clipped standard scores, each times one of the `factors`. A missing value gets 0."""

    mean: Floats
    deviation: Floats
    factors: Floats

    @classmethod
    def fit(cls, inputs: Floats, weights: Floats) -> Self:
        """Each feature counts by its share of the `weights`. A row may be missing as a whole."""
        if (missing := np.isnan(inputs[:, 0])).any():
            inputs = inputs[~missing] if not missing.all() else np.zeros_like(inputs)
        deviation = inputs.std(axis=0)
        deviation[(np.ptp(inputs, axis=0) == 0) | (deviation == 0)] = np.inf  # It may underflow.
        return cls(inputs.mean(axis=0), deviation, np.sqrt(weights, dtype=inputs.dtype))

    def transform(self, inputs: Floats) -> Floats:
        scores = inputs - self.mean
        scores /= self.deviation
        scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=scores)
        scores *= self.factors
        return np.nan_to_num(scores, copy=False)


@stored("tf-idf")
@dataclass(frozen=True, eq=False)
class TfIdf:
    """The hashed n-grams that recur in training rows, by their `buckets`, and their `rarity`."""

    buckets: Integers
    rarity: Floats

    @classmethod
    def fit(cls, counts: Any) -> Self:
        rows = np.bincount(counts.indices)
        buckets = np.flatnonzero(rows > 1)
        return cls(buckets, np.asarray(1 + np.log(counts.shape[0] / rows[buckets]), np.float32))

    def transform(self, counts: Any) -> Any:
        """Sparse rows of unit length."""
        rows = counts[:, self.buckets].astype(np.float32)
        rows.data = (1 + np.log(rows.data)) * self.rarity[rows.indices]
        lengths = sparse.linalg.norm(rows, axis=1) if len(self.buckets) else np.ones(rows.shape[0])
        rows.data /= np.repeat(lengths, np.diff(rows.indptr))
        return rows


@stored("ridge-scores")
@dataclass(frozen=True, eq=False)
class RidgeScores:
    """The `weights`, of shape (width, scores), that sum up what an embedding tells of a target."""

    weights: Floats

    @classmethod
    def fit(cls, rows: Floats, known: Target) -> tuple[Self, Floats]:
        """Learn from standardised `rows`, and give each one's leave-one-out scores."""
        wanted, basis = _centred_labels(known), _principal_axes(rows)
        components = (rows @ basis.astype(rows.dtype)).astype(np.float64)
        squares = components**2
        variances, products = squares.sum(axis=0), components.T @ wanted
        of_the_mean = 1 / max(len(rows), 2)

        def solved(penalty: float) -> tuple[Floats, Floats]:
            weights = products / (variances + penalty)[:, np.newaxis]
            # The mean was learnt from these rows too. Without its share they would seem to fit.
            leverage = (squares @ (1 / (variances + penalty)) + of_the_mean)[:, np.newaxis]
            return weights, (components @ weights - leverage * wanted) / (1 - leverage)

        weights, scores = min(map(solved, _PENALTIES), key=lambda x: ((wanted - x[1]) ** 2).sum())
        # The scores of many classes are cut down to the directions in which they vary most.
        variation, directions = np.linalg.eigh(scores.T @ scores)
        count = min(int((variation > 1e-9 * variation[-1]).sum()), _MOST_SCORES)
        directions = directions[:, ::-1][:, : max(count, 1)]
        return cls(basis @ weights @ directions), scores @ directions

    def transform(self, rows: Floats) -> Floats:
        return rows @ self.weights


def _centred_labels(known: Target) -> Floats:
    if known.discrete:
        indicators = -known.weighted(None).blind_gradient()
        return np.asarray(indicators - indicators.mean(axis=0))
    values = known.values.clip(*np.quantile(known.values, [0.01, 0.99], axis=0))
    spread = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))


def _principal_axes(rows: Floats) -> Floats:
    """Of shape (width, axes). The leading axes of wide rows come from a random sketch of them."""
    if rows.shape[1] <= _WIDEST_EXACT:
        return np.linalg.eigh((rows.T @ rows).astype(np.float64))[1]
    count = min(_SKETCHED_AXES, len(rows))
    mixing = np.random.default_rng(0).standard_normal((len(rows), count), np.float32)
    sketch = np.linalg.qr((rows.T @ mixing).astype(np.float64))[0]
    return np.asarray(sketch @ _principal_axes(rows @ sketch.astype(rows.dtype)))
