"""Results as JSON that any parser accepts."""

import dataclasses
import json
import math
from collections.abc import Mapping
from os import PathLike, fspath


def json_text(value: object) -> str:
    """Indented ASCII JSON. NaN and infinities become null, and dataclasses (notes too) objects."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def _plain(value: object) -> object:
    """`value` in the built-in types that JSON has."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, and pandas' columns
        return _plain(value.tolist())
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return fspath(value) if isinstance(value, PathLike) else value
