"""Reading the test set of an analysis as its training data was read."""

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infolens.api.loading import ReadingOptions, load_files
from infolens.api.new_data import load_new
from infolens.api.new_signals import new_signals
from infolens.core.errors import InputError
from infolens.core.files import OverwriteError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.core.progress import Progress
from infolens.data.dataset import Dataset, Roles
from infolens.data.new_examples import NewExamples
from infolens.data.roles import is_given
from infolens.data.tables.frames import is_frame
from infolens.data.weights import read_row_weights
from infolens.kinds.signal.sets import channels_of, holds_signals, row_schema
from infolens.targets.new_labels import labels_like
from infolens.targets.placeholders import placeholder_note, placeholders


def read_test(
    test: Any, training: Dataset, reading: ReadingOptions, progress: Progress
) -> NewExamples:
    """Open a path, a frame, an array, or a pair of inputs and labels. Labels may be lacking."""
    test, y = test if _is_a_pair(test) else (test, None)
    is_path, are_signals = isinstance(test, str | PathLike), holds_signals(training)
    # A label file on disk belongs to the training files, whose names may recur in the test set.
    if training.table is not None or Path(reading.labels or ".").expanduser().exists():
        reading = replace(reading, labels=None)
    reading = replace(reading, sheet=None) if is_path else ReadingOptions()
    if are_signals:
        form = channels_of(training), row_schema(training)
        found, own = new_signals(test, *form, reading, progress, training.roles.target)
        y = own if y is None else y
    else:
        table = training.table
        like = None if table is None else table.schema.only([], table.schema.names)
        found = load_new(test, like, training.kinds, reading, progress)
    found = replace(found, name=found.name if is_path else "the test set", kinds=training.kinds)
    if found.contents.keys() != training.contents.keys():
        raise InputError(
            f"{training.name} and {found.name} hold different kinds of data. Give "
            f"{option('test')} examples like the training ones."
        )
    if not len(found):
        raise InputError(f"{found.name} has no examples. Give at least one.")
    try:
        if y is not None:
            return _with_labels(found, y, training)
        if found.table is not None:
            return _with_labels_of_table(found, training)
    except InputError as error:
        raise InputError(f"{found.name}: {error}") from error
    if not is_path or are_signals:
        return NewExamples.without_labels(found)
    return _with_labels_of_files(found, test, training, reading)


def _is_a_pair(test: Any) -> bool:
    """Inputs and their labels, as opposed to two images or two files."""
    if not isinstance(test, tuple) or len(test) != 2 or isinstance(test[0], str | PathLike):
        return False
    inputs, labels = test
    return is_frame(inputs) or np.ndim(labels) == 1 or np.ndim(inputs[:1]) > np.ndim(labels)


def _with_labels(found: Dataset, y: Any, training: Dataset) -> NewExamples:
    labels = labels_like(training.labels, y)
    if len(labels) != len(found):
        raise InputError(f"There are {len(labels):,} labels for {len(found):,} examples.")
    return NewExamples.labelled_by(found, np.arange(len(found)), labels, training.labels)


def _with_labels_of_table(found: Dataset, training: Dataset) -> NewExamples:
    assert found.table is not None
    roles, frame = training.roles, found.table.undated(training.roles.target).frame
    if roles.group in frame:
        found = replace(found, groups=frame[roles.group].to_numpy())
    if not roles.target or not set(roles.target) <= set(frame):
        return NewExamples.without_labels(found)
    counts = frame[list(roles.target)].apply(is_given).all(axis=1).to_numpy(bool, copy=True)
    if not (known := training.labels).discrete:
        for name, values in zip(roles.target, known.values.T, strict=True):
            numbers = pd.to_numeric(frame[name], errors="coerce").to_numpy(float, na_value=np.nan)
            for value in placeholders(np.append(values, numbers[np.isfinite(numbers)])):
                counts &= numbers != value
                found = found.noting(placeholder_note(f"{name} in {found.name}", value, numbers))
    weights = None
    if roles.weight in frame and counts.any():
        what = f"The weight column {roles.weight!r}"
        weights = read_row_weights(frame[roles.weight][counts], int(counts.sum()), what)
        counts[counts], weights = weights > 0, weights[weights > 0]
    if not counts.any():
        return NewExamples.without_labels(found)
    labels = labels_like(training.labels, frame[list(roles.target)][counts]).weighted(weights)
    return NewExamples.labelled_by(found, np.flatnonzero(counts), labels, training.labels)


def _with_labels_of_files(
    found: Dataset, path: Any, training: Dataset, reading: ReadingOptions
) -> NewExamples:
    """The labels come from the training data's columns or, failing that, from class folders."""
    known, refusals = training.labels, []
    for roles in _roles_to_try(training):
        try:
            labelled = load_files(path, roles, known.task, reading)
        except OverwriteError:
            raise
        except InputError as error:
            refusals.append(str(error).partition(". ")[0])
            continue
        rows = pd.Index(found.examples).get_indexer(pd.Index(labelled.examples))
        rows, first = np.unique(rows, return_index=True)
        labelled, rows = labelled.take(first[rows >= 0]), rows[rows >= 0]
        if labelled.others is not None:
            found = replace(found, others=labelled.others.set_axis(rows).reindex(range(len(found))))
        if labelled.groups is not None:
            groups = np.full(len(found), None)
            groups[rows] = labelled.groups
            found = replace(found, groups=groups)
        return NewExamples.labelled_by(found, rows, labelled.labels, known)
    note = Note("test-labels", found.name, f"taken as unlabelled. {refusals[-1]}")
    return NewExamples.without_labels(found.noting(note))


def _roles_to_try(training: Dataset) -> Iterator[Roles]:
    roles = Roles(training.roles.target, like=training.labels)
    group, weight = training.roles.group, training.roles.weight
    yield from dict.fromkeys([replace(roles, group=group, weight=weight), roles])
    if roles.target and training.labels.class_sizes():
        yield replace(roles, target=())
