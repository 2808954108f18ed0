"""Fitted state as JSON and plain arrays, so that opening a saved model runs no code from it.

A frozen dataclass that is marked `stored` is written as its name and its fields. Reading builds
only such classes. Their names and fields are the format of the model file: to change one, raise
that format's version and migrate the old one.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from infolens.core.arrays import Array

_Class = TypeVar("_Class", bound=type)

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[_Class], _Class]:
    """Let a dataclass be saved under `name`.

    Its fields may hold None, booleans, numbers, text, arrays of those, tuples, dicts and other
    stored classes. A list comes back as a tuple.
    """

    def register(kind: _Class) -> _Class:
        _CLASSES[name], _NAMES[kind] = kind, name
        return kind

    return register


def pack(value: Any, arrays: dict[str, Array]) -> Any:
    """`value` in the types of JSON. Its arrays of numbers are added to `arrays`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [pack(item, arrays) for item in value]
    if isinstance(value, Mapping):
        return {"dict": pack(list(value.items()), arrays)}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": pack(value.tolist(), arrays)}
    if isinstance(value, np.ndarray):
        arrays[key := str(len(arrays))] = value
        return {"array": key}
    if type(value) not in _NAMES:
        raise TypeError(f"a {type(value).__name__} is not plain data")
    state = {f.name: pack(getattr(value, f.name), arrays) for f in fields(value) if f.init}
    return {"type": _NAMES[type(value)], "state": state}


def unpack(packed: Any, arrays: Mapping[str, Array]) -> Any:
    """What `pack` was given. Anything else raises a KeyError, a TypeError or a ValueError."""
    match packed:
        case list():
            return tuple(unpack(item, arrays) for item in packed)
        case {"float": text}:
            return float(text)
        case {"dict": items}:
            return dict(unpack(items, arrays))
        case {"objects": items}:
            return np.array(unpack(items, arrays), dtype=object)
        case {"array": key}:
            return arrays[key]
        case {"type": name, "state": dict(state)}:
            return _CLASSES[name](**{key: unpack(item, arrays) for key, item in state.items()})
        case dict():
            raise ValueError(f"unknown entry {list(packed)}")
    return packed
