"""A pretrained encoder of text as models use it: frozen, or fine-tuned with a new head."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from infolens.columns.typed import Columns
from infolens.core.arrays import Floats
from infolens.core.progress import Progress, silent
from infolens.core.state import stored
from infolens.models.base import Family, Input, Pipeline, Training
from infolens.models.named_backbone import NamedNetwork
from infolens.models.tuning import TunedNetwork
from infolens.targets.base import Fitted, Target

if TYPE_CHECKING:
    from infolens.backbones.text import TextEncoder

_TEXTS_SHOWN = 6000
_MOST_EPOCHS = 10


@stored("text-encoder")
@dataclass(frozen=True, eq=False)
class NamedTextEncoder(NamedNetwork["TextEncoder"]):
    """An encoder of text as a saved model refers to it."""

    def embed(self, texts: Sequence[str]) -> Floats:
        return self.load().embed(texts, self.use.cache, self.use.device)

    def _read(self, progress: Progress) -> TextEncoder:
        from infolens.backbones.text import load_text_encoder

        return load_text_encoder(self.name, progress, self.revision)


@dataclass(frozen=True, kw_only=True)
class TextTuning(Family):
    """An `encoder`'s layers, trained briefly with a linear head on columns that all hold text."""

    encoder: NamedTextEncoder
    progress: Progress = silent
    takes: Input = "columns"
    needs_torch: bool = True

    def fit(self, inputs: Columns, target: Target, training: Training) -> Fitted:
        from infolens.backbones.tuning import fine_tune
        from infolens.networks.examples import Examples, choose_device

        step, rows = Tokens(self.encoder), np.arange(len(target))
        examples = Examples(step.transform(inputs), target, rows, choose_device(training.device))
        epochs = min(max(round(training.length * _TEXTS_SHOWN / len(rows)), 1), _MOST_EPOCHS)
        tuned = fine_tune(self.encoder.load(), examples, rows, epochs, training.seed, self.progress)
        outputs, scale = examples.outputs, examples.scale
        return Pipeline(step, TunedNetwork.of(tuned, outputs, scale, backbone=self.encoder))


@stored("tokens")
@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of each row's texts, one after another, for an `encoder`."""

    encoder: NamedTextEncoder

    def transform(self, columns: Columns) -> Floats:
        encoder = self.encoder.load()
        from infolens.backbones.text import padded

        # Each text gets its share, so that a long one does not crowd out the next.
        share = encoder.most_tokens // len(columns)
        texts = (columns.cells(at).fillna("").map(str).tolist() for at in range(len(columns)))
        rows = zip(*(encoder.tokens(each, share) for each in texts), strict=True)
        return padded([list(chain(*row)) for row in rows]).astype(np.float32)
