"""Predictions for a Dask frame, as a Dask frame that is computed where its partitions lie."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infolens.api.model_file import ModelState
from infolens.api.predictions import Predictions, Predictor
from infolens.core.notes import warn_of
from infolens.core.threads import sharing_threads
from infolens.data.tables.conforming import match_columns
from infolens.data.tables.frames import is_numbered
from infolens.data.tables.schema import Schema
from infolens.models.pipelines.table import TablePipeline

ColumnsOf = Callable[[Predictions], dict[str, Any]]


def lazy_predictions(predictor: Predictor, frame: Any, columns: ColumnsOf) -> Any:
    """Those `columns` for each row, under the index of the `frame`. Nothing is computed yet."""
    from dask.delayed import delayed

    pipeline, ids = predictor.model.pipeline, list[str]()
    if isinstance(pipeline, TablePipeline) and pipeline.schema is not None:
        frame = _known_columns(frame, pipeline.schema.for_predicting(pipeline.ids))
        ids = [name for name in pipeline.ids if name in frame.columns]
    meta = pd.DataFrame(columns(_placeholder(predictor.model, ids)))[:0].set_axis(frame._meta.index)
    # As a task of its own, the model reaches each worker once, and not with every partition.
    shared = delayed(predictor, traverse=False)
    return frame.map_partitions(_of_partition, shared, columns, meta.dtypes.to_dict(), meta=meta)


def _known_columns(frame: Any, like: Schema) -> Any:
    """A missing column is then told at once, and those that are of no use are never read."""
    places = match_columns(like, list(map(str, frame.columns)), "table", is_numbered(frame, like))
    names = {frame.columns[at]: name for name, at in places.items()}
    return frame[list(names)].rename(columns=names)


def _placeholder(model: ModelState, ids: list[str]) -> Predictions:
    """Predictions with the types of real ones. Where a file may be skipped, so is a row here."""
    may_skip = not isinstance(model.pipeline, TablePipeline) or model.pipeline.reads_contents
    examples, outputs = range(1 + may_skip), np.zeros((1, model.target.outputs))
    blanks = dict.fromkeys(ids, pd.array([None] * len(examples), "string"))
    return Predictions(model, examples, np.arange(1), outputs, outputs, blanks)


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
