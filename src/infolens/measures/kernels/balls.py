"""The term that every counting and neighbour estimator averages, exact about ties.

Around a row, let a ball hold k rows, its shadows on x and on y hold a and b, and the sample n,
the row itself included. The term is ψ(k) + ψ(n) − ψ(a) − ψ(b). Under independence, shrinking the
ball leaves the term's expectation at 0 for as long as the row has company in it. So the ball may
lose a whole shell of tied rows at once, unless that empties it; then `lonely_excess` is due.
"""

import numpy as np
from numba import njit

from infolens.core.arrays import Floats, Integers

_NEGLIGIBLE = 1e-12


@njit(cache=True, nogil=True)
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


@njit(cache=True, nogil=True)
def lonely_excesses(inside: Integers, misses: Integers, hits: Integers) -> Floats:
    """`lonely_excess` of each entry."""
    excess = np.empty(len(inside))
    for i in range(len(inside)):
        excess[i] = lonely_excess(inside[i], misses[i], hits[i])
    return excess
