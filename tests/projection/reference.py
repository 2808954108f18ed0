"""Slow, obvious references, and data whose structure is known."""

import numpy as np


def finite_differences(function, point, step=1e-6):
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        shift = np.zeros_like(point)
        shift[index] = step
        gradient[index] = (function(point + shift) - function(point - shift)) / (2 * step)
    return gradient


def plane_grid(reach=9.0, count=181):
    """Points that cover a square, and the area that each stands for."""
    axis = np.linspace(-reach, reach, count)
    return np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2), (axis[1] - axis[0]) ** 2


def integrated_potentials(joint, cell, label_step=1.0):
    """V_in, V_all, V_between and quadratic MI from p(y, f) on a grid, of shape (labels, points)."""
    product = np.outer(joint.sum(axis=1) * cell, joint.sum(axis=0) * label_step)
    integrands = joint**2, product**2, joint * product, (joint - product) ** 2
    return [integrand.sum() * cell * label_step for integrand in integrands]


def noisy_xor(rows, noise_columns, seed=0):
    """y is the XOR of the signs of columns 3 and 7, with a tenth of the labels flipped."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2 + noise_columns))
    return X, (X[:, 3] * X[:, 7] > 0) ^ (rng.random(rows) < 0.1)


def shifted_classes(rows=150, columns=4, seed=0):
    """Two classes whose means differ along column 0 alone."""
    y = np.arange(rows) % 2
    X = np.random.default_rng(seed).normal(size=(rows, columns))
    X[:, 0] += 4 * y
    return X, y
