"""What every family of models can do, and the views of the data that it may be given."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from infolens.columns.encoder import fit_encoder
from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.state import stored
from infolens.data.splits import Fold
from infolens.models.naming import UnusableError
from infolens.representations.pixels import Batches
from infolens.targets.base import Fitted, Target

View = Batches | Columns | Array
"""One form of the input, for every row: images, vectors, or a table's typed columns."""

Input = Literal["images", "arrays", "vectors", "columns"]
"""What a family takes. "arrays" are images or vectors as they come; "vectors" flattens images."""

OmiModel = Literal["linear", "conv"]


@dataclass(frozen=True)
class Training:
    """The settings of one fit. `length` scales how long a network trains."""

    seed: int = 0
    length: float = 1
    device: str = "auto"


@stored("pipeline")
@dataclass(frozen=True, eq=False)
class Pipeline:
    """A `model` behind a fitted `step`, whose `transform` gives what the model takes."""

    step: Any
    model: Fitted

    def predict(self, inputs: Any) -> Floats:
        return self.model.predict(self.step.transform(inputs))


@dataclass(frozen=True, kw_only=True)
class Family(ABC):
    """A kind of model, as one small member that trains quickly.

    Attributes
    ----------
    takes : {"images", "arrays", "vectors", "columns"}
        The form into which a view is brought before `fit` sees it.
    omi_model : {"linear", "conv"}
        The form of OMI that speaks for the family.
    head_start : float
        How far a candidate can lead the baseline here and still not in full training. It is a
        share of what the baseline has learnt, or of what it has left to learn if that is less.
    """

    takes: Input = "vectors"
    omi_model: OmiModel = "linear"
    needs_torch: bool = field(default=False, repr=False)
    head_start: float = 0

    def accepts(self, view: View) -> bool:
        """Any view can become vectors or columns, but only images are images."""
        if isinstance(view, np.ndarray):
            return self.takes != "images" or view.ndim == 4
        return self.takes != "images" or (isinstance(view, Batches) and view.are_images)

    @abstractmethod
    def fit(self, inputs: Any, target: Target, training: Training) -> Fitted:
        """Learn from the training rows' `inputs`, in the form that the family takes."""

    def predict(self, view: View, target: Target, fold: Fold, training: Training) -> Floats:
        """Learn from the fold's training rows of `view`, and predict its held-out rows."""
        if not self.accepts(view):
            raise UnusableError("it needs images")
        inputs = _converted(view, self.takes, fold)
        fitted = self.fit(_rows_of(inputs, fold.train), target.take(fold.train), training)
        return fitted.predict(_rows_of(inputs, fold.held_out))

    def predict_each(
        self, views: Mapping[str, Batches], target: Target, fold: Fold, training: Training
    ) -> Iterator[tuple[str, Floats | UnusableError]]:
        """Each view's predictions, or why it has none. A family may train several at once."""
        for name, view in views.items():
            try:
                yield name, self.predict(view, target, fold, training)
            except UnusableError as error:
                yield name, error


def _rows_of(inputs: Array | Columns, rows: Integers) -> Array | Columns:
    return inputs.take_rows(rows) if isinstance(inputs, Columns) else inputs[rows]


def _converted(view: View, takes: Input, fold: Fold) -> Floats | Columns:
    if isinstance(view, Columns):
        if takes == "columns":
            return view
        return fit_encoder(view.take_rows(fold.train)).standardised(view)
    return in_form(view, takes)


def in_form(view: Batches | Array, takes: Input) -> Floats | Columns:
    """Images or vectors as a family `takes` them."""
    values = view if isinstance(view, np.ndarray) else view.joined()
    if takes in ("images", "arrays"):
        return values
    vectors = np.reshape(values, (len(values), -1))
    return read_columns(vectors) if takes == "columns" else vectors
