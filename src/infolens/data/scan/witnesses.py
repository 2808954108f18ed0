"""The rows that a sample needs beside it to be typed as the whole table would be.

One cell far down can make a column of numbers text, or give it decimals or missing values. So the
first cell of each shape, such as 007, 1.5 kg or n/a, is a witness.
"""

import numpy as np
import pyarrow as pa

from infolens.core.arrays import Booleans
from infolens.data.scan.hashing import is_text, text_buffers
from infolens.data.scan.kernels import mark_new_shapes
from infolens.data.tables.numbers import FIRST_CELLS

_MOST_SHAPES = 200  # A column with more is text, whatever else it holds.
_SLOTS = 512
_GLANCE = 200


class Witnesses:
    """Watches the batches of one table. If that is `typed`, only its text can still change type."""

    def __init__(self, width: int, typed: bool) -> None:
        self.typed, self.is_first = typed, True
        self.seen = np.zeros((width, _SLOTS), np.uint64)
        self.room, self.has_null = [_MOST_SHAPES] * width, [False] * width

    def among(self, batch: pa.Table) -> Booleans:
        """Which rows of the next batch show something new."""
        new = np.zeros(len(batch), bool)
        if self.is_first and not self.typed:  # The first cells tell the decimal mark.
            new[: FIRST_CELLS // min(batch.num_columns, 250)] = True
        self.is_first = False
        for at, column in enumerate(batch.columns):
            if column.null_count and not self.has_null[at]:
                new[np.asarray(column.is_null()).argmax()] = self.has_null[at] = True
            if not is_text(column.type) or not self.room[at]:
                continue
            if self.typed and not _has_digits(column):
                continue
            for rows, offsets, content in text_buffers(column):
                if room := self.room[at]:
                    self.room[at] = mark_new_shapes(
                        offsets, content, self.seen[at], room, new[rows]
                    )
        return new


def _has_digits(column: pa.ChunkedArray) -> bool:
    """Whether the text of a typed table could be dates or numbers."""
    cells = column.drop_null()[:_GLANCE].to_pylist()
    return any(map(str.isdigit, "".join(cells)))
