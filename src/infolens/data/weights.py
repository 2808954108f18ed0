"""Weights that say how much each row counts."""

from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.core.frames import as_pandas
from infolens.core.notes import counted
from infolens.data.sampling import stratified_order
from infolens.targets.base import Target

_FEWEST_SAMPLED = (20, 200)  # a quarter of the rows, within these limits


def read_row_weights(weights: Any, rows: int, what: str) -> Floats:
    """Check one weight for each of the `rows`. Messages call them `what`."""
    cells = np.asarray(as_pandas(weights))
    if cells.shape != (rows,):
        raise InputError(
            f"{what} has shape {cells.shape}, but there are {counted(rows, 'row')}. "
            "Give one weight a row."
        )
    numbers = pd.to_numeric(pd.Series(cells), errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (unfit := ~np.isfinite(numbers) | (numbers < 0) | (cells.dtype.kind in "mM")).any():
        raise InputError(
            f"{what} holds {cells[unfit].tolist()[0]!r}. Give each row a weight from 0 up."
        )
    if not numbers.any():
        raise InputError(f"{what} is zero for all rows. Give some a weight above zero.")
    return np.asarray(numbers / numbers.max())


def weighted_sample(target: Target, random_state: int) -> Integers:
    """Ascending rows, each drawn at most once, with a chance in proportion to its weight.

    The heaviest row is certain to be drawn. Where that would leave very few, the next heaviest
    become certain too, and so count for less than they should.
    """
    if (weights := target.weights) is None:
        return np.arange(len(target))
    ascending = np.sort(weights)
    sizes = np.cumsum(ascending) / ascending + np.arange(len(weights))[::-1]
    fewest = min(np.clip(len(weights) / 4, *_FEWEST_SAMPLED), len(weights))
    certain = ascending[sizes >= fewest][-1]
    rng = np.random.default_rng(random_state)
    order = stratified_order(strata := target.strata(), rng)
    order = order[np.argsort(strata[order], kind="stable")]
    # Steps of one along the summed chances draw each stratum's share to within a row.
    reached = np.floor(np.cumsum(np.minimum(weights[order] / certain, 1)) + rng.random())
    return np.sort(order[np.diff(reached, prepend=0) > 0])
