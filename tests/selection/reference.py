"""Slow and obvious versions of what the selectors compute. Information is in bits."""

from collections import Counter
from math import log2

import numpy as np


def entropy(*columns):
    counts = Counter(zip(*(column.tolist() for column in columns), strict=True))
    rows = len(columns[0])
    return -sum(count / rows * log2(count / rows) for count in counts.values())


def information(x, y, given=None):
    z = np.zeros(len(x)) if given is None else given
    return entropy(x, z) + entropy(y, z) - entropy(x, y, z) - entropy(z)


CRITERIA = {
    "cmim": lambda x, y, chosen: min([information(x, y), *(information(x, y, s) for s in chosen)]),
    "jmi": lambda x, y, chosen: np.mean([information(x, y, s) for s in chosen]),
    "mrmr": lambda x, y, chosen: information(x, y) - np.mean([information(x, s) for s in chosen]),
}


def forward(method, X, y, count, keep=()):
    """The chosen positions and their scores, computed afresh at every step, bar copies."""
    order, gains = [], []
    for step in range(count):
        chosen = [X[:, j] for j in order]
        scores = {
            j: CRITERIA[method](X[:, j], y, chosen) if chosen else information(X[:, j], y)
            for j in range(X.shape[1])
            if not any(entropy(X[:, j]) == entropy(s) == entropy(X[:, j], s) for s in chosen)
        }
        best = keep[step] if step < len(keep) else max(scores, key=lambda j: round(scores[j], 10))
        order.append(best)
        gains.append(scores[best])
    return order, gains


def _differences(X, row):
    return np.abs(X - X[row]) / np.ptp(X, axis=0)


def _nearest(differences, among, count):
    return among[np.argsort(differences[among].sum(axis=1))[:count]]


def relieff(X, y, neighbours):
    """ReliefF on continuous columns."""
    rows, weights = np.arange(len(y)), np.zeros(X.shape[1])
    for row in rows:
        differences = _differences(X, row)
        for label in np.unique(y):
            near = _nearest(differences, rows[(y == label) & (rows != row)], neighbours)
            share = -1 if label == y[row] else np.mean(y == label) / np.mean(y != y[row])
            weights += share * differences[near].mean(axis=0) / len(y)
    return weights


def rrelieff(X, y, neighbours):
    """RReliefF on continuous columns, with all neighbours weighted alike."""
    rows, in_y, in_x, in_both = np.arange(len(y)), 0, 0, 0
    for row in rows:
        differences = _differences(X, row)
        for other in _nearest(differences, rows[rows != row], neighbours):
            gap = abs(y[row] - y[other]) / np.ptp(y) / neighbours
            in_y += gap
            in_x += differences[other] / neighbours
            in_both += gap * differences[other]
    return in_both / in_y - (in_x - in_both) / (len(y) - in_y)
