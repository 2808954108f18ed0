"""The scikit-learn selector of a Markov blanket."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from infolens.columns.typed import ColumnTypes
from infolens.core.errors import InputError
from infolens.core.notes import Note, warn_of
from infolens.core.units import Unit, nats_per
from infolens.selection.base import TableSelector
from infolens.selection.blanket.search import find_blanket, information_lost
from infolens.selection.choosing import Selection
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import leak_notes


class MarkovBlanketSelector(TableSelector):
    """Select a Markov blanket: columns Φ given which the others tell nothing about the target.

    In a causal graph these are the target's parents, its children and their other parents. It
    takes the same tables as `FeatureSelector`, with discrete, continuous or mixed columns.

    Parameters
    ----------
    alpha : float, default=0.01
        The level of the conditional-independence tests: about the chance that the blanket takes
        in any needless column.
    task : {"classification", "regression"}, optional
        Inferred from y by default.
    types : {"discrete", "continuous"} or a mapping from columns to these, optional
        Overrides the inferred types. A column named here is never taken for an identifier.
    unit : {"bits", "nats"}, default="bits"
    random_state : int, default=0

    Attributes
    ----------
    selected_ : ndarray of shape (n_selected,)
        Positions of the columns, in the order found.
    information_lost_ : float
        An estimate of I(X;Y) − I(Φ;Y) in `unit`, from the most informative columns left out. It
        is near 0 for a true blanket, and errs on the low side.
    notes_ : tuple of Note
        What was set aside or sampled, and likely leaks.

    References
    ----------
    Tsamardinos, Aliferis and Statnikov (2003), Algorithms for large scale Markov blanket discovery.
    Shah and Peters (2020), The hardness of conditional independence testing and the generalised
    covariance measure, Annals of Statistics 48.
    """

    __metadata_request__fit: ClassVar = dict.fromkeys(("sample_weight", "groups"), False)

    def __init__(
        self,
        alpha: float = 0.01,
        *,
        task: str | None = None,
        types: ColumnTypes = None,
        unit: Unit = "bits",
        random_state: int = 0,
    ) -> None:
        self.alpha = alpha
        self.task = task
        self.types = types
        self.unit = unit
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Find the blanket of `y` in `X`, of shape (rows, columns). It warns of likely leaks.

        `sample_weight` says how much each row counts. The tests take rows to be independent, so
        `groups` only give a warning.
        """
        warn_of(self._find(X, y, sample_weight, groups))
        return self

    def _find(self, X: Any, y: Any, *about_rows: Any) -> list[Note]:
        alpha: Any = self.alpha
        if not (isinstance(alpha, Real) and 0 < float(alpha) < 1):
            raise InputError(f"alpha is {alpha!r}. Pass a number between 0 and 1, such as 0.01.")
        divisor = nats_per(self.unit)
        columns, target = self._read(X, y, self.task, self.types)
        problem = SelectionProblem(columns, target, random_state=self._seed())
        problem = self._on_given_rows(problem, *about_rows).for_counting
        candidates = np.flatnonzero(columns.usable)
        blanket = find_blanket(problem, candidates, self.alpha) if len(candidates) else []
        alerts = problem.repeat_notes + self._unheeded(problem) + leak_notes(problem)
        if not blanket:
            message = f"nothing selected: no column depends on the target at alpha={alpha:g}"
            alerts.append(Note("nothing-kept", "Markov blanket", message))
        self.selected_ = np.array(blanket, np.int64)
        self.information_lost_ = information_lost(problem, candidates, blanket) / divisor
        self.notes_ = tuple(dict.fromkeys([*target.notes, *columns.notes, *problem.notes, *alerts]))
        self._gains = problem.relevance[self.selected_] / divisor
        return alerts


def blanket_quietly(
    selector: MarkovBlanketSelector, X: Any, y: Any, groups: Any = None, time: Any = None
) -> Selection:
    """Fit with no warnings. The gain of each column of the blanket is what it tells alone."""
    alerts = selector._find(X, y, None, groups, time)
    return Selection(selector.selected_, selector._gains, selector.notes_, tuple(alerts))
