"""From whatever a user gives a model to the inputs that its pipeline takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from infolens.api.file_columns import load_like
from infolens.api.loading import ReadingOptions, load_batches, names_a_table
from infolens.api.new_signals import new_signals
from infolens.core.arrays import Array, off_device
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.data.dataset import Dataset, noun_of
from infolens.data.files.reading import read_files
from infolens.data.tables.frames import is_frame
from infolens.data.tables.schema import Schema
from infolens.kinds.image.kind import Image
from infolens.kinds.signal.kind import Signal
from infolens.kinds.text.kind import TEXT_FILES, Text
from infolens.models.pipelines.base import FullPipeline
from infolens.models.pipelines.images import NewImages
from infolens.models.pipelines.table import TablePipeline
from infolens.models.table_model import TableModel


@dataclass(frozen=True, eq=False)
class NewData:
    """The `inputs` of a pipeline. `names` are file names, or row numbers from 1.

    `ids` are a table's ID columns, as text.
    """

    inputs: Any
    names: Sequence[Any] | Array
    notes: Sequence[Note] = ()
    ids: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, found: Dataset, ids: Iterable[str]) -> Self:
        frame = found.inputs if found.table is None else found.table.frame
        present = {name: frame[name].array for name in ids if name in frame}
        return cls(found, found.examples, found.notes, present)


def read_new(
    data: Any, pipeline: FullPipeline, reading: ReadingOptions, progress: Progress, with_ids: bool
) -> Iterator[NewData]:
    """Open a path, a frame, an array or a list, without its labels.

    A table on disk comes in batches, unless its cells are files or signals.
    """
    if not isinstance(pipeline, TablePipeline):
        yield _images(_load_whole(data, None, None, reading, progress))
        return
    ids = pipeline.ids if with_ids else ()
    like = pipeline.schema and pipeline.schema.for_predicting(ids)
    is_path = isinstance(data, str | PathLike)
    if like and not pipeline.reads_contents and is_path and names_a_table(data):
        for table in load_batches(data, reading, like, progress):
            yield NewData.of(Dataset.of_table(table), ids)
    else:
        yield NewData.of(_load_whole(data, pipeline.model, like, reading, progress), ids)


def _load_whole(
    data: Any,
    model: TableModel | None,
    like: Schema | None,
    reading: ReadingOptions,
    progress: Progress,
) -> Dataset:
    """The examples for a table's `model` or, without one, for a model of images."""
    kinds = dict(zip(model.names, model.kinds, strict=True)) if model else {}
    for kind in model.coding.kinds.values() if model else ():
        if isinstance(kind, Signal):
            return new_signals(data, kind.channels, like, reading, progress)[0]
    lone = model.kinds[0] if model and not like else None
    found = load_new(data, like, kinds, reading, progress)
    trained = "a table" if like else f"{noun_of(lone or Image.name)}s"
    given = "a table" if found.table else f"{noun_of(*found.contents)}s"
    if trained != given and not (lone == Text.name and found.table):
        verb = "is" if found.table else "holds"
        raise InputError(f"The model was trained on {trained}, and {found.name} {verb} {given}.")
    if len(found) == 0:
        raise InputError(f"{found.name} has no examples. Give at least one.")
    return found


def load_new(
    data: Any,
    like: Schema | None,
    kinds: Mapping[str, str],
    reading: ReadingOptions,
    progress: Progress,
) -> Dataset:
    """Examples with columns of these `kinds`: a table `like` an earlier one, or files or arrays."""
    lone = None if like else next((kind for kind in kinds.values() if kind != Image.name), None)
    if not isinstance(data, str | PathLike) and not is_frame(data):
        data = _as_frame(data) if like else _as_examples(data)
    if lone and isinstance(data, list | np.ndarray) and len(data) and np.ndim(data[0]):
        return Dataset.of_contents(
            "the arrays", lone, list(map(str, range(1, len(data) + 1))), data
        )
    if lone == Text.name and _names_text_files(data):
        return read_files(data, [TEXT_FILES], None)
    return load_like(data, like, kinds, reading, progress)


def _names_text_files(data: Any) -> bool:
    """For any other model, a .txt file or a folder of a few would hold a table."""
    if not isinstance(data, str | PathLike):
        return False
    path = Path(data).expanduser()
    return path.is_dir() or path.suffix.lower() in (".zip", *TEXT_FILES.suffixes)


def _as_frame(rows: Any) -> pd.DataFrame:
    """An array, a list of rows or records, a dict of columns, or one column or record."""
    if isinstance(rows, pd.Series) and rows.index.inferred_type == "string":
        rows = rows.to_dict()
    if isinstance(rows, Mapping) and all(map(pd.api.types.is_scalar, rows.values())):
        rows = [rows]
    try:
        return pd.DataFrame(rows.toarray() if issparse(rows) else off_device(rows))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The model was trained on a table, and this {type(rows).__name__} cannot be read as "
            "one. Give a file, a DataFrame or an array of shape (rows, columns)."
        ) from error


def _as_examples(images: Any) -> Any:
    """An array as it is, and any other collection of arrays or files as a list."""
    images = off_device(images)
    if isinstance(images, np.ndarray) and images.dtype != object:
        return images
    return list(images) if isinstance(images, Iterable) else [images]


def _images(found: Dataset) -> NewData:
    if callable(found.contents[Image.name]):
        return NewData(NewImages.of(found), found.examples.tolist(), found.notes)
    # Nothing is a guess here: the pipeline checks that the channels are those of the model.
    notes = [note for note in found.notes if note.kind != "channel-order"]
    return NewData(NewImages.of(found), range(1, len(found) + 1), notes)
