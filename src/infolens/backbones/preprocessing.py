"""How a backbone expects its pixels, measured on what its own image processor gives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from infolens.backbones.hub import processor_settings
from infolens.core.arrays import Floats

_USUAL_SIDE = 224
_IMAGENET_MEAN, _IMAGENET_STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
_COLOUR = (200, 120, 40)


@dataclass(frozen=True)
class Preprocessing:
    """A backbone takes (pixel − `mean`) / `std` for each channel, with pixels from 0 to 255.

    It was trained on squares of `side` pixels, with blue first if `reversed_channels`. Where it
    has no processor, ImageNet's figures are `assumed`.
    """

    mean: tuple[float, ...]
    std: tuple[float, ...]
    side: int
    reversed_channels: bool
    assumed: bool


def read_preprocessing(folder: Path, config: Any) -> Preprocessing:
    """The preprocessing of the backbone in `folder`, whose model has this `config`.

    The processor itself would crop, and cannot run on batches within a network. So it is shown
    black, white and one colour, from which its scaling follows, whichever settings make that up.
    """
    side = int(np.min(getattr(config, "image_size", None) or _USUAL_SIDE))
    if not processor_settings(folder):
        return Preprocessing(_IMAGENET_MEAN, _IMAGENET_STD, side, False, assumed=True)
    processor = _processor(folder)
    colour = np.array(_COLOUR[: getattr(config, "num_channels", 3)])
    shown = np.zeros_like(colour), np.full_like(colour, 255), colour
    outputs = [_processed(processor, each, side) for each in shown]
    side = min(outputs[0].shape[-2:])
    black, white, coloured = (output[:, side // 2, side // 2] for output in outputs)
    step = (white - black) / 255
    as_given, turned = (
        np.allclose(coloured, black + step * order, rtol=0, atol=abs(step).min())
        for order in (colour, colour[::-1])
    )
    if not (step.all() and (as_given or turned)):
        raise ValueError("its image processor does more to a pixel than scale it")
    mean, std = tuple((-black / step).tolist()), tuple((1 / step).tolist())
    return Preprocessing(mean, std, side, reversed_channels=not as_given, assumed=False)


def _processor(folder: Path) -> Any:
    import transformers

    auto: Any = transformers.AutoImageProcessor
    try:
        return auto.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    except (ImportError, ValueError):
        # Some, such as DINOv3's, need torchvision. ViT's applies the settings that all share.
        settings = processor_settings(folder)
        if "image_mean" not in settings:
            raise
        return transformers.ViTImageProcessorPil.from_dict(settings)


def _processed(processor: Any, colour: Any, side: int) -> Floats:
    """What becomes of a square of one colour, as (channels, height, width)."""
    square = np.full((side, side, len(colour)), colour, np.uint8)
    values = processor(square, return_tensors="pt")["pixel_values"]
    if values.ndim != 4:
        raise ValueError("its image processor cuts images into patches, tiles or frames")
    return np.asarray(values[0].numpy(), np.float64)
