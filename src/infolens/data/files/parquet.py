"""Parquet with a column of files, as Hugging Face writes it: one file, or a folder of shards."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.files import declare_inputs
from infolens.core.notes import Note
from infolens.data.dataset import Dataset, Reader
from infolens.data.files.parts import part_in, parts_among
from infolens.data.files.types import FileType

_BATCH_ROWS = 64
# Without a buffer, or with its reading ahead, PyArrow holds a whole row group of files at once.
_BUFFER_BYTES = 2**20


def holds_files(path: Path) -> bool:
    """Whether `path` is a Parquet file with a column of files."""
    try:
        with _opened(path) as file:
            return bool(_file_columns(file.schema_arrow))
    except InputError:
        return False


def read_shards(name: str, shards: Sequence[Path], types: Sequence[FileType]) -> Dataset:
    """The rows of some shards, of which every column is read but that of the files."""
    declare_inputs(shards)
    kind = _kind_in(shards[0], types)
    frames, files, parts, sizes = [], [], [], []
    folders = parts_among(shard.parent.name for shard in shards)
    for shard in shards:
        with _opened(shard) as file:
            frames.append(_label_columns(file))
            columns = _file_columns(file.schema_arrow)
            rows = file.metadata.num_rows
        if not columns:
            raise InputError(f"{shard.name} has no {kind} column. Analyse it as a table.")
        sizes.append(rows)
        parts += [part_in(shard.stem) or folders.get(shard.parent.name)] * rows
        files += [f"{shard.name} row {row}" for row in range(rows)]
    starts = np.cumsum([0, *sizes])

    def readers(rows: Integers) -> Iterator[Reader]:
        # A file is read from front to back, so each ascending run of rows takes one pass.
        for run in np.split(rows, np.flatnonzero(np.diff(rows) < 0) + 1):
            for shard, start, stop in zip(shards, starts, starts[1:], strict=False):
                if (inside := (start <= run) & (run < stop)).any():
                    yield from _readers(shard, run[inside] - start)

    chosen = Note(f"{kind}-column", f"{kind}s", f"read from column {columns[0]!r}")
    return Dataset.of_contents(
        name,
        kind,
        files,
        readers,
        others=pd.concat(frames, ignore_index=True),
        parts=np.array(parts, dtype=object),
        notes=(chosen,) if len(columns) > 1 else (),
    )


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {path.name} as Parquet ({error}). Copy or download it again."
        ) from error


def _file_columns(schema: pa.Schema) -> list[str]:
    return [
        field.name
        for field in schema
        if pa.types.is_struct(field.type) and {"bytes", "path"} <= {f.name for f in field.type}
    ]


def _kind_in(shard: Path, types: Sequence[FileType]) -> str:
    """The kind that the column's feature, its name or its first path tells, or else the first."""
    with _opened(shard) as file:
        if not (columns := _file_columns(file.schema_arrow)):
            return types[0].kind
        names = _features(file.schema_arrow).get(columns[0], {}).get("_type", ""), columns[0]
        batch = next(file.iter_batches(1, columns=[f"{columns[0]}.path"]), None)
        path = str(((batch and batch.column(0)[0].as_py()) or {}).get("path"))
    told = (t for t in types if t.kind in map(str.lower, names) or t.matches(path))
    return next(told, types[0]).kind


def _features(schema: pa.Schema) -> dict[str, Any]:
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return dict(metadata.get("info", {}).get("features", {}))


def _label_columns(file: pq.ParquetFile) -> pd.DataFrame:
    """The columns of plain values or lists of them, with class codes replaced by their names."""
    schema = file.schema_arrow
    plain = [field.name for field in schema if _is_plain(field.type)]
    frame = file.read(plain).to_pandas(ignore_metadata=True)
    for name, feature in _features(schema).items():
        if name not in frame:
            continue
        listing = feature[0] if isinstance(feature, list) else feature.get("feature", {})
        if "names" in feature:
            # The code -1, which marks an unlabelled row, becomes a missing value.
            frame[name] = frame[name].map(dict(enumerate(feature["names"])))
        elif "names" in listing:
            frame[name] = frame[name].map(partial(_named, listing["names"]), na_action="ignore")
    return frame


def _is_plain(kind: pa.DataType) -> bool:
    """Lists of fractions, such as embeddings, are large and are no labels."""
    if entry := getattr(kind, "value_type", None):
        return not (pa.types.is_nested(entry) or pa.types.is_floating(entry))
    return not pa.types.is_nested(kind)


def _named(names: Sequence[str], codes: Integers) -> list[str]:
    return [names[code] for code in codes if 0 <= code < len(names)]


def _readers(shard: Path, rows: Integers) -> Iterator[Reader]:
    """Stream the row groups that hold some ascending `rows`, and no others."""
    with _opened(shard) as file:
        column = _file_columns(file.schema_arrow)[0]
        start = 0
        for index in range(file.num_row_groups):
            stop = start + file.metadata.row_group(index).num_rows
            wanted = rows[slice(*np.searchsorted(rows, [start, stop]))] - start
            start = stop
            batches = file.iter_batches(_BATCH_ROWS, row_groups=[index], columns=[column])
            while len(wanted):
                batch = next(batches).column(0)
                here = wanted < len(batch)
                yield from (partial(_embedded, batch[row].as_py()) for row in wanted[here])
                wanted = wanted[~here] - len(batch)


def _embedded(cell: dict[str, bytes | None] | None) -> bytes:
    if cell is None or cell["bytes"] is None:
        raise OSError("the row holds no data")
    return cell["bytes"]
