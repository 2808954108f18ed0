import os
import subprocess
from collections import deque
from contextlib import closing
from multiprocessing import active_children

import psutil
import pytest

from infolens.studies.search.executors.local import Failure, run_in_processes
from tests.search.jobs import Counted, act
from tests.search.processes import is_gone, python, wait_until


def running(queue, **options):
    return closing(
        run_in_processes(act, Counted(), queue, **{"workers": 2, "threads": 1} | options)
    )


def test_each_worker_gets_the_data_once_and_its_share_of_the_machine(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    before = dict(os.environ)
    with running(deque(range(8)), threads=3, gpus=2) as results:
        jobs, reports = zip(*results, strict=True)
    assert sorted(jobs) == list(range(8))
    assert sorted(report[1:] for report in set(reports)) == [(1, "3", "4"), (1, "3", "6")]
    assert dict(os.environ) == before


def test_jobs_may_be_added_between_results():
    queue, done = deque([3]), []
    with running(queue) as results:
        for job, _ in results:
            done.append(job)
            queue.extend([job - 1] if job else [])
    assert done == [3, 2, 1, 0]


def test_a_dying_worker_costs_its_own_job_alone():
    with running(deque(["die", 1, 2, "die", 3])) as results:
        outcomes = list(results)
    failures = [(job, result) for job, result in outcomes if isinstance(result, Failure)]
    assert len(outcomes) == 5
    assert [job for job, _ in failures] == ["die", "die"]
    assert "memory" in failures[0][1].reason


def test_an_error_reaches_the_caller_and_stops_the_busy_workers():
    others = set(active_children())
    with running(deque(["hang", "raise"])) as results, pytest.raises(KeyError):
        list(results)
    assert set(active_children()) <= others


SCRIPT = """
from collections import deque
from infolens.studies.search.executors.local import run_in_processes
from tests.search.jobs import act
for _ in run_in_processes(act, None, deque(["hang", 1, "hang"]), workers=2, threads=1):
    print("started", flush=True)
"""


def test_workers_do_not_outlive_a_killed_parent():
    with python("-c", SCRIPT, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == "started\n"
        workers = psutil.Process(parent.pid).children()
        assert len(workers) >= 2
        parent.kill()
    wait_until(lambda: all(map(is_gone, workers)))


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys; sys.path.append('.')" + SCRIPT)
    with python(script, stderr=subprocess.PIPE) as process:
        last_line = process.communicate()[1].splitlines()[-1]
    assert 'if __name__ == "__main__"' in last_line
    assert "n_jobs=1" in last_line
