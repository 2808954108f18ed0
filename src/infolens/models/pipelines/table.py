"""The pipeline for a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from infolens.backbones.precision import in_float32
from infolens.core.notes import counted
from infolens.core.progress import Progress, tracked
from infolens.core.state import stored
from infolens.data.dataset import Dataset
from infolens.data.tables.schema import Schema
from infolens.kinds.contents import ContentKind
from infolens.kinds.reading import read_contents
from infolens.models.pipelines.base import FullPipeline, Outputs
from infolens.models.table_model import TableModel

_ROWS_A_STEP = 2**16
_FILES_A_STEP = 2000


@stored("table-pipeline")
@dataclass(frozen=True, eq=False)
class TablePipeline(FullPipeline):
    """A table's `model`, and the `schema` by which new rows are read as the training rows were.

    A model of files or arrays alone has none. The `ids` are the columns that named the training
    rows or their entities, which predictions carry along.
    """

    model: TableModel
    schema: Schema | None
    ids: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        model: TableModel,
        schema: Schema | None,
        labels: Iterable[str],
        ids: Iterable[str] = (),
    ) -> Self:
        """`labels` are the target columns, which rows without a header may or may not have."""
        unused = set(ids) - {*model.names, *labels}
        ids = tuple(filter(unused.__contains__, schema.names)) if schema else ()
        return cls(model, schema and schema.only(model.names, optional=labels), ids)

    @property
    def name(self) -> str:
        return f"blend on {counted(len(self.model.names), 'column')}"

    @property
    def reads_contents(self) -> bool:
        """Whether any column's cells are files or arrays."""
        return any(isinstance(kind, ContentKind) for kind in self.model.coding.kinds.values())

    @in_float32()
    def outputs(self, examples: Dataset, device: str | None, progress: Progress) -> Outputs:
        model = self.model
        kinds = {model.names[at]: kind for at, kind in model.coding.kinds.items()}
        kinds = {name: kind for name, kind in kinds.items() if name in examples.contents}
        is_slow = kinds or any(kind.has_embedding for kind in model.coding.kinds.values())
        step = _FILES_A_STEP if is_slow else _ROWS_A_STEP
        for kind in kinds.values():
            if isinstance(kind, ContentKind):
                for backbone in kind.backbones:
                    backbone.start(device, progress)
        starts, values, skipped = range(0, len(examples), step), [], dict[int, str]()
        for start in tracked(starts, "Predicting", progress) if len(starts) > 1 else starts:
            part = examples.take(slice(start, start + step))
            frame, unreadable = read_contents(part, kinds, progress)
            for row, name, why in unreadable:
                skipped[start + row] = why if frame.shape[1] == 1 else f"{name}: {why}"
            readable = np.delete(np.arange(len(frame)), [cell.row for cell in unreadable])
            if len(readable):
                values.append(model.predict(frame.iloc[readable] if unreadable else frame))
        unseen = model.unseen(examples.inputs)
        return Outputs(np.concatenate(values) if values else np.zeros(0), skipped, unseen=unseen)
