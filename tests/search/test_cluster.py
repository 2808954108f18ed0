import os
import signal
import socket
from collections import deque
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, repeat
from types import SimpleNamespace

import distributed
import pytest
import torch

import infolens as il
from infolens.core.cluster import connection, dispatch
from infolens.core.cluster.spreading import on_a_worker, overlapped, spreading
from infolens.core.progress import silent
from infolens.networks.workers import take_share_of_machine
from infolens.studies.search.executors import cluster
from infolens.studies.search.executors.local import Failure
from tests.clusters import running_scheduler, worker
from tests.search.jobs import Counted, act, note_slot, square_unless_first
from tests.search.processes import PATIENCE, wait_until
from tests.search.studies import outcomes, search


@pytest.fixture
def scheduler(tmp_path, monkeypatch):
    """A real scheduler's process and address."""
    monkeypatch.setattr(connection, "SECONDS_TO_CONNECT", PATIENCE)
    monkeypatch.setattr(connection, "SECONDS_TO_ANSWER", PATIENCE)
    with running_scheduler(tmp_path) as started:
        yield started


def test_a_search_finishes_although_a_worker_is_killed(scheduler, tmp_path, undisturbed):
    _, address = scheduler
    with worker(address, tmp_path) as victim, worker(address, tmp_path):
        with connection.connect(address) as client:
            client.wait_for_workers(2, timeout=PATIENCE)

        def kill_one(stage, done, total, detail=""):
            if stage == "Searching" and done == 3:  # Both workers have been given a job by now.
                victim.kill()

        result = search(tmp_path / "study", 11, scheduler=address, progress=kill_one)
        assert not victim.is_alive()
    assert outcomes(result) == outcomes(undisturbed)[:11]
    assert il.load_model(tmp_path / "study").test_loss == result.winners[0].trial.test_loss


@contextmanager
def running(jobs, address, folder):
    """The jobs' results and the workers, of which one is started whenever there is none."""
    with ExitStack() as stack:
        workers = []

        def start_worker(stage, done, total, detail=""):
            if not any(process.is_alive() for process in workers):
                workers.append(stack.enter_context(worker(address, folder)))

        client = stack.enter_context(connection.connect(address))
        options = {"client": client, "name": "test", "progress": start_worker, "prepare": note_slot}
        with closing(cluster.run_on_cluster(act, Counted(), deque(jobs), **options)) as results:
            yield results, workers


def test_the_only_worker_is_replaced_and_a_job_that_kills_workers_is_given_up(
    scheduler, tmp_path, monkeypatch
):
    monkeypatch.setattr(dispatch, "_MOST_LOST_WORKERS", 2)
    with running([1, 2, "die", 3], scheduler[1], tmp_path) as (results, workers):
        found = dict(results)
    first, _, last = workers
    assert isinstance(found.pop("die"), Failure)
    # Each worker got the data once, and the last took the slot that the others had left.
    assert found == {
        job: (process.pid, 1, found[1][2], "0")
        for job, process in {1: first, 2: first, 3: last}.items()
    }


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_lost_scheduler_is_reported_and_dask_says_nothing(
    fault, scheduler, tmp_path, monkeypatch, caplog
):
    process, address = scheduler
    with running([1, "hang"], address, tmp_path) as (results, _):
        next(results)
        if fault == signal.SIGSTOP:  # A killed one must be noticed without waiting for its answer.
            monkeypatch.setattr(connection, "SECONDS_TO_ANSWER", 0.3)
        monkeypatch.setattr(dispatch, "SECONDS_TO_LEAVE", 0.1)
        os.kill(process.pid, fault)
        with pytest.raises(il.InputError, match="connection to the Dask scheduler was lost"):
            next(results)
    assert not [record for record in caplog.records if record.exc_info]


def test_spreading_needs_a_worker_and_survives_the_loss_of_one(scheduler, tmp_path, monkeypatch):
    process, address = scheduler
    monkeypatch.setattr(connection, "SECONDS_FOR_A_WORKER", 0)
    with pytest.raises(il.InputError, match="has had no worker"), spreading(address, silent):
        pass

    monkeypatch.setattr(connection, "SECONDS_FOR_A_WORKER", PATIENCE)
    step = partial(on_a_worker, square_unless_first, tmp_path / "died")
    with (
        worker(address, tmp_path) as one,
        worker(address, tmp_path) as other,
        spreading(address, silent),
    ):
        assert list(overlapped(step, range(20))) == [number**2 for number in range(20)]
        wait_until(lambda: one.is_alive() != other.is_alive())  # The fork server tells of it later.
        process.kill()
        with pytest.raises(il.InputError, match="scheduler was lost"):
            step(1)


def test_an_answer_that_fails_between_two_looks_means_a_lost_scheduler(monkeypatch):
    answer = Future()
    answer.set_exception(OSError("the stream is closed"))
    answer.done = chain([False], repeat(True)).__next__
    monkeypatch.setattr(connection, "in_background", lambda *_: answer)
    with pytest.raises(il.InputError, match="scheduler was lost"):
        connection.live_workers(SimpleNamespace(status="running", nthreads=None))


def test_the_workers_of_each_machine_are_numbered_and_keep_their_slots():
    dispatcher = dispatch.Dispatcher(None, "test", deque(), None)
    dispatcher._number_workers({"tcp://a:1", "tcp://a:2", "tcp://a:3", "tcp://b:1"})
    dispatcher._number_workers({"tcp://a:9", "tcp://a:2", "tcp://a:3", "tcp://b:1"})
    assert dispatcher._slots == {"tcp://a:9": 0, "tcp://a:2": 1, "tcp://a:3": 2, "tcp://b:1": 0}


@pytest.mark.parametrize(
    ("device", "gpus"), [("auto", [0, 1, 0]), ("cuda", [0, 1, 0]), ("cuda:1", []), ("cpu", [])]
)
def test_slots_share_out_the_gpus_unless_a_device_is_named(device, gpus, monkeypatch):
    chosen, state = [], SimpleNamespace(nthreads=torch.get_num_threads())
    monkeypatch.setattr(distributed, "get_worker", lambda: SimpleNamespace(state=state))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    for slot in range(3):
        take_share_of_machine(device, slot)
    assert chosen == gpus


def test_an_unreachable_scheduler_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as reserved:  # bound, so that nothing else listens there
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(il.InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            search(tmp_path / "study", 1, scheduler=address)
    assert not (tmp_path / "study").exists()
