"""What the analysis of a table finds about its columns."""

from dataclasses import dataclass

import pandas as pd

from infolens.analysis.contents.ranking import Ranking
from infolens.analysis.modelling import Details
from infolens.analysis.tables.additions import Addition
from infolens.analysis.tables.members import MemberResult
from infolens.analysis.tables.relations import InteractingPair, PlaneView, Redundancy
from infolens.analysis.tables.selection import SelectedColumn
from infolens.analysis.tables.tree import Branch
from infolens.analysis.tables.usable import Usable
from infolens.analysis.tables.verdicts import ColumnVerdict
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import scores_better

_MUCH_LOST = 0.1  # of the information in all the columns


@dataclass(frozen=True, eq=False)
class TableDetails(Details):
    """Information is in bits.

    Attributes
    ----------
    all_columns, essential : Usable
        By cross-validation in `folds` folds, each of which selects its own essential columns.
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
    curve : tuple of Usable
        The gain curve. All points but the last come from quicker models.
    members : tuple of MemberResult
        Those of the headline's blend, best first.
    quick : bool
        Whether the columns were selected more roughly than `select` does it.
    caveats : tuple of str
        Sentences on why a better model may be had.
    additions : tuple of Addition
        What the texts, images and sounds add to the other columns: all of them, and then each.
    rankings : tuple of Ranking
        The representations of each column of files.
    group_columns : tuple of str
        Those that name groups, given or inferred. They are not among the `features`.
    """

    all_columns: Usable
    essential: Usable
    loss: Estimate
    folds: int
    features: pd.DataFrame
    verdicts: tuple[ColumnVerdict, ...]
    selected: tuple[SelectedColumn, ...]
    agreement: tuple[int, ...]
    curve: tuple[Usable, ...]
    redundancy: Redundancy
    interactions: tuple[InteractingPair, ...]
    tree: tuple[Branch, ...]
    view: PlaneView | None
    members: tuple[MemberResult, ...]
    quick: bool
    caveats: tuple[str, ...] = ()
    additions: tuple[Addition, ...] = ()
    rankings: tuple[Ranking, ...] = ()
    group_columns: tuple[str, ...] = ()

    @property
    def modelled(self) -> list[str]:
        """The columns that a model of all the columns sees: none that was set aside."""
        return [column.name for column in self.verdicts if column.verdict != "set-aside"]

    @property
    def as_good(self) -> Usable | None:
        """The first point of the gain curve, short of its end, that scores as well as the end."""
        last = self.essential.metrics
        return next((p for p in self.curve[:-1] if not scores_better(last, p.metrics)), None)

    @property
    def loses_some(self) -> bool:
        """Whether the essential columns clearly tell less than all the columns."""
        return self.loss.low > 0

    @property
    def loses_much(self) -> bool:
        """Whether the essential columns clearly tell much less than all the columns."""
        whole = self.all_columns.information.value
        return self.loses_some and self.loss.value > _MUCH_LOST * whole
