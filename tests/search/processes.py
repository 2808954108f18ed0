"""Starting processes from tests, and waiting for conditions on a machine of any speed."""

import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

PATIENCE = 300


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
