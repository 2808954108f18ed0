"""Running jobs on this machine.

An executor is a generator that takes a function, the data that all jobs share and a queue of
jobs. It yields each job with its result as it finishes, until the queue is empty and nothing is
running, so the caller may add to the queue between results. Closing it stops the work.
"""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from infolens.core.errors import InputError
from infolens.core.options import option

AnyData = TypeVar("AnyData")
AnyJob = TypeVar("AnyJob")
AnyResult = TypeVar("AnyResult")


@dataclass(frozen=True)
class Failure:
    """Stands for the result of a job that has none, such as one whose process died under it.

    It is `repeatable` if the job itself is at fault, and would fail again on any machine.
    """

    reason: str
    repeatable: bool = False


def run_here(
    function: Callable[[AnyData, AnyJob], AnyResult], data: AnyData, queue: deque[AnyJob]
) -> Generator[tuple[AnyJob, AnyResult], None, None]:
    """Run the jobs one by one in this process."""
    while queue:
        job = queue.popleft()
        yield job, function(data, job)


def run_in_processes(
    function: Callable[[AnyData, AnyJob], AnyResult],
    data: AnyData,
    queue: deque[AnyJob],
    *,
    workers: int,
    threads: int,
    gpus: int = 0,
) -> Generator[tuple[AnyJob, AnyResult | Failure], None, None]:
    """Run the jobs in up to `workers` processes of `threads` threads, dealt out over `gpus`.

    Each process gets `data` once. One that dies costs its own job alone and is replaced, where a
    ``ProcessPoolExecutor`` would lose every running job without telling which was to blame.
    """
    pool: dict[int, _Worker] = {}
    running: dict[int, AnyJob] = {}

    def hand_out() -> None:
        free = [slot for slot in range(workers) if slot not in running][: len(queue)]
        new = [slot for slot in free if slot not in pool]
        for slot in new:
            pool[slot] = _Worker(_environment(threads, slot, gpus))
        for slot in new:  # a second loop, so that the processes start up side by side
            pool[slot].prepare(function, data)
        for slot in free:
            running[slot] = queue.popleft()
            pool[slot].send(running[slot])

    try:
        hand_out()
        while running:
            ready = wait([pool[slot].pipe for slot in running])
            slot = next(slot for slot in running if pool[slot].pipe in ready)
            job, result = running.pop(slot), pool[slot].receive()
            if isinstance(result, Failure):
                pool.pop(slot).stop()
            hand_out()  # now, so that no worker idles while the caller thinks
            yield job, result
            hand_out()
    finally:
        for worker in pool.values():
            worker.stop()


def _environment(threads: int, slot: int, gpus: int) -> dict[str, str]:
    """The variables that give the worker in `slot` its share of the machine."""
    variables = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
    if gpus > 1:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        names = visible.split(",") if visible else range(gpus)
        variables["CUDA_VISIBLE_DEVICES"] = str(names[slot % gpus])
    return variables


class _Worker:
    """A process that runs one job at a time, and the pipe to it."""

    def __init__(self, environment: dict[str, str]) -> None:
        context = get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,), daemon=True)
        with far_end, _inheriting(environment):
            self.process.start()

    def prepare(self, function: Callable[..., Any], data: object) -> None:
        """Wait for the process to start, and give it what all its jobs need."""
        if isinstance(self.receive(), Failure):
            raise InputError(
                "A worker process could not start. In a script, begin the search under "
                f'`if __name__ == "__main__":`, or pass {option("n_jobs", 1)} to use one process.'
            )
        self.send((function, data))

    def send(self, message: object) -> None:
        with suppress(ConnectionError):  # the next `receive` reports the death
            self.pipe.send(message)

    def receive(self) -> Any:
        try:
            message = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            code = self.process.exitcode
            hint = ", as it does when memory runs out" if code == -9 else ""
            return Failure(f"the worker process died with exit code {code}{hint}")
        if isinstance(message, Exception):
            raise message
        return message

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextmanager
def _inheriting(environment: dict[str, str]) -> Iterator[None]:
    """Let a process started in this block inherit `environment`, and deafness to Ctrl-C.

    Both must hold from its first instant: libraries read the variables as they load, and Ctrl-C
    reaches the whole process group, although it is for the parent to stop its workers.
    """
    before = dict(os.environ)
    os.environ.update(environment)
    in_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main_thread else None
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
        for name in environment:
            del os.environ[name]
        os.environ.update(before)


def _serve(pipe: Connection) -> None:
    """The life of a worker process."""
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.send("started")
        function, data = pipe.recv()
        while True:
            job = pipe.recv()
            try:
                result = function(data, job)
            except Exception as error:
                result = error
            pipe.send(result)


def _follow_parent() -> None:
    """Exit when the parent does, since a killed parent cannot stop its workers."""
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
