"""Which discrete labels are mistakes, and how many are.

A calibrated model gives a few right labels a low probability, as it should. So being improbable
does not make a label suspect. Instead, the labels are taken to be a mixture: most follow a model
that is sharper than the calibrated one, and an unknown share are mistakes. A *slip* is drawn
blindly. A *confusion* follows the model's evidence weakly, as people mix up like classes.

Confusions alone cannot be told from the model's own errors, so slips must show first. Nor can slips
be told from luck in an outcome, such as a late flight, unless the inputs settle the label.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.targets.adjustments import log_probabilities

_SUSPECT_PROBABILITY = 0.75
_CLEAR_GAIN = 3.0  # nats over all the rows: odds of 20 to 1
_MOST_SHARPENING = 8.0
_HEEDED_IN_A_CONFUSION = 0.4  # of the evidence
_NAMED = 0.9  # of the likely confusions, since the last few are mostly right
_RULED_OUT = 0.01
_SETTLED = 0.45  # The inputs settle the label if they rule out so many of the wrong ones.


class Mistakes(NamedTuple):
    """Which rows are `suspect`, and each one's chance of a wrong label, where that can be told."""

    suspect: Booleans
    chances: Floats | None = None


class _Mixture(NamedTuple):
    log_likelihood: float
    sharpening: float
    mistaken: Floats


@dataclass(frozen=True, eq=False)
class Answered:
    """Labels, as `codes`, beside a model's calibrated `logits` and the logits of the blind `guess`.

    The logits have the shape (rows, classes), and the `weights` average 1.
    """

    codes: Integers
    logits: Floats
    guess: Floats
    weights: Floats

    def mistakes(self) -> Mistakes:
        """A slip is named if it is clearly one. Of confusions, most of the likely number are."""
        slips = self._mixture(heeded=0)
        gain = slips.log_likelihood - self.weights @ self._own(1)
        if gain < _CLEAR_GAIN or self._share_ruled_out(slips.sharpening) < _SETTLED:
            return Mistakes(np.zeros(len(self.codes), bool))
        confusions = self._mixture(heeded=_HEEDED_IN_A_CONFUSION)
        missed = self.logits.argmax(axis=1) != self.codes
        if confusions.log_likelihood - slips.log_likelihood < _CLEAR_GAIN:
            chances = slips.mistaken * missed
            return Mistakes(chances > _SUSPECT_PROBABILITY, chances)
        chances = confusions.mistaken * missed
        return Mistakes(chances > np.sort(chances)[-1 - int(_NAMED * chances.sum())], chances)

    def _mixture(self, heeded: float) -> _Mixture:
        """Mistakes make calibration soften a model, so its sharpness is fitted with their share."""
        own = cache(self._own)  # A step in the share alone needs no pass over the classes.

        def parts(parameters: Floats) -> tuple[Floats, Floats]:
            sharpening, log_odds = np.exp(parameters[0]), parameters[1]
            sound = own(sharpening) - np.logaddexp(0, log_odds)
            return sound, own(heeded * sharpening) - np.logaddexp(0, -log_odds)

        def cost(parameters: Floats) -> float:
            return -float(self.weights @ np.logaddexp(*parts(parameters))) / len(self.codes)

        limits = [(0, np.log(_MOST_SHARPENING)), (logit(0.1 / len(self.codes)), 0)]
        fit = minimize(cost, [0.3, -3], bounds=limits, tol=1e-7)
        sound, mistaken = parts(fit.x)
        return _Mixture(-fit.fun * len(self.codes), np.exp(fit.x[0]), expit(mistaken - sound))

    def _share_ruled_out(self, sharpening: float) -> float:
        """Of the wrong labels that slips would give, the share that the model finds incredible."""
        sound = np.exp(self._logs(sharpening))
        wrong = np.exp(self._logs(0)) * (1 - sound) * self.weights[:, np.newaxis]
        return float(wrong[sound < _RULED_OUT].sum() / wrong.sum())

    def _logs(self, strength: float) -> Floats:
        """Log probabilities, when the model's evidence is so many times as strong."""
        return log_probabilities(self.guess + strength * (self.logits - self.guess))

    def _own(self, strength: float) -> Floats:
        return np.asarray(self._logs(strength)[np.arange(len(self.codes)), self.codes])
