"""The search for a Markov blanket, and the information that it leaves out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from infolens.columns.binning import MAX_LEVELS
from infolens.core.arrays import Floats, Integers
from infolens.selection.blanket.independence import Tests, cells_of
from infolens.selection.counting.counter import Counter
from infolens.selection.counting.stores import ByteStore
from infolens.selection.problem import SelectionProblem
from infolens.selection.screening import hidden_pairs

Strengths = Callable[[Integers, Sequence[int]], Floats]

_TRIALS = 10
_SUSPECTS = 50
_LEFTOVERS = 10
_LEFTOVER_LEVEL = 0.01
_FEWEST_ROWS = 8


def find_blanket(problem: SelectionProblem, candidates: Integers, alpha: float) -> list[int]:
    """The `candidates` given which the rest are independent of the target, in the order found."""
    tests, level = Tests(problem), alpha / len(candidates)
    blanket = grow_and_shrink(tests.strengths, candidates, alpha, [])
    alone = problem.counter.evidence(candidates).strength
    ranked, dependent = candidates[np.argsort(-alone, kind="stable")], (alone > _bar(level)).sum()
    # Growth by single columns misses pairs, and columns for whose sum one member stands in.
    groups = [list(pair) for pair in hidden_pairs(problem, ranked[dependent:], level)[:_TRIALS]]
    if not _all_discrete(problem, blanket):
        groups.append([p for p in ranked[:dependent].tolist() if p not in blanket][:_TRIALS])
    for group in groups:
        fresh = [position for position in group if position not in blanket]
        trial = _shrink(tests.strengths, blanket + fresh, _bar(level), among=fresh)
        if len(trial) > len(blanket):
            blanket = grow_and_shrink(tests.strengths, candidates, alpha, trial)
    if _all_discrete(problem, blanket):
        blanket += _claimants(problem, candidates, blanket, alpha)
    return blanket


def grow_and_shrink(
    strengths: Strengths, candidates: Integers, alpha: float, start: list[int]
) -> list[int]:
    """IAMB: add the most dependent column while there is one, drop the idle, and repeat.

    The best of many columns must pass at `alpha` over their number. A member stays at `alpha`.
    """
    blanket, visited = list(start), set()
    while frozenset(blanket) not in visited:
        visited.add(frozenset(blanket))
        rest = candidates[~np.isin(candidates, blanket)]
        bar = _bar(alpha / max(len(rest), 1))
        while len(rest) and (outside := strengths(rest, blanket)).max() > bar:
            blanket.append(int(rest[outside.argmax()]))
            # Those that show nothing now wait for the next round.
            rest = rest[(outside > _bar(alpha)) & (rest != blanket[-1])]
        blanket = _shrink(strengths, blanket, _bar(alpha), among=blanket)
    return blanket


def _shrink(strengths: Strengths, blanket: list[int], bar: float, among: list[int]) -> list[int]:
    """Drop those of `among` that do not pass `bar` given the other members, the weakest first."""
    members = list(blanket)

    def strength(position: int) -> float:
        return float(strengths(np.array([position]), [p for p in members if p != position])[0])

    for position in sorted(among, key=strength):
        if strength(position) <= bar:
            members.remove(position)
    return members


def _all_discrete(problem: SelectionProblem, blanket: list[int]) -> bool:
    few_classes = problem.target.discrete and problem.target.outputs <= MAX_LEVELS
    return bool(few_classes and problem.columns.discrete[blanket].all())


def _claimants(
    problem: SelectionProblem, candidates: Integers, blanket: list[int], alpha: float
) -> list[int]:
    """The discrete columns outside `blanket` whose own blanket holds the target.

    Membership is mutual. Counting loses power with every given column, so a dependence that a
    large blanket hides is often plain from the other side.
    """
    counter = problem.counter
    rest = candidates[problem.columns.discrete[candidates] & ~np.isin(candidates, blanket)]
    views = [None, *map(problem.codes, blanket)]
    suspicion = np.max([counter.evidence(rest, given=codes).strength for codes in views], axis=0)
    order = np.argsort(-suspicion, kind="stable")[:_SUSPECTS]
    suspects = rest[order[suspicion[order] > _bar(alpha)]].tolist()
    # Leaving out the other columns leaves the target's blanket as it is. The target comes first.
    codes = np.array([counter.target, *map(problem.codes, suspects + blanket)], np.uint8)
    store = ByteStore(codes, codes.max(axis=1).astype(np.int64) + 1)

    def claims_target(index: int) -> bool:
        own = Counter(store, codes[index])

        def strengths(positions: Integers, given: Sequence[int]) -> Floats:
            cells = cells_of([codes[other] for other in given], own.rows)
            return own.evidence(positions, given=cells).strength

        members = grow_and_shrink(strengths, np.delete(np.arange(len(codes)), index), alpha, [])
        others = [member for member in members if member != 0]
        return 0 in members and strengths(np.array([0]), others)[0] > _bar(alpha / len(candidates))

    return [position for index, position in enumerate(suspects, 1) if claims_target(index)]


def information_lost(problem: SelectionProblem, candidates: Integers, blanket: list[int]) -> float:
    """I(X;Y) − I(Φ;Y) = I(rest; Y | Φ) in nats, by the chain rule over the best of the rest.

    They are picked on half of the rows and measured on the other half, both ways round, since the
    best of many columns always looks informative on the rows that picked it.
    """
    rest, rows = candidates[~np.isin(candidates, blanket)], problem.columns.rows
    if len(rest) == 0 or rows < _FEWEST_ROWS:
        return 0.0
    order = np.random.default_rng(problem.random_state).permutation(rows)
    halves = [Tests(replace(problem.on_rows(np.sort(order[i::2])), notes=[])) for i in range(2)]
    lost = 0.0
    for picking, measuring in (halves, halves[::-1]):
        given, left = list(blanket), rest
        for _ in range(min(_LEFTOVERS, len(rest))):
            strengths = picking.strengths(left, given)
            best = int(left[strengths.argmax()])
            lost += measuring.information(best, given) / 2
            if strengths.max() <= _bar(_LEFTOVER_LEVEL / len(left)):
                break
            given, left = [*given, best], left[left != best]
    return max(lost, 0.0)


def _bar(level: float) -> float:
    """The normal deviate whose upper tail is `level`."""
    return float(-ndtri(level))
