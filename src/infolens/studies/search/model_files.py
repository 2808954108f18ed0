"""A study's model on disk: an .npz of plain arrays with a JSON header, which runs no code."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from infolens.core.extras import require
from infolens.core.files import PathOrText
from infolens.core.formats import ArchiveHeader, read_archive, write_archive
from infolens.kinds.image.levels import PixelRange
from infolens.models.fitted_networks import BuiltInNetwork
from infolens.models.pipelines.pixels import ImageForm
from infolens.networks.architectures import ARCHITECTURES
from infolens.representations.storage import write_fitted
from infolens.representations.transformer import load_representation
from infolens.studies.search.model import SearchedNetwork, input_shape
from infolens.targets.base import TargetScale

FORMAT = 1
BEST_MODEL = "best-model.npz"
_WEIGHTS = "weights/"


def save_model(model: SearchedNetwork, path: Path) -> None:
    """Write `model` whole or not at all. The candidate's own file goes inside, byte for byte."""
    form, network = model.form, model.fitted
    header = {
        "format": FORMAT,
        "family": model.family,
        "architecture": asdict(network.architecture),
        "image_shape": form.shape,
        "image_type": form.dtype,
        "white": form.white,
        "pixel_range": form.pixel_range and asdict(form.pixel_range),
        "classes": model.classes,
        "targets": model.targets,
        "validation_loss": model.validation_loss,
        "test_loss": model.test_loss,
    }
    arrays: dict[str, Any] = {_WEIGHTS + name: values for name, values in network.weights.items()}
    if network.scale is not None:
        arrays |= asdict(network.scale)
    with TemporaryDirectory() as folder:
        write_fitted(model.representation, candidate := Path(folder, "representation"))
        arrays["representation"] = np.fromfile(candidate, np.uint8)
    write_archive(path, header, arrays)


def read_model(path: PathOrText) -> SearchedNetwork:
    """Read what `save_model` wrote."""
    return read_archive(path, "a model saved by infolens", FORMAT, _model)


def _model(header: ArchiveHeader, arrays: Any) -> SearchedNetwork:
    with TemporaryDirectory() as folder:
        arrays["representation"].tofile(candidate := Path(folder, "representation"))
        representation = load_representation(candidate)
    design: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in header["architecture"].items()
    }
    classes, targets, deep = header["classes"], header["targets"], header.get("pixel_range")
    form = ImageForm(
        shape=tuple(header["image_shape"]),
        dtype=header["image_type"],
        white=header.get("white", 1),
        pixel_range=deep and PixelRange(tuple(deep["low"]), tuple(deep["span"])),
    )
    network = BuiltInNetwork(
        architecture=ARCHITECTURES[header["family"]](**design),
        input_shape=input_shape(representation, form.shape),
        outputs=len(classes or targets),
        weights={
            name.removeprefix(_WEIGHTS): arrays[name]
            for name in arrays
            if name.startswith(_WEIGHTS)
        },
        scale=TargetScale(arrays["centre"], arrays["spread"]) if classes is None else None,
    )
    require("torch", "Loading a study's model")
    network.module()  # Weights that do not fit their architecture show now, not at first use.
    return SearchedNetwork.of(
        form,
        representation,
        network,
        classes=None if classes is None else tuple(classes),
        targets=tuple(targets),
        validation_loss=header["validation_loss"],
        test_loss=header["test_loss"],
    )
