"""How a column of new examples differs from the same column of the old, in a few words."""

import numpy as np
import pandas as pd

from infolens.analysis.new_data.findings import ShiftedColumn
from infolens.columns.typed import Columns
from infolens.core.arrays import Floats

_MANY_MISSING = 0.1


def shifted_column(columns: Columns, position: int, old: int) -> ShiftedColumn:
    """The first `old` rows against the others."""
    name, sides = columns.name(position), np.split(columns.values([position])[0], [old])
    missing = [float(np.isnan(side).mean()) for side in sides]
    if np.ptp(missing) > _MANY_MISSING or max(missing) == 1:
        return ShiftedColumn(name, *(f"{share:.0%} missing" for share in missing))
    if columns.kind(position).name == "date":
        days = (pd.Timestamp(np.nanmedian(side), unit="s").date() for side in sides)
        return ShiftedColumn(name, *(f"median {day}" for day in days))
    if columns.identifier[position]:
        return ShiftedColumn(name, "", "")
    if not columns.discrete[position]:
        return ShiftedColumn(name, *map(_spread, sides))
    before, after = (pd.Series(side).value_counts(normalize=True) for side in sides)
    value = float(after.sub(before, fill_value=0).abs().idxmax())
    level = (
        columns.coding.names(position)[int(value)]
        if columns.categorical[position]
        else f"{value:g}"
    )
    return ShiftedColumn(
        name, *(f"{side.get(value, 0):.0%} are {level}" for side in (before, after))
    )


def _spread(values: Floats) -> str:
    low, median, high = np.nanquantile(values, [0.1, 0.5, 0.9])
    return f"median {median:,.4g}, mostly {low:,.4g} to {high:,.4g}"
