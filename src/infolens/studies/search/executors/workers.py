"""Where a search's trials run: in this process, in local processes or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral

import torch
from joblib import cpu_count, effective_n_jobs

from infolens.core.errors import InputError
from infolens.core.extras import require
from infolens.core.progress import Progress
from infolens.kinds.image.sets import ImageSet
from infolens.networks.examples import choose_device
from infolens.networks.workers import take_share_of_machine
from infolens.studies.search.executors.local import Failure, run_here, run_in_processes
from infolens.studies.search.trial import Success, TrainingJob, run_trial

Executor = Callable[
    [ImageSet, deque[TrainingJob]], Generator[tuple[TrainingJob, Success | Failure], None, None]
]

# Each process holds PyTorch and a copy of the data, so a big machine gets threads instead.
_MOST_DEFAULT_PROCESSES = 8


def local_executor(n_jobs: int | None, device: str) -> Executor:
    """`n_jobs` processes; by default one for each core or, on GPUs, one for each GPU."""
    kind = choose_device(device).type
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"Cannot run {n_jobs!r} workers. Give 1 or more, or -1 for every core.")
    if n_jobs == 1:
        return partial(run_here, run_trial)
    gpus = torch.cuda.device_count() if kind == "cuda" and ":" not in device else 1
    by_default = min(cpu_count(), _MOST_DEFAULT_PROCESSES) if kind == "cpu" else gpus
    workers = by_default if n_jobs is None else effective_n_jobs(n_jobs)
    threads = max(1, cpu_count() // workers)
    return partial(run_in_processes, run_trial, workers=workers, threads=threads, gpus=gpus)


@contextmanager
def cluster_executor(
    address: str, name: str, device: str, progress: Progress
) -> Iterator[Executor]:
    """The workers of the Dask scheduler at `address`."""
    require("distributed", "A search on a cluster")
    from infolens.core.cluster.connection import connect
    from infolens.studies.search.executors.cluster import run_on_cluster

    prepare = partial(take_share_of_machine, device)
    with connect(address) as client:
        yield partial(
            run_on_cluster, run_trial, client=client, name=name, progress=progress, prepare=prepare
        )
