"""What the analysis of a table finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from infolens.analysis.diagnosis import Diagnosis
from infolens.analysis.tables.relations import InteractingPair, PlaneView, Redundancy
from infolens.analysis.tables.selection import SelectedColumn
from infolens.analysis.tables.tree import Branch
from infolens.analysis.tables.verdicts import ColumnVerdict
from infolens.core.arrays import Integers
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric
from infolens.targets.base import Target

_MUCH_LOST = 0.1  # of the information in all the columns


@dataclass(frozen=True)
class Usable:
    """Held-out information, the share of wrong classes or the mean absolute error, and metrics."""

    information: Estimate
    error: float
    metrics: Mapping[str, Metric]


@dataclass(frozen=True)
class CurvePoint:
    """The held-out information of the first so many essential `columns`, and their metrics."""

    columns: int
    information: Estimate
    metrics: Mapping[str, Metric]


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
        By cross-validation in `folds` folds, each of which selects its own essential columns.
    relevant_columns : Usable or None
        The same for all the columns that beat random probes, if they did better than either.
    loss : Estimate
        How much more all columns tell than the essential ones, on the same rows.
    features : DataFrame
        Every column, best first, as `rank_features` gives them.
    verdicts : tuple of ColumnVerdict
        One for each of those.
    selected : tuple of SelectedColumn
        The essential columns, which "usable" selects on all rows, in order.
    agreement : tuple of int
        For each of those, how many folds selected it too.
    curve : tuple of CurvePoint
        The gain curve. All points but the last come from quicker models.
    held_out : HeldOut
        The predictions behind the headline, in nats.
    held_out_rows : ndarray of shape (n,)
        The positions in the table of the rows that models were judged on.
    options : mapping
        The options that `select` needs to find the same essential columns, by parameter name.
    """

    name: str
    target: Target
    blind_error: float
    all_columns: Usable
    selected_columns: Usable
    relevant_columns: Usable | None
    loss: Estimate
    folds: int
    bounds: Bounds | None
    features: pd.DataFrame
    verdicts: tuple[ColumnVerdict, ...]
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
    options: Mapping[str, Any] = field(default_factory=dict)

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
    def best(self) -> Usable:
        """The best of the sets of columns, each of which bounds the information below."""
        if self.relevant_columns is not None:
            return self.relevant_columns
        return max(self.all_columns, self.selected_columns, key=lambda u: u.information.value)

    @property
    def loses_much(self) -> bool:
        """Whether the essential columns clearly tell much less than all the columns."""
        whole = self.all_columns.information.value
        return self.loss.low > 0 and self.loss.value > _MUCH_LOST * whole

    @property
    def model(self) -> str:
        """The model behind the headline, in words."""
        if self.relevant_columns is not None:
            return "a blend of linear and tree models on every column that is not noise"
        seen = "all the" if self.best is self.all_columns else "the essential"
        return f"a blend of linear and tree models on {seen} columns"
