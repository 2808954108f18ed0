"""Forward selection by JMI, mRMR and CMIM.

Each yields (position, gain in nats): first the `start` columns, then the other `candidates`, best
first. Nothing is computed for a step that is never asked for. Ties go to the earlier column.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.selection.problem import SelectionProblem

Steps = Iterator[tuple[int, float]]

_DECIMALS = 11  # Scores that agree this far are equal but for the order of their sums.
_BATCH_VALUES = 2**18


def jmi(problem: SelectionProblem, candidates: Integers, start: Sequence[int]) -> Steps:
    """Joint mutual information: the mean of I(X; Y | S) over the chosen columns S."""
    return _by_mean(problem, candidates, start, problem.conditional)


def mrmr(problem: SelectionProblem, candidates: Integers, start: Sequence[int]) -> Steps:
    """Maximum relevance, minimum redundancy: the mean of I(X;Y) − I(X;S)."""

    def term(positions: Integers, chosen: int) -> Floats:
        return problem.relevance[positions] - problem.redundancy(positions, chosen)

    return _by_mean(problem, candidates, start, term)


def _by_mean(
    problem: SelectionProblem,
    candidates: Integers,
    start: Sequence[int],
    term: Callable[[Integers, int], Floats],
) -> Steps:
    scores, totals = problem.relevance[candidates], np.zeros(len(candidates))
    originals = set()
    for step in range(len(candidates)):
        if step < len(start):
            best = int(np.flatnonzero(candidates == start[step])[0])
        else:
            best = int(scores.round(_DECIMALS).argmax())
        chosen = int(candidates[best])
        yield chosen, float(scores[best])
        candidates, totals = np.delete(candidates, best), np.delete(totals, best)
        # A copy of a chosen column is passed over, so it must not count in the mean.
        if (original := problem.original(chosen)) not in originals:
            originals.add(original)
            totals += term(candidates, chosen)
        scores = totals / len(originals)


def cmim(problem: SelectionProblem, candidates: Integers, start: Sequence[int]) -> Steps:
    """Conditional MI maximisation: the least of I(X;Y) and every I(X; Y | S).

    A score can only fall, so a column meets the next chosen one only while it leads (Fleuret's
    lazy evaluation). `queues[m]` holds, best first, the columns that have met the first m.
    """
    scores = problem.relevance.round(_DECIMALS)
    chosen = list(start)
    for step, position in enumerate(start):
        met = (problem.conditional(np.array([position]), other)[0] for other in start[:step])
        yield position, float(min([scores[position], *met]))

    def best_first(positions: Integers) -> Integers:
        # One whole number for the score and the position sorts much faster than two keys.
        steps = np.rint(scores[positions] * 10**_DECIMALS).astype(np.int64)
        return np.asarray(np.sort(positions - steps * len(scores)) % len(scores))

    batch = max(_BATCH_VALUES // problem.columns.entries_per_column, 64)
    queues = {0: best_first(candidates[~np.isin(candidates, start)])}
    while queues := {stage: queue for stage, queue in queues.items() if len(queue)}:
        stage = min(queues, key=lambda m: (-scores[queues[m][0]], queues[m][0]))
        queue = queues[stage]
        if stage == len(chosen):
            chosen.append(int(queue[0]))
            queues[stage] = queue[1:]
            yield chosen[-1], float(scores[chosen[-1]])
        else:
            # Those just behind the leader will be due soon, and a batch costs little more than one.
            due, queues[stage] = queue[:batch], queue[batch:]
            latest = problem.conditional(due, chosen[stage]).round(_DECIMALS)
            scores[due] = np.minimum(scores[due], latest)
            queues[stage + 1] = best_first(np.concatenate([queues.get(stage + 1, due[:0]), due]))


def by_score(scores: Floats, candidates: Integers, start: Sequence[int]) -> Steps:
    """The steps of a plain ranking, from one score for each of the `candidates`."""
    order = np.argsort(-scores, kind="stable")
    first = [np.flatnonzero(candidates == position)[0] for position in start]
    for index in (*first, *order[~np.isin(order, first)]):
        yield int(candidates[index]), float(scores[index])
