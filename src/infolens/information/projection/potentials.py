"""The three potentials of quadratic MI, whichever density they come from."""

from dataclasses import dataclass

from infolens.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Potentials:
    """The information potentials of labelled points, and the force of each on every point.

    Attributes
    ----------
    v_in, v_all, v_between : float
        Σ_y ∫ p(y, f)² df, Σ_y ∫ p(y)² p(f)² df and Σ_y ∫ p(y, f) p(y) p(f) df. They are
        densities, per unit volume of the features.
    force_in, force_all, force_between : ndarray of shape (rows, features)
        The gradients of V_in, V_all and −2 V_between: cohesion within a class, overall cohesion
        and repulsion.
    """

    v_in: float
    v_all: float
    v_between: float
    force_in: Floats
    force_all: Floats
    force_between: Floats

    @classmethod
    def of(cls, values: Floats, gradients: Floats) -> "Potentials":
        """Collect V_in, V_all and V_between and their gradients, in that order."""
        v_in, v_all, v_between = map(float, values)
        return cls(v_in, v_all, v_between, gradients[0], gradients[1], -2 * gradients[2])

    @property
    def information(self) -> float:
        """Quadratic MI: V_in + V_all − 2 V_between."""
        return max(self.v_in + self.v_all - 2 * self.v_between, 0.0)

    @property
    def force(self) -> Floats:
        """The net force on every point, which is the gradient of quadratic MI."""
        return self.force_in + self.force_all + self.force_between


def pair_weights(
    alike: Floats, shares: Floats, their_shares: Floats, mean_share: float
) -> list[Floats | float]:
    """What a pair counts for in V_in, V_all and V_between; a share is p(y) at a row's label."""
    return [alike, mean_share, (shares[:, None] + their_shares) / 2]
