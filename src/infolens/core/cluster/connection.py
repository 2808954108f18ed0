"""The connection to a Dask scheduler, on which no call waits for ever.

Dask's own blocking calls cannot tell a dead or frozen scheduler from a slow one. So every call
runs in the background, on the client's event loop, while the scheduler is asked for signs of life.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client

from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.core.progress import Progress

SECONDS_TO_CONNECT = 15.0
SECONDS_TO_ANSWER = 10.0
SECONDS_TO_LEAVE = 2.0
SECONDS_FOR_A_WORKER = 60
SECONDS_BETWEEN_CHECKS = 0.5
WAITING = "Waiting for a Dask worker"
_SECONDS_BETWEEN_LOOKS = 0.1


@contextmanager
def connect(address: str | Client) -> Iterator[Client]:
    """A client of the scheduler at `address`. The caller's own client is left open."""
    if isinstance(address, Client):
        with _quiet_client():
            yield address
        return
    if not isinstance(address, str):
        raise InputError(f"{option('scheduler')} takes an address or a distributed.Client.")
    if not address.strip():
        raise InputError("The scheduler's address is empty. Give one such as tcp://HOST:8786.")
    with _quiet_client():
        try:
            client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Start one with "
                "`dask scheduler` and give the address that it prints, such as tcp://HOST:8786."
            ) from error
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(timeout=SECONDS_TO_LEAVE)


def in_background(client: Client, call: Callable[[], Awaitable[Any]]) -> Future[Any]:
    """Start a `call` of the client's. On its own event loop, its methods return awaitables."""

    async def called() -> Any:
        return await call()

    tornado_loop: Any = client.loop
    return asyncio.run_coroutine_threadsafe(called(), tornado_loop.asyncio_loop)


def awaited(client: Client, call: Callable[[], Awaitable[Any]]) -> Any:
    """The result of a `call` of the client's, however long that takes while the scheduler lives."""
    live_workers(client)
    outcome = in_background(client, call)
    try:
        while not wait([outcome], timeout=SECONDS_BETWEEN_CHECKS).done:
            live_workers(client)
    finally:
        outcome.cancel()
    return outcome.result()


def wait_for_workers(client: Client, progress: Progress) -> set[str]:
    """The workers' addresses, as soon as there is one."""
    for second in range(SECONDS_FOR_A_WORKER + 1):
        if workers := live_workers(client):
            if second:
                progress(WAITING, 1, 1)
            return workers
        progress(WAITING, 0, 1)
        time.sleep(1)
    raise InputError(
        f"The Dask scheduler has had no worker for {SECONDS_FOR_A_WORKER} seconds. Start some "
        "with `dask worker ADDRESS`, and run the same command again."
    )


def live_workers(client: Client) -> set[str]:
    """The workers' addresses. A scheduler that is lost or silent raises `InputError`."""
    if client.status != "running":
        raise _lost("was lost")
    answer = in_background(client, client.nthreads)
    # Looks are counted, not seconds, so that suspending this process is not held against it.
    for _ in range(round(SECONDS_TO_ANSWER / _SECONDS_BETWEEN_LOOKS)):
        wait([answer], timeout=_SECONDS_BETWEEN_LOOKS)
        if client.status != "running":
            answer.cancel()
            raise _lost("was lost")
        if answer.done():
            if answer.cancelled() or answer.exception():
                raise _lost("was lost")
            return set(answer.result())
    answer.cancel()
    raise _lost(f"was lost: it gave no answer for {SECONDS_TO_ANSWER:g} seconds")


def _lost(how: str) -> InputError:
    return InputError(
        f"The connection to the Dask scheduler {how}. Finished work is saved: start the "
        "scheduler again, and the same command resumes."
    )


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Keep Dask from logging, with tracebacks, the failures that reach the user as our errors."""
    loggers = [logging.getLogger(f"distributed.{name}") for name in ("client", "batched")]

    def drop(record: logging.LogRecord) -> bool:
        return False

    for logger in loggers:
        logger.addFilter(drop)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(drop)
