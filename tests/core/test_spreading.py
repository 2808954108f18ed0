from functools import partial

import pytest

from infolens import InputError
from infolens.core.batching import batches_within
from infolens.core.cluster import connection
from infolens.core.cluster.spreading import on_a_worker, overlapped, spreading
from infolens.core.progress import silent
from tests.clusters import running_scheduler, worker
from tests.search.jobs import square_unless_first
from tests.search.processes import PATIENCE


def test_batches_stay_within_their_size_unless_one_item_is_larger():
    assert list(batches_within(5, [9, 2, 3, 1, 7, 5], float)) == [[9], [2, 3], [1], [7], [5]]


def test_a_cluster_needs_a_worker_and_survives_the_loss_of_one(tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_TO_CONNECT", PATIENCE)
    with running_scheduler(tmp_path) as (process, address):
        monkeypatch.setattr(connection, "SECONDS_FOR_A_WORKER", 0)
        with pytest.raises(InputError, match="has had no worker"), spreading(address, silent):
            pass

        monkeypatch.setattr(connection, "SECONDS_FOR_A_WORKER", PATIENCE)
        step = partial(on_a_worker, square_unless_first, tmp_path / "died")
        with (
            worker(address, tmp_path) as one,
            worker(address, tmp_path) as other,
            spreading(address, silent),
        ):
            assert list(overlapped(step, range(20))) == [number**2 for number in range(20)]
            assert [one.poll(), other.poll()].count(None) == 1
            process.kill()
            with pytest.raises(InputError, match="scheduler was lost"):
                step(1)
