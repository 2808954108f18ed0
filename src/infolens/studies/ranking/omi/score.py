"""Observed Mutual Information: I(x; y) / H(x) under a Gaussian model of the leading components."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from infolens.core.arrays import Array, Floats, off_device
from infolens.core.errors import InputError, check_choice
from infolens.core.notes import Note, counted, warn_of
from infolens.core.units import Unit, nats_per
from infolens.models.base import OmiModel
from infolens.representations.pixels import Batches, as_images
from infolens.representations.transformer import fitted_batches
from infolens.studies.ranking.omi.convolution import pooled_responses
from infolens.studies.ranking.omi.gaussian import gaussian_information
from infolens.studies.ranking.omi.spectrum import principal_components
from infolens.targets.base import Target
from infolens.targets.reading import make_target

COMPONENTS = 50
ENTROPY_FLOOR = 2.0  # nats, as in the paper
_FEWEST_ROWS = 10


@dataclass(frozen=True)
class OMI:
    """Observed Mutual Information and its parts.

    Attributes
    ----------
    score : float
        ``information / entropy``, a ratio with no unit.
    information, entropy : float
        I(x; y) and H(x) in `unit`.
    interval : (float, float)
        A 95% interval of `information`.
    eigenvalues : ndarray
        The covariance eigenvalues behind H(x), largest first.
    """

    score: float
    information: float
    entropy: float
    interval: tuple[float, float]
    unit: Unit
    eigenvalues: Floats = field(repr=False, compare=False)


def omi(
    x: ArrayLike,
    y: Any,
    model: OmiModel = "linear",
    *,
    representation: str | None = None,
    n_components: int = COMPONENTS,
    task: str | None = None,
    groups: ArrayLike | None = None,
    unit: Unit = "bits",
    random_state: int = 0,
) -> OMI:
    """The Observed Mutual Information of Zilly et al. (arXiv:1912.09399).

    Parameters
    ----------
    x : array of shape (n, height, width, channels), (n, height, width) or (n, features)
        Taken as it is, except that integer images are scaled to have white at 1.
    y : array-like of shape (n,) or (n, targets)
        Classes, numbers or a multilabel target.
    model : {"linear", "conv"}
        "conv" scores the pooled responses of the principal small patches.
    representation : str, optional
        A candidate such as "dct+std" to score instead. It is applied a batch at a time.
    n_components : int
        H(x) is ½ Σ log(2πe λ) over this many covariance eigenvalues, and at least 2 nats.
    task : {"classification", "regression", "multilabel"}, optional
        Inferred from `y` by default.
    groups : array-like of shape (n,), optional
        Rows of one group stay together while the model is cross-validated.
    """
    check_choice("model", model, ("linear", "conv"))
    if n_components < 1:
        raise InputError(f"n_components must be at least 1, not {n_components}.")
    images = _as_rows(x, needs_images=model == "conv" or representation is not None)
    target = make_target(y, task)
    if len(images) != len(target):
        raise InputError(f"x has {counted(len(images), 'row')}, but y has {len(target):,}.")
    if len(images) < _FEWEST_ROWS:
        raise InputError(f"OMI needs at least {_FEWEST_ROWS} rows, not {len(images)}.")
    rows = Batches(images)
    if representation is not None:
        rows = fitted_batches(representation, images, images)
    groups = None if groups is None else np.asarray(off_device(groups))
    result = observe(rows, target, model, groups, unit, random_state, n_components)
    warn_of(floor_notes("x", result))
    return result


def observe(
    rows: Batches,
    target: Target,
    model: OmiModel,
    groups: Array | None,
    unit: Unit,
    random_state: int,
    n_components: int = COMPONENTS,
) -> OMI:
    """`omi` on checked input."""
    per_unit = nats_per(unit)
    rng = np.random.default_rng(random_state)
    seen = pooled_responses(rows, rng) if model == "conv" else rows
    components = principal_components(seen, n_components, rng)
    entropy = max(float(np.log(math.tau * math.e * components.variances).sum()) / 2, ENTROPY_FLOOR)
    shared = gaussian_information(components.scores, target, groups, random_state) / per_unit
    return OMI(
        score=shared.value * per_unit / entropy,
        information=shared.value,
        entropy=entropy / per_unit,
        interval=(shared.low, shared.high),
        unit=unit,
        eigenvalues=components.variances,
    )


def floor_notes(subject: str, result: OMI) -> list[Note]:
    """A note if H(x) was floored, which makes the score look better than it is."""
    if result.entropy > ENTROPY_FLOOR / nats_per(result.unit):
        return []
    message = "H(x) is at its floor of 2 nats, so OMI reflects the small scale alone"
    return [Note("entropy-floor", subject, message)]


def _as_rows(x: ArrayLike, needs_images: bool) -> Array:
    """Checked images, or vectors of floats."""
    if isinstance(x, list | tuple) and x and np.ndim(x[0]) > 1:
        return as_images(x)
    array = np.asarray(off_device(x))
    if array.ndim > 2 or needs_images:
        return as_images(array)
    if array.dtype.kind not in "biuf" or array.size == 0:
        raise InputError(f"x must hold numbers, not {array.dtype} of shape {array.shape}.")
    floats = array if array.dtype.kind == "f" else array.astype(np.float64)
    if not np.isfinite(floats).all():
        raise InputError("x holds NaN or infinite values. Replace or drop them first.")
    return floats.reshape(len(array), -1)
