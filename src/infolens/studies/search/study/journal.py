"""Finished trials in Optuna's journal storage: one Optuna study for each candidate and family.

A trial goes in only when it has finished, as one line. However a search ends, the journal
therefore holds no half-made trial, and the ones that were running are simply proposed again.
A trial that is run a second time gets a second line, and the later one counts.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, create_trial

from infolens.core.errors import InputError
from infolens.studies.search.spaces import SPACES
from infolens.studies.search.study.records import Trial

JOURNAL = "trials.log"

_DETAILS = ("number", "test_loss", "epochs", "seconds", "failure", "retry", "metrics")


@contextmanager
def quiet_optuna() -> Iterator[None]:
    """Keep Optuna from logging each study that is created."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(max(verbosity, optuna.logging.WARNING))
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


def as_optuna_trial(trial: Trial, value: float) -> FrozenTrial:
    """`trial` as a complete Optuna trial with this objective value."""
    return create_trial(
        params=trial.parameters,
        distributions=SPACES[trial.family].distributions,
        value=value,
        user_attrs={name: getattr(trial, name) for name in _DETAILS},
        system_attrs=trial.sampler_notes,
    )


class Journal:
    """The trials in the file at `path`, for the one process that holds the re-entrant `lock`.

    Optuna's own lock is a file that outlives a killed process, and would hold up the next one.
    """

    def __init__(self, path: Path, lock: Any) -> None:
        self._path = path
        with _reading(path):
            if path.exists():  # A full disk or a power cut can leave half a line at the end.
                os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
            self._storage = JournalStorage(JournalFileBackend(str(path), lock))
            self.trials = _stored_trials(self._storage)

    def append(self, trial: Trial) -> None:
        """Record `trial`. It is on the disk when this returns."""
        name = f"{trial.name}/{trial.family}"
        try:
            if name not in optuna.get_all_study_names(self._storage):
                with quiet_optuna():
                    optuna.create_study(storage=self._storage, study_name=name)
            study = optuna.load_study(study_name=name, storage=self._storage)
            study.add_trial(as_optuna_trial(trial, trial.validation_loss))
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror or error}.") from error
        self.trials = _latest([*self.trials, trial])


def read_trials(path: Path) -> list[Trial]:
    """The trials in a journal, which is left as it is, so a search may be running."""
    with _reading(path):
        path.stat()  # Optuna would create a journal that is missing.
        return _stored_trials(JournalStorage(JournalFileBackend(str(path))))


def _stored_trials(storage: JournalStorage) -> list[Trial]:
    trials = []
    for name in optuna.get_all_study_names(storage):
        candidate, family = name.split("/")
        for stored in optuna.load_study(study_name=name, storage=storage).trials:
            # Older journals have no `retry` and no `metrics`.
            details: dict[str, Any] = {"retry": False, "metrics": None} | stored.user_attrs
            trial = Trial(
                candidate,
                family,
                parameters=stored.params,
                validation_loss=stored.values[0],
                sampler_notes=stored.system_attrs,
                **{detail: details[detail] for detail in _DETAILS},
            )
            trials.append(trial)
    return _latest(trials)


def _latest(trials: list[Trial]) -> list[Trial]:
    return list({(trial.pair, trial.number): trial for trial in trials}.values())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (AssertionError, KeyError, OSError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot read the trials in {path}: {error}. Restore it, or start a new study."
        ) from error
