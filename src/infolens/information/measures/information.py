"""Mutual information between any two variables, given a third."""

import math
from typing import Any

import numpy as np

from infolens.columns.binning import pair_codes
from infolens.columns.typed import ColumnTypes
from infolens.core.arrays import Floats
from infolens.core.notes import Note, warn_of
from infolens.core.units import Unit, nats_per
from infolens.information.measures.estimators import counting, gaussian
from infolens.information.measures.estimators.centres import centre_notes
from infolens.information.measures.estimators.neighbours import (
    information_ceiling,
    neighbour_information,
)
from infolens.information.measures.estimators.parzen import parzen_information
from infolens.information.measures.estimators.ranks import NEIGHBOURS, normal_scores
from infolens.information.measures.estimators.table import (
    Estimator,
    are_counts,
    as_variable,
    check_estimator,
    check_weights,
)
from infolens.information.measures.variables import Variable, read_sample, without_repeats

DETERMINISTIC = (
    "the relation is deterministic, or too nearly so for this many rows. The true information "
    "may be infinite; the estimate is only a floor that grows with the rows"
)


def mutual_information(
    x: Any,
    y: Any,
    given: Any = None,
    estimator: Estimator = "auto",
    *,
    unit: Unit = "bits",
    sample_weight: Any = None,
    n_neighbors: int = NEIGHBOURS,
    x_types: ColumnTypes = None,
    y_types: ColumnTypes = None,
    given_types: ColumnTypes = None,
) -> float:
    """Estimate the mutual information I(x; y), or I(x; y | given).

    Parameters
    ----------
    x, y, given : array-like, pandas object or sparse matrix of shape (rows,) or (rows, columns)
        Several columns are taken jointly, and rows are matched by position. Numbers, text,
        categories, booleans and dates all work; being missing is a value of its own.
    estimator : {"auto", "plugin", "corrected", "neighbours", "gaussian", "parzen"}
        "auto" counts with a bias correction where all columns are discrete, and otherwise uses
        nearest neighbours. Between three or more continuous columns, it reports the Gaussian
        estimate on their normal scores where that is larger.
    unit : {"bits", "nats"}
    sample_weight : array-like of shape (rows,), optional
        Refused by "neighbours". "corrected" takes whole numbers, as counts of repeated rows.
    n_neighbors : int
        More neighbours give less noise, and more bias where the dependence is strong.
    x_types, y_types, given_types : {"discrete", "continuous"} or dict, optional
        The type of all columns of that argument, or of some by name or position.

    Returns
    -------
    float
        In `unit`. It is never negative, nor above the entropy of a discrete x or y.

    Warns
    -----
    InfolensWarning
        If the relation is deterministic, or there are too few rows for the levels or dimensions.
        If rows are copies of others, and so count once; or if only a sample of them is used.

    References
    ----------
    Kraskov, Stögbauer and Grassberger, "Estimating mutual information", 2004.
    Frenzel and Pompe, "Partial mutual information for coupling analysis", 2007.
    Ross, "Mutual information between discrete and continuous data sets", 2014.
    """
    divisor = nats_per(unit)
    check_estimator(estimator, n_neighbors)
    arguments = {"x": (x, x_types), "y": (y, y_types)}
    if given is not None:
        arguments["given"] = given, given_types
    tables, weights = read_sample(arguments, sample_weight)
    if estimator != "plugin":
        tables, weights = without_repeats(tables, weights)
    first, second, *rest = (as_variable(table, estimator) for table in tables)
    condition = rest[0] if rest else Variable.constant(tables[0].rows)
    nats, notes = estimate_information(first, second, condition, estimator, weights, n_neighbors)
    warn_of(notes)
    return nats / divisor


