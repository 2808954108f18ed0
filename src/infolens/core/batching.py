"""Cutting a stream into batches of about equal work."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches_within(
    most: float, items: Iterable[_Item], size: Callable[[_Item], float]
) -> Iterator[list[_Item]]:
    """Runs of `items` whose sizes sum to at `most`. An item that is larger has a run to itself."""
    batch: list[_Item] = []
    total = 0.0
    for item in items:
        total += size(item)
        if batch and total > most:
            yield batch
            batch, total = [], size(item)
        batch.append(item)
    if batch:
        yield batch
