"""The information bottleneck: how little of X is needed to keep what it says about Y."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InfolensWarning, InputError
from infolens.core.notes import Note
from infolens.core.units import Unit, nats_per
from infolens.information.channels.annealing import MOST_CLUSTERS, Annealer, information
from infolens.information.channels.distributions import as_distribution, as_weights
from infolens.information.channels.iteration import check_stopping, warn_if_unconverged
from infolens.information.channels.samples import count_samples


@dataclass(frozen=True, eq=False)
class Bottleneck:
    """The bottleneck curve, with one point for each β. T is the compressed form of X.

    Attributes
    ----------
    betas : ndarray of shape (points,)
    compression : ndarray of shape (points,)
        I(X;T), in `unit`.
    relevance : ndarray of shape (points,)
        I(T;Y), in `unit`.
    encoders : tuple of ndarray of shape (values of X, clusters)
        p(t|x) at each point. Only clusters in use are kept, so their number varies.
    information : float
        I(X;Y), which the relevance approaches as β grows.
    x_codes : ndarray of shape (samples,), or None for a joint table
        Each sample's row in the encoders: `encoder[x_codes]` is p(t | sample).
    notes : tuple of Note
        What was binned, set aside or approximated.
    unit : {"bits", "nats"}
    """

    betas: Floats
    compression: Floats
    relevance: Floats
    encoders: tuple[Floats, ...]
    information: float
    x_codes: Integers | None
    notes: tuple[Note, ...]
    unit: Unit


def information_bottleneck(
    p_xy: ArrayLike | None = None,
    betas: ArrayLike | None = None,
    *,
    x: Any = None,
    y: Any = None,
    bins: int | None = None,
    unit: Unit = "bits",
    tolerance: float = 1e-7,
    max_iterations: int = 10_000,
) -> Bottleneck:
    """Minimise I(X;T) − β·I(T;Y) over the encoder p(t|x), for each β.

    The problem is not convex: every point is achieved by its encoder, but a better one may exist.
    A larger β never gives less relevance. Nothing is random.

    Parameters
    ----------
    p_xy : array-like of shape (values of X, values of Y)
        Joint probabilities, or counts.
    betas : array-like of shape (points,), optional
        By default, about 50 that run from no relevance to nearly all of I(X;Y).
    x, y : array-like or pandas object of shape (samples,) or (samples, columns)
        Samples to count, in place of `p_xy`.
    bins : int, optional
        The number of quantile bins for continuous samples. By default 3 to 10, by their number.
    unit : {"bits", "nats"}
        β means the same in either.
    tolerance : float
        Stop when a step lowers the objective by less than this, in `unit`.
    max_iterations : int
        For each β. If they are too few, the result comes with an `InfolensWarning`.

    Returns
    -------
    Bottleneck

    References
    ----------
    N. Tishby, F. Pereira and W. Bialek, "The information bottleneck method", 1999.
    """
    nats = nats_per(unit)
    check_stopping(tolerance, max_iterations)
    x_codes: Integers | None = None
    notes: tuple[Note, ...] = ()
    if p_xy is not None and x is None and y is None and bins is None:
        joint = as_distribution(p_xy, "p_xy", 2)
    elif p_xy is None and x is not None and y is not None:
        joint, x_codes, notes = count_samples(x, y, bins)
        _warn_if_sparse(joint, len(x_codes))
    else:
        raise InputError(
            "Pass either a joint table as p_xy, or samples as both x= and y=, which bins= can cut."
        )
    chosen = _default_betas(joint) if betas is None else as_weights(np.ravel(betas), "betas", 1)

    annealer = Annealer(joint[:, joint.any(axis=0)], tolerance * nats, max_iterations)
    solutions = annealer.solve(chosen)
    warn_if_unconverged("The bottleneck", annealer.residual / nats, tolerance, unit)
    if annealer.is_coarse:
        notes += (
            Note(
                "pooled", "x", f"its {len(joint):,} values share {MOST_CLUSTERS} clusters at most"
            ),
        )
    return Bottleneck(
        betas=chosen,
        compression=np.array([solution.compression for solution in solutions]) / nats,
        relevance=np.array([solution.relevance for solution in solutions]) / nats,
        encoders=tuple(solution.encoder.T for solution in solutions),
        information=information(joint) / nats,
        x_codes=x_codes,
        notes=notes,
        unit=unit,
    )


def _default_betas(joint: Floats) -> Floats:
    """Closely spaced around 1/ρ², by which the curve has left the origin, and then ever wider.

    ρ is the maximal correlation of X and Y: the second singular value of p(x,y) / √(p(x) p(y)).
    """
    joint = joint[joint.any(axis=1)][:, joint.any(axis=0)]
    roots = np.sqrt(joint.sum(axis=1))[:, None] * np.sqrt(joint.sum(axis=0))
    correlation = np.linalg.norm(joint / roots - roots, ord=2)
    onset = 1 / correlation**2 if correlation > 1e-6 else 1.0
    spread = np.concatenate([np.linspace(0.6, 0.95, 5), 1 + np.geomspace(0.01, 1000, 44)])
    return np.unique(np.append(np.maximum(onset * spread, 1), 1))


def _warn_if_sparse(joint: Floats, samples: int) -> None:
    # Miller and Madow's first-order bias of I(X;Y), as counted from a table with no empty cell.
    bias = (joint.shape[0] - 1) * (joint.shape[1] - 1) / (2 * samples)
    if bias > max(0.1 * information(joint), 0.01):
        warnings.warn(
            f"{samples:,} samples are few for {joint.shape[0]:,} values of x and "
            f"{joint.shape[1]:,} of y: much of the relevance may be chance. "
            "Pass fewer columns, fewer bins or more samples.",
            InfolensWarning,
            stacklevel=3,
        )
