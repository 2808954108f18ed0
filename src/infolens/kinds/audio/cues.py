"""What tells how a clip was recorded or prepared, and should have nothing to do with its label."""

from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Floats
from infolens.kinds.audio.copies import Fingerprint, fingerprint
from infolens.kinds.audio.decoding import Clip, SoundHeader
from infolens.kinds.audio.spectra import decibels, power_spectrogram
from infolens.kinds.contents import Cue

_USUAL_RATES = (4000, 6000, 8000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000)
_CLIFF = 20  # decibels
_NEXT_TO_NONE = 1e-4  # of the power
_SILENT = 1e-3  # of the peak


@dataclass(frozen=True, eq=False)
class Description:
    """What the checks know of a clip. Levels are in dBFS, and silences in seconds."""

    header: SoundHeader
    earlier_rate: int | None
    peak: float
    loudness: float
    leading_silence: float
    trailing_silence: float
    fingerprint: Fingerprint


def describe(clip: Clip) -> Description:
    """Measure a clip at its own rate."""
    sizes, rate = np.abs(clip.original, dtype=np.float64), clip.header.rate
    heard = sizes >= _SILENT * sizes.max()
    return Description(
        header=clip.header,
        earlier_rate=_earlier_rate(clip.original, rate),
        peak=round(float(decibels(sizes.max(keepdims=True).clip(max=1) ** 2)[0]), 1),
        loudness=round(float(decibels(np.mean(sizes**2, keepdims=True))[0]), 1),
        leading_silence=round(int(heard.argmax()) / rate, 3),
        trailing_silence=round(int(heard[::-1].argmax()) / rate, 3),
        fingerprint=fingerprint(clip),
    )


def _earlier_rate(samples: Floats, rate: int) -> int | None:
    """The lower rate that the sound once had, if its spectrum ends in a cliff at half of one.

    The cliff is one of medians, which a tone does not make. Next to no power lies beyond it.
    """
    power = power_spectrogram(samples, hop=512).mean(axis=0)
    levels = decibels(power, within=np.inf)
    rates = np.linspace(0, rate, len(levels))  # twice each frequency

    def fall(earlier: int) -> float:
        below, above = (
            levels[(low * earlier <= rates) & (rates <= high * earlier)]
            for low, high in ((0.7, 0.9), (1.15, 1.35))
        )
        is_empty = power[rates >= 1.15 * earlier].sum() <= _NEXT_TO_NONE * power.sum()
        if not is_empty or min(len(below), len(above)) < 3:
            return 0
        return float(np.median(below) - np.median(above))

    steepest = max((each for each in _USUAL_RATES if 1.3 * each < rate), key=fall, default=None)
    return steepest if steepest and fall(steepest) >= _CLIFF else None


_SAME_WAY = "Export every class from its source recordings in the same way"
_LOWEST_RATE = "Resample all clips to the lowest rate that any has had."
_SAME_PADDING = "Trim the silence from all clips, or pad them all in the same way."
_SAME_LEVEL = "Normalise all clips in the same way, or vary the gain during training."
SOUND_CUES = (
    Cue("sample rate", lambda clip: f"{clip.header.rate:,}", "are stored at {} Hz", _LOWEST_RATE),
    Cue(
        "bandwidth",
        lambda clip: f"{clip.earlier_rate:,} Hz" if clip.earlier_rate else "no lower rate",
        "sound as if resampled from {}",
        _LOWEST_RATE,
    ),
    Cue(
        "codec",
        lambda clip: clip.header.codec,
        "are {} files",
        f"{_SAME_WAY}. Converting a lossy file keeps the traces of its compression.",
    ),
    Cue(
        "number of channels",
        lambda clip: str(clip.header.channels),
        "have a channel count of {}",
        f"{_SAME_WAY}.",
    ),
    Cue(
        "duration",
        lambda clip: round(clip.header.seconds, 3),
        "last {} seconds",
        "Cut all clips in the same way, unless their length will tell the label in real use too.",
        natural=True,
    ),
    Cue("peak level", lambda c: c.peak, "peak at {} dBFS", _SAME_LEVEL, natural=True),
    Cue("loudness", lambda c: c.loudness, "have a level of {} dBFS", _SAME_LEVEL, natural=True),
    Cue(
        "leading silence",
        lambda clip: clip.leading_silence,
        "start with {} seconds of silence",
        _SAME_PADDING,
        natural=True,
    ),
    Cue(
        "trailing silence",
        lambda clip: clip.trailing_silence,
        "end in {} seconds of silence",
        _SAME_PADDING,
        natural=True,
    ),
)
