"""The table of selection methods. A new method is one function and one entry in `METHODS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.information.measures.ranking import score_columns
from infolens.selection.copies import find_copies
from infolens.selection.methods.forest import forest_gains
from infolens.selection.methods.forward import Steps, by_score, cmim, jmi, mrmr
from infolens.selection.methods.probes import Weigh, beats_probes
from infolens.selection.methods.relief import relief_weights
from infolens.selection.methods.scaling import above_probes, backward_elimination
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import screen_with_tails

_COMPARED_COLUMNS = 5000


@dataclass(frozen=True)
class Method:
    """How to order columns, and how to tell which of them beat random probes.

    Attributes
    ----------
    steps : callable (problem, candidates, start)
        Yields (position, gain) for the columns in `start`, then for the other candidates.
    relevant : callable (problem, candidates)
        The candidates that the automatic count keeps.
    units : (str, str)
        What gains are measured in, for classes and for a numeric target. "nats" are converted.
    stepwise : bool
        Whether a gain depends on the columns chosen before.
    """

    steps: Callable[[SelectionProblem, Integers, Sequence[int]], Steps]
    relevant: Callable[[SelectionProblem, Integers], Integers] = screen_with_tails
    units: tuple[str, str] = ("nats", "nats")
    stepwise: bool = False


def weighing(weigh: Weigh, units: tuple[str, str]) -> Method:
    """The method that ranks columns by the weights that `weigh` gives them all at once."""

    def among(problem: SelectionProblem, candidates: Integers) -> SelectionProblem:
        if len(candidates) == len(problem.columns):
            return problem
        return replace(problem, columns=problem.columns.take(candidates))

    def steps(problem: SelectionProblem, candidates: Integers, start: Sequence[int]) -> Steps:
        # Weighed side by side, copies would drain one another's weight.
        few = len(candidates) <= _COMPARED_COLUMNS
        copies = find_copies(problem.columns, candidates) if few else {}
        originals = [copies.get(position, position) for position in candidates.tolist()]
        distinct, places = np.unique(originals, return_inverse=True)
        return by_score(weigh(among(problem, distinct))[places], candidates, start)

    def relevant(problem: SelectionProblem, candidates: Integers) -> Integers:
        # Drawn probes can show what takes three or more columns, but have less power for the rest.
        weighty = candidates[beats_probes(weigh, among(problem, candidates))]
        return np.union1d(weighty, screen_with_tails(problem, candidates))

    return Method(steps, relevant, units)


def _by_information(problem: SelectionProblem, candidates: Integers, start: Sequence[int]) -> Steps:
    columns, target = problem.columns, problem.target
    scores, _ = score_columns(columns, target, n_jobs=problem.n_jobs, progress=problem.progress)
    return by_score(scores[candidates], candidates, start)


def _by_gain_ratio(problem: SelectionProblem, candidates: Integers, start: Sequence[int]) -> Steps:
    entropies: Floats = np.maximum(problem.counter.entropies(candidates), np.finfo(float).tiny)
    return by_score(problem.relevance[candidates] / entropies, candidates, start)


METHODS = {
    "jmi": Method(jmi, stepwise=True),
    "cmim": Method(cmim, stepwise=True),
    "mrmr": Method(mrmr, stepwise=True),
    "mi": Method(_by_information),
    "gain-ratio": Method(_by_gain_ratio, units=("ratio", "ratio")),
    "relief": weighing(relief_weights, ("weight", "weight")),
    "forest": weighing(forest_gains, ("nats", "squared error")),
    "scaling": Method(backward_elimination, above_probes),
}
