"""What the names of files have in common where they show one thing, as clip3_frame007 does."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

_EXPORT_HASH = re.compile(r"(_[a-z]{3,4})?\.rf\.[0-9a-z]+$", re.IGNORECASE)  # Roboflow's
_SEPARATORS = re.compile(r"[\W_]+")
_EDIT = re.compile(
    r"(aug(ment(ed|ation)?)?|copy|rot(ated?|ation)?|[hv]?flip(ped|lr|ud)?|mirror(ed)?|crop(ped)?"
    r"|blur(red)?|nois[ey]|bright(er|ness)?|contrast|zoom(ed)?|shift(ed)?|shear(ed)?|resized?)\d*",
    re.IGNORECASE,
)
_MOST_FIELDS = 3


def names_an_edit(path: str) -> bool:
    """Whether a name such as img12_rot90 says that the file was made from another."""
    return any(map(_EDIT.fullmatch, _SEPARATORS.split(PurePosixPath(path).stem)))


def stems(paths: Sequence[str]) -> Iterator[list[str]]:
    """Each file's stem, by one reading of the names after another. An empty one is no stem.

    The last of several fields is never a stem by itself, since a running number stands there.
    """
    names = list(map(_unedited_fields, paths))
    for end in (None, -1, *range(1, _MOST_FIELDS + 1)):
        yield ["_".join(fields[:end]) for fields in names]
    for at in range(1, _MOST_FIELDS):
        yield ["".join(fields[:-1][at : at + 1]) for fields in names]


def _unedited_fields(path: str) -> list[str]:
    """The parts of a name that tell of no edit: only img12 of flip_img12 or img12_rot_90."""
    kept: list[str] = []
    after_edit = False
    for field in filter(None, _SEPARATORS.split(_EXPORT_HASH.sub("", PurePosixPath(path).stem))):
        is_edit = _EDIT.fullmatch(field) is not None
        if not is_edit and not (after_edit and kept and field.isdigit()):
            kept.append(field)
        after_edit = is_edit
    return kept
