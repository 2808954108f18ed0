"""Vectors of one size from series of any length, which have no missing values.

Series of one length come together, in an array of shape (series, steps).
"""

import numpy as np

from infolens.core.arrays import Array, Floats

_QUANTILES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
_LAGS = (1, 2, 4, 8, 16, 32)
_SEGMENTS = 4
_FLOOR = 1e-3  # of the mean amplitude, below which a logarithm would only blow up rounding


def resampled(values: Floats, count: int) -> Floats:
    """The means of `count` equal stretches of each series."""
    if (steps := values.shape[1]) == count:
        return values
    places = np.linspace(0, steps, count + 1)
    whole = places.astype(np.int64).clip(max=steps - 1)
    ends = np.cumsum(values, axis=1)[:, whole] - (1 + whole - places) * values[:, whole]
    return np.asarray(np.diff(ends) * count / steps)


def differences(series: Floats, count: int) -> Floats:
    """The change over each of `count` equal stretches."""
    return resampled(_changes(series), count)


def spectrum(series: Floats, bands: int) -> Floats:
    """The log amplitude in equal `bands` of frequency, up to half the sample rate."""
    power = abs(np.fft.rfft(series - _mean(series))) ** 2 / series.shape[1]
    amplitudes = np.sqrt(resampled(power, bands).clip(0))
    floor = _FLOOR * _mean(amplitudes)
    return np.asarray(np.log(amplitudes + np.where(floor > 0, floor, 1e-12)))


def summary(series: Floats) -> Floats:
    """Statistics of the values and of their changes, and how they vary from start to end."""
    features, steps = [], series.shape[1]
    for values in series, _changes(series):
        scores = _standardised(values)
        squares = scores * scores
        features += [
            np.sort(values)[:, np.rint(_QUANTILES * (steps - 1)).astype(int)],
            _mean(values),
            values.std(axis=1),
            _mean(squares * scores),
            np.log1p((squares * squares).sum(axis=1)),
            _mean(_changes(scores > 0)),
            scores.argmin(axis=1) / steps,
            scores.argmax(axis=1) / steps,
            *((scores[:, lag:] * scores[:, :-lag]).sum(axis=1) / steps for lag in _LAGS),
            resampled(scores, _SEGMENTS),
            resampled(squares, _SEGMENTS),
        ]
    return np.column_stack(features)


def correlations(signal: Floats) -> Floats:
    """For each pair of channels, how they move together, and which of them leads."""
    scores = _standardised(signal.T)
    together, lagged = scores @ scores.T, scores[:, 1:] @ scores[:, :-1].T
    pairs = np.triu_indices(len(scores), 1)
    return np.asarray(np.r_[together[pairs], (lagged - lagged.T)[pairs]] / len(signal))


def _changes(series: Array) -> Array:
    return np.diff(series, prepend=series[:, :1])


def _mean(series: Array) -> Floats:
    return np.asarray(series.mean(axis=1, keepdims=True))


def _standardised(series: Floats) -> Floats:
    spread = series.std(axis=1, keepdims=True)
    varies = (np.ptp(series, axis=1, keepdims=True) > 0) & (spread > 0)
    return np.asarray((series - _mean(series)) / np.where(varies, spread, np.inf))
