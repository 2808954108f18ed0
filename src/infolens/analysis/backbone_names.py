"""The pretrained models that a user asks for, of whatever kind of data."""

from os import PathLike, fspath
from typing import Any

from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.options import option


def backbone_names(wanted: Any) -> list[str]:
    """The hub names and folders in `wanted`, or none for "none"."""
    entries = wanted if isinstance(wanted, list | tuple) else [wanted]
    if not all(isinstance(entry, str | PathLike) and fspath(entry) for entry in entries):
        raise InputError(
            f"{option('backbones')} takes a model's hub name, or the folder that it is saved in."
        )
    names = list(dict.fromkeys(map(fspath, entries)))
    if names == ["none"]:
        return []
    if "none" in names:
        raise InputError(f"{option('backbones', 'none')} cannot be given beside other backbones.")
    return names


def require_pretrained() -> None:
    """Raise a `MissingExtraError` unless backbones can be loaded."""
    for module in ("transformers", "platformdirs", "torch"):
        require(module, "A pretrained backbone", extra="pretrained")
