"""A sound file as a clip: one channel at one rate, and no longer than models can hear."""

import io
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from infolens.core.arrays import Floats
from infolens.core.errors import UnreadableError
from infolens.data import limits
from infolens.kinds.audio.spectra import RATE, power_spectrogram

AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff")
SECONDS_HEARD = 30
EXCERPTS = 3

_UNKNOWN_LENGTH = 2**62
_FRAMES_A_READ = 2**14


@dataclass(frozen=True)
class SoundHeader:
    """How a sound is stored. `codec` names its format and its encoding."""

    rate: int
    channels: int
    codec: str
    seconds: float


@dataclass(frozen=True, eq=False)
class Clip:
    """The mean of a file's channels, as `samples` at `RATE`, and what its `original` ones show.

    A long file is cut down to its start, its middle and its end.
    """

    header: SoundHeader
    original: Floats

    @cached_property
    def samples(self) -> Floats:
        return resampled(self.original, self.header.rate, RATE)

    @cached_property
    def spectrogram(self) -> Floats:
        """The power, of shape (frames, frequencies)."""
        return power_spectrogram(self.samples)


def read_clip(content: bytes) -> Clip:
    """Decode a file, unless its header is beyond the limits."""
    import soundfile

    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            codec = f"{file.format} ({file.subtype})"
            header = SoundHeader(file.samplerate, file.channels, codec, len(file) / file.samplerate)
            _check_extent(header, len(file))
            samples = np.concatenate([_mono(file, *span) for span in _spans(len(file), header)])
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".")
        raise UnreadableError(f"it is not a sound file, or it is damaged ({cause})") from error
    if not len(samples):
        raise UnreadableError("it holds no sound")
    if not np.isfinite(samples).all():
        raise UnreadableError("it holds NaN or infinite samples")
    return Clip(header, samples)


def resampled(samples: Floats, rate: int, wanted: int) -> Floats:
    """`samples` at the `wanted` rate. An odd ratio is rounded by under a thousandth."""
    from scipy.signal import resample_poly

    ratio = Fraction(wanted, rate).limit_denominator(1000)
    return np.asarray(resample_poly(samples, ratio.numerator, ratio.denominator), np.float32)


def as_mp3(samples: Floats) -> bytes:
    """`samples` at `RATE` in a small file that every browser plays, at full volume."""
    import soundfile

    file, peak = io.BytesIO(), max(float(np.abs(samples).max()), 1e-4)
    small: dict[str, Any] = {"compression_level": 0.85, "bitrate_mode": "CONSTANT"}
    soundfile.write(file, samples * 0.9 / peak, RATE, format="MP3", **small)
    return file.getvalue()


def _check_extent(header: SoundHeader, frames: int) -> None:
    if frames >= _UNKNOWN_LENGTH:
        raise UnreadableError("its header gives no length, so it may be cut off")
    if header.seconds > limits.MAX_SOUND_SECONDS:
        minutes = limits.MAX_SOUND_SECONDS // 60
        raise UnreadableError(f"it is longer than the limit of {minutes} minutes")
    if header.rate > limits.MAX_SAMPLE_RATE:
        raise UnreadableError(f"its sample rate is over the limit of {limits.MAX_SAMPLE_RATE:,} Hz")


def _spans(frames: int, header: SoundHeader) -> list[tuple[int, int]]:
    """The start and the length of each stretch that is read."""
    if header.seconds <= SECONDS_HEARD:
        return [(0, frames)]
    length = SECONDS_HEARD * header.rate // EXCERPTS
    return [(int(start), length) for start in np.linspace(0, frames - length, EXCERPTS)]


def _mono(file: Any, start: int, length: int) -> Floats:
    """Channels are mixed a block at a time, since there may be hundreds."""
    if start:
        file.seek(start)
    sizes = np.diff([*range(0, length, _FRAMES_A_READ * max(1024 // file.channels, 1)), length])
    blocks = [file.read(size, "float32", always_2d=True).mean(axis=1) for size in sizes.tolist()]
    return np.concatenate([np.zeros(0, np.float32), *blocks])
