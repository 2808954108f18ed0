"""Finding the files that a table's cells name, wherever the table came from."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from infolens.api.loading import ReadingOptions, load, load_table
from infolens.core.progress import Progress
from infolens.data.dataset import Dataset
from infolens.data.files.columns import TablePlace, with_file_columns
from infolens.data.tables.schema import Schema
from infolens.kinds.contents import ContentKind
from infolens.kinds.registry import KINDS


def with_files(data: Dataset, source: Any, reading: ReadingOptions, infer: bool = True) -> Dataset:
    """`data`, which was loaded from `source`, with `contents` for a table's columns of paths."""
    if data.table is None or data.contents:
        return data
    types = [kind.files for kind in KINDS.values() if issubclass(kind, ContentKind) and kind.files]
    return with_file_columns(data, _place(source, reading), types, infer)


def load_like(
    source: Any,
    like: Schema | None,
    kinds: Mapping[str, str],
    reading: ReadingOptions,
    progress: Progress,
) -> Dataset:
    """Examples without labels. A table is read `like` an earlier one that had these `kinds`."""
    of_files = {name: kind for name, kind in kinds.items() if issubclass(KINDS[kind], ContentKind)}
    if like is None or not of_files:
        return load(source, labelled=False, reading=reading, like=like, progress=progress)
    if isinstance(source, str | PathLike):  # Its files must not make a folder pass for images.
        found = Dataset.of_table(load_table(source, reading, progress, like))
    else:
        found = load(source, labelled=False, reading=reading, like=like, progress=progress)
    return with_files(replace(found, kinds=of_files), source, reading, infer=False)


def _place(source: Any, reading: ReadingOptions) -> TablePlace:
    """The paths in a frame start from the working directory."""
    if not isinstance(source, str | PathLike):
        return TablePlace(Path.cwd())
    path, encoding = Path(source).expanduser().absolute(), reading.encoding or "utf-8"
    if path.is_dir() or path.suffix.lower() == ".zip":
        return TablePlace(path, reading.sheet or "", True, encoding)
    return TablePlace(path.parent, encoding=encoding)
