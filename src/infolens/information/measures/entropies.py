"""Entropy and conditional entropy: Shannon's for levels, differential for measurements."""

import math
from typing import Any

import numpy as np
from scipy.stats import iqr

from infolens.columns.binning import joint_codes
from infolens.columns.typed import Columns, ColumnTypes
from infolens.core.arrays import Floats
from infolens.core.notes import Note, warn_of
from infolens.core.units import Unit, nats_per
from infolens.information.measures.estimators.centres import centre_notes
from infolens.information.measures.estimators.counting import corrected_entropy, plugin_entropy
from infolens.information.measures.estimators.gaussian import deviations, gaussian_entropy
from infolens.information.measures.estimators.neighbours import neighbour_entropy
from infolens.information.measures.estimators.parzen import parzen_entropy
from infolens.information.measures.estimators.ranks import NEIGHBOURS
from infolens.information.measures.estimators.table import (
    Estimator,
    are_counts,
    as_variable,
    check_estimator,
    check_weights,
)
from infolens.information.measures.information import dimension_notes, estimate_information
from infolens.information.measures.variables import (
    Variable,
    countable,
    read_sample,
    without_repeats,
)

_NORMAL_IQR = 1.349


def entropy(
    x: Any,
    *,
    estimator: Estimator = "auto",
    unit: Unit = "bits",
    sample_weight: Any = None,
    n_neighbors: int = NEIGHBOURS,
    types: ColumnTypes = None,
) -> float:
    """Estimate the entropy H(x) from a sample.

    Parameters
    ----------
    x : array-like, pandas object or sparse matrix of shape (rows,) or (rows, columns)
        Observations, not probabilities. Several columns are taken jointly.
    estimator : {"auto", "plugin", "corrected", "neighbours", "gaussian", "parzen"}
        "auto" takes the observed frequencies of discrete columns and of whole numbers, and uses
        nearest neighbours for the others. "corrected" allows for levels that were not seen.
    unit : {"bits", "nats"}
    sample_weight, n_neighbors
        As in `mutual_information`.
    types : {"discrete", "continuous"} or dict, optional
        The type of all columns, or of some by name or position.

    Returns
    -------
    float
        In `unit`. Continuous columns add their differential entropy, which depends on their
        scale and may be negative.

    References
    ----------
    Kozachenko and Leonenko, "Sample estimate of the entropy of a random vector", 1987.
    Chao, Wang and Jost, "Entropy and the species accumulation curve", 2013.
    """
    divisor = nats_per(unit)
    check_estimator(estimator, n_neighbors)
    (columns,), weights = read_sample({"x": (x, types)}, sample_weight)
    variable = _variable(columns, estimator, types)
    # The frequencies of levels are the entropy's very subject, so only measurements are thinned.
    if variable.dimensions:
        (columns,), weights = without_repeats([columns], weights)
        variable = _variable(columns, estimator, types)
    nats, notes = _entropy(variable, estimator, weights, n_neighbors)
    warn_of(_probability_notes(columns) + notes)
    return nats / divisor


def conditional_entropy(
    y: Any,
    given: Any,
    *,
    estimator: Estimator = "auto",
    unit: Unit = "bits",
    sample_weight: Any = None,
    n_neighbors: int = NEIGHBOURS,
    y_types: ColumnTypes = None,
    given_types: ColumnTypes = None,
) -> float:
    """Estimate H(y | given), the uncertainty about y that is left, as H(y) − I(y; given).

    The parameters are those of `entropy` and `mutual_information`. The result is in `unit`.
    """
    divisor = nats_per(unit)
    check_estimator(estimator, n_neighbors)
    tables, weights = read_sample({"y": (y, y_types), "given": (given, given_types)}, sample_weight)
    if estimator != "plugin":
        tables, weights = without_repeats(tables, weights)
    options = estimator, weights, n_neighbors
    whole, notes = _entropy(_variable(tables[0], estimator, y_types), *options)
    first, second = (as_variable(table, estimator) for table in tables)
    known, doubts = estimate_information(first, second, Variable.constant(tables[0].rows), *options)
    warn_of(dict.fromkeys(notes + doubts))
    return (whole - known) / divisor


