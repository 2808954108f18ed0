"""What the selectors share: reading any table, and handing back its columns unchanged."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from infolens.columns.matrix import check_labels
from infolens.columns.repeats import repeated_rows
from infolens.columns.typed import Columns, ColumnTypes, read_columns
from infolens.core.arrays import Booleans, Integers
from infolens.core.errors import InputError
from infolens.core.frames import as_pandas
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.splits import group_codes, read_times
from infolens.data.weights import read_row_weights
from infolens.information.measures.targets import read_target
from infolens.selection.counting.stores import WIDE_TYPES, as_bytes
from infolens.selection.problem import SelectionProblem
from infolens.targets.base import Target


class TableSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn selector whose `fit` sets `selected_`."""

    random_state: int
    selected_: Integers

    def transform(self, X: Any) -> Any:
        """Reduce `X` to the selected columns, which stay in the table's order."""
        check_is_fitted(self)
        if nw.dependencies.is_polars_lazyframe(X):
            X = X.collect()
        if not nw.dependencies.is_into_dataframe(X):
            return super().transform(_as_table(X))
        frame = X if isinstance(X, pd.DataFrame) else nw.from_native(X, eager_only=True)
        # scikit-learn would make one array of the whole table, and objects of the numbers beside
        # text. A row of zeros is enough for it to check the names and show what `set_output` wants.
        zeros = pd.DataFrame(np.zeros((1, frame.shape[1])), columns=frame.columns)
        sample, positions = super().transform(zeros), self.get_support(indices=True)
        if isinstance(frame, pd.DataFrame):
            reduced = frame.iloc[:, positions]
        else:
            reduced = frame[:, positions.tolist()].to_native()
        if isinstance(sample, pd.DataFrame):
            return as_pandas(reduced)
        if not isinstance(sample, np.ndarray):
            return nw.from_native(reduced).to_polars()
        # `set_output` knows no Arrow, so an Arrow table stays one.
        return reduced if isinstance(X, pa.Table) else as_pandas(reduced).to_numpy()

    def _read(
        self, X: Any, y: Any, task: str | None, types: ColumnTypes, *, several: bool = False
    ) -> tuple[Columns, Target]:
        if isinstance(X, Columns):  # The commands have typed them already.
            self.n_features_in_ = len(X)
            return X, read_target(y, X.rows, task, several=several)
        X = _as_table(as_pandas(X))
        if not hasattr(X, "columns"):
            try:
                X = check_array(X, accept_sparse=True, dtype=None, ensure_all_finite=False)
            except ValueError as error:
                raise InputError(f"X is no table of rows by columns. {error}") from error
        check_labels(X)
        validate_data(self, X, skip_check_array=True)
        columns = read_columns(_narrowed(X), types=types)
        if columns.rows == 1:
            raise InputError("X has 1 sample, which tells nothing. Pass more rows.")
        return columns, read_target(y, columns.rows, task, several=several)

    @staticmethod
    def _on_given_rows(
        problem: SelectionProblem, sample_weight: Any, groups: Any, time: Any = None
    ) -> SelectionProblem:
        """The `problem` with what `fit` was told of its rows, less repeats and weightless rows."""
        rows = problem.columns.rows
        time = None if time is None else read_times(time, rows, "time")
        problem = replace(problem, groups=group_codes(groups, rows), time=time)
        if sample_weight is not None:
            weights = read_row_weights(sample_weight, rows, "sample_weight")
            problem = problem if weights.all() else problem.on_rows(np.flatnonzero(weights))
            weights = weights[weights > 0]
            problem = replace(problem, target=problem.target.weighted(weights))
        return problem.without_repeats(repeated_rows(problem.columns, problem.target))

    @staticmethod
    def _unheeded(problem: SelectionProblem) -> list[Note]:
        """An alert if a method that counts rows was given their groups or their time."""
        given = {"groups": problem.groups, "time": problem.time}
        message = f"has no effect, except with {option('method', 'usable')}"
        return [Note("unused-option", option(n), message) for n in given if given[n] is not None]

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _get_support_mask(self) -> Booleans:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _narrowed(X: Any) -> Any:
    if isinstance(X, pd.DataFrame) and len(set(X.dtypes)) == 1 and X.dtypes.iloc[0] in WIDE_TYPES:
        return pd.DataFrame(as_bytes(X.to_numpy()), columns=X.columns, copy=False)
    return as_bytes(X) if type(X) is np.ndarray else X


def _as_table(X: Any) -> Any:
    """Lists that hold text become objects, so that their numbers and gaps do not turn into text."""
    mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US"
    return np.asarray(X, dtype=object) if mixed else X
