"""A pretrained model as a PyTorch module from pixels to embeddings.

The last layer of a backbone tells what an image shows, and has largely forgotten where it lies and
how it is turned. Tasks that are unlike the pretraining, such as reading a pose or a symbol, need
just that. So an embedding has three parts: the last layer's summary of the whole image, and the
layers at a half and at three quarters of the depth, each averaged over the image's four quarters.
"""

import inspect
import math
from typing import Any

import torch
from torch import Tensor, nn

from infolens.backbones.preprocessing import Preprocessing
from infolens.networks.examples import channels_first

PART_WEIGHTS = (0.5, 0.25, 0.25)
"""How much each part counts when two embeddings are compared."""

_DEPTHS = (0.5, 0.75)


class Embedder(nn.Module):
    """Takes pixels from 0 to 255, of shape (n, 1 or 3, height, width), and gives (n, features)."""

    mean: Tensor
    std: Tensor

    def __init__(self, model: Any, preprocessing: Preprocessing) -> None:
        super().__init__()
        self.model = model
        self.register_buffer("mean", torch.tensor(preprocessing.mean).reshape(-1, 1, 1))
        self.register_buffer("std", torch.tensor(preprocessing.std).reshape(-1, 1, 1))
        self._grey = getattr(model.config, "num_channels", 3) == 1
        self._reversed_channels = preprocessing.reversed_channels
        self._accepted = set(inspect.signature(model.forward).parameters)
        self._trailing_tokens = getattr(model.config, "num_detection_tokens", 0)  # As in YOLOS.
        self._masks = model.config.model_type == "vit_mae"
        if self._masks:  # A masked autoencoder would hide most of each image.
            model.config.mask_ratio = 0.0

    def forward(self, pixels: Tensor) -> Tensor:
        return torch.cat(self.parts(pixels), dim=1)

    def parts(self, pixels: Tensor) -> list[Tensor]:
        """The three parts of the embedding, each of shape (n, features)."""
        outputs = self.model(pixel_values=self._normalised(pixels), **self._options(pixels))
        # Hiera shuffles its tokens, and has them in their places only among the reshaped states.
        layers = getattr(outputs, "reshaped_hidden_states", None) or outputs.hidden_states
        early, late = (round(depth * (len(layers) - 1)) for depth in _DEPTHS)
        chosen = [outputs.last_hidden_state, layers[max(min(early, late - 1), 0)], layers[late]]
        if self._trailing_tokens:
            chosen = [layer[:, : -self._trailing_tokens] for layer in chosen]
        last, *earlier = (layer.float() for layer in chosen)
        return [_summary(last), *map(_quarters, earlier)]

    def _options(self, pixels: Tensor) -> dict[str, Any]:
        options: dict[str, Any] = {"output_hidden_states": True}
        if "interpolate_pos_encoding" in self._accepted:
            options["interpolate_pos_encoding"] = True
        if self._masks:  # Patches are sorted by their noise, so they stay in order.
            patches = (pixels.shape[-1] // self.model.config.patch_size) ** 2
            options["noise"] = torch.arange(patches, device=pixels.device).expand(len(pixels), -1)
        return options

    def _normalised(self, pixels: Tensor) -> Tensor:
        pixels = pixels.float().expand(-1, 3, -1, -1)
        if self._reversed_channels:
            pixels = pixels.flip(1)
        values = (pixels - self.mean) / self.std
        values = values.mean(dim=1, keepdim=True) if self._grey else values
        return channels_first(values) if values.device.type == "mps" else values


def _summary(layer: Tensor) -> Tensor:
    """The class token where there is one, and otherwise the mean over the image."""
    if layer.ndim == 3 and math.isqrt(layer.shape[1]) ** 2 < layer.shape[1]:
        return layer[:, 0]
    return _feature_map(layer).mean(dim=(2, 3))


def _quarters(layer: Tensor) -> Tensor:
    """The mean of each quarter. Where a side is odd, its middle belongs to both halves."""
    features = _feature_map(layer)
    half = math.ceil(features.shape[-1] / 2)
    halves = slice(None, half), slice(-half, None)
    means = [features[..., down, across].mean(dim=(2, 3)) for down in halves for across in halves]
    return torch.cat(means, dim=1)


def _feature_map(layer: Tensor) -> Tensor:
    """A layer of a square image as (n, features, side, side). Special tokens come first, and go."""
    if layer.ndim == 3:
        side = math.isqrt(layer.shape[1])
        return layer[:, -side * side :].reshape(len(layer), side, side, -1).movedim(-1, 1)
    return layer if layer.shape[2] == layer.shape[3] else layer.movedim(-1, 1)
