"""Weak segments: short rules over the columns under which the model does clearly worse.

Rules are found on one half of the held-out examples and confirmed on the other, so the many that
were tried cannot make a false one. Then the halves swap.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans, Floats
from infolens.data.splits import fold_rows
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import sampling_noise
from infolens.evaluation.metrics import Metric

_TRIES_A_HALF, _MOST_CONDITIONS, _BEAM = 2, 3, 12
_MOST_COLUMNS, _MOST_LEVELS, _MOST_SEARCHED = 60, 20, 20_000
_QUANTILES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_FEWEST_EXAMPLES = 15  # in each half
_LEAST_SHARE, _MOST_SHARE = 0.02, 0.35
_FURTHER_CONDITION = 1.15  # times the score of the shorter rule
_LEAST_RATIO = 1.5  # of the segment's error to that of the other examples
_CONFIDENCE = 0.985  # two-sided; the four one-sided tests then err in at most 3% of analyses


@dataclass(frozen=True)
class Segment:
    """The held-out `examples` that meet a `rule`, and the model's `metrics` on them."""

    rule: str
    examples: int
    metrics: Mapping[str, Metric]


def weak_segments(held_out: HeldOut, columns: pd.DataFrame, random_state: int) -> list[Segment]:
    """The clearest few. `columns`, the likeliest first, has a row for each held-out one."""
    conditions = dict(c for _, x in columns.iloc[:, :_MOST_COLUMNS].items() for c in _conditions(x))
    groups, errors = held_out.groups, held_out.target.errors(held_out.answers)
    one_group = groups is not None and (groups == groups[0]).all()
    if not conditions or one_group or len(errors) < 8 * _FEWEST_EXAMPLES:
        return []
    words, meets = list(conditions), np.array(list(conditions.values()))
    rng, open_rows = np.random.default_rng(random_state), np.ones(len(errors), bool)
    segments = []
    for half, other in fold_rows(held_out.target, 2, groups=groups, random_state=random_state):
        unsearched = open_rows.copy()
        for _ in range(_TRIES_A_HALF):
            finding = rng.permutation(half[unsearched[half]])[:_MOST_SEARCHED]
            if not (rule := _worst_rule(meets[:, finding], errors[finding])):
                break
            inside, confirming = np.asarray(meets[rule].all(axis=0)), other[open_rows[other]]
            drawn = None if groups is None else groups[confirming]
            if _is_clearly_worse(inside[confirming], errors[confirming], drawn):
                rows, text = np.flatnonzero(inside), " and ".join(words[at] for at in rule)
                # The worst of the rows that earlier rules have left may be no worse than all rows.
                if errors[rows].mean() > errors.mean():
                    segments.append(Segment(text, len(rows), held_out.metrics_on(rows)))
                open_rows &= ~inside
            unsearched &= ~inside
    return segments


def _conditions(column: pd.Series) -> Iterator[tuple[str, Booleans]]:
    """Each in words, with the rows that meet it."""
    name, present, missing = column.name, column.dropna(), column.isna().to_numpy()
    if missing.any():
        yield f"{name} is missing", missing
    if present.empty or not pd.api.types.is_scalar(present.iloc[0]):
        return
    if column.dtype.kind in "iufMm" and present.nunique() > 2:
        cuts = present.quantile(_QUANTILES, interpolation="lower")
        for cut in dict.fromkeys(map(_rounded, cuts)):
            text = f"{cut:.10g}" if isinstance(cut, float) else str(cut).removesuffix(" 00:00:00")
            below = (column <= cut).to_numpy(bool, na_value=False)
            yield f"{name} ≤ {text}", below
            yield f"{name} > {text}", ~(below | missing)
        return
    sizes = present.value_counts().head(_MOST_LEVELS)
    for level in sizes.index[sizes >= _LEAST_SHARE * len(column)]:
        text = f"{level:g}" if isinstance(level, float) else level
        yield f"{name} = {text}", (column == level).to_numpy(bool, na_value=False)


def _rounded(cut: object) -> object:
    """A rule is applied as it is printed."""
    return float(f"{cut:.4g}") if isinstance(cut, float) and cut % 1 else cut


def _worst_rule(meets: Booleans, errors: Floats) -> list[int]:
    """The conditions whose rows have the most significant excess of error, by a beam search."""
    rows, matrix = len(errors), meets.astype(np.float32)
    if not rows:
        return []
    errors = errors / (errors.max() or 1)  # The squares of huge errors would overflow.
    excess = (errors - errors.mean()) / (errors.std() or 1)
    fewest = max(_FEWEST_EXAMPLES, _LEAST_SHARE * rows)
    beam: list[list[int]] = [[]]
    best, best_score = list[int](), 0.0
    for _ in range(_MOST_CONDITIONS):
        inside = np.array([meets[rule].all(axis=0) for rule in beam], np.float32)
        sizes, sums = inside @ matrix.T, (inside * excess.astype(np.float32)) @ matrix.T
        scores = sums / np.sqrt(np.maximum(sizes * (1 - sizes / rows), 1)) * (sizes >= fewest)
        allowed = scores * (sizes <= _MOST_SHARE * rows)
        shorter, added = np.unravel_index(allowed.argmax(), allowed.shape)
        if allowed.max() > _FURTHER_CONDITION * best_score:
            best, best_score = [*beam[shorter], int(added)], float(allowed.max())
        leading = np.unravel_index(np.argsort(-scores, axis=None)[:_BEAM], scores.shape)
        beam = [[*beam[shorter], int(added)] for shorter, added in zip(*leading, strict=True)]
    return list(dict.fromkeys(best))


def _is_clearly_worse(inside: Booleans, errors: Floats, groups: Array | None) -> bool:
    if min(inside.sum(), (~inside).sum()) < _FEWEST_EXAMPLES / 2:
        return False
    errors = errors / (errors.max() or 1)
    within, without = errors[inside].mean(), errors[~inside].mean()
    share = inside.mean()
    influence = np.where(inside, (errors - within) / share, (without - errors) / (1 - share))
    margin = sampling_noise(influence, groups).margin(_CONFIDENCE)
    # A few rows that are all wrong have no noise of their own, so the pooled noise counts too.
    pooled = sampling_noise(errors / np.sqrt(share * (1 - share))).margin(_CONFIDENCE)
    return bool(within > _LEAST_RATIO * without and within - without > max(margin, pooled))
