"""Running jobs on a Dask cluster, under the same contract as the executors in `local`."""

from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing

from distributed import Client

from infolens.core.cluster.dispatch import Dispatcher, Lethal, Work, sharing
from infolens.core.progress import Progress
from infolens.studies.search.executors.local import AnyData, AnyJob, AnyResult, Failure


def run_on_cluster(
    function: Callable[[AnyData, AnyJob], AnyResult],
    data: AnyData,
    queue: deque[AnyJob],
    *,
    client: Client,
    name: str,
    progress: Progress,
    prepare: Callable[[int], None] | None = None,
) -> Generator[tuple[AnyJob, AnyResult | Failure], None, None]:
    """Run one job at a time on each of the client's workers, however many there are just then.

    The data is kept under `name`, where it replaces what a killed run left behind.
    """
    with (
        sharing(client, name, Work(function, data, prepare)),
        closing(Dispatcher(client, name, queue, progress)) as dispatcher,
    ):
        dispatcher.hand_out()
        while queue or dispatcher.running:
            finished = dispatcher.collect()
            dispatcher.hand_out()  # now, so that no worker idles while the caller thinks
            for job, result in finished:
                yield job, Failure(Lethal.reason) if isinstance(result, Lethal) else result
            if finished:
                dispatcher.hand_out()
