"""A Dask frame, sampled where it lies. Only the sample comes to the client."""

from typing import Any

import pandas as pd
import pyarrow as pa

from infolens.core.arrays import Integers
from infolens.core.frames import from_arrow
from infolens.data.scan.drawing import Draw
from infolens.data.scan.plan import Plan, Request, make_plan
from infolens.data.scan.reservoir import Reservoir, collect, merged
from infolens.data.tables.frames import column_names
from infolens.data.tables.reading import Table, table_from_frame

_NAME = "table"
_MERGED_AT_ONCE = 4


def scan_frame(frame: Any, request: Request) -> Table:
    """`table_from_frame`, but for a long frame only the sample that is requested."""
    from dask.delayed import delayed

    tables = [delayed(_as_arrow)(partition) for partition in frame.to_delayed()]
    plan = delayed(make_plan)(tables[0], _NAME, delayed(request, traverse=False))
    parts = [delayed(_collect)(table, plan, part) for part, table in enumerate(tables)]
    while len(parts) > 1:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [delayed(merged)(parts[start : start + _MERGED_AT_ONCE]) for start in starts]
    try:
        reservoir: Reservoir = parts[0].compute()
    except pa.ArrowTypeError:  # A column has numbers in one partition and text in another.
        return table_from_frame(frame)
    rows, passed = reservoir.rows, reservoir.passed
    if not request.is_long(passed, rows.num_columns, rows.nbytes * passed // max(len(rows), 1)):
        return table_from_frame(frame)

    def typed(rows: pa.Table, positions: Integers) -> Table:
        return table_from_frame(
            from_arrow(rows).set_axis(frame.columns, axis=1), positions=positions
        )

    return Draw(reservoir, request, typed).table()


def _collect(partition: pa.Table, plan: Plan, part: int) -> Reservoir:
    return collect([partition], plan, typed=True, part=part)


def _as_arrow(partition: pd.DataFrame) -> pa.Table:
    columns = [_column(partition.iloc[:, at]) for at in range(partition.shape[1])]
    return pa.table(columns, column_names(partition)[0])


def _column(cells: pd.Series) -> pa.Array:
    """Values of several types become text."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array(cells.astype("string"))
