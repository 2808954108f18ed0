"""Work on a table a block of columns at a time, in threads."""

from collections.abc import Callable, Iterator

import numpy as np

from infolens.columns.typed import Columns, blocks
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.progress import Progress, tracked
from infolens.core.threads import in_threads, sharing_threads


def by_blocks(
    job: Callable[[Columns], Floats],
    columns: Columns,
    chosen: Booleans,
    out: Floats,
    stage: str,
    n_jobs: int | None,
    progress: Progress,
) -> Floats:
    """Fill `out` with `job`'s results for the `chosen` columns that are usable.

    The columns of a block have one type.
    """

    def fill(part: Integers) -> None:
        out[part] = job(columns.take(part))

    parts = list(_parts(columns, chosen & columns.usable))
    with sharing_threads(n_jobs):
        for _ in tracked(in_threads(fill, parts), stage, progress, len(parts)):
            pass
    return out


def _parts(columns: Columns, chosen: Booleans) -> Iterator[Integers]:
    for kind in (columns.discrete, ~columns.discrete):
        yield from blocks(np.flatnonzero(kind & chosen), columns.entries_per_column)
