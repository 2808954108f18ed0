"""The term that every counting and neighbour estimator averages, exact about ties.

Around a row, let a ball hold k rows, its shadows on x and on y hold a and b, and the sample n,
the row itself included. The term is ψ(k) + ψ(n) − ψ(a) − ψ(b). Under independence, shrinking the
ball leaves the term's expectation at 0 for as long as the row has company in it. So the ball may
lose a whole shell of tied rows at once, unless that empties it; then `lonely_excess` is due.
"""

import numpy as np

from infolens.core.arrays import Floats, Integers
from infolens.core.compiled import kernel, subroutine

_NEGLIGIBLE = 1e-12


@subroutine()
def lonely_excess(inside: int, misses: int, hits: int) -> float:
    """E ψ(inside + m) − ψ(inside), where m of the `misses` precede all `hits` in a random order.

    This is the mean, over all ways to break the ties of a shell, of what a shadow gains before
    the ball meets its first neighbour.
    """
    excess, chance = 0.0, 1.0
    for taken in range(misses):
        chance *= (misses - taken) / (misses + hits - taken)
        excess += chance / (inside + taken)
        if chance < _NEGLIGIBLE:
            break
    return excess


def lonely_excesses(inside: Integers, misses: Integers, hits: Integers) -> Floats:
    """`lonely_excess` of each entry."""
    excess = np.empty(len(inside))
    if len(excess):
        _fill_excesses(np.array([inside, misses, hits], np.int64), excess)
    return excess


@kernel()
def _fill_excesses(shells: Integers, excess: Floats) -> None:
    for i in range(len(excess)):
        excess[i] = lonely_excess(shells[0, i], shells[1, i], shells[2, i])
