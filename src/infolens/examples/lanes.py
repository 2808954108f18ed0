"""The lane-following task: random roads, and the pure-pursuit expert that labels them.

Lengths are in metres. The car is at the origin, x points ahead and y to its left. Angles,
curvatures and angular velocities are positive to the left.
"""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Floats

LANE_WIDTH = 0.24
LOOKAHEAD = 0.4
SPEED = 0.3


@dataclass(frozen=True)
class Road:
    """A lane whose centre line is a circle or straight, as the car finds itself in it.

    Attributes
    ----------
    offset : float
        How far the car is to the left of the centre line.
    heading : float
        How far the car points to the left of the lane's direction, in radians.
    curvature : float
        One over the centre line's radius.
    """

    offset: float
    heading: float
    curvature: float

    def lane_coordinates(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """How far ground points lie along the centre line, and to the left of it."""
        cos, sin, k = float(np.cos(self.heading)), float(np.sin(self.heading)), self.curvature
        u, v = x * cos - y * sin, x * sin + y * cos + self.offset
        # The radius less the distance from the circle's centre, in a form that holds at k = 0.
        across = (2 * v - k * (u * u + v * v)) / (1 + np.sqrt((k * u) ** 2 + (1 - k * v) ** 2))
        along = np.arctan2(k * u, 1 - k * v) / k if k else u
        return along, across


def random_road(rng: np.random.Generator) -> Road:
    """A pose such as a car that keeps to its lane imperfectly would be in."""
    return Road(
        offset=rng.uniform(-0.35, 0.35) * LANE_WIDTH,
        heading=rng.uniform(-0.35, 0.35),
        curvature=rng.uniform(-1.2, 1.2),
    )


def pure_pursuit(road: Road) -> float:
    """The angular velocity, in rad/s, of the arc to the centre line's point `LOOKAHEAD` away.

    An arc that leaves along the heading and reaches a point at distance L and bearing α has
    curvature 2 sin(α) / L.
    """
    d, k = road.offset, road.curvature
    # In the lane's frame the goal (u, v) is on two circles: k(u² + v²) = 2v and u² + (v − d)² = L².
    v = k * (LOOKAHEAD**2 - d**2) / (2 * (1 - k * d))
    bearing = np.arcsin((v - d) / LOOKAHEAD) - road.heading
    return float(SPEED * 2 * np.sin(bearing) / LOOKAHEAD)
