"""The bottleneck objective, min I(X;Φ) − β I(Φ;Y), for Φ = encoder(X) + unit Gaussian noise.

The noise keeps I(X;Φ) finite, and the encoder's gain sets how much gets through. Compression is
bounded from above by the capacity of a Gaussian channel, and relevance from below by a decoder.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.core.units import Unit, nats_per
from infolens.information.projection.ascent import climb, draw
from infolens.information.projection.parzen import channel_noise, shannon_information
from infolens.information.projection.target_window import WindowedTarget

BETAS = 2 ** np.linspace(0, 8, 17)
UNIT_NOISE = math.sqrt(0.5)
"""The bandwidth that goes with noise of unit variance."""

_STEPS, _BATCH, _RATE = 40, 256, 0.1
_SCORING_ROWS = 1500


class FeatureMap(Protocol):
    """A family of maps from rows to features, one for each array of `gains`."""

    def features(self, gains: Floats, rows: Integers) -> Floats: ...

    def pull_back(self, force: Floats, rows: Integers) -> Floats:
        """The gradient with respect to the gains, given that with respect to the features."""

    def compression(self, gains: Floats) -> tuple[float, Floats]:
        """An upper bound on I(X;Φ) in nats, and its gradient."""


@dataclass(frozen=True, eq=False)
class LinearMap:
    """Φ = AᵀX + noise, where the columns of `basis` are uncorrelated and have `variances`."""

    basis: Floats
    variances: Floats

    def features(self, gains: Floats, rows: Integers) -> Floats:
        return self.basis[rows] @ gains.astype(self.basis.dtype)

    def pull_back(self, force: Floats, rows: Integers) -> Floats:
        return self.basis[rows].T @ force

    def compression(self, gains: Floats) -> tuple[float, Floats]:
        """½ log det(I + AᵀΣA), which is exact for Gaussian features."""
        weighted = self.variances[:, None] * gains
        received = np.eye(gains.shape[1]) + gains.T @ weighted
        return np.linalg.slogdet(received)[1] / 2, weighted @ np.linalg.inv(received)


class Channel(NamedTuple):
    """An encoder's gains, with its I(X;Φ) and I(Φ;Y) in nats."""

    gains: Floats
    compression: float
    relevance: float


def check_beta(beta: object) -> None:
    """Refuse a β that is neither None nor a positive number."""
    if beta is not None and not (isinstance(beta, Real) and 0 < float(beta) < math.inf):
        raise InputError(f"{option('beta')} must be a positive number, such as 10, not {beta!r}.")


def trace_channels(
    encoder: FeatureMap,
    labels: WindowedTarget,
    gains: Floats,
    rng: np.random.Generator,
    tidy: Callable[[Floats], Floats] = np.asarray,
) -> list[Channel]:
    """The silent channel, and one fitted for each of `BETAS`, starting from `gains`.

    β falls from each fit to the next, since a feature that has fallen silent feels no force.
    """

    def gradient(gains: Floats, beta: float) -> Floats:
        rows = draw(len(labels), _BATCH, rng)
        features = encoder.features(gains, rows)
        noise = channel_noise(features, UNIT_NOISE, rng)
        _, force = shannon_information(features, labels[rows], UNIT_NOISE, noise)
        return beta * encoder.pull_back(force, rows) - encoder.compression(gains)[1]

    sample = draw(len(labels), _SCORING_ROWS, rng)
    noise = channel_noise(encoder.features(gains, sample), UNIT_NOISE, rng)
    channels = [Channel(np.zeros_like(gains), 0.0, 0.0)]
    for beta in BETAS[::-1]:
        if not gains.any():
            break
        rates = np.linspace(_RATE, 0, _STEPS) * np.linalg.norm(gains)
        gains = tidy(climb(gains, partial(gradient, beta=beta), rates))
        features, compression = encoder.features(gains, sample), encoder.compression(gains)[0]
        # Noise of both signs cancels the first-order error of sampling it.
        both = [
            shannon_information(features, labels[sample], UNIT_NOISE, n) for n in (noise, -noise)
        ]
        relevance = np.clip(np.mean([value for value, _ in both]), 0, compression)
        channels.append(Channel(gains, float(compression), float(relevance)))
    return channels


def best_channel(channels: list[Channel], beta: float) -> Channel:
    """The minimiser of the objective. Among the same channels, relevance never falls with β."""
    return min(channels, key=lambda channel: channel.compression - beta * channel.relevance)


def outcome(
    channels: list[Channel] | None, beta: float | None, unit: Unit = "bits"
) -> tuple[float | None, float | None, pd.DataFrame | None]:
    """Compression and relevance at `beta`, and the plane of both over all `BETAS` too."""
    if channels is None or beta is None:
        return None, None, None
    betas = np.union1d(BETAS, [beta])
    pairs = np.array([best_channel(channels, each)[1:] for each in betas]) / nats_per(unit)
    plane = pd.DataFrame({"beta": betas, "compression": pairs[:, 0], "relevance": pairs[:, 1]})
    compression, relevance = pairs[np.searchsorted(betas, beta)].tolist()
    return compression, relevance, plane
