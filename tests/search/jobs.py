"""Jobs for testing the executors, which load nothing heavy."""

import os
import signal
import time


class Counted:
    """Shared data that counts how often this process has received it."""

    arrivals = 0

    def __getstate__(self):
        return "state"

    def __setstate__(self, state):
        Counted.arrivals += 1


def note_slot(slot):
    os.environ["CUDA_VISIBLE_DEVICES"] = str(slot)


def act(data, job):
    if job == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if job == "raise":
        raise KeyError(job)
    if job == "hang":
        time.sleep(600)
    variables = os.environ.get("OMP_NUM_THREADS"), os.environ.get("CUDA_VISIBLE_DEVICES")
    return os.getpid(), Counted.arrivals, *variables


def square_unless_first(marker, number):
    """The first process that is given a 5 dies."""
    if number == 5 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number**2
