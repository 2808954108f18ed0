"""The trained model that a user keeps, whatever its data and its family."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from infolens.api.cluster import on_cluster
from infolens.api.lazy_predictions import ColumnsOf, lazy_predictions
from infolens.api.loading import ReadingOptions
from infolens.api.model_file import ModelState, read_state, write_state
from infolens.api.predictions import Predictions, Predictor
from infolens.core.arrays import Array
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import counted, warn_of
from infolens.core.options import given, refuse_options
from infolens.core.progress import Progress, silent
from infolens.data.tables.frames import is_dask_frame
from infolens.evaluation.calibration import Calibration
from infolens.models.pipelines.base import FullPipeline
from infolens.models.pipelines.images import FromScratch, ImagePipeline
from infolens.representations.transformer import Representation, as_transformer
from infolens.studies.search.model import SearchedNetwork
from infolens.targets.base import Target

if TYPE_CHECKING:
    from torch import nn


class _Options(TypedDict, total=False):
    device: str
    scheduler: Any
    progress: Progress | bool
    encoding: str
    delimiter: str
    decimal: str
    sheet: str
    no_header: bool
    transpose: bool


class Model:
    """A trained model, from `Analysis.model`, `fit_image_model` or `load_model`."""

    def __init__(
        self, pipeline: FullPipeline, target: Target, calibration: Calibration | None = None
    ) -> None:
        self._state = ModelState.of(pipeline, target, calibration)

    def predict(self, data: Any, **options: Unpack[_Options]) -> Any:
        """Each example's class, its numbers, or 0 and 1 for each label of a multilabel target.

        Parameters
        ----------
        data : path, DataFrame, array, or list of image files or arrays
            Whatever `analyze` reads. Labels are not needed, and are ignored. Columns match by name.
        device : str, optional
            "cpu", "cuda" or "mps", for a network.
        scheduler : str or distributed.Client, optional
            A Dask scheduler's address, or a client of it. Its workers then predict files and texts.
        progress : bool or callable
            Whether to show progress in a terminal or a notebook, or a function that is told of it.
        encoding, delimiter, decimal, sheet, no_header, transpose
            How to read a file, as for `analyze`.

        Returns
        -------
        ndarray of shape (n,), or (n, targets) for several
            A file that cannot be read gets None for a class, or else NaN, and a warning. A Dask
            frame gets a lazy Dask frame with the same index, and the column `predicted`.
        """
        if is_dask_frame(data):
            return self._lazily(data, Predictions.decided_columns, **options)
        return np.concatenate([batch.decided() for batch in self._batches(data, **options)])

    def predict_proba(self, data: Any, **options: Unpack[_Options]) -> Any:
        """The probability of each of `classes` or of each label, of shape (n, classes or labels).

        The parameters are those of `predict`.
        """
        if is_dask_frame(data):
            return self._lazily(data, Predictions.probability_columns, **options)
        return np.concatenate([batch.probabilities() for batch in self._batches(data, **options)])

    def predict_interval(self, data: Any, **options: Unpack[_Options]) -> tuple[Any, Any]:
        """The low and the high ends of 95% prediction intervals, each shaped as `predict`'s result.

        They come from the model's errors on held-out examples. The parameters are those of
        `predict`.
        """
        target, calibration = self._state.target, self._state.calibration
        if target.discrete:
            raise InputError("Only numbers have prediction intervals. Call predict_proba.")
        if calibration is None:
            raise InputError(
                "This model was not calibrated on held-out examples, so it has no prediction "
                "intervals. The model of an analysis has them."
            )
        if is_dask_frame(data):
            ends = self._lazily(data, Predictions.interval_columns, **options)
            return ends[list(ends.columns[::2])], ends[list(ends.columns[1::2])]
        low, high = zip(*map(Predictions.interval, self._batches(data, **options)), strict=True)
        return np.concatenate(low), np.concatenate(high)

    def predict_frame(self, data: Any, **options: Unpack[_Options]) -> Any:
        """A DataFrame to join to the data, with the columns that ``infolens predict`` writes.

        A frame of pandas or Dask gives it its index, in place of the column `example`. The
        parameters are those of `predict`.
        """
        if is_dask_frame(data):
            return self._lazily(data, Predictions.all_columns, **options)
        batches = self._batches(data, with_ids=True, **options)
        table = pd.concat(map(Predictions.table, batches), ignore_index=True)
        if isinstance(data, pd.DataFrame):
            return table.drop(columns="example").set_axis(data.index)
        return table

    def save(self, path: PathOrText) -> None:
        """Write the model to a file that `load_model` and ``infolens predict`` open."""
        write_state(self._state, path)

    @property
    def classes(self) -> Array | tuple[str, ...] | None:
        """The classes, in the order of `predict_proba`'s columns. None for other targets.

        They are an array in the type of the training labels or, from a search, a tuple of text.
        """
        if isinstance(pipeline := self._state.pipeline, SearchedNetwork):
            return pipeline.classes
        return self._state.target.classes_as_given()

    @property
    def targets(self) -> tuple[str, ...]:
        """The names of the target columns."""
        return self._state.target.names

    @property
    def network(self) -> nn.Module | None:
        """The PyTorch module of a fine-tuned backbone or of a network from scratch, or None.

        It takes batches of (n, channels, height, width) and gives uncalibrated logits or
        standardised numbers. A searched network takes the output of `representation`, and any
        other takes pixels.
        """
        pipeline = self._state.pipeline
        return pipeline.network() if isinstance(pipeline, ImagePipeline) else None

    @property
    def representation(self) -> Representation | None:
        """The fitted, built-in representation of an image model from scratch, or None."""
        pipeline = self._state.pipeline
        if isinstance(pipeline, FromScratch) and not callable(pipeline.representation):
            return as_transformer(pipeline.representation)
        return None

    @property
    def image_shape(self) -> tuple[int, ...] | None:
        """The (height, width, channels) of the training images at the working size, or None."""
        pipeline = self._state.pipeline
        return pipeline.form.shape if isinstance(pipeline, ImagePipeline) else None

    @property
    def validation_loss(self) -> float | None:
        """A searched network's loss on the validation rows, in its study's unit, or None."""
        return getattr(self._state.pipeline, "validation_loss", None)

    @property
    def test_loss(self) -> float | None:
        """A searched network's loss on the test rows, in its study's unit, or None."""
        return getattr(self._state.pipeline, "test_loss", None)

    def __repr__(self) -> str:
        target = self._state.target
        task = counted(target.outputs, "class", "classes") if target.classes else target.task
        names = ", ".join(map(repr, target.names))
        return f"<Model: {self._state.pipeline.name}; predicts {names} ({task})>"

    def _batches(
        self,
        data: Any,
        *,
        with_ids: bool = False,
        device: str | None = None,
        scheduler: Any = None,
        progress: Progress | bool = True,
        **reading: Any,
    ) -> list[Predictions]:
        with showing(progress) as tell, on_cluster(scheduler, device, tell):
            predictor = Predictor(self._state, ReadingOptions(**reading), device, tell)
            batches = list(predictor.batches(data, with_ids))
        warn_of(predictor.notes)
        return batches

    def _lazily(
        self,
        frame: Any,
        columns: ColumnsOf,
        *,
        device: str | None = None,
        scheduler: Any = None,
        progress: Progress | bool = True,
        **reading: Any,
    ) -> Any:
        """Dask shows the progress, when the frame is computed."""
        refuse_options(given(scheduler=scheduler), "a Dask frame, whose predictions are lazy")
        predictor = Predictor(self._state, ReadingOptions(**reading), device, silent)
        return lazy_predictions(predictor, frame, columns)


def load_model(path: PathOrText) -> Model:
    """Open a saved model. Its file holds arrays and JSON, so no code in it can run.

    Parameters
    ----------
    path : path
        A file from `Model.save` or ``--save-model``; or a study's folder, for its best model; or
        one of a study's model files.
    """
    state = read_state(path)
    return Model(state.pipeline, state.target, state.calibration)
