"""What the analysis of a table finds."""

from dataclasses import dataclass, field

import pandas as pd

from infolens.analysis.audit.findings import Audit
from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.tables.relations import InteractingPair, PlaneView, Redundancy
from infolens.analysis.tables.selection import SelectedColumn
from infolens.analysis.tables.tree import Branch
from infolens.core.arrays import Integers
from infolens.core.notes import Note
from infolens.core.units import nats_per
from infolens.scoring.engine import HeldOut
from infolens.scoring.intervals import Estimate
from infolens.targets.base import Target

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
    target : Target
        The labels of all the rows that have any.
    blind_error : float
        The error of always guessing the commonest class, or the median.
    all_columns, selected_columns : Usable
        By cross-validation in `folds` folds, each of which selects its own columns.
    fold_counts : tuple of int
        How many columns each fold selected.
    features : DataFrame
        Every column, best first, as `rank_features` gives them.
    selected : tuple of SelectedColumn
        The columns that JMI selects on all rows, in order.
    agreement : tuple of int
        For each of those, how many folds selected it too.
    curve : tuple of CurvePoint
        The gain curve. In a long table all points but the last rest on fewer folds.
    held_out : HeldOut
        The predictions behind the headline, in nats.
    held_out_rows : ndarray of shape (n,)
        The positions in the table of the rows that models were judged on.
    """

    name: str
    target: Target
    blind_error: float
    all_columns: Usable
    selected_columns: Usable
    fold_counts: tuple[int, ...]
    bounds: Bounds | None
    features: pd.DataFrame
    selected: tuple[SelectedColumn, ...]
    agreement: tuple[int, ...]
    curve: tuple[CurvePoint, ...]
    redundancy: Redundancy
    interactions: tuple[InteractingPair, ...]
    tree: tuple[Branch, ...]
    view: PlaneView | None
    held_out: HeldOut
    held_out_rows: Integers
    diagnosis: Diagnosis
    notes: tuple[Note, ...]
    audit: Audit = field(default_factory=Audit)

    @property
    def leaks(self) -> tuple[str, ...]:
        """The columns through which the target leaks into the figures."""
        leaks = (w for w in self.audit.warnings if w.kind == "leak" and w.undermines)
        return tuple(dict.fromkeys(name for leak in leaks for name in leak.subjects))

    @property
    def samples(self) -> int:
        return len(self.target)

    @property
    def target_entropy(self) -> float:
        """H(y). For numbers it is that of a Laplace density, and depends on the target's units."""
        return self.target.entropy() / nats_per("bits")

    @property
    def folds(self) -> int:
        return len(self.fold_counts)

    @property
    def best(self) -> Usable:
        """The better of all columns and the selected ones: both bound the information below."""
        return max(self.all_columns, self.selected_columns, key=lambda u: u.information.value)

    @property
    def enough(self) -> CurvePoint | None:
        """The fewest columns on the curve that reach nine tenths of the information found."""
        wanted = _NEARLY_ALL * self.best.information.value
        return next((point for point in self.curve if point.information.value >= wanted > 0), None)
