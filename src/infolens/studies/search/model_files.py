"""A model on disk: an .npz of plain arrays with a JSON header, so that opening it runs no code."""

from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.files import PathOrText
from infolens.core.formats import ArchiveHeader, read_archive, write_archive
from infolens.kinds.image.levels import PixelRange
from infolens.networks.architectures import ARCHITECTURES
from infolens.representations.transformer import load_representation
from infolens.targets.base import TargetScale

if TYPE_CHECKING:
    from infolens.studies.search.model import TrainedModel

FORMAT = 1
BEST_MODEL = "best-model.npz"
_WEIGHTS = "weights/"


def save_model(model: "TrainedModel", path: Path) -> None:
    """Write `model` whole or not at all. The candidate's own file goes inside, byte for byte."""
    header = {
        "format": FORMAT,
        "family": model._architecture.family,
        "architecture": asdict(model._architecture),
        "image_shape": model.image_shape,
        "image_type": model._image_type,
        "white": model._white,
        "pixel_range": model._pixel_range and asdict(model._pixel_range),
        "classes": model.classes,
        "targets": model.targets,
        "validation_loss": model.validation_loss,
        "test_loss": model.test_loss,
    }
    arrays: dict[str, Any] = {_WEIGHTS + name: values for name, values in model._weights.items()}
    if model._scale is not None:
        arrays |= asdict(model._scale)
    with TemporaryDirectory() as folder:
        model.representation.save(candidate := Path(folder, "representation"))
        arrays["representation"] = np.fromfile(candidate, np.uint8)
    write_archive(path, header, arrays)


def load_model(path: PathOrText) -> "TrainedModel":
    """Open a model that a search saved. The file holds arrays, not code.

    Parameters
    ----------
    path : path
        A study's folder, for its best model, or one model's ``.npz`` file.

    Returns
    -------
    TrainedModel
        With ``predict``, ``predict_proba``, ``classes``, ``representation`` and ``network``.
    """
    require("torch", "Loading a model")
    if not Path(path).is_dir():
        return _read_model(path)
    folder = Path(path)
    if not (folder / BEST_MODEL).exists():
        raise InputError(
            f"Cannot find {folder / BEST_MODEL}. Give a study that has a finished trial."
        )
    model = _read_model(folder / BEST_MODEL)
    if find_spec("optuna") is None:  # It reads the journal, but a model can predict without it.
        return model
    from infolens.studies.search.study.models import replacement_for_best

    replacement = replacement_for_best(folder, model.validation_loss)
    return model if replacement is None else _read_model(replacement)


def _read_model(path: PathOrText) -> "TrainedModel":
    return read_archive(path, "a model saved by a search", FORMAT, _model)


def _model(header: ArchiveHeader, arrays: Any) -> "TrainedModel":
    from infolens.studies.search.model import TrainedModel  # This loads PyTorch.

    with TemporaryDirectory() as folder:
        arrays["representation"].tofile(candidate := Path(folder, "representation"))
        representation = load_representation(candidate)
    design: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in header["architecture"].items()
    }
    classes, deep = header["classes"], header.get("pixel_range")
    model = TrainedModel(
        representation=representation,
        image_shape=tuple(header["image_shape"]),
        classes=None if classes is None else tuple(classes),
        targets=tuple(header["targets"]),
        validation_loss=header["validation_loss"],
        test_loss=header["test_loss"],
        _architecture=ARCHITECTURES[header["family"]](**design),
        _weights={
            name.removeprefix(_WEIGHTS): arrays[name]
            for name in arrays
            if name.startswith(_WEIGHTS)
        },
        _scale=TargetScale(arrays["centre"], arrays["spread"]) if classes is None else None,
        _image_type=header["image_type"],
        _white=header.get("white", 1),
        _pixel_range=deep and PixelRange(tuple(deep["low"]), tuple(deep["span"])),
    )
    model.network.eval()  # Weights that do not fit their architecture show now, not at first use.
    return model
