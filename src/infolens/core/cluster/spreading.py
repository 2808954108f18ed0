"""How work gets to the cluster of the call that it is part of, if that has one.

Work is written once, as ``overlapped(step, batches)`` with steps that call `on_a_worker`. Without a
cluster those are a plain `map` and a plain call. So the batches, and with them the results, are the
same either way. Workers are sent all that they need: they share no disk and no cache with this
process.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from infolens.core.extras import require
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress

if TYPE_CHECKING:
    from infolens.core.cluster.session import Session

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SESSION: ContextVar[Session | None] = ContextVar("session", default=None)


@contextmanager
def spreading(
    scheduler: Any, progress: Progress, prepare: Callable[[int], None] | None = None
) -> Iterator[None]:
    """Spread this block's work over the workers of a `scheduler`: an address, a client or None.

    Before each job, its worker calls `prepare` with its number among its machine's workers.
    """
    if scheduler is None:
        yield
        return
    require("distributed", "Work on a cluster")
    from infolens.core.cluster.session import open_session

    with open_session(scheduler, progress, prepare) as session:
        token = _SESSION.set(session)
        try:
            yield
        finally:
            _SESSION.reset(token)


def current_session() -> Session | None:
    """That of the enclosing `spreading` block."""
    return _SESSION.get()


def on_a_worker(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """The result of a call, made by any worker, or here if there is no cluster."""
    session = _SESSION.get()
    return function(*arguments) if session is None else session.call(function, *arguments)


def overlapped(step: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """`map`, with enough steps under way at once, each in a thread, to keep all workers busy."""
    session = _SESSION.get()
    return map(step, items) if session is None else session.overlapped(step, items)


def notes_on_cluster() -> list[Note]:
    """That the user's cluster has had nothing to do, if that is so."""
    if (session := _SESSION.get()) is None or session.has_had_work:
        return []
    message = (
        "had nothing to spread, so all the work was done on this machine; its workers decode "
        "images and sound, and run pretrained backbones"
    )
    return [Note("idle-cluster", option("scheduler"), message)]
