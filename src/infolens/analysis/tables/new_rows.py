"""New rows beside the training rows of a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from infolens.analysis.modelling import CopyOfOld
from infolens.analysis.new_data.to_label import points_of
from infolens.analysis.split.synthetic import interpolated_rows
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.text.copies import copies_among
from infolens.analysis.text.encoders import encoders_of
from infolens.columns.repeats import repeated_rows
from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.data.dataset import Dataset
from infolens.data.files.parts import words_of
from infolens.data.new_examples import NewExamples
from infolens.targets.base import Target

_COUNTERS = {"id", "key", "index", "no", "number", "year", "month", "week", "day", "date", "time"}
_NEARLY_ALL = 0.95


def modelled_names(data: Labelled) -> list[str]:
    """The columns that new rows need."""
    return list(data.features.columns[data.columns.modelled])


def copied_rows(old: Labelled, names: pd.Series, test: NewExamples) -> list[CopyOfOld]:
    """The test rows that repeat an `old` one and its target, if chance does not explain them.

    `names` says what the user calls each row of the source.
    """
    new = test.data.take(test.labelled)
    texts = [
        CopyOfOld(
            int(test.labelled[row]), names[old.rows[[first]]].tolist()[0], "nearly the same text"
        )
        for row, first in copies_among(old, new.inputs)
    ]
    repeats = repeated_rows(*_stacked_with_labels(old, test))
    if repeats is None:
        return texts
    originals = repeats.kept[repeats.originals[len(old) :]]
    crossing = originals < len(old)
    pairs = zip(
        test.labelled[crossing].tolist(), names[old.rows[originals[crossing]]].tolist(), strict=True
    )
    whole = [CopyOfOld(row, first, "the same values and the same target") for row, first in pairs]
    return list({copy[0]: copy for copy in (*texts, *whole)}.values())


def synthetic_rows(old: Labelled, test: NewExamples, seed: int) -> tuple[Booleans, Integers]:
    """Which `old` rows, and then which test rows, were interpolated between two of either."""
    test.require(modelled_names(old))
    made = interpolated_rows(*_stacked_with_labels(old, test), seed)
    return made[: len(old)], test.labelled[made[len(old) :]]


def rows_side_by_side(old: Labelled, new: Dataset, time: str | None) -> Columns | Floats:
    """The columns of the `old` rows and then the `new`, less those that merely run on.

    A table of nothing but texts gives their embeddings, if an encoder reads them.
    """
    columns = _stacked(old, new)
    for at in np.flatnonzero(columns.featured).tolist():
        if encoders_of(old.columns, own := old.columns.position(columns.name(at))):
            columns = columns.with_kind(at, old.columns.kind(own))
    if columns.embedded.all():
        return points_of(columns)
    counting = [
        at
        for at in np.flatnonzero(~columns.categorical).tolist() * (not columns.is_sparse)
        if columns.name(at) == time or _runs_on(columns, at, len(old))
    ]
    set_aside = np.isin(np.arange(len(columns)), counting)
    return replace(columns, constant=columns.constant | set_aside)


def _stacked(old: Labelled, new: Dataset) -> Columns:
    names = modelled_names(old)
    frame = pd.concat([old.features[names], new.inputs[names]], ignore_index=True)
    return read_columns(frame, kinds={name: new.kinds[name] for name in names if name in new.kinds})


def _stacked_with_labels(old: Labelled, test: NewExamples) -> tuple[Columns, Target]:
    assert test.labels is not None
    values = np.concatenate([old.target.values, test.labels.values])
    columns = _stacked(old, test.data.take(test.labelled))
    return columns, replace(test.labels, values=values, weights=None)


def _runs_on(columns: Columns, position: int, old: int) -> bool:
    """Whether a date, or a number that counts, goes on about where the old rows left off."""
    before, after = (x[~np.isnan(x)] for x in np.split(columns.values([position])[0], [old]))
    if not len(before) or not len(after) or before.min() == before.max() == after.max():
        return False
    if columns.kind(position).name == "date":
        return bool(np.median(after) >= before.max())
    if np.mean(after >= before.max()) < _NEARLY_ALL:
        return False
    is_named = not _COUNTERS.isdisjoint(words_of(columns.name(position))[-1:])
    return (is_named and not (before % 1).any()) or _is_sorted(before)


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))
