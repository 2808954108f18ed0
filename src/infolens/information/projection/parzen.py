"""Quadratic and Shannon MI of Parzen densities, with their gradients at every point."""

import math

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.information.projection.potentials import Potentials, pair_weights
from infolens.information.projection.target_window import WindowedTarget
from infolens.information.projection.windows import overlaps, pull, row_sums

_PAIRS_AT_ONCE = 2**19
_PRIOR_WEIGHT = 0.01


def parzen_potentials(
    features: Floats,
    labels: WindowedTarget,
    bandwidth: float,
    partners: Integers | slice = slice(None),
) -> Potentials:
    """The three potentials and their forces, from the pairs of each row with its `partners`."""
    others, their_labels = features[partners], labels[partners]
    step = max(_PAIRS_AT_ONCE // len(others), 1)
    strips = [slice(start, start + step) for start in range(0, len(features), step)]
    shares = np.concatenate(
        [labels[rows].likeness(their_labels, features.dtype).mean(axis=1) for rows in strips]
    )
    values, forces = np.zeros(3), np.zeros((3, *features.shape))
    for rows in strips:
        near = overlaps(features[rows], others, bandwidth)
        alike = labels[rows].likeness(their_labels, features.dtype)
        weights = pair_weights(alike, shares[rows], shares[partners], shares.mean())
        for term, weight in enumerate(weights):
            weighted = weight * near
            values[term] += weighted.sum()
            forces[term, rows] = 2 * pull(weighted, features[rows], others, bandwidth)
    scale = _peak(features, labels, bandwidth) / (len(features) * len(others))
    return Potentials.of(scale * values, scale * forces)


def quadratic_information(
    features: Floats, labels: WindowedTarget, bandwidth: float
) -> tuple[float, Floats]:
    """Quadratic MI of a batch and the net force, in a third of the time of the three parts."""
    weighted = labels.likeness(labels, features.dtype)
    shares = row_sums(weighted) / len(labels)
    weighted -= shares
    weighted -= (shares - shares.mean())[:, None]
    weighted *= overlaps(features, features, bandwidth)
    scale = _peak(features, labels, bandwidth) / len(labels) ** 2
    # In many dimensions the scale is too small for single precision.
    force = pull(weighted, features, features, bandwidth).astype(np.float64)
    return scale * float(row_sums(weighted).sum()), 2 * scale * force


def shannon_information(
    features: Floats, labels: WindowedTarget, bandwidth: float, noise: Floats | float = 0.0
) -> tuple[float, Floats]:
    """The mean of log q(y | f + noise) / p(y) in nats, and its gradient at every point.

    q is the Parzen posterior of the other rows. As any decoder does, it bounds I(f + noise; Y)
    from below. A small weight on the prior keeps it finite where a row has no neighbour.
    """
    received = features + noise
    near = overlaps(received, features, bandwidth)
    np.fill_diagonal(near, 0)
    weighted = labels.likeness(labels, features.dtype)
    shares = row_sums(weighted) / len(labels)
    weighted *= near
    support = row_sums(weighted) + _PRIOR_WEIGHT * shares
    density = row_sums(near) + _PRIOR_WEIGHT
    weighted /= support[:, None]
    near /= density[:, None]
    weighted -= near
    gradient = pull(weighted, received, features, bandwidth)
    gradient += pull(weighted.T, features, received, bandwidth)
    return float(np.log(support / (density * shares)).mean()), gradient / len(labels)


def channel_noise(features: Floats, bandwidth: float, rng: np.random.Generator) -> Floats:
    """Noise of variance 2σ², under which the Parzen posterior is the Bayes decoder."""
    return (math.sqrt(2) * bandwidth * rng.standard_normal(features.shape)).astype(features.dtype)


def _peak(features: Floats, labels: WindowedTarget, bandwidth: float) -> float:
    """The integral of the product of two joint windows that coincide."""
    return float(labels.peak * (4 * math.pi * bandwidth**2) ** (-features.shape[1] / 2))
