"""The array types that cross package borders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]


def off_device(values: Any) -> Any:
    """A PyTorch tensor as an array, whatever its device, precision or graph. All else as it is."""
    if not hasattr(type(values), "detach"):
        return values
    if values.is_floating_point() and values.element_size() < 4:  # NumPy has no bfloat16.
        values = values.float()
    return values.numpy(force=True)


def white_level(dtype: np.dtype[Any]) -> int:
    """The value of a white pixel: 1 for floats, 65,535 for uint16, and 255 for other integers."""
    if dtype.kind in "bf":
        return 1
    return 65_535 if dtype.name == "uint16" else 255
