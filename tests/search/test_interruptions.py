import os
import signal
from contextlib import contextmanager

import psutil
import pytest

import infolens as il
from tests.search.processes import PATIENCE, forked, is_gone, wait_until
from tests.search.studies import FLAGS, journal_lines, outcomes, search


@contextmanager
def endless_search(images_file, folder, jobs, until):
    """The command, once it has finished so many trials. Its errors go beside the `folder`."""
    errors = folder.with_suffix(".errors")
    options = ["--study", folder, "--trials", 1000, "--jobs", jobs, *FLAGS]
    with forked("infolens", "search", images_file, *options, errors=errors) as process:
        wait_until(lambda: len(journal_lines(folder)) >= until or not process.is_alive())
        assert process.is_alive(), errors.read_text()
        yield process


def check_resumption(folder, undisturbed):
    before = journal_lines(folder)
    trials = len(before) + 3
    resumed = search(folder, trials)
    assert journal_lines(folder)[: len(before)] == before
    assert [trial.number for trial in resumed.finished] == list(range(trials))
    assert outcomes(resumed)[:18] == outcomes(undisturbed)[:trials]
    assert il.load_model(folder).test_loss == resumed.winners[0].trial.test_loss


def test_a_killed_search_resumes_with_no_trial_lost_or_repeated(images_file, tmp_path, undisturbed):
    folder = tmp_path / "study"
    with endless_search(images_file, folder, jobs=1, until=11) as process:
        with pytest.raises(il.InputError, match="Another process is running"):
            search(folder, 18)
        process.kill()
    check_resumption(folder, undisturbed)


def test_ctrl_c_stops_cleanly_and_leaves_no_process(images_file, tmp_path, undisturbed):
    folder = tmp_path / "study"
    with endless_search(images_file, folder, jobs=2, until=2) as process:
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        process.join(PATIENCE)
    errors = folder.with_suffix(".errors").read_text()
    assert len(children) >= 2
    assert process.exitcode == 130
    assert "Traceback" not in errors
    assert "the same command resumes" in errors
    wait_until(lambda: all(map(is_gone, children)))
    check_resumption(folder, undisturbed)
