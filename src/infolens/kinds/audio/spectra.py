"""The classical representations of sound. Each gives a clip of any length a vector of one size."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, rfft

from infolens.core.arrays import Floats

RATE = 16_000
HOP = RATE // 100

_WINDOW = 512
_BANDS = 64
_COEFFICIENTS = 20
_WAVEFORM = RATE // 4
_STRETCHES = 5
_RANGE = 60  # decibels below a clip's loudest that are still told apart
_QUIET = 30  # decibels below the loudest frame, where a sound starts and ends


def power_spectrogram(samples: Floats, hop: int = HOP) -> Floats:
    """The power of each frequency in each frame, of shape (frames, 257)."""
    frames = sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)[::hop]
    return np.asarray(np.abs(rfft(frames * np.hanning(_WINDOW).astype(np.float32))) ** 2)


def decibels(power: Floats, within: float = _RANGE) -> Floats:
    """`power` on a log scale, with a floor so many decibels below its greatest."""
    levels = 10 * np.log10(np.maximum(power, 1e-12))
    return np.asarray(np.maximum(levels, levels.max() - within))


def sounding(spectrogram: Floats) -> slice:
    """The frames from the first that is not quiet to the last."""
    power = spectrogram.sum(axis=1)
    loud = np.flatnonzero(power >= power.max() / 10 ** (_QUIET / 10))
    return slice(int(loud[0]), int(loud[-1]) + 1)


def mel_spectrogram(spectrogram: Floats) -> Floats:
    """Decibels in bands that are evenly spaced in pitch, of shape (frames, 64)."""
    return decibels(spectrogram @ _mel_filters())


def waveform(samples: Floats) -> Floats:
    """The quarter of a second around the highest sample."""
    peak = int(np.abs(samples).argmax())
    return np.pad(samples, _WAVEFORM // 2)[peak : peak + _WAVEFORM]


def spectrum(spectrogram: Floats) -> Floats:
    """The decibels of each frequency, over the whole clip."""
    return decibels(spectrogram.mean(axis=0))


def log_mel(spectrogram: Floats) -> Floats:
    """The mel spectrogram, pooled over time."""
    return _pooled(mel_spectrogram(spectrogram[sounding(spectrogram)]))


def mfcc(spectrogram: Floats) -> Floats:
    """The cosine transform of each frame's mel bands, pooled over time."""
    levels = mel_spectrogram(spectrogram[sounding(spectrogram)])
    return _pooled(dct(levels, norm="ortho")[:, :_COEFFICIENTS])


def stretches(frames: Floats, count: int) -> Floats:
    """The means of `count` equal stretches of the `frames`, of which there may be fewer."""
    repeated = np.repeat(frames, count, axis=0)
    return np.asarray(repeated.reshape(count, *frames.shape).mean(axis=1))


def _pooled(frames: Floats) -> Floats:
    """Each feature's mean, its deviation, its mean change, and its course in time."""
    mean, changes = frames.mean(axis=0), np.diff(frames, axis=0, prepend=frames[:1])
    course = stretches(frames, _STRETCHES) - mean
    return np.concatenate([mean, frames.std(axis=0), np.abs(changes).mean(axis=0), course.ravel()])


@cache
def _mel_filters() -> Floats:
    """Triangles of shape (frequencies, bands), on the scale ln(1 + f / 700 Hz)."""
    pitches = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / RATE) / 700)
    centres, step = np.linspace(0, pitches[-1], _BANDS + 2, retstep=True)
    return np.asarray((1 - np.abs(pitches[:, None] - centres[1:-1]) / step).clip(0), np.float32)
