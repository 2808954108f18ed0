"""The one loop that embeds images, texts and clips: through the cache, in batches of like size."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import lru_cache, partial
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np
import torch

from infolens.backbones.cache import EmbeddingCache, through_cache
from infolens.backbones.precision import uses_bfloat16
from infolens.core.arrays import Array, Floats
from infolens.core.batching import batches_within
from infolens.core.cluster.spreading import current_session, on_a_worker, overlapped
from infolens.core.errors import InputError
from infolens.networks.examples import choose_device
from infolens.networks.fallback import on_device_or_cpu
from infolens.networks.training import keep_freed_memory

_BATCHES_A_LOOKUP = 4
_BACKBONES_KEPT_BY_A_WORKER = 4
_LEAST_SHARE_OF_THE_LONGEST = 0.7


class Frozen(Protocol):
    """A loaded backbone. Its inputs are arrays: of pixels, of tokens or of samples of sound."""

    values_a_batch: ClassVar[int]

    @property
    def name(self) -> str: ...

    @property
    def revision(self) -> str | None: ...

    @property
    def digest(self) -> bytes: ...

    @property
    def architecture(self) -> str:
        """Its `model_type` in transformers."""

    @staticmethod
    def load(name: str, revision: str | None) -> "Frozen":
        """A backbone of the same kind."""

    def infer(self, batch: Sequence[Array], device: torch.device) -> torch.Tensor:
        """The embeddings of a few inputs, each as if it had been run alone."""


def embed_stream(
    backbone: Frozen, inputs: Iterable[Array], cache: EmbeddingCache | None, device: str
) -> list[Floats]:
    """The embedding of each input. They are taken, and their results cached, a few at a time."""
    in_bfloat16 = uses_bfloat16(backbone.architecture, device)
    # A model could tell the two precisions apart, so they never stand in for each other.
    prefix = backbone.digest + b"bfloat16" * in_bfloat16
    loaded = _by_name(backbone) if current_session() else lambda: backbone

    def compute(new: list[Array]) -> Floats:
        return on_a_worker(_inferred, loaded, new, device, in_bfloat16)

    def embed(some: list[Array]) -> list[Floats]:
        keys = [hashlib.sha256(prefix + each.tobytes()).digest() for each in some]
        known = through_cache(dict(zip(keys, some, strict=True)), compute, cache)
        return [known[key] for key in keys]

    lookups = batches_within(_BATCHES_A_LOOKUP * backbone.values_a_batch, inputs, np.size)
    return [embedding for some in overlapped(embed, lookups) for embedding in some]


def embed_by_length(
    backbone: Frozen, inputs: Sequence[Array], cache: EmbeddingCache | None, device: str
) -> Floats:
    """`embed_stream`, with the longest inputs first, so that little work goes into padding."""
    order = np.argsort([-len(each) for each in inputs], kind="stable")
    embeddings = embed_stream(backbone, (inputs[at] for at in order), cache, device)
    return np.array(embeddings, np.float32)[np.argsort(order)]


def _by_name(backbone: Frozen) -> Callable[[], Frozen]:
    """What loads the same backbone on a worker, from the hub or from a folder at the same path."""
    name = backbone.name if backbone.revision else str(Path(backbone.name).expanduser().absolute())
    return partial(_loaded_by_worker, type(backbone), name, backbone.revision, backbone.digest)


@lru_cache(_BACKBONES_KEPT_BY_A_WORKER)
def _loaded_by_worker(kind: type[Frozen], name: str, revision: str | None, digest: bytes) -> Frozen:
    is_there = revision is not None or Path(name).is_dir()
    if not is_there or (backbone := kind.load(name, revision)).digest != digest:
        raise InputError(
            f"It has {'other files' if is_there else 'no folder'} for the backbone {name}. "
            "Copy the backbone to that path for every worker."
        )
    return backbone


def _inferred(
    loaded: Callable[[], Frozen], inputs: list[Array], device: str, in_bfloat16: bool
) -> Floats:
    backbone = loaded()
    keep_freed_memory()

    @torch.no_grad()
    def run(chosen: torch.device) -> torch.Tensor:
        # The weights stay float32, for fine-tuning and for predictions.
        with torch.autocast(chosen.type, torch.bfloat16) if in_bfloat16 else nullcontext():
            batches = _batches(inputs, backbone.values_a_batch)
            return torch.cat([backbone.infer(batch, chosen) for batch in batches])

    embeddings = on_device_or_cpu(choose_device(device), run)
    if not embeddings.isfinite().all():
        raise InputError(f"The backbone {backbone.name} gives NaN or infinite outputs. Check it.")
    return embeddings.numpy(force=True)


def _batches(longest_first: list[Array], most_values: int) -> Iterator[list[Array]]:
    """Runs of inputs of similar length, which hold at `most_values` once they are padded."""
    batch: list[Array] = []
    for each in longest_first:
        longest = batch[0].size if batch else 0
        is_full = longest * (len(batch) + 1) > most_values
        if is_full or each.size < _LEAST_SHARE_OF_THE_LONGEST * longest:
            yield batch
            batch = []
        batch.append(each)
    yield batch