def _probability_notes(columns: Columns) -> list[Note]:
    """SciPy's function of the same name takes probabilities, which invites passing them here."""
    if len(columns) > 1:
        return []
    shares = columns.values()[0]
    if not (0 <= shares.min() <= shares.max() < 1 and abs(shares.sum() - 1) < 1e-6):
        return []
    why = (
        "these values sum to 1, but are read as observations. For the entropy of "
        "probabilities p, call entropy(range(len(p)), sample_weight=p)"
    )
    return [Note("probabilities", "x", why)]


def _variable(columns: Columns, estimator: Estimator, types: ColumnTypes) -> Variable:
    """Under "auto", whole numbers are counted however many there are, unless typed otherwise."""
    if estimator != "auto" or isinstance(types, str):
        return as_variable(columns, estimator)
    counted = countable(columns)
    typed = [columns.position(key) for key in types or ()]
    counted[typed] = columns.discrete[typed]
    return Variable.of(columns, counted)


def _entropy(
    x: Variable, estimator: Estimator, weights: Floats | None, k: int
) -> tuple[float, list[Note]]:
    """H(levels) + h(numbers) − I(levels; numbers), in nats."""
    if estimator == "corrected":
        check_weights(estimator, weights)
        return corrected_entropy(x.codes, weights), []
    nats, notes = plugin_entropy(x.codes, weights), []
    if estimator == "auto" and are_counts(weights):
        notes += _undersampling_notes(x, weights, nats)
    if x.dimensions == 0:
        return nats, notes

    estimator = "neighbours" if estimator == "auto" else estimator
    check_weights(estimator, weights)
    nats += _differential_entropy(x.numbers, estimator, weights, k)
    if estimator != "gaussian":
        notes += dimension_notes(*x.numbers.shape)
    if estimator == "neighbours":
        notes += centre_notes(*x.numbers.shape)
    if estimator != "gaussian" and x.has_atom:
        why = "one value fills a tenth or more of a continuous column, which then has no density"
        notes.append(Note("unreliable", "The estimate is unreliable", why))
    if math.isinf(nats):
        why = "a column is constant or a linear function of others"
        notes.append(Note("unreliable", "The entropy is −∞", why))
    if x.has_levels:
        nothing = Variable.constant(len(x.codes))
        parts = Variable(x.codes, nothing.numbers), Variable(nothing.codes, x.numbers)
        shared, doubts = estimate_information(*parts, nothing, estimator, weights, k)
        nats, notes = nats - shared, list(dict.fromkeys(notes + doubts))
    return nats, notes


def _differential_entropy(
    numbers: Floats, estimator: Estimator, weights: Floats | None, k: int
) -> float:
    """The entropy of the pattern of gaps, and of the values that each pattern has."""
    ceiling = np.inf if np.isnan(numbers).any() else gaussian_entropy(numbers, weights)
    if estimator == "gaussian" or ceiling == -np.inf:
        return ceiling
    patterns = joint_codes(np.isnan(numbers).astype(float))
    nats, totals = plugin_entropy(patterns, weights), np.bincount(patterns, weights)
    for pattern, share in enumerate(totals / totals.sum()):
        rows = patterns == pattern
        block = numbers[:, rows]
        block = block[np.ptp(block, axis=1) > 0]
        if len(block) == 0:
            continue
        spreads = iqr(block, axis=1) / _NORMAL_IQR
        scales = np.where(spreads > 0, spreads, deviations(block))
        block = (block - np.median(block, axis=1, keepdims=True)) / scales[:, None]
        if estimator == "parzen":
            standard = parzen_entropy(block, None if weights is None else weights[rows])
        else:
            standard = neighbour_entropy(block, k)
        nats += share * (standard + np.log(scales).sum())
    return float(nats)


def _undersampling_notes(x: Variable, weights: Floats | None, observed: float) -> list[Note]:
    counts = np.bincount(x.codes, weights)
    if (counts == 1).sum() < 10 or corrected_entropy(x.codes, weights) - observed < 0.05:
        return []
    why = (
        'many values occur only once. Pass estimator="corrected" to allow for unseen values, '
        'or give the type as "continuous" if they are measurements'
    )
    return [Note("unreliable", "The entropy is too low", why)]
