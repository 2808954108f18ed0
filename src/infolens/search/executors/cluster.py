"""Running jobs on a Dask cluster, under the same contract as the executors in `local`."""

import threading
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker

from infolens.core.errors import InputError
from infolens.core.progress import Progress
from infolens.search.executors.local import AnyData, AnyJob, AnyResult, Failure

SECONDS_TO_CONNECT = 15.0
_SECONDS_BETWEEN_ROLL_CALLS = 1.0

# Training seeds PyTorch's one generator, so two jobs in a process would disturb each other.
_ONE_JOB_AT_A_TIME = threading.Lock()


class _SharedData(WorkerPlugin):
    """What all jobs need. The scheduler gives a plugin to each worker once, late joiners too.

    Scattered data would be lost with the workers that hold it, and dropped by the idle ones.
    """

    def __init__(self, function: Callable[..., Any], data: object) -> None:
        self.function, self.data = function, data


def connect(address: str) -> Client:
    """A client of the scheduler at `address`, to be used as a context manager."""
    if not address.strip():
        raise InputError("The scheduler's address is empty. Give one such as tcp://HOST:8786.")
    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Start one with `dask scheduler` "
            "and give the address that it prints, such as tcp://HOST:8786."
        ) from error


def run_on_cluster(
    function: Callable[[AnyData, AnyJob], AnyResult],
    data: AnyData,
    queue: deque[AnyJob],
    *,
    client: Client,
    name: str,
    progress: Progress,
) -> Generator[tuple[AnyJob, AnyResult | Failure], None, None]:
    """Run one job at a time on each of the client's workers, however many there are just then.

    Dask moves the job of a lost worker to another, and gives up on a job that keeps killing them.
    The data is kept under `name`, where it replaces what a killed run left behind.
    """
    running: dict[Future[AnyResult], tuple[AnyJob, str]] = {}
    finished: SimpleQueue[Future[AnyResult]] = SimpleQueue()
    waiting = False

    def hand_out() -> None:
        nonlocal waiting
        if client.status != "running":
            raise ConnectionError
        workers = set(client.nthreads())
        if waiting or not workers:
            waiting = not workers
            progress("Waiting for a Dask worker", min(len(workers), 1), 1)
        idle = workers - {address for _, address in running.values()}
        for address in sorted(idle)[: min(len(queue), max(len(workers) - len(running), 0))]:
            job = queue.popleft()
            future = client.submit(
                _run_job, name, job, workers=[address], allow_other_workers=True, pure=False
            )
            running[future] = job, address
            future.add_done_callback(finished.put)

    try:
        client.register_plugin(_SharedData(function, data), name=name)
        while queue or running:
            hand_out()
            try:
                future = finished.get(timeout=_SECONDS_BETWEEN_ROLL_CALLS)
            except Empty:
                continue
            job, _ = running.pop(future)
            result = _result_of(future)
            hand_out()  # now, so that no worker idles while the caller thinks
            yield job, result
    except ImportError as error:
        raise InputError(
            f"The Dask cluster cannot run the trials: {error}. Install the same infolens, with "
            "its cluster extra, for the scheduler and for every worker."
        ) from error
    except (OSError, CancelledError) as error:
        raise InputError(
            "The connection to the Dask scheduler was lost. Finished trials are saved: start the "
            "scheduler again, and the same command resumes the search."
        ) from error
    finally:
        if client.status == "running":
            with suppress(OSError, ValueError):
                client.cancel(list(running))
                client.unregister_worker_plugin(name)


def _result_of(future: "Future[AnyResult]") -> AnyResult | Failure:
    try:
        return future.result()
    except KilledWorker:
        return Failure("every worker that took it died, as they do when memory runs out")


def _run_job(name: str, job: object) -> Any:
    """Run one job on a worker."""
    shared = get_worker().plugins[name]
    assert isinstance(shared, _SharedData)
    with _ONE_JOB_AT_A_TIME:
        return shared.function(shared.data, job)
