"""The pipeline for a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from infolens.core.notes import counted
from infolens.core.progress import Progress, tracked
from infolens.core.state import stored
from infolens.data.tables.schema import Schema
from infolens.models.pipelines.base import FullPipeline, Outputs
from infolens.models.table_model import TableModel

_ROWS_A_STEP = 50_000


@stored("table-pipeline")
@dataclass(frozen=True, eq=False)
class TablePipeline(FullPipeline):
    """A table's `model`, and the `schema` by which new rows are read as the training rows were."""

    model: TableModel
    schema: Schema

    @classmethod
    def of(cls, model: TableModel, schema: Schema, labels: Iterable[str]) -> Self:
        """`labels` are the target columns, which rows without a header may or may not have."""
        return cls(model, schema.only(model.names, optional=labels))

    @property
    def name(self) -> str:
        return f"blend on {counted(len(self.model.names), 'column')}"

    def outputs(self, examples: pd.DataFrame, device: str | None, progress: Progress) -> Outputs:
        starts = range(0, len(examples), _ROWS_A_STEP)
        parts = [examples.iloc[start : start + _ROWS_A_STEP] for start in starts]
        steps = tracked(parts, "Predicting", progress) if len(parts) > 1 else parts
        return Outputs(np.concatenate([self.model.predict(part) for part in steps]))
