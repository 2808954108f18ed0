"""Data sets whose examples are files: in a folder, a zip or Parquet, or named one by one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from infolens.core.errors import InputError
from infolens.core.files import PathOrText, declare_inputs
from infolens.core.options import given, refuse_options
from infolens.data import limits
from infolens.data.dataset import Dataset, Roles
from infolens.data.files.labelling import label_files
from infolens.data.files.labels.discovery import LabelFinder
from infolens.data.files.layouts import Layout
from infolens.data.files.parquet import holds_files, read_shards
from infolens.data.files.trees import FileOnDisk, declare_files, open_tree
from infolens.data.files.types import FileType, examples_among
from infolens.data.tables.folders import is_table
from infolens.data.tables.reading import read_table


def is_file_set(path: PathOrText, types: Sequence[FileType]) -> bool:
    """Whether `path` is for `read_files`, and not a table."""
    path = Path(path).expanduser()
    if path.is_dir():
        return not is_table(path) or any(map(holds_files, islice(path.rglob("*.parquet"), 10)))
    if path.suffix.lower() == ".zip":
        return not is_table(path)
    if path.suffix.lower() == ".parquet":
        return holds_files(path)
    return any(known.matches(path.name) for known in types if not known.has_other_uses)


def read_files(
    path: PathOrText,
    types: Sequence[FileType],
    roles: Roles | None,
    task: str | None = None,
    *,
    labels: PathOrText | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Dataset:
    """List the examples of a set, and label them. No example's file is opened.

    Parameters
    ----------
    path : path
        A folder or zip with class folders or label files, or Parquet with a column of files.
    types : sequence of FileType
        The examples are the files of the commonest.
    roles : Roles or None
        Without any, no label is needed and every example has a row. `path` may then be just one.
    task : {"classification", "regression", "multilabel"}, optional
    labels : path, optional
        The label file, on disk or within the folder or zip. By default it is looked for.
    encoding : str
        Of label files, and of those names in a zip that do not declare theirs.
    delimiter, decimal : str, optional
        Of label files, as in `read_table`.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    fewest = 1 if roles is None or roles.like is not None else limits.MIN_IMAGES
    name, shards = path.resolve().name, [path]
    if path.is_dir() or path.suffix.lower() == ".zip":
        tree = open_tree(path.absolute(), encoding)
        shards = [path / file for file in tree if file.lower().endswith(".parquet")]
        shards = list(filter(holds_files, shards))
        if not shards or max(sum(map(t.matches, tree)) for t in types) >= limits.MIN_IMAGES:
            file_type, examples = examples_among(name, tree, types, fewest)
            declare_files(tree[example] for example in examples)
            parse = partial(read_table, encoding=encoding, delimiter=delimiter, decimal=decimal)
            layout = Layout(path.resolve(), LabelFinder(tree, file_type, examples, parse), labels)
            return layout.unlabelled() if roles is None else layout.labelled(roles, task)
    elif path.suffix.lower() != ".parquet":
        if roles is not None:
            raise InputError(f"{name} is one example. Give a folder or zip of labelled ones.")
        return named_files([path], types)
    refuse_options(given(labels=labels), f"{name}, which holds its own labels")
    data = read_shards(name, [shard.absolute() for shard in shards], types)
    return replace(data, parts=None) if roles is None else label_files(data, name, roles, task)


def named_files(paths: Sequence[PathOrText], types: Sequence[FileType]) -> Dataset:
    """Files without labels, in the order given. One that cannot be read still has its row."""
    names, files = list(map(str, paths)), [Path(path).expanduser().absolute() for path in paths]
    declare_inputs(files)
    kind = max(types, key=lambda known: sum(map(known.matches, names))).kind
    return Dataset.of_contents(
        files[0].name if len(files) == 1 else f"{kind}s",
        kind,
        names,
        lambda rows: (FileOnDisk(files[row].parent, files[row].name) for row in rows),
    )
