"""The whole labelled set at its own size, of which an `ImageSet` holds a resized sample."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np
from joblib import cpu_count

from infolens.core.arrays import Array, Integers
from infolens.core.errors import InputError
from infolens.kinds.image.decoding import UnreadableError
from infolens.kinds.image.levels import PixelRange
from infolens.kinds.image.originals import Original
from infolens.targets.base import Target

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 16
_WAITING_FOR_A_THREAD = 4


@dataclass(frozen=True, eq=False)
class ImageSource:
    """Every labelled image of a set, read only when it is asked for.

    Attributes
    ----------
    files : ndarray of str, of shape (n,)
    target : Target
        Its class codes are those of the sample's target.
    groups : ndarray of shape (n,) or None
    parts : ndarray of shape (n,) or None
        "train", "val" or "test" for each image, where the user's files give a split.
    sample : ndarray of int
        The row here of each image of the `ImageSet`, in ascending order.
    originals : callable
        Yields the `Original` of each of some rows. Ascending rows are read fastest.
    pixel_range : PixelRange or None
        What `Original.pixels` scales to 256 levels, where the sample has deeper pixels.
    copies : ndarray of shape (n,) or None
        A code for each image that its exact and near copies share, once the set has been audited.
    """

    files: Array
    target: Target
    groups: Array | None
    parts: Array | None
    sample: Integers
    originals: Callable[[Integers], Iterator[Original]] = field(repr=False)
    pixel_range: PixelRange | None = None
    copies: Integers | None = None

    def __len__(self) -> int:
        return len(self.files)

    def map(
        self, function: Callable[[Original], Result], rows: Integers | None = None
    ) -> Iterator[Result | UnreadableError]:
        """`function` of the original of each row, in order, or the reason why it cannot be read.

        All rows are read by default. The function runs in threads, on a few images at a time.
        """
        rows = np.arange(len(self)) if rows is None else np.asarray(rows, dtype=np.int64)
        return map_in_threads(function, self.originals(rows))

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
        return replace(
            self,
            files=self.files[kept],
            target=self.target.take(kept).without_empty_classes(),
            groups=None if self.groups is None else self.groups[kept],
            parts=None if self.parts is None else self.parts[kept],
            sample=np.searchsorted(kept, self.sample),
            originals=lambda rows: self.originals(kept[rows]),
        )


def map_in_threads(
    function: Callable[[Item], Result], images: Iterable[Item]
) -> Iterator[Result | UnreadableError]:
    """Decoders release the GIL, so threads share the work. Few images are held at any time."""

    def attempt(image: Item) -> Result | UnreadableError:
        try:
            return function(image)
        except UnreadableError as error:
            return UnreadableError(str(error))  # Its traceback would keep the image in memory.

    threads = min(cpu_count(), _MOST_THREADS)
    waiting: deque[Future[Result | UnreadableError]] = deque()
    with warnings.catch_warnings(), ThreadPoolExecutor(threads) as pool:
        # Pillow warns of odd metadata, and of large images, which have a limit of their own here.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        for image in images:
            waiting.append(pool.submit(attempt, image))
            if len(waiting) > threads * _WAITING_FOR_A_THREAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
