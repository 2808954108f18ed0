"""Stored formats carry a version, and a file from a newer release is refused."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from infolens.core.arrays import Array
from infolens.core.errors import InputError
from infolens.core.files import PathOrText, replacing

Stored = TypeVar("Stored")
ArchiveHeader = dict[str, Any]

_DAMAGE = (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError)


def newer_format(subject: object, found: int, known: int) -> InputError:
    """The error for a `subject` whose format is past the newest `known` one."""
    return InputError(
        f"{subject} has format {found}, and this infolens reads up to format {known}. "
        "Upgrade infolens."
    )


def write_archive(path: PathOrText, header: ArchiveHeader, arrays: Mapping[str, Any]) -> None:
    """Write plain arrays and a JSON header as an .npz, to exactly `path`, whole or not at all."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=json.dumps(header), **arrays)


def read_archive(
    path: PathOrText,
    what: str,
    known: int,
    build: Callable[[ArchiveHeader, Mapping[str, Array]], Stored],
) -> Stored:
    """What `build` makes of a file from `write_archive`. Opening it runs no code."""
    try:
        with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            if arrays.zip.testzip() is not None:  # NumPy may stop reading before the checksum.
                raise BadZipFile
            header = json.loads(str(arrays["header"]))
            if header["format"] <= known:
                return build(header, arrays)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot read {path}: {cause}. Give the file of {what}.") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is not {what}, or it is damaged.") from error
    raise newer_format(path, header["format"], known)
