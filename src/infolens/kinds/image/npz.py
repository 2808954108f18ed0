"""Image sets in an .npz file: one array of images and one of labels, or a pair for each part."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Array
from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note
from infolens.core.options import given, option, refuse_options
from infolens.data import limits
from infolens.data.dataset import Dataset, Roles
from infolens.data.files.parts import part_in, without_part, words_of
from infolens.data.files.trees import open_zip, unpacked_size
from infolens.data.splits import PARTS
from infolens.data.tables.layout import listed
from infolens.kinds.image.arrays import array_dataset, unlabelled_arrays

_IMAGE_NAMES = ("images", "image", "imgs", "x", "data", "arr_0")
_LABEL_NAMES = ("labels", "label", "y", "targets", "target", "arr_1")


def is_npz(path: PathOrText) -> bool:
    """Whether `path` is for `read_npz`."""
    return Path(path).suffix.lower() == ".npz" and not Path(path).expanduser().is_dir()


def _as_images(images: Array, y: Any = None, *, name: str, **fields: Any) -> Dataset:
    if y is None:
        return unlabelled_arrays(images, name)
    return array_dataset(images, y, name=name, **fields)


def read_npz(
    path: PathOrText,
    roles: Roles | None,
    task: str | None = None,
    usual_names: Sequence[str] = _IMAGE_NAMES,
    build: Callable[..., Dataset] = _as_images,
) -> Dataset:
    """The images, with the arrays that have `roles`, and the split that their names give.

    Other examples than images have their own `usual_names` and `build`. Nothing is unpickled.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    with open_zip(path) as archive:
        size = unpacked_size(archive)
        held = [member.removesuffix(".npy") for member in archive.namelist()]
    wanted: list[Sequence[str]] = [usual_names]
    if roles is not None:
        refuse_options(
            given(time=roles.time, weight=roles.weight, drop=roles.drop or None)
            | given(baseline=roles.baseline, by=roles.by or None),
            "an .npz",
        )
        wanted += [[name] for name in roles.target] if roles.target else [_LABEL_NAMES]
        wanted += [] if roles.group is None else [[roles.group]]
    by_part, notes = _arrays_by_part(path.name, held, wanted)
    copies = 1 if len(by_part) == 1 else 2  # Parts are read, and then joined.
    limits.check_memory(copies * size, f"Reading {path.name}", "Save a part of it.")

    read = {part: _read(path, names) for part, names in by_part.items()}
    images, *labels = (_joined(path.name, arrays) for arrays in zip(*read.values(), strict=True))
    if roles is None:
        return build(images, name=path.name)
    groups = None if roles.group is None else labels.pop()
    parts = None
    if len(read) > 1:
        for part, arrays in read.items():
            if len(set(map(len, arrays))) > 1:
                names = listed(by_part[part])
                raise InputError(f"{names} of {path.name} differ in length. Give each image a row.")
        parts = np.repeat(np.array(list(read), dtype=object), [len(a[0]) for a in read.values()])
    sources = [name for names in by_part.values() for name in names[1 : 1 + len(labels)]]
    origin = f"array{'s' if len(sources) > 1 else ''} {listed(sources)} of {path.name}"
    y: Any = labels[0]
    if len(labels) > 1:
        if any(array.shape not in ((len(images),), (len(images), 1)) for array in labels):
            raise InputError(f"Several targets of {path.name} must each hold one number an image.")
        y = pd.DataFrame(dict(zip(roles.target, map(np.ravel, labels), strict=True)))
    data = build(
        images,
        y,
        task=task,
        groups=groups,
        parts=parts,
        name=path.name,
        origin=origin,
        like=roles.like,
    )
    return replace(data, roles=roles).noting(*notes)


def _arrays_by_part(
    file: str, held: Sequence[str], wanted: Sequence[Sequence[str]]
) -> tuple[dict[str | None, list[str]], tuple[Note, ...]]:
    """For each part, the array that has one of the `wanted` names, for each list of them."""
    found = {part: [_find(held, names, part) for names in wanted] for part in (None, *PARTS)}
    with_images = {part: names for part, names in found.items() if names[0]}
    if None in with_images or not with_images:
        with_images = {None: found[None]}
    complete = {p: list(filter(None, names)) for p, names in with_images.items() if all(names)}
    if not complete:
        absent = wanted[next(iter(with_images.values())).index(None)][0]
        raise InputError(
            f"{file} has no array {absent!r}; it holds {', '.join(held) or 'nothing'}. Name its "
            f"labels with {option('target')}, or save it with "
            f"numpy.savez(path, {wanted[0][0]}=..., labels=...)."
        )
    unlabelled = [str(names[0]) for part, names in with_images.items() if part not in complete]
    return complete, tuple(Note("unlabelled-part", n, "no labels, so left out") for n in unlabelled)


def _find(held: Sequence[str], names: Sequence[str], part: str | None) -> str | None:
    """The array with one of `names`. That of a part has the part's name too, as x_train has."""
    for name in names:
        if part is None and name in held:
            return name
        for array in held:
            if part is None and array.lower() == name.lower():
                return array
            if part and part_in(array) == part and without_part(array) == tuple(words_of(name)):
                return array
    return None


def _read(path: Path, names: Sequence[str]) -> list[Array]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return [np.atleast_1d(arrays[name]) for name in names]
    except Exception as error:  # Damage shows as errors of zipfile, zlib, tokenize or NumPy.
        raise InputError(
            f"Cannot read {path.name}: {error}. Save it again, with arrays of numbers or text "
            "and none of Python objects."
        ) from error


def _joined(file: str, arrays: Sequence[Array]) -> Array:
    if len({array.shape[1:] for array in arrays}) > 1:
        shapes = " and ".join(str(array.shape) for array in arrays)
        raise InputError(f"The parts of {file} have the shapes {shapes}. Bring them to one shape.")
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
