"""Vectors of one size from series of any length, which have no missing values."""

import numpy as np

from infolens.core.arrays import Floats

_QUANTILES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
_LAGS = (1, 2, 4, 8, 16, 32)
_SEGMENTS = 4
_FLOOR = 1e-3  # of the mean amplitude, below which a logarithm would only blow up rounding


def resampled(values: Floats, count: int) -> Floats:
    """The means of `count` equal stretches."""
    if len(values) == count:
        return values
    totals = np.append(0, np.cumsum(values))
    ends = np.interp(np.linspace(0, len(values), count + 1), np.arange(len(totals)), totals)
    return np.asarray(np.diff(ends) * count / len(values))


def differences(series: Floats, count: int) -> Floats:
    """The change over each of `count` equal stretches."""
    return resampled(np.diff(series, prepend=series[0]), count)


def spectrum(series: Floats, bands: int) -> Floats:
    """The log amplitude in equal `bands` of frequency, up to half the sample rate."""
    power = abs(np.fft.rfft(series - series.mean())) ** 2 / len(series)
    amplitudes = np.sqrt(resampled(power, bands).clip(0))
    return np.asarray(np.log(amplitudes + (_FLOOR * amplitudes.mean() or 1e-12)))


def summary(series: Floats) -> Floats:
    """Statistics of the values and of their changes, and how they vary from start to end."""
    changes = np.diff(series, prepend=series[0])
    features = []
    for values in series, changes:
        scores = _standardised(values)
        squares = scores * scores
        features += [
            np.sort(values)[np.rint(_QUANTILES * (len(values) - 1)).astype(int)],
            [values.mean(), values.std(), (squares * scores).mean(), np.log1p(squares @ squares)],
            [np.diff(scores > 0, prepend=scores[0] > 0).mean()],
            np.array([scores.argmin(), scores.argmax()]) / len(scores),
            [scores[lag:] @ scores[:-lag] / len(scores) for lag in _LAGS],
            resampled(scores, _SEGMENTS),
            resampled(squares, _SEGMENTS),
        ]
    return np.concatenate(features)


def correlations(signal: Floats) -> Floats:
    """For each pair of channels, how they move together, and which of them leads."""
    scores = np.array([_standardised(channel) for channel in signal.T])
    together, lagged = scores @ scores.T, scores[:, 1:] @ scores[:, :-1].T
    pairs = np.triu_indices(len(scores), 1)
    return np.asarray(np.r_[together[pairs], (lagged - lagged.T)[pairs]] / len(signal))


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))
