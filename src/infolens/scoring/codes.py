"""Code lengths of held-out labels, in nats a row, with a model's help and without.

Usable information is what the model saves on average (V-information, Xu et al. 2020).
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from scipy.stats import entropy

from infolens.core.arrays import Floats, Integers
from infolens.targets.base import Target

_MOST_TRUST = 8.0
_FINEST_SCALE = 1e-6  # of the target's own, which keeps a perfect prediction's code finite


def target_entropy(target: Target) -> float:
    """H(y) in nats. For numbers it is that of the best Laplace density, in the target's units."""
    if target.classes is not None:
        return float(entropy(np.bincount(target.values)))
    spread = np.abs(target.values - np.median(target.values, axis=0)).mean(axis=0)
    return float(np.log(2 * math.e * spread[spread > 0]).sum())


def information_ceiling(target: Target) -> float:
    """The most nats that any input can tell: H(y) for classes, and no limit for numbers."""
    return math.inf if target.classes is None else target_entropy(target)


def blind_guess(training: Target) -> Floats:
    """The prediction that ignores the input: log class frequencies, or each target's median."""
    if training.classes is None:
        return np.asarray(np.median(training.values, axis=0))
    counts = np.bincount(training.values, minlength=len(training.classes)) + 0.5
    return np.asarray(np.log(counts / counts.sum()))


def pointwise_information(predictions: Floats, guess: Floats, held_out: Target) -> Floats:
    """The nats that calibrated `predictions` save on each row, against the blind `guess`.

    Predictions are logits, or numbers in the targets' units, of shape (rows, outputs).
    """
    moved = calibrated(predictions, guess, held_out)
    blind = np.broadcast_to(guess, moved.shape)
    if held_out.classes is not None:
        saved = _class_code(blind, held_out.values) - _class_code(moved, held_out.values)
    else:
        blind_errors = np.abs(held_out.values - blind)
        floor = np.maximum(_FINEST_SCALE * blind_errors.mean(axis=0), np.finfo(float).tiny)
        errors = np.abs(held_out.values - moved)
        saved = _laplace_code(blind_errors, floor) - _laplace_code(errors, floor)
    # Calibration fits a number a target to these very rows. Akaike's correction takes that back.
    return saved - len(held_out.names) / len(saved)


def calibrated(predictions: Floats, guess: Floats, held_out: Target) -> Floats:
    """guess + trust · (predictions − guess), with the trust that codes `held_out` best.

    For logits, trust is an inverse temperature. At 0 the model is ignored, so a model that has
    learnt nothing scores 0 however confident it is. Classes come back as log probabilities.
    Each numeric target has its own trust, so one that cannot be learnt spoils no other.
    """
    claim = np.asarray(predictions, dtype=np.float64) - guess
    if held_out.classes is None:
        trusts = list(map(_trust_in_numbers, claim.T, (held_out.values - guess).T))
        return np.asarray(guess + claim * trusts)
    trust = _best_trust(lambda trust: _class_code(guess + trust * claim, held_out.values).mean())
    return np.asarray(log_softmax(guess + trust * claim, axis=1))


def _trust_in_numbers(claim: Floats, truth: Floats) -> float:
    tiny = np.finfo(float).tiny
    return _best_trust(lambda trust: np.log(np.abs(truth - trust * claim).mean() + tiny))


def _best_trust(cost: Callable[[float], Any]) -> float:
    """The search stops short of 0 and of 1, where a useless and a perfect model belong."""
    found = minimize_scalar(cost, bounds=(0, _MOST_TRUST), method="bounded").x
    return float(min(found, 1.0, 0.0, key=cost))


def _class_code(logits: Floats, labels: Integers) -> Floats:
    return np.asarray(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels])


def _laplace_code(errors: Floats, floor: Floats) -> Floats:
    """−log of the Laplace density whose scale is the mean error, summed over the targets."""
    scale = np.maximum(errors.mean(axis=0), floor)
    return np.asarray((np.log(2 * scale) + errors / scale).sum(axis=1))
