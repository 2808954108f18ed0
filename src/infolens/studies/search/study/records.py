"""What a study remembers: its settings, its scores and its finished trials."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import numpy as np

from infolens.data.splits import Split, group_codes
from infolens.kinds.image.sets import ImageSet

CandidateAndFamily = tuple[str, str]
"""A candidate and a family. Each pair is searched on its own."""


@dataclass(frozen=True)
class Settings:
    """What a search is asked, apart from its length and where it runs. A resumed one must match.

    `representations` is None for all the built-in ones, of which a later release may have more.
    """

    representations: list[str] | None
    families: list[str]
    top: int | None
    sampler: str
    seed: int


@dataclass(frozen=True)
class CandidateScore:
    """A pair's usable `information` in bits, its `rank` by that in its family, and its OMI."""

    name: str
    family: str
    rank: int
    information: float
    omi: float


@dataclass(frozen=True)
class Trial:
    """The `number`-th trial proposed for its pair. A failed one has the penalty loss.

    `retry` marks a failure that may pass, such as a lack of memory. Resuming tries it again.
    `metrics` are those of the test rows, as in JSON. The network's `parameter_count` and its
    `multiplications` for one image are not stored, since they follow from the `parameters`.
    """

    name: str
    family: str
    number: int
    parameters: dict[str, Any]
    validation_loss: float
    test_loss: float | None = None
    epochs: int | None = None
    seconds: float | None = None
    failure: str | None = None
    retry: bool = False
    metrics: dict[str, dict[str, Any]] | None = None
    parameter_count: int | None = None
    multiplications: int | None = None
    sampler_notes: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def pair(self) -> CandidateAndFamily:
        return self.name, self.family

    @property
    def model_file(self) -> str:
        """Where its model lies in the study's folder, for as long as it is its pair's best."""
        return f"models/{self.name}-{self.family}-{self.number}.npz"


def best_trial(trials: Iterable[Trial]) -> Trial | None:
    """The trial with the lowest validation loss, if any succeeded. Test losses play no part."""
    succeeded = (trial for trial in trials if trial.failure is None)
    return min(succeeded, key=_merit, default=None)


def best_of_each_pair(trials: Iterable[Trial]) -> list[Trial]:
    """The best trial of each candidate and family that has one, the best of all first."""
    best: dict[CandidateAndFamily, Trial] = {}
    for trial in sorted((trial for trial in trials if trial.failure is None), key=_merit):
        best.setdefault(trial.pair, trial)
    return list(best.values())


def best_for_their_cost(trials: Iterable[Trial]) -> list[Trial]:
    """The trials that beat all those of fewer multiplications in validation, cheapest first."""
    succeeded = (trial for trial in trials if trial.failure is None)
    best: list[Trial] = []
    for trial in sorted(succeeded, key=lambda trial: (trial.multiplications, _merit(trial))):
        if not best or trial.validation_loss < best[-1].validation_loss:
            best.append(trial)
    return best


def _merit(trial: Trial) -> tuple[float, CandidateAndFamily, int]:
    return trial.validation_loss, trial.pair, trial.number


def describe_data(data: ImageSet) -> dict[str, str]:
    """What tells one image set from another, whatever its path or name."""
    count, height, width, channels = data.images.shape
    target, groups = data.target, None if data.groups_inferred else group_codes(data.groups, count)
    return {
        "images": f"{count:,} of {height}x{width}x{channels}",
        "task": target.task,
        "pixels": _digest(data.images),
        "labels": _digest(target.values, np.array(target.classes or target.names)),
        "groups": "none" if groups is None else _digest(groups.astype("<i8")),
    }


def spell_split(data: ImageSet) -> str:
    """A digit for each row: 0 for training, 1 for validation, 2 for test and 3 for left out."""
    digits, split = np.full(len(data.images), "3"), data.split
    digits[split.train], digits[split.validation], digits[split.test] = "0", "1", "2"
    return "".join(digits)


def read_split(digits: str) -> Split:
    """The inverse of `spell_split`."""
    train, validation, test = (np.flatnonzero(np.array(list(digits)) == part) for part in "012")
    return Split(train, validation, test)


def _digest(*arrays: np.ndarray[Any, Any]) -> str:
    digest = sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]
