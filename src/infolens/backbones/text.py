"""A pretrained encoder of text: loading it, and embedding with it in batches of like length."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.hub import POOLING, SENTENCE_SETTINGS, backbone_folder, read_settings
from infolens.backbones.inference import embed_by_length
from infolens.backbones.loading import digest_of, frozen_model, loading
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.progress import Progress, silent

PADDING = -1

_MOST_TOKENS = 256
_MOST_CHARACTERS_A_TOKEN = 16
_TOKENISING = Lock()  # A tokeniser keeps the length at which it truncates between calls.


class SentenceEmbedder(nn.Module):
    """Takes tokens of shape (n, length) that end in `PADDING`, and gives (n, features).

    That is the mean over the tokens, or the first token's state for a model that was trained so.
    """

    def __init__(self, model: Any, by_first_token: bool) -> None:
        super().__init__()
        self.model, self._by_first_token = model, by_first_token

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens[:, : max(int((tokens != PADDING).sum(dim=1).max()), 1)].long()
        mask = tokens != PADDING
        mask[:, 0] = True  # Some tokenisers give nothing at all for an empty text.
        states = self.model(input_ids=tokens.clamp(min=0), attention_mask=mask.long())[0].float()
        if self._by_first_token:
            return states[:, 0]  # type: ignore[no-any-return]
        mean: Tensor = (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return mean


@dataclass(frozen=True, eq=False)
class TextEncoder:
    """A pretrained model that reads a text's first `most_tokens`. The rest is as in `Backbone`."""

    name: str
    revision: str | None
    network: SentenceEmbedder = field(repr=False)
    tokeniser: Any = field(repr=False)
    most_tokens: int
    features: int
    digest: bytes = field(repr=False)

    values_a_batch: ClassVar[int] = 1024

    def tokens(self, texts: Sequence[str], most: int | None = None) -> list[list[int]]:
        """Each text's tokens, of which there are at `most` those that the model reads."""
        most = most or self.most_tokens
        starts = [_encodable(text[: most * _MOST_CHARACTERS_A_TOKEN]) for text in texts]
        with _TOKENISING:
            found = self.tokeniser(starts, truncation=True, max_length=most) if starts else None
        return list(found["input_ids"]) if found else []

    def count_cut(self, texts: Sequence[str]) -> int:
        """How many of the `texts` are longer than the model reads."""
        return sum(
            len(each) > self.most_tokens for each in self.tokens(texts, self.most_tokens + 1)
        )

    def embed(
        self, texts: Sequence[str], cache: EmbeddingCache | None = None, device: str = "auto"
    ) -> Floats:
        """Float32 of shape (texts, features)."""
        tokens = [np.array(each, "<i4") for each in self.tokens(texts)]
        return embed_by_length(self, tokens, cache, device).reshape(-1, self.features)

    @property
    def architecture(self) -> str:
        return str(self.network.model.config.model_type)

    @staticmethod
    def load(name: str, revision: str | None) -> "TextEncoder":
        return load_text_encoder(name, revision=revision)

    def infer(self, batch: Sequence[Array], device: torch.device) -> Tensor:
        """The embeddings of some texts' tokens."""
        tokens = torch.from_numpy(padded(batch)).to(device)
        return self.network.to(device)(tokens)  # type: ignore[no-any-return]


def load_text_encoder(
    name: str, progress: Progress = silent, revision: str | None = None
) -> TextEncoder:
    """Load any text model that transformers' ``AutoModel`` knows, by hub name or from a folder."""
    folder, revision = backbone_folder(name, progress, revision, reads_text=True)
    with loading(name, "a text encoder, with its tokeniser,"):
        model = frozen_model(folder, "text_model")
        if getattr(model.config, "is_encoder_decoder", False):
            model = model.get_encoder()
        if model.main_input_name != "input_ids":
            raise ValueError("it does not take text")
        tokeniser = _tokeniser(folder)
        by_first_token = bool(read_settings(folder / POOLING).get("pooling_mode_cls_token"))
        network = SentenceEmbedder(model, by_first_token).eval()
        limits = (
            read_settings(folder / SENTENCE_SETTINGS).get("max_seq_length"),
            tokeniser.model_max_length,
            # RoBERTa keeps two of its positions for itself.
            getattr(model.config, "max_position_embeddings", 2) - 2,
        )
        most_tokens = min([_MOST_TOKENS, *(limit for limit in limits if limit and limit > 0)])
        features = network(torch.tensor([tokeniser("a")["input_ids"]])).shape[1]
    settings = json.dumps([by_first_token, most_tokens, len(tokeniser)]).encode()
    digest = hashlib.sha256(digest_of(folder) + settings).digest()
    return TextEncoder(name, revision, network, tokeniser, most_tokens, features, digest)


def padded(tokens: Sequence[list[int] | Array]) -> Integers:
    """Of shape (texts, the most tokens of any)."""
    matrix = np.full((len(tokens), max(1, *map(len, tokens))), PADDING)
    for row, each in zip(matrix, tokens, strict=True):
        row[: len(each)] = each
    return matrix


def _tokeniser(folder: Path) -> Any:
    from transformers import AutoTokenizer

    found = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    # Without its files transformers makes up a tokeniser that knows no word.
    if len(found) <= len(found.all_special_ids):
        raise ValueError("it has no tokeniser")
    return found


def _encodable(text: str) -> str:
    """JSON can hold half of an emoji's pair of surrogates, which a tokeniser refuses."""
    return text.encode(errors="replace").decode()
