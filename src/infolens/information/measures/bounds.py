"""Bounds on the Bayes error, and on the bias of plug-in estimates."""

import math
from dataclasses import dataclass
from typing import Any

from scipy.optimize import brentq
from scipy.special import entr

from infolens.core.errors import InputError
from infolens.core.units import Unit, nats_per
from infolens.information.measures.variables import read_weights


@dataclass(frozen=True)
class ErrorBounds:
    """The share of rows that the best possible classifier gets wrong is `lower` to `upper`."""

    lower: float
    upper: float


def error_bounds(
    information: float, class_probabilities: Any, *, unit: Unit = "bits"
) -> ErrorBounds:
    """Bound the Bayes error from the information that the features have about the class.

    Parameters
    ----------
    information : float
        I(x; y) in `unit`. If it is only a lower bound, as usable information is, then `upper`
        holds and `lower` does not.
    class_probabilities : array-like of shape (classes,)
        Probabilities or counts.
    unit : {"bits", "nats"}

    Returns
    -------
    ErrorBounds
        `lower` is Fano's: the least e with H(e) + e·log(K − 1) ≥ H(y | x) for K classes.
        `upper` is Hellman and Raviv's, half of H(y | x) in bits, or the error of always naming
        the commonest class if that is less.

    References
    ----------
    Fano, "Transmission of Information", 1961.
    Hellman and Raviv, "Probability of error, equivocation, and the Chernoff bound", 1970.
    """
    weights = read_weights(class_probabilities, "class_probabilities")
    if weights.ndim != 1:
        raise InputError(f"class_probabilities has shape {weights.shape}. Pass one number a class.")
    shares = weights[weights > 0] / weights.sum()
    whole, known = float(entr(shares).sum()), information * nats_per(unit)
    # The slack admits an entropy that was rounded for print.
    if not -1e-9 <= known <= whole + 0.005:
        raise InputError(
            f"information is {information:g} {unit}, but must lie between 0 and the entropy of the "
            f"classes, {whole / nats_per(unit):g} {unit}. Check the unit and the classes."
        )
    left = min(max(whole - known, 0.0), whole)
    upper = min(left / math.log(2) / 2, 1 - float(shares.max()))
    if upper == 0:
        return ErrorBounds(0.0, 0.0)

    def slack(error: float) -> float:
        return float(entr(error) + entr(1 - error) + error * math.log(len(shares) - 1) - left)

    return ErrorBounds(brentq(slack, 0, upper, xtol=1e-15) if slack(upper) > 0 else upper, upper)


def entropy_bias_bound(levels: float, samples: int, *, unit: Unit = "bits") -> float:
    """The most that the plug-in entropy falls short on average: log(1 + (levels − 1) / samples).

    Parameters
    ----------
    levels : float
        How many values the variable can take, seen or not.
    samples : int
        The number of independent rows.
    unit : {"bits", "nats"}

    References
    ----------
    Paninski, "Estimation of entropy and mutual information", 2003.
    """
    if not (levels >= 1 and samples >= 1):
        raise InputError(
            f"There are {levels} levels and {samples} samples. Pass 1 or more of each."
        )
    # Logs of whole numbers are taken first, since images have more levels than a float holds.
    return (math.log(samples - 1 + levels) - math.log(samples)) / nats_per(unit)


def information_bias_bound(
    x_levels: float, y_levels: float, samples: int, *, unit: Unit = "bits"
) -> float:
    """The most by which the plug-in mutual information is off on average, in `unit`.

    I = H(x) + H(y) − H(x, y), and every plug-in entropy falls short. So the bias lies between
    minus the bounds of the two marginal entropies and plus the bound of the joint one.

    Parameters
    ----------
    x_levels, y_levels : float
        How many values each variable can take.
    samples : int
        The number of independent rows.
    unit : {"bits", "nats"}

    References
    ----------
    Zilly, Hetzel, Censi and Frazzoli, "Information lies in the eye of the beholder", Lemma 2.
    A later version is arXiv:1912.09399.
    """
    of_x, of_y, of_both = (
        entropy_bias_bound(levels, samples, unit=unit)
        for levels in (x_levels, y_levels, x_levels * y_levels)
    )
    return max(of_x + of_y, of_both)
