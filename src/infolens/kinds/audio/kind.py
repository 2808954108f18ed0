"""The kind of a column of sounds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import UnreadableError
from infolens.core.notes import counted
from infolens.core.state import stored
from infolens.data.files.types import FileType
from infolens.kinds.audio import spectra
from infolens.kinds.audio.copies import copy_pairs
from infolens.kinds.audio.cues import SOUND_CUES, Description, describe
from infolens.kinds.audio.decoding import (
    AUDIO_SUFFIXES,
    EXCERPTS,
    SECONDS_HEARD,
    Clip,
    as_mp3,
    read_clip,
)
from infolens.kinds.contents import ContentKind, Preview, Representation
from infolens.kinds.image.decoding import resize

_PREVIEW_SHAPE = (192, 400)


@stored("audio-kind")
@dataclass(frozen=True)
class Audio(ContentKind):
    """Sound files, of any rate, length and number of channels."""

    name = "audio"
    noun = "clip"
    files = FileType(name, AUDIO_SUFFIXES)
    tells_source = "spectrum"
    cues = SOUND_CUES
    default_backbones = ("openai/whisper-tiny",)
    built_in = (
        Representation(
            "waveform",
            "the samples of the loudest quarter of a second",
            lambda clip: spectra.waveform(clip.samples),
        ),
        Representation(
            "spectrum",
            "the log power of each frequency, over the whole clip",
            lambda clip: spectra.spectrum(clip.spectrogram),
        ),
        Representation(
            "mfcc",
            "20 mel-frequency cepstral coefficients, pooled over time",
            lambda clip: spectra.mfcc(clip.spectrogram),
        ),
        Representation(
            "log-mel",
            "a log-mel spectrogram of 64 bands, pooled over time",
            lambda clip: spectra.log_mel(clip.spectrogram),
        ),
    )

    def open(self, content: bytes | Array) -> Clip:
        if not isinstance(content, bytes):
            raise UnreadableError("an array has no sample rate, so save it as a WAV file")
        return read_clip(content)

    def for_backbones(self, opened: Clip) -> Floats:
        return opened.samples

    def describe(self, opened: Clip) -> Description:
        return describe(opened)

    def copies(self, descriptions: Sequence[Description]) -> Integers:
        return copy_pairs([each.fingerprint for each in descriptions])

    def changes(self, descriptions: Sequence[Description]) -> list[str]:
        headers = [each.header for each in descriptions]
        counts = {
            f"resampled to {spectra.RATE:,} Hz": sum(h.rate != spectra.RATE for h in headers),
            "mixed down to one channel": sum(h.channels > 1 for h in headers),
            f"cut to {EXCERPTS} excerpts of {SECONDS_HEARD // EXCERPTS} seconds, from start, "
            "middle and end": sum(h.seconds > SECONDS_HEARD for h in headers),
        }
        return [f"{counted(count, 'clip')} {how}" for how, count in counts.items() if count]

    def exhibit(self, opened: Clip) -> Preview:
        """The mel spectrogram, with low sounds at the bottom."""
        from matplotlib import colormaps

        levels = spectra.mel_spectrogram(opened.spectrogram).T[::-1]
        shades = (levels - levels.min()) / max(np.ptp(levels), 1)
        picture = colormaps["magma"](shades, bytes=True)[..., :3]
        return Preview(resize(picture, _PREVIEW_SHAPE), as_mp3(opened.samples))
