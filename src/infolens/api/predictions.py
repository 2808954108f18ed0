"""A model's predictions for new data, a batch at a time, as arrays and as named columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from infolens.api.loading import ReadingOptions
from infolens.api.model_file import ModelState
from infolens.api.new_data import NewData, read_new
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.cluster.spreading import notes_on_cluster
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.models.naming import UnusableError
from infolens.models.pipelines.base import Outputs
from infolens.models.pipelines.spread import Predict, spread
from infolens.models.unseen import Unseen


@dataclass(frozen=True, eq=False)
class Predictions:
    """Calibrated logits or numbers for those `rows` of the `examples` that were not skipped.

    The `answers` are the same but for the thresholds of the user's metric. The `ids` are the
    examples' ID columns. Every method gives a row for each example.
    """

    model: ModelState
    examples: Sequence[Any] | Array
    rows: Integers
    values: Floats
    answers: Floats
    ids: Mapping[str, Any] = field(default_factory=dict)

    def decided(self) -> Array:
        """The class, the numbers, or 0 and 1 for each label."""
        return self._in_every_row(self.model.target.decided(self.answers))

    def probabilities(self) -> Floats:
        return self._in_every_row(self.model.target.probabilities(self.values))

    def interval(self) -> tuple[Floats, Floats]:
        """The low and the high ends, each shaped as `decided`."""
        assert self.model.calibration is not None
        low, high = map(self.model.target.decided, self.model.calibration.interval(self.values))
        return self._in_every_row(low), self._in_every_row(high)

    def decided_columns(self) -> dict[str, Any]:
        return self._by_target(predicted=self.decided())

    def probability_columns(self) -> dict[str, Any]:
        names = (f"p_{name}" for name in self.model.target.classes or self.model.target.names)
        return dict(zip(names, self.probabilities().T, strict=True))

    def interval_columns(self) -> dict[str, Any]:
        low, high = self.interval()
        return self._by_target(low=low, high=high)

    def all_columns(self) -> dict[str, Any]:
        """The IDs come last, so that the others stay in place whether or not the data has any."""
        target = self.model.target
        if target.classes:
            columns = self.decided_columns() | self.probability_columns()
        elif target.discrete:  # Several labels share a cell.
            labels = self._in_every_row(target.answers(self.answers)["predicted"])
            columns = {"predicted": labels} | self.probability_columns()
        elif self.model.calibration is None:
            columns = self.decided_columns()
        else:
            low, high = self.interval()
            columns = self._by_target(predicted=self.decided(), low=low, high=high)
        taken = {"example", *columns}
        return columns | {name + " (ID)" * (name in taken): ids for name, ids in self.ids.items()}

    def table(self) -> pd.DataFrame:
        """What `infolens predict` writes."""
        return pd.DataFrame({"example": self.examples} | self.all_columns())

    def _by_target(self, **arrays: Array) -> dict[str, Any]:
        """A column for each array or, where they have several, for each array and target."""
        if all(values.ndim == 1 for values in arrays.values()):
            return arrays
        targets = enumerate(self.model.target.names)
        return {f"{key} {name}": arrays[key][:, at] for at, name in targets for key in arrays}

    def _in_every_row(self, answers: Array) -> Array:
        """`answers` for `rows`, with None for a skipped example's class and NaN for its numbers."""
        if len(self.rows) == len(self.examples):
            return answers
        are_classes = answers.ndim == 1 and answers.dtype.kind != "f"
        full = np.full((len(self.examples), *answers.shape[1:]), None if are_classes else np.nan)
        full[self.rows] = answers
        return full


@dataclass(eq=False)
class Predictor:
    """Predicts one set of new data. Its `notes` are whole once the last batch has been taken."""

    model: ModelState
    reading: ReadingOptions
    device: str | None
    progress: Progress
    notes: list[Note] = field(default_factory=list, init=False)

    def batches(self, data: Any, with_ids: bool = False) -> Iterator[Predictions]:
        """Read `data` as the model's training data was read, and predict."""
        model, unseen, done = self.model, Unseen(), 0
        predict = spread(model.pipeline)
        for new in read_new(data, model.pipeline, self.reading, self.progress, with_ids):
            outputs = self._outputs(predict, new, done)
            skipped = [(str(new.names[row]), why) for row, why in outputs.skipped.items()]
            if len(skipped) == len(new.names):
                name, why = skipped[0]
                raise InputError(f"Cannot read {name}: {why}. No example is left to predict for.")
            self.notes += [*new.notes, *outputs.notes]
            self.notes += [
                Note("skipped-file", n, f"has no prediction: {why}") for n, why in skipped
            ]
            unseen, done = unseen + outputs.unseen, done + len(new.names)
            rows = np.delete(np.arange(len(new.names)), list(outputs.skipped))
            values, answers = model.calibrated(outputs.values), model.answers(outputs.values)
            yield Predictions(model, new.names, rows, values, answers, new.ids)
        self.notes += [*unseen.notes, *notes_on_cluster()]

    def _outputs(self, predict: Predict, new: NewData, rows_above: int) -> Outputs:
        def within_batch(stage: str, done: int, total: int, detail: str = "") -> None:
            self.progress(stage, done, total, detail or f"below row {rows_above:,}")

        progress = within_batch if rows_above else self.progress
        try:
            return predict(new.inputs, self.device, progress)
        except UnusableError as error:
            raise InputError(f"The model cannot predict these examples: {error}.") from error
