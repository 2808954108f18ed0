import threading
import time
from contextvars import ContextVar

import pytest
import sklearn  # noqa: F401  It loads OpenMP, whose limit is the one that users set.
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from infolens.core.threads import (
    Task,
    default_threads,
    from_any_thread,
    in_threads,
    sharing_threads,
    unlocked_cached_property,
)

PATIENCE = 20  # seconds, after which a test that would hang fails instead


def on_another_thread(function):
    """A task that has begun, and so is not left for the calling thread."""
    begun = threading.Event()
    task = Task(lambda: begun.set() or function())
    assert begun.wait(PATIENCE)
    return task


@pytest.mark.parametrize("n_jobs", [None, 2, 5])
def test_nested_tasks_keep_their_order_and_the_limit_on_threads(n_jobs):
    used = set()

    def leaves(path):
        used.add(threading.get_ident())
        time.sleep(0.0005)
        if len(path) == 3:
            return path
        with sharing_threads(8):
            return " ".join(in_threads(leaves, [path + letter for letter in "abc"]))

    with sharing_threads(n_jobs):
        found = leaves("").split()
    assert found == [a + b + c for a in "abc" for b in "abc" for c in "abc"]
    assert len(used) <= (n_jobs or 1)


def test_a_waiting_thread_helps_with_the_task_that_it_waits_for():
    both = threading.Barrier(2, timeout=PATIENCE)
    with sharing_threads(2):
        task = on_another_thread(lambda: sorted(in_threads(lambda _: both.wait(), range(2))))
        assert task.result() == [0, 1]


def test_without_threads_a_task_runs_only_when_it_is_needed():
    done = []
    first, _ = Task(done.append, 1), Task(done.append, 2)
    assert done == []
    first.result(), first.result()
    assert done == [1]


def test_an_error_reaches_whoever_asks_for_the_result():
    with sharing_threads(2):
        task = on_another_thread(lambda: 1 / 0)
        assert Task(abs, -1).result() == 1
        with pytest.raises(ZeroDivisionError):
            task.result()


def test_ctrl_c_stops_work_that_would_go_on_for_long():
    deadline, before = time.monotonic() + PATIENCE, threading.active_count()

    def step(_):
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        time.sleep(0.001)

    def endless():
        while time.monotonic() < deadline:
            list(in_threads(step, range(3)))

    with pytest.raises(KeyboardInterrupt), sharing_threads(2):
        on_another_thread(endless).result()
    assert time.monotonic() < deadline
    assert threading.active_count() == before


def test_progress_is_heard_in_the_calling_thread():
    heard = []
    with sharing_threads(2):
        progress = from_any_thread(lambda *step: heard.append((threading.get_ident(), *step)))
        on_another_thread(lambda: [progress("stage", done, 1) for done in (0, 1)]).result()
    assert heard == [(threading.get_ident(), "stage", done, 1) for done in (0, 1)]


def test_a_task_sees_the_context_of_its_maker():
    spelling = ContextVar("spelling")
    spelling.set("--flag")
    with sharing_threads(2):
        assert on_another_thread(spelling.get).result() == "--flag"


@pytest.mark.parametrize("limit", [1, 2, 100])
def test_the_default_keeps_to_the_users_limit(limit):
    with threadpool_limits(limit, "openmp"):
        assert default_threads() == min(limit, cpu_count(), 8)


def test_two_objects_compute_a_cached_property_at_once():
    both = threading.Barrier(2, timeout=PATIENCE)

    class Fold:
        place = unlocked_cached_property(lambda _: both.wait())

    folds = [Fold(), Fold()]
    with sharing_threads(2):
        places = list(in_threads(lambda fold: fold.place, folds))
    assert sorted(places) == [0, 1]
    assert [fold.place for fold in folds] == places
