"""A pretrained encoder of sound. A clip's embedding is the mean and deviation of its layers."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence

from infolens.backbones.cache import EmbeddingCache, through_cache
from infolens.backbones.hub import backbone_folder, kind_read_by
from infolens.backbones.loading import digest_of, frozen_model, loading
from infolens.core.arrays import Floats
from infolens.core.errors import InputError
from infolens.core.progress import Progress, silent
from infolens.kinds.audio.decoding import resampled
from infolens.kinds.audio.spectra import RATE
from infolens.networks.examples import choose_device
from infolens.networks.fallback import on_device_or_cpu

_MOST_LAYERS = 5
_FEWEST_SAMPLES = RATE // 10
_SAMPLES_A_BATCH = 30 * RATE


@dataclass(frozen=True, eq=False)
class AudioBackbone:
    """A `model` with its feature `extractor`. The rest is as in `Backbone`."""

    name: str
    revision: str | None
    model: Any = field(repr=False)
    extractor: Any = field(repr=False)
    digest: bytes = field(repr=False)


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
        _inferred(backbone, [np.zeros(RATE, np.float32)], "cpu")
    return backbone


def embed_clips(
    backbone: AudioBackbone,
    clips: Sequence[Floats],
    cache: EmbeddingCache | None = None,
    device: str = "auto",
) -> Floats:
    """The embeddings of some clips of float32 samples at `RATE`, of shape (clips, features)."""
    keys = [hashlib.sha256(backbone.digest + clip.tobytes()).digest() for clip in clips]
    items = dict(zip(keys, clips, strict=True))
    known = through_cache(items, lambda new: _inferred(backbone, new, device), cache)
    return np.array([known[key] for key in keys], np.float32)


def _inferred(backbone: AudioBackbone, clips: Sequence[Floats], device: str) -> Floats:
    rate = backbone.extractor.sampling_rate
    clips = [np.pad(clip, (0, max(_FEWEST_SAMPLES - len(clip), 0))) for clip in clips]
    clips = [resampled(clip, RATE, rate) for clip in clips]
    order = np.argsort([-len(clip) for clip in clips], kind="stable")
    layers_of = _whisper_layers if backbone.model.config.model_type == "whisper" else _any_layers

    @torch.no_grad()
    def run(chosen: torch.device) -> Tensor:
        backbone.model.to(chosen)
        batches = _batches([clips[at] for at in order])
        return torch.stack(
            [_pooled(each) for some in batches for each in layers_of(backbone, some)]
        )

    embeddings = on_device_or_cpu(choose_device(device), run)
    if not embeddings.isfinite().all():
        raise InputError(f"The backbone {backbone.name} gives NaN or infinite outputs. Check it.")
    return embeddings.numpy(force=True)[np.argsort(order)]


def _batches(longest_first: list[Floats]) -> Iterator[list[Floats]]:
    """Runs of clips of similar length, so that little work goes into padding."""
    batch: list[Floats] = []
    for clip in longest_first:
        longest = len(batch[0]) if batch else 0
        if len(clip) < 0.7 * longest or longest * (len(batch) + 1) > _SAMPLES_A_BATCH:
            yield batch
            batch = []
        batch.append(clip)
    yield batch


def _whisper_layers(backbone: AudioBackbone, clips: list[Floats]) -> list[list[Tensor]]:
    """Each clip's layers, of shape (frames, features), as if it had been run alone.

    Whisper's own `forward` insists on 30 seconds, which for a word is 60 times the work.
    """
    model, extract = backbone.model, backbone.extractor
    options = {"sampling_rate": extract.sampling_rate, "padding": "longest", "return_tensors": "pt"}
    mels = [extract(clip, **options).input_features[0].T.to(model.device) for clip in clips]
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


def _any_layers(backbone: AudioBackbone, clips: list[Floats]) -> Iterator[list[Tensor]]:
    """One clip at a time, since models such as wav2vec2 would normalise over the padding."""
    model, extract = backbone.model, backbone.extractor
    for clip in clips:
        inputs = extract(clip, sampling_rate=extract.sampling_rate, return_tensors="pt")
        outputs = model(**inputs.to(model.device), output_hidden_states=True)
        yield [layer[0] for layer in outputs.hidden_states]


def _pooled(layers: list[Tensor]) -> Tensor:
    """A deep model gives a few evenly spaced layers, which keeps the embedding small."""
    depths = np.unique(np.linspace(0, len(layers) - 1, _MOST_LAYERS).round().astype(int))
    chosen = torch.stack([layers[depth] for depth in depths.tolist()])
    return torch.cat([chosen.mean(dim=1), chosen.std(dim=1, correction=0)]).flatten()
