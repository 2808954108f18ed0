"""The models in a study's folder. They follow its journal: each pair's best trial has one."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from infolens.core.errors import InputError
from infolens.core.files import replacing
from infolens.core.notes import Note, counted, warn_of
from infolens.studies.search.model_files import BEST_MODEL
from infolens.studies.search.study.journal import JOURNAL, read_trials
from infolens.studies.search.study.records import Trial, best_of_each_pair, best_trial

_MODEL_NAME = re.compile(r".+-(dense|conv|resnet)-\d+\.npz")


def tidy_models(folder: Path, trials: Sequence[Trial]) -> None:
    """Remove the model of every trial that is not its pair's best among `trials`."""
    kept = {folder / trial.model_file for trial in best_of_each_pair(trials)}
    for path in _model_files(folder) - kept:
        path.unlink()


def copy_best_model(folder: Path, trials: Sequence[Trial]) -> None:
    """Make the study's best model that of the best of `trials`, or remove it if there is none."""
    best = best_trial(trials)
    if best is not None and (folder / best.model_file).exists():
        with replacing(folder / BEST_MODEL) as scratch:
            shutil.copyfile(folder / best.model_file, scratch)
    else:
        (folder / BEST_MODEL).unlink(missing_ok=True)


def mismatch_notes(folder: Path, trials: Sequence[Trial]) -> list[Note]:
    """How the models differ from the journal's `trials`, as they do if it was cut short."""
    present, messages = _model_files(folder), []
    if strays := present - {folder / trial.model_file for trial in trials}:
        messages.append(f"removed {counted(len(strays), 'model')} with no trial in {JOURNAL}")
    if missing := {folder / trial.model_file for trial in best_of_each_pair(trials)} - present:
        messages.append(f"trained {counted(len(missing), 'missing model')} again, from {JOURNAL}")
    return [Note("repaired-models", "models", message) for message in messages]


def replacement_for_best(folder: Path, validation_loss: float) -> Path | None:
    """The model to open if the journal has no trial with the best model's `validation_loss`."""
    try:
        trials = read_trials(folder / JOURNAL)
    except InputError:  # A model needs no journal, and may have been copied without it.
        return None
    if any(trial.validation_loss == validation_loss for trial in trials):
        return None
    cause = f"{JOURNAL} has lost the trial that made {BEST_MODEL}"
    best = best_trial(trial for trial in trials if (folder / trial.model_file).exists())
    if best is None:
        raise InputError(
            f"In {folder}, {cause}, and no trial in it has a model. Repeat the search's command "
            f"to mend the study, or open {folder / BEST_MODEL} itself."
        )
    message = f"{cause}, so {best.model_file} was opened; resuming the search mends the study"
    warn_of([Note("repaired-models", "models", message)])
    return folder / best.model_file


def _model_files(folder: Path) -> set[Path]:
    return {path for path in (folder / "models").iterdir() if _MODEL_NAME.fullmatch(path.name)}
