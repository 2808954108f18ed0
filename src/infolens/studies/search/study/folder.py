"""The study folder: one process at a time, one data set and one choice of settings."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from infolens.core.errors import InputError
from infolens.core.files import write_text
from infolens.core.formats import newer_format
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.kinds.image.earlier_releases import earlier_readings
from infolens.kinds.image.sets import ImageSet
from infolens.studies.search.model import SearchedNetwork
from infolens.studies.search.model_files import save_model
from infolens.studies.search.study.journal import JOURNAL, Journal
from infolens.studies.search.study.models import copy_best_model, mismatch_notes, tidy_models
from infolens.studies.search.study.records import (
    CandidateScore,
    Settings,
    Trial,
    best_trial,
    describe_data,
    read_split,
    spell_split,
)

FORMAT = 1
MANIFEST = "study.json"


@contextmanager
def open_study(folder: Path, data: ImageSet, settings: Settings) -> Iterator["Study"]:
    """Hold the study in `folder`, which is new, empty, or was begun on this `data` and `settings`.

    The lock is the operating system's, so it ends with the process, however that ends.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
        if names and MANIFEST not in names:
            raise InputError(
                f"{folder} holds other files and no study. Give a new or empty folder."
            )
        lock = FileLock(folder / ".lock", timeout=0)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another process is running the study in {folder}. Wait for it, or stop it. "
            "To go faster, give one search more workers."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot keep a study in {folder}: {error.strerror or error}. Give another folder."
        ) from error
    try:
        yield Study(folder, data, settings, lock)
    finally:
        lock.release(force=True)  # Ctrl-C may have caught the journal holding it too.


class Study:
    """An open study. A new one has no `scores`, and takes trials after `begin`.

    Its `data` has the split that it was begun with, however the images would be split today.
    """

    def __init__(self, folder: Path, data: ImageSet, settings: Settings, lock: Any) -> None:
        self.folder, self.data, self.settings = folder, data, settings
        self.scores: tuple[CandidateScore, ...] = ()
        self.notes: tuple[Note, ...] = ()
        # Settings are checked first, since another seed also changes the sample of images.
        self._identity = {"settings": asdict(settings), "data": describe_data(data)}
        self._lock = lock
        if (folder / MANIFEST).exists():
            self._resume()

    @property
    def trials(self) -> list[Trial]:
        """The finished trials."""
        return self._journal.trials

    def begin(self, scores: Sequence[CandidateScore], notes: Sequence[Note]) -> None:
        """Commit the folder to this data, these settings and these scores."""
        manifest = {
            "format": FORMAT,
            **self._identity,
            "scores": [asdict(score) for score in scores],
            "notes": [asdict(note) for note in notes],
            "split": spell_split(self.data),
        }
        write_text(json.dumps(manifest, indent=2) + "\n", self.folder / MANIFEST)
        self._resume()

    def record(self, trial: Trial, model: SearchedNetwork | None) -> None:
        """Keep a trial, and its model if that is its pair's best.

        The model goes first and the one it beats goes last, so that wherever the process is
        killed, the best trial on record has its model.
        """
        rivals = [t for t in self.trials if t.pair == trial.pair and t.number != trial.number]
        if model is not None and best_trial([*rivals, trial]) is trial:
            save_model(model, self.folder / trial.model_file)
        best_before = best_trial(self.trials)
        self._journal.append(trial)
        tidy_models(self.folder, self.trials)
        if best_trial(self.trials) is not best_before:
            copy_best_model(self.folder, self.trials)

    def reopen_passing_failures(self, trials: int) -> None:
        """Count the failures marked `retry`, among each pair's first `trials`, as still owed."""
        self._journal.trials = [t for t in self.trials if not (t.retry and t.number < trials)]

    def _resume(self) -> None:
        try:
            manifest = json.loads((self.folder / MANIFEST).read_text(encoding="utf-8"))
            self._keep_pixels(manifest)
            self._check(manifest)
            self.scores = tuple(CandidateScore(**score) for score in manifest["scores"])
            # Studies that were begun before notes had kinds store none.
            self.notes = tuple(Note(**{"kind": "stored"} | note) for note in manifest["notes"])
            self._keep_split(manifest["split"])
        except (json.JSONDecodeError, KeyError, OSError, TypeError, UnicodeError) as error:
            raise self._damaged() from error
        (self.folder / "models").mkdir(exist_ok=True)
        self._journal = Journal(self.folder / JOURNAL, self._lock)
        self.notes += tuple(mismatch_notes(self.folder, self.trials))
        tidy_models(self.folder, self.trials)
        copy_best_model(self.folder, self.trials)

    def _damaged(self) -> InputError:
        return InputError(
            f"{self.folder / MANIFEST} is damaged, or not a study's. "
            f"Restore it, or give {option('study')} a new folder."
        )

    def _check(self, manifest: dict[str, Any]) -> None:
        if manifest["format"] > FORMAT:
            raise newer_format(f"The study in {self.folder}", manifest["format"], FORMAT)
        for part, now in self._identity.items():
            then = manifest[part]
            if changes := [_change(k, then[k], now[k]) for k in now if then[k] != now[k]]:
                raise InputError(
                    f"The study in {self.folder} was begun with other {part}: "
                    f"{'; '.join(changes)}. Repeat the command that began it, "
                    f"or give {option('study')} a new folder."
                )

    def _keep_pixels(self, manifest: dict[str, Any]) -> None:
        """Go on with the pixels of an earlier release, if that began the study and read others."""
        begun = manifest.get("data", {}).get("pixels")
        if begun != self._identity["data"]["pixels"]:
            for earlier in earlier_readings(self.data):
                if (description := describe_data(earlier))["pixels"] == begun:
                    self.data, self._identity["data"] = earlier, description
                    break

    def _keep_split(self, digits: str) -> None:
        if len(digits) != len(self.data.images) or set(digits) - {"3"} != set("012"):
            raise self._damaged()
        if digits != spell_split(self.data):
            notes = [note for note in self.data.notes if note not in self.data.split.notes]
            message = "kept from the study's first run; a new study would get another"
            kept = Note("split", "split", message)
            self.data = replace(self.data, split=read_split(digits), notes=(*notes, kept))


def _change(key: str, then: object, now: object) -> str:
    if key in ("pixels", "labels", "groups"):  # Their digests would tell the reader nothing.
        return f"the {key} changed"
    then, now = (", ".join(v) if isinstance(v, list) else v for v in (then, now))
    return f"{key} {'not set' if then is None else then}, now {'not set' if now is None else now}"
