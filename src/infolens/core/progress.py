"""How long work tells of its progress without printing anything itself."""

from collections.abc import Iterable, Iterator, Sized
from typing import Protocol, TypeVar

Item = TypeVar("Item")

ANNOUNCEMENT = "Announcement"
"""The stage whose `detail` is a whole sentence for the user."""


class Progress(Protocol):
    """Hears that `done` of the `total` steps of a `stage` are finished."""

    def __call__(self, stage: str, done: int, total: int, detail: str = "") -> None: ...


def silent(stage: str, done: int, total: int, detail: str = "") -> None:
    """The `Progress` that shows nothing."""


def announce(progress: Progress, message: str) -> None:
    """Tell the user something now, while the work goes on. Displays keep it as a line."""
    progress(ANNOUNCEMENT, 1, 1, message)


def tracked(
    items: Iterable[Item], stage: str, progress: Progress, total: int | None = None
) -> Iterator[Item]:
    """Yield `items`, reporting each one as it is finished. Iterators need a `total`."""
    if total is None:
        assert isinstance(items, Sized)
        total = len(items)
    progress(stage, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        progress(stage, done, total)
