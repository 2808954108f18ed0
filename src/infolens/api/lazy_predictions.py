"""Predictions for a Dask frame, as a Dask frame that is computed where its partitions lie."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.api.predictions import Predictions, Predictor
from infolens.core.notes import warn_of
from infolens.core.threads import sharing_threads
from infolens.data.tables.conforming import match_columns
from infolens.data.tables.frames import is_numbered
from infolens.models.pipelines.table import TablePipeline

ColumnsOf = Callable[[Predictions], dict[str, Any]]


def lazy_predictions(predictor: Predictor, frame: Any, columns: ColumnsOf) -> Any:
    """Those `columns` for each row, under the index of the `frame`. Nothing is computed yet."""
    from dask.delayed import delayed

    model, pipeline, ids = predictor.model, predictor.model.pipeline, list[str]()
    may_skip = not isinstance(pipeline, TablePipeline) or pipeline.reads_contents
    if isinstance(pipeline, TablePipeline) and pipeline.schema is not None:
        # A missing column is told now, and those that the model has no use for are never read.
        like, header = pipeline.schema.for_predicting(pipeline.ids), list(map(str, frame.columns))
        places = match_columns(like, header, "table", is_numbered(frame, like))
        names = {frame.columns[at]: name for name, at in places.items()}
        frame, ids = (
            frame[list(names)].rename(columns=names),
            [n for n in pipeline.ids if n in places],
        )
    outputs, examples = np.zeros((1, model.target.outputs)), range(1 + may_skip)
    blank_ids = dict.fromkeys(ids, pd.array([None] * len(examples), "string"))
    example = Predictions(model, examples, np.arange(1), outputs, outputs, blank_ids)
    meta = pd.DataFrame(columns(example))[:0].set_axis(frame._meta.index)
    # As a task of its own, the model reaches each worker once, and not with every partition.
    shared = delayed(predictor, traverse=False)
    return frame.map_partitions(_of_partition, shared, columns, meta.dtypes.to_dict(), meta=meta)


def _of_partition(
    rows: pd.DataFrame,
    shared: Predictor,
    columns: ColumnsOf,
    dtypes: dict[str, Any],
    partition_info: Any = None,
) -> pd.DataFrame:
    if not len(rows):
        return pd.DataFrame(columns=list(dtypes), index=rows.index).astype(dtypes)
    predictor = replace(shared)  # The notes are this partition's own.
    with sharing_threads(1):  # Dask has a thread on every core already.
        (found,) = predictor.batches(rows, with_ids=columns is Predictions.all_columns)
    where = f" (in partition {partition_info['number']})" if partition_info else ""
    warn_of(replace(note, subject=note.subject + where) for note in predictor.notes)
    return pd.DataFrame(columns(found), rows.index).astype(dtypes)
