"""One call's use of a Dask cluster, to whose workers any of its threads can hand a function."""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar
from uuid import uuid4

import dask.config
from distributed import Client, get_worker
from distributed.protocol.pickle import dumps

from infolens.core.cluster.connection import awaited, connect, wait_for_workers
from infolens.core.cluster.dispatch import Dispatcher, Lethal, Work, shared, sharing
from infolens.core.errors import InputError, MissingExtraError
from infolens.core.progress import Progress, silent

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_VERSION = version("infolens")
_STEPS_A_WORKER = 3  # While one runs, the next is ready and the last is being stored.
_MOST_THREADS = 10_000  # They start only as they are needed, and mostly wait.


@contextmanager
def open_session(
    scheduler: Any, progress: Progress, prepare: Callable[[int], None] | None
) -> Iterator["Session"]:
    """A session with at least one worker. Leaving it drops the jobs that have not ended."""
    with ExitStack() as stack:
        session = Session(stack.enter_context(connect(scheduler)), stack, progress, prepare)
        # Jobs carry files on purpose, and Dask would warn of each large one.
        limits = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
        stack.enter_context(dask.config.set(limits, scheduler=session.compute))
        yield session


@dataclass(frozen=True, eq=False)
class _Job:
    pickled_call: bytes


class Session:
    """A thread of its own hands out the jobs. The first that fails ends all, with its error."""

    def __init__(
        self,
        client: Client,
        cleanup: ExitStack,
        progress: Progress,
        prepare: Callable[[int], None] | None,
    ) -> None:
        self._client, self.has_had_work = client, False
        self._sharing, self._name = cleanup.enter_context(ExitStack()), f"infolens {uuid4()}"
        self._workers = len(wait_for_workers(client, progress))
        self._queue, self._outcomes = deque[_Job](), dict[_Job, Future[bytes]]()
        self._shared, self._answers = set[str](), dict[Any, list[Any]]()
        self._news, self._is_open = Future[None](), True
        self._sharing.enter_context(sharing(client, self._name, Work(_run, _VERSION, prepare)))
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "infolens")
        self._dispatching = self._threads.submit(self._dispatch)
        cleanup.callback(self._close)

    def call(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        """Wait until some worker has made the call. If that worker is lost, another does."""
        self.has_had_work = True
        job = _Job(dumps(partial(function, *arguments)))
        self._outcomes[job] = outcome = Future[bytes]()
        self._queue.append(job)
        self._wake()
        ends: list[Future[Any]] = [outcome, self._dispatching]
        wait(ends, return_when=FIRST_COMPLETED)
        if not outcome.done():
            raise self._dispatching.exception() or RuntimeError("the session has ended")
        result: _Result = pickle.loads(outcome.result())
        return result

    def overlapped(
        self, step: Callable[[_Item], _Result], items: Iterable[_Item]
    ) -> Iterator[_Result]:
        """The result of each step, in order. Items are taken only a few ahead of the workers."""
        under_way = deque[Future[_Result]]()
        for item in items:
            under_way.append(self._threads.submit(copy_context().run, partial(step, item)))
            while len(under_way) >= _STEPS_A_WORKER * self._workers:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()

    def compute(self, *graph: Any, **options: Any) -> Any:
        """Dask's scheduler during the session, so that a Dask frame is read by these workers."""
        self.has_had_work = True
        return self._client.get(*graph, **options)

    def share(self, key: str, value: _Item) -> Callable[[], _Item]:
        """Send a large `value` to each worker once. There, the function returned gives it."""
        self.has_had_work = True
        name = f"{self._name} {key}"
        if key not in self._shared:
            self._sharing.enter_context(sharing(self._client, name, value))
            self._shared.add(key)
        return partial(shared, name)

    def ask_all(self, question: Callable[..., _Result], *arguments: Any) -> list[_Result]:
        """Each worker's answer. It is asked once, so that it holds for the whole session."""
        if (key := (question, *arguments)) not in self._answers:
            ask = partial(self._client.run, _in_thread, question, *arguments, on_error="ignore")
            self._answers.setdefault(key, list(awaited(self._client, ask).values()))
        return self._answers[key]

    def _dispatch(self) -> None:
        dispatcher = Dispatcher(self._client, self._name, self._queue, silent)
        try:
            while True:
                self._news = Future()  # first, so that nothing that happens from here on is missed
                if not self._is_open:
                    return
                if self._queue or dispatcher.running:
                    self._step(dispatcher)
                else:
                    self._news.result()
        finally:
            dispatcher.close()

    def _step(self, dispatcher: Dispatcher[_Job]) -> None:
        dispatcher.hand_out()
        self._workers = dispatcher.workers or len(wait_for_workers(self._client, self._while_open))
        for job, result in dispatcher.collect(self._news):
            if isinstance(result, Lethal):
                raise InputError(
                    f"The Dask cluster gave up a batch of examples: {result.reason}. Give the "
                    "workers more memory, and the same command resumes."
                )
            self._outcomes.pop(job).set_result(result)

    def _while_open(self, stage: str, done: int, total: int, detail: str = "") -> None:
        """The `Progress` of a wait that must end with the session, as on Ctrl-C."""
        if not self._is_open:
            raise RuntimeError("the session has ended")

    def _wake(self) -> None:
        with suppress(InvalidStateError):
            self._news.set_result(None)

    def _close(self) -> None:
        self._is_open = False
        self._wake()
        self._threads.shutdown()


async def _in_thread(question: Callable[..., _Result], *arguments: Any) -> _Result:
    """A worker whose event loop waited for PyTorch to load would seem to be dead."""
    return await asyncio.to_thread(question, *arguments)


def _run(wanted: str, job: _Job) -> bytes:
    """Make a job's call, on a worker."""
    worker = f"The Dask worker {get_worker().address}"
    if wanted != _VERSION:
        raise InputError(f"{worker} has infolens {_VERSION}. Install {wanted} there.")
    try:
        return pickle.dumps(pickle.loads(job.pickled_call)())
    except (InputError, MissingExtraError) as error:
        raise InputError(f"{worker} failed. {error}") from error
