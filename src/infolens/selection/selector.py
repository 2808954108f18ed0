"""The scikit-learn selector for "usable" and for every method in `METHODS`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from infolens.columns.typed import ColumnTypes
from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError, check_choice
from infolens.core.notes import warn_of
from infolens.core.progress import Progress, silent
from infolens.core.units import Unit, nats_per
from infolens.information.projection.bottleneck import check_beta, outcome
from infolens.selection.arguments import read_count, read_kept
from infolens.selection.base import TableSelector
from infolens.selection.choosing import Selection, choose, without_silenced
from infolens.selection.methods.scaling import final_factors
from infolens.selection.methods.table import METHODS
from infolens.selection.problem import SelectionProblem
from infolens.selection.together import read_sets, units_of, with_companions
from infolens.selection.usable.choosing import choose_usable

METHOD_NAMES = (*METHODS, "usable")


class FeatureSelector(TableSelector):
    """Select the columns that tell most about a class or a numeric target.

    It takes arrays, sparse matrices and DataFrames with text, dates and missing values.
    Constants and identifiers are set aside.

    Parameters
    ----------
    method : {"jmi", "usable", "cmim", "mrmr", "mi", "gain-ratio", "relief", "forest", "scaling"}
        "jmi", the default, "cmim" and "mrmr" add one column at a time, given those chosen. "mi" and
        "gain-ratio" rank each column alone. "relief" and "forest" weigh all columns together.
        "scaling" fits a factor to each column, and eliminates those with the smallest.
        "usable" drops the columns that add least to held-out models. It reads dates and free text.
    n_features : int or "auto", default="auto"
        How many columns to select, those in `keep` included. "auto" takes every column that does
        better than random probes, bar exact copies; for "usable", the fewest that lose nothing.
    keep : sequence of names or positions, optional
        Columns that are selected first, whatever they tell.
    together : sequence of sequences of names or positions, optional
        Sets of columns that are kept or dropped as one, and count as one in `n_features`.
    task : {"classification", "regression"}, optional
        Inferred from y by default.
    types : {"discrete", "continuous"} or a mapping from columns to these, optional
        Overrides the inferred types. A column named here is never taken for an identifier.
    bins : int, optional
        Quantile bins of continuous columns and targets: by default 3 to 10, more with more rows.
    beta : float, optional
        For "scaling": the factors of the selected columns minimise I(X;Φ) − β I(Φ;Y), where Φ is
        the scaled columns plus noise. An automatic count drops the columns whose factor is 0.
    unit : {"bits", "nats"}, default="bits"
    n_jobs : int, optional
        Threads, as in scikit-learn.
    random_state : int, default=0

    Attributes
    ----------
    selected_ : ndarray of shape (n_selected,)
        Positions of the columns, in the order chosen.
    gains_ : ndarray of shape (n_selected,)
        The method's criterion for each column, at the step that chose it.
    gain_unit_ : str
        `unit`; or "ratio", "weight" or "squared error" where the gains are not information.
    scaling_factors_ : ndarray of shape (columns,), or None
        For "scaling": non-negative, of unit length, and 0 where a column is not selected.
    compression_, relevance_, information_plane_ : float, float and DataFrame, or None
        With `beta`: I(X;Φ) and I(Φ;Y) in `unit`, at that β and at each from 1 to 256.
    notes_ : tuple of Note
        What was set aside or sampled, likely leaks, and why the automatic count stopped.

    References
    ----------
    Fleuret (2004), Fast binary feature selection with conditional mutual information, JMLR 5.
    Brown, Pocock, Zhao and Luján (2012), Conditional likelihood maximisation, JMLR 13.
    """

    # What is routed to a model or a splitter beside the selector passes it by, unless requested.
    __metadata_request__fit: ClassVar = dict.fromkeys(("sample_weight", "groups", "time"), False)

    together: Iterable[Any] | None = None
    scaling_factors_: Floats | None
    compression_: Any
    relevance_: Any
    information_plane_: Any

    def __init__(
        self,
        method: str = "jmi",
        n_features: int | Literal["auto"] = "auto",
        *,
        keep: Iterable[Any] | None = None,
        together: Iterable[Any] | None = None,
        task: str | None = None,
        types: ColumnTypes = None,
        bins: int | None = None,
        beta: float | None = None,
        unit: Unit = "bits",
        n_jobs: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.n_features = n_features
        self.keep = keep
        self.together = together
        self.task = task
        self.types = types
        self.bins = bins
        self.beta = beta
        self.unit = unit
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        """Select columns of `X`. It warns of likely leaks, and of selecting none or too few.

        `sample_weight` says how much each row counts. "usable" keeps the rows of each of the
        `groups` in one fold, and predicts later rows from earlier ones if it has their `time`.
        """
        warn_of(self._select(X, y, silent, sample_weight, groups, time).alerts)
        return self

    def _select(self, X: Any, y: Any, progress: Progress, *about_rows: Any) -> Selection:
        check_choice("method", self.method, METHOD_NAMES)
        by_models, divisor = self.method == "usable", nats_per(self.unit)
        check_beta(self.beta)
        if self.beta is not None and self.method != "scaling":
            raise InputError(f'beta means nothing to {self.method!r}. Set method="scaling".')
        columns, target = self._read(X, y, self.task, self.types, several=by_models)
        kept, sets = read_kept(self.keep, columns), read_sets(self.together, columns.position)
        count = read_count(self.n_features, len(units_of(kept, sets)))
        problem = SelectionProblem(columns, target, self.bins, self._seed(), self.n_jobs, progress)
        problem = self._on_given_rows(problem, *about_rows)
        self.scaling_factors_ = self.compression_ = self.relevance_ = self.information_plane_ = None
        if by_models:
            selection, unit = choose_usable(problem, count, kept, sets), "nats"
        else:
            selection = self._by_criterion(problem, count, kept, sets)
            unit = METHODS[self.method].units[0 if target.discrete else 1]
        self.selected_, self.notes_ = selection.positions, selection.notes
        self.gains_ = selection.gains / (divisor if unit == "nats" else 1)
        self.gain_unit_ = self.unit if unit == "nats" else unit
        return selection

    def _by_criterion(
        self, problem: SelectionProblem, count: int | None, kept: list[int], sets: list[Integers]
    ) -> Selection:
        """Select by one of the `METHODS`, which know single columns only."""
        problem, unheeded = problem.for_counting, tuple(self._unheeded(problem))
        wanted = count
        if count is not None and count <= len(problem.columns):
            # At worst, every column of every set is chosen before the last unit is.
            wanted = min(count + sum(len(members) - 1 for members in sets), len(problem.columns))
        selection = choose(problem, METHODS[self.method], wanted, kept)
        if self.method == "scaling":
            selection = self._scaled(problem, selection, kept)
        notes, alerts = selection.notes + unheeded, selection.alerts + unheeded
        selection = replace(selection, notes=notes, alerts=alerts)
        return with_companions(selection, sets, count) if sets else selection

    def _scaled(
        self, problem: SelectionProblem, selection: Selection, kept: list[int]
    ) -> Selection:
        """Set the attributes that only "scaling" fills, and let `beta` shorten the selection."""
        self.scaling_factors_, channels = final_factors(problem, selection.positions, self.beta)
        if channels and self.n_features == "auto":
            selection = without_silenced(problem, selection, self.scaling_factors_, kept)
        self.compression_, self.relevance_, self.information_plane_ = outcome(
            channels, self.beta, self.unit
        )
        return selection


def fit_quietly(
    selector: FeatureSelector,
    X: Any,
    y: Any,
    progress: Progress = silent,
    groups: Any = None,
    time: Any = None,
) -> FeatureSelector:
    """Fit `selector` for a caller that shows `progress` and `notes_` itself, with no warnings."""
    selector._select(X, y, progress, None, groups, time)
    return selector
