"""The labels of new examples, in the terms of the target that a model learnt."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from infolens.core.arrays import Booleans, Floats
from infolens.core.errors import InputError
from infolens.targets.base import Target
from infolens.targets.classes import Classes
from infolens.targets.reading import answers_as_numbers, as_frame


def labels_like(known: Target, y: object) -> Target:
    """Labels with the task and the codes of `known`. Classes that it lacks follow its own."""
    frame = as_frame(y)
    blank = replace(known, notes=(), weights=None)
    if isinstance(blank, Classes):
        return _classes_like(blank, frame)
    if known.discrete:
        frame = frame.apply(answers_as_numbers)
    named = frame.rename(columns=str)
    if set(named) & set(known.names):
        # Lists of labels give no column to a label that none of these examples has.
        frame = named.reindex(columns=known.names, fill_value=0 if known.discrete else np.nan)
    if frame.shape[1] != len(known.names):
        raise InputError(f"The labels have {frame.shape[1]} columns, not {len(known.names)}.")
    values = frame.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    if not (fits := np.isin(values, (0, 1)) if known.discrete else np.isfinite(values)).all():
        row, column = np.argwhere(~fits)[0]
        raise InputError(
            f"{known.names[column]!r} holds {frame.iat[row, column]!r}, and in the training data "
            f"only {'0 and 1' if known.discrete else 'numbers'}. Correct or empty such cells."
        )
    return replace(blank, values=values)


def in_codes_of(known: Target, labels: Target) -> Target:
    """`labels` of the same task, with their classes numbered as in `labels_like`."""
    if labels.classes is None:
        return labels
    return labels_like(known, np.array(labels.classes)[labels.values]).weighted(labels.weights)


def are_learnable(known: Target, labels: Target) -> Booleans:
    """Which of the `labels_like` the `known` ones a model can give: all but new classes."""
    return np.full(len(labels), True) if known.classes is None else labels.values < known.outputs


def with_positive_of(known: Target) -> Target:
    """The same labels, whose rarer of two classes stays the one to be found on any other rows."""
    if not isinstance(known, Classes) or (positive := known.positive_class()) is None:
        return known
    return replace(known, positive=positive[0])


def learnable_labels(known: Target, labels: Target) -> Target:
    """Those that `are_learnable`, with no other classes than the `known` ones."""
    kept = labels.take(are_learnable(known, labels))
    return replace(with_positive_of(known), values=kept.values, weights=kept.weights)


def drawn_labels(known: Target, logits: Floats, rng: np.random.Generator) -> Target:
    """Discrete labels like the `known` ones, drawn with the probabilities that `logits` give."""
    if known.classes is None:
        values = (rng.random(logits.shape) < expit(logits)).astype(float)
    else:
        values = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return replace(known, values=values, weights=None)


def _classes_like(known: Classes, frame: pd.DataFrame) -> Classes:
    if frame.shape[1] > 1:
        frame = frame.apply(answers_as_numbers).apply(pd.to_numeric, errors="coerce")
        if not frame.isin((0, 1)).all(axis=None) or not (frame.sum(axis=1) == 1).all():
            raise InputError("The training examples have one class each, and these do not.")
        frame = frame.idxmax(axis=1).to_frame()
    rows, distinct = pd.factorize(frame.iloc[:, 0], sort=frame.dtypes.iloc[0].kind != "O")
    codes = {level: code for code, level in enumerate(known.levels)}
    found = [codes.setdefault(_level(value, known), len(codes)) for value in distinct.tolist()]
    given = known.given if len(codes) == known.outputs else None
    return replace(known, values=np.array(found)[rows], levels=tuple(codes), given=given)


def _level(value: object, known: Classes) -> str:
    """A missing value elsewhere in a column turns 1 and True into 1.0."""
    if isinstance(value, str) or str(value) in known.levels:
        return str(value)
    if known.given is not None and (same := np.flatnonzero(known.given == value)).size:
        return known.levels[int(same[0])]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
