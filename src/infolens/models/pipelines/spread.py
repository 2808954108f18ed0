"""Predictions on a cluster. Each worker gets the pipeline once, and then parts of the examples.

A part's outputs are cached under the hash of the pipeline and of the part's bytes. So a run that
resumes decodes nothing twice, and the cache has room for millions of examples.
"""

import hashlib
import json
import pickle
from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from functools import partial
from importlib.metadata import version
from typing import Any

import joblib
import numpy as np

from infolens.core.arrays import Array
from infolens.core.batching import batches_within
from infolens.core.cluster.spreading import current_session, on_a_worker, overlapped
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent
from infolens.core.state import pack, unpack
from infolens.data.dataset import Dataset
from infolens.data.files.fetching import MOST_BYTES, cells_at, fetched, fetched_batches
from infolens.models.pipelines.base import FullPipeline, Outputs
from infolens.models.pipelines.images import NewImages
from infolens.models.pipelines.table import TablePipeline

_FILES_A_PART, _TEXTS_A_PART = 64, 512

Predict = Callable[[Any, str | None, Progress], Outputs]


def spread(pipeline: FullPipeline) -> Predict:
    """`pipeline.outputs`, from the cluster if there is one and the examples are worth sending."""
    session = current_session()
    if session is None or not (sendable := _sendable(pipeline)):
        return pipeline.outputs
    digest, unloaded = sendable
    return partial(_from_cluster, pipeline, digest, session.share(digest, unloaded))


def _from_cluster(
    pipeline: FullPipeline,
    digest: str,
    remote: Callable[[], FullPipeline],
    examples: Any,
    device: str | None,
    progress: Progress,
) -> Outputs:
    from infolens.backbones.cache import EmbeddingCache  # It needs an extra.

    cache = EmbeddingCache()

    def predicted(part: Any) -> tuple[int, Outputs]:
        key = hashlib.sha256(digest.encode() + pickle.dumps(part)).digest()
        if (text := cache.read_bytes([key]).get(key)) is None:
            text = on_a_worker(_outputs_as_json, remote, part, device)
            cache.write_bytes({key: text})
        return len(part), _from_json(text)

    if isinstance(pipeline, TablePipeline):
        parts: Iterator[Any] = _parts_of_table(examples, pipeline.model.names)
    else:
        batches = fetched_batches(examples.read(), _FILES_A_PART)
        parts = (NewImages(len(batch), partial(iter, batch)) for batch in batches)
    outputs = _joined(overlapped(predicted, parts), len(examples), progress)
    outputs = replace(outputs, notes=[*outputs.notes, *cache.notes])
    if isinstance(pipeline, TablePipeline):
        return replace(outputs, unseen=pipeline.model.unseen(examples.inputs))
    return outputs


def _sendable(pipeline: FullPipeline) -> tuple[str, FullPipeline] | None:
    """A hash of the pipeline, and a copy that has loaded no network.

    A plain table is predicted faster than it is sent, and the user's own code stays here.
    """
    if isinstance(pipeline, TablePipeline) and not any(
        kind.has_embedding for kind in pipeline.model.coding.kinds.values()
    ):
        return None
    arrays: dict[str, Array] = {}
    try:
        packed = pack(pipeline, arrays)
    except TypeError:
        return None
    digest = joblib.hash((version("infolens"), json.dumps(packed), arrays), "sha1")
    return digest, unpack(packed, arrays)


def _parts_of_table(data: Dataset, names: tuple[str, ...]) -> Iterator[Dataset]:
    """Runs of rows with the columns of those `names` alone, which carry their files with them."""
    inputs = data.inputs.loc[:, data.inputs.columns.map(str).isin(names)]
    present = {
        column: inputs[column].notna().to_numpy() for column in inputs if column in data.contents
    }
    streams = {c: cells_at(data.contents[c], data.rows[present[c]]) for c in present}
    rows = (
        (row, {c: fetched(next(streams[c])) for c in present if present[c][row]})
        for row in range(len(data))
    )
    least = MOST_BYTES // (_FILES_A_PART if present else _TEXTS_A_PART)
    for batch in batches_within(
        MOST_BYTES, rows, lambda row: max(sum(cell.nbytes for cell in row[1].values()), least)
    ):
        positions, files = zip(*batch, strict=True)
        frame, numbers = inputs.take(positions).reset_index(drop=True), np.arange(len(batch))
        contents: Any = {column: [cells.get(column) for cells in files] for column in present}
        yield Dataset("", frame, numbers, numbers, contents=contents)


def _outputs_as_json(pipeline: Callable[[], FullPipeline], part: Any, device: str | None) -> bytes:
    found = pipeline().outputs(part, device, silent)
    notes = list(map(astuple, found.notes))
    return json.dumps([found.values.tolist(), list(found.skipped.items()), notes]).encode()


def _from_json(text: bytes) -> Outputs:
    values, skipped, notes = json.loads(text)
    return Outputs(np.array(values), dict(skipped), [Note(*note) for note in notes])


def _joined(parts: Iterator[tuple[int, Outputs]], total: int, progress: Progress) -> Outputs:
    done, values, skipped, notes = 0, [], dict[int, str](), set[Note]()
    progress("Predicting", done, total)
    for count, part in parts:
        values += [part.values] * (len(part.values) > 0)
        skipped |= {done + row: why for row, why in part.skipped.items()}
        notes.update(part.notes)
        progress("Predicting", done := done + count, total)
    return Outputs(np.concatenate(values or [np.zeros(0)]), skipped, sorted(notes, key=str))
