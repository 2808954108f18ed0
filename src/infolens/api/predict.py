"""The work of `infolens predict`."""

from itertools import chain
from pathlib import Path

from infolens.api.cluster import on_cluster
from infolens.api.loading import ReadingOptions
from infolens.api.model_file import read_state
from infolens.api.predictions import Predictor
from infolens.core.files import guarding_inputs
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.data.tables.writing import check_table_output, writing_table


def predict(
    model: Path,
    data: Path,
    out: Path,
    *,
    reading: ReadingOptions,
    device: str,
    scheduler: str | None,
    progress: Progress,
) -> list[Note]:
    """Write the predictions to `out`, whole or not at all, and give the notes."""
    check_table_output(out)
    with guarding_inputs(out), on_cluster(scheduler, device, progress):
        state = read_state(model)
        predictor = Predictor(state, reading, device, progress)
        batches = predictor.batches(data, with_ids=True)
        first = next(batches)  # The data's folder is listed before a scratch file can be in it.
        with writing_table(out) as write:
            for batch in chain([first], batches):
                write(batch.table())
    if state.target.discrete or state.calibration is not None:
        return predictor.notes
    message = "left out, since this model was not calibrated on held-out examples"
    return [*predictor.notes, Note("no-intervals", "low and high", message)]
