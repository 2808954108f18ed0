"""Test examples that repeat training examples, and so could be got right from memory."""

from collections.abc import Sequence

import numpy as np

from infolens.analysis.checks.copies import labels_differ, where_listed
from infolens.analysis.modelling import CopyOfOld
from infolens.core.arrays import Integers
from infolens.core.findings import Audit, DataWarning, Issue, WarningKind
from infolens.core.notes import counted
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples


def copies_of_old(
    codes: Integers, exact: Integers, old: Dataset, test: NewExamples
) -> list[CopyOfOld]:
    """By `codes` that near copies share, for the `old` examples and then the labelled new ones."""
    assert test.labels is not None
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    if not len(rows := np.flatnonzero(firsts[inverse][len(old) :] < len(old))):
        return []
    originals = firsts[inverse][len(old) + rows]
    own, theirs = test.labels.take(rows), old.labels.take(originals)
    differs, same = (
        labels_differ(old.labels, own, theirs),
        exact[len(old) + rows] == exact[originals],
    )
    return [
        CopyOfOld(
            int(test.labelled[row]),
            old.examples[originals[at]],
            "identical" if same[at] else "nearly identical",
            f"labelled {own.spelt(at)}, but its original is labelled {theirs.spelt(at)}"
            * bool(differs[at]),
        )
        for at, row in enumerate(rows.tolist())
    ]


def crossing_audit(test: NewExamples, copies: Sequence[CopyOfOld], noun: str) -> Audit:
    """An issue for each of the `copies`, and a warning. The test figure is without them."""
    if not copies:
        return Audit()
    names = test.data.examples.tolist()
    kind: WarningKind = "repeated-rows" if test.data.table is not None else "near-duplicates"
    issues = [
        Issue(names[c.row], kind, c.original, f"{c.how}; in test, with its original in train")
        for c in copies
    ]
    conflicts = [
        Issue(names[c.row], "conflicting-labels", c.original, c.conflict)
        for c in copies
        if c.conflict
    ]
    first = copies[0]
    message = (
        f"{counted(len(copies), f'test {noun} repeats', f'test {noun}s repeat')} the training "
        f"data, so a model could get {'it' if len(copies) == 1 else 'them'} right from memory. For "
        f"example, {noun} {names[first.row]} of {test.data.name} repeats {noun} {first.original} "
        f"({first.how}). The test figure is without such copies."
    )
    if conflicts:
        message += f" The label differs from the original's in {len(conflicts):,} of them."
    remedy = f"Remove these copies before you test a model on this set. {where_listed()}"
    return Audit([DataWarning(kind, message, (), remedy, undermines=False)], [*issues, *conflicts])


def synthetic_audit(names: Sequence[str | int]) -> Audit:
    """For the test rows of these `names`, which were interpolated between two others."""
    message = (
        f"{counted(len(names), 'test row is', 'test rows are')} interpolated too, so the data was "
        "oversampled before it was split. The test figure is without them."
    )
    remedy = "Split the real rows again, and then oversample the training part alone."
    detail = "in test, and interpolated between two other rows"
    issues = [Issue(name, "synthetic-rows", None, detail) for name in names]
    return Audit([DataWarning("synthetic-rows", message, (), remedy, undermines=False)], issues)
