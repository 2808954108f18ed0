"""Images to embeddings, in batches and through the cache."""

from collections.abc import Iterable

import numpy as np

from infolens.backbones.backbone import Backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.inference import embed_stream
from infolens.core.arrays import Array, Floats
from infolens.kinds.image.decoding import resize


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
    # The cache goes by the pixels that the backbone sees, which stand for the content and the size.
    squares = (squared(picture, backbone.side) for picture in pictures)
    embeddings = embed_stream(backbone, squares, cache, device)
    return np.array(embeddings, np.float32).reshape(-1, backbone.features)
