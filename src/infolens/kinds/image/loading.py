"""Image sets from disk, in any of the layouts that people keep them in."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.options import given, refuse_options
from infolens.core.progress import Progress, silent
from infolens.data.limits import MIN_IMAGES
from infolens.data.tables.folders import is_table
from infolens.data.tables.reading import read_table
from infolens.kinds.image.arrays import image_set_from_arrays
from infolens.kinds.image.catalogues import Catalogue, Labelling
from infolens.kinds.image.decoding import is_image_name
from infolens.kinds.image.descriptions import with_labels_note
from infolens.kinds.image.file_trees import open_tree
from infolens.kinds.image.labels.files import TableParser
from infolens.kinds.image.layouts import catalogue_tree
from infolens.kinds.image.npz import read_npz
from infolens.kinds.image.originals import FileOriginal
from infolens.kinds.image.other_formats import holds_pictures, lone_file_error
from infolens.kinds.image.parquet import catalogue_parquet, has_image_column
from infolens.kinds.image.pixels import read_pixels
from infolens.kinds.image.sets import ImageSet, assemble, label_and_sample
from infolens.kinds.image.sizes import Size, check_size
from infolens.kinds.image.source import ImageSource

__all__ = ["ImageSet", "Size", "image_set_from_arrays", "is_image_set", "load_images"]


def is_image_set(path: PathOrText) -> bool:
    """Whether `path` is for `load_images`, and not a table."""
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if path.is_dir():
        return not is_table(path) or any(map(has_image_column, islice(path.rglob("*.parquet"), 10)))
    if suffix == ".zip":
        return not is_table(path)
    if suffix == ".parquet":
        return has_image_column(path)
    return suffix == ".npz" or holds_pictures(path.name)


def load_images(
    path: PathOrText,
    *,
    target: Sequence[str] = (),
    task: str | None = None,
    group: str | None = None,
    labels: PathOrText | None = None,
    size: Size = 64,
    max_samples: int | None = 4000,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: str | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> ImageSet:
    """Read, sample, resize and split a labelled image set. Only the sample is decoded.

    Parameters
    ----------
    path : path
        A folder or zip with class folders or a label file; an .npz with arrays of images and
        labels; or Parquet with an image column.
    target : sequence of str
        The label columns, or arrays of an .npz. By default the only one, or the one named so.
    task : {"classification", "regression", "multilabel"}, optional
        Inferred from the labels by default.
    group : str, optional
        A column whose values each stay on one side of the split.
    labels : path, optional
        The label file, on disk or within the folder or zip. By default it is looked for.
    size : int, (height, width) or "native"
        An int is an upper limit on the longer side.
    max_samples : int or None
        The size of the stratified sample. None takes every image.
    encoding : str
        Of label files, and of those names in a zip that do not declare theirs.
    delimiter, decimal : str, optional
        Of label files, as in `read_table`.
    random_state : int
        Seeds the sample and the split.
    progress : Progress
    """
    path = Path(path).expanduser()
    labelling = Labelling([target] if isinstance(target, str) else target, task, group)
    check_size(size)
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    name = path.resolve().name
    if path.is_file() and path.suffix.lower() in (".npz", ".parquet"):
        refuse_options(given(labels=labels), f"{name}, which holds its own labels")
    if path.is_file() and path.suffix.lower() == ".npz":
        return _load_npz(path, labelling, size, max_samples, random_state)
    parse = partial(read_table, encoding=encoding, delimiter=delimiter, decimal=decimal)
    catalogue = _catalogue(path.absolute(), labelling, labels, encoding, parse)
    whole, sample, notes = label_and_sample(
        name,
        catalogue.labels,
        task=task,
        parts=catalogue.parts,
        max_samples=max_samples,
        random_state=random_state,
    )
    pixels = read_pixels(catalogue, sample, size, progress)
    readers, pixel_range = catalogue.readers, pixels.pixel_range
    source = ImageSource(
        files=catalogue.files,
        target=whole,
        groups=catalogue.groups,
        parts=catalogue.parts,
        sample=pixels.rows,
        originals=lambda rows: (FileOriginal(read, pixel_range) for read in readers(rows)),
        pixel_range=pixel_range,
    )
    notes = [*catalogue.notes, *notes, *pixels.notes]
    data = assemble(name, pixels.images, source, notes=notes, random_state=random_state)
    return with_labels_note(replace(data, pixel_range=pixel_range), catalogue.origin)


def _catalogue(
    path: Path, labelling: Labelling, labels: PathOrText | None, encoding: str, parse: TableParser
) -> Catalogue:
    name = path.resolve().name
    if path.is_file() and path.suffix.lower() == ".parquet":
        return catalogue_parquet(name, [path], labelling)
    if path.is_file() and path.suffix.lower() != ".zip":
        raise lone_file_error(name)
    tree = open_tree(path, encoding)
    shards = [path / file for file in tree if file.lower().endswith(".parquet")]
    shards = [shard for shard in shards if has_image_column(shard)]
    if len(shards) > 0 and sum(map(is_image_name, tree)) < MIN_IMAGES:
        refuse_options(given(labels=labels), f"{name}, which holds its own labels")
        return catalogue_parquet(name, shards, labelling)
    return catalogue_tree(path.resolve(), tree, labelling, labels, parse)


def _load_npz(
    path: Path, labelling: Labelling, size: Size, max_samples: int | None, random_state: int
) -> ImageSet:
    saved = read_npz(path, labelling)
    data = image_set_from_arrays(
        saved.images,
        saved.labels,
        task=labelling.task,
        groups=saved.groups,
        parts=saved.parts,
        size=size,
        max_samples=max_samples,
        name=path.name,
        origin=saved.origin,
        random_state=random_state,
    )
    return replace(data, notes=(*data.notes, *saved.notes))
