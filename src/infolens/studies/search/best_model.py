"""Opening the best model of a study."""

from importlib.util import find_spec
from pathlib import Path

from infolens.core.errors import InputError
from infolens.studies.search.model import SearchedNetwork
from infolens.studies.search.model_files import BEST_MODEL, read_model


def read_best_model(folder: Path) -> SearchedNetwork:
    """The best model of the study in `folder` that its journal still knows."""
    if not (folder / BEST_MODEL).exists():
        raise InputError(
            f"Cannot find {folder / BEST_MODEL}. Give a study that has a finished trial."
        )
    model = read_model(folder / BEST_MODEL)
    if find_spec("optuna") is None:  # It reads the journal, but a model can predict without it.
        return model
    from infolens.studies.search.study.models import replacement_for_best

    replacement = replacement_for_best(folder, model.validation_loss)
    return model if replacement is None else read_model(replacement)
