"""Copies of a sound that were re-encoded, resampled, padded, or made louder or softer.

All of those keep the waveform, but for a shift and a factor. Two takes of one word do not. So clips
that look alike in outline are compared by the correlation of their samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from infolens.core.arrays import Array, Floats, Integers
from infolens.kinds.audio.decoding import Clip, resampled
from infolens.kinds.audio.spectra import HOP, RATE, decibels, sounding, stretches

_RATE = 8000  # A telephone's, which nearly every copy keeps.
_SECONDS = 2
_BANDS, _BINS_A_BAND, _STRETCHES = 26, 4, 12
_RANGE = 30  # decibels. Below them lies the noise of a codec.
_NEIGHBOURS = 3
_MOST_DECIBELS_APART = 3
_LEAST_CORRELATION = 0.9
_FINER = 4


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """The `outline` of a clip's spectrum and loudness in decibels, and its first sound."""

    outline: Floats
    excerpt: Array


def fingerprint(clip: Clip) -> Fingerprint:
    """What it takes to recognise a copy. Silence at either end is left out."""
    low = clip.spectrogram[:, 2 : 2 + _BANDS * _BINS_A_BAND]
    frames = sounding(low)
    bands = low[frames].mean(axis=0).reshape(_BANDS, -1).sum(axis=1)
    course = stretches(low[frames].sum(axis=1), _STRETCHES)
    levels = [decibels(power, _RANGE) for power in (bands, course)]
    start = max(frames.start - 1, 0) * HOP
    heard = clip.samples[start : min(frames.stop * HOP, start + _SECONDS * RATE)]
    # Differences take out the hum that unrelated recordings share.
    excerpt = np.diff(resampled(heard, RATE, _RATE), prepend=0)
    return Fingerprint(
        np.concatenate([level - level.max() for level in levels]),
        (excerpt / max(np.abs(excerpt).max(), 1e-9)).astype(np.float16),
    )


def copy_pairs(prints: Sequence[Fingerprint]) -> Integers:
    """The pairs of positions at which clips are copies, of shape (pairs, 2)."""
    from sklearn.neighbors import NearestNeighbors

    if len(prints) < 2:
        return np.zeros((0, 2), np.int64)
    outlines = np.array([each.outline for each in prints])
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(prints) - 1)).fit(outlines)
    distances, others = search.kneighbors()
    rows, ranks = np.nonzero(distances < _MOST_DECIBELS_APART * outlines.shape[1] ** 0.5)
    pairs = np.unique(np.sort(np.column_stack([rows, others[rows, ranks]])), axis=0)
    alike = [correlation(prints[one].excerpt, prints[other].excerpt) for one, other in pairs]
    return pairs[np.array(alike) >= _LEAST_CORRELATION]


def correlation(one: Array, other: Array) -> float:
    """The greatest cosine of two waveforms at any shift, which need not be whole samples."""
    one, other = one.astype(np.float32), other.astype(np.float32)
    size = next_fast_len(len(one) + len(other), real=True)
    products = irfft(rfft(one, size) * rfft(other, size).conj(), _FINER * size) * _FINER
    return float(np.abs(products).max() / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-9))
