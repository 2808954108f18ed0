"""Slow and obvious forms of the estimators, which compare every pair of rows."""

from math import comb

import numpy as np
from scipy.special import digamma, ndtri
from scipy.stats import rankdata


def binary_entropy(p):
    return float(-p * np.log2(p) - (1 - p) * np.log2(1 - p))


def gaussian_bits(correlation):
    return float(-0.5 * np.log2(1 - correlation**2))


def gaussian_pair(correlation, shape, seed=0):
    x, noise = np.random.default_rng(seed).normal(size=(2, *np.atleast_1d(shape)))
    return x, correlation * x + np.sqrt(1 - correlation**2) * noise


def distances(numbers=(), levels=(), rows=None):
    """Maximum-norm distances between the rows' normal scores; infinite across discrete levels."""
    result = np.zeros((rows, rows))
    for column in numbers:
        gaps = np.isnan(column)
        ranks = rankdata(column, nan_policy="omit") + gaps.sum() / 2
        scores = np.where(gaps, 24.0, ndtri(0.02 + 0.96 * (ranks - 0.5) / rows))
        result = np.maximum(result, np.abs(scores[:, None] - scores))
    for column in levels:
        result[column[:, None] != column] = np.inf
    return np.rint(result * 1e6)


def neighbour_nats(x, y, z, k):
    """I(x; y | z) from three matrices of distances, in which no row is alone in its levels."""
    terms = []
    for to_x, to_y, to_z in zip(x, y, z, strict=True):
        joint = np.maximum(np.maximum(to_x, to_y), to_z)
        radius = max(np.sort(joint)[min(k, np.isfinite(joint).sum() // 2)], 0.5)
        inside, hits = (joint < radius).sum(), (joint == radius).sum()
        term = digamma(inside)
        for sign, shadow in (1, to_z), (-1, np.maximum(to_x, to_z)), (-1, np.maximum(to_y, to_z)):
            count, misses = (shadow < radius).sum(), (shadow == radius).sum() - hits
            if inside == 1 and misses > 0:
                # The chance that exactly m misses precede the first hit.
                orders = comb(misses + hits, hits)
                chances = [
                    comb(misses + hits - m - 1, hits - 1) / orders for m in range(misses + 1)
                ]
                term += sign * np.dot(chances, digamma(count + np.arange(misses + 1)))
            else:
                term += sign * digamma(count)
        terms.append(term)
    return np.mean(terms)
