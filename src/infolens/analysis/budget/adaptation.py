"""A backbone that is fine-tuned once, and can then judge every setting.

A frozen backbone reads a number, such as an angle, only coarsely, and does that as well from a
blurred image as from a sharp one. It would miss the loss that a trained network suffers. So the
backbone is fine-tuned first, on training images that are each stored at a setting of their own,
drawn at random. It then suits no setting better than another, and is frozen again.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from infolens.analysis.budget.settings import DECODING_MARGIN, Setting
from infolens.backbones.backbone import Backbone
from infolens.backbones.embedding import squared
from infolens.backbones.network import Embedder
from infolens.backbones.tuning import fine_tune
from infolens.core.arrays import Array
from infolens.core.options import option
from infolens.core.progress import Progress, tracked
from infolens.data.limits import check_memory
from infolens.kinds.image.source import ImageSource
from infolens.networks.examples import Examples, choose_device
from infolens.studies.ranking.problems import Problem

_MOST_IMAGES_SHOWN, _MOST_PASSES = 5000, 6
_SHARE_OF_ORIGINALS = 1 / 3
_SMALLEST_SHARE = 1 / 4  # Images below this share of the side hold too little to learn from.


def adapted(
    backbone: Backbone,
    source: ImageSource,
    problem: Problem,
    settings: Sequence[Setting],
    device: str,
    random_state: int,
    progress: Progress,
) -> Backbone:
    """A copy of `backbone` that has learnt from the training rows, at a mixture of `settings`."""
    rng, side = np.random.default_rng(random_state), backbone.side
    rows = np.sort(np.tile(rng.permutation(problem.train), _MOST_PASSES)[:_MOST_IMAGES_SHOWN])
    check_memory(len(rows) * side * side * 3, "Fine-tuning", f"Lower {option('size')}.")
    largest = max(setting.size for setting in settings)
    usable = [each for each in settings if each.size >= min(_SMALLEST_SHARE * side, largest)]

    pixels: Array = np.empty((len(rows), side, side, 3), np.uint8)
    distinct = np.unique(rows)
    originals = source.map_readable(
        lambda original: original.pixels(DECODING_MARGIN * largest), source.sample[distinct]
    )
    originals = tracked(originals, "Storing images to fine-tune on", progress, len(distinct))
    for original, row in zip(originals, distinct, strict=True):
        for place in np.flatnonzero(rows == row):
            image = original
            if rng.random() > _SHARE_OF_ORIGINALS:
                image = usable[rng.integers(len(usable))].store(original).pixels
            pixels[place] = squared(image, side)

    every = np.arange(len(rows))
    examples = Examples(pixels, problem.target.take(rows), every, choose_device(device))
    tuned = fine_tune(backbone, examples, every, 1, random_state, progress)
    return replace(backbone, network=next(m for m in tuned.modules() if isinstance(m, Embedder)))
