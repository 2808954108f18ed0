"""Images to embeddings, in batches and through the cache."""

import hashlib
from collections.abc import Iterable
from itertools import islice

import numpy as np
import torch

from infolens.backbones.backbone import Backbone
from infolens.backbones.cache import EmbeddingCache, through_cache
from infolens.core.arrays import Array, Floats
from infolens.core.errors import InputError
from infolens.kinds.image.decoding import resize
from infolens.networks.examples import choose_device
from infolens.networks.fallback import on_device_or_cpu
from infolens.networks.training import keep_freed_memory

_IMAGES_A_LOOKUP = 64
_PIXELS_A_BATCH = 16 * 112 * 112


def squared(picture: Array, side: int) -> Array:
    """Bytes of shape (height, width, 1 or 3) as a backbone sees them: (side, side, 3)."""
    return np.broadcast_to(resize(picture, (side, side)), (side, side, 3))


def embed(
    backbone: Backbone,
    pictures: Iterable[Array],
    cache: EmbeddingCache | None = None,
    device: str = "auto",
) -> Floats:
    """The embeddings of `pictures`, as float32 of shape (pictures, features).

    Each picture is bytes of shape (height, width, 1 or 3), of any size. They are taken a few at a
    time, so a generator, such as `tracked` gives, can stream a large set.
    """
    keep_freed_memory()
    remaining = iter(pictures)
    embeddings: list[Floats] = []
    while some := [squared(p, backbone.side) for p in islice(remaining, _IMAGES_A_LOOKUP)]:
        # The pixels that the backbone sees stand for both the content and the size.
        keys = [hashlib.sha256(backbone.digest + square.tobytes()).digest() for square in some]
        items = dict(zip(keys, some, strict=True))
        known = through_cache(items, lambda new: _inferred(backbone, np.stack(new), device), cache)
        embeddings += [known[key] for key in keys]
    return np.array(embeddings, np.float32).reshape(-1, len(backbone.feature_weights))


def _inferred(backbone: Backbone, squares: Array, device: str) -> Floats:
    batches = torch.split(torch.from_numpy(squares), max(1, _PIXELS_A_BATCH // backbone.side**2))

    @torch.no_grad()
    def run(chosen: torch.device) -> torch.Tensor:
        network = backbone.network.to(chosen)
        # The channels stay last in memory, where convolutions are faster.
        return torch.cat([network(batch.to(chosen).movedim(-1, 1)) for batch in batches])

    embeddings = on_device_or_cpu(choose_device(device), run)
    if not embeddings.isfinite().all():
        raise InputError(f"The backbone {backbone.name} gives NaN or infinite outputs. Check it.")
    return embeddings.numpy(force=True)
