"""The bottleneck's encoders, found from the largest β downwards. Everything is in nats.

The problem is not convex, so the start matters. At a large β the answer is known: a cluster for
each value of X. Each smaller β starts from the answer before it, and clusters that have come to
say the same about Y are merged, so most of the curve is found with a few of them.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from infolens.core.arrays import Floats
from infolens.information.channels.iteration import LOG_FLOOR, Iteration, ascend

MOST_CLUSTERS = 256
_BLUR = 1e-3
_SAME = 1e-4
_UNUSED = 1e-12
_NEGLIGIBLE = 1e-200


class Solution(NamedTuple):
    """An `encoder` p(t|x) of shape (clusters, values of X), with its I(X;T) and I(T;Y)."""

    encoder: Floats
    compression: float
    relevance: float


class Annealer:
    """Solves the bottleneck of one joint table, in which every value of Y occurs."""

    def __init__(self, joint: Floats, tolerance: float, max_iterations: int) -> None:
        self.joint = np.maximum(joint, _NEGLIGIBLE)
        self.p_x = self.joint.sum(axis=1)
        self.conditional = self.joint / self.p_x[:, None]
        self.tolerance, self.max_iterations = tolerance, max_iterations
        self.finest, self.is_coarse = _finest_encoder(self.p_x, self.conditional)
        self.residual = 0.0

    def solve(self, betas: Floats) -> list[Solution]:
        """The best encoder found for each of `betas`."""
        found = [self._solution(np.ones((1, len(self.joint))))._replace(compression=0, relevance=0)]
        encoder = self.finest
        found.append(self._solution(encoder))
        # I(T;Y) ≤ I(X;T), so up to β = 1 nothing beats the single cluster.
        for beta in np.unique(betas[betas > 1])[::-1]:
            encoder = self._merged(self._settled(encoder, beta), beta)
            if len(encoder) == 1:
                break
            found.append(self._solution(encoder))
        # Choosing among all of them makes both informations rise with β.
        compression, relevance = np.array([solution[1:] for solution in found]).T
        costs = compression - betas[:, None] * relevance
        return [found[best] for best in np.where(betas > 1, costs.argmin(axis=1), 0)]

    def _settled(self, encoder: Floats, beta: float) -> Floats:
        """A fixed point of Tishby's equations near `encoder`."""
        p_x, joint, scaled = self.p_x, self.joint, beta * self.conditional.T

        def step(p: Floats, log_p: Floats) -> Iteration:
            # p(t|x) ∝ p(t) exp(−β KL(p(y|x) ‖ p(y|t))), less the terms that t does not change.
            log_p_t = np.log(p @ p_x)[:, None]
            update = log_p_t + (np.log(p @ joint) - log_p_t) @ scaled
            cost = (p * (log_p - update)).sum(axis=0) @ p_x  # I(X;T) + β H(Y|T)
            peaks = update.max(axis=0)
            totals = np.exp(np.maximum(update - peaks, LOG_FLOOR)).sum(axis=0)
            next_cost = -(peaks + np.log(totals)) @ p_x
            return Iteration(-cost, cost - next_cost, update)

        # Without a blur, a zero in p(y|t) would bar some values from that cluster for ever.
        start = (1 - _BLUR) * encoder + _BLUR * (encoder @ p_x)[:, None]
        encoder, last = ascend(step, start, self.tolerance, self.max_iterations)
        self.residual = max(self.residual, last.gap)
        return encoder

    def _merged(self, encoder: Floats, beta: float) -> Floats:
        """`encoder` without unused clusters, and with those of like p(y|t) joined."""
        p_t = encoder @ self.p_x
        encoder, p_t = encoder[p_t > _UNUSED], p_t[p_t > _UNUSED]
        roots = np.sqrt(encoder @ self.joint / p_t[:, None])
        first_alike = np.argmax(beta * (1 - roots @ roots.T) < _SAME, axis=1)
        merged = (first_alike == np.unique(first_alike)[:, None]) @ encoder
        return np.asarray(merged / merged.sum(axis=0))

    def _solution(self, encoder: Floats) -> Solution:
        return Solution(encoder, information(encoder * self.p_x), information(encoder @ self.joint))


def _finest_encoder(p_x: Floats, conditional: Floats) -> tuple[Floats, bool]:
    """A cluster for each distinct p(y|x), and whether there were too many to give each its own.

    Each next centre is the value that the earlier ones serve worst, by Hellinger distance.
    """
    roots = np.sqrt(conditional)
    distances = np.full(len(roots), np.inf)
    cluster = np.zeros(len(roots), np.int64)
    for count in range(MOST_CLUSTERS):
        to_centre = ((roots - roots[np.argmax(p_x * distances)]) ** 2).sum(axis=1)
        cluster[to_centre < distances] = count
        distances = np.minimum(distances, to_centre)
        if not (is_coarse := bool(p_x @ distances > _UNUSED)):
            break
    return np.asarray(cluster == np.unique(cluster)[:, None], np.float64), is_coarse


def information(joint: Floats) -> float:
    """The mutual information between the rows and the columns of a joint table."""
    marginals = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum()
    return max(0.0, float(marginals - entr(joint).sum()))
