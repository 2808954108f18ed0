"""The option `scheduler` of an analysis and of a prediction."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

from infolens.core.cluster.spreading import spreading
from infolens.core.errors import InputError
from infolens.core.notes import Note, warn_of
from infolens.core.progress import Progress
from infolens.networks.workers import take_share_of_machine


def on_cluster(
    scheduler: Any, device: str | None, progress: Progress
) -> AbstractContextManager[None]:
    """Spread the block's decoding, embedding and predicting, unless `scheduler` is None."""
    return spreading(scheduler, progress, partial(take_share_of_machine, device or "auto"))


@contextmanager
def on_cluster_if_running(scheduler: Any, device: str | None, progress: Progress) -> Iterator[None]:
    """The same, for work that an analysis put off. Its cluster may have been shut down since."""
    with ExitStack() as stack:
        try:
            stack.enter_context(on_cluster(scheduler, device, progress))
        except InputError:
            message = "fitted on this machine, since the Dask cluster is gone"
            warn_of([Note("lost-cluster", "the model", message)])
        yield
