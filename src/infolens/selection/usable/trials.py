"""One trial of some units: what quick models learn from them, and what each one adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.threads import in_threads
from infolens.data.splits import Fold
from infolens.evaluation.calibration import blend_weights
from infolens.evaluation.engine import HeldOut, judge, out_of_fold
from infolens.models.levels import encoding_groups
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.folds import EncodedFold, encode_fold
from infolens.selection.usable.overlap import Overlap, summary_of

MOST_MEASURED_UNITS = 32

_MOST_PREDICTIONS = 10**7


@dataclass(frozen=True, eq=False)
class Trial:
    """The `held_out` predictions from some `units`, and the `worth` of each beside the others.

    The worth is the nats that held-out rows lose without the unit, and its `margin` is half the
    width of a 95% interval. With too many units or classes to measure that, the worth is what the
    unit's splits gained in training, and has no margin.
    """

    units: Integers
    held_out: HeldOut
    worth: Floats
    margin: Floats | None


@dataclass(frozen=True, eq=False)
class Trials:
    """A problem's rows in `folds`, ready for trials of any of its units."""

    problem: SelectionProblem
    folds: Sequence[EncodedFold]
    overlap: Overlap

    def run(self, units: Integers) -> Trial:
        """Cross-validate a blend of quick models on the `units`, whose numbers ascend."""
        problem, gains = self.problem, dict[EncodedFold, Floats]()
        size = sum(len(fold.held_out) for fold in self.folds) * problem.target.outputs
        measured = len(units) <= min(MOST_MEASURED_UNITS, _MOST_PREDICTIONS // size)
        expected = dict(zip(units, self.overlap.expected(units), strict=True)) if measured else {}

        def learner(fold: EncodedFold) -> Floats:
            donors = {unit: _neighbours(x[fold.held_out]) for unit, x in expected.items()}
            members, gains[fold] = fold.predict(units, donors, problem.random_state)
            return members

        rows, members = out_of_fold(learner, self.folds)
        labels = problem.target.take(rows)
        guess = labels.blind_guess()
        weights = blend_weights(members[:, 0] - guess[:, np.newaxis], guess, labels)
        blended = np.tensordot(members, weights, 1).swapaxes(0, 1)
        held_out = judge(blended[0], rows, guess, problem.target, problem.groups)
        if not measured:
            return Trial(units, held_out, np.sum([gains[fold] for fold in self.folds], 0), None)
        plain, *without = map(labels.code_lengths, blended)
        losses = [held_out.mean(lengths - plain) for lengths in without]
        worth, margin = np.transpose([(mean, noise.margin()) for mean, noise in losses])
        return Trial(units, held_out, worth, margin)


def prepare_trials(
    problem: SelectionProblem, units: Sequence[Integers], folds: Sequence[Fold]
) -> Trials:
    """Encode the columns of the `units`, once for each of the `folds`."""
    columns = problem.columns.take(np.concatenate(units))
    unit_of = np.repeat(np.arange(len(units)), list(map(len, units)))
    groups = encoding_groups(problem.groups, problem.time)
    encode = partial(encode_fold, columns, unit_of, problem.target, groups=groups)
    overlap = Overlap(summary_of(columns, unit_of, problem.target), problem.random_state)
    return Trials(problem, list(in_threads(encode, folds)), overlap)


def _neighbours(values: Floats) -> Integers:
    """For each row, the row with the next of the `values`. The last takes the first."""
    order, neighbours = np.argsort(values), np.empty(len(values), np.int64)
    neighbours[order] = np.roll(order, -1)
    return neighbours
