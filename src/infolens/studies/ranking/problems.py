"""Labelled inputs, divided into the rows that models learn from and those that judge them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from infolens.core.arrays import Array, Floats, Integers, off_device
from infolens.core.errors import InputError
from infolens.core.frames import as_pandas
from infolens.core.notes import Note
from infolens.data.splits import Fold, Split, fold_rows, split_rows
from infolens.evaluation.engine import FOLDS, HeldOut, judge
from infolens.kinds.image.duplicates import groups_with_copies, leave_out_crossing_copies
from infolens.kinds.image.loading import image_set_from_arrays
from infolens.kinds.image.sets import ImageSet
from infolens.targets.base import Target
from infolens.targets.reading import make_target

_FEWEST_ROWS = 20


@dataclass(frozen=True)
class Problem:
    """`inputs` are images (n, height, width, channels), a table, or None beside given features."""

    inputs: Any
    target: Target
    groups: Array | None
    train: Integers
    held_out: Integers
    forward: bool = False

    @property
    def has_images(self) -> bool:
        return np.ndim(self.inputs) == 4

    @property
    def held_out_groups(self) -> Array | None:
        return None if self.groups is None else self.groups[self.held_out]

    @property
    def fold(self) -> Fold:
        return Fold(self.train, self.held_out)

    def judge(self, predictions: Floats) -> HeldOut:
        """Judge predictions of the held-out rows against the training rows' blind guess."""
        guess = self.target.take(self.train).blind_guess()
        held_out = judge(predictions, self.held_out, guess, self.target, self.groups)
        return replace(held_out, forward=self.forward)

    def training_inputs(self) -> Any:
        """The inputs that a candidate may be fitted on."""
        rows = self.inputs.iloc if isinstance(self.inputs, pd.DataFrame) else self.inputs
        return rows[self.train]


def image_problem(data: ImageSet) -> Problem:
    """Short training needs no validation rows, so they join the test rows as judges.

    The copies of an image share a group, so that folds do not part them. Those that were found
    after the split was made, as crops are, do not judge a model that has learnt from another copy.
    """
    groups = groups_with_copies(data.groups, data.copies)
    problem = _from_split(data.images, data.target, groups, data.split)
    problem = replace(problem, forward=data.time is not None)
    unseen = problem.held_out[~np.isin(data.copies[problem.held_out], data.copies[problem.train])]
    return replace(problem, held_out=unseen) if len(unseen) > 1 else problem


def has_given_split(data: ImageSet) -> bool:
    """Whether the set came with parts, and nothing overruled them."""
    overruled = any(note.kind == "split-not-used" for note in data.split.notes)
    return data.source.parts is not None and not overruled


def on_given_validation(data: ImageSet) -> ImageSet:
    """A set with a training and a validation part, in which only the latter is held out.

    A search would carve rows out of the training part, to steer by.
    """
    if not has_given_split(data):
        return data
    old = data.split
    train = np.union1d(old.train, old.validation)
    sizes = f"{len(train):,} training and {len(old.test):,} validation images, as given"
    notes = [Note("split", "split", sizes) if n.kind == "split" else n for n in old.notes]
    split = Split(train, old.test, old.test[:0], tuple(notes))
    told = dict(zip(old.notes, notes, strict=True))
    return replace(data, split=split, notes=tuple(told.get(note, note) for note in data.notes))


def with_use_of_split(notes: Sequence[Note]) -> list[Note]:
    """The `notes`, in which that of a three-way split says how models use it."""
    use = "models are evaluated on validation and test together"
    return [replace(n, message=f"{n.message}; {use}") if n.kind == "split" else n for n in notes]


def image_folds(data: ImageSet, random_state: int) -> list[Fold]:
    """Folds of all the images, for models that are quick to fit. A given split is the one fold."""
    problem = image_problem(data)
    if has_given_split(data):
        return [problem.fold]
    return fold_rows(
        data.target, FOLDS, groups=problem.groups, time=data.time, random_state=random_state
    )


def problem_without_test_rows(data: ImageSet) -> Problem:
    """For scores that steer a search: the test rows are left out altogether."""
    rows = np.concatenate([data.split.train, data.split.validation])
    groups = None if data.groups is None else data.groups[rows]
    train, held_out = np.split(np.arange(len(rows)), [len(data.split.train)])
    return Problem(data.images[rows], data.target.take(rows), groups, train, held_out)


def problem_from_arrays(
    inputs: Any, y: Any, task: str | None, groups: Any, random_state: int
) -> tuple[Problem, tuple[Note, ...]]:
    """Check and split images, vectors or a DataFrame, and say how. Every row keeps its position."""
    inputs, groups = as_pandas(off_device(inputs)), as_pandas(off_device(groups))
    target = make_target(y, task)
    if issparse(inputs):
        raise InputError("Sparse inputs cannot be compared. Reduce them, or pass X.toarray().")
    if isinstance(inputs, list | tuple) and inputs and np.ndim(inputs[0]) < 2:
        inputs = pd.DataFrame(inputs)
    if isinstance(inputs, list | tuple) or np.ndim(inputs) > 2:
        data = image_set_from_arrays(inputs, y, task=task, random_state=random_state)
        if groups is None:
            return image_problem(data), data.notes
        return _grouped_images(data, groups, random_state)
    if inputs is not None and (np.ndim(inputs) != 2 or len(inputs) != len(target)):
        raise InputError(
            f"The inputs have shape {np.shape(inputs)}, for {len(target):,} labels. "
            "Give one image, or one row of a table, for each label."
        )
    if len(target) < _FEWEST_ROWS:
        raise InputError(f"Too few rows: {len(target)}, and at least {_FEWEST_ROWS} are needed.")
    split = split_rows(target, groups=groups, random_state=random_state)
    if inputs is not None and not isinstance(inputs, pd.DataFrame):
        inputs = np.asarray(inputs)
    problem = _from_split(inputs, target, None if groups is None else np.asarray(groups), split)
    return problem, (*target.notes, *split.notes)


def _grouped_images(
    data: ImageSet, groups: Any, random_state: int
) -> tuple[Problem, tuple[Note, ...]]:
    """Split anew by `groups`. Held-out copies of other groups' images stay, but do not judge."""
    split = split_rows(data.target, groups=groups, random_state=random_state)
    split = leave_out_crossing_copies(data.name, split, data.copies)
    problem = image_problem(replace(data, groups=np.asarray(groups), split=split))
    reading = [note for note in data.notes if note not in data.split.notes]
    return problem, (*reading, *split.notes)


def _from_split(inputs: Any, target: Target, groups: Array | None, split: Split) -> Problem:
    return Problem(inputs, target, groups, split.train, np.union1d(split.validation, split.test))
