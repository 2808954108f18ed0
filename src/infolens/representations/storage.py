"""A fitted candidate on disk: an .npz of plain arrays with a JSON header."""

from collections.abc import Mapping
from dataclasses import dataclass

from infolens.core.arrays import Array
from infolens.core.files import PathOrText
from infolens.core.formats import ArchiveHeader, read_archive, write_archive
from infolens.core.state import stored
from infolens.representations.steps import STEPS, Step, arrays_of

FORMAT = 1


@stored("representation")
@dataclass(frozen=True)
class Fitted:
    """All that a fitted candidate knows. Its steps define it, whatever its name comes to mean."""

    name: str
    image_shape: tuple[int, ...]
    image_type: str
    steps: tuple[Step, ...]

    @property
    def pixel_shape(self) -> tuple[int, ...]:
        """(height, width, channels), also where grey images came without the last axis."""
        return (*self.image_shape, 1)[:3]


def write_fitted(fitted: Fitted, path: PathOrText) -> None:
    """Write `fitted` to exactly `path`, whole or not at all."""
    saved_names = {kind: name for name, kind in STEPS.items()}
    header = {
        "format": FORMAT,
        "name": fitted.name,
        "image_shape": fitted.image_shape,
        "image_type": fitted.image_type,
        "steps": [saved_names[type(step)] for step in fitted.steps],
    }
    arrays: dict[str, Array] = {}
    for index, step in enumerate(fitted.steps):
        arrays |= {f"{index}.{field}": array for field, array in arrays_of(step).items()}
    write_archive(path, header, arrays)


def read_fitted(path: PathOrText) -> Fitted:
    """Read what `write_fitted` wrote."""
    return read_archive(path, "a saved representation", FORMAT, _fitted)


def _fitted(header: ArchiveHeader, arrays: Mapping[str, Array]) -> Fitted:
    steps = tuple(
        kind(*(arrays[f"{index}.{field}"] for field in kind.__dataclass_fields__))
        for index, kind in enumerate(STEPS[name] for name in header["steps"])
    )
    return Fitted(header["name"], tuple(header["image_shape"]), header["image_type"], steps)
