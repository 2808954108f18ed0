"""A real Dask scheduler and its workers, which listen on this machine alone."""

import json
from contextlib import contextmanager

from tests.search.processes import forked, wait_until

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def running_scheduler(folder):
    """Its process and its address."""
    file = folder / "scheduler.json"
    options = [*LOCAL, "--port", 0, "--scheduler-file", file]
    with forked("distributed.cli.dask_scheduler", *options) as process:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield process, json.loads(file.read_text())["address"]


@contextmanager
def worker(address, folder):
    options = [*LOCAL, "--nthreads", 1, "--no-nanny", "--local-directory", folder]
    with forked("distributed.cli.dask_worker", address, *options) as process:
        yield process
