"""What the analysis of a table finds."""

from dataclasses import dataclass

import pandas as pd

from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.tables.relations import Pair, Redundancy, View
from infolens.analysis.tables.selection import Step
from infolens.analysis.tables.tree import Branch
from infolens.core.arrays import Integers
from infolens.core.notes import Note
from infolens.scoring.intervals import Estimate

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Usable:
    """Held-out information, and the share of wrong classes or the mean absolute error."""

    information: Estimate
    error: float


@dataclass(frozen=True)
class CurvePoint:
    """The held-out information of the first so many selected `columns`."""

    columns: int
    information: Estimate


@dataclass(frozen=True)
class Bounds:
    """What usable information says of the share of wrong classes.

    Attributes
    ----------
    best_at_most : float
        Hellman and Raviv's bound on the Bayes error, from the low end of the interval.
    at_this_information : float
        Fano's least error for a model with no more than the information found. The true
        information may be higher, so this is no floor for better models.
    """

    best_at_most: float
    at_this_information: float


@dataclass(frozen=True, eq=False)
class TableFindings:
    """The analysis of one target in one table. Information is in bits.

    Attributes
    ----------
    samples : int
        The rows that have a target.
    classes : tuple of str or None
        None for regression.
    target_entropy : float
        H(y). For numbers it is that of a Laplace density, and depends on the target's units.
    blind_error : float
        The error of always guessing the commonest class, or the median.
    all_columns, selected_columns : Usable
        By cross-validation in `folds` folds, each of which selects its own columns.
    fold_counts : tuple of int
        How many columns each fold selected.
    features : DataFrame
        Every column, best first, as `rank_features` gives them.
    selected : tuple of Step
        The columns that JMI selects on all rows, in order.
    agreement : tuple of int
        For each of those, how many folds selected it too.
    curve : tuple of CurvePoint
        The gain curve. In a long table all points but the last rest on fewer folds.
    held_out_rows : ndarray of shape (n,)
        The positions in the table of the rows that models were judged on.
    """

    name: str
    target: str
    samples: int
    classes: tuple[str, ...] | None
    target_entropy: float
    blind_error: float
    all_columns: Usable
    selected_columns: Usable
    fold_counts: tuple[int, ...]
    bounds: Bounds | None
    features: pd.DataFrame
    selected: tuple[Step, ...]
    agreement: tuple[int, ...]
    curve: tuple[CurvePoint, ...]
    leaks: tuple[str, ...]
    redundancy: Redundancy
    interactions: tuple[Pair, ...]
    tree: tuple[Branch, ...]
    view: View | None
    held_out_rows: Integers
    diagnosis: Diagnosis
    notes: tuple[Note, ...]

    @property
    def task(self) -> str:
        return "regression" if self.classes is None else "classification"

    @property
    def folds(self) -> int:
        return len(self.fold_counts)

    @property
    def best(self) -> Usable:
        """The better of all columns and the selected ones: both bound the information below."""
        return better(self.all_columns, self.selected_columns)

    @property
    def enough(self) -> CurvePoint | None:
        """The fewest columns on the curve that reach nine tenths of the information found."""
        wanted = _NEARLY_ALL * self.best.information.value
        return next((point for point in self.curve if point.information.value >= wanted > 0), None)


def better(first: Usable, second: Usable) -> Usable:
    """The one with more information; the first in a tie."""
    return max(first, second, key=lambda usable: usable.information.value)
