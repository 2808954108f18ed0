"""What it costs to code one distribution with the code that is best for another."""

from typing import Any

import pandas as pd
from scipy.special import rel_entr, xlogy

from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.units import Unit, nats_per
from infolens.information.measures.variables import read_weights


def cross_entropy(p: Any, q: Any, *, unit: Unit = "bits") -> float:
    """The mean length −Σ p·log q of the code made for `q`, on outcomes drawn from `p`.

    Parameters
    ----------
    p, q : array-like of one shape, or two pandas objects
        Probabilities or counts; each is divided by its sum. Two Series or two DataFrames, such as
        the results of ``value_counts`` or ``crosstab``, are matched by their labels.
    unit : {"bits", "nats"}

    Returns
    -------
    float
        In `unit`. Infinite if `q` rules out an outcome that `p` allows.
    """
    return abs(float(xlogy(*_distributions(p, q)).sum())) / nats_per(unit)


def kl_divergence(p: Any, q: Any, *, unit: Unit = "bits") -> float:
    """The Kullback-Leibler divergence Σ p·log(p / q): what the wrong code adds to H(p).

    The parameters and the result are as in `cross_entropy`.
    """
    return max(float(rel_entr(*_distributions(p, q)).sum()), 0.0) / nats_per(unit)


def _distributions(p: Any, q: Any) -> tuple[Floats, Floats]:
    first, second = read_weights(p, "p"), read_weights(q, "q")
    if isinstance(p, pd.Series | pd.DataFrame) and isinstance(q, type(p)):
        first, second = (table.to_numpy(float) for table in p.align(q, fill_value=0))
    if first.shape != second.shape:
        raise InputError(
            f"p has shape {first.shape} and q has shape {second.shape}. "
            "Give both the same outcomes, in the same order."
        )
    return first / first.sum(), second / second.sum()
