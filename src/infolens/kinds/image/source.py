"""The whole labelled set at its own size, of which an `ImageSet` holds a resized sample."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, Self, TypeVar

import numpy as np
from joblib import cpu_count

from infolens.core.arrays import Array, Integers
from infolens.core.cluster.spreading import current_session, on_a_worker, overlapped
from infolens.core.errors import InputError
from infolens.core.threads import streamed
from infolens.data.dataset import Dataset, Reader
from infolens.data.files.fetching import fetched_batches
from infolens.kinds.image.decoding import UnreadableError
from infolens.kinds.image.kind import Image
from infolens.kinds.image.levels import PixelRange
from infolens.kinds.image.originals import FileOriginal, Original, originals
from infolens.targets.base import Target

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 16
_FILES_A_JOB = 256


@dataclass(frozen=True, eq=False)
class ImageSource:
    """Every labelled image of a set, read only when it is asked for.

    Attributes
    ----------
    data : Dataset
        Its class codes are those of the sample's target.
    sample : ndarray of int
        The row here of each image of the `ImageSet`, in ascending order.
    pixel_range : PixelRange or None
        What `Original.pixels` scales to 256 levels, where the sample has deeper pixels.
    copies : ndarray of shape (n,) or None
        A code for each image that its exact and near copies share, once the set has been audited.
    """

    data: Dataset
    sample: Integers
    pixel_range: PixelRange | None = None
    copies: Integers | None = None

    def __len__(self) -> int:
        return len(self.data)

    @property
    def files(self) -> Array:
        return self.data.examples

    @property
    def target(self) -> Target:
        return self.data.labels

    @property
    def groups(self) -> Array | None:
        return self.data.groups

    @property
    def parts(self) -> Array | None:
        return self.data.parts

    def map(
        self, function: Callable[[Original], Result], rows: Integers | None = None
    ) -> Iterator[Result | UnreadableError]:
        """`function` of the original of each row, in order, or the reason why it cannot be read.

        All rows are read by default.
        """
        rows = np.arange(len(self)) if rows is None else np.asarray(rows, dtype=np.int64)
        return map_originals(function, self.data, rows, self.pixel_range)

    def map_readable(
        self, function: Callable[[Original], Result], rows: Integers
    ) -> Iterator[Result]:
        """`map`, for rows that were read before. One that fails now is an error."""
        for row, result in zip(rows, self.map(function, rows), strict=True):
            if isinstance(result, UnreadableError):
                raise InputError(f"{self.files[row]} can no longer be read: {result}. Run again.")
            yield result

    def with_sampled_classes(self) -> Self:
        """The source without the classes that the sample has lost to unreadable files."""
        if self.target.classes is None:
            return self
        kept = np.flatnonzero(np.isin(self.target.values, self.target.values[self.sample]))
        data = self.data.take(kept)
        data = replace(data, target=data.labels.without_empty_classes())
        return replace(self, data=data, sample=np.searchsorted(kept, self.sample))


def map_originals(
    function: Callable[[Original], Result],
    data: Dataset,
    rows: Integers,
    pixel_range: PixelRange | None = None,
) -> Iterator[Result | UnreadableError]:
    """`function` of the images in some `rows`: in threads or, for files, on any cluster."""
    contents = data.contents[Image.name]
    if current_session() is None or not callable(contents):
        return map_in_threads(function, originals(data, rows, pixel_range))
    batches = fetched_batches(contents(data.rows[rows]), _FILES_A_JOB)
    step = partial(on_a_worker, _map_files, function, pixel_range)
    return chain.from_iterable(overlapped(step, batches))


def _map_files(
    function: Callable[[Original], Any], pixel_range: PixelRange | None, files: list[Reader]
) -> list[Any]:
    return list(map_in_threads(function, [FileOriginal(file, pixel_range) for file in files]))


def map_in_threads(
    function: Callable[[Item], Result], images: Iterable[Item]
) -> Iterator[Result | UnreadableError]:
    """Decoders release the GIL, so threads share the work. Few images are held at any time."""

    def attempt(image: Item) -> Result | UnreadableError:
        try:
            return function(image)
        except UnreadableError as error:
            return UnreadableError(str(error))  # Its traceback would keep the image in memory.

    with warnings.catch_warnings():
        # Pillow warns of odd metadata, and of large images, which have a limit of their own here.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        yield from streamed(attempt, images, min(cpu_count(), _MOST_THREADS))
