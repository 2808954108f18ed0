"""Fitting several models at once, each on one thread and without the libraries' warnings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from infolens.core.threads import sharing_threads

MANY_CLASSES_WARNING = "The number of unique classes"
"""How scikit-learn's doubt about small classes starts. The task is settled by then."""


@contextmanager
def fitting_quietly() -> Iterator[None]:
    """An input on which a solver is slow to converge is merely one that is hard to learn from."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", MANY_CLASSES_WARNING)
        yield


@contextmanager
def fitting_in_threads(n_jobs: int | None) -> Iterator[None]:
    """Share `n_jobs` threads among the fits in this block. Their number changes no result."""
    # All threads share one list of warning filters. Set here, it is right whichever ends last.
    # Threads within a product of matrices would compete with ours, and round it differently.
    with fitting_quietly(), threadpool_limits(1, "blas"), sharing_threads(n_jobs):
        yield
