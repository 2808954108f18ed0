"""The rows of a table that models see, and the limits on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.usable import FOLDS, MOST_MODEL_COLUMNS
from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.datasets.limits import check_memory
from infolens.datasets.tables.layout import listed
from infolens.targets.base import Target

_FEWEST_ROWS = 20
_MOST_CLASSES = 1000
_MODEL_ROWS = (2000, 20_000)
_MODEL_CELLS = 1_000_000
_MANY_COLUMNS = 64


def model_sample(
    data: Labelled, name: str, max_samples: int | None, random_state: int, notes: list[Note]
) -> Labelled:
    """The rows that models see, with repeated rows grouped. Adds to `notes` what it does."""
    usable, classes = int(data.columns.usable.sum()), len(data.target.classes or ())
    width = min(usable, MOST_MODEL_COLUMNS)
    if not usable:
        raise InputError(f"{name} has only constants and identifiers beside the target.")
    notes += _check_classes(data.target)
    count = (
        int(np.clip(_MODEL_CELLS // width, *_MODEL_ROWS)) if max_samples is None else max_samples
    )
    if (count := min(count, len(data))) < _FEWEST_ROWS:
        raise InputError(
            f"The analysis of {name} needs at least {_FEWEST_ROWS} rows with a target, not {count}."
        )
    check_memory(64 * count * (width + classes), f"Modelling {name}", "Lower --max-samples.")
    sample = data.sample(count, random_state)
    if len(sample) < len(data):
        notes.append(
            Note("sampled", "models", f"{sample_message(sample, data)}; --max-samples changes that")
        )
    if usable > width:
        message = f"saw the {width} strongest of the {usable:,} columns, chosen anew in each fold"
        notes.append(Note("strongest-columns", "models", message))
    if sample.groups is not None:
        notes.append(
            Note("groups", "groups", "kept whole in every fold; p-values still count single rows")
        )
        return sample
    codes, repeats = _repeated_rows(sample)
    if repeats:
        message = f"{counted(repeats, 'row')} repeated from others; copies stay in one fold"
        notes.append(Note("duplicates", "duplicates", message))
    return replace(sample, groups=codes) if repeats else sample


def sample_message(sample: Labelled, data: Labelled) -> str:
    """What a note says of a sample."""
    return f"used a stratified sample of {len(sample):,} of the {len(data):,} rows"


def _check_classes(target: Target) -> list[Note]:
    """Refuse classes that cannot be cross-validated, and tell of those that hardly can."""
    if target.classes is None:
        return []
    name, counts = target.names[0], np.bincount(target.values)
    if len(counts) > _MOST_CLASSES:
        raise InputError(
            f"{name!r} has {len(counts):,} classes, and the limit for a table is "
            f"{_MOST_CLASSES:,}. Merge rare classes or, for quantities, use --task regression."
        )
    if (counts > 1).sum() < 2:
        raise InputError(f"Only one class of {name!r} has several rows. Give more of another.")
    rare = [target.classes[code] for code in np.flatnonzero(counts < FOLDS)]
    message = f"fewer than {FOLDS} rows, too few to learn from or to judge by, in {listed(rare)}"
    return [Note("rare-classes", name, message)] if rare else []


def _repeated_rows(data: Labelled) -> tuple[Integers, int]:
    """A code for each distinct row, and how many rows repeat another where chance would not.

    In a table of a few discrete columns equal rows are to be expected, and count as distinct.
    """
    usable = np.flatnonzero(data.columns.usable)
    if (~data.columns.discrete[usable]).sum() < 2 and len(usable) < _MANY_COLUMNS:
        return np.arange(len(data)), 0
    values = np.column_stack([data.columns.matrix[:, usable], data.target.values])
    codes = pd.factorize(np.array([hash(row.tobytes()) for row in values]))[0]
    return codes, len(data) - int(codes.max()) - 1
