"""A model's file: an .npz of plain arrays with a JSON header, so that opening it runs no code."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Self

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.core.errors import InputError
from infolens.core.files import PathOrText, declare_inputs
from infolens.core.formats import ArchiveHeader, read_archive, write_archive
from infolens.core.state import pack, stored, unpack
from infolens.evaluation.calibration import Calibration
from infolens.models.pipelines.base import FullPipeline
from infolens.studies.search.best_model import read_best_model
from infolens.studies.search.model import SearchedNetwork
from infolens.studies.search.model_files import read_model
from infolens.targets.base import Target
from infolens.targets.classes import Classes
from infolens.targets.numbers import Numbers

FORMAT = 1
"""The version of this file. The models in a study's folder have a format of their own."""

_WHAT = "a model saved by infolens"
# Importing these defines all the stored classes that a file may hold.
_STORED_IN = (
    "models.frozen",
    "models.named_backbone",
    "models.pipelines.table",
    "models.tabular",
    "models.text",
    "targets.reading",
)


@stored("model")
@dataclass(frozen=True, eq=False)
class ModelState:
    """All that a model knows. Its `target` has names and classes, and no rows."""

    pipeline: FullPipeline
    target: Target
    calibration: Calibration | None

    @classmethod
    def of(cls, pipeline: FullPipeline, target: Target, calibration: Calibration | None) -> Self:
        empty = replace(target, values=target.values[:0].copy(), notes=(), weights=None)
        return cls(pipeline, empty, calibration)

    def calibrated(self, outputs: Floats) -> Floats:
        """Logits or numbers of shape (rows, outputs). By default a blend's weights are equal."""
        if self.calibration is not None:
            return self.calibration.apply(outputs)
        return outputs if outputs.ndim == 2 else outputs.mean(axis=-1)

    def answers(self, outputs: Floats) -> Floats:
        """The same, with the thresholds that suit the metric that the model was chosen for."""
        calibration = self.calibration
        return self.calibrated(outputs) if calibration is None else calibration.answers(outputs)


def write_state(state: ModelState, path: PathOrText) -> None:
    """Write a model to exactly `path`, whole or not at all."""
    arrays: dict[str, Array] = {}
    try:
        packed = pack(state, arrays)
    except TypeError as error:
        raise InputError(
            f"This model ({state.pipeline.name}) cannot be saved: it runs your own network or "
            "function, and a model file holds no code. Predict with it in this process, or use "
            "built-in families and representations."
        ) from error
    write_archive(path, {"format": FORMAT, "model": packed}, arrays)


def read_state(path: PathOrText) -> ModelState:
    """Read what `write_state` wrote, a study's best model, or one of a study's model files."""
    path = Path(path).expanduser()
    if path.is_dir():
        declare_inputs(file for file in path.rglob("*") if file.suffix in (".npz", ".json", ".log"))
        return _of_search(read_best_model(path))
    declare_inputs([path])
    if read_archive(path, _WHAT, sys.maxsize, lambda header, _: "model" in header):
        return read_archive(path, _WHAT, FORMAT, _state)
    return _of_search(read_model(path))


def _state(header: ArchiveHeader, arrays: Mapping[str, Array]) -> ModelState:
    for module in _STORED_IN:
        import_module(f"infolens.{module}")
    state = unpack(header["model"], arrays)
    if not isinstance(state, ModelState):
        raise TypeError(type(state).__name__)
    return state


def _of_search(network: SearchedNetwork) -> ModelState:
    if network.classes is None:
        target: Target = Numbers(network.targets, np.empty((0, len(network.targets))))
    else:
        target = Classes(network.targets, np.empty(0, np.int64), levels=network.classes)
    return ModelState(network, target, None)
