"""Fitting several models at once. Their libraries release Python's lock, so threads suffice."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from joblib import effective_n_jobs
from sklearn.exceptions import ConvergenceWarning

MANY_CLASSES_WARNING = "The number of unique classes"
"""How scikit-learn's doubt about small classes starts. The task is settled by then."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@contextmanager
def fitting_quietly() -> Iterator[None]:
    """An input on which a solver is slow to converge is merely one that is hard to learn from."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", MANY_CLASSES_WARNING)
        yield


def in_threads(
    function: Callable[[_Item], _Result], items: Sequence[_Item], n_jobs: int | None
) -> Iterator[_Result]:
    """Yield `function` of each item, in order. `n_jobs` counts threads as in scikit-learn."""
    threads = min(effective_n_jobs(n_jobs), len(items))
    if threads <= 1:
        yield from map(function, items)
        return
    # All threads share one list of warning filters. Set here, it is right whichever ends last.
    with fitting_quietly(), ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items)
