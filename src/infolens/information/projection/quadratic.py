"""Quadratic mutual information of given features, and the forces on their points."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from infolens.columns.matrix import to_matrix
from infolens.columns.outliers import outlier_limits
from infolens.columns.repeats import repeated_rows
from infolens.columns.typed import read_columns
from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError, check_choice
from infolens.core.notes import Note, warn_of
from infolens.information.measures.estimators.gaussian import deviations
from infolens.information.measures.targets import read_target
from infolens.information.projection.ascent import draw
from infolens.information.projection.mixture import assign_gaussians, mixture_potentials
from infolens.information.projection.parzen import parzen_potentials
from infolens.information.projection.potentials import Potentials
from infolens.information.projection.target_window import WindowedTarget, target_notes

DENSITIES = ("parzen", "mixture")

_MOST_PAIRS = 10**8
_FEWEST_PARTNERS = 1000
_LARGEST_EXPONENT = 600


def quadratic_mutual_information(
    features: Any,
    y: Any,
    *,
    bandwidth: float | None = None,
    density: str = "parzen",
    task: str | None = None,
    random_state: int = 0,
) -> float:
    """Σ_y ∫ (p(y, f) − p(y) p(f))² df, which is zero just when `features` and `y` are independent.

    The result is a density, per unit volume of the features, and not in bits. Compare it only
    between features of the same dimension, at the same bandwidth.

    Parameters
    ----------
    features : array-like of shape (n,) or (n, d)
    y : array-like of shape (n,) or (n, targets)
        Classes, or numbers, which get a Parzen window on their ranks.
    bandwidth : float, optional
        The standard deviation of each window, in the features' own units. By default the
        features are standardised, without regard to extreme outliers, and Silverman's rule sets it.
    density : {"parzen", "mixture"}, default="parzen"
        A window on every row; or up to three Gaussians a class, each widened by the bandwidth.
    task : {"classification", "regression"}, optional
        By default the values of `y` decide.
    random_state : int, default=0
        Seeds the mixtures, and the sample of pairs that serves beyond 10,000 rows.

    References
    ----------
    Torkkola, "Feature extraction by non-parametric mutual information maximization", 2003.
    """
    return information_potentials(
        features, y, bandwidth=bandwidth, density=density, task=task, random_state=random_state
    ).information


def information_potentials(
    features: Any,
    y: Any,
    *,
    bandwidth: float | None = None,
    density: str = "parzen",
    task: str | None = None,
    random_state: int = 0,
) -> Potentials:
    """The three potentials of `quadratic_mutual_information`, whose parameters it shares.

    Returns
    -------
    Potentials
        ``v_in``, ``v_all``, ``v_between`` and ``information`` are floats. ``force_in``,
        ``force_all``, ``force_between`` and their sum ``force`` have shape (n, d): they are the
        gradients of V_in, V_all, −2 V_between and quadratic MI, with the windows held as they are.
        The copies of a repeated row each get the force on that row.
    """
    check_choice("density", density, DENSITIES)
    points = _centred_points(features)
    target = read_target(y, len(points), task, several=True)
    warn_of(note for note in target_notes(target) if note not in target.notes)
    originals: Integers = np.arange(len(points))
    if repeats := repeated_rows(read_columns(points), target):
        warn_of([repeats.note])
        points, target, originals = (
            points[repeats.kept],
            target.take(repeats.kept),
            repeats.originals,
        )
    labels = WindowedTarget.of(target.values)
    (rows, dims), units = points.shape, np.ones(points.shape[1])
    if bandwidth is None:
        spreads = deviations(points.clip(*outlier_limits(points)).T)
        units = np.where(spreads > 0, spreads, 1)
        points, bandwidth = points / units, (4 / ((dims + 2) * rows)) ** (1 / (dims + 4))
    elif not (isinstance(bandwidth, Real) and 0 < float(bandwidth) < math.inf):
        raise InputError(f"bandwidth must be a positive number, not {bandwidth!r}.")
    if dims / 2 * abs(math.log(4 * math.pi * bandwidth**2)) > _LARGEST_EXPONENT:
        raise InputError(
            f"A density in {dims:,} dimensions is beyond floating point at this bandwidth. "
            "Pass a few features, such as those of MMIProjection."
        )

    if density == "mixture":
        classes = labels.groups()
        gaussians = assign_gaussians(points, classes, random_state)
        found = mixture_potentials(points, classes, gaussians, bandwidth)
    else:
        most = max(_MOST_PAIRS // rows, _FEWEST_PARTNERS)
        if rows > most:
            message = f"each row is paired with a sample of {most:,} rows"
            warn_of([Note("sampled", "quadratic MI", message)])
        partners = draw(rows, most, np.random.default_rng(random_state))
        found = parzen_potentials(points, labels, bandwidth, partners)
    return replace(
        found,
        force_in=found.force_in[originals] / units,
        force_all=found.force_all[originals] / units,
        force_between=found.force_between[originals] / units,
    )


def _centred_points(features: Any) -> Floats:
    cells = to_matrix(features, "features")
    matrix, categorical = cells.matrix, cells.categorical
    if categorical.any() or not isinstance(matrix, np.ndarray) or not np.isfinite(matrix).all():
        raise InputError(
            "The features must be a dense table of finite numbers. Encode text and fill missing "
            "values first, or use mutual_information, which takes them as they are."
        )
    points = matrix.astype(np.float64)
    return np.asarray(points - np.median(points, axis=0))
