"""How columns relate in twos: what they share, and what they tell only together."""

from dataclasses import dataclass, replace

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.progress import tracked
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import FALSE_ALARM


@dataclass(frozen=True)
class Interaction:
    """A pair's `information` I(A,B;Y) and `synergy` I(A,B;Y) − I(A;Y) − I(B;Y), in nats."""

    first: int
    second: int
    information: float
    synergy: float


def redundancy_matrix(problem: SelectionProblem, positions: Integers) -> Floats:
    """I(Xi;Xj) in nats, less its chance level. The diagonal is the most that a column can share."""
    counter = problem.counter
    rows = [
        counter.information(positions, about=problem.codes(p), corrected=True) for p in positions
    ]
    matrix = np.reshape(rows, (len(positions), len(positions)))
    return np.asarray(np.maximum((matrix + matrix.T) / 2, 0))


def strongest_interactions(
    problem: SelectionProblem, positions: Integers, count: int
) -> list[Interaction]:
    """At most `count` pairs of `positions` whose synergy is beyond chance, the strongest first.

    Every pair is tried, so pass a few hundred columns at most, such as the selected ones.
    """
    counter, found = problem.counter, []
    alone = counter.information(positions, corrected=True)
    level = FALSE_ALARM / max(len(positions) * (len(positions) - 1) / 2, 1)
    for index in tracked(range(len(positions) - 1), "Measuring interactions", problem.progress):
        first, others = int(positions[index]), positions[index + 1 :]
        evidence = counter.evidence(others, given=problem.codes(first))
        added = (evidence.statistic - evidence.mean) / (2 * counter.rows)
        synergy = added - alone[index + 1 :]
        # The test is of what is left of G once the second column's own information is taken off.
        excess = replace(
            evidence, statistic=np.maximum(evidence.mean + 2 * counter.rows * synergy, 0)
        )
        found += [
            Interaction(first, int(others[k]), float(alone[index] + added[k]), float(synergy[k]))
            for k in np.flatnonzero(excess.p_values < level)
        ]
    return sorted(found, key=lambda pair: -pair.synergy)[:count]
