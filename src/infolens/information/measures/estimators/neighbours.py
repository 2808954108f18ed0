"""Nearest-neighbour estimators, in nats, for variables of any types and dimensions."""

import numpy as np
from scipy.special import digamma

from infolens.core.arrays import Floats, Integers
from infolens.information.measures.estimators.centres import centre_weights
from infolens.information.measures.estimators.counting import corrected_information, corrected_terms
from infolens.information.measures.estimators.ranks import (
    NEIGHBOURS,
    TAILS,
    PairEstimator,
    normal_scores,
)
from infolens.information.measures.estimators.trees import build_tree
from infolens.information.measures.kernels.balls import lonely_excesses
from infolens.information.measures.kernels.ranks import FAR, UNIT
from infolens.information.measures.kernels.trees import count_inside, neighbour_distances
from infolens.information.measures.variables import Variable

_STEP = 1 / UNIT  # the least distance between two scores that differ


def neighbour_information(x: Variable, y: Variable, z: Variable, k: int = NEIGHBOURS) -> float:
    """I(x; y | z), unclipped. A ball never leaves its row's discrete levels."""
    if x.dimensions + y.dimensions + z.dimensions == 0:
        return corrected_information(x.codes, y.codes, z.codes)
    x, y = (x, y) if x.dimensions >= y.dimensions else (y, x)
    if _is_one_number(x) and z.dimensions == 0 and not z.has_levels:
        pairs = PairEstimator(len(x.codes), k)
        if y.dimensions == 0:
            return float(pairs.numbers_with_classes(x.numbers, y.codes)[0])
        if _is_one_number(y):
            return float(pairs.numbers_with_number(x.numbers, y.numbers[0])[0])
    x, y, z = (Variable(part.codes, normal_scores(part.numbers, TAILS)) for part in (x, y, z))
    return _mean_term(x, y, z, k)


def _is_one_number(variable: Variable) -> bool:
    return variable.dimensions == 1 and not variable.has_levels


def _mean_term(x: Variable, y: Variable, z: Variable, k: int) -> float:
    """The mean of ψ(n_xyz) + ψ(n_z) − ψ(n_xz) − ψ(n_yz), the form of Frenzel and Pompe (2007)."""
    joint = x & y & z
    peers = np.bincount(joint.codes)[joint.codes]
    tree, rows = build_tree(_points(joint))
    weights = centre_weights(joint.numbers, joint.codes)
    # In the tree's order, successive searches share the cache.
    rows = rows[(peers[rows] > 1) & (weights[rows] > 0)]
    centres = _points(joint)[rows]
    radii = np.maximum(neighbour_distances(tree, centres, np.minimum(k, peers[rows] // 2)), _STEP)
    inside = count_inside(tree, centres, radii)
    lonely = np.flatnonzero(inside == 1)
    hits = count_inside(tree, centres[lonely], radii[lonely] + _STEP) - 1

    def shadow(variable: Variable) -> Floats:
        if variable.dimensions == 0:
            return np.asarray(digamma(np.bincount(variable.codes)[variable.codes[rows]]))
        points = _points(variable)
        tree, centres = build_tree(points)[0], points[rows]
        counts = count_inside(tree, centres, radii)
        shell = count_inside(tree, centres[lonely], radii[lonely] + _STEP) - counts[lonely]
        psi = digamma(counts)
        psi[lonely] += lonely_excesses(counts[lonely], shell - hits, hits)
        return np.asarray(psi)

    # A row that is alone in its discrete levels has no neighbours, and is only counted.
    terms = corrected_terms(x.codes, y.codes, z.codes)
    terms[rows] = digamma(inside) + shadow(z) - (shadow(x & z) + shadow(y & z))
    return float(terms @ weights)


def _points(variable: Variable) -> Floats:
    levels = [variable.codes * (FAR / UNIT)] if variable.has_levels else []
    return np.column_stack([*levels, *variable.numbers])


def information_ceiling(outcomes: Integers, k: int = NEIGHBOURS) -> float:
    """The estimate from which on a variable with these `outcomes` looks determined.

    A variable tells about ψ(n) − ψ(k) of itself, and somewhat less of a folded copy such as x².
    Where nearly all values recur, they are counted, and the information is truly finite.
    """
    copies = np.bincount(outcomes)[outcomes]
    k = min(k, len(outcomes) // 2)
    if np.mean(copies <= k) < 0.1:
        return np.inf
    of_itself = float(digamma(len(outcomes)) - digamma(np.maximum(copies, k)).mean())
    return 0.75 * of_itself


def neighbour_entropy(numbers: Floats, k: int = NEIGHBOURS) -> float:
    """The differential entropy of a standardised (d, rows) block, after Kozachenko and Leonenko.

    Ties are read as rounding: a ball's side is that of the grid cells strictly inside it, and a
    column's grid is as fine as its two closest values.
    """
    rows = numbers.shape[1]
    steps = np.array([np.diff(np.unique(column)).min() for column in numbers])
    tree, order = build_tree(numbers.T)
    centres = tree.points[centre_weights(numbers, np.zeros(rows, np.int64))[order] > 0]
    radii = neighbour_distances(tree, centres, np.full(len(centres), min(k, rows // 2)))
    # Equal steps of a decimal grid differ in their last bits, so the ball stays clear of its shell.
    radii = np.maximum(radii - steps.min() / 4, steps.min() / 4)
    sides = (2 * np.ceil(radii[:, None] / steps) - 1) * steps
    inside = count_inside(tree, centres, radii)
    return float(digamma(rows) + np.mean(np.log(sides).sum(axis=1) - digamma(inside)))
