"""Predictions for new data, and the work of `infolens predict`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infolens.api.loading import ReadingOptions
from infolens.api.model_file import ModelState, read_state
from infolens.api.new_data import read_new
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.files import guarding_inputs
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.data.tables.writing import check_table_output, write_table
from infolens.models.naming import UnusableError


@dataclass(frozen=True, eq=False)
class Predictions:
    """Calibrated logits or numbers for those `rows` of the `examples` that were not skipped.

    The `answers` are the same but for the thresholds of the user's metric.
    """

    examples: Sequence[Any]
    rows: Integers
    values: Floats
    answers: Floats
    notes: Sequence[Note]

    def in_every_row(self, answers: Array) -> Array:
        """`answers` for `rows`, with None for a skipped example's class and NaN for its numbers."""
        if len(self.rows) == len(self.examples):
            return answers
        are_classes = answers.ndim == 1 and answers.dtype.kind != "f"
        full = np.full((len(self.examples), *answers.shape[1:]), None if are_classes else np.nan)
        full[self.rows] = answers
        return full


def predictions_for(
    model: ModelState, data: Any, reading: ReadingOptions, device: str | None, progress: Progress
) -> Predictions:
    """Read `data` as the model's training data was read, and predict."""
    new = read_new(data, model.pipeline, reading, progress)
    try:
        outputs = model.pipeline.outputs(new.inputs, device, progress)
    except UnusableError as error:
        raise InputError(f"The model cannot predict these examples: {error}.") from error
    skipped = [(new.names[row], why) for row, why in outputs.skipped.items()]
    if len(skipped) == len(new.names):
        name, why = skipped[0]
        raise InputError(f"Cannot read {name}: {why}. No example is left to predict for.")
    notes = [Note("skipped-file", str(name), f"has no prediction: {why}") for name, why in skipped]
    return Predictions(
        examples=new.names,
        rows=np.delete(np.arange(len(new.names)), list(outputs.skipped)),
        values=model.calibrated(outputs.values),
        answers=model.answers(outputs.values),
        notes=(*new.notes, *outputs.notes, *notes),
    )


def predict(
    model: Path,
    data: Path,
    *,
    out: Path | None,
    reading: ReadingOptions,
    device: str,
    progress: Progress,
) -> tuple[pd.DataFrame, list[Note]]:
    """The table of predictions, which is also written to `out`, and the notes."""
    if out is not None:
        check_table_output(out)
    with guarding_inputs(out):
        state = read_state(model)
        found = predictions_for(state, data, reading, device, progress)
        table, notes = _table(state, found), list(found.notes)
        if not state.target.discrete and state.calibration is None:
            message = "left out, since this model was not calibrated on held-out examples"
            notes.append(Note("no-intervals", "low and high", message))
        if out is not None:
            write_table(table, out)
    return table, notes


def _table(model: ModelState, found: Predictions) -> pd.DataFrame:
    target, columns = model.target, dict[str, Array]()
    if target.discrete:
        if target.classes:
            columns["predicted"] = target.decided(found.answers)
        else:  # Several labels share a cell.
            columns["predicted"] = target.answers(found.answers)["predicted"]
        names = (f"p_{name}" for name in target.classes or target.names)
        columns |= zip(names, target.probabilities(found.values).T, strict=True)
    else:
        numbers = {"predicted": found.values}
        if model.calibration is not None:
            numbers |= zip(("low", "high"), model.calibration.interval(found.values), strict=True)
        for position, name in enumerate(target.names):
            suffix = f" {name}" if len(target.names) > 1 else ""
            columns |= {key + suffix: values[:, position] for key, values in numbers.items()}
    filled = {name: found.in_every_row(values) for name, values in columns.items()}
    return pd.DataFrame({"example": found.examples} | filled)
