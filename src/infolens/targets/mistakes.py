"""How likely it is that a discrete label is a mistake.

A calibrated model gives a few right labels a low probability, as it should. So being improbable
does not make a label suspect. Instead, the labels are taken to be a mixture: most follow the model,
and an unknown share were drawn blindly. That share is fitted, and with it each label's probability
of being one of the blind ones.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from infolens.core.arrays import Booleans, Floats

_SUSPECT_PROBABILITY = 0.75
_CLEAR_GAIN = 3.0  # nats over all the rows: odds of 20 to 1 that there are any mistakes
_MOST_SHARPENING = 8.0


def likely_mistakes(log_likelihood: Callable[[float], Floats], blind: Floats) -> Booleans:
    """Which labels were probably drawn blindly.

    `log_likelihood(b)` gives each label's log probability when the model's evidence is b times as
    strong. Mistakes make calibration soften a model, so b is fitted along with their share.
    `blind` is each label's log probability under the blind guess.
    """

    def parts(parameters: Floats) -> tuple[Floats, Floats]:
        sharpening, log_odds = np.exp(parameters[0]), parameters[1]
        sound = log_likelihood(sharpening) - np.logaddexp(0, log_odds)
        return sound, blind - np.logaddexp(0, -log_odds)

    limits = [(0, np.log(_MOST_SHARPENING)), (logit(0.1 / len(blind)), 0)]
    fit = minimize(lambda p: -np.logaddexp(*parts(p)).mean(), [0.3, -3], bounds=limits, tol=1e-7)
    if len(blind) * (-fit.fun - log_likelihood(1).mean()) < _CLEAR_GAIN:
        return np.zeros(len(blind), bool)
    sound, mistaken = parts(fit.x)
    return np.asarray(mistaken - sound > logit(_SUSPECT_PROBABILITY))
