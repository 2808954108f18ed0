"""Examples that repeat one another: the groups that keep them together, and their warnings."""

from collections import Counter

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans, Integers
from infolens.core.findings import Audit, DataWarning, Issue
from infolens.core.options import command, option
from infolens.targets.base import Target

_ANOTHER_NUMBER = 0.25  # of the mean absolute deviation of all the labels


def copies_audit(
    codes: Integers,
    exact: Integers,
    names: Array,
    noun: str,
    target: Target | None,
    groups: Array | None = None,
) -> Audit:
    """Each example that shares one of the `codes` with an earlier one is its copy.

    Identical examples also share one of the `exact` codes. Given a `target`, a copy must have its
    original's label. Copies within one of the user's `groups` are listed without a warning.
    """
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    copies = np.flatnonzero(firsts[inverse] != np.arange(len(codes)))
    originals = firsts[inverse][copies]
    hows = np.where(exact[copies] == exact[originals], "identical", "nearly identical").tolist()
    pairs = zip(names[copies].tolist(), names[originals].tolist(), hows, strict=True)
    issues = [Issue(name, "near-duplicates", original, how) for name, original, how in pairs]
    apart = np.ones(len(copies), bool) if groups is None else groups[copies] != groups[originals]
    loose = [issue for issue, is_apart in zip(issues, apart, strict=True) if is_apart]
    found = Audit(
        [_copies_warning(loose[0], len(copies), len(codes), noun)] if loose else [], issues
    )
    if target is None or not len(copies):
        return found
    differs = labels_differ(target, target.take(copies), target.take(originals))
    return found + _conflicts(copies[differs], originals[differs], names, target)


def labels_differ(target: Target, own: Target, theirs: Target) -> Booleans:
    """Which of some rows of `target` have another label than some others, by more than a little."""
    differences = np.abs(own.values - theirs.values).reshape(len(own), -1)
    scale = target.scale()
    least = 0 if scale is None else _ANOTHER_NUMBER * scale.spread
    return np.asarray((differences > least).any(axis=1))


def where_listed() -> str:
    """A sentence on how to see every copy."""
    return f"For the whole list, see {option('issues')} of {command('analyze')}."


def _copies_warning(example: Issue, copies: int, total: int, noun: str) -> DataWarning:
    verb = "is a copy of another" if copies == 1 else "are copies of others"
    message = (
        f"{copies:,} of {total:,} {noun}s {verb}. For example, {_called(example.example)} "
        f"repeats {_called(example.other)} ({example.detail}). The figures here keep all copies "
        "on one side of every split."
    )
    remedy = "Remove the copies, or keep each on the side of its original in your own split."
    return DataWarning("near-duplicates", message, (), f"{remedy} {where_listed()}", False)


def _conflicts(copies: Integers, originals: Integers, names: Array, target: Target) -> Audit:
    if not len(copies):
        return Audit()
    labels = pd.DataFrame({"own": copies, "theirs": originals}).map(target.spelt)
    details = "labelled " + labels["own"] + ", but its original is labelled " + labels["theirs"]
    pairs = zip(names[copies].tolist(), names[originals].tolist(), details, strict=True)
    issues = [Issue(name, "conflicting-labels", original, how) for name, original, how in pairs]
    first, verb = issues[0], "copy has" if len(issues) == 1 else "copies have"
    message = (
        f"{len(issues):,} {verb} another label than the original. For example, "
        f"{_called(first.example)} is labelled {labels.iat[0, 0]}, and {_called(first.other)} is "
        f"labelled {labels.iat[0, 1]}."
    )
    classes = tuple(label for label, _ in Counter(labels.to_numpy().ravel()).most_common())
    subjects = classes if target.class_sizes() else target.names
    remedy = f"Keep one of each pair, with the right label. {where_listed()}"
    return Audit([DataWarning("conflicting-labels", message, subjects, remedy, False)], issues)


def _called(example: str | int | None) -> str:
    return f"row {example}" if isinstance(example, int) else str(example)
