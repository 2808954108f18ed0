"""A fitted candidate on disk: an .npz of plain arrays with a JSON header."""

import json
from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np

from infolens.core.errors import InputError
from infolens.core.files import PathOrText, replacing
from infolens.representations.steps import STEPS, Step, arrays_of

FORMAT = 1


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
    header = {
        "format": FORMAT,
        "name": fitted.name,
        "image_shape": fitted.image_shape,
        "image_type": fitted.image_type,
        "steps": [type(step).__name__ for step in fitted.steps],
    }
    arrays = {"header": np.array(json.dumps(header))}
    for index, step in enumerate(fitted.steps):
        arrays |= {f"{index}.{field}": array for field, array in arrays_of(step).items()}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]


def read_fitted(path: PathOrText) -> Fitted:
    """Read what `write_fitted` wrote."""
    try:
        with np.load(path, allow_pickle=False) as arrays:
            header = json.loads(str(arrays["header"]))
            if header["format"] <= FORMAT:
                steps = tuple(
                    kind(*(arrays[f"{index}.{field}"] for field in kind.__dataclass_fields__))
                    for index, kind in enumerate(STEPS[name] for name in header["steps"])
                )
                shape = tuple(header["image_shape"])
                return Fitted(header["name"], shape, header["image_type"], steps)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a saved representation, or it is damaged.") from error
    raise InputError(
        f"{path} has format {header['format']}, and this infolens reads up to format {FORMAT}. "
        "Upgrade infolens."
    )