def estimate_information(
    x: Variable,
    y: Variable,
    z: Variable,
    estimator: Estimator = "auto",
    weights: Floats | None = None,
    k: int = NEIGHBOURS,
) -> tuple[float, list[Note]]:
    """I(x; y | z) in nats, within its bounds, and the reasons to doubt it."""
    if estimator == "gaussian":
        nats = gaussian.gaussian_information(x.numbers, y.numbers, z.numbers, weights)
        return nats, _gaussian_notes(nats, x, y)

    joint = x & y & z
    chosen = _choose(joint, weights) if estimator == "auto" else estimator
    check_weights(chosen, weights)
    if chosen == "plugin":
        nats = counting.plugin_information(x.codes, y.codes, z.codes, weights)
    elif chosen == "corrected":
        nats = counting.corrected_information(x.codes, y.codes, z.codes, weights)
    elif chosen == "parzen":
        nats = parzen_information(x, y, z, weights)
    else:
        nats = neighbour_information(x, y, z, int(k))
    if estimator == "auto" and joint.dimensions > 2:
        nats = max(nats, _copula_information(x, y, z))

    notes = [] if estimator == "plugin" else _sparsity_notes(joint, weights)
    notes += dimension_notes(joint.dimensions, len(joint.codes))
    if chosen == "neighbours":
        notes += centre_notes(joint.dimensions, len(joint.codes))
    if x.dimensions and y.dimensions:
        # A window of fixed width blurs a curve into a band, so only neighbours can tell.
        sharp = neighbour_information(x, y, z, int(k)) if chosen == "parzen" else nats
        if sharp >= max(information_ceiling(side.outcomes, k) for side in (x, y)):
            notes.append(Note("deterministic", "x and y", DETERMINISTIC))
    return max(min(nats, _room(x, z, weights), _room(y, z, weights)), 0.0), notes


def dimension_notes(dimensions: int, rows: int) -> list[Note]:
    """A note where `rows` leave fewer than four steps along each of the continuous `dimensions`."""
    if dimensions <= max(math.log(rows, 4), 2):
        return []
    why = f"{rows:,} rows cannot fill {dimensions} continuous dimensions. Use fewer columns"
    return [Note("unreliable", "The estimate is unreliable", why)]


def _choose(joint: Variable, weights: Floats | None) -> Estimator:
    if joint.dimensions > 0:
        return "neighbours"
    return "corrected" if are_counts(weights) else "plugin"


def _copula_information(x: Variable, y: Variable, z: Variable) -> float:
    """The linear part of the dependence, which needs few rows; 0 where it does not apply."""
    joint = x & y & z
    if z.dimensions or joint.has_levels or np.isnan(joint.numbers).any():
        return 0.0
    # Atoms are far from Gaussian, and the formula would overstate what they share.
    if joint.has_atom:
        return 0.0
    return gaussian.corrected_gaussian_information(*(normal_scores(v.numbers) for v in (x, y)))


def _gaussian_notes(nats: float, x: Variable, y: Variable) -> list[Note]:
    if math.isinf(nats):
        why = "the relation is deterministic and linear, or rows are too few"
        return [Note("deterministic", "x and y", why)]
    # Under independence, 2·rows·nats follows the χ² law of one degree for each pair of columns.
    rows = len(x.codes)
    if x.dimensions * y.dimensions / (2 * rows) <= max(0.1 * nats, 0.05):
        return []
    why = (
        f"{rows:,} rows are few for {x.dimensions} by {y.dimensions} columns, so much of it may "
        "be chance correlation. Use fewer columns"
    )
    return [Note("unreliable", "The estimate is unreliable", why)]


def _room(variable: Variable, z: Variable, weights: Floats | None) -> float:
    """H(variable | the levels of z) as observed, which the information cannot exceed."""
    both = pair_codes(variable.outcomes, z.codes)
    return counting.plugin_entropy(both, weights) - counting.plugin_entropy(z.codes, weights)


def _sparsity_notes(joint: Variable, weights: Floats | None) -> list[Note]:
    counts = np.bincount(joint.codes, weights if are_counts(weights) else None)
    share = (counts == 1).sum() / counts.sum()
    if share <= 0.25:
        return []
    why = (
        f"{share:.0%} of the rows share their discrete values with no other row, as in an "
        'identifier. Use fewer columns or levels, or estimator="plugin" for a whole population'
    )
    return [Note("unreliable", "The estimate is unreliable", why)]
