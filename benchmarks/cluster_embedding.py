"""Images a second with two Dask workers against one. It needs two idle cores.

Photographs in a zip are decoded and embedded by DINOv2-small, always with an empty cache.
The workers have one thread each, and load the backbone before the clock starts. In the last run one
of the two is killed. The client's and the scheduler's shares of the processor time tell how many
such workers they can keep busy.
"""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from threading import Timer

import numpy as np
import psutil
import torch

from benchmarks.cluster_search import local_scheduler, local_worker
from benchmarks.harness import data_file, print_table, timed
from infolens.analysis.images.pretrained import square_of
from infolens.api.cluster import on_cluster
from infolens.api.loading import load
from infolens.backbones.backbone import load_backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed
from infolens.core.cluster.connection import connect
from infolens.core.progress import silent
from infolens.kinds.image.source import ImageSource

IMAGES_A_JOB = 64


def embedded(backbone, source, count, scheduler, cache):
    with on_cluster(scheduler, "cpu", silent):
        squares = source.map(partial(square_of, side=backbone.side), np.arange(count))
        return embed(backbone, squares, cache, "cpu")


def processor_seconds(processes):
    return np.array([sum(psutil.Process(each).cpu_times()[:2]) for each in processes])


def main(count=1024):
    torch.set_num_threads(1)
    backbone, data = load_backbone("facebook/dinov2-small"), load(data_file("flowers.zip"))
    run = partial(embedded, backbone, ImageSource(data, data.rows))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        scheduler, address = stack.enter_context(local_scheduler(folder))
        client, workers = stack.enter_context(connect(address)), []

        def measured(scheduler):
            cache = EmbeddingCache(Path(mkdtemp(dir=folder)))
            return timed(lambda: run(count, scheduler, cache))

        alone, expected = measured(None)
        rows = [["no cluster", f"{count / alone:.1f}", "", "", ""]]
        times = []
        for name in "one worker", "two workers":
            workers.append(stack.enter_context(local_worker(address, folder)))
            client.wait_for_workers(len(workers))
            run(IMAGES_A_JOB * (len(workers) - 1) + 1, client, None)  # a job for each worker
            processes = [None, scheduler.pid, *(worker.pid for worker in workers)]
            before = processor_seconds(processes)
            seconds, found = measured(client)
            used = processor_seconds(processes) - before
            times.append(seconds)
            speed = f"{count / seconds:.1f}", f"{times[0] / seconds:.2f}"
            share = f"{used[0] / used.sum():.1%} and {used[1] / used.sum():.1%}"
            rows.append([name, *speed, f"{abs(found - expected).max():g}", share])

        Timer(times[-1] / 2, workers[0].kill).start()
        seconds, found = measured(client)
        assert workers[0].poll(), "the run ended before the worker was killed"
        speed = f"{count / seconds:.1f}", f"{times[0] / seconds:.2f}"
        rows.append(["two, and one is killed", *speed, f"{abs(found - expected).max():g}", ""])
    header = ["images a second", "ratio", "largest difference", "client's and scheduler's time"]
    print_table(["", *header], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
