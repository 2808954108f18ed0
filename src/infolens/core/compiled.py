"""The two decorators of compiled loops, which keep the first call after installing short.

Numba spends most of that call on code for allocating arrays and on the wrappers through which
Python calls a function. So loops allocate nothing, and work in arrays that their callers pass.
"""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_compile: Any = partial(njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a loop that Python calls, and keep it on disk if any cache folder is writable."""

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, _compile(cache=True, **options)(function))
        except RuntimeError:  # Numba found no folder.
            _Announcer.cached = False
            return cast(Function, _compile(**options)(function))

    return decorate


def subroutine(**options: Any) -> Callable[[Function], Function]:
    """Compile a function that only other compiled functions call."""
    return cast(Callable[[Function], Function], _compile(no_cpython_wrapper=True, **options))


class _Announcer(event.Listener):
    """Explains the wait, once, when Numba starts on one of our loops instead of loading it."""

    cached = True

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("infolens."):
            _announce(self.cached)

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _announce(cached: bool) -> None:
    often = "Each part compiles once."
    if not cached:
        often = "Set NUMBA_CACHE_DIR to a writable folder to keep it."
    logging.getLogger("infolens").warning(
        "infolens is compiling its code for this machine. %s", often
    )


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
