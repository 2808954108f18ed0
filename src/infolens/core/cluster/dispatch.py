"""Handing jobs to a Dask cluster's workers, one to each at a time, and losing none."""

import asyncio
import pickle
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.comm.addressing import get_address_host

from infolens.core.cluster.connection import (
    SECONDS_BETWEEN_CHECKS,
    SECONDS_TO_LEAVE,
    WAITING,
    awaited,
    in_background,
    live_workers,
)
from infolens.core.errors import InputError
from infolens.core.progress import Progress

AnyJob = TypeVar("AnyJob")

_MOST_LOST_WORKERS = 3  # A job that has lost so many is taken to be what kills them.

# Training seeds PyTorch's one generator, so two jobs in a process would disturb each other.
_ONE_JOB_AT_A_TIME = threading.Lock()


class Work(NamedTuple):
    """What a worker does with a job: ``function(data, job)``.

    Before that it calls `prepare` with its *slot*: its number among its machine's workers.
    """

    function: Callable[[Any, Any], Any]
    data: Any
    prepare: Callable[[int], None] | None


class Lethal:
    """Stands for the result of a job that no worker survives."""

    reason = "every worker that took it died, as they do when memory runs out"


class _Shared(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, late joiners too.

    Scattered data would be lost with the workers that hold it, and dropped by the idle ones.
    """

    def __init__(self, value: object) -> None:
        self.value = value


@contextmanager
def sharing(client: Client, name: str, value: object) -> Iterator[None]:
    """Within this block, every worker has the `value` as ``shared(name)``."""
    try:
        _send(client, name, _Shared(value))
        yield
    finally:
        if client.status == "running":
            removal = in_background(client, lambda: client.unregister_worker_plugin(name))
            wait([removal], timeout=SECONDS_TO_LEAVE)
            removal.cancel()


def shared(name: str) -> Any:
    """On a worker, what is being shared under `name`."""
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, _Shared)
    return plugin.value


def _send(client: Client, name: str, plugin: _Shared) -> None:
    while True:
        # If a worker dies meanwhile, the sending is repeated.
        with suppress(OSError), _naming_missing_modules():
            awaited(client, lambda: client.register_plugin(plugin, name=name))
            return


@contextmanager
def _naming_missing_modules() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Dask passes some errors on as their text, and the scheduler's as the cause of another.
        causes = error, error.__cause__
        missing = [c for c in causes if isinstance(c, ImportError) or "No module named" in str(c)]
        if isinstance(error, InputError) or not missing:
            raise
        raise InputError(
            f"The Dask cluster cannot do the work: {missing[0]}. Install the same infolens, with "
            "its cluster extra, for the scheduler and for every worker."
        ) from error


class Dispatcher(Generic[AnyJob]):
    """Gives each job to one idle worker, and takes it back if that worker is lost.

    Left to itself, Dask would give several jobs to a worker that has several threads. So a job is
    pinned to an address, and since Dask then waits for that address for ever, it is moved here.
    The jobs are for the `Work` that is being shared under `name`.
    """

    def __init__(self, client: Client, name: str, queue: deque[AnyJob], progress: Progress) -> None:
        self._client, self._name, self._queue, self._progress = client, name, queue, progress
        self.running: dict[str, tuple[AnyJob, Future[Any]]] = {}
        self._slots: dict[str, int] = {}
        self._lost_workers: Counter[AnyJob] = Counter()
        self._waiting = False

    @property
    def workers(self) -> int:
        """How many there were when jobs were last handed out."""
        return len(self._slots)

    def hand_out(self) -> None:
        """Start a job on each idle worker."""
        self._number_workers(live_workers(self._client))
        if self._waiting or not self._slots:
            self._waiting = not self._slots
            self._progress(WAITING, int(not self._waiting), 1)
        for address in sorted(self._slots.keys() - self.running.keys())[: len(self._queue)]:
            job = self._queue.popleft()
            self.running[address] = job, self._start(job, address)

    def collect(self, until: Future[Any] | None = None) -> list[tuple[AnyJob, Any]]:
        """Wait a moment, or `until` that is done, and give the ended jobs with their results."""
        outcomes = [outcome for _, outcome in self.running.values()]
        # With nothing running, a future that never ends makes this a pause.
        wait([*outcomes, until or Future()], SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)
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
                    finished.append((job, Lethal()))
        return finished

    def close(self) -> None:
        """Drop the jobs that are running."""
        for _, outcome in self.running.values():
            outcome.cancel()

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
            # A client's results share one transfer. Were that cancelled with this job, the others
            # would fail too, and so might every later use of the client.
            result = asyncio.ensure_future(task)
            result.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
            try:
                return await asyncio.shield(result)
            finally:
                task.release()

        return in_background(self._client, run)

    def _result(self, outcome: Future[Any]) -> Any:
        try:
            with _naming_missing_modules():
                return outcome.result()
        except KilledWorker:  # Workers that came back under the same address kept dying.
            return Lethal()
        except Exception:
            live_workers(self._client)  # A lost scheduler ends every job, and is the real cause.
            raise


def _run_job(name: str, pickled_job: bytes, slot: int) -> Any:
    """Run one job on a worker."""
    work: Work = shared(name)
    with _ONE_JOB_AT_A_TIME:
        if work.prepare is not None:
            work.prepare(slot)
        return work.function(work.data, pickle.loads(pickled_job))
