"""A pretrained encoder of sound. A clip's embedding is the mean and deviation of its layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence

from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.hub import backbone_folder, kind_read_by
from infolens.backbones.inference import embed_by_length
from infolens.backbones.loading import digest_of, frozen_model, loading
from infolens.core.arrays import Floats
from infolens.core.progress import Progress, silent
from infolens.kinds.audio.decoding import resampled
from infolens.kinds.audio.spectra import RATE

_MOST_LAYERS = 5
_FEWEST_SAMPLES = RATE // 10


@dataclass(frozen=True, eq=False)
class AudioBackbone:
    """A `model` with its feature `extractor`. The rest is as in `Backbone`."""

    name: str
    revision: str | None
    model: Any = field(repr=False)
    extractor: Any = field(repr=False)
    digest: bytes = field(repr=False)

    values_a_batch: ClassVar[int] = 30 * RATE

    @property
    def architecture(self) -> str:
        return str(self.model.config.model_type)

    @staticmethod
    def load(name: str, revision: str | None) -> "AudioBackbone":
        return load_audio_backbone(name, revision=revision)

    def infer(self, batch: Sequence[Floats], device: torch.device) -> Tensor:
        """The embeddings of some clips."""
        layers_of = _whisper_layers if self.architecture == "whisper" else _any_layers
        inputs = [self._extracted(clip).to(device) for clip in batch]
        return torch.stack([_pooled(each) for each in layers_of(self.model.to(device), inputs)])

    def _extracted(self, clip: Floats) -> Any:
        """What the model takes of a clip. Whisper's spectrogram is not padded to 30 seconds."""
        rate = self.extractor.sampling_rate
        clip = resampled(np.pad(clip, (0, max(_FEWEST_SAMPLES - len(clip), 0))), RATE, rate)
        padding = {"padding": "longest"} if self.architecture == "whisper" else {}
        with torch.autocast("cpu", enabled=False):
            return self.extractor(clip, sampling_rate=rate, return_tensors="pt", **padding)


def load_audio_backbone(
    name: str, progress: Progress = silent, revision: str | None = None
) -> AudioBackbone:
    """Load Whisper's encoder, or any model of sound that ``AutoModel`` knows, such as wav2vec2."""
    folder, revision = backbone_folder(name, progress, revision)
    with loading(name, "an audio encoder"):
        from transformers import AutoConfig, AutoFeatureExtractor

        if kind_read_by(folder) != "audio":
            raise ValueError("it does not take sound")
        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        is_whisper = AutoConfig.from_pretrained(folder, **safely).model_type == "whisper"
        extractors: Any = AutoFeatureExtractor
        extractor = extractors.from_pretrained(folder, **safely)
        model = frozen_model(folder, "encoder" if is_whisper else "")
        backbone = AudioBackbone(name, revision, model, extractor, digest_of(folder))
        backbone.infer([np.zeros(RATE, np.float32)], torch.device("cpu"))
    return backbone


def embed_clips(
    backbone: AudioBackbone,
    clips: Sequence[Floats],
    cache: EmbeddingCache | None = None,
    device: str = "auto",
) -> Floats:
    """The embeddings of some clips of float32 samples at `RATE`, of shape (clips, features)."""
    return embed_by_length(backbone, clips, cache, device)


def _whisper_layers(model: Any, clips: list[Any]) -> list[list[Tensor]]:
    """Each clip's layers, of shape (frames, features), as if it had been run alone.

    Whisper's own `forward` insists on 30 seconds, which for a word is 60 times the work.
    """
    mels = [clip.input_features[0].T for clip in clips]
    lengths = torch.tensor([len(mel) for mel in mels], device=model.device)[:, None]
    frames = torch.arange(int(lengths.max()), device=model.device)
    hidden = gelu(model.conv1(pad_sequence(mels, batch_first=True).mT))
    hidden = gelu(model.conv2(hidden * (frames < lengths)[:, None])).mT
    hidden = hidden + model.embed_positions.weight[: hidden.shape[1]]
    real = frames[::2] < lengths
    mask = torch.where(real, 0.0, -torch.inf)[:, None, None].expand(-1, 1, hidden.shape[1], -1)
    layers = [hidden]
    for layer in model.layers:
        layers.append(layer(layers[-1], mask))
    layers[-1] = model.layer_norm(layers[-1])
    return [[layer[at, real[at]] for layer in layers] for at in range(len(clips))]


def _any_layers(model: Any, clips: list[Any]) -> Iterator[list[Tensor]]:
    """One clip at a time, since models such as wav2vec2 would normalise over the padding."""
    for clip in clips:
        yield [layer[0] for layer in model(**clip, output_hidden_states=True).hidden_states]


def _pooled(layers: list[Tensor]) -> Tensor:
    """A deep model gives a few evenly spaced layers, which keeps the embedding small."""
    depths = np.unique(np.linspace(0, len(layers) - 1, _MOST_LAYERS).round().astype(int))
    chosen = torch.stack([layers[depth].float() for depth in depths.tolist()])
    return torch.cat([chosen.mean(dim=1), chosen.std(dim=1, correction=0)]).flatten()
