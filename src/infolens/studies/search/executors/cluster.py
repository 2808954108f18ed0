"""Running jobs on a Dask cluster, under the same contract as the executors in `local`."""

import pickle
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from itertools import count
from typing import Any, Generic

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.comm.addressing import get_address_host

from infolens.core.errors import InputError
from infolens.core.progress import Progress
from infolens.studies.search.executors.local import AnyData, AnyJob, AnyResult, Failure
from infolens.studies.search.executors.scheduler import (
    SECONDS_TO_LEAVE,
    in_background,
    live_workers,
)

_SECONDS_BETWEEN_CHECKS = 0.5
_MOST_LOST_WORKERS = 3  # A job that has lost so many is taken to be what kills them.
_KILLS_WORKERS = Failure("every worker that took it died, as they do when memory runs out")

# Training seeds PyTorch's one generator, so two jobs in a process would disturb each other.
_ONE_JOB_AT_A_TIME = threading.Lock()


class _SharedData(WorkerPlugin):
    """What all jobs need. The scheduler gives a plugin to each worker once, late joiners too.

    Scattered data would be lost with the workers that hold it, and dropped by the idle ones.
    """

    def __init__(
        self, function: Callable[..., Any], data: object, prepare: Callable[[int], None] | None
    ) -> None:
        self.function, self.data, self.prepare = function, data, prepare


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

    The data is kept under `name`, where it replaces what a killed run left behind. Before each
    job, its worker calls `prepare` with its *slot*: its number among its machine's workers.
    """
    dispatcher = _Dispatcher(client, name, queue, progress)
    try:
        _share(client, name, _SharedData(function, data, prepare))
        dispatcher.hand_out()
        while queue or dispatcher.running:
            finished = dispatcher.collect()
            dispatcher.hand_out()  # now, so that no worker idles while the caller thinks
            if finished:
                yield from finished
                dispatcher.hand_out()
    except ImportError as error:
        raise InputError(
            f"The Dask cluster cannot run the trials: {error}. Install the same infolens, with "
            "its cluster extra, for the scheduler and for every worker."
        ) from error
    finally:
        for _, outcome in dispatcher.running.values():
            outcome.cancel()
        if client.status == "running":
            removal = in_background(client, lambda: client.unregister_worker_plugin(name))
            wait([removal], timeout=SECONDS_TO_LEAVE)
            removal.cancel()


def _share(client: Client, name: str, shared: _SharedData) -> None:
    """Send `shared` to every worker, for as long as that takes while the scheduler lives."""
    while True:
        live_workers(client)
        sending = in_background(client, lambda: client.register_plugin(shared, name=name))
        try:
            while not wait([sending], timeout=_SECONDS_BETWEEN_CHECKS).done:
                live_workers(client)
        finally:
            sending.cancel()
        with suppress(OSError):  # A worker died meanwhile, so the sending is repeated.
            sending.result()
            return


class _Dispatcher(Generic[AnyJob]):
    """Gives each job to one idle worker, and takes it back if that worker is lost.

    Left to itself, Dask would give several jobs to a worker that has several threads. So a job is
    pinned to an address, and since Dask then waits for that address for ever, it is moved here.
    """

    def __init__(self, client: Client, name: str, queue: deque[AnyJob], progress: Progress) -> None:
        self._client, self._name, self._queue, self._progress = client, name, queue, progress
        self.running: dict[str, tuple[AnyJob, Future[Any]]] = {}
        self._slots: dict[str, int] = {}
        self._lost_workers: Counter[AnyJob] = Counter()
        self._waiting = False

    def hand_out(self) -> None:
        """Start a job on each idle worker."""
        self._number_workers(live_workers(self._client))
        if self._waiting or not self._slots:
            self._waiting = not self._slots
            self._progress("Waiting for a Dask worker", int(not self._waiting), 1)
        for address in sorted(self._slots.keys() - self.running.keys())[: len(self._queue)]:
            job = self._queue.popleft()
            self.running[address] = job, self._start(job, address)

    def collect(self) -> list[tuple[AnyJob, Any]]:
        """Wait a moment, and give the jobs that have ended, each with its result."""
        outcomes = [outcome for _, outcome in self.running.values()]
        # With nothing running, a future that never ends makes this a pause.
        wait(outcomes or [Future()], _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)
        finished = []
        for address, (job, outcome) in list(self.running.items()):
            if outcome.done():
                del self.running[address]
                finished.append((job, self._result(outcome)))
            elif address not in self._slots:
                del self.running[address]
                outcome.cancel()
                self._lost_workers[job] += 1
                if self._lost_workers[job] < _MOST_LOST_WORKERS:
                    self._queue.appendleft(job)
                else:
                    finished.append((job, _KILLS_WORKERS))
        return finished

    def _number_workers(self, addresses: set[str]) -> None:
        """Forget the workers that left, and give each new one its machine's first free slot."""
        slots = {address: slot for address, slot in self._slots.items() if address in addresses}
        for address in sorted(addresses - slots.keys()):
            host = get_address_host(address)
            taken = {slot for other, slot in slots.items() if get_address_host(other) == host}
            slots[address] = next(slot for slot in count() if slot not in taken)
        self._slots = slots

    def _start(self, job: AnyJob, address: str) -> Future[Any]:
        # The scheduler opens a task's arguments, and would stall while it imported PyTorch for
        # them. It passes bytes on unopened.
        arguments = self._name, pickle.dumps(job), self._slots[address]

        async def run() -> Any:
            task = self._client.submit(_run_job, *arguments, workers=[address], pure=False)
            try:
                return await task
            finally:
                task.release()

        return in_background(self._client, run)

    def _result(self, outcome: Future[Any]) -> Any:
        try:
            return outcome.result()
        except KilledWorker:  # Workers that came back under the same address kept dying.
            return _KILLS_WORKERS
        except Exception:
            live_workers(self._client)  # A lost scheduler ends every job, and is the real cause.
            raise


def _run_job(name: str, pickled_job: bytes, slot: int) -> Any:
    """Run one job on a worker."""
    shared = get_worker().plugins[name]
    assert isinstance(shared, _SharedData)
    with _ONE_JOB_AT_A_TIME:
        if shared.prepare is not None:
            shared.prepare(slot)
        return shared.function(shared.data, pickle.loads(pickled_job))
