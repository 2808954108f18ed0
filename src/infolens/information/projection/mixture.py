"""Quadratic MI when each class is a mixture of a few Gaussians with full covariances."""

import math

import numpy as np
from sklearn.cluster import KMeans

from infolens.core.arrays import Floats, Integers
from infolens.information.projection.potentials import Potentials, pair_weights

_MOST_IN_A_CLASS = 3
_MOST_IN_ALL = 48
_ROWS_FOR_A_GAUSSIAN = 30


def assign_gaussians(features: Floats, classes: Integers, seed: int) -> Integers:
    """Split each class into as many clusters as its rows support; number them all from 0."""
    names = np.unique(classes)
    most = min(_MOST_IN_A_CLASS, _MOST_IN_ALL // len(names))
    clusters = np.zeros(len(classes), np.int64)
    for name in names:
        rows = features[classes == name]
        count = min(most, len(np.unique(rows, axis=0)) // _ROWS_FOR_A_GAUSSIAN)
        if count > 1:
            clusters[classes == name] = KMeans(count, random_state=seed).fit_predict(rows)
    return classes * _MOST_IN_A_CLASS + clusters


def mixture_potentials(
    features: Floats, classes: Integers, gaussians: Integers, bandwidth: float
) -> Potentials:
    """The potentials of one Gaussian for each code in `gaussians`, widened by the bandwidth.

    A point moves its Gaussian's mean and covariance, and feels the force through both.
    """
    _, first, member, sizes = np.unique(
        gaussians, return_index=True, return_inverse=True, return_counts=True
    )
    dims, masses = features.shape[1], sizes / len(features)
    means = _group_means(features, member, sizes)
    offsets = features - means[member]
    covariances = _group_means(_outer(offsets), member, sizes) + bandwidth**2 * np.eye(dims)

    # ∫ G(f − a, A) G(f − b, B) df = G(a − b, A + B), for every pair of Gaussians.
    summed = covariances[:, None] + covariances
    precisions, gaps = np.linalg.inv(summed), means[:, None] - means
    slopes = np.einsum("abij,abj->abi", precisions, gaps)
    exponents = (slopes * gaps).sum(axis=-1) + np.linalg.slogdet(2 * math.pi * summed)[1]
    near = np.outer(masses, masses) * np.exp(-exponents / 2)
    curvatures = _outer(slopes) - precisions

    alike = (classes[first, None] == classes[first]).astype(float)
    shares = alike @ masses
    values, forces = np.zeros(3), np.zeros((3, *features.shape))
    for term, weight in enumerate(pair_weights(alike, shares, shares, float(shares @ masses))):
        weighted = weight * near
        on_means = -np.einsum("ab,abi->ai", weighted, slopes)
        on_covariances = np.einsum("ab,abij->aij", weighted, curvatures)
        through_both = on_means[member] + np.einsum("nij,nj->ni", on_covariances[member], offsets)
        values[term], forces[term] = weighted.sum(), 2 * through_both / sizes[member, None]
    return Potentials.of(values, forces)


def _outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]


def _group_means(values: Floats, member: Integers, sizes: Integers) -> Floats:
    sums = np.zeros((len(sizes), *values.shape[1:]))
    np.add.at(sums, member, values)
    return np.asarray((sums.T / sizes).T)
