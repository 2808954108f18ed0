"""Numbers such as −999 that stand for a missing target."""

import re

import numpy as np

from infolens.core.arrays import Floats
from infolens.core.notes import Note, counted

_NINES = re.compile(r"-?9{2,}(\.9+)?|-32768")
_FEW_LEVELS = 20
_FAR_ABOVE = 4  # times the range of the real values
_PRICE_LIKE = 0.25  # of the real values end in 9


def placeholders(values: Floats) -> list[float]:
    """Those of the finite `values` that are spelt like placeholders, and could not be real."""
    levels = np.unique(values)
    ends = np.unique(np.concatenate([levels[:3], levels[-3:]]))
    spelt = [float(end) for end in ends if _NINES.fullmatch(_spelt(end)) or end == -1]
    real = levels[~np.isin(levels, spelt)]
    if len(real) < 2:
        return []
    return [value for value in spelt if _is_impossible(value, real)]


def placeholder_note(subject: str, value: float, values: Floats) -> Note:
    """Tells that the rows which hold this `value` are left out."""
    rows = counted(int((values == value).sum()), "row")
    message = f"left out {rows} in which it is {_spelt(value)}, a placeholder for a missing value"
    return Note("placeholder", subject, message)


def _is_impossible(value: float, real: Floats) -> bool:
    """`real` holds the other values, each once, in ascending order."""
    low, high, measured = real[0], real[-1], len(real) > _FEW_LEVELS
    if value == -1:  # It may be a class, or the next step down of whole numbers.
        return bool(measured and low >= 0 and (low > 1 or (real % 1).any()))
    if value < 0:
        return bool(low >= 0 or value < low - (high - low))
    # Among a few codes 99 is the class "other", and among prices 999 is one more price.
    if not measured or value < high + _FAR_ABOVE * (high - low):
        return False
    return bool(np.mean([_spelt(each).endswith("9") for each in real[-1000:]]) < _PRICE_LIKE)


def _spelt(value: float) -> str:
    """Seven digits are what single precision keeps."""
    return np.format_float_positional(value, 7, fractional=False, trim="-")
