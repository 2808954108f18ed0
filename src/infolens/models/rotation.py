"""A linear model of more columns than rows, at the cost of one with as many columns as rows.

Under a ridge penalty, only the products of rows matter. So the rows' coordinates in the space that
they span give the very same model as all the inputs would.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from infolens.core.arrays import Floats
from infolens.models.estimators import Coefficients
from infolens.models.inputs import TrainingTable


@dataclass(frozen=True, eq=False)
class Rotation:
    """The `axes` and `scales` of the products of a `table`'s rows."""

    table: TrainingTable
    axes: Floats
    scales: Floats

    @classmethod
    def fit(cls, table: TrainingTable) -> "Rotation":
        products = np.zeros((len(table.known), len(table.known)))
        for block in table.blocks:
            scores = block.transform(table.parts)
            products += scores @ scores.T
        variances, axes = np.linalg.eigh(products)
        return cls(table, axes, np.sqrt(np.maximum(variances, 1e-9 * max(variances[-1], 1))))

    @property
    def scores(self) -> Floats:
        """The coordinates of the training rows, of shape (rows, rows)."""
        return self.axes * self.scales

    def undone(self, models: Sequence[Coefficients]) -> tuple[Coefficients, ...]:
        """Models of the `scores` and then any words, as models of the table's own inputs."""
        if not models:
            return ()
        rotated, words = np.vsplit(np.hstack([model.slopes for model in models]), [len(self.axes)])
        by_row, table = (self.axes / self.scales) @ rotated, self.table
        slopes = [block.transform(table.parts).T @ by_row for block in table.blocks]
        each = map(np.ascontiguousarray, np.hsplit(np.vstack([*slopes, words]), len(models)))
        return tuple(replace(model, slopes=own) for model, own in zip(models, each, strict=True))
