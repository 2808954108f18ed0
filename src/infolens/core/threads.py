"""One set of threads, shared by all the work of a call. Compiled code releases Python's lock.

Work is cut into tasks, and a task may start further ones. A thread that asks for the result of a
task runs it, unless a free thread has already taken it. It then runs other tasks while it waits.
So nested work neither leaves a thread idle nor uses more threads than were allowed, and with a
single thread each task simply runs when its result is needed.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, closing, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cached_property, partial
from itertools import islice
from threading import Condition, Thread, get_ident
from typing import Any, Generic, TypeVar

from joblib import cpu_count, effective_n_jobs
from threadpoolctl import threadpool_info

from infolens.core.progress import Progress

_MOST_DEFAULT_THREADS = 8  # More would mostly wait for Python's lock, each with a fit in memory.
_ITEMS_AHEAD = 4

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def default_threads() -> int:
    """A thread for each core, within the limits set by OMP_NUM_THREADS or by threadpoolctl."""
    limits = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]
    return int(min(cpu_count(), _MOST_DEFAULT_THREADS, *limits))


@contextmanager
def sharing_threads(n_jobs: int | None) -> Iterator[None]:
    """Run the tasks that start in this block on `n_jobs` threads, counted as in scikit-learn.

    The calling thread is one of them. Within another such block, the outer one's threads serve.
    Leaving the block, as on Ctrl-C, drops the tasks that have not begun.
    """
    with _shared_pool(n_jobs) as pool, ExitStack() as cleanup:
        cleanup.callback(_POOL.reset, _POOL.set(pool))
        yield


@contextmanager
def _shared_pool(n_jobs: int | None) -> Iterator["_Pool"]:
    if (outer := _POOL.get()) is not None:
        yield outer
        return
    with closing(_Pool()) as pool:
        for _ in range(effective_n_jobs(n_jobs) - 1):
            pool.add_thread()
        yield pool


class Task(Generic[_Result]):
    """A call that any of the shared threads may make, from now on."""

    def __init__(self, function: Callable[..., _Result], *arguments: Any) -> None:
        self._pool = _POOL.get() or _Pool()
        self._outcome = self._pool.submit(partial(copy_context().run, function, *arguments))

    def result(self) -> _Result:
        """What the call returned. If it raised an error, so does this."""
        self._pool.work_until(self._outcome)
        result: _Result = self._outcome.result()
        return result


def in_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Start a task for each item at once, and yield their results in order."""
    tasks = deque(Task(function, item) for item in items)
    return (tasks.popleft().result() for _ in range(len(tasks)))


def streamed(
    function: Callable[[_Item], _Result], items: Iterable[_Item], n_jobs: int
) -> Iterator[_Result]:
    """`in_threads` for more items than fit in memory: only a few for each thread are under way.

    It has `n_jobs` threads of its own unless some are being shared.
    """
    with _shared_pool(n_jobs) as pool:
        outcomes = (pool.submit(partial(copy_context().run, function, item)) for item in items)
        waiting = deque(islice(outcomes, _ITEMS_AHEAD * n_jobs))
        while waiting:
            waiting.extend(islice(outcomes, 1))
            pool.work_until(waiting[0])
            yield waiting.popleft().result()


def from_any_thread(progress: Progress) -> Progress:
    """A `Progress` for tasks. The thread that shares out the work passes their reports on."""
    pool = _POOL.get() or _Pool()

    def report(*step: Any) -> None:
        pool.call_in_first_thread(partial(progress, *step))

    return report  # type: ignore[return-value]


class unlocked_cached_property(cached_property[_Result]):
    """Python 3.11 has one lock for all instances, so their threads would compute in turn."""

    def __init__(self, function: Callable[[Any], _Result]) -> None:
        super().__init__(function)
        self.lock = nullcontext()


class _Pool:
    """The calls that wait for a thread, oldest first, and the threads beside the first one."""

    def __init__(self) -> None:
        self._waiting: dict[Future[Any], Callable[[], Any]] = {}
        self._first_thread, self._for_first_thread = get_ident(), deque[Callable[[], Any]]()
        self._threads: list[Thread] = []
        self._changed, self._closed = Condition(), False

    def add_thread(self) -> None:
        # A stream that nobody reads to its end must not keep the program from exiting.
        thread = Thread(target=self.work_until, args=[None], name="infolens", daemon=True)
        thread.start()
        self._threads.append(thread)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def submit(self, call: Callable[[], _Result]) -> Future[_Result]:
        outcome = Future[_Result]()
        with self._changed:
            self._waiting[outcome] = call
            self._changed.notify_all()
        return outcome

    def call_in_first_thread(self, call: Callable[[], Any]) -> None:
        if get_ident() == self._first_thread:
            call()
            return
        with self._changed:
            self._for_first_thread.append(call)
            self._changed.notify_all()

    def work_until(self, awaited: Future[Any] | None) -> None:
        """Make calls until the `awaited` outcome is known or, without one, the pool is closed."""
        while call := self._next_call(awaited):
            call()
        if awaited is not None and not awaited.done():
            raise CancelledError

    def _next_call(self, awaited: Future[Any] | None) -> Callable[[], Any] | None:
        """A free thread takes the oldest call, and a waiting one the newest, which is smaller."""
        with self._changed:
            while not self._closed:
                if self._for_first_thread and get_ident() == self._first_thread:
                    return self._for_first_thread.popleft()
                if awaited is not None and awaited.done():
                    break
                if awaited is not None and awaited in self._waiting:
                    return partial(self._run, awaited, self._waiting.pop(awaited))
                if self._waiting:
                    outcome = next(
                        iter(self._waiting) if awaited is None else reversed(self._waiting)
                    )
                    return partial(self._run, outcome, self._waiting.pop(outcome))
                self._changed.wait()
        return None

    def _run(self, outcome: Future[Any], call: Callable[[], Any]) -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)
            # Ctrl-C must not wait until somebody asks for this task's result.
            if not isinstance(error, Exception) and get_ident() == self._first_thread:
                raise
        finally:
            with self._changed:
                self._changed.notify_all()


_POOL = ContextVar[_Pool | None]("pool", default=None)
