"""Reading label files: tables with a column that names the files."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import pandas as pd

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data import limits
from infolens.data.dataset import Reader
from infolens.data.files.labels.columns import is_yes_or_no
from infolens.data.files.labels.matching import FileIndex, part_of_file
from infolens.data.files.parts import parts_by_folder
from infolens.data.files.trees import tidy_path
from infolens.data.files.types import Annotations
from infolens.data.tables.reading import Table

TableParser = Callable[..., Table]
"""`read_table`, with the user's options filled in."""

ANNOTATED_COLUMN = "class"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
JSON_COST = 12  # The peak memory of reading JSON, as a multiple of the file's size.


@dataclass(frozen=True, eq=False)
class LabelFile:
    """The `examples` that a file's rows name, and the other `columns` of those rows.

    `absent` has a cell and a reason for each row that leads to no one file. `named` has
    the example of every row, or else its cell. `sources` are the paths that were read.
    """

    path: str
    examples: list[str]
    columns: pd.DataFrame
    absent: list[tuple[str, str]]
    named: list[str]
    notes: tuple[Note, ...]
    sources: Sequence[str]


def read_label_table(path: str, read: Reader, parse: TableParser, **options: bool) -> Table:
    """A label file as a table, whether or not it names any file."""
    try:
        data = read()
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot read {path}: {cause}. Check the file.") from error
    if path.lower().endswith(_JSON_SUFFIXES):
        return Table(path, _read_records(path, data))
    table = parse(data, name=path, **options)
    # Numbers that look like times may be the names of files. As times, they keep their order.
    return table.undated(table.originals)


def label_file(
    table: Table, read: Reader, parse: TableParser, index: FileIndex
) -> LabelFile | None:
    """The rows of a table with their files, or None if no column names the files."""
    path = table.name
    column = index.file_column(path, table.frame)
    if column is not None and _lacks_a_header(table, column, index):
        table = read_label_table(path, read, parse, no_header=True)
        column = index.file_column(path, table.frame)
    return None if column is None else _with_examples(table, column, index)


def annotated_files(annotations: Iterable[Annotations], index: FileIndex) -> list[LabelFile]:
    """Annotations as label files with a list of classes in each row.

    Tools record where a file once lay. If no such path leads to a file, the bare names count.
    """
    annotations = list(annotations)
    files = [_annotated(found, index, list(found.classes)) for found in annotations]
    if any(file.examples for file in files):
        return files
    return [_annotated(found, index, _bare_names(found, index)) for found in annotations]


def _bare_names(found: Annotations, index: FileIndex) -> list[str]:
    """No folders and no suffixes, unless one file could then be taken for another."""
    paths = [tidy_path(name) for name in found.classes]
    stems = [PurePosixPath(path).stem for path in paths]
    annotated = {*parts_by_folder(paths).values(), part_of_file(found.name)} - {None}
    present = set(index.parts.values()) - {None}
    of_another_part = annotated and present and annotated.isdisjoint(present)
    return paths if of_another_part or len(set(stems)) < len(stems) else stems


def _annotated(found: Annotations, index: FileIndex, cells: list[str]) -> LabelFile:
    names = list(found.classes)
    classes = [sorted(set(found.classes[name])) for name in names]
    frame, notes = pd.DataFrame({"file": cells, ANNOTATED_COLUMN: classes}), []
    if len(found.parts) == len(names):
        frame["split"] = [found.parts[name] for name in names]
    elif found.parts:
        why = f"its lists name {len(found.parts):,} of {len(names):,} {index.type.noun}s"
        notes.append(Note("split-not-used", "split", f"the given split was not used: {why}"))
    if found.located:
        message = f"each {index.type.noun} has the classes of its objects; boxes are not evaluated"
        notes.append(Note("annotations", "labels", message))
    file = _with_examples(Table(found.name, frame, tuple(notes)), "file", index)
    return replace(file, absent=[*found.skipped, *file.absent], sources=found.sources)


def _lacks_a_header(table: Table, column: str, index: FileIndex) -> bool:
    """Whether the name of the file column is itself that of a file which no row names."""
    if index.type.matches(column):
        return True
    [hits] = index.matches(table.name, pd.DataFrame({column: [column]}), column)
    return len(hits) == 1 and hits not in index.matches(table.name, table.frame, column)


def _with_examples(table: Table, column: str, index: FileIndex) -> LabelFile:
    path, frame = table.name, table.frame
    found = index.matches(path, frame, column)
    several = f"several {index.type.noun}s match"
    absent = [
        (str(cell), f"{path} names it, but {several if hits else 'it is absent'}")
        for cell, hits in zip(frame[column], found, strict=True)
        if len(hits) != 1
    ]
    examples = [hits[0] for hits in found if len(hits) == 1]
    columns = frame.drop(columns=column).loc[[len(hits) == 1 for hits in found]]
    named = [
        hits[0] if len(hits) == 1 else str(cell)
        for cell, hits in zip(frame[column], found, strict=True)
    ]
    return LabelFile(path, examples, columns, absent, named, table.notes, (path,))


def joined_columns(files: Sequence[LabelFile]) -> pd.DataFrame:
    """The rows of all the files in one frame."""
    frames = [file.columns for file in files]
    if len(frames) > 1 and all(f.shape[1] and all(is_yes_or_no(f[c]) for c in f) for f in frames):
        # An export with a column for each class leaves out the classes that a part lacks.
        names = list(dict.fromkeys(name for frame in frames for name in frame))
        frames = [frame.reindex(columns=names, fill_value=0) for frame in frames]
    return pd.concat(frames, ignore_index=True)


def _read_records(path: str, data: bytes) -> pd.DataFrame:
    """JSON Lines, or one JSON list of records. The fields of an inner record become columns."""
    limits.check_memory(JSON_COST * len(data), f"Reading {path}", "Save it as CSV.")
    try:
        values = [data] if data.lstrip().startswith(b"[") else data.splitlines()
        records = [json.loads(value) for value in values if value.strip()]
        records = records[0] if records and isinstance(records[0], list) else records
        if not all(isinstance(record, dict) for record in records):
            raise ValueError("not every entry is a record")
        return pd.json_normalize(records)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not JSON Lines ({error}). Give each file a line such as "
            '{"file_name": "7.png", "label": "cat"}, or save the labels as CSV.'
        ) from error
