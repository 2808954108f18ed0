"""Starting processes from tests, and waiting for conditions on a machine of any speed."""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

PATIENCE = 300
_SLOW_TO_IMPORT = [
    "distributed",
    "torch._dynamo",
    "infolens.api.search",
    "infolens.studies.search.run",
]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def python(*arguments, **options):
    """A Python process in a session of its own, which does not outlive the block."""
    command = [sys.executable, *map(str, arguments)]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, text=True, start_new_session=True, **options) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def forked(module, *arguments, errors=None):
    """As `python("-m", module)`, from a server that imports the large libraries once for all.

    This gives a `multiprocessing.Process`. Its standard error goes to the file `errors`.
    """
    server = multiprocessing.get_context("forkserver")
    server.set_forkserver_preload(_SLOW_TO_IMPORT)
    child = server.Process(target=_run_module, args=(module, list(map(str, arguments)), errors))
    child.start()
    try:
        yield child
    finally:
        child.kill()
        child.join()


def _run_module(module, arguments, errors):
    os.setsid()
    # A test run that began in the background would pass its deafness to Ctrl-C on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if errors:
        os.dup2(os.open(errors, os.O_WRONLY | os.O_CREAT), sys.stderr.fileno())
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__")
