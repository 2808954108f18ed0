"""The estimators by name: what each accepts, and how it wants its columns."""

from typing import Literal, get_args

import numpy as np

from infolens.columns.typed import Columns
from infolens.core.arrays import Floats
from infolens.core.errors import InputError, check_choice
from infolens.information.measures.variables import Variable, countable

Estimator = Literal["auto", "plugin", "corrected", "neighbours", "gaussian", "parzen"]


def check_estimator(estimator: Estimator, n_neighbors: int) -> None:
    """Refuse an unknown estimator or an impossible number of neighbours."""
    check_choice("estimator", estimator, get_args(Estimator))
    if not isinstance(n_neighbors, int | np.integer) or n_neighbors < 1:
        raise InputError(f"n_neighbors is {n_neighbors!r}. Pass a whole number, 1 or more.")


def are_counts(weights: Floats | None) -> bool:
    """Whether the weights, if any, can be read as the number of times each row occurred."""
    return weights is None or not (weights % 1).any()


def check_weights(estimator: Estimator, weights: Floats | None) -> None:
    """Refuse weights that `estimator` cannot honour."""
    if estimator == "neighbours" and weights is not None:
        raise InputError(
            "The neighbour estimator, which continuous columns get by default, takes no "
            'sample_weight. Pass estimator="parzen" or "gaussian", or "plugin" to count whole '
            "numbers."
        )
    if estimator == "corrected" and not are_counts(weights):
        raise InputError(
            'The corrected estimator needs whole numbers as sample_weight. Pass estimator="plugin".'
        )


def as_variable(columns: Columns, estimator: Estimator) -> Variable:
    """Split `columns` into levels and numbers as `estimator` needs, or refuse them."""
    if estimator in ("plugin", "corrected"):
        if not (counted := countable(columns)).all():
            raise InputError(
                f"{columns.subject(~counted)}: the {estimator} estimator counts values, and these "
                'are continuous. Bin them, give their type as "discrete", or pass estimator="auto".'
            )
        return Variable.of(columns, counted)
    if estimator == "gaussian":
        numbers = columns.values()
        if (unfit := columns.categorical | np.isnan(numbers).any(axis=1)).any():
            raise InputError(
                f"{columns.subject(unfit)}: the gaussian estimator takes no text, categories or "
                'missing values. Pass estimator="auto".'
            )
        return Variable(np.zeros(columns.rows, np.int64), numbers)
    return Variable.of(columns)
