"""A fitted model of a table that reads raw cells, as a user's model has to."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infolens.columns.coding import Codebook, Coding
from infolens.columns.matrix import check_labels
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.notes import counted
from infolens.core.state import stored
from infolens.core.threads import default_threads, sharing_threads
from infolens.kinds.tabular.plain import Category, Number
from infolens.models.base import Family, Training
from infolens.models.threads import fitting_in_threads
from infolens.models.unseen import Unseen
from infolens.targets.base import Fitted, Target

_CHUNK_CELLS = 2**22
_ROWS_FOR_THREADS = 4096
_MOST_NAMED = 10


@stored("table-model")
@dataclass(frozen=True, eq=False)
class TableModel:
    """A fitted `blend`, the `names` of the columns that it needs, and the `coding` of their cells.

    It holds no cell's text, apart from the words and tags that recur. A kernel keeps its rows'
    embeddings and hashed n-grams.
    """

    names: tuple[str, ...]
    coding: Coding
    blend: Fitted

    @property
    def kinds(self) -> tuple[str, ...]:
        """The name of each column's kind."""
        return tuple(self.coding.kinds.get(at, Number()).name for at in range(len(self.names)))

    def predict(self, inputs: pd.DataFrame) -> Floats:
        """Each member's outputs, of shape (rows, outputs, members). Columns match by name."""
        frame = self._needed(inputs)
        if not len(frame):
            raise InputError("There are no rows to predict. Pass at least one.")
        step = max(_CHUNK_CELLS // max(len(self.names), 64), 64)
        chunks = (self._read(frame.iloc[at : at + step]) for at in range(0, len(frame), step))
        with sharing_threads(default_threads() if len(frame) > _ROWS_FOR_THREADS else 1):
            return np.concatenate(list(map(self.blend.predict, chunks)))

    def unseen(self, inputs: pd.DataFrame) -> Unseen:
        """The categories of `inputs` that were not in the training rows."""
        counts, names = Counter[str](), {}
        for at, kind in self.coding.kinds.items():
            if kind.name == Category.name and at in self.coding.values:
                column = self.names[at]
                counts[column], names[column] = self.coding.unseen(at, inputs[column])
        return Unseen(len(inputs), +counts, names)

    def _needed(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.set_axis(frame.columns.map(str), axis=1)
        present = set(frame.columns.tolist())
        if missing := [name for name in self.names if name not in present]:
            shown = ", ".join(map(repr, missing[:_MOST_NAMED]))
            more = ", …" if len(missing) > _MOST_NAMED else ""
            raise InputError(
                f"The data lacks {counted(len(missing), 'column')} that the model needs: "
                f"{shown}{more}."
            )
        check_labels(frame := frame[list(self.names)])
        return frame

    def _read(self, frame: pd.DataFrame) -> Columns:
        """The blend knows which columns it uses, so none is set aside by these rows."""
        matrix, coding = self.coding.read(frame)
        categorical = np.isin(np.arange(len(self.names)), list(coding.values))
        none = np.zeros_like(categorical)
        return Columns(matrix, self.names, coding, categorical, categorical, none, none)


def fit_table_model(columns: Columns, target: Target, blend: Family, seed: int) -> TableModel:
    """Fit the `blend` on all the rows of `columns`, just as cross-validation does on a fold's."""
    columns = columns.take(np.flatnonzero(columns.modelled))
    with fitting_in_threads(1):
        fitted = blend.fit(columns, target, Training(seed))
    books = {position: _codebook(columns, position) for position in columns.coding.values}
    return TableModel(columns.names, replace(columns.coding, values=books, features={}), fitted)


def _codebook(columns: Columns, position: int) -> Codebook:
    """The labels of these rows. Those that hardly repeat serve only for their features."""
    if columns.identifier[position]:
        return Codebook.of([], [])
    codes = np.unique(columns.values([position]))
    return Codebook.of(columns.coding.names(position), codes[codes >= 0].astype(int).tolist())
