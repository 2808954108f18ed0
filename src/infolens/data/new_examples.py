"""Examples that no model learns from: a test set, or any others that are still to be labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import NO_LABEL, Dataset
from infolens.data.tables.layout import listed
from infolens.targets.base import Target
from infolens.targets.new_labels import are_learnable, in_codes_of

_FEWEST_PLACEHOLDERS = 10


@dataclass(frozen=True, eq=False)
class NewExamples:
    """`data` without a target, and the `labels` of its `labelled` rows, in the training codes."""

    data: Dataset
    labelled: Integers
    labels: Target | None = None

    @classmethod
    def without_labels(cls, data: Dataset) -> Self:
        return cls(data, np.arange(0))

    @classmethod
    def labelled_by(cls, data: Dataset, rows: Integers, labels: Target, known: Target) -> Self:
        """Labels that only stand in for withheld ones are left out, with a note."""
        if not are_learnable(known, labels).any():
            why = f"none of them, such as {labels.spelt(0)!r}, is a class of the training data"
        elif _are_placeholders(labels):
            why = f"all are {labels.spelt(0)}, which is taken for a placeholder"
        else:
            return cls(data, rows, labels)
        note = Note("test-labels", data.name, f"its labels are not used: {why}")
        return cls.without_labels(data.noting(note))

    @property
    def unlabelled(self) -> Integers:
        return np.setdiff1d(np.arange(len(self.data)), self.labelled)

    def require(self, columns: Sequence[str]) -> None:
        """Refuse examples that lack any of the `columns` that models learn from."""
        if lacking := [name for name in columns if name not in self.data.inputs]:
            raise InputError(
                f"{self.data.name} lacks {listed(lacking)}, which the model learns from. Add that, "
                f"or leave it out of the analysis with {option('drop', lacking)}."
            )

    def take(self, rows: Integers) -> Self:
        """Some of the examples, in ascending order."""
        kept = np.isin(self.labelled, rows)
        labels = self.labels.take(kept) if self.labels is not None and kept.any() else None
        return type(self)(self.data.take(rows), np.searchsorted(rows, self.labelled[kept]), labels)


def set_test_apart(data: Dataset) -> tuple[Dataset, NewExamples | None]:
    """The examples to learn from, whose parts are train and val at most, and the given test part.

    A test part may lack some or all of its labels.
    """
    lacking = _without_labels(data)
    if lacking is not None:
        in_test = lacking.parts == "test" if lacking.parts is not None else []
        lacking = lacking.take(np.flatnonzero(in_test))
    if data.parts is None or not (is_test := data.parts == "test").any():
        return _without_lone_part(data), NewExamples.without_labels(
            _named(lacking)
        ) if lacking else None
    if is_test.all():
        return replace(data, parts=None), None
    training, test = (data.take(np.flatnonzero(side)) for side in (~is_test, is_test))
    known = training.labels.without_empty_classes()
    if (known.values == known.values[0]).all():
        raise InputError(
            f"Outside its test part, {data.name} has the label {known.spelt(0)} only, so there is "
            "nothing to learn. Give the training part other labels too."
        )
    message = (
        f"{counted(len(test), 'example')} set apart, to be used for nothing but their own figure"
    )
    training = replace(training, target=known).noting(Note("test-part", "test part", message))
    labels, rows = in_codes_of(known, test.labels), np.arange(len(test))
    test = test.joined(lacking) if lacking else replace(test, target=None)
    return _without_lone_part(training), NewExamples.labelled_by(_named(test), rows, labels, known)


def unlabelled_pool(data: Dataset, test: NewExamples | None) -> Dataset:
    """The examples that could still be labelled: those of the `test` set, or else of `data`."""
    if test is not None and len(test.unlabelled):
        return test.data.take(test.unlabelled)
    if (pool := _without_labels(data)) is None:
        raise InputError(
            f"{option('to_label')} needs examples without labels, and there are none. "
            f"Give some with {option('test')}."
        )
    return pool


def _without_labels(data: Dataset) -> Dataset | None:
    """The examples that were left out for that, with what was since learnt about the columns."""
    if (gone := data.left_out.get(NO_LABEL)) is None:
        return None
    inputs = gone.inputs
    if data.table is not None and not gone.contents:
        inputs = data.table.frame.iloc[gone.rows]
    return replace(
        gone, inputs=inputs[data.inputs.columns], kinds=data.kinds, contents=data.contents
    )


def _named(test: Dataset) -> Dataset:
    return replace(test, name="the test part", notes=(), left_out={})


def _without_lone_part(data: Dataset) -> Dataset:
    return (
        data if data.parts is None or len(pd.unique(data.parts)) > 1 else replace(data, parts=None)
    )


def _are_placeholders(labels: Target) -> bool:
    """Competitions withhold labels by writing the same 0 or −1 in every row."""
    alike = len(labels) >= _FEWEST_PLACEHOLDERS and (labels.values == labels.values[0]).all()
    return bool(alike) and labels.spelt(0) in ("0", "-1")
