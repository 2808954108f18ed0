import json
import socket
from collections import deque
from contextlib import ExitStack, closing, contextmanager

import pytest

import infolens as il
from infolens.search.executors import cluster
from tests.search.jobs import Counted, act
from tests.search.processes import PATIENCE, python, wait_until
from tests.search.studies import outcomes, search

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def scheduler(tmp_path, monkeypatch):
    """A real scheduler's process and address."""
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", PATIENCE)
    file = tmp_path / "scheduler.json"
    options = [*LOCAL, "--port", 0, "--scheduler-file", file]
    with python("-m", "distributed.cli.dask_scheduler", *options) as process:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield process, json.loads(file.read_text())["address"]


@contextmanager
def worker(address, folder):
    options = [*LOCAL, "--nthreads", 1, "--no-nanny", "--local-directory", folder]
    with python("-m", "distributed.cli.dask_worker", address, *options) as process:
        yield process


def test_a_search_finishes_although_a_worker_is_killed(scheduler, tmp_path, undisturbed):
    _, address = scheduler
    with worker(address, tmp_path) as victim, worker(address, tmp_path):
        with cluster.connect(address) as client:
            client.wait_for_workers(2, timeout=PATIENCE)

        def kill_one(stage, done, total, detail=""):
            if stage == "Searching" and done == 3:  # Both workers have been given a job by now.
                victim.kill()

        result = search(tmp_path / "study", 11, scheduler=address, progress=kill_one)
        assert victim.poll() is not None
    assert outcomes(result) == outcomes(undisturbed)[:11]
    assert il.load_model(tmp_path / "study").test_loss == result.winners[0].trial.test_loss


def test_a_late_worker_gets_the_data_once_and_a_lost_scheduler_is_reported(scheduler, tmp_path):
    process, address = scheduler
    with ExitStack() as stack:
        workers = []

        def start_worker(stage, done, total, detail=""):
            if not workers:
                workers.append(stack.enter_context(worker(address, tmp_path)))

        client = stack.enter_context(cluster.connect(address))
        queue = deque([1, 2, 3, "hang"])
        results = cluster.run_on_cluster(
            act, Counted(), queue, client=client, name="test", progress=start_worker
        )
        stack.enter_context(closing(results))
        assert {next(results)[1][:2] for _ in range(3)} == {(workers[0].pid, 1)}
        process.kill()
        with pytest.raises(il.InputError, match="connection to the Dask scheduler was lost"):
            next(results)


def test_an_unreachable_scheduler_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as reserved:  # bound, so that nothing else listens there
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(il.InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            search(tmp_path / "study", 1, scheduler=address)
    assert not (tmp_path / "study").exists()
